//! What the modeler's edits of the proxy mean for one photo's depths.

use crate::geometry::{Camera, Grid, Mesh};

/// The longer side of the pictures in which proxies are compared.
const SIDE: u32 = 192;
/// How far around an edit it counts, in their pixels. A thing's detail reaches past the proxy's outline of it.
const REACH: u32 = 4;

/// Where `has_changed` holds for the inverse depths of two proxies, and nearby. Nothing if that is nowhere.
fn where_changed(
    pinhole: &Camera,
    proxies: [&Mesh; 2],
    has_changed: impl Fn(f32, f32) -> bool,
) -> Option<Grid<bool>> {
    let camera = Camera { lens: pinhole.lens.covering_pinhole(SIDE), ..*pinhole };
    let [before, after] = proxies.map(|proxy| proxy.rasterize(&camera));
    let changed = before.zip(&after, |before, after| has_changed(before.inverse_depth, after.inverse_depth));
    changed.cells.contains(&true).then(|| changed.dilated(REACH, |a, b| a | b))
}

/// The part of a photo that must be fitted again.
pub(super) fn edited(pinhole: &Camera, before: &Mesh, after: &Mesh) -> Option<Grid<bool>> {
    where_changed(pinhole, [before, after], |before, after| (before - after).abs() > 1e-3 * before.max(after))
}

/// Where a surface has been deleted, cropped or pushed well back. The photos still show it there, so the detail would
/// bring it back unless it is kept from lying in front of the proxy.
pub(super) fn taken_away(pinhole: &Camera, before: &Mesh, after: &Mesh) -> Option<Grid<bool>> {
    where_changed(pinhole, [before, after], |before, after| after < 0.97 * before)
}
