//! Making faces between vertices, and over holes.

use std::collections::{HashMap, HashSet};

use glam::{DVec2, DVec3};

use super::tools::unordered;
use super::{Patch, Proxy, Refusal};
use crate::geometry::{Chain, Plane, outline_of, sides, signed_area};

/// Finding an outline through more vertices than this would take seconds.
const MOST_CORNERS: usize = 1000;

/// How many holes were closed, and how many were too twisted.
pub(crate) struct Filled {
    pub faces: Vec<u32>,
    pub holes: usize,
    pub left_open: usize,
}

/// A short closed path through some points. It is begun as a star, and improved by 2-opt, so it never crosses itself.
fn tour(vertices: &[u32], place: impl Fn(u32) -> DVec2) -> Vec<u32> {
    let mut tour = vertices.to_vec();
    tour.sort_by(|&a, &b| place(a).to_angle().total_cmp(&place(b).to_angle()));
    let count = tour.len();
    let mut has_improved = true;
    while std::mem::take(&mut has_improved) {
        for (first, last) in (0..count).flat_map(|first| (first + 2..count).map(move |last| (first, last))) {
            let [a, b, c, d] = [first, first + 1, last, (last + 1) % count].map(|index| place(tour[index]));
            if a.distance(c) + b.distance(d) < (1.0 - 1e-9) * (a.distance(b) + c.distance(d)) {
                tour[first + 1..=last].reverse();
                has_improved = true;
            }
        }
    }
    tour
}

impl Proxy {
    /// Makes faces of some vertices, wound toward `viewer`, and returns them.
    ///
    /// Vertices that were chosen in a zigzag make a strip, which need not be flat. Any others are the corners of an
    /// outline. One that lies on a polygon is cut into that.
    pub(crate) fn fill(&mut self, vertices: &[u32], viewer: DVec3) -> Result<Vec<u32>, Refusal> {
        if vertices.len() < 3 {
            return Err("Select three or more vertices first".into());
        }
        let existing: Vec<[u32; 3]> =
            self.faces_with(3, vertices).iter().map(|&face| self.mesh.faces[face as usize]).collect();
        let mut faces = match self.strip(vertices, viewer) {
            Some(strip) => strip,
            None => self.polygon(vertices, viewer, &existing)?,
        };
        let known: HashSet<[u32; 3]> = existing.into_iter().map(unordered).collect();
        faces.retain(|&face| !known.contains(&unordered(face)));
        if faces.is_empty() {
            return Err("Those faces exist already".into());
        }
        if self.unused_among(vertices).len() == vertices.len()
            && let [outline] = &Chain::all_of(&outline_of(&faces))[..]
        {
            let corners = self.positions(&outline.vertices);
            let steps_before = self.open.len();
            self.remove_unused(vertices);
            match self.imprint(&corners) {
                Some(inside) => return Ok(inside),
                None => self.take_back_to(steps_before),
            }
        }
        let mut patch = Patch::default();
        patch.add(faces, None);
        Ok(self.patch(patch))
    }

    /// A flat face with these corners, cut into a polygon if it lies on one.
    pub(crate) fn add_outline(&mut self, corners: &[DVec3], viewer: DVec3) -> Result<Vec<u32>, Refusal> {
        let vertices = self.add_vertices(corners.iter().copied());
        self.fill(&vertices, viewer)
    }

    /// Nothing if it would fold back on itself.
    fn strip(&self, vertices: &[u32], viewer: DVec3) -> Option<Vec<[u32; 3]>> {
        let wind = |(i, &[a, b, c]): (usize, &[u32; 3])| if i % 2 == 0 { [a, b, c] } else { [b, a, c] };
        let mut strip: Vec<_> = vertices.array_windows().enumerate().map(wind).collect();
        let toward = |&face: &[u32; 3]| self.mesh.normal(face).dot(viewer - self.mesh.corners(face)[0]);
        if strip.iter().map(toward).sum::<f64>() < 0.0 {
            strip.iter_mut().for_each(|face| face.swap(1, 2));
        }
        // A strip may turn a building's corner. One that is folded flat is an outline that was clicked in order.
        let normals: Vec<DVec3> = strip
            .iter()
            .map(|&face| Some(Plane::through(self.mesh.corners(face))?.normal))
            .collect::<Option<_>>()?;
        normals.array_windows().all(|[a, b]| a.dot(*b) > -0.5).then_some(strip)
    }

