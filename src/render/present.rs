use std::collections::hash_map::{Entry, HashMap};

use crate::gpu::{Binding, Commands, Draw, Error, Format, Image, Pass, Pipeline, Raster, shaders};

/// The pass that puts a picture into a target of another size or format.
#[derive(Default)]
pub(crate) struct Presenter(HashMap<Format, Pipeline>);

impl Presenter {
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        picture: &Image,
        (target, layer): (&Image, u32),
        brightness: f32,
    ) -> Result<(), Error> {
        let format = target.format();
        let pipeline = match self.0.entry(format) {
            Entry::Occupied(made) => made.into_mut(),
            Entry::Vacant(slot) => slot.insert(Pipeline::graphics(
                commands.gpu(),
                &shaders::PRESENT,
                Raster { colours: &[format], ..Raster::default() },
            )?),
        };
        let settings = target.size().as_vec2().extend(brightness);
        commands.draw(
            Pass { colours: &[target], layer, clear: Some([0.0; 4]), ..Pass::default() },
            &[Draw::new(pipeline, &[Binding::value(&settings), Binding::Image(picture)], 1)],
        )
    }
}
