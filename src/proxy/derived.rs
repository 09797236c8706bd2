//! What is worked out from the mesh when it is first needed, and kept until an edit outdates it.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use glam::DVec3;

use super::Proxy;
use crate::geometry::{Adjacency, Bounds, Bvh, Mesh, Polygons, Ray, flags_of, indices_where};

/// The polygons of a larger mesh take too long to find in each frame of a drag, and wait for its end.
const MOST_FACES_REGROUPED: usize = 5000;

#[derive(Clone, Debug, Default)]
pub(super) struct Derived {
    adjacency: OnceLock<Arc<Adjacency>>,
    polygons: OnceLock<Arc<Polygons>>,
    are_polygons_stale: bool,
    shown: OnceLock<Arc<Shown>>,
    faces: Tree,
    vertices: Tree,
}

/// For each face and each vertex, whether it is not hidden.
#[derive(Debug)]
pub(crate) struct Shown {
    pub faces: Vec<bool>,
    pub vertices: Vec<bool>,
}

#[derive(Clone, Debug, Default)]
struct Tree {
    current: OnceLock<Arc<Bvh>>,
    /// From before some vertices moved. Refitting it is quicker than building anew.
    outdated: Option<Arc<Bvh>>,
}

impl Tree {
    fn get(&self, is_item: &[bool], bounds_of: impl Fn(u32) -> Bounds + Sync) -> &Bvh {
        self.current.get_or_init(|| match &self.outdated {
            Some(tree) => tree.refitted(bounds_of).into(),
            None => Bvh::new(indices_where(is_item), bounds_of).into(),
        })
    }
}

impl Derived {
    pub fn note_move(&mut self, mesh: &Mesh) {
        for tree in [&mut self.faces, &mut self.vertices] {
            tree.outdated = tree.current.take().or(tree.outdated.take());
        }
        self.are_polygons_stale = true;
        if mesh.faces.len() <= MOST_FACES_REGROUPED {
            self.note_end_of_step();
        }
    }

    pub fn note_end_of_step(&mut self) {
        if std::mem::take(&mut self.are_polygons_stale) {
            self.polygons.take();
        }
    }
}

/// Where a ray meets the mesh.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub face: u32,
    pub point: DVec3,
}

impl Proxy {
    pub(crate) fn adjacency(&self) -> &Adjacency {
        self.derived.adjacency.get_or_init(|| Adjacency::of(&self.mesh).into())
    }

    pub(crate) fn polygons(&self) -> &Arc<Polygons> {
        self.derived.polygons.get_or_init(|| Polygons::of(&self.mesh, self.adjacency()).into())
    }

    /// The sides of a face that are edges of its polygon, and not diagonals.
    pub(crate) fn edges_of(&self, face: u32) -> impl Iterator<Item = [u32; 2]> {
        self.polygons().edges_of(&self.mesh, self.adjacency(), face)
    }

    /// All the faces of the polygons that some faces are in, ascending.
    pub(crate) fn whole_polygons(&self, faces: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let polygons = self.polygons();
        let mut is_chosen = vec![false; self.mesh.faces.len()];
        for number in polygons.numbers(faces) {
            polygons.faces(number).iter().for_each(|&face| is_chosen[face as usize] = true);
        }
        indices_where(&is_chosen)
    }

    /// A vertex is hidden once all of its faces are.
    pub(crate) fn shown(&self) -> &Shown {
        self.derived.shown.get_or_init(|| {
            let is_hidden = flags_of(&self.hidden, self.mesh.faces.len());
            let faces: Vec<bool> = is_hidden.iter().map(|is_hidden| !is_hidden).collect();
            let mut vertices = vec![true; self.mesh.vertices.len()];
            for (chosen, is_shown) in [(self.hidden.clone(), false), (indices_where(&faces), true)] {
                let corners = chosen.into_iter().flat_map(|face| self.mesh.faces[face as usize]);
                corners.for_each(|corner| vertices[corner as usize] = is_shown);
            }
            Shown { faces, vertices }.into()
        })
    }

    /// The mesh with all of its vertices, but without its hidden faces and perhaps its background.
    pub(crate) fn shown_mesh(&self, hides_background: bool) -> Cow<'_, Mesh> {
        if self.hidden.is_empty() && !hides_background {
            return Cow::Borrowed(&self.mesh);
        }
        let mut shown = Mesh::new(self.mesh.vertices.clone(), vec![]);
        for ((face, &corners), part) in (0..).zip(&self.mesh.faces).zip(self.mesh.labels()) {
            if self.shown().faces[face] && !(hides_background && part == Some(super::BACKGROUND)) {
                shown.faces.push(corners);
                shown.label_from(shown.faces.len() - 1, part);
            }
        }
        Cow::Owned(shown)
    }

    /// Of the faces that are shown.
    pub(crate) fn face_tree(&self) -> &Bvh {
        self.derived.faces.get(&self.shown().faces, |face| Bounds::around(self.mesh.triangle(face)))
    }

    /// Of the vertices that are shown.
    pub(crate) fn vertex_tree(&self) -> &Bvh {
        let bounds_of = |vertex: u32| Bounds::around([self.mesh.vertices[vertex as usize]]);
        self.derived.vertices.get(&self.shown().vertices, bounds_of)
    }

    /// The first face along a ray that is shown and that counts.
    pub(crate) fn cast(&self, ray: &Ray, counts: impl Fn(u32) -> bool) -> Option<Hit> {
        let steps_to = |face: u32| ray.hit_triangle(self.mesh.triangle(face)).filter(|_| counts(face));
        self.face_tree().cast(ray, steps_to).map(|(face, steps)| Hit { face, point: ray.at(steps) })
    }

    /// The first point of any face that is shown, along a ray.
    pub(crate) fn first_point(&self, ray: &Ray) -> Option<DVec3> {
        self.cast(ray, |_| true).map(|hit| hit.point)
    }

    /// Whether a face is in the part that closes a fitted proxy's background.
    pub(crate) fn is_background(&self, face: u32) -> bool {
        self.mesh.parts.get(super::BACKGROUND).is_some_and(|faces| faces.binary_search(&face).is_ok())
    }
}
