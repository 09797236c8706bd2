//! The passes that draw a described [`Frame`] for two eyes.
//!
//! Each eye is drawn in passes of its own, and the photos share one texture array, because stock lavapipe has
//! neither working multiview nor descriptor indexing.

mod budget;
mod canvas;
mod figures;
mod frame;
mod heat;
mod lumigraph;
mod mesh;
mod photos;
mod plain;
mod present;
mod stereo;
mod strokes;
mod text;
mod uniforms;

use std::borrow::Cow;

use canvas::{Canvas, Targets};
pub(crate) use figures::Mask;
use figures::Painter;
use frame::Content;
pub(crate) use frame::{Anchor, Mark, Panel, Pen};
pub use frame::{Blend, Frame, Show};
use glam::{DVec3, UVec2};
use heat::Heat;
use lumigraph::Lumigraph;
use mesh::{DepthPass, Photographed, ProxyCache};
use photos::Photos;
use plain::Plain;
pub(crate) use present::{Presenter, VirtualScreen};
pub(crate) use stereo::Compositor;
pub use stereo::Stereo;
use strokes::Strokes;
use text::Text;
use uniforms::{NEAR, Space};

use crate::capture::Capture;
use crate::geometry::{Camera, Lens};
pub use crate::gpu::{Adapter, Error as GpuError, adapters};
use crate::gpu::{Binding, Commands, Format, Gpu, Image, shaders};
use crate::lumigraph::Settings;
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
    /// The same, in smaller portions, since a late frame in a headset is felt.
    Headset,
    /// It is complete.
    Still,
}

/// Draws the frames of one capture.
pub(crate) struct Renderer<'a> {
    capture: &'a Capture,
    settings: &'a Settings,
    space: Space,
    /// With the views that were asked for.
    photos: Option<(Vec<usize>, Photos)>,
    proxy: ProxyCache,
    photographed: (Photographed, ProxyCache),
    painter: Painter<'a>,
    depth: DepthPass,
    presenter: Presenter,
    plain: Plain,
    lumigraph: Lumigraph<'a>,
    strokes: Strokes,
    text: Text,
    heat: Heat,
    targets: Targets,
    is_settled: bool,
}

