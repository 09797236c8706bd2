//! Lengths and places as the modeler reads and types them: in the project's unit, and in its working frame.

use glam::DVec3;

use super::{Editor, Outcome};
use crate::geometry::Bounds;
use crate::proxy::Refusal;

/// Nothing may be typed that is more than this many times the subject's distance.
const FARTHEST: f64 = 1e6;

impl Editor {
    pub(crate) fn is_metric(&self) -> bool {
        self.proxy.scale().is_metric
    }

    /// A length of the scene, in the project's unit.
    pub(crate) fn measured(&self, length: f64) -> f64 {
        length * self.proxy.scale().factor
    }

    /// The other way, for a length that was typed.
    pub(super) fn typed_length(&self, typed: f64) -> Result<f64, Refusal> {
        let length = typed / self.proxy.scale().factor;
        match length.abs() < FARTHEST * self.current_pair().screen_depth {
            true => Ok(length),
            false => Err("That is over a million times as far as the photos look".into()),
        }
    }

    pub(crate) fn length_text(&self, length: f64) -> String {
        match self.is_metric() {
            true => format!("{:.3} m", self.measured(length)),
            false => format!("{:.4} units", self.measured(length)),
        }
    }

    /// A point of the scene, in the working frame.
    pub(crate) fn coordinates(&self, point: DVec3) -> DVec3 {
        self.proxy.frame().scene_from_world().inverse() * point * self.proxy.scale().factor
    }

    /// The selection's box in the working frame.
    pub(crate) fn selection_bounds(&self) -> Option<Bounds> {
        self.selection.vertices.first()?;
        let world_from_scene = self.proxy.frame().scene_from_world().inverse();
        let places = self
            .selection
            .vertices
            .iter()
            .map(|&vertex| world_from_scene * self.proxy.mesh().vertices[vertex as usize]);
        Some(Bounds::around(places.map(|place| place * self.proxy.scale().factor)))
    }

    /// The two selected vertices, if they are two and apart.
    pub(crate) fn span(&self) -> Option<[DVec3; 2]> {
        let ends = <[u32; 2]>::try_from(&self.selection.vertices[..]).ok()?;
        Some(ends.map(|end| self.proxy.mesh().vertices[end as usize])).filter(|[a, b]| a != b)
    }

    /// Moves each selected vertex from its coordinates to new ones.
    fn move_in_working_frame(&mut self, place: impl Fn(DVec3) -> DVec3) -> Result<(), Refusal> {
        let scene_from_world = self.proxy.frame().scene_from_world();
        let moved = |&vertex: &u32| {
            let point = self.proxy.mesh().vertices[vertex as usize];
            let shift = place(self.coordinates(point)) - self.coordinates(point);
            self.typed_length(shift.length())?;
            Ok((vertex, point + scene_from_world.rotation * shift / self.proxy.scale().factor))
        };
        let places = self.selection.vertices.iter().map(moved).collect::<Result<_, Refusal>>()?;
        self.proxy.move_vertices(places);
        Ok(())
    }

    pub(super) fn move_to(&mut self, middle: DVec3) -> Outcome {
        let shift = middle - self.selection_bounds().ok_or("Select something first")?.centre();
        self.move_in_working_frame(|place| place + shift).map(|()| "Moved".into())
    }

    pub(super) fn resize(&mut self, size: DVec3) -> Outcome {
        let bounds = self.selection_bounds().ok_or("Select something first")?;
        let is_flat = bounds.size().cmple(DVec3::splat(1e-9 * bounds.size().length()));
        if size.min_element() < 0.0 || (is_flat & size.cmpgt(bounds.size() + 1e-9 * size.length())).any() {
            return Err("A size cannot be below 0, and what is flat gets its depth by push and pull".into());
        }
        let factors = DVec3::select(is_flat, DVec3::ONE, size / bounds.size());
        self.move_in_working_frame(|place| bounds.centre() + (place - bounds.centre()) * factors)
            .map(|()| "Resized".into())
    }

    pub(super) fn set_edge_length(&mut self, typed: f64) -> Outcome {
        let [from, to] = self.span().ok_or("Select an edge, or its two ends, first")?;
        let length = Some(self.typed_length(typed)?)
            .filter(|&length| length > 0.0)
            .ok_or("A length must be above 0")?;
        self.proxy.move_vertices(vec![(self.selection.vertices[1], from + (to - from).normalize() * length)]);
        Ok(format!("The edge is {} long", self.length_text(length)))
    }

    pub(super) fn scale_project(&mut self, metres: f64) -> Outcome {
        let [from, to] = self.span().ok_or("Select the two ends of a known length first")?;
        let factor = metres / self.measured(from.distance(to));
        if metres <= 0.0 {
            return Err("A length must be above 0".into());
        }
        if !(1e-4..=1e4).contains(&factor) {
            return Err("That would scale the project more than 10,000 times; `vergence scale` can".into());
        }
        self.proxy.set_metres_per_unit(metres / from.distance(to));
        Ok(format!("Scaled the whole project by {factor:.4}; lengths are metres"))
    }
}
