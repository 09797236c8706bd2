//! The pictures that a frame is drawn on.

use glam::{DVec3, UVec2};

use super::COLOUR;
use super::uniforms::{Space, linear};
use crate::geometry::{Camera, Lens};
use crate::gpu::shaders::{data, textures::Picture};
use crate::gpu::{BlendMode, Commands, Draw, Error, Gpu, Image, Pass, Target};

const BACKGROUND: [u8; 4] = [24, 26, 31, 255];
const LOUPE_POWER: f64 = 4.0;
/// The width of the line around a loupe, in pixels.
const LOUPE_RIM: u32 = 2;

/// Tells a frame's canvases apart, for what is kept with each from frame to frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CanvasId {
    /// 0 is the left.
    pub eye: usize,
    pub is_loupe: bool,
}

/// One eye's picture while it is drawn.
#[derive(Clone)]
pub(super) struct Canvas {
    pub id: CanvasId,
    pub colour: Picture,
    /// The eye, with its lens fitted to the picture.
    pub camera: Camera,
    pub camera_data: data::Camera,
    /// The corners of the part that the eye's own picture fills.
    pub window: [UVec2; 2],
    /// How much larger than on a picture 720 high lines and text should be.
    pub zoom: f32,
}

impl Canvas {
    /// The eye's own picture is centred in `colour`, and not stretched.
    pub fn new(id: CanvasId, space: Space, eye: &Camera, colour: Picture) -> Self {
        let size = colour.size();
        let camera = Camera { lens: eye.lens.fitted(size), ..*eye };
        let filled = eye.lens.size.as_dvec2() * camera.lens.focal / eye.lens.focal;
        let margin = ((size.as_dvec2() - filled) / 2.0).round().as_uvec2();
        Self {
            id,
            colour,
            camera_data: space.camera(&camera),
            camera,
            window: [margin, size - margin],
            zoom: (size.min_element() as f32 / 720.0).clamp(0.8, 4.0),
        }
    }

    pub fn size(&self) -> UVec2 {
        self.colour.size()
    }

    /// The linear colour around the window.
    pub fn background() -> glam::Vec4 {
        linear(BACKGROUND)
    }

    /// Starts the picture afresh with these draws.
    pub fn fill(&self, commands: &mut Commands, depth: Option<&Image>, draws: &[Draw]) -> Result<(), Error> {
        let clear = Some(Self::background().to_array());
        let window = Some(self.window);
        commands.draw(Pass { colours: &[&self.colour], depth, clear, window, ..Pass::default() }, draws)
    }

    /// Starts the picture afresh with nothing, for as long as what it should show has not arrived.
    pub fn clear(&self, commands: &mut Commands) -> Result<(), Error> {
        self.fill(commands, None, &[])
    }

    /// Draws over what is there.
    pub fn overlay(&self, commands: &mut Commands, draws: &[Draw]) -> Result<(), Error> {
        commands.draw(Pass { colours: &[&self.colour], blend: BlendMode::Over, ..Pass::default() }, draws)
    }
}

pub(super) struct Canvases {
    space: Space,
    eyes: [Target<Picture>; 2],
    loupe: Target<Picture>,
}

impl Canvases {
    pub fn new(space: Space) -> Self {
        Self { space, eyes: Default::default(), loupe: Target::default() }
    }

    pub fn of_eye(&mut self, gpu: &Gpu, eye: usize, camera: &Camera, size: UVec2) -> Result<Canvas, Error> {
        let colour = self.eyes[eye].get(gpu, COLOUR, size)?;
        Ok(Canvas::new(CanvasId { eye, is_loupe: false }, self.space, camera, colour))
    }

    /// A magnified view of a point, if there is one and the eye has room for it.
    pub fn of_loupe(
        &mut self,
        gpu: &Gpu,
        eye: &Canvas,
        point: Option<DVec3>,
    ) -> Result<Option<Canvas>, Error> {
        let Some(camera) = point.and_then(|point| magnified(&eye.camera, point)) else { return Ok(None) };
        let size = camera.lens.size;
        let colour = self.loupe.get(gpu, COLOUR, size)?;
        let loupe = Canvas::new(CanvasId { is_loupe: true, ..eye.id }, self.space, &camera, colour);
        Ok(Some(Canvas { window: [UVec2::splat(LOUPE_RIM), size - LOUPE_RIM], zoom: eye.zoom, ..loupe }))
    }
}

/// The camera of a loupe. Each eye's is centred on the point, which therefore lies at screen depth.
fn magnified(eye: &Camera, point: DVec3) -> Option<Camera> {
    let size = UVec2::splat(Some(eye.lens.size.min_element() / 3).filter(|&side| side > 16)?);
    let principal = (eye.lens.principal - eye.project(point)?) * LOUPE_POWER + size.as_dvec2() / 2.0;
    Some(Camera { lens: Lens { size, focal: eye.lens.focal * LOUPE_POWER, principal, ..eye.lens }, ..*eye })
}
