//! What turns parts of a proxy into impossible objects, and how those are lit. It is plain data, in scene coordinates.

mod check;
mod copying;
mod paint;
mod surroundings;

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
pub use paint::{Colour, Paint};
use serde::{Deserialize, Serialize};
pub use surroundings::{Mirror, Surroundings};

use crate::geometry::Mesh;

/// All of a project's painted objects, cuts, bends and lights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Figures {
    /// Whether creases and silhouettes are drawn.
    pub outlines: bool,
    /// Where a project with no photos is seen from.
    pub viewpoint: Option<DefaultCamera>,
    /// A level floor. Among photos it is unseen, and only takes shadows.
    pub ground: Option<Ground>,
    /// What was measured of the photos around the figures. With none, they are lit as in a studio.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub surroundings: Option<Surroundings>,
    /// The surface that reflects the painted parts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mirror: Option<Mirror>,
    /// The first is the key light.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lights: Vec<Light>,
    /// The objects that are posed and shadowed as a whole, by their names.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub objects: BTreeMap<String, Object>,
    /// On painted parts, and on those that photos colour.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cuts: Vec<Cut>,
    /// On painted parts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bends: Vec<Bend>,
}

/// The viewpoint from which a project's figures are first shown.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DefaultCamera {
    /// Between the eyes.
    pub eye: DVec3,
    /// The middle of the picture.
    pub target: DVec3,
    /// From top to bottom of a picture of 3 by 2. One of another shape shows at least as much.
    pub field_of_view_deg: f64,
    /// Whether stills are drawn with parallel rays.
    #[serde(default)]
    pub orthographic: bool,
}

/// A level floor that catches the figures' shadows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Ground {
    /// Any point of it.
    pub point: DVec3,
    /// How it is coloured where it is seen.
    pub paint: Paint,
}

/// A light that is infinitely far away.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Light {
    /// The direction from the scene toward the light.
    pub direction: DVec3,
    /// The colour that it gives to white.
    pub colour: Colour,
    /// At 1, white that faces it is fully bright.
    pub strength: f64,
    /// Its radius in the sky, which softens its shadows.
    pub softness_deg: f64,
    /// Whether it casts any.
    pub shadows: bool,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            direction: DVec3::Z,
            colour: Colour([255, 243, 224]),
            strength: 0.72,
            softness_deg: 1.2,
            shadows: true,
        }
    }
}

/// Painted parts that are aligned together, and cast one shadow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Object {
    /// How far its shadow copies its outline, from 0 to 1. With none it is scenery, whose shadow is always true.
    pub copycat: Option<f64>,
    /// The share of its height over which the copycat shadow sets in, from the base up.
    pub ramp: f64,
    /// The normal of the plane that it is flattened onto for its shadow. With none, the best plane is found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copycat_plane: Option<DVec3>,
    /// Whether it casts the shadow of its twin, which is its mesh with no cut, bend or stretch.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub twin_shadow: bool,
    /// By the name of the part.
    pub parts: BTreeMap<String, Paint>,
    /// What must stay aligned on the screen.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Anchor>,
    /// How it may change to keep them so.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stretches: Vec<Stretch>,
}

impl Default for Object {
    fn default() -> Self {
        Self {
            copycat: None,
            ramp: 0.08,
            copycat_plane: None,
            twin_shadow: false,
            parts: BTreeMap::new(),
            anchors: vec![],
            stretches: vec![],
        }
    }
}

/// Two points that are to be seen in one place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Anchor {
    /// The parts that they move with.
    pub parts: [String; 2],
    /// Where they are on the possible object.
    pub points: [DVec3; 2],
    /// If given, they stand for two lines in this direction, which need only be seen as one.
    pub along: Option<DVec3>,
}

/// The slab between two parallel planes, which may grow or shrink. What lies beyond it moves as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Stretch {
    /// Straight across it, from the side that stays.
    pub ends: [DVec3; 2],
    /// Those that it acts on, if not all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<String>,
}

/// A segment, and what is near it on the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Axis {
    /// The two ends of the line, in the scene.
    pub ends: [DVec3; 2],
    /// How far it acts, as a length at its own depth.
    pub reach: f64,
    /// The share of the reach within which it acts fully: 1 for a clean cut, 0 for a linear fade.
    pub hardness: f64,
}

/// Takes a part away, on the screen, where all of its conditions are met.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Cut {
    /// The part that is cut.
    pub part: String,
    /// Where it overlaps this part, which then seems to be in front.
    pub behind: Option<String>,
    /// Where it is near all of these. Each thus gates the others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub axes: Vec<Axis>,
}

/// Slides what is near an axis along the line of sight, which the viewer cannot see (Elber, 2011).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Bend {
    /// The part that is bent.
    pub part: String,
    /// How far it slides away from the eye, or if negative toward it.
    pub depth: f64,
    /// Here nearness is measured in space.
    pub axis: Axis,
}

impl Cut {
    fn parts(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.part).chain(&self.behind)
    }
}

impl Figures {
    /// Whether there is nothing in it.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The name of the object that a part is painted in.
    pub fn object_of(&self, part: &str) -> Option<&str> {
        self.objects.iter().find(|(_, object)| object.parts.contains_key(part)).map(|(name, _)| name.as_str())
    }

    /// Paints a part, and takes it out of any other object.
    pub fn paint(&mut self, part: &str, object: &str, paint: Paint) {
        self.objects.values_mut().for_each(|object| drop(object.parts.remove(part)));
        self.objects.entry(object.into()).or_default().parts.insert(part.into(), paint);
        self.objects.retain(|_, object| !object.parts.is_empty());
    }

