//! Selecting all that is in a box, inside a loop or under a brush.

use glam::{DVec2, DVec3};

use super::picking::cone;
use super::{Editor, SelectMode, Selection};
use crate::geometry::{Bounds, Camera, Plane, centroid, encloses, indices_where};
use crate::proxy::BACKGROUND;

/// The brush's radius, as an angle in the whole photo.
pub(super) const BRUSH: f64 = 0.035;

/// A point on a camera's plane z = 1.
fn on_picture(camera: &Camera, point: DVec3) -> Option<DVec2> {
    let local = camera.local(point);
    (local.z > 0.0).then(|| local.truncate() / local.z)
}

impl Editor {
    /// The eye that aims.
    fn aiming_eye(&self) -> Camera {
        match self.hands.flat {
            true => self.viewpoint().eyes[usize::from(self.hands.right_eye)],
            false => self.viewpoint().middle(),
        }
    }

    /// A box is square to the picture. A flat device's reaches through every depth.
    pub(super) fn within_box(&self, corners: [DVec3; 2]) -> Selection {
        let camera = self.aiming_eye();
        if self.hands.flat {
            return self.within_picture(&corners, |_| true);
        }
        let local = Bounds::around(corners.map(|corner| camera.local(corner)));
        let around = Bounds::around(local.edges().flatten().map(|corner| camera.scene_from_camera * corner));
        self.within(
            |bounds| bounds.overlaps(&around),
            |point| local.overlaps(&Bounds::around([camera.local(point)])),
        )
    }

    /// The edges of that box.
    pub(super) fn box_edges(&self, corners: [DVec3; 2]) -> Vec<[DVec3; 2]> {
        let camera = self.aiming_eye();
        let [first, mut second] = corners.map(|corner| camera.local(corner));
        if self.hands.flat {
            second *= first.z / second.z;
        }
        Bounds::around([first, second])
            .edges()
            .map(|edge| edge.map(|end| camera.scene_from_camera * end))
            .collect()
    }

    pub(super) fn within_loop(&self, path: &[DVec3]) -> Selection {
        let camera = self.aiming_eye();
        let outline: Vec<DVec2> = path.iter().filter_map(|&point| on_picture(&camera, point)).collect();
        self.within_picture(path, |place| encloses(&outline, place))
    }

    /// What is seen in the rectangle around some points, and passes a test of its place there.
    fn within_picture(&self, points: &[DVec3], holds: impl Fn(DVec2) -> bool) -> Selection {
        let camera = self.aiming_eye();
        let Bounds { low, high } =
            Bounds::around(points.iter().filter_map(|&point| Some(on_picture(&camera, point)?.extend(1.0))));
        let inward = [[1.0, 0.0, -low.x], [-1.0, 0.0, high.x], [0.0, 1.0, -low.y], [0.0, -1.0, high.y]];
        let sides = inward.map(|normal| Plane {
            origin: camera.centre(),
            normal: camera.scene_from_camera.rotation * DVec3::from(normal).normalize(),
        });
        self.within(
            |bounds| sides.iter().all(|side| bounds.reaches_past(side)),
            |point| {
                sides.iter().all(|side| side.height(point) >= 0.0)
                    && on_picture(&camera, point).is_some_and(&holds)
            },
        )
    }

    /// A brush takes only what is in sight.
    pub(super) fn under_brush(&self, cursor: DVec3) -> Selection {
        let sight = self.sight(cursor);
        let residual = self.residual(cursor, true);
        let brushed = self.within(cone(&sight, BRUSH / self.magnification()), |point| {
            residual(point) < BRUSH && self.is_in_sight(point)
        });
        match self.face_along(&sight).filter(|_| self.mode == SelectMode::Faces) {
            Some(hit) => Selection::of_faces(
                &self.proxy,
                &[&brushed.faces, self.proxy.polygons().around(hit.face)].concat(),
            ),
            None => brushed,
        }
    }

    /// A face counts by its middle, and an edge by both of its ends. The background is left out.
    fn within(&self, may_hold: impl Fn(&Bounds) -> bool, holds: impl Fn(DVec3) -> bool) -> Selection {
        let mesh = self.proxy.mesh();
        let mut found = Vec::new();
        if self.mode == SelectMode::Faces {
            self.proxy.face_tree().search(may_hold, |face| {
                found.extend(Some(face).filter(|_| {
                    centroid(mesh.triangle(face)).is_some_and(&holds) && !self.proxy.is_background(face)
                }));
            });
            return Selection::of_faces(&self.proxy, &self.proxy.whole_polygons(found));
        }
        let background = mesh.parts.get(BACKGROUND).map_or(vec![], |faces| mesh.vertices_of(faces));
        self.proxy.vertex_tree().search(may_hold, |vertex| {
            found.extend(Some(vertex).filter(|_| {
                holds(mesh.vertices[vertex as usize]) && background.binary_search(&vertex).is_err()
            }));
        });
        self.selection_of(indices_where(&self.proxy.membership(&found)))
    }
}
