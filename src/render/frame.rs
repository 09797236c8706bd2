//! A frame described as plain data.

use std::borrow::Cow;
use std::sync::Arc;

use glam::DVec3;

use super::{Mask, Stereo};
use crate::capture::{Detail, Viewpoint};
use crate::formats::masks::PhotoEdits;
use crate::lumigraph::{Trim, Tuning};
use crate::proxy::Proxy;

/// What fills the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Show {
    /// Each eye's own photo. An eye with none sees the lumigraph.
    Photos,
    /// The proxy, coloured from the nearest photos.
    Lumigraph,
    /// The lumigraph with a colour for each photo, which shows where each is used.
    BlendingField,
    /// Each eye's own photo, dimmed and reddened where the trim has dropped it.
    Discarded,
    /// The proxy in clay, but for what is painted.
    Shaded,
    /// The proxy with one view's photo as a plain texture: the yardstick for speed.
    #[doc(hidden)]
    Textured(usize),
    /// The photos, tinted from blue to red by how much they disagree on the proxy.
    HeatMap,
    /// A card that names each eye, and has one square before the screen and one behind it.
    TestCard,
}

/// How the lumigraph weighs its photos, from the fastest way to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blend {
    /// At each vertex, with four photos at most.
    Vertex,
    /// At each pixel.
    Pixel,
    /// At each pixel, and at the depths near the proxy at which the photos agree best.
    Focused,
}

/// All that is to be drawn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The eyes. Their pictures are fitted into the target, centred and unstretched.
    pub viewpoint: Viewpoint,
    /// The mesh that the photos are blended on, with its figures.
    pub proxy: &'a Proxy,
    /// What fills the picture.
    pub show: Show,
    /// How the two eyes share the target.
    pub stereo: Stereo,
    /// Whether each eye's picture goes where the other's would.
    pub swap_eyes: bool,
    /// Whether the proxy's edges and vertices are drawn over it.
    pub wireframe: bool,
    /// Whether the sparse points are.
    pub points: bool,
    /// How the lumigraph is blended, if not in the best way that there is time for.
    pub blend: Option<Blend>,
    /// What is kept of the lumigraph, if not all.
    pub trim: Option<Arc<Trim>>,
    /// A view whose photo is not to be blended.
    pub(crate) left_out: Option<usize>,
    /// In place of the capture's.
    pub(crate) photo_edits: Option<&'a PhotoEdits>,
    /// In place of the capture's.
    pub(crate) detail: Option<Arc<Detail>>,
    /// Whether the square of the photos' alpha is drawn in place of their colours.
    pub(crate) shows_coverage: bool,
    /// In place of the project's.
    pub(crate) tuning: Option<&'a Tuning>,
    /// The share of the picture's side at which a lumigraph is drawn. Lines and text are always sharp.
    pub(crate) resolution: f64,
    /// The point that a loupe is held over.
    pub(crate) loupe: Option<DVec3>,
    /// What is drawn in white on black, in place of the figures.
    pub(crate) mask: Option<Mask>,
    /// How many samples a still of figures is the mean of, from 1 to the usual 64. Fewer make a quick, grainy draft.
    pub figure_samples: Option<u32>,
    /// Whether a fitted proxy's background is left out, as it must be for an eye outside it.
    pub(crate) hides_background: bool,
    /// Whether the wireframe has its vertices.
    pub(crate) vertices: bool,
    pub(crate) highlights: Vec<Highlight<'a>>,
    pub(crate) marks: Vec<Mark>,
    pub(crate) panels: Vec<Panel>,
}

impl<'a> Frame<'a> {
    /// The left eye's picture, with nothing over it.
    pub fn new(viewpoint: Viewpoint, proxy: &'a Proxy, show: Show) -> Self {
        Self {
            viewpoint,
            proxy,
            show,
            stereo: Stereo::Mono,
            swap_eyes: false,
            wireframe: false,
            points: false,
            blend: None,
            trim: None,
            left_out: None,
            photo_edits: None,
            detail: None,
            shows_coverage: false,
            tuning: None,
            resolution: 1.0,
            loupe: None,
            mask: None,
            figure_samples: None,
            hides_background: false,
            vertices: true,
            highlights: vec![],
            marks: vec![],
            panels: vec![],
        }
    }

