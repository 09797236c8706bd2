//! Putting a point where the scene is: on the mesh, or on what the photos show.

use glam::DVec3;

use super::Editor;
use crate::capture::sweep::Doubt;
use crate::fitting::plane_of_points_around;
use crate::geometry::Plane;
use crate::proxy::Hit;

/// How near a sparse point must be, as a share of its distance. A mouse aims better than a hand in the air.
const SPARSE_REACH: [f64; 2] = [0.012, 0.004];
/// An edge that looks shorter than this angle is a piece of a fitted proxy, and no more exact than the photos are.
const MODELED: f64 = 0.06;
/// A point of the photos that is within this share of its distance from a plane is meant to be on it.
const ON_PLANE: f64 = 0.01;
/// A direction that looks within this angle of an axis is meant to run along it.
const ALONG_AXIS: f64 = 3f64.to_radians();

/// A point, and what it was put on, in words for the modeler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Snap {
    pub point: DVec3,
    pub target: &'static str,
}

/// A plane to draw on, likewise.
#[derive(Clone, Copy, Debug)]
pub(super) struct Support {
    pub plane: Plane,
    pub target: &'static str,
}

impl Editor {
    /// Whether vertices are put on the scene's surfaces.
    pub fn is_snapping(&self) -> bool {
        self.is_snapping
    }

    pub(super) fn toggle_snapping(&mut self) {
        self.is_snapping ^= true;
        self.say(if self.is_snapping {
            "Snapping: a pinch or a click places a vertex on the scene"
        } else {
            "Snapping is off"
        });
        self.attend();
    }

    /// Begins to read the photos and the depth maps that a snap or the cursor would need.
    pub(super) fn attend(&mut self) {
        let photos = self.viewpoints[self.current].photos;
        let is_needed = self.is_snapping || self.tool().is_some_and(super::Tool::picks_points);
        self.photo_cache.attend(photos.into_iter().flatten().filter(|_| is_needed));
        self.depth_maps.attend(&self.photo_cache.capture, photos.into_iter().flatten());
    }

    /// The photo that the cursor is aimed through. There is none in flight.
    pub(super) fn photo(&self) -> Option<usize> {
        let photos = self.current_pair().photos;
        photos[usize::from(self.hands.right_eye)]
            .or(photos[0])
            .filter(|_| self.hands.look.is_none_or(|look| !look.is_free()))
    }

    fn sparse_points(&self) -> Vec<DVec3> {
        self.photo().map_or_else(
            || self.capture().some_points(20_000).collect(),
            |view| self.capture().points_seen(view).collect(),
        )
    }

