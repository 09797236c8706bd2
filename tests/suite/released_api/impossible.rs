//! `vergence::impossible`, as released.

use std::fmt::Debug;

use image::RgbImage;
use vergence::impossible::{Figure, Map};

fn has_figure(_: Figure) {
    implements!(Figure: Send + Sync + Clone + Copy + Debug + PartialEq + Eq);
    let _ = [
        Figure::Cube,
        Figure::Triangle,
        Figure::Staircase,
        Figure::Shelves,
        Figure::Trident,
        Figure::Waterfall,
        Figure::Fence,
    ];
    let _: &[(&str, Figure)] = Figure::NAMED;
}

fn has_map(_: Map) {
    implements!(Map: Send + Sync + Clone + Debug);
    let _: fn(&Map) -> usize = Map::directions;
    let _: fn(&Map) -> f64 = Map::share;
    let _: fn(&Map) -> RgbImage = Map::picture;
}