impl<'a> Renderer<'a> {
    pub fn new(gpu: &Gpu, capture: &'a Capture, settings: &'a Settings) -> Result<Self, Error> {
        let space = Space { origin: capture.centre(), unit: capture.subject().1 };
        Ok(Self {
            capture,
            settings,
            space,
            photos: None,
            proxy: ProxyCache::default(),
            photographed: Default::default(),
            painter: Painter::new(capture, space),
            depth: DepthPass::new(gpu, space)?,
            presenter: Presenter::default(),
            plain: Plain::new(gpu)?,
            lumigraph: Lumigraph::new(gpu, space, capture, settings)?,
            strokes: Strokes::new(gpu, space)?,
            text: Text::new(gpu)?,
            heat: Heat::new(gpu, space)?,
            targets: Targets::new(gpu, space),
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
        let frame = &*self.adapted(frame);
        let needs = |eye| match frame.content(eye) {
            _ if frame.blends_photos() => 0..self.capture.views.len(),
            Content::Photo(view) | Content::Textured(view) => view..view + 1,
            _ => 0..0,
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

    /// A packed project has no photo to show, so its lumigraph stands in.
    fn adapted<'f, 'p>(&self, frame: &'f Frame<'p>) -> Cow<'f, Frame<'p>> {
        let mut frame = Cow::Borrowed(frame);
        if self.settings.atlas.is_some()
            && !matches!(frame.show, Show::Shaded | Show::TestCard | Show::BlendingField)
        {
            frame.to_mut().show = Show::Lumigraph;
        }
        frame
    }

    fn request(&mut self, commands: &mut Commands, views: Vec<usize>) -> Result<(), Error> {
        let held = self.photos.as_ref().map_or(&[][..], |(held, _)| held);
        if !views.iter().all(|view| held.binary_search(view).is_ok()) {
            self.photos = None;
            self.lumigraph.forget_photos();
            let photos = Photos::new(commands, self.capture, self.settings, self.space, &views)?;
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

    /// Draws the depth of the proxy and its figures as an eye sees it. That is 0 at infinity.
    pub fn draw_depth(
        &mut self,
        commands: &mut Commands,
        frame: &Frame,
        eye: usize,
        target: &Image,
    ) -> Result<(), Error> {
        let mesh = self.proxy.current(commands, self.space, frame.proxy)?;
        Ok(self.depth.draw(commands, &mesh, &frame.viewpoint.eyes[eye], target, 0)?)
    }

    /// The distance at which that depth would be 1.
    pub fn nearest_depth(&self) -> f64 {
        NEAR * self.space.unit
    }

    /// The pictures for the left and right places of the frame's layout, which are the same if it has one.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        frame: &Frame,
        size: UVec2,
        pace: Pace,
    ) -> Result<[Image; 2], Error> {
        let frame = &*self.adapted(frame);
        let was_loaded = self.photo_progress().0 == self.photo_progress().1;
        if let Some((_, photos)) = &mut self.photos {
            let here = frame.viewpoint.middle().centre();
            photos.receive(commands, if pace == Pace::Headset { 1 << 20 } else { 16 << 20 }, |view| {
                self.capture.views[view].camera.centre().distance(here)
            })?;
        }
        let photos = self.photos.as_ref().map(|(_, photos)| photos);
        let mesh = self.proxy.current(commands, self.space, frame.proxy)?;
        let batches = self.strokes.prepare(commands, self.capture, frame, &mesh)?;
        let shows_lumigraph = frame.blends_photos();
        let (whole, bare) = (mesh, self.photographed.0.of(frame.proxy));
        let mesh = match bare.revision() == frame.proxy.revision() {
            true => whole.clone(),
            false => self.photographed.1.current(commands, self.space, bare)?,
        };
        let prepare = |photos| self.lumigraph.prepare(commands, photos, (frame, bare), &mesh, pace);
        let stage = photos.filter(|_| shows_lumigraph).map(prepare).transpose()?.flatten();
        let cut_away = stage.as_ref().filter(|_| frame.cuts_photos());
        let cut_away =
            cut_away.map(|stage| self.lumigraph.cut_away(commands, stage, frame.proxy)).transpose()?;
        let has_figures = self.painter.prepare(commands, frame)?;

        let heat_stage = stage.as_ref().filter(|_| frame.show == Show::HeatMap);
        let witnesses = heat_stage
            .map(|stage| (stage, Heat::witnesses(self.capture, stage, frame.viewpoint.eyes[0].centre())));

        let mut paint = |commands: &mut Commands, targets: &mut Targets, canvas: &Canvas| {
            let (eye, find) =
                (canvas.slot.0, |view| photos.and_then(|photos| Some((&photos.array, photos.find(view)?))));
            match (frame.content(eye), &stage) {
                (Content::Photo(view), _) if let Some(photo) = find(view) => self.plain.photo(
                    commands,
                    canvas,
                    photo,
                    frame.viewpoint.row_error.warp.map(|term| term * [-0.5, 0.5][eye]),
                ),
                (Content::Textured(view), _) if let Some((array, layer)) = find(view) => {
                    self.plain.textured(commands, canvas, &mesh, array, layer)
                }
                (Content::Lumigraph, Some(stage)) if frame.detail < 1.0 && canvas.slot.1 != LOUPE => {
                    let size = (canvas.colour.size().as_dvec2() * frame.detail).as_uvec2().max(UVec2::ONE);
                    let small = targets.canvas((eye, "reduced"), &frame.viewpoint.eyes[eye], size)?;
                    stage.draw(commands, targets, &small)?;
                    self.presenter.draw(commands, &small.colour, &canvas.colour, 1.0)
                }
                (Content::Lumigraph, Some(stage)) => stage.draw(commands, targets, canvas),
                (Content::Discarded(view), Some(stage)) if let Some(row) = stage.row_of(view) => stage
                    .seen_by(canvas)
                    .fill(commands, targets, &shaders::DISCARDED, &[Binding::value(&row)], &canvas.colour),
                (Content::Clay, _) => self.plain.clay(commands, canvas, &mesh),
                (Content::TestCard, _) => self.plain.test_card(commands, canvas),
                _ => canvas.fill(commands, None, &[]),
            }?;
            if let Some((stage, witnesses)) = witnesses.as_ref().filter(|_| canvas.slot.1 != LOUPE) {
                self.heat.draw(commands, targets, canvas, &mesh, (stage, witnesses))?;
            }
            if has_figures {
                let mut behind = None;
                if let Some(stage) = &cut_away {
                    let other =
                        targets.canvas((0, "behind the cuts"), &canvas.camera, canvas.colour.size())?;
                    behind = stage.draw(commands, targets, &other).map(|()| Some(other.colour))?;
                }
                self.painter.draw(commands, targets, canvas, frame, behind.as_ref(), pace)?;
            }
            self.strokes.draw(commands, canvas, &whole, &batches)
        };
        let mut pictures = Vec::new();
        for eye in frame.eyes_shown() {
            let canvas = self.targets.canvas((eye, "eye"), &frame.viewpoint.eyes[eye], size)?;
            paint(commands, &mut self.targets, &canvas)?;
            if let Some(camera) = frame.loupe.and_then(|point| magnified(&canvas.camera, point)) {
                let (side, rim) = (camera.lens.size, UVec2::splat(2));
                let loupe = Canvas {
                    window: [rim, side - rim],
                    zoom: canvas.zoom,
                    ..self.targets.canvas((eye, LOUPE), &camera, side)?
                };
                paint(commands, &mut self.targets, &loupe)?;
                commands.copy_image(&loupe.colour, &canvas.colour, UVec2::new(size.x - side.x, 0))?;
            }
            self.text.draw(commands, &canvas, &frame.panels)?;
            pictures.push(canvas.colour);
        }
        self.is_settled =
            was_loaded && self.painter.is_settled && !(shows_lumigraph && self.lumigraph.is_catching_up());
        Ok([pictures[0].clone(), pictures[pictures.len() - 1].clone()])
    }
}

const LOUPE: &str = "loupe";

/// The camera of a loupe. Each eye's is centred on the point, which therefore lies at screen depth.
fn magnified(eye: &Camera, point: DVec3) -> Option<Camera> {
    const POWER: f64 = 4.0;
    let size = UVec2::splat(Some(eye.lens.size.min_element() / 3).filter(|&side| side > 16)?);
    let principal = (eye.lens.principal - eye.project(point)?) * POWER + size.as_dvec2() / 2.0;
    Some(Camera { lens: Lens { size, focal: eye.lens.focal * POWER, principal, ..eye.lens }, ..*eye })
}