    fn sparse_point_in_reach(&self, cursor: DVec3) -> Option<DVec3> {
        let residual = self.residual(cursor, self.hands.flat);
        let residuals = self.sparse_points().into_iter().map(|point| (point, residual(point)));
        residuals
            .filter(|&(_, residual)| residual < SPARSE_REACH[usize::from(self.hands.flat)])
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(point, _)| point)
    }

    /// The plane of the sparse points around the cursor.
    pub(super) fn depth_around(&self, cursor: DVec3) -> Option<Plane> {
        plane_of_points_around(self.sparse_points().into_iter(), &self.sight(cursor))
    }

    /// Whether the photo's own depths, or else the sparse points, show the cursor to be inside the scene.
    pub(crate) fn is_cursor_hidden(&self) -> bool {
        self.photo().zip(self.hands.cursor).is_some_and(|(view, cursor)| {
            self.depth_maps
                .hides(self.capture(), view, cursor)
                .unwrap_or_else(|| self.capture().hides(view, cursor))
        })
    }

    fn is_modeled(&self, edge: [u32; 2]) -> bool {
        let [from, to] = edge.map(|end| self.proxy.mesh().vertices[end as usize]);
        !self.is_dense() || from.distance(to) > MODELED * from.distance(self.sight_origin())
    }

    /// The first face along the line of sight, if it is one that somebody made.
    fn modeled_face_under(&self, cursor: DVec3) -> Option<Hit> {
        let is_polygon = |face: u32| !self.is_dense() || self.proxy.polygons().around(face).len() > 1;
        self.face_along(&self.sight(cursor)).filter(|hit| is_polygon(hit.face))
    }

    /// The vertex, the middle of an edge or the point of an edge that is in reach, and is not on what is `moving`.
    pub(super) fn snap_to_mesh(&self, cursor: DVec3, moving: &[u32]) -> Option<Snap> {
        let residual = self.residual(cursor, self.hands.flat);
        let is_moving = self.proxy.membership(moving);
        let place = |vertex: u32| self.proxy.mesh().vertices[vertex as usize];
        let mut edges = self.edges_in_reach(cursor);
        edges.retain(|near| self.is_modeled(near.edge));
        let mut vertices: Vec<u32> = edges.iter().flat_map(|near| near.edge).collect();
        if !self.is_dense() {
            vertices.extend(self.vertices_near(&self.sight(cursor), self.reach() / self.magnification()));
        }
        vertices.retain(|&vertex| !is_moving[vertex as usize]);
        vertices.sort_by(|&a, &b| residual(place(a)).total_cmp(&residual(place(b))));
        edges.retain(|near| near.edge.iter().all(|&end| !is_moving[end as usize]));
        let vertices = vertices.into_iter().map(|vertex| Snap { point: place(vertex), target: "a vertex" });
        let middles = edges.iter().map(|near| Snap {
            point: place(near.edge[0]).midpoint(place(near.edge[1])),
            target: "the middle of an edge",
        });
        let on_edges = edges.iter().map(|near| Snap { point: near.point, target: "an edge" });
        // What is being moved may well cover its goal.
        let is_seen = |point: DVec3| !moving.is_empty() || self.is_in_sight(point);
        vertices
            .chain(middles)
            .chain(on_edges)
            .find(|snap| residual(snap.point) < self.reach() && is_seen(snap.point))
    }

    /// A face that does not touch what is `moving`.
    pub(super) fn snap_to_face(&self, cursor: DVec3, moving: &[u32]) -> Option<Snap> {
        let is_moving = self.proxy.membership(moving);
        let is_still = |face: u32| {
            self.proxy.mesh().faces[face as usize].iter().all(|&corner| !is_moving[corner as usize])
        };
        let hit =
            self.proxy.cast(&self.sight(cursor), |face| is_still(face) && !self.proxy.is_background(face))?;
        let is_in_reach = self.residual(cursor, self.hands.flat)(hit.point) < self.reach();
        is_in_reach.then_some(Snap { point: hit.point, target: "a face" })
    }

    /// The one of some axes that a step from `from` looks to run along.
    pub(super) fn axis_along(&self, from: DVec3, step: DVec3, axes: &[DVec3]) -> Option<usize> {
        let view = (from - self.sight_origin()).normalize();
        let seen = |direction: DVec3| {
            if self.hands.flat { direction.reject_from_normalized(view) } else { direction }
        };
        let runs_along = |&axis: &DVec3| {
            seen(axis).length() > 0.3
                && seen(axis).normalize().dot(seen(step).normalize()).abs() > ALONG_AXIS.cos()
        };
        axes.iter().position(runs_along)
    }

    /// The nearer of the work plane and a modeled face under the cursor. Its origin is where the cursor points at it.
    pub(super) fn support_under(&self, cursor: DVec3) -> Option<Support> {
        let on_face = self.modeled_face_under(cursor).and_then(|Hit { face, point }| {
            let plane = self.proxy.mesh().plane_of(self.proxy.polygons().around(face))?;
            Some(Support { plane: Plane { origin: point, ..plane }, target: "a face" })
        });
        let on_work_plane = self.work_plane.and_then(|plane| {
            Some(Support {
                plane: Plane { origin: self.point_on(&plane, cursor)?, ..plane },
                target: "the work plane",
            })
        });
        let eye = self.sight_origin();
        let is_before = |face: &Support, plane: &Support| {
            face.plane.origin.distance(eye) < 1.001 * plane.plane.origin.distance(eye)
        };
        let support = on_face
            .filter(|face| on_work_plane.is_none_or(|plane| is_before(face, &plane)))
            .or(on_work_plane)?;
        Some(Support { plane: support.plane.facing(eye), ..support })
    }

    /// A flat device points at a plane, where a hand is projected onto it.
    pub(super) fn point_on(&self, plane: &Plane, cursor: DVec3) -> Option<DVec3> {
        match self.hands.flat {
            true => plane
                .hit(&self.sight(cursor))
                .filter(|point| point.distance(cursor) < 100.0 * self.viewpoint().screen_depth),
            false => Some(plane.project(cursor)),
        }
    }

    /// What can be told of a snap without matching photos, which takes too long to do as the cursor moves.
    pub(crate) fn foreseen_snap(&self, cursor: DVec3) -> Option<Snap> {
        let sparse = || Some(Snap { point: self.sparse_point_in_reach(cursor)?, target: "a sparse point" });
        self.snap_to_mesh(cursor, &[]).or_else(sparse)
    }

    /// The point of the scene at the cursor, from the most exact source that has one.
    pub(super) fn point_of_scene(&mut self, cursor: DVec3, moving: &[u32]) -> Result<Snap, Doubt> {
        let snap =
            self.snap_to_mesh(cursor, moving).map_or_else(|| self.point_of_surface(cursor, moving), Ok)?;
        self.snaps += 1;
        Ok(snap)
    }

    fn point_of_surface(&self, cursor: DVec3, moving: &[u32]) -> Result<Snap, Doubt> {
        let matched =
            || self.photo().map_or(Err(Doubt::Blank), |view| self.photo_cache.surface(view, cursor));
        let seen = match self.sparse_point_in_reach(cursor) {
            Some(point) => Ok(Snap { point, target: "a sparse point" }),
            None => matched().map(|point| Snap { point, target: "the photos' surface" }),
        };
        let on = |Support { plane, target }: Support| Snap { point: plane.origin, target };
        let support =
            self.support_under(cursor).filter(|support| moving.is_empty() || support.target != "a face");
        let agrees = |support: &Support, seen: &Snap| {
            support.plane.height(seen.point).abs() < ON_PLANE * seen.point.distance(self.sight_origin())
        };
        match seen {
            Ok(seen) => Ok(support.filter(|support| agrees(support, &seen)).map_or(seen, on)),
            Err(doubt) => {
                let around = || {
                    self.depth_around(cursor)
                        .map(|plane| Snap { point: plane.origin, target: "the depth around it" })
                };
                let of_detail = || {
                    let point = self.depth_maps.surface(self.capture(), self.photo()?, cursor)?;
                    Some(Snap { point, target: "the photo's own depth" })
                };
                let trusted = support.filter(|_| self.work_plane.is_some() || self.photo().is_none());
                trusted
                    .map(on)
                    .or_else(of_detail)
                    .or_else(around)
                    .or_else(|| self.snap_to_face(cursor, moving))
                    .ok_or(doubt)
            }
        }
    }

    pub(super) fn place_vertex(&mut self, cursor: DVec3, keeps_selection: bool) {
        let on_work_plane =
            self.work_plane.filter(|_| self.hands.flat).and_then(|plane| self.point_on(&plane, cursor));
        let snap = match on_work_plane {
            _ if self.is_snapping && self.capture().has_photos() => {
                self.point_of_scene(cursor, &[]).map(Some)
            }
            Some(point) => Ok(Some(Snap { point, target: "the work plane" })),
            None => Ok(self.snap_to_mesh(cursor, &[]).filter(|_| self.is_snapping)),
        };
        match snap {
            Ok(snap) => {
                // Vertices that are placed one after another stay selected, ready to be joined.
                let continues = keeps_selection || self.last_placed == Some(self.proxy.revision());
                let mut vertices = if continues { self.selection.vertices.clone() } else { vec![] };
                vertices.extend(self.proxy.add_vertices([snap.map_or(cursor, |snap| snap.point)]));
                self.select_vertices(vertices);
                let place = snap.map_or(String::new(), |snap| format!(" on {}", snap.target));
                self.finish(&format!("Added a vertex{place}. F makes a face of three or more"), "");
                self.last_placed = Some(self.proxy.revision());
            }
            Err(doubt) => self.refuse(&format!("No vertex: {doubt}. Try a corner, or set a work plane")),
        }
    }
}
