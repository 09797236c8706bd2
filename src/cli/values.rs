//! The values that flags take.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::{DVec3, UVec2};
use vergence::formats::VideoOptions;
pub use vergence::formats::parse_length as length;
use vergence::render::Stereo;

pub fn positive(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite() && *value > 0.0)
        .ok_or("expected a number above 0".into())
}

/// A number, or a ratio such as `30000/1001`.
pub fn frame_rate(text: &str) -> Result<f64, String> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let rate = Some(positive(frames)? / positive(seconds)?).filter(|rate| VideoOptions::RATES.contains(rate));
    rate.ok_or("expected from 0.01 to 1000 frames a second".into())
}

/// Exactly `N` finite numbers with commas between them.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let parsed: Option<Vec<f64>> =
        text.split(',').map(|part| part.trim().parse().ok().filter(|v: &f64| v.is_finite())).collect();
    parsed
        .and_then(|values| values.try_into().ok())
        .ok_or(format!("expected {N} numbers with commas between them"))
}

/// Parses a picture's size, such as `1920x1080`.
pub fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=16_384).contains(side));
    let size = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or("expected two whole numbers from 1 to 16384, such as 1280x720".into())
}

pub fn stereo() -> impl TypedValueParser<Value = Stereo> {
    one_of(Stereo::NAMED)
}

pub fn finite(text: &str) -> Result<f64, String> {
    numbers(text).map(|[value]| value).map_err(|_| "expected a number".into())
}

/// The metres in a unit.
pub fn unit(text: &str) -> Result<f64, String> {
    length(&format!("1{text}")).map_err(|_| "expected mm, cm, m or in".into())
}

pub fn board(text: &str) -> Result<UVec2, String> {
    let corners =
        size(text).ok().filter(|corners| corners.min_element() >= 3 && corners.max_element() <= 100);
    corners.ok_or("expected the inner corners, 3 to 100 each way, such as 9x6".into())
}

/// The values with these names.
pub fn one_of<T: Copy + Send + Sync>(
    named: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    let value = |name: String| {
        named.iter().find(|(its_name, _)| *its_name == name).map(|&(_, value)| value).ok_or("unknown")
    };
    PossibleValuesParser::new(named.iter().map(|(name, _)| name)).try_map(value)
}

/// `P%`. A bare number might be a share or a percentage.
pub fn share(text: &str) -> Result<f64, String> {
    let percent = text
        .trim()
        .strip_suffix('%')
        .and_then(|number| positive(number).ok())
        .filter(|&percent| percent <= 100.0);
    percent
        .map(|percent| percent / 100.0)
        .ok_or("expected a percentage up to 100, with its sign, such as 25%".into())
}

pub fn bytes(text: &str) -> Result<u64, String> {
    let size = text.parse::<bytesize::ByteSize>().ok().map(|size| size.0).filter(|&bytes| bytes >= 64 << 20);
    size.ok_or("expected at least 64MiB, such as 512MiB or 4GiB".into())
}

pub fn point(text: &str) -> Result<DVec3, String> {
    numbers(text).map(DVec3::from)
}

pub fn segment(text: &str) -> Result<[DVec3; 2], String> {
    numbers::<6>(text).map(|ends| [&ends[..3], &ends[3..]].map(DVec3::from_slice))
}
