//! The transformation helper: three axes and three planes at the selection's barycentre.

use glam::{DMat3, DVec3};

use super::Editor;
use super::transform::Constraint;
use crate::geometry::centroid;

/// The length of its axes, and how near one must be pinched, as shares of its distance from the eyes.
const SIZE: f64 = 0.1;
const REACH: f64 = 0.01;

/// Axes with z up, and with y as near to `ahead` as that allows.
pub(super) fn upright(up: DVec3, ahead: DVec3) -> DMat3 {
    let y = ahead.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
    DMat3::from_cols(y.cross(up), y, up)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Helper {
    pub centre: DVec3,
    pub axes: DMat3,
    size: f64,
}

/// One of its axes, or the plane square to that axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Handle {
    pub axis: usize,
    pub is_plane: bool,
}

impl Helper {
    pub fn handles() -> impl Iterator<Item = Handle> {
        [false, true].into_iter().flat_map(|is_plane| (0..3).map(move |axis| Handle { axis, is_plane }))
    }

    /// A handle as a line through some points. An axis leaves the centre free for a vertex that may be there.
    pub fn outline(&self, Handle { axis, is_plane }: Handle) -> Vec<DVec3> {
        let [along, u, v] = [0, 1, 2].map(|turn| self.axes.col((axis + turn) % 3) * self.size);
        if is_plane {
            [(0.4, 0.4), (0.6, 0.4), (0.6, 0.6), (0.4, 0.6), (0.4, 0.4)]
                .map(|(a, b)| self.centre + u * a + v * b)
                .to_vec()
        } else {
            (3..=10).map(|tenths| self.centre + along * (f64::from(tenths) / 10.0)).collect()
        }
    }

    pub(super) fn constraint(&self, Handle { axis, is_plane }: Handle) -> Constraint {
        if is_plane { Constraint::Plane(self.axes.col(axis)) } else { Constraint::Line(self.axes.col(axis)) }
    }
}

impl Editor {
    /// It stands upright, and square to the selected faces if they face sideways, so that a wall moves along itself.
    pub(crate) fn helper(&self) -> Option<Helper> {
        let centre = centroid(self.proxy.positions(&self.selection))?;
        let capture = &self.photo_cache.capture;
        let facing = (self.selection.len() > 2).then(|| self.proxy.facing(&self.selection)).flatten();
        let ahead = facing
            .filter(|normal| normal.dot(capture.up).abs() < 0.8)
            .map_or(self.viewpoint().middle().forward(), |normal| -normal);
        Some(Helper {
            centre,
            axes: upright(capture.up, ahead),
            size: SIZE * centre.distance(self.sight_origin()),
        })
    }

    /// The handle that a pinch at `cursor` would take.
    pub(crate) fn handle_in_reach(&self, helper: &Helper, cursor: DVec3) -> Option<Handle> {
        let residual = self.residual(cursor, self.hands.flat);
        let residual =
            |handle: Handle| helper.outline(handle).into_iter().map(&residual).fold(f64::INFINITY, f64::min);
        Helper::handles()
            .map(|handle| (handle, residual(handle)))
            .filter(|&(_, residual)| residual < REACH)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(handle, _)| handle)
    }
}
