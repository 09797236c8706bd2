//! The passes that draw a described [`Frame`] for two eyes. `docs/architecture.md` has a diagram of them.
//!
//! Each eye is drawn in passes of its own, and the photos share one texture array, because stock lavapipe has
//! neither working multiview nor descriptor indexing.

mod canvas;
mod figures;
mod frame;
mod lumigraph;
mod mesh;
mod overlays;
pub(crate) mod present;
mod scene;
mod stereo;
mod uniforms;

use std::borrow::Cow;

use canvas::{Canvas, Canvases};
use figures::FigureRenderer;
pub(crate) use figures::Mask;
use frame::Content;
pub use frame::{Blend, Frame, Show};
pub(crate) use frame::{Highlight, Mark, Panel, PanelAnchor, Pen};
use glam::UVec2;
pub(crate) use lumigraph::DETAIL_TOLERANCE;
use lumigraph::LumigraphRenderer;
pub(crate) use overlays::{Painting, PanelPainter};
use overlays::{Strokes, Text};
pub(crate) use scene::PhotoProgress;
use scene::{Meshes, PlainPasses, SceneResources};
pub use stereo::Stereo;
use uniforms::NEAR;
pub(crate) use uniforms::{Space, pinhole_in_pixels};

use crate::capture::Capture;
pub use crate::gpu::{Adapter, Error as GpuError, adapters};
use crate::gpu::{Commands, Format, Image};
use crate::lumigraph::Settings;
use crate::progress::Progress;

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
    /// It is live, and does that work in smaller portions, since a late frame in a headset is felt.
    Headset,
    /// It waits for every photo, and does all its work.
    Still,
}

/// Draws the frames of one capture.
pub(crate) struct Renderer<'a> {
    is_packed: bool,
    space: Space,
    canvases: Canvases,
    scene: SceneResources<'a>,
    plain: PlainPasses,
    lumigraph: LumigraphRenderer<'a>,
    figures: FigureRenderer<'a>,
    strokes: Strokes<'a>,
    text: Text,
}

impl<'a> Renderer<'a> {
    pub fn new(capture: &'a Capture, settings: &'a Settings) -> Self {
        let space = Space { origin: capture.centre(), unit: capture.subject().1 };
        Self {
            is_packed: settings.atlas.is_some(),
            space,
            canvases: Canvases::new(space),
            scene: SceneResources::new(capture, settings, space),
            plain: PlainPasses::default(),
            lumigraph: LumigraphRenderer::new(capture, settings, space),
            figures: FigureRenderer::new(capture, space),
            strokes: Strokes::new(capture, space),
            text: Text::default(),
        }
    }

