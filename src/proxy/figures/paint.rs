use std::str::FromStr;

use glam::{DVec3, Vec2};
use serde::{Deserialize, Serialize};

/// Red, green and blue in sRGB, written as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Colour(pub [u8; 3]);

impl FromStr for Colour {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = Some(text.trim().trim_start_matches('#')).filter(|digits| digits.len() == 6);
        let number = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, channels @ ..] = number.ok_or("expected a colour such as #e8603c")?.to_be_bytes();
        Ok(Self(channels))
    }
}

impl TryFrom<String> for Colour {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Colour> for String {
    fn from(Colour([red, green, blue]): Colour) -> Self {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

/// How a part looks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Paint {
    /// The colour of the surface, which multiplies the texture if there is one.
    pub colour: Colour,
    /// One of [`Self::PATTERNS`], or a picture in the project's folder `textures`. It is laid flat on each face.
    pub texture: Option<String>,
    /// The length after which it repeats.
    pub texture_size: f64,
}

impl Paint {
    /// The textures that are built in.
    pub const PATTERNS: [&str; 4] = ["bricks", "tiles", "water", "wood"];

    /// Where a point of a face with this unit normal is in the texture, whose rows lie level.
    pub(crate) fn place_of(&self, point: DVec3, normal: DVec3, up: DVec3) -> Vec2 {
        let across = if normal.dot(up).abs() > 0.9 {
            up.cross(DVec3::X).normalize_or(DVec3::Y)
        } else {
            up.cross(normal).normalize()
        };
        [across, across.cross(normal)].map(|axis| (axis.dot(point) / self.texture_size) as f32).into()
    }
}

impl Default for Paint {
    fn default() -> Self {
        Self { colour: Colour([214, 206, 194]), texture: None, texture_size: 1.0 }
    }
}
