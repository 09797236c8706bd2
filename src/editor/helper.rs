//! The transformation helper: three axes and three planes at the selection's barycentre.

use glam::{DMat3, DVec3};

use super::Editor;
use super::tools::Constraint;
use crate::geometry::centroid;

/// The length of its axes, and how near one must be pinched, as shares of its distance from the eyes.
const SIZE: f64 = 0.1;
const REACH: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Helper {
    pub centre: DVec3,
    pub axes: DMat3,
    /// What those are taken from.
    pub source: &'static str,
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
    /// Its axes are the work plane's or else the working frame's. With neither they stand upright, and square to the
    /// selected faces if those face sideways, so that a wall moves along itself.
    pub(crate) fn helper(&self) -> Option<Helper> {
        let mesh = self.proxy.mesh();
        let centre = centroid(self.selection.vertices.iter().map(|&vertex| mesh.vertices[vertex as usize]))?;
        let frame = self.proxy.frame();
        let wall = || mesh.plane_of(&self.selection.faces).filter(|plane| !self.is_level(plane));
        let (axes, source) = match self.work_plane {
            Some(plane) => (self.axes_of(&plane), "the work plane"),
            None if frame.placement.is_some() => (frame.axes(DVec3::Y), "the working frame"),
            None if let Some(wall) = wall() => (frame.axes(-wall.normal), "the selected faces"),
            None => (frame.axes(self.viewpoint().middle().forward()), "the view"),
        };
        Some(Helper { centre, axes, source, size: self.length_at(centre, SIZE) })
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
