//! Cutting polygons along a path, as it is seen from one point.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::{Patch, Proxy, Refusal};
use crate::geometry::{Bounds, Plane, Ray, are_coplanar, centroid, encloses, nearest_on_segment, undirected};

/// Points that are nearer to each other than this share of the path's length are one.
const SAME: f64 = 1e-5;

/// One straight piece of a path, with the eye that it is seen from.
#[derive(Clone, Copy)]
pub(crate) struct Stroke {
    pub eye: DVec3,
    pub ends: [DVec3; 2],
}

impl Stroke {
    fn plane(&self) -> Option<Plane> {
        let [from, to] = self.ends;
        Some(Plane { origin: from, normal: (to - from).cross(self.eye - from).try_normalize()? })
    }

    fn ray_to(&self, point: DVec3) -> Ray {
        Ray { origin: self.eye, direction: point - self.eye }
    }

    /// The planes through the eye at its two ends, which face each other.
    fn limits(&self, blade: &Plane) -> [Plane; 2] {
        let [from, to] = self.ends;
        let limit =
            |end: DVec3| Plane { origin: end, normal: blade.normal.cross(end - self.eye).normalize() };
        [limit(from).facing(to), limit(to).facing(from)]
    }
}

/// The vertices and lines that a cut has made so far.
struct Cut<'a> {
    proxy: &'a mut Proxy,
    tolerance: f64,
    /// By the edge that they lie on.
    on_edges: BTreeMap<[u32; 2], Vec<u32>>,
    /// The new vertices that lie on no edge, and all the new ones' places, which join the mesh at the end.
    inner: Vec<u32>,
    places: Vec<DVec3>,
    /// By the number of their polygon.
    lines: BTreeMap<u32, Vec<[u32; 2]>>,
}

impl Cut<'_> {
    fn place(&self, vertex: u32) -> DVec3 {
        let old = &self.proxy.mesh.vertices;
        old.get(vertex as usize).copied().unwrap_or_else(|| self.places[vertex as usize - old.len()])
    }

    /// The vertex at a point, which is made unless one is there.
    fn vertex_at(&mut self, point: DVec3, edge: Option<[u32; 2]>) -> u32 {
        let siblings = edge.map_or(Some(&self.inner), |edge| self.on_edges.get(&edge));
        let mut known = edge.iter().flatten().chain(siblings.into_iter().flatten());
        if let Some(&vertex) = known.find(|&&vertex| self.place(vertex).distance(point) <= self.tolerance) {
            return vertex;
        }
        let vertex = (self.proxy.mesh.vertices.len() + self.places.len()) as u32;
        self.places.push(point);
        edge.map_or(&mut self.inner, |edge| self.on_edges.entry(edge).or_default()).push(vertex);
        vertex
    }

    /// A polygon's outline, and the lines that end inside it.
    fn edges_of(&self, faces: &[u32]) -> BTreeSet<[u32; 2]> {
        self.proxy
            .mesh
            .outline(faces)
            .into_iter()
            .map(undirected)
            .chain(self.proxy.lines_along(faces))
            .collect()
    }

    fn cross(
        &mut self,
        number: u32,
        faces: &[u32],
        stroke: &Stroke,
        is_seen: &dyn Fn(&Proxy, DVec3) -> bool,
    ) -> Option<()> {
        let blade = stroke.plane()?;
        let limits = stroke.limits(&blade);
        let plane = self.proxy.mesh.plane_of(faces)?;
        let tolerance = self.tolerance;
        let edges = self.edges_of(faces);
        let covers = |proxy: &Proxy, point: DVec3| {
            faces.iter().any(|&face| stroke.ray_to(point).hit_triangle(proxy.mesh.triangle(face)).is_some())
        };
        let mut stops = Vec::new();
        for &edge in &edges {
            let ends = edge.map(|end| self.place(end));
            let [before, after] = ends.map(|end| blade.height(end));
            let mut points: Vec<DVec3> =
                ends.into_iter().filter(|&end| blade.height(end).abs() <= tolerance).collect();
            if points.is_empty() && before * after < 0.0 {
                points.push(ends[0].lerp(ends[1], before / (before - after)));
            }
            points.retain(|&point| {
                limits.iter().all(|limit| limit.height(point) >= -tolerance) && is_seen(self.proxy, point)
            });
            stops.extend(points.into_iter().map(|point| self.vertex_at(point, Some(edge))));
        }
        for point in stroke.ends.iter().filter_map(|&end| plane.hit(&stroke.ray_to(end))) {
            let nearest_on = |edge: &[u32; 2]| nearest_on_segment(point, edge.map(|end| self.place(end)));
            match edges.iter().find(|edge| nearest_on(edge).distance(point) <= tolerance) {
                _ if !is_seen(self.proxy, point) => {}
                Some(edge) => stops.push(self.vertex_at(nearest_on(edge), Some(*edge))),
                None if covers(self.proxy, point) => stops.push(self.vertex_at(point, None)),
                None => {}
            }
        }
        let along = blade.normal.cross(plane.normal);
        stops.sort_by(|&a, &b| along.dot(self.place(a) - self.place(b)).total_cmp(&0.0));
        stops.dedup();
        let is_inside = |&[a, b]: &[u32; 2]| covers(self.proxy, self.place(a).midpoint(self.place(b)));
        let lines: Vec<[u32; 2]> = stops.array_windows().copied().filter(is_inside).collect();
        if !lines.is_empty() {
            self.lines.entry(number).or_default().extend(lines);
        }
        Some(())
    }

    /// Edges in pieces, between the vertices that were put on them.
    fn in_pieces(&self, edges: &[[u32; 2]]) -> Vec<[u32; 2]> {
        let pieces_of = |&[from, to]: &[u32; 2]| {
            let mut stops = vec![from, to];
            stops.extend(self.on_edges.get(&undirected([from, to])).into_iter().flatten());
            let distance = |vertex: &u32| self.place(*vertex).distance(self.place(from));
            stops.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
            stops.array_windows().copied().collect::<Vec<_>>()
        };
        edges.iter().flat_map(pieces_of).collect()
    }

    /// Lays anew each polygon that was cut, or that has a new vertex on an edge.
    fn apply(mut self) -> Result<Vec<u32>, Refusal> {
        let polygons = self.proxy.polygons().clone();
        let split: Vec<u32> = self.on_edges.keys().flatten().copied().collect();
        let is_split =
            |&face: &u32| self.proxy.edges_of(face).any(|edge| self.on_edges.contains_key(&undirected(edge)));
        let beside = polygons.numbers(self.proxy.faces_with(2, &split).into_iter().filter(is_split));
        beside.into_iter().for_each(|number| _ = self.lines.entry(number).or_default());
        self.proxy.add_vertices(std::mem::take(&mut self.places));
        let mut patch = Patch::default();
        let mut lines = self.in_pieces(&self.proxy.mesh.lines);
        for (&number, new_lines) in &self.lines {
            let faces = polygons.faces(number);
            let outline = self.in_pieces(&self.proxy.mesh.outline(faces));
            let inner = [self.in_pieces(&self.proxy.lines_along(faces)), self.in_pieces(new_lines)].concat();
            let laid = self
                .proxy
                .mesh
                .plane_of(faces)
                .and_then(|plane| self.proxy.faces_within(plane, &outline, &inner));
            patch.replace(faces, laid.ok_or("The cut crosses itself, or a face that has no area")?);
            lines.extend(self.in_pieces(new_lines));
        }
        self.proxy.set_lines(lines);
        Ok(self.proxy.patch(patch))
    }
}

