//! Calibration files: TOML, or JSON if so named, with a `format` number.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::formats::{Error, Malformed, file, text};

const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

pub(super) fn write(path: &Path, comment: &str, content: &impl Serialize) -> Result<(), Error> {
    let versioned = Versioned { format: FORMAT, content };
    match file::extension(path).as_str() {
        "json" => file::replace(path, |out| Ok(serde_json::to_writer_pretty(out, &versioned)?)),
        _ => file::replace_toml(path, comment, &versioned),
    }
}

pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Malformed> {
    let is_json = text.trim_start().starts_with('{');
    let mut keys: serde_json::Map<_, _> =
        if is_json { serde_json::from_str(text).map_err(Malformed::new)? } else { text::from_toml(text)? };
    match keys.remove("format").and_then(|format| format.as_u64()) {
        Some(format) if format > FORMAT.into() => Err(Malformed(format!(
            "it has format {format}, but this Vergence reads up to {FORMAT}; install a newer one"
        ))),
        _ => serde_json::from_value(keys.into()).map_err(Malformed::new),
    }
}