    /// The names of the textures in use, each once.
    pub(crate) fn textures(&self) -> Vec<String> {
        let paints = self
            .objects
            .values()
            .flat_map(|object| object.parts.values())
            .chain(self.ground.as_ref().map(|ground| &ground.paint));
        paints
            .filter_map(|paint| paint.texture.clone())
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// What of a mesh is painted, or else what is not.
    pub(crate) fn share_of(&self, mesh: &Mesh, is_painted: bool) -> Mesh {
        if self.objects.is_empty() && !is_painted {
            return mesh.clone();
        }
        let labels = mesh.labels();
        mesh.with_faces_in_parts(|face| {
            labels[face].and_then(|part| self.object_of(part)).is_some() == is_painted
        })
    }

    /// A mesh with all of its vertices, but without its painted faces.
    pub(crate) fn unpainted(&self, mesh: &Mesh) -> Mesh {
        let faces = mesh.faces.iter().zip(mesh.labels());
        let bare = faces.filter(|(_, label)| label.and_then(|part| self.object_of(part)).is_none());
        Mesh::new(mesh.vertices.clone(), bare.map(|(&face, _)| face).collect())
    }

    /// Removes a part's cuts, bends and anchors, and the stretches of an object that has lost its last anchor.
    pub fn clear(&mut self, part: &str) {
        self.cuts.retain(|cut| cut.part != part);
        self.bends.retain(|bend| bend.part != part);
        for object in self.objects.values_mut() {
            object.anchors.retain(|anchor| anchor.parts.iter().all(|end| end != part));
            if object.anchors.is_empty() && object.parts.contains_key(part) {
                object.stretches.clear();
            }
        }
    }

    pub(crate) fn rename(&mut self, old: &str, new: &str) {
        let rename = |name: &mut String| {
            if name == old {
                *name = new.into();
            }
        };
        for cut in &mut self.cuts {
            std::iter::once(&mut cut.part).chain(&mut cut.behind).for_each(rename);
        }
        self.bends.iter_mut().for_each(|bend| rename(&mut bend.part));
        self.mirror.iter_mut().flat_map(|mirror| &mut mirror.part).for_each(rename);
        for Object { parts, anchors, stretches, .. } in self.objects.values_mut() {
            if let Some(paint) = parts.remove(old) {
                parts.insert(new.into(), paint);
            }
            anchors.iter_mut().flat_map(|anchor| &mut anchor.parts).for_each(rename);
            stretches.iter_mut().flat_map(|stretch| &mut stretch.parts).for_each(rename);
        }
    }

    /// Forgets all that names a part which a mesh lacks.
    pub(crate) fn prune(&mut self, mesh: &Mesh) {
        let exists = |part: &String| mesh.parts.contains_key(part);
        self.cuts.retain(|cut| cut.parts().all(exists));
        self.bends.retain(|bend| exists(&bend.part));
        self.mirror.take_if(|mirror| !mirror.part.iter().all(exists));
        for object in self.objects.values_mut() {
            object.parts.retain(|part, _| exists(part));
            object.anchors.retain(|anchor| anchor.parts.iter().all(exists));
            object.stretches.retain(|stretch| stretch.parts.is_empty() || stretch.parts.iter().any(exists));
            object.stretches.iter_mut().for_each(|stretch| stretch.parts.retain(exists));
        }
        self.objects.retain(|_, object| !object.parts.is_empty());
    }

    /// Moves all that belongs to the chosen parts.
    pub(crate) fn carry(&mut self, motion: DAffine3, is_chosen: impl Fn(&str) -> bool) {
        let factor = motion.matrix3.determinant().abs().cbrt();
        let carry = |points: &mut [DVec3; 2]| *points = points.map(|point| motion.transform_point3(point));
        let cuts = self.cuts.iter_mut().filter(|cut| is_chosen(&cut.part)).flat_map(|cut| &mut cut.axes);
        let bends = self.bends.iter_mut().filter(|bend| is_chosen(&bend.part)).map(|bend| {
            bend.depth *= factor;
            &mut bend.axis
        });
        for axis in cuts.chain(bends) {
            carry(&mut axis.ends);
            axis.reach *= factor;
        }
        for object in
            self.objects.values_mut().filter(|object| object.parts.keys().all(|part| is_chosen(part)))
        {
            object.parts.values_mut().for_each(|paint| paint.texture_size *= factor);
            object.stretches.iter_mut().for_each(|stretch| carry(&mut stretch.ends));
            object.copycat_plane = object.copycat_plane.map(|normal| (motion.matrix3 * normal).normalize());
            for anchor in &mut object.anchors {
                carry(&mut anchor.points);
                anchor.along = anchor.along.map(|along| (motion.matrix3 * along).normalize());
            }
        }
    }

    /// Moves everything, by a turn, a shift and an even scale.
    pub(crate) fn transform(&mut self, motion: DAffine3) {
        self.carry(motion, |_| true);
        if let Some(home) = &mut self.viewpoint {
            [home.eye, home.target] = [home.eye, home.target].map(|point| motion.transform_point3(point));
        }
        if let Some(ground) = &mut self.ground {
            ground.point = motion.transform_point3(ground.point);
            ground.paint.texture_size *= motion.matrix3.x_axis.length();
        }
        self.lights
            .iter_mut()
            .for_each(|light| light.direction = (motion.matrix3 * light.direction).normalize());
    }

    pub(crate) fn scale(&mut self, factor: f64) {
        if factor != 1.0 {
            self.transform(DAffine3::from_scale(DVec3::splat(factor)));
        }
    }
}
