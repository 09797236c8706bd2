//! How the picture moves from frame to frame, measured on whatever it shows.
//!
//! This follows the shading of whole cells (Lucas and Kanade), so it works on blank walls that have no features.

use glam::{DMat2, DVec2, UVec2, dvec2};
use image::{DynamicImage, ImageBuffer, Luma, RgbImage, imageops};

use crate::geometry::sample_bilinear;

type Grey = ImageBuffer<Luma<f32>, Vec<f32>>;

const LONGEST_SIDE: u32 = 320;
const LEVELS: usize = 4;
const CELLS: u32 = 4;
/// A gradient, in full scale a pixel, below which a cell shows mostly noise.
const FAINT: f64 = 0.001;

/// The motion of one part of the picture, in picture sizes.
#[derive(Clone, Copy)]
pub(super) struct Flow {
    pub place: DVec2,
    pub motion: DVec2,
    /// How firmly each direction of it is known, from 0 to 1. Along an edge it is not.
    pub firmness: DMat2,
}

/// Collects the motion of a video's frames.
#[derive(Default)]
pub(crate) struct ImageMotion {
    /// The last frame's pyramid, finest level first.
    previous: Vec<Grey>,
    /// For each frame but the last, toward the next.
    pub(super) flows: Vec<Vec<Flow>>,
}

impl ImageMotion {
    pub fn push(&mut self, frame: &RgbImage) {
        let size = (UVec2::from(frame.dimensions())
            / frame.width().max(frame.height()).div_ceil(LONGEST_SIDE))
        .max(UVec2::splat(16));
        let finest =
            imageops::blur(&DynamicImage::from(imageops::thumbnail(frame, size.x, size.y)).to_luma32f(), 1.0);
        let halve = |level: &Grey| {
            Some(imageops::resize(
                level,
                level.width() / 2,
                level.height() / 2,
                imageops::FilterType::Triangle,
            ))
        };
        let pyramid: Vec<Grey> = std::iter::successors(Some(finest), halve).take(LEVELS).collect();
        if !self.previous.is_empty() {
            let follow = |levels: std::ops::Range<usize>, start: Flow, half: f64| {
                levels
                    .rev()
                    .fold(start, |flow, level| align(&self.previous[level], &pyramid[level], flow, half))
            };
            let whole = follow(
                1..LEVELS,
                Flow { place: DVec2::splat(0.5), motion: DVec2::ZERO, firmness: DMat2::ZERO },
                0.4,
            );
            let places = (0..CELLS * CELLS).map(|cell| {
                0.1 + 0.8 * (dvec2((cell % CELLS).into(), (cell / CELLS).into()) + 0.5) / f64::from(CELLS)
            });
            self.flows.push(
                places.map(|place| follow(0..2, Flow { place, ..whole }, 0.4 / f64::from(CELLS))).collect(),
            );
        }
        self.previous = pyramid;
    }
}

/// Improves the motion of the square that reaches `half` a picture either side of its place.
fn align(before: &Grey, after: &Grey, mut flow: Flow, half: f64) -> Flow {
    let size = UVec2::from(before.dimensions()).as_dvec2();
    let [low, high] = [-half, half].map(|side| ((flow.place + side) * size).as_uvec2());
    let level = |image: &Grey, at: DVec2| f64::from(sample_bilinear(image, at));
    let pixels = (low.y..high.y)
        .flat_map(|y| (low.x..high.x).map(move |x| dvec2(x.into(), y.into()) + 0.5))
        .step_by(if high.x - low.x > 40 { 3 } else { 1 });
    let slope = |at: DVec2| {
        DVec2::from(DVec2::AXES.map(|axis| (level(before, at + axis) - level(before, at - axis)) / 2.0))
    };
    let template: Vec<(DVec2, f64, DVec2)> = pixels.map(|at| (at, level(before, at), slope(at))).collect();
    let count = template.len().max(1) as f64;
    let tensor = template.iter().map(|&(_, _, g)| DMat2::from_cols(g * g.x, g * g.y)).sum::<DMat2>() / count;
    let damped = (tensor + DMat2::IDENTITY * FAINT.powi(2)).inverse();
    for _ in 0..6 {
        let right_side: DVec2 = template
            .iter()
            .map(|&(at, was, slope)| slope * (was - level(after, at + flow.motion * size)))
            .sum();
        flow.motion += (damped * right_side / count).clamp_length_max(2.0) / size;
    }
    Flow { firmness: tensor * damped, ..flow }
}
