//! The ways in which two eyes share one picture.

use std::fmt;
use std::str::FromStr;

use glam::{DVec2, IVec2, UVec2};

use crate::gpu::shaders::{self, constants, data, textures};
use crate::gpu::{self, Commands, Draw, Image, Pass};

/// A stereo layout. The left eye comes first: on the left, on top, in red, or in row and column 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stereo {
    /// One picture for both eyes, with no stereo.
    #[default]
    Mono,
    /// The left eye alone.
    Left,
    /// The right eye alone.
    Right,
    /// Twice as wide as one eye.
    SideBySide,
    /// Each eye squeezed to half its width, as 3D televisions take it.
    HalfSideBySide,
    /// Twice as tall as one eye.
    TopBottom,
    /// For red and cyan glasses, by Dubois's method.
    Anaglyph,
    /// Alternate rows, for passive monitors.
    Rows,
    /// Alternate columns, for lenticular and parallax-barrier screens.
    Columns,
    /// Alternate pixels, for DLP projectors.
    Checkerboard,
    /// A display for each eye. One picture can hold only the left.
    #[serde(skip)]
    Separate,
}

impl Stereo {
    /// Every layout, with its name on the command line.
    pub const NAMED: &[(&str, Self)] = &[
        ("mono", Self::Mono),
        ("left", Self::Left),
        ("right", Self::Right),
        ("side-by-side", Self::SideBySide),
        ("half-side-by-side", Self::HalfSideBySide),
        ("top-bottom", Self::TopBottom),
        ("anaglyph", Self::Anaglyph),
        ("rows", Self::Rows),
        ("columns", Self::Columns),
        ("checkerboard", Self::Checkerboard),
    ];

    /// How many eyes' worth of pixels the target has, across and down.
    fn spread(self) -> UVec2 {
        UVec2::new(1 + u32::from(self == Self::SideBySide), 1 + u32::from(self == Self::TopBottom))
    }

    /// The size of the picture that holds eyes of the given size.
    pub fn target_size(self, eye: UVec2) -> UVec2 {
        eye.saturating_mul(self.spread())
    }

    pub(crate) fn eye_size(self, target: UVec2) -> UVec2 {
        (target / self.spread()).max(UVec2::ONE)
    }

    /// The eye whose picture is under a pixel of the target, and the pixel of that picture. Where both eyes are
    /// there, it is the left.
    pub(crate) fn eye_under(self, pixel: DVec2, target: UVec2, swap_eyes: bool) -> (usize, DVec2) {
        let panes = if self == Self::HalfSideBySide { UVec2::new(2, 1) } else { self.spread() }.as_dvec2();
        let across = pixel / target.as_dvec2() * panes;
        let pane = across.floor().clamp(DVec2::ZERO, panes - 1.0);
        let is_apart = panes != DVec2::ONE || matches!(self, Self::Left | Self::Right);
        let is_second = pane != DVec2::ZERO || self == Self::Right;
        (
            usize::from(is_second != (swap_eyes && is_apart)),
            (across - pane) * self.eye_size(target).as_dvec2(),
        )
    }

    /// Which of the two places, left and right, the layout has.
    pub(super) fn places(self) -> &'static [usize] {
        match self {
            Self::Mono | Self::Left => &[0],
            Self::Right => &[1],
            _ => &[0, 1],
        }
    }

    pub(crate) fn next(self) -> Self {
        if self == Self::Separate { self } else { Self::NAMED[(self as usize + 1) % Self::NAMED.len()].1 }
    }

    pub(crate) fn has_both_eyes(self) -> bool {
        self.places().len() == 2
    }
}

impl fmt::Display for Stereo {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(Self::NAMED.get(*self as usize).map_or("two displays", |(name, _)| name))
    }
}

impl FromStr for Stereo {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|&(_, stereo)| stereo).ok_or_else(|| format!("`{name}` is not a stereo mode"))
    }
}

impl Stereo {
    /// Lays the eyes out in a target. `origin` is where that lies on the physical screen, to whose rows interlacing is
    /// tied.
    pub(crate) fn compose(
        self,
        commands: &mut Commands,
        eyes: &[Image; 2],
        target: &Image,
        origin: IVec2,
    ) -> Result<(), gpu::Error> {
        let eye_size = eyes[0].size();
        // Where the eyes do not mingle, a copy does it, and on lavapipe saves half of a simple frame's time.
        let is_apart = self.places().len() == self.spread().element_product() as usize;
        if is_apart && target.format() == eyes[0].format() && self.target_size(eye_size) == target.size() {
            let mut panes = self.places().iter().zip([UVec2::ZERO, target.size() - eye_size]);
            return panes.try_for_each(|(&place, corner)| commands.copy_image(&eyes[place], target, corner));
        }
        let mode = match self {
            Self::Mono | Self::Left | Self::Separate => constants::LAYOUT_LEFT,
            Self::Right => constants::LAYOUT_RIGHT,
            Self::SideBySide | Self::HalfSideBySide => constants::LAYOUT_SIDE_BY_SIDE,
            Self::TopBottom => constants::LAYOUT_TOP_BOTTOM,
            Self::Anaglyph => constants::LAYOUT_ANAGLYPH,
            Self::Rows => constants::LAYOUT_ROWS,
            Self::Columns => constants::LAYOUT_COLUMNS,
            Self::Checkerboard => constants::LAYOUT_CHECKERBOARD,
        };
        let inputs = shaders::Compose {
            settings: &data::ComposeSettings {
                size: target.size().as_vec2(),
                // Only whether it is odd matters, which wrapping keeps.
                origin: origin.as_uvec2(),
                mode,
                ..bytemuck::Zeroable::zeroed()
            },
            left_picture: &textures::LeftPicture(eyes[0].clone()),
            right_picture: &textures::RightPicture(eyes[1].clone()),
        };
        commands.draw(
            Pass { colours: &[target], clear: Some([0.0; 4]), ..Pass::default() },
            &[Draw::full_screen(inputs)],
        )
    }
}