impl Proxy {
    /// Cuts the faces that count along some strokes, wherever they are seen. Returns the faces that were laid anew.
    pub(crate) fn cut(
        &mut self,
        strokes: &[Stroke],
        counts: &dyn Fn(&Self, u32) -> bool,
        is_seen: &dyn Fn(&Self, DVec3) -> bool,
    ) -> Result<Vec<u32>, Refusal> {
        let tolerance =
            SAME * strokes.iter().map(|stroke| stroke.ends[0].distance(stroke.ends[1])).sum::<f64>();
        let polygons = self.polygons().clone();
        let mut cut = Cut {
            proxy: self,
            tolerance,
            on_edges: BTreeMap::new(),
            inner: vec![],
            places: vec![],
            lines: BTreeMap::new(),
        };
        for stroke in strokes {
            let Some(blade) = stroke.plane() else { continue };
            let [first, last] = stroke.limits(&blade);
            let sides = [blade, Plane { normal: -blade.normal, ..blade }, first, last]
                .map(|side| Plane { origin: side.origin - side.normal * tolerance, ..side });
            let is_in_reach = |bounds: &Bounds| sides.iter().all(|side| bounds.reaches_past(side));
            let mut near = Vec::new();
            cut.proxy.face_tree().search(is_in_reach, |face| near.push(face));
            near.retain(|&face| {
                is_in_reach(&Bounds::around(cut.proxy.mesh.triangle(face))) && counts(cut.proxy, face)
            });
            for number in polygons.numbers(near) {
                cut.cross(number, polygons.faces(number), stroke, is_seen);
            }
        }
        if cut.lines.is_empty() {
            return Err("The cut crosses no face".into());
        }
        cut.apply()
    }

    /// Cuts a flat outline into the polygons that it lies on, and returns the faces inside it. Nothing, and no change
    /// to the step, if those cover less than half of it.
    pub(crate) fn imprint(&mut self, corners: &[DVec3]) -> Option<Vec<u32>> {
        let plane = Plane::fitted(corners.iter().copied())?;
        let size = Bounds::around(corners.iter().copied()).size().length();
        let lies_in_plane = |proxy: &Self, face: u32| {
            let normal = proxy.mesh.normal(proxy.mesh.faces[face as usize]);
            let own = Plane { origin: proxy.mesh.triangle(face)[0], normal: normal.normalize_or_zero() };
            are_coplanar(normal * normal.dot(plane.normal), plane.normal)
                && corners.iter().all(|&corner| own.height(corner).abs() < 1e-3 * size)
        };
        let ring = || (0..corners.len()).map(|index| [corners[index], corners[(index + 1) % corners.len()]]);
        let strokes: Vec<Stroke> =
            ring().map(|ends| Stroke { eye: plane.origin + plane.normal * size, ends }).collect();
        let chart = plane.chart();
        let outline: Vec<_> = corners.iter().map(|&corner| chart(corner)).collect();
        let steps_before = self.open.len();
        let mut inside = self.cut(&strokes, &lies_in_plane, &|_, _| true).unwrap_or_default();
        let is_inside = |face: u32| {
            centroid(self.mesh.triangle(face)).is_some_and(|middle| encloses(&outline, chart(middle)))
        };
        inside.retain(|&face| lies_in_plane(self, face) && is_inside(face));
        let covered: f64 =
            inside.iter().map(|&face| self.mesh.normal(self.mesh.faces[face as usize]).length()).sum();
        let whole = ring().map(|[a, b]| chart(a).perp_dot(chart(b))).sum::<f64>().abs();
        if covered < 0.5 * whole {
            self.take_back_to(steps_before);
            return None;
        }
        Some(inside)
    }
}
