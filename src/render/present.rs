//! The passes that put a finished picture into a display's own images.

use std::collections::hash_map::{Entry, HashMap};

use bytemuck::NoUninit;
use glam::{DVec2, DVec3, Vec2};

use super::uniforms::{CameraData, NEAR, Space};
use crate::geometry::{Camera, Rigid};
use crate::gpu::{
    Binding, Commands, Depth, Draw, Error, Format, Image, Pass, Pipeline, Raster, Shader, shaders,
};

/// A rectangle in the room around a headset, on which pictures hang. Lengths are metres.
pub(crate) struct VirtualScreen {
    /// It faces its +z, with y up.
    pub room_from_screen: Rigid,
    pub size: DVec2,
    /// How far from it the modeler is meant to sit.
    pub viewing_distance: f64,
}

impl VirtualScreen {
    /// The distance that a depth of 1 stands for.
    pub const NEAREST: f64 = NEAR;
}

#[derive(Default)]
pub(crate) struct Presenter(HashMap<(*const Shader, Format, bool), Pipeline>);

impl Presenter {
    fn pipeline(
        &mut self,
        commands: &Commands,
        shader: &'static Shader,
        pass: Pass,
    ) -> Result<&Pipeline, Error> {
        let format = pass.colours[0].format();
        let depth = if pass.depth.is_some() { Depth::Tested } else { Depth::None };
        Ok(match self.0.entry((shader, format, pass.depth.is_some())) {
            Entry::Occupied(made) => made.into_mut(),
            Entry::Vacant(slot) => slot.insert(Pipeline::graphics(
                commands.gpu(),
                shader,
                Raster { colours: &[format], depth, ..Raster::default() },
            )?),
        })
    }

    /// Fits a picture into a target of another size or format.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        picture: &Image,
        target: &Image,
        brightness: f32,
    ) -> Result<(), Error> {
        let pass = Pass { colours: &[target], clear: Some([0.0; 4]), ..Pass::default() };
        let pipeline = self.pipeline(commands, &shaders::PRESENT, pass)?;
        let settings = target.size().as_vec2().extend(brightness);
        commands.draw(pass, &[Draw::new(pipeline, &[Binding::value(&settings), Binding::Image(picture)], 1)])
    }

    /// Draws a dark room with a picture on a screen, as an eye in that room sees it.
    #[allow(clippy::too_many_arguments)]
    pub fn draw_on_screen(
        &mut self,
        commands: &mut Commands,
        picture: &Image,
        screen: &VirtualScreen,
        eye: &Camera,
        colour: &Image,
        depth: Option<&Image>,
        brightness: f32,
    ) -> Result<(), Error> {
        #[derive(Clone, Copy, NoUninit)]
        #[repr(C)]
        struct Settings {
            eye: CameraData,
            size: Vec2,
            brightness: f32,
            padding: f32,
        }
        let eye =
            Camera { scene_from_camera: screen.room_from_screen.inverse() * eye.scene_from_camera, ..*eye };
        let eye = Space { origin: DVec3::ZERO, unit: 1.0 }.camera(&eye);
        let settings = Settings { eye, size: screen.size.as_vec2(), brightness, padding: 0.0 };
        let pass = Pass { colours: &[colour], depth, clear: Some([0.0, 0.0, 0.0, 1.0]), ..Pass::default() };
        let pipeline = self.pipeline(commands, &shaders::VIRTUAL_SCREEN, pass)?;
        commands.draw(pass, &[Draw::new(pipeline, &[Binding::value(&settings), Binding::Image(picture)], 2)])
    }
}
