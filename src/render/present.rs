//! The passes that put a finished picture into a display's own images.

use glam::{DVec2, DVec3};

use super::uniforms::{NEAR, Space};
use crate::geometry::{Camera, Rigid};
use crate::gpu::shaders::{self, data, textures::Picture};
use crate::gpu::{Commands, Draw, Error, Image, Pass};

/// Fits a picture into a target of another size or format.
pub(crate) fn fit(
    commands: &mut Commands,
    picture: &Image,
    target: &Image,
    brightness: f32,
) -> Result<(), Error> {
    let inputs = shaders::Present {
        target_size: &target.size().as_vec2(),
        brightness: &brightness,
        picture: &Picture(picture.clone()),
    };
    commands.draw(
        Pass { colours: &[target], clear: Some([0.0; 4]), ..Pass::default() },
        &[Draw::full_screen(inputs)],
    )
}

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

    /// Draws a dark room with a picture on this screen, as an eye in that room sees it.
    pub fn draw(
        &self,
        commands: &mut Commands,
        picture: &Image,
        eye: &Camera,
        colour: &Image,
        depth: Option<&Image>,
        brightness: f32,
    ) -> Result<(), Error> {
        let eye =
            Camera { scene_from_camera: self.room_from_screen.inverse() * eye.scene_from_camera, ..*eye };
        let settings = data::ScreenSettings {
            eye: Space { origin: DVec3::ZERO, unit: 1.0 }.camera(&eye),
            size: self.size.as_vec2(),
            brightness,
            ..bytemuck::Zeroable::zeroed()
        };
        let inputs = shaders::VirtualScreen { settings: &settings, picture: &Picture(picture.clone()) };
        let pass = Pass { colours: &[colour], depth, clear: Some([0.0, 0.0, 0.0, 1.0]), ..Pass::default() };
        commands.draw(pass, &[Draw::new(inputs, 2)])
    }
}
