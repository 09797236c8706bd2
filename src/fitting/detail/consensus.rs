//! Asking many photos what they make of one's depths: which are unconfirmed, and where it shows something that moved.

use glam::{UVec2, Vec2};

use super::neighbours::{Neighbour, rgb};
use super::photo::{Content, Level, sample};
use crate::geometry::Grid;

/// Colours agree if no channel differs by more levels than the first, and disagree from the second on.
const AGREES_WITHIN: f32 = 20.0;
const DISAGREES_FROM: f32 = 30.0;
/// How near a point on a neighbour's surface is to that, as a share of its inverse depth and the subject's together.
const SAME_SURFACE: f32 = 0.02;
/// A depth needs so many neighbours that agree with it.
const LEAST_SUPPORT: f32 = 0.7;
/// A pixel counts as moved by as much as its opposition exceeds so many times its support.
const ODDS: f32 = 1.5;
/// Gloss changes a surface's colour between photos too. Where the neighbours confirm the surface itself, they get so
/// many more votes against it for free.
const GLOSS_ODDS: f32 = 4.0;
/// What has moved is judged over a window so wide, and then given a margin, in pixels.
const WINDOW: usize = 15;
const MARGIN: u32 = 6;

/// How many neighbours see a pixel's point in its colour, and how many in another.
#[derive(Clone, Copy, Default)]
struct Votes {
    support: f32,
    opposition: f32,
    /// The part of the opposition that sees past the point, and so has no surface there at all.
    refutation: f32,
}

fn votes_at(photo: &Level, neighbours: &[Neighbour], pixel: UVec2, inverse_depth: f32) -> Votes {
    let colour = rgb(photo.texels[pixel]);
    let mut votes = Votes::default();
    for neighbour in neighbours {
        let Some(landing) = neighbour.transfer.apply(pixel.as_vec2() + 0.5, inverse_depth) else { continue };
        if neighbour.level.texels.cell_at(landing.pixel).is_none() {
            continue;
        }
        let behind = (neighbour.inverse_depth_at(landing.pixel) - landing.inverse_depth)
            / (landing.inverse_depth + 1.0);
        if behind < SAME_SURFACE {
            let found = sample(&neighbour.level.texels, landing.pixel).truncate();
            let difference = (found - neighbour.exposed(colour)).abs().max_element();
            let against = ((difference - AGREES_WITHIN) / (DISAGREES_FROM - AGREES_WITHIN)).clamp(0.0, 1.0);
            votes.support += 1.0 - against;
            votes.opposition += against;
            votes.refutation += if behind < -SAME_SURFACE { against } else { 0.0 };
        }
    }
    votes
}

/// What becomes of a pixel's depth.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Confirmed,
    /// The proxy's depth is as good a guess.
    Unconfirmed,
    /// Most photos show something else there.
    Moved,
}

/// `found` and `proxy` are inverse depths of any size. The verdicts have the photo's.
pub(super) fn judge(
    photo: &Level,
    neighbours: &[Neighbour],
    found: &Grid<f32>,
    proxy: &Grid<f32>,
) -> Grid<Verdict> {
    let size = photo.texels.size;
    let votes_on = |depths: &Grid<f32>, pixel: UVec2| {
        let place: Vec2 = (pixel.as_vec2() + 0.5) * depths.size.as_vec2() / size.as_vec2();
        match photo.contents[pixel] {
            Content::Surface => votes_at(photo, neighbours, pixel, *depths.nearest(place)),
            _ => Votes::default(),
        }
    };
    let votes = Grid::from_fn(size, |pixel| votes_on(found, pixel));
    let support = votes.map(|votes| votes.support).blurred(&[1.0 / 3.0; 3]);
    let is_unconfirmed = support.map(|&support| support < LEAST_SUPPORT);
    let excess_of_opposition = |pixel: UVec2| {
        let Votes { support, opposition, .. } = match votes[pixel] {
            // What has moved matches nowhere, and would escape the vote at a depth where the neighbours cannot see it.
            _ if is_unconfirmed[pixel] => votes_on(proxy, pixel),
            votes => Votes {
                opposition: votes.refutation.max(votes.opposition - GLOSS_ODDS * votes.support),
                ..votes
            },
        };
        (opposition - ODDS * support).clamp(-3.0, 3.0)
    };
    let excess = Grid::from_fn(size, excess_of_opposition).blurred(&[1.0 / WINDOW as f32; WINDOW]);
    let has_moved = excess.map(|&excess| excess > 1.0).dilated(MARGIN, |a, b| a | b);
    has_moved.zip(&is_unconfirmed, |&has_moved, &is_unconfirmed| match (has_moved, is_unconfirmed) {
        (true, _) => Verdict::Moved,
        (false, true) => Verdict::Unconfirmed,
        (false, false) => Verdict::Confirmed,
    })
}
