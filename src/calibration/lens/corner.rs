//! A chessboard corner to a fraction of a pixel.

use glam::{DMat2, DVec2, dvec2};
use image::GrayImage;

use crate::geometry::sample_bilinear;

/// Every edge near a corner runs through it, so each gradient there is square to the line back to the corner
/// (Förstner). This finds the point that best satisfies that, within `radius` pixels.
pub(super) fn refine(image: &GrayImage, start: DVec2, radius: f64) -> DVec2 {
    let level = |at: DVec2| f64::from(sample_bilinear(image, at));
    let reach = radius.ceil() as i32;
    let mut corner = start;
    for _ in 0..20 {
        let mut normal = DMat2::ZERO;
        let mut right_side = DVec2::ZERO;
        for offset in (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| dvec2(x.into(), y.into())))
        {
            let at = corner + offset;
            let gradient = dvec2(
                level(at + DVec2::X) - level(at - DVec2::X),
                level(at + DVec2::Y) - level(at - DVec2::Y),
            );
            let weighted = gradient * (1.0 - offset.length_squared() / (radius + 1.0).powi(2)).max(0.0);
            normal += DMat2::from_cols(weighted * gradient.x, weighted * gradient.y);
            right_side += weighted * gradient.dot(offset);
        }
        let step = if normal.determinant() > 1e-6 { normal.inverse() * right_side } else { DVec2::ZERO };
        corner += step;
        if step.length() < 0.002 {
            break;
        }
    }
    if corner.distance(start) < radius / 2.0 { corner } else { start }
}
