//! Finding the vertex, the edge or the face at the cursor.

use glam::DVec3;

use super::{Editor, SelectMode, Tool};
use crate::geometry::{Bounds, Ray, nearest_on_segment};
use crate::proxy::Hit;

/// How far from the cursor a vertex can be pinched, as a share of its distance from the eyes.
const REACH: f64 = 0.02;
/// A mouse aims this much better than a hand in the air.
const FLAT_REACH: f64 = 0.009;
/// Depth is harder to judge than direction, so the reach is this much longer along the line of sight.
const DEPTH_LENIENCY: f64 = 3.0;
/// A mesh with more vertices leaves no room between them for a mouse to begin a box in.
const DENSE: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Element {
    Vertex(u32),
    Edge([u32; 2]),
    /// It stands for its whole polygon.
    Face(u32),
}

/// An edge, and its point that is nearest to the cursor.
#[derive(Clone, Copy)]
pub(super) struct NearEdge {
    pub edge: [u32; 2],
    pub point: DVec3,
}

/// Tells whether a box may reach to within an angle of a ray.
pub(super) fn cone(ray: &Ray, angle: f64) -> impl Fn(&Bounds) -> bool + use<> {
    let Ray { origin, direction } = Ray { direction: ray.direction.normalize(), ..*ray };
    move |bounds| {
        let arm = bounds.centre() - origin;
        let radius = bounds.size().length() / 2.0;
        let farthest = arm.dot(direction) + radius;
        farthest > 0.0 && arm.reject_from_normalized(direction).length() <= radius + angle * farthest
    }
}

impl Editor {
    /// Where the modeler's line of sight begins: at the eye that aims, or between two that both have photos.
    pub(super) fn sight_origin(&self) -> DVec3 {
        let viewpoint = self.viewpoint();
        let [left, right] = viewpoint.eyes.map(|eye| eye.centre());
        match viewpoint.photos {
            _ if self.hands.flat && self.hands.right_eye => right,
            [Some(_), None] => left,
            _ if self.hands.flat => left,
            _ => left.midpoint(right),
        }
    }

    /// The line of sight, which is at the cursor after one step.
    pub(super) fn sight(&self, cursor: DVec3) -> Ray {
        Ray { origin: self.sight_origin(), direction: cursor - self.sight_origin() }
    }

    /// Every tolerance is an angle in the whole photo, and shrinks by this as the modeler zooms in.
    pub(super) fn magnification(&self) -> f64 {
        self.hands.look.map_or(1.0, |look| look.magnification())
    }

    /// The length at a point that looks as large as an angle does in the whole photo.
    pub(super) fn length_at(&self, point: DVec3, angle: f64) -> f64 {
        angle * point.distance(self.sight_origin()) / self.magnification()
    }

    /// How far a point looks from the cursor, as such an angle. With `is_flat`, depth does not count.
    pub(super) fn residual(&self, cursor: DVec3, is_flat: bool) -> impl Fn(DVec3) -> f64 + use<> {
        let eye = self.sight_origin();
        let magnification = self.magnification();
        let (sight, distance) = (cursor - eye).normalize_and_length();
        move |point| {
            let along = (point - eye).dot(sight);
            let across = (point - eye).reject_from_normalized(sight).length();
            magnification
                * match is_flat {
                    true => across / along.max(0.0),
                    false => across.hypot((along - distance) / DEPTH_LENIENCY) / distance,
                }
        }
    }

    /// How near the cursor something must be, where a pointer has not been put exactly on it.
    pub(super) fn reach(&self) -> f64 {
        match self.hands.walker {
            // The hand itself is the cursor, at arm's length.
            Some(_) => 3.0 * REACH,
            None if self.hands.flat => FLAT_REACH,
            None => REACH,
        }
    }

    pub(super) fn is_dense(&self) -> bool {
        self.proxy.mesh().vertices.len() > DENSE
    }

    /// The shown vertices that may be within a true angle of a ray.
    pub(super) fn vertices_near(&self, ray: &Ray, angle: f64) -> Vec<u32> {
        let mut near = Vec::new();
        self.proxy.vertex_tree().search(cone(ray, angle), |vertex| near.push(vertex));
        near
    }

    /// The points that a mouse should stick to, of those that may be within an angle of its ray.
    pub(crate) fn pointer_targets(&self, ray: &Ray, angle: f64) -> Vec<DVec3> {
        if self.edits_figures() {
            return self.knobs().iter().map(|(_, [place, _])| *place).collect();
        }
        let picks_vertices = self.mode == SelectMode::Vertices
            && self.tool().is_none_or(Tool::drags_selection)
            && !(self.is_snapping && self.is_dense());
        if picks_vertices { self.proxy.positions(&self.vertices_near(ray, angle)) } else { vec![] }
    }

