//! Twenty frames of bars, each made impossible by one bend (Elber, 2011).
//!
//! Only the frames are listed. The view is chosen in which two of a frame's bars cross most clearly, and there the far
//! bar is bent toward the eye until it passes before the near one. Without that bend the figure is its own twin.

use glam::{DQuat, DVec2, DVec3, IVec3};

use super::kit::{Block, Kit, paint};
use crate::geometry::nearest_on_segment;
use crate::proxy::{Axis, Bend};

pub(super) const COUNT: usize = FRAMES.len();
const THICKNESS: f64 = 0.62;
const COLOURS: [u32; 5] = [0x45b8cc, 0xee6c4d, 0xf0b95b, 0x8d7be0, 0x6cbf84];

/// The edges of a box between two corners. A flat box is a hoop, and a thin one a single bar.
type WireBox = [i32; 6];

#[rustfmt::skip]
const FRAMES: [&[WireBox]; 20] = [
    // A crate, a tower of two storeys, a long crate with a rib, and a crate with a handle.
    &[[0, 0, 0, 7, 7, 7]],
    &[[0, 0, 0, 7, 7, 12], [0, 0, 6, 7, 7, 6]],
    &[[0, 0, 0, 6, 14, 6], [0, 7, 0, 6, 7, 6]],
    &[[0, 0, 0, 8, 8, 6], [4, 0, 6, 4, 8, 10]],
    // A table on runners, a chair, a bench with a back, and a bed.
    &[[0, 0, 0, 7, 0, 7], [0, 10, 0, 7, 10, 7], [0, 0, 7, 7, 10, 7]],
    &[[0, 0, 0, 7, 7, 6], [0, 0, 6, 0, 7, 13]],
    &[[0, 0, 0, 6, 0, 6], [0, 13, 0, 6, 13, 6], [0, 0, 6, 6, 13, 6], [0, 0, 6, 0, 13, 10]],
    &[[0, 0, 0, 8, 0, 10], [0, 12, 0, 8, 12, 5], [0, 0, 5, 8, 12, 5]],
    // Two steps, a podium, a corner, and a crate on stilts.
    &[[0, 0, 0, 7, 7, 11], [0, 7, 0, 7, 14, 5]],
    &[[0, 0, 0, 7, 5, 4], [0, 5, 0, 7, 12, 9], [0, 12, 0, 7, 17, 4]],
    &[[0, 0, 0, 6, 13, 6], [6, 0, 0, 13, 6, 6]],
    &[[0, 0, 5, 7, 7, 12], [0, 0, 0, 7, 0, 5], [0, 7, 0, 7, 7, 5]],
    // Two hoops across each other, three hoops, a folding screen, and a screen of three leaves.
    &[[6, 0, 0, 6, 12, 9], [0, 6, 0, 12, 6, 9]],
    &[[5, 0, 0, 5, 10, 12], [0, 5, 0, 10, 5, 12], [0, 0, 6, 10, 10, 6]],
    &[[0, 0, 0, 8, 0, 9], [8, 0, 0, 8, 7, 9], [0, 7, 0, 8, 7, 9]],
    &[[0, 0, 0, 0, 8, 8], [0, 8, 0, 8, 8, 8], [8, 8, 0, 8, 15, 8], [0, 0, 0, 8, 8, 0]],
    // A basket, a goal, a gantry, and a pair of gates.
    &[[0, 0, 0, 9, 9, 0], [0, 0, 6, 9, 9, 6], [4, 0, 0, 4, 9, 11]],
    &[[0, 0, 0, 7, 13, 0], [7, 0, 0, 7, 13, 8], [0, 0, 0, 7, 0, 4], [0, 13, 0, 7, 13, 4]],
    &[[0, 0, 0, 8, 0, 9], [0, 11, 0, 8, 11, 9], [4, 0, 9, 4, 11, 9], [0, 0, 0, 8, 11, 0]],
    &[[0, 0, 0, 0, 10, 11], [7, 0, 0, 7, 10, 7], [0, 0, 0, 7, 10, 0], [0, 0, 7, 7, 0, 7]],
];

type Bar = [DVec3; 2];

fn bars_of(frame: &[WireBox]) -> Vec<Bar> {
    let mut bars = Vec::new();
    for corners in frame {
        let low = IVec3::from_slice(&corners[..3]).as_dvec3();
        let size = IVec3::from_slice(&corners[3..]).as_dvec3() - low;
        for axis in (0..3).filter(|&axis| size[axis] > 0.0) {
            let [along, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3] * size);
            for start in [low, low + u, low + v, low + u + v] {
                let bar = [start, start + along];
                if !bars.contains(&bar) {
                    bars.push(bar);
                }
            }
        }
    }
    bars
}