    /// The outline is the loop of edges that joins the vertices or, failing that, the order in which they were chosen,
    /// or else a short one.
    fn polygon(
        &self,
        vertices: &[u32],
        viewer: DVec3,
        existing: &[[u32; 3]],
    ) -> Result<Vec<[u32; 3]>, Refusal> {
        if vertices.len() > MOST_CORNERS {
            return Err(format!("An outline can have {MOST_CORNERS} corners at most"));
        }
        let plane = Plane::fitted(self.positions(vertices).into_iter())
            .ok_or("Those vertices lie on one line")?
            .facing(viewer);
        let is_member = self.membership(vertices);
        let mut open = self.mesh.outline(&self.faces_with(2, vertices));
        open.retain(|edge| edge.iter().all(|&end| is_member[end as usize]));
        open.extend(self.lines_among(vertices));
        let joined = Chain::all_of(&open)
            .into_iter()
            .map(|chain| chain.vertices)
            .find(|chain| chain.len() == vertices.len());
        let chart = plane.chart();
        let place = |vertex: u32| chart(self.mesh.vertices[vertex as usize]);
        let inner: Vec<[u32; 2]> = existing.iter().copied().flat_map(sides).collect();
        let filled = |vertices: Vec<u32>| {
            let mut outline = Chain { vertices, is_closed: true }.edges();
            if signed_area(&outline, place) < 0.0 {
                outline.iter_mut().for_each(|edge| edge.reverse());
            }
            self.faces_within(plane, &outline, &inner)
        };
        let faces = joined
            .and_then(filled)
            .or_else(|| filled(vertices.to_vec()))
            .or_else(|| filled(tour(vertices, place)));
        faces.ok_or("No outline joins those vertices without crossing itself or a face".into())
    }

    /// Closes each hole whose rim has one of some vertices. The outer border of a sheet is no hole.
    pub(crate) fn fill_holes(&mut self, vertices: &[u32]) -> Filled {
        let is_member = self.membership(vertices);
        let feet = self.feet_of(&(0..self.mesh.faces.len() as u32).collect::<Vec<_>>());
        let face_along: HashMap<[u32; 2], u32> =
            feet.iter().filter_map(|foot| Some((foot.ends, foot.face?))).collect();
        let mut patch = Patch::default();
        let mut holes = 0;
        let mut left_open = 0;
        for mut rim in Chain::all_of(&feet.iter().map(|foot| foot.ends).collect::<Vec<_>>()) {
            if !rim.is_closed || !rim.vertices.iter().any(|&vertex| is_member[vertex as usize]) {
                continue;
            }
            if face_along.contains_key(&rim.edges()[0]) {
                rim.vertices.reverse();
            }
            let outline = rim.edges();
            let origin = self.mesh.vertices[rim.vertices[0] as usize];
            let arms = |edge: &[u32; 2]| edge.map(|end| self.mesh.vertices[end as usize] - origin);
            let normal =
                outline.iter().map(arms).map(|[a, b]| a.cross(b)).sum::<DVec3>().normalize_or(DVec3::Z);
            let beside: Vec<u32> =
                outline.iter().filter_map(|&[a, b]| face_along.get(&[b, a]).copied()).collect();
            let agreement = |&face: &u32| {
                self.mesh.normal(self.mesh.faces[face as usize]).normalize_or_zero().dot(normal)
            };
            if beside.iter().map(agreement).sum::<f64>() < -0.3 * beside.len() as f64 {
                continue;
            }
            match self.faces_within(Plane { origin, normal }, &outline, &[]) {
                Some(faces) => {
                    patch.add(faces, beside.first().copied());
                    holes += 1;
                }
                None => left_open += 1,
            }
        }
        Filled { faces: self.patch(patch), holes, left_open }
    }
}
