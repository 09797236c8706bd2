//! The commands that act on a whole figure.

mod knobs;

use glam::DVec3;
pub(super) use knobs::FigureMode;
pub(crate) use knobs::Knob;

use super::{Editor, Outcome};
use crate::geometry::{Plane, Ray, bounding_sphere};
use crate::impossible::{Illumination, default_lights};
use crate::proxy::{Colour, Figures, Mirror, Paint, Refusal};

/// The colours that the menu and the side panel offer.
pub(crate) const PALETTE: [(&str, Colour); 7] = [
    ("Coral", Colour([238, 108, 77])),
    ("Amber", Colour([240, 185, 91])),
    ("Green", Colour([108, 191, 132])),
    ("Teal", Colour([69, 184, 204])),
    ("Violet", Colour([141, 123, 224])),
    ("Chalk", Colour([244, 240, 232])),
    ("Slate", Colour([84, 94, 110])),
];

impl Editor {
    /// Changes the figures, or says which limit that would pass.
    fn set_sound_figures(&mut self, figures: Figures) -> Result<(), Refusal> {
        figures.check(self.proxy.mesh(), self.up())?;
        self.proxy.set_figures(figures);
        Ok(())
    }

    /// Changes figures that may be the project's first, and so have no light yet. Returns what is done about that.
    pub(super) fn set_lit_figures(&mut self, mut figures: Figures) -> Result<&'static str, Refusal> {
        let has_photos = self.capture().has_photos();
        let is_unlit = figures.lights.is_empty();
        if is_unlit {
            figures.lights = default_lights(-self.viewpoint().middle().forward(), self.up(), has_photos);
        }
        self.set_sound_figures(figures)?;
        if !is_unlit || !has_photos {
            return Ok("");
        }
        // On a coarse proxy it takes too long to be begun unasked.
        if !Illumination::can_use(&self.proxy) {
            return Ok(". Figure > Light from the photos matches its light");
        }
        self.begin_matching_light(None).map(|_| ". Its light is being measured in the photos")
    }

    /// The parts that have a selected face.
    fn touched_parts(&self) -> Vec<String> {
        let is_selected = |face: &u32| self.selection.faces.binary_search(face).is_ok();
        let parts = self.proxy.mesh().parts.iter().filter(|(_, faces)| faces.iter().any(is_selected));
        parts.map(|(name, _)| name.clone()).collect()
    }

    /// The object that is selected or pinched, or else the only figure.
    fn chosen_object(&self) -> Result<String, Refusal> {
        let figures = self.proxy.figures();
        let picked = self.figure_mode.as_ref().and_then(|mode| mode.picked.clone());
        let chosen = self.touched_parts().into_iter().chain(picked).find_map(|part| figures.object_of(&part));
        let all: Vec<&String> = figures
            .objects
            .iter()
            .filter(|(_, object)| object.copycat.is_some())
            .map(|(name, _)| name)
            .collect();
        match (chosen, &all[..]) {
            (Some(name), _) => Ok(name.into()),
            (None, [only]) => Ok(only.to_string()),
            (None, []) => Err("There is no figure yet. Figure > Draw bars makes one".into()),
            _ => Err("Select a face of the figure first".into()),
        }
    }

    fn faces_of_object(&self, object: &str) -> Vec<u32> {
        let parts = self.proxy.figures().objects[object].parts.keys();
        let mut faces: Vec<u32> =
            parts.flat_map(|part| self.proxy.mesh().parts[part].iter().copied()).collect();
        faces.sort_unstable();
        faces
    }

    pub(super) fn select_object(&mut self, object: &str) {
        self.select_faces(&self.faces_of_object(object));
    }

    /// Whether the selection is one object, whole.
    pub(super) fn has_selected_object(&self) -> bool {
        self.chosen_object().is_ok_and(|object| self.faces_of_object(&object) == self.selection.faces)
    }

    /// The selected faces as whole parts. Those of a part that is only partly selected become a new one, unless it
    /// is painted already.
    fn parts_to_paint(&mut self) -> Result<Vec<String>, Refusal> {
        if self.selection.faces.is_empty() {
            return Ok(self.proxy.figures().objects[&self.chosen_object()?].parts.keys().cloned().collect());
        }
        let mut parts = self.touched_parts();
        let is_selected = |face: &u32| self.selection.faces.binary_search(face).is_ok();
        let faces_of = |part: &String| &self.proxy.mesh().parts[part];
        parts.retain(|part| {
            self.proxy.figures().object_of(part).is_some() || faces_of(part).iter().all(is_selected)
        });
        let mut rest = self.selection.faces.clone();
        rest.retain(|face| !parts.iter().any(|part| faces_of(part).binary_search(face).is_ok()));
        if !rest.is_empty() {
            let name = self.proxy.unused_name("part");
            self.proxy.name_part(rest, &name);
            parts.push(name);
        }
        Ok(parts)
    }

    /// Parts that photos coloured become one new figure.
    pub(super) fn paint(&mut self, change: impl Fn(&mut Paint)) -> Outcome {
        let parts = self.parts_to_paint()?;
        let mut figures = self.proxy.figures().clone();
        let new_object = self.proxy.unused_object_name("figure");
        let texture_size = 0.3 * self.picture_height(self.viewpoint().focus());
        for part in &parts {
            let object = figures.object_of(part).map_or(new_object.clone(), String::from);
            let painted = &mut figures.objects.entry(object).or_default().parts;
            let paint = painted.entry(part.clone()).or_default();
            let had_texture = paint.texture.is_some();
            change(paint);
            if paint.texture.is_some() && !had_texture {
                paint.texture_size = texture_size;
            }
        }
        figures.objects.entry(new_object).and_modify(|object| object.copycat = Some(1.0));
        let lighting = self.set_lit_figures(figures)?;
        Ok(format!("Painted {}{lighting}", parts.join(", ")))
    }

    /// The first thing along a ray that a figure could stand on: the ground, or a face that `counts`.
    pub(super) fn floor_along(&self, ray: &Ray, counts: impl Fn(u32) -> bool) -> Option<DVec3> {
        let face = self.proxy.cast(ray, |face| counts(face) && !self.proxy.is_background(face));
        let ground = self.proxy.figures().ground.as_ref();
        let ground = ground.and_then(|ground| Plane { origin: ground.point, normal: self.up() }.hit(ray));
        let hits = face.map(|hit| hit.point).into_iter().chain(ground);
        hits.min_by(|a, b| a.distance(ray.origin).total_cmp(&b.distance(ray.origin)))
    }

    /// Lowers a figure until it touches what is under it, or raises it out of the floor.
    pub(super) fn drop_to_floor(&mut self) -> Outcome {
        let object = self.chosen_object()?;
        let faces = self.faces_of_object(&object);
        let vertices = self.proxy.mesh().vertices_of(&faces);
        let places = self.proxy.positions(&vertices);
        let up = self.up();
        let top = places.iter().map(|place| place.dot(up)).fold(f64::MIN, f64::max);
        let clearance = |&place: &DVec3| {
            let ray = Ray { origin: place + up * (top - place.dot(up)), direction: -up };
            Some((place - self.floor_along(&ray, |face| faces.binary_search(&face).is_err())?).dot(up))
        };
        let fall = places.iter().filter_map(clearance).reduce(f64::min);
        let fall = fall.ok_or(format!("There is no floor under {object}"))?;
        self.proxy.move_each(&vertices, |place| place - up * fall);
        let verb = if fall < 0.0 { "Raised" } else { "Dropped" };
        Ok(format!("{verb} {object} by {}, onto the floor", self.length_text(fall.abs())))
    }

    pub(super) fn duplicate_figure(&mut self) -> Outcome {
        let object = self.chosen_object()?;
        let right = self.viewpoint().middle().right().reject_from(self.up()).normalize_or(DVec3::X);
        let vertices = self.proxy.mesh_of_object(&object).vertices;
        let half_width = bounding_sphere(vertices.iter().map(|vertex| vertex.project_onto(right))).1;
        let copy = self.proxy.duplicate_object(&object, right * 2.2 * half_width);
        self.proxy.figures().check(self.proxy.mesh(), self.up())?;
        self.select_object(&copy);
        Ok(format!("Made {copy}, to the right of {object}. G moves it"))
    }

    /// Makes the selected part a mirror or, with a figure or nothing selected, the floor. Once more undoes that.
    pub(super) fn toggle_mirror(&mut self) -> Outcome {
        let mut figures = self.proxy.figures().clone();
        let is_scenery = |part: &String| {
            figures.object_of(part).is_none_or(|object| figures.objects[object].copycat.is_none())
        };
        let part = self.touched_parts().into_iter().find(is_scenery);
        let is_set = figures.mirror.as_ref().is_some_and(|mirror| mirror.part == part);
        figures.mirror = (!is_set).then(|| part.as_deref().map_or_else(Mirror::default, Mirror::on));
        self.set_sound_figures(figures)?;
        let verb = if is_set { "no longer reflects" } else { "reflects" };
        Ok(format!("{} {verb} the figures", part.as_deref().unwrap_or("The floor")))
    }
}