/// Where one bar passes behind another in a parallel view.
struct Crossing {
    view: DVec3,
    far_bar: usize,
    /// On the far bar's middle line.
    point: DVec3,
    /// How much nearer the eye the other bar is.
    gap: f64,
    /// How far from the point the two bars overlap on the screen, and how far from it the next bar begins.
    overlap: f64,
    clearance: f64,
}

impl Crossing {
    fn of(bars: &[Bar], near_bar: usize, far_bar: usize, view: DVec3) -> Option<Self> {
        let seen = |bar: usize| bars[bar].map(|end| end.reject_from_normalized(view));
        let [near_start, near_end] = seen(near_bar);
        let [far_start, far_end] = seen(far_bar);
        let near = near_end - near_start;
        let far = far_end - far_start;
        let area = near.cross(far).dot(view);
        let shares =
            DVec2::from([far, near].map(|span| (far_start - near_start).cross(span).dot(view) / area));
        let point = bars[far_bar][0].lerp(bars[far_bar][1], shares.y);
        let gap = (bars[near_bar][0].lerp(bars[near_bar][1], shares.x) - point).dot(view);
        let sine = area.abs() / (near.length() * far.length());
        if !(shares.min_element() > 0.0 && shares.max_element() < 1.0 && gap > 1.0 && sine > 0.6) {
            return None;
        }
        let on_screen = point.reject_from_normalized(view);
        let others = (0..bars.len()).filter(|bar| ![near_bar, far_bar].contains(bar));
        let distances = others.map(|bar| nearest_on_segment(on_screen, seen(bar)).distance(on_screen));
        let clearance = distances.fold(f64::MAX, f64::min) - 0.75 * THICKNESS;
        let overlap = 0.75 * THICKNESS * (2.0 + 2.0 * (1.0 - sine * sine).sqrt()).sqrt() / sine;
        Some(Self { view, far_bar, point, gap, overlap, clearance })
    }

    fn clearest(bars: &[Bar]) -> Option<Self> {
        let view = |azimuth: i32, elevation: i32| {
            DQuat::from_rotation_z(f64::from(azimuth).to_radians())
                * DQuat::from_rotation_y(-f64::from(elevation).to_radians())
                * DVec3::X
        };
        let azimuths = (18..=72).step_by(3).filter(|azimuth| !(37..54).contains(azimuth));
        let views = azimuths.flat_map(|azimuth| [18, 22, 26, 30].map(|elevation| view(azimuth, elevation)));
        let pairs = || (0..bars.len()).flat_map(|near| (0..bars.len()).map(move |far| [near, far]));
        let crossings =
            views.flat_map(|view| pairs().filter_map(move |[near, far]| Self::of(bars, near, far, view)));
        crossings.max_by(|a, b| (a.clearance - a.overlap).total_cmp(&(b.clearance - b.overlap)))
    }
}

pub(super) fn build(index: usize, name: &str) -> Kit {
    let bars = bars_of(FRAMES[index]);
    let crossing = Crossing::clearest(&bars).expect("every listed frame has a crossing");
    let block =
        |part, [from, to]: Bar| (part, (from - THICKNESS / 2.0).into(), (to + THICKNESS / 2.0).into());
    // The bent bar comes first, so that the joints at its ends belong to the frame.
    let mut blocks: Vec<Block> = vec![block("bar", bars[crossing.far_bar])];
    let others = bars.iter().enumerate().filter(|&(bar, _)| bar != crossing.far_bar);
    blocks.extend(others.map(|(_, &bar)| block("frame", bar)));

    let mut kit = Kit::new(name);
    kit.blocks(&blocks);
    kit.paint(paint(COLOURS[index % COLOURS.len()], None));
    // An axis along the line of sight bends the front and the back of the bar alike, so they keep their order.
    let axis = Axis {
        ends: [-4.0, 4.0].map(|steps| crossing.point + crossing.view * steps),
        reach: crossing.clearance,
        hardness: (crossing.overlap / crossing.clearance).min(0.85),
    };
    kit.figures.bends.push(Bend {
        part: format!("{name}-bar"),
        depth: -crossing.gap - 3.0 * THICKNESS,
        axis,
    });
    kit.view = crossing.view;
    kit.key = [-62.0, 45.0];
    kit.is_orthographic = true;
    kit
}