    /// The surface that a mouse's cursor should ride on, so that both eyes see it where it acts.
    pub(crate) fn pointer_surface(&self, ray: &Ray) -> Option<DVec3> {
        let rides = self.mode != SelectMode::Vertices
            || self.tool().is_some()
            || self.is_snapping
            || self.work_plane.is_some();
        self.surface_along(ray).filter(|_| rides && !self.edits_figures())
    }

    /// Where a ray meets the mesh, the work plane or else the sparse points.
    pub(crate) fn depth_along(&self, ray: &Ray) -> Option<DVec3> {
        self.surface_along(ray)
            .or_else(|| Some(self.depth_around(ray.at(self.viewpoint().screen_depth))?.origin))
    }

    /// The first face along a ray or, failing that, the work plane.
    fn surface_along(&self, ray: &Ray) -> Option<DVec3> {
        self.face_along(ray).map(|hit| hit.point).or_else(|| self.work_plane?.hit(ray))
    }

    /// A fitted proxy's background is never picked: it is behind everything.
    pub(super) fn face_along(&self, ray: &Ray) -> Option<Hit> {
        self.proxy.cast(ray, |face| !self.proxy.is_background(face))
    }

    /// Whether no face is well in front of a point.
    pub(super) fn is_in_sight(&self, point: DVec3) -> bool {
        self.face_along(&self.sight(point)).is_none_or(|hit| {
            hit.point.distance(point) < self.length_at(point, 0.004)
                || (hit.point - point).dot(point - self.sight_origin()) > 0.0
        })
    }

    /// The vertex that a pinch at `cursor` would take.
    pub(super) fn vertex_in_reach(&self, cursor: DVec3) -> Option<u32> {
        // A pointer that is meant for a vertex has been put exactly on it.
        let reach = if self.hands.flat && self.hands.walker.is_none() { REACH / 20.0 } else { self.reach() };
        let residual = self.residual(cursor, false);
        let near = self.vertices_near(&self.sight(cursor), 1.5 * reach / self.magnification()).into_iter();
        let near = near.map(|vertex| (vertex, residual(self.proxy.mesh().vertices[vertex as usize])));
        // Of vertices in one place, a selected one wins, so that a fresh copy can be pulled off its original.
        near.filter(|&(_, residual)| residual <= reach)
            .min_by_key(|&(vertex, residual)| {
                (residual.to_bits(), !self.selection.vertices.contains(&vertex), vertex)
            })
            .map(|(vertex, _)| vertex)
    }

    /// The edges of polygons and the lines that are in reach, the nearest first.
    pub(super) fn edges_in_reach(&self, cursor: DVec3) -> Vec<NearEdge> {
        let sight = self.sight(cursor);
        let mut edges = self.proxy.mesh().lines.clone();
        edges.retain(|line| line.iter().all(|&end| self.proxy.shown().vertices[end as usize]));
        self.proxy.face_tree().search(cone(&sight, 1.5 * self.reach() / self.magnification()), |face| {
            if !self.proxy.is_background(face) {
                edges.extend(self.proxy.edges_of(face));
            }
        });
        let near = |edge: [u32; 2]| {
            let ends = edge.map(|end| self.proxy.mesh().vertices[end as usize]);
            NearEdge {
                edge,
                point: if self.hands.flat {
                    sight.nearest_on(ends)
                } else {
                    nearest_on_segment(cursor, ends)
                },
            }
        };
        let residual = self.residual(cursor, self.hands.flat);
        let mut near: Vec<NearEdge> =
            edges.into_iter().map(near).filter(|near| residual(near.point) < self.reach()).collect();
        near.sort_by(|a, b| residual(a.point).total_cmp(&residual(b.point)));
        near
    }

    /// What a pinch at `cursor` would select.
    pub(crate) fn element_in_reach(&self, cursor: DVec3) -> Option<Element> {
        match self.mode {
            _ if self.edits_figures() => None,
            SelectMode::Vertices => self.vertex_in_reach(cursor).map(Element::Vertex),
            SelectMode::Edges => {
                let near = self.edges_in_reach(cursor);
                near.iter()
                    .find(|near| self.is_in_sight(near.point))
                    .or(near.first())
                    .map(|near| Element::Edge(near.edge))
            }
            SelectMode::Faces => self.face_along(&self.sight(cursor)).map(|hit| Element::Face(hit.face)),
        }
    }
}
