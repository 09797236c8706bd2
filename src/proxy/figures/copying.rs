//! Figures that are made from others: twins, copies, and two made one.

use glam::{DAffine3, DVec3};

use super::Figures;
use crate::geometry::Mesh;
use crate::proxy::Proxy;

impl Figures {
    /// The possible counterpart of every figure: the same painted parts, with no cut, bend or anchor, and with
    /// true shadows and reflections.
    pub fn twin(&self) -> Self {
        let mut twin = Self { cuts: vec![], bends: vec![], ..self.clone() };
        for object in twin.objects.values_mut() {
            object.anchors.clear();
            object.stretches.clear();
            object.copycat = object.copycat.and(Some(0.0));
        }
        twin.mirror.iter_mut().for_each(|mirror| mirror.copycat = false);
        twin
    }

    /// Moves the parts, anchors and stretches of one object into another.
    pub(crate) fn merge(&mut self, from: &str, into: &str) {
        let Some(mut merged) = (from != into).then(|| self.objects.remove(from)).flatten() else { return };
        let object = self.objects.entry(into.into()).or_default();
        object.parts.append(&mut merged.parts);
        object.anchors.append(&mut merged.anchors);
        object.stretches.append(&mut merged.stretches);
    }

    /// Adds the objects, cuts and bends of others, whose names must be new.
    pub(crate) fn append(&mut self, mut other: Self) {
        self.objects.append(&mut other.objects);
        self.cuts.append(&mut other.cuts);
        self.bends.append(&mut other.bends);
    }
}

impl Proxy {
    /// A name that no object has, and that begins the name of no part.
    pub(crate) fn unused_object_name(&self, stem: &str) -> String {
        let is_free = |name: &String| {
            !self.figures.objects.contains_key(name)
                && !self.mesh.parts.keys().any(|part| part.starts_with(&format!("{name}-")))
        };
        let gap = if stem.ends_with(|last: char| last.is_ascii_digit()) { "." } else { "" };
        let numbered = (2..).map(|number| format!("{stem}{gap}{number}"));
        [stem.to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
    }

    /// The parts of one object.
    pub(crate) fn mesh_of_object(&self, object: &str) -> Mesh {
        let labels = self.mesh.labels();
        self.mesh.with_faces_in_parts(|face| {
            labels[face].and_then(|part| self.figures.object_of(part)) == Some(object)
        })
    }

    /// The painted parts without what photos colour, which is far quicker to pose.
    pub(crate) fn figures_alone(&self) -> Self {
        let mut alone = Self::new(self.figures.share_of(&self.mesh, true));
        alone.figures = self.figures.clone();
        alone.figures.prune(&alone.mesh);
        alone
    }

    /// Adds a copy of an object with all that makes it impossible, and returns the copy's name.
    pub(crate) fn duplicate_object(&mut self, object: &str, offset: DVec3) -> String {
        let name = self.unused_object_name(object.trim_end_matches(|last: char| last.is_ascii_digit()));
        let mut mesh = self.mesh_of_object(object);
        let mut copy = self.figures.clone();
        copy.prune(&mesh);
        copy.carry(DAffine3::from_translation(offset), |_| true);
        mesh.vertices.iter_mut().for_each(|vertex| *vertex += offset);
        let renamed =
            |part: &str| format!("{name}-{}", part.strip_prefix(&format!("{object}-")).unwrap_or(part));
        mesh.parts.keys().for_each(|part| copy.rename(part, &renamed(part)));
        mesh.parts = mesh.parts.into_iter().map(|(part, faces)| (renamed(&part), faces)).collect();
        copy.objects = copy.objects.into_values().map(|object| (name.clone(), object)).collect();
        let mut figures = self.figures.clone();
        figures.append(copy);
        self.append(&mesh);
        self.set_figures(figures);
        name
    }
}
