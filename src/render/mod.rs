//! The passes that draw a described [`Frame`] for two eyes.
//!
//! Each eye is drawn in passes of its own, and the photos share one texture array, because stock lavapipe has
//! neither working multiview nor descriptor indexing.

mod canvas;
mod frame;
mod lumigraph;
mod mesh;
mod photos;
mod plain;
mod stereo;
mod strokes;
mod text;
mod uniforms;

use canvas::Canvas;
use frame::Content;
pub(crate) use frame::{Anchor, Mark, Panel, Pen};
pub use frame::{Frame, Show};
use lumigraph::Lumigraph;
use mesh::ProxyCache;
use photos::Photos;
use plain::Plain;
use stereo::Compositor;
pub use stereo::Stereo;
use strokes::Strokes;
use text::Text;
use uniforms::Space;

use crate::capture::Capture;
pub use crate::gpu::{Adapter, Error as GpuError, adapters};
use crate::gpu::{Commands, Format, Gpu, Image};
use crate::progress::{Progress, steps};

/// The format of the eyes' pictures: sRGB, so that blending is in linear light, and in the order that windows use.
pub(crate) const COLOUR: Format = Format::B8G8R8A8_SRGB;

/// Why a frame could not be drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The GPU is at fault.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// A photo could not be read.
    #[error(transparent)]
    Photo(#[from] crate::formats::Error),
}

/// Whether a frame may make do with what is ready.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    /// It never waits for a photo, and spreads heavy work over several frames.
    Live,
    /// It is complete.
    Still,
}

/// Draws the frames of one capture.
pub(crate) struct Renderer<'a> {
    capture: &'a Capture,
    space: Space,
    /// With the views that were asked for.
    photos: Option<(Vec<usize>, Photos)>,
    proxy: ProxyCache,
    plain: Plain,
    lumigraph: Lumigraph,
    strokes: Strokes,
    text: Text,
    compositor: Compositor,
    eye_images: [[Option<Image>; 2]; 2],
    is_settled: bool,
}

impl<'a> Renderer<'a> {
    pub fn new(gpu: &Gpu, capture: &'a Capture) -> Result<Self, Error> {
        let space = Space { origin: capture.centre(), unit: capture.subject().1 };
        Ok(Self {
            capture,
            space,
            photos: None,
            proxy: ProxyCache::default(),
            plain: Plain::new(gpu)?,
            lumigraph: Lumigraph::new(gpu, space)?,
            strokes: Strokes::new(gpu, space)?,
            text: Text::new(gpu)?,
            compositor: Compositor::default(),
            eye_images: Default::default(),
            is_settled: false,
        })
    }

    /// Starts to load every photo; live frames take them in as they arrive.
    pub fn stream_photos(&mut self, commands: &mut Commands) -> Result<(), Error> {
        self.request(commands, (0..self.capture.views.len()).collect())
    }

    /// Loads the photos that a frame needs, and waits for them.
    pub fn load_photos(
        &mut self,
        commands: &mut Commands,
        frame: &Frame,
        progress: Progress,
    ) -> Result<(), Error> {
        let needs = |eye| match frame.content(eye) {
            Content::Photo(view) | Content::Textured(view) => view..view + 1,
            Content::Lumigraph => 0..self.capture.views.len(),
            Content::Clay => 0..0,
        };
        let mut views: Vec<usize> = frame.eyes_shown().flat_map(needs).collect();
        views.sort_unstable();
        views.dedup();
        self.request(commands, views)?;
        match &mut self.photos {
            Some((_, photos)) if photos.progress().0 < photos.progress().1 => {
                photos.receive_all(commands, steps(progress, "Loading photos", photos.progress().1))
            }
            _ => Ok(()),
        }
    }

    fn request(&mut self, commands: &mut Commands, views: Vec<usize>) -> Result<(), Error> {
        let held = self.photos.as_ref().map_or(&[][..], |(held, _)| held);
        if !views.iter().all(|view| held.binary_search(view).is_ok()) {
            self.photos = None;
            self.lumigraph.forget_photos();
            let photos = Photos::new(commands, self.capture, self.space, &views)?;
            self.photos = Some((views, photos));
        }
        Ok(())
    }

    /// How many photos have arrived, and how many were asked for.
    pub fn photo_progress(&self) -> (usize, usize) {
        self.photos.as_ref().map_or((0, 0), |(_, photos)| photos.progress())
    }

    /// Whether drawing the last frame again would give the same picture.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        frame: &Frame,
        target: &Image,
        pace: Pace,
    ) -> Result<(), Error> {
        let was_loaded = self.photo_progress().0 == self.photo_progress().1;
        if let Some((_, photos)) = &mut self.photos {
            let here = frame.viewpoint.middle().centre();
            photos.receive(commands, |view| self.capture.views[view].camera.centre().distance(here))?;
        }
        let photos = self.photos.as_ref().map(|(_, photos)| photos);
        let mesh = self.proxy.current(commands, self.space, frame.proxy)?;
        let batches = self.strokes.prepare(commands, self.capture, frame, &mesh)?;
        let shows_lumigraph = frame.eyes_shown().any(|eye| matches!(frame.content(eye), Content::Lumigraph));
        let prepare = |photos| {
            self.lumigraph.prepare(
                commands,
                (self.capture, photos),
                (frame.proxy, &mesh),
                &frame.viewpoint,
                pace,
            )
        };
        let stage = photos.filter(|_| shows_lumigraph).map(prepare).transpose()?;
        self.is_settled = was_loaded && !(shows_lumigraph && self.lumigraph.is_catching_up());

        let (size, mut pictures) = (frame.stereo.eye_size(target.size()), Vec::new());
        for eye in frame.eyes_shown() {
            let canvas = Canvas::new(
                commands.gpu(),
                self.space,
                &frame.viewpoint.eyes[eye],
                size,
                &mut self.eye_images[eye],
            )?;
            let find = |view| photos.and_then(|photos| Some((&photos.array, photos.find(view)?)));
            match (frame.content(eye), &stage) {
                (Content::Photo(view), _) if let Some(photo) = find(view) => {
                    let row_shift = frame.viewpoint.row_error.warp.map(|term| term * [-0.5, 0.5][eye]);
                    self.plain.photo(commands, &canvas, photo, (eye, row_shift))
                }
                (Content::Textured(view), _) if let Some((array, layer)) = find(view) => {
                    self.plain.textured(commands, &canvas, &mesh, array, layer)
                }
                (Content::Lumigraph, Some(stage)) => self.lumigraph.draw(commands, stage, &canvas),
                (Content::Clay, _) => self.plain.clay(commands, &canvas, &mesh),
                _ => canvas.fill(commands, None, &[]),
            }?;
            self.strokes.draw(commands, &canvas, &mesh, &batches)?;
            self.text.draw(commands, &canvas, &frame.panels)?;
            pictures.push(canvas.colour);
        }
        Ok(self.compositor.draw(
            commands,
            frame.stereo,
            [&pictures[0], &pictures[pictures.len() - 1]],
            target,
        )?)
    }
}
