//! What is selected, and the commands that change it or hide it.

use std::collections::HashSet;

use super::{Buttons, Editor, Element, SelectMode};
use crate::geometry::{flags_of, indices_where, undirected};
use crate::proxy::{Proxy, Refusal};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Selection {
    /// In the order of selection.
    pub vertices: Vec<u32>,
    /// Lower end first. There are none unless edges are what is being selected.
    pub edges: Vec<[u32; 2]>,
    /// The indices of the selected faces, in ascending order.
    pub faces: Vec<u32>,
}

impl Selection {
    /// With the faces whose corners are all among them.
    pub fn of_vertices(proxy: &Proxy, vertices: Vec<u32>) -> Self {
        let mut faces = proxy.faces_with(3, &vertices);
        faces.retain(|face| proxy.hidden().binary_search(face).is_err());
        Self { vertices, edges: vec![], faces }
    }

    pub fn of_edges(proxy: &Proxy, edges: impl IntoIterator<Item = [u32; 2]>) -> Self {
        let edges: indexmap::IndexSet<[u32; 2]> = edges.into_iter().map(undirected).collect();
        let vertices: indexmap::IndexSet<u32> = edges.iter().flatten().copied().collect();
        Self {
            edges: edges.into_iter().collect(),
            ..Self::of_vertices(proxy, vertices.into_iter().collect())
        }
    }

    pub fn of_faces(proxy: &Proxy, faces: &[u32]) -> Self {
        let faces = indices_where(&flags_of(faces, proxy.mesh().faces.len()));
        Self { vertices: proxy.mesh().vertices_of(&faces), edges: vec![], faces }
    }

    pub fn holds(&self, element: Element) -> bool {
        match element {
            Element::Vertex(vertex) => self.vertices.contains(&vertex),
            Element::Edge(edge) => self.edges.contains(&undirected(edge)),
            Element::Face(face) => self.faces.binary_search(&face).is_ok(),
        }
    }
}

/// The left button adds, the middle one takes away, and with neither the new take the place of the old.
fn combined(old: &[u32], new: Vec<u32>, count: usize, buttons: Buttons) -> Vec<u32> {
    let without = |some: &[u32], others: &[u32]| {
        let is_other = flags_of(others, count);
        some.iter().copied().filter(|&index| !is_other[index as usize]).collect::<Vec<_>>()
    };
    match buttons {
        Buttons { middle: true, .. } => without(old, &new),
        Buttons { left: true, .. } => [old, &without(&new, old)].concat(),
        _ => new,
    }
}

impl Editor {
    /// The edges of polygons, and the lines, that have both ends among some vertices.
    pub(super) fn edges_among(&self, vertices: &[u32]) -> Vec<[u32; 2]> {
        let is_member = self.proxy.membership(vertices);
        let faces = self
            .proxy
            .faces_with(2, vertices)
            .into_iter()
            .filter(|&face| self.proxy.shown().faces[face as usize]);
        let edges = faces.flat_map(|face| self.proxy.edges_of(face)).chain(self.proxy.lines_among(vertices));
        edges.filter(|edge| edge.iter().all(|&end| is_member[end as usize])).collect()
    }

    /// Some vertices, as the present mode has them.
    pub(super) fn selection_of(&self, vertices: Vec<u32>) -> Selection {
        match self.mode {
            SelectMode::Vertices => Selection::of_vertices(&self.proxy, vertices),
            SelectMode::Edges => Selection::of_edges(&self.proxy, self.edges_among(&vertices)),
            SelectMode::Faces => {
                Selection::of_faces(&self.proxy, &Selection::of_vertices(&self.proxy, vertices).faces)
            }
        }
    }

    /// Selects what an edit has made. If the present mode cannot show that, vertices are selected from now on.
    pub(super) fn select_vertices(&mut self, vertices: Vec<u32>) {
        self.selection = self.selection_of(vertices.clone());
        if self.selection.vertices.len() < vertices.len() {
            self.mode = SelectMode::Vertices;
            self.selection = self.selection_of(vertices);
        }
    }

    pub(super) fn select_faces(&mut self, faces: &[u32]) {
        self.selection = Selection::of_faces(&self.proxy, faces);
        if self.mode == SelectMode::Edges {
            let edges = faces.iter().flat_map(|&face| self.proxy.edges_of(face));
            self.selection.edges = Selection::of_edges(&self.proxy, edges).edges;
        }
    }

    pub(super) fn select(&mut self, new: Selection, buttons: Buttons) {
        self.last_placed = None;
        let Self { proxy, selection: old, .. } = &*self;
        let mesh = proxy.mesh();
        self.selection = match self.mode {
            _ if !buttons.left && !buttons.middle => new,
            SelectMode::Vertices => Selection::of_vertices(
                proxy,
                combined(&old.vertices, new.vertices, mesh.vertices.len(), buttons),
            ),
            SelectMode::Faces => {
                Selection::of_faces(proxy, &combined(&old.faces, new.faces, mesh.faces.len(), buttons))
            }
            SelectMode::Edges if buttons.middle => {
                let dropped: HashSet<[u32; 2]> = new.edges.into_iter().collect();
                Selection::of_edges(proxy, old.edges.iter().copied().filter(|edge| !dropped.contains(edge)))
            }
            SelectMode::Edges => Selection::of_edges(proxy, old.edges.iter().copied().chain(new.edges)),
        };
    }