    /// The eyes that will be seen, 0 being the left, in the order of their places in the target.
    pub(super) fn eyes_shown(&self) -> impl Iterator<Item = usize> {
        let swap = usize::from(self.swap_eyes && self.stereo != Stereo::Mono);
        self.stereo.places().iter().map(move |place| place ^ swap)
    }

    pub(super) fn shows_figures(&self) -> bool {
        let figures = self.proxy.figures();
        let has_any = !figures.objects.is_empty() || !figures.cuts.is_empty() || figures.viewpoint.is_some();
        (has_any || self.mask.is_some() && !figures.is_empty())
            && matches!(self.show, Show::Photos | Show::Lumigraph | Show::Shaded)
    }

    /// Whether a part that photos colour is cut, so that the lumigraph behind it shows.
    pub(super) fn cuts_photos(&self) -> bool {
        let figures = self.proxy.figures();
        self.shows_figures() && figures.cuts.iter().any(|cut| figures.object_of(&cut.part).is_none())
    }

    /// Whether all the photos and their depth maps are needed.
    pub(crate) fn blends_photos(&self) -> bool {
        matches!(self.show, Show::HeatMap | Show::Discarded)
            || self.cuts_photos()
            || self.eyes_shown().any(|eye| matches!(self.content(eye), Content::Lumigraph))
    }

    /// What one eye really shows: its photo's view, or another kind of picture.
    pub(super) fn content(&self, eye: usize) -> Content {
        match (self.show, self.viewpoint.photos[eye]) {
            (Show::Photos | Show::HeatMap, Some(view)) => Content::Photo(view),
            (Show::Discarded, Some(view)) => Content::Discarded(view),
            (Show::Photos | Show::HeatMap | Show::Discarded | Show::Lumigraph | Show::BlendingField, _) => {
                Content::Lumigraph
            }
            (Show::TestCard, _) => Content::TestCard,
            (Show::Shaded, _) => Content::Clay,
            (Show::Textured(view), _) => Content::Textured(view),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    Photo(usize),
    Discarded(usize),
    Lumigraph,
    Clay,
    TestCard,
    Textured(usize),
}

/// How strokes look. Sizes are in pixels of a picture 720 high, and grow with a larger one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pen {
    /// sRGB and opacity.
    pub colour: [u8; 4],
    pub width: f32,
    /// The radius of the circle that is drawn in place of a dot, or 0.
    pub ring: f32,
    /// The share of the opacity that is left behind the proxy.
    pub hidden_opacity: f32,
}

impl Pen {
    pub const fn new(colour: [u8; 4], width: f32) -> Self {
        Self { colour, width, ring: 0.0, hidden_opacity: 0.45 }
    }
}

/// Some of the proxy's own vertices, edges and faces, in one colour.
#[derive(Clone, Debug, Default)]
pub(crate) struct Highlight<'a> {
    /// sRGB, and the opacity of the faces.
    pub colour: [u8; 4],
    pub vertices: &'a [u32],
    pub edges: Cow<'a, [[u32; 2]]>,
    pub faces: &'a [u32],
}

/// Strokes in the scene. One whose ends coincide is a dot.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mark {
    pub pen: Pen,
    pub strokes: Vec<[DVec3; 2]>,
}

impl Mark {
    pub fn dots(pen: Pen, points: impl IntoIterator<Item = DVec3>) -> Self {
        Self { pen, strokes: points.into_iter().map(|point| [point; 2]).collect() }
    }
}

/// Text, at screen depth unless anchored in the scene. In each line, what stands before a tab is highlighted,
/// and the rest is aligned.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Panel {
    pub text: String,
    pub anchor: PanelAnchor,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PanelAnchor {
    TopLeft,
    BottomLeft,
    /// On a point of the scene, and at its depth.
    At(DVec3),
    /// At the depth of a point of the scene, and below it so as not to hide it.
    Under(DVec3),
}
