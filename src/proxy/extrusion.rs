//! Lifting faces off their outline: extrusion, push and pull, and holes through a wall.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::patch::quad;
use super::{Change, Patch, Proxy, Refusal};
use crate::geometry::{Plane, Ray, are_coplanar, flags_of, sides, undirected};

/// The cosine within which a face counts as square to another.
const SQUARE: f64 = 1e-3;

/// An edge that a wall will stand on.
#[derive(Clone, Copy)]
pub(super) struct Foot {
    pub ends: [u32; 2],
    /// The face that it is a side of.
    pub face: Option<u32>,
}

/// A push or a pull that has begun. Its faces are to be moved along the plane's normal.
#[derive(Debug)]
pub(crate) struct Push {
    plane: Plane,
    faces: Vec<u32>,
    /// Each polygon that the new walls lengthen or notch, with those walls.
    flanks: Vec<Flank>,
    /// All the faces of the solid that a lone polygon has become.
    solid: Vec<u32>,
}

#[derive(Debug)]
struct Flank {
    plane: Plane,
    faces: Vec<u32>,
}

impl Proxy {
    /// The outline of some faces.
    pub(super) fn feet_of(&self, faces: &[u32]) -> Vec<Foot> {
        let outline: HashSet<[u32; 2]> = self.mesh.outline(faces).into_iter().collect();
        let of_face =
            |&face: &u32| sides(self.mesh.faces[face as usize]).map(|ends| Foot { ends, face: Some(face) });
        faces.iter().flat_map(of_face).filter(|foot| outline.contains(&foot.ends)).collect()
    }

    /// Lifts `faces` off their outline, and joins them to it by walls that have no height yet. With no face, the walls
    /// stand on the open edges and curves between the vertices or, failing those, on the line through them.
    pub(crate) fn extrude(&mut self, vertices: &[u32], faces: &[u32]) -> Vec<u32> {
        let mut feet = self.feet_of(faces);
        if faces.is_empty() {
            let is_member = self.membership(vertices);
            let open = self.feet_of(&self.faces_with(2, vertices)).into_iter();
            let chosen = open.filter(|foot| foot.ends.iter().all(|&end| is_member[end as usize]));
            feet = chosen.map(|Foot { ends: [a, b], face }| Foot { ends: [b, a], face }).collect();
        }
        for ends in [self.lines_among(vertices), vertices.array_windows().copied().collect()] {
            if faces.is_empty() && feet.is_empty() {
                feet = ends.into_iter().map(|ends| Foot { ends, face: None }).collect();
            }
        }
        let is_foot = self.membership(&feet.iter().flat_map(|foot| foot.ends).collect::<Vec<_>>());
        let copied: Vec<u32> = vertices.iter().copied().filter(|&vertex| is_foot[vertex as usize]).collect();
        let copy_of = self.lift(faces, &feet, &copied);
        vertices.iter().map(|vertex| *copy_of.get(vertex).unwrap_or(vertex)).collect()
    }

    /// Gives `faces` copies of some vertices, and adds walls from the feet up to those. Returns the copies.
    pub(super) fn lift(&mut self, faces: &[u32], feet: &[Foot], copied: &[u32]) -> HashMap<u32, u32> {
        let mut inner: HashSet<[u32; 2]> = self.lines_along(faces).into_iter().collect();
        feet.iter().for_each(|foot| _ = inner.remove(&undirected(foot.ends)));
        let copy_of = self.copy_vertices(copied);
        let lifted = |vertex: u32| copy_of.get(&vertex).copied().unwrap_or(vertex);
        self.record(Change::SetFaces(self.renumbered(faces, lifted)));
        let follow =
            |&line: &[u32; 2]| if inner.contains(&undirected(line)) { line.map(lifted) } else { line };
        self.set_lines(self.mesh.lines.iter().map(follow).collect());
        let mut walls = Patch::default();
        feet.iter().for_each(|foot| walls.add(quad(foot.ends, foot.ends.map(lifted)), foot.face));
        self.add_faces(walls.added);
        copy_of
    }