    /// The pictures for the left and right places of the frame's layout, which are the same if it has one.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        frame: &Frame,
        size: UVec2,
        pace: Pace,
    ) -> Result<[Image; 2], Error> {
        let _span = tracing::debug_span!("frame").entered();
        let frame = &*self.adapted(frame);
        self.scene.follow_edits(frame);
        self.scene.receive_photos(commands, Some(frame.viewpoint.middle().centre()), pace)?;
        let meshes = self.scene.update_meshes(commands, frame)?;
        self.lumigraph.prepare(commands, frame, &self.scene, &meshes, pace)?;
        self.figures.prepare(commands, frame, pace)?;
        self.strokes.prepare(commands, frame, &meshes.whole)?;

        let mut pictures = Vec::new();
        for eye in frame.eyes_shown() {
            let canvas = self.canvases.of_eye(commands.gpu(), eye, &frame.viewpoint.eyes[eye], size)?;
            self.draw_scene(commands, frame, &meshes, &canvas)?;
            if let Some(loupe) = self.canvases.of_loupe(commands.gpu(), &canvas, frame.loupe)? {
                self.draw_scene(commands, frame, &meshes, &loupe)?;
                commands.copy_image(&loupe.colour, &canvas.colour, (size - loupe.size()).with_y(0))?;
            }
            self.text.draw(commands, &canvas, &frame.panels)?;
            pictures.push(canvas.colour.0);
        }
        Ok([pictures[0].clone(), pictures[pictures.len() - 1].clone()])
    }

    /// All that has a place in the scene, from the bottom up.
    fn draw_scene(
        &mut self,
        commands: &mut Commands,
        frame: &Frame,
        meshes: &Meshes,
        canvas: &Canvas,
    ) -> Result<(), GpuError> {
        let mesh = &meshes.photographed;
        match frame.content(canvas.id.eye) {
            Content::Photo(view) => self.plain.photo(commands, canvas, self.scene.photo(view), frame),
            Content::Textured(view) => self.plain.textured(commands, canvas, self.scene.photo(view), mesh),
            Content::Clay => self.plain.clay(commands, canvas, mesh),
            Content::TestCard => self.plain.test_card(commands, canvas),
            Content::Lumigraph => self.lumigraph.draw(commands, canvas, frame.resolution),
            Content::Discarded(view) => self.lumigraph.draw_discarded(commands, canvas, view),
        }?;
        self.lumigraph.draw_heat_map(commands, canvas, mesh)?;
        let behind_cuts = self.lumigraph.draw_behind_cuts(commands, canvas)?;
        self.figures.draw(commands, canvas, frame, behind_cuts.as_ref())?;
        self.strokes.draw(commands, canvas, &meshes.whole)
    }

    /// A packed project has no photo to show, so its lumigraph stands in.
    fn adapted<'f, 'p>(&self, frame: &'f Frame<'p>) -> Cow<'f, Frame<'p>> {
        let mut frame = Cow::Borrowed(frame);
        if self.is_packed
            && !matches!(frame.show, Show::Shaded | Show::TestCard | Show::BlendingField | Show::Textured(_))
        {
            frame.to_mut().show = Show::Lumigraph;
        }
        frame
    }

    /// Starts to load every photo; live frames take them in as they arrive.
    pub fn stream_photos(&mut self, commands: &mut Commands) -> Result<(), Error> {
        self.scene.stream_photos(commands)
    }

    /// Takes in the photos that have arrived, while no frame is wanted.
    pub fn idle(&mut self, commands: &mut Commands) -> Result<(), Error> {
        self.scene.receive_photos(commands, None, Pace::Live)?;
        Ok(commands.submit()?)
    }

    /// Loads the photos that a frame needs, and waits for them.
    pub fn load_photos(
        &mut self,
        commands: &mut Commands,
        frame: &Frame,
        progress: Progress,
    ) -> Result<(), Error> {
        let frame = self.adapted(frame);
        self.scene.load_photos(commands, &frame, progress)
    }

    pub fn photo_progress(&self) -> PhotoProgress {
        self.scene.photo_progress()
    }

    /// Whether the last frame had a lumigraph to show. That waits for the photos around the eye.
    pub fn has_lumigraph(&self) -> bool {
        self.lumigraph.is_ready()
    }

    /// Whether drawing the last frame again would give the same picture.
    pub fn is_settled(&self) -> bool {
        self.photo_progress().is_complete() && self.figures.is_settled() && self.lumigraph.is_settled()
    }

    /// Draws the depth of the proxy and its figures as an eye sees it. That is 0 at infinity.
    pub fn draw_depth(
        &mut self,
        commands: &mut Commands,
        frame: &Frame,
        eye: usize,
        target: &Image,
    ) -> Result<(), Error> {
        let meshes = self.scene.update_meshes(commands, frame)?;
        Ok(meshes.whole.draw_depth(commands, &self.space.camera(&frame.viewpoint.eyes[eye]), target, 0)?)
    }

    /// The distance at which that depth would be 1.
    pub fn nearest_depth(&self) -> f64 {
        NEAR * self.space.unit
    }
}