    pub(super) fn select_element(&mut self, element: Element, buttons: Buttons) {
        let new = match element {
            Element::Vertex(vertex) => Selection::of_vertices(&self.proxy, vec![vertex]),
            Element::Edge(edge) => Selection::of_edges(&self.proxy, [edge]),
            Element::Face(face) => Selection::of_faces(&self.proxy, self.proxy.polygons().around(face)),
        };
        self.select(new, buttons);
    }

    pub(super) fn set_mode(&mut self, mode: SelectMode) {
        if std::mem::replace(&mut self.mode, mode) != mode {
            self.selection = self.selection_of(self.selection.vertices.clone());
        }
    }

    pub(super) fn select_all(&mut self) {
        self.selection = self.selection_of(indices_where(&self.proxy.shown().vertices));
    }

    pub(super) fn invert(&mut self) {
        let old = self.selection.clone();
        self.select_all();
        self.select(old, Buttons { middle: true, ..Buttons::default() });
    }

    pub(super) fn grow(&mut self) {
        let mut faces = self.proxy.whole_polygons(self.proxy.faces_with(1, &self.selection.vertices));
        faces.retain(|&face| self.proxy.shown().faces[face as usize]);
        let new = match self.mode {
            SelectMode::Faces => Selection::of_faces(&self.proxy, &faces),
            _ => self.selection_of(self.proxy.mesh().vertices_of(&faces)),
        };
        self.select(new, Buttons { left: true, ..Buttons::default() });
    }

    pub(super) fn shrink(&mut self) {
        let mut outside = self.proxy.faces_with(1, &self.selection.vertices);
        outside.retain(|face| self.selection.faces.binary_search(face).is_err());
        let is_on_rim = self.proxy.membership(&self.proxy.mesh().vertices_of(&outside));
        let inner = self.selection.vertices.iter().copied().filter(|&vertex| !is_on_rim[vertex as usize]);
        self.selection = self.selection_of(inner.collect());
    }

    pub(super) fn select_linked(&mut self) {
        let mut vertices = self.proxy.linked(&self.selection.vertices);
        vertices.retain(|&vertex| self.proxy.shown().vertices[vertex as usize]);
        self.selection = self.selection_of(vertices);
    }

    fn faces_of_part(&self, name: &str) -> Result<&[u32], Refusal> {
        Ok(self.proxy.mesh().parts.get(name).ok_or(format!("There is no part named {name}"))?)
    }

    /// A hidden part is brought back.
    pub(super) fn select_parts(&mut self, names: &[String]) -> Result<(), Refusal> {
        let faces =
            names.iter().map(|name| self.faces_of_part(name)).collect::<Result<Vec<_>, _>>()?.concat();
        self.reveal(&faces);
        self.select_faces(&faces);
        Ok(())
    }

    pub(super) fn hide(&mut self, faces: &[u32]) {
        self.proxy.set_hidden([self.proxy.hidden(), faces].concat());
        self.selection = Selection::default();
    }

    pub(super) fn hide_others(&mut self) {
        let is_selected = flags_of(&self.selection.faces, self.proxy.mesh().faces.len());
        self.proxy.set_hidden(
            (0..).zip(is_selected).filter(|(_, is_selected)| !is_selected).map(|(face, _)| face).collect(),
        );
    }

    fn reveal(&mut self, faces: &[u32]) {
        let is_revealed = flags_of(faces, self.proxy.mesh().faces.len());
        if self.proxy.hidden().iter().any(|&face| is_revealed[face as usize]) {
            self.proxy.set_hidden(
                self.proxy.hidden().iter().copied().filter(|&face| !is_revealed[face as usize]).collect(),
            );
        }
    }

    pub(crate) fn is_part_hidden(&self, faces: &[u32]) -> bool {
        faces.iter().all(|face| self.proxy.hidden().binary_search(face).is_ok())
    }

    pub(super) fn toggle_part(&mut self, name: &str) -> Result<(), Refusal> {
        let faces = self.faces_of_part(name)?.to_vec();
        match self.is_part_hidden(&faces) {
            true => self.reveal(&faces),
            false => self.hide(&faces),
        }
        Ok(())
    }

    /// The part that the first selected face is in.
    pub(crate) fn selected_part(&self) -> Option<&str> {
        let face = self.selection.faces.first()?;
        let mut parts = self.proxy.mesh().parts.iter();
        parts.find(|(_, faces)| faces.binary_search(face).is_ok()).map(|(name, _)| name.as_str())
    }
}
