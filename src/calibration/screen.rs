//! Where a screen stands in the tracked volume, from touches of its corners.

use std::path::Path;

use glam::{DVec3, dvec3};
use serde::{Deserialize, Serialize};

use super::{Error, stored};
use crate::formats::{Malformed, file};
use crate::geometry::{Rigid, centroid, fit_rigid};
use crate::tracking::{Frame, Grip, Rig};

/// A touch is the tip staying within this distance for this long.
const STEADY: f64 = 0.004;
const DWELL: f64 = 0.4;
/// Touches closer together are the same corner.
const SMALLEST_SIDE: f64 = 0.05;

/// A flat screen. Its frame has its origin in the middle, x to the right, y down and z into it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Screen {
    /// The width of the picture on it, in metres.
    pub width: f64,
    /// The height of the picture on it, in metres.
    pub height: f64,
    /// Where it stands in the tracked volume.
    pub tracker_from_screen: Rigid,
}

impl Screen {
    /// Finds the screen whose corners the tip of a rig's pincers rested on: top left, top right, bottom right,
    /// bottom left. Also returns how far the worst touch is from the rectangle.
    pub fn from_touches(frames: &[Frame], rig: &Rig) -> Result<(Self, f64), Error> {
        let mut grip = Grip::new(rig).ok_or_else(|| {
            Error::TooLittle("the rig has no pincers; `vergence calibrate prop` gives it a tip".into())
        })?;
        let path: Vec<(f64, DVec3)> =
            frames.iter().filter_map(|frame| frame.time.zip(grip.follow(frame))).collect();
        let mut touches = Vec::<DVec3>::new();
        let mut rest = &path[..];
        while let [(start, place), ..] = *rest {
            let (steady, after) = rest.split_at(
                rest.iter().position(|(_, tip)| tip.distance(place) > STEADY).unwrap_or(rest.len()),
            );
            if steady[steady.len() - 1].0 - start >= DWELL {
                touches.pop_if(|last| last.distance(place) < SMALLEST_SIDE);
                touches.extend(centroid(steady[steady.len() / 2..].iter().map(|&(_, tip)| tip)));
            }
            rest = after;
        }
        // The hand also rests before and after, so the four touches in a row that make the best rectangle count.
        let best = touches.array_windows().filter_map(Self::through).min_by(|a, b| a.1.total_cmp(&b.1));
        let count = touches.len();
        match best {
            Some((screen, residual)) if residual < 0.02 * screen.width.hypot(screen.height) => {
                Ok((screen, residual))
            }
            Some((_, residual)) => Err(Error::Misfit(format!(
                "the touches are {:.0} mm from a rectangle; go top left, top right, bottom right, bottom left",
                residual * 1e3
            ))),
            None => Err(Error::TooLittle(format!(
                "found {count} of the 4 corners; hold the tip ({}) still on each for a second",
                grip.needs()
            ))),
        }
    }

    fn through(touches: &[DVec3; 4]) -> Option<(Self, f64)> {
        let [a, b, c, d] = *touches;
        let width = (b - a + c - d).length() / 2.0;
        let height = (d - a + c - b).length() / 2.0;
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
            .map(|(x, y)| dvec3(x * width, y * height, 0.0));
        let tracker_from_screen = fit_rigid(corners.into_iter().zip(*touches))?;
        let residual = corners
            .iter()
            .zip(touches)
            .map(|(&corner, &touch)| (tracker_from_screen * corner).distance(touch))
            .fold(0.0, f64::max);
        Some((Self { width, height, tracker_from_screen }, residual))
    }

    /// Reads what [`Self::write`] wrote.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Ok(file::parse_text(path, Self::parse)?)
    }

    pub(crate) fn parse(text: &str) -> Result<Self, Malformed> {
        let screen: Self = stored::parse(text)?;
        (screen.width > 0.0 && screen.height > 0.0)
            .then_some(screen)
            .ok_or(Malformed::new("the screen has no size"))
    }

    /// Writes TOML atomically, or JSON if the name ends so.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        Ok(stored::write(
            path,
            "A screen in the tracked volume, in metres. Its origin is its middle; x is right, y down, z into it.",
            self,
        )?)
    }
}
