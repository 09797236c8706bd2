//! The HTML around the viewer, as one file with all its data or as a folder.

use std::path::{Path, PathBuf};

use base64::prelude::*;
use maud::{DOCTYPE, PreEscaped, html};
use serde::Serialize;
use serde_json::Value;

use super::manifest::{Files, GENERATOR, Manifest};
use crate::formats::{Error, Output, file};

const INDEX: &str = "index.html";
const MANIFEST: &str = "manifest.json";

/// `npm run build` in `web/` makes the script. It is kept in the repository, so that building Vergence needs no Node.
const SCRIPT: &str = include_str!("../../../web/dist/viewer.js");
const STYLE: &str = include_str!("../../../web/src/viewer.css");
const CONTROLS: &str = include_str!("../../../web/src/controls.html");
/// The shaders, as the build has translated them.
const PROGRAMS: &str = include_str!(concat!(env!("OUT_DIR"), "/web_programs.json"));
/// A page can reach nothing but its own folder.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
                      img-src data:; connect-src 'self'";

/// Refuses a place at which no page can be written, and says whether it is one file.
pub(super) fn check(output: &Path) -> Result<bool, Error> {
    const ENDINGS: [&str; 2] = ["html", "htm"];
    if ENDINGS.contains(&file::extension(output).as_str()) {
        return Output::File(&ENDINGS).check(output).map(|()| true);
    }
    Output::Folder(&["html"]).check(output)?;
    let is_taken = [INDEX, MANIFEST].iter().any(|name| output.join(name).exists());
    if is_taken && earlier_files(output).is_none() {
        return Err(Error::content(
            output,
            "it holds another site, which would be overwritten; name a new folder",
        ));
    }
    Ok(false)
}

/// The data files of the page that is in a folder, if one is.
fn earlier_files(folder: &Path) -> Option<Vec<String>> {
    let manifest: Value = file::parse_json(&folder.join(MANIFEST)).ok()?;
    let names = manifest["files"].as_object().filter(|_| manifest["generator"] == GENERATOR)?.keys();
    Some(names.filter(|name| name.starts_with(Files::FOLDER) && file::is_plain_name(name)).cloned().collect())
}

/// JSON in which no name can end the element that holds it.
fn inert_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("all keys are strings").replace('<', "\\u003c")
}

pub(super) struct Page {
    html: String,
    /// What lies beside it, unless it is one file. The manifest is last, so that it is written after all that it names.
    beside: Option<Files>,
}

impl Page {
    pub fn new(manifest: Manifest, mut files: Files, is_one_file: bool) -> Self {
        let json = inert_json(&manifest);
        let markup = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover";
                    meta name="theme-color" content="#15161a";
                    meta name="generator" content=(GENERATOR);
                    link rel="icon" href="data:,";
                    title { (manifest.title) }
                    style { (PreEscaped(STYLE)) }
                }
                body {
                    (PreEscaped(CONTROLS))
                    script { (PreEscaped(SCRIPT)) }
                    script #programs type="application/json" { (PreEscaped(PROGRAMS)) }
                    @if is_one_file {
                        script #manifest type="application/json" { (PreEscaped(&json)) }
                        @for (name, bytes) in &files.0 {
                            script id=(name) type="text/plain" { (PreEscaped(BASE64_STANDARD.encode(bytes))) }
                        }
                    }
                    // The viewer knows by this that the file is whole.
                    template #end {}
                }
            }
        };
        files.0.insert(MANIFEST.into(), json.into_bytes());
        Self { html: markup.into_string(), beside: (!is_one_file).then_some(files) }
    }

    pub fn bytes(&self) -> u64 {
        let beside: usize = self.beside.iter().flat_map(|files| files.0.values()).map(Vec::len).sum();
        (self.html.len() + beside) as u64
    }

    /// Returns the HTML file. In a folder, what an earlier page had and this one has not is removed.
    pub fn write(&self, output: &Path) -> Result<PathBuf, Error> {
        let write = |path: &Path, bytes: &[u8]| file::replace(path, |out| out.write_all(bytes));
        let Some(Files(files)) = &self.beside else {
            return write(output, self.html.as_bytes()).map(|()| output.into());
        };
        let earlier = earlier_files(output).unwrap_or_default();
        files.iter().try_for_each(|(name, bytes)| write(&output.join(name), bytes))?;
        write(&output.join(INDEX), self.html.as_bytes())?;
        for name in earlier.iter().filter(|name| !files.contains_key(*name)) {
            // One that another program has open does no harm by staying.
            let _ = std::fs::remove_file(output.join(name));
        }
        Ok(output.join(INDEX))
    }
}