    /// Readies faces to be pushed or pulled as in SketchUp: a neighbour that is square to them grows or shrinks, where
    /// an extrusion would lay a wall over it, and a lone polygon becomes a solid.
    pub(crate) fn begin_push(&mut self, faces: &[u32]) -> Result<Push, Refusal> {
        let plane = self.mesh.plane_of(faces).ok_or("Select faces that face one way first")?;
        let is_chosen = flags_of(faces, self.mesh.faces.len());
        let feet = self.feet_of(faces);
        let mut rim: Vec<u32> = feet.iter().map(|foot| foot.ends[0]).collect();
        rim.sort_unstable();
        rim.dedup();
        let is_square = |face: u32| {
            self.mesh.normal(self.mesh.faces[face as usize]).normalize_or_zero().dot(plane.normal).abs()
                < SQUARE
        };
        let neighbours = self.faces_with(1, &rim).into_iter().filter(|&face| !is_chosen[face as usize]);
        let (square, slanted): (Vec<u32>, Vec<u32>) = neighbours.partition(|&face| is_square(face));
        let [is_on_square, is_on_slanted] =
            [&square, &slanted].map(|faces| self.membership(&self.mesh.vertices_of(faces)));
        rim.retain(|&vertex| is_on_slanted[vertex as usize] || !is_on_square[vertex as usize]);

        let polygons = self.polygons().clone();
        let mut flanks = BTreeMap::new();
        let mut flank_along = HashMap::new();
        for &face in &square {
            let whole = polygons.around(face);
            if let Some(plane) = self.mesh.plane_of(whole) {
                flanks.entry(polygons.number(face)).or_insert_with(|| Flank { plane, faces: whole.to_vec() });
                flank_along.extend(
                    sides(self.mesh.faces[face as usize]).map(|[a, b]| ([b, a], polygons.number(face))),
                );
            }
        }
        let first_new = self.mesh.faces.len() as u32;
        let base = self.renumbered(faces, |corner| corner);
        let is_lone = square.is_empty() && slanted.is_empty() && self.mesh.vertices_of(faces) == rim;
        self.lift(faces, &feet, &rim);
        // A foot has a face of wall for each of its ends that was copied.
        let mut walls = first_new..;
        for foot in &feet {
            let count = foot.ends.iter().filter(|end| rim.binary_search(end).is_ok()).count();
            let own: Vec<u32> = walls.by_ref().take(count).collect();
            flank_along
                .get(&foot.ends)
                .and_then(|number| flanks.get_mut(number))
                .into_iter()
                .for_each(|flank| flank.faces.extend(&own));
        }
        let mut solid = Vec::new();
        if is_lone {
            let mut cap = Patch::default();
            base.into_iter().for_each(|(face, [a, b, c])| cap.add([[a, c, b]], Some(face)));
            self.add_faces(cap.added);
            solid = faces.iter().copied().chain(first_new..self.mesh.faces.len() as u32).collect();
        }
        Ok(Push { plane, faces: faces.to_vec(), flanks: flanks.into_values().collect(), solid })
    }

    /// Mends the neighbours once the faces have been moved, and returns where those now are in the list.
    pub(crate) fn finish_push(&mut self, push: Push) -> Result<Vec<u32>, Refusal> {
        if self.mesh.plane_of(&push.faces).is_some_and(|moved| push.plane.height(moved.origin) < 0.0) {
            self.flip(&push.solid);
        }
        let mut patch = Patch::default();
        for Flank { plane, faces } in push.flanks {
            let mended = self.faces_within(plane, &self.mesh.outline(&faces), &[]);
            patch.replace(&faces, mended.ok_or("That is farther than the faces beside it reach")?);
        }
        let mut removed = patch.removed.clone();
        removed.sort_unstable();
        self.patch(patch);
        Ok(push
            .faces
            .iter()
            .map(|&face| face - removed.partition_point(|&gone| gone < face) as u32)
            .collect())
    }

    /// Removes faces. If a parallel polygon closes the solid behind them, the hole goes through that too, and is lined.
    /// Says whether it did.
    pub(crate) fn cut_hole(&mut self, faces: &[u32]) -> bool {
        let goes_through = self.cut_through(faces).is_some();
        if !goes_through {
            self.cancel();
            self.delete_faces(faces);
        }
        goes_through
    }

    fn cut_through(&mut self, faces: &[u32]) -> Option<()> {
        let front = self.mesh.plane_of(faces)?;
        let is_chosen = flags_of(faces, self.mesh.faces.len());
        let middle = self.mesh.triangle(faces[0]).iter().sum::<glam::DVec3>() / 3.0;
        let hit =
            self.cast(&Ray { origin: middle, direction: -front.normal }, |face| !is_chosen[face as usize])?;
        let behind = self.polygons().around(hit.face).to_vec();
        let back = self.mesh.plane_of(&behind).filter(|back| are_coplanar(back.normal, -front.normal))?;
        let lifted = self.extrude(&self.mesh.vertices_of(faces), faces);
        self.move_vertices(
            lifted
                .iter()
                .map(|&vertex| (vertex, back.project(self.mesh.vertices[vertex as usize])))
                .collect(),
        );
        let outline = [self.mesh.outline(&behind), self.mesh.outline(faces)].concat();
        let mut patch = Patch { removed: faces.to_vec(), added: vec![] };
        patch.replace(&behind, self.faces_within(back, &outline, &[])?);
        self.patch(patch);
        Some(())
    }
}
