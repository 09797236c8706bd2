//! What every technique draws from: the photos and the proxy, on the GPU.

mod budget;
mod photos;
mod plain;
mod upload;

use std::borrow::Cow;
use std::rc::Rc;
use std::time::Duration;

use glam::DVec3;
pub(crate) use photos::PhotoProgress;
pub(super) use photos::{Layer, PhotoArray, ResidentPhoto};
pub(super) use plain::PlainPasses;
use upload::PhotoUpload;

use super::frame::Content;
use super::mesh::{GpuMesh, MeshBuffers};
use super::uniforms::Space;
use super::{Error, Frame, Pace};
use crate::capture::{Capture, Previews};
use crate::gpu::Commands;
use crate::lumigraph::Settings;
use crate::progress::{Progress, steps};
use crate::proxy::{Proxy, Revision};

/// The proxy as it is in one frame.
#[derive(Clone)]
pub(super) struct Meshes {
    revision: Revision,
    hides_background: bool,
    pub whole: GpuMesh,
    /// Without its painted parts. Neither has what is hidden.
    pub photographed: GpuMesh,
    /// Nothing if no part is painted or hidden. It stays the same proxy while only painted parts are edited.
    unpainted: Option<Rc<Proxy>>,
}

impl Meshes {
    /// What [`Self::photographed`] was made from, given what [`Self::whole`] was.
    pub fn photographed_proxy<'a>(&'a self, whole: &'a Proxy) -> &'a Proxy {
        self.unpainted.as_deref().unwrap_or(whole)
    }
}

pub(super) struct SceneResources<'a> {
    /// With the photos' edits as the last frame had them.
    capture: Cow<'a, Capture>,
    settings: &'a Settings,
    space: Space,
    /// The views whose photos have been asked for, in order.
    requested: Vec<usize>,
    upload: Option<PhotoUpload>,
    meshes: Option<Meshes>,
    whole_buffers: MeshBuffers,
    photographed_buffers: MeshBuffers,
}

impl<'a> SceneResources<'a> {
    pub fn new(capture: &'a Capture, settings: &'a Settings, space: Space) -> Self {
        Self {
            capture: Cow::Borrowed(capture),
            settings,
            space,
            requested: vec![],
            upload: None,
            meshes: None,
            whole_buffers: MeshBuffers::default(),
            photographed_buffers: MeshBuffers::default(),
        }
    }

    pub fn capture(&self) -> &Capture {
        &self.capture
    }

    /// Decodes anew the photos whose masks have been painted.
    pub fn follow_edits(&mut self, frame: &Frame) {
        let Some(edits) = frame.photo_edits.filter(|&edits| *edits != self.capture.masks.edits) else {
            return;
        };
        let edited = self.capture.with_edits(edits);
        let is_repainted = |view: usize| {
            let [old, new] = [&*self.capture, &edited].map(|capture| {
                capture.masks.edits.get(&capture.views[view].name).map_or(&[][..], |edit| &edit.strokes)
            });
            old != new
        };
        if let Some(upload) = self.upload.as_mut().filter(|_| self.settings.atlas.is_none()) {
            upload.reload(&edited, is_repainted);
        }
        self.capture = Cow::Owned(edited);
    }

    pub fn photos(&self) -> Option<&PhotoArray> {
        self.upload.as_ref().map(|upload| &upload.photos)
    }

    /// A view's photo, once a copy of any size has arrived.
    pub fn photo(&self, view: usize) -> Option<ResidentPhoto<'_>> {
        self.photos()?.find(view)
    }

    pub fn photo_progress(&self) -> PhotoProgress {
        self.photos().map(PhotoArray::progress).unwrap_or_default()
    }

    pub fn stream_photos(&mut self, commands: &mut Commands) -> Result<(), Error> {
        self.request(commands, (0..self.capture.views.len()).collect(), Previews::Cached)
    }

    pub fn load_photos(
        &mut self,
        commands: &mut Commands,
        frame: &Frame,
        progress: Progress,
    ) -> Result<(), Error> {
        let needs = |eye| match frame.content(eye) {
            _ if frame.blends_photos() => 0..self.capture.views.len(),
            Content::Photo(view) | Content::Textured(view) => view..view + 1,
            _ => 0..0,
        };
        let mut views: Vec<usize> = frame.eyes_shown().flat_map(needs).collect();
        views.sort_unstable();
        views.dedup();
        self.request(commands, views, Previews::None)?;
        let so_far = self.photo_progress();
        match &mut self.upload {
            Some(upload) if !so_far.is_complete() => {
                upload.receive_all(commands, steps(progress, "Loading photos", so_far.total))
            }
            _ => Ok(()),
        }
    }

    fn request(
        &mut self,
        commands: &mut Commands,
        views: Vec<usize>,
        previews: Previews,
    ) -> Result<(), Error> {
        if !views.iter().all(|view| self.requested.binary_search(view).is_ok()) {
            // The old array is freed before the new one is made.
            self.upload = None;
            self.requested.clear();
            let upload =
                PhotoUpload::start(commands, &self.capture, self.settings, self.space, &views, previews)?;
            self.upload = Some(upload);
            self.requested = views;
        }
        Ok(())
    }

    /// Takes in what is ready for as long as a frame can spare, and asks next for the photos nearest to the `eye`.
    pub fn receive_photos(
        &mut self,
        commands: &mut Commands,
        eye: Option<DVec3>,
        pace: Pace,
    ) -> Result<(), Error> {
        let Some(upload) = self.upload.as_mut().filter(|upload| !upload.photos.progress().is_complete())
        else {
            return Ok(());
        };
        if let Some(eye) = eye {
            upload.prefer(|view| self.capture.views[view].camera.centre().distance_squared(eye));
        }
        upload.receive(commands, Duration::from_millis(if pace == Pace::Headset { 1 } else { 10 }))
    }

    pub fn update_meshes(&mut self, commands: &mut Commands, frame: &Frame) -> Result<Meshes, Error> {
        let Frame { proxy, hides_background, .. } = *frame;
        let revision = proxy.revision();
        if let Some(meshes) = self
            .meshes
            .as_ref()
            .filter(|old| old.revision == revision && old.hides_background == hides_background)
        {
            return Ok(meshes.clone());
        }
        let _span = tracing::debug_span!("update the proxy").entered();
        let shown = proxy.shown_mesh(hides_background);
        let whole = self.whole_buffers.update(commands, self.space, &shown)?;
        let mut meshes =
            Meshes { revision, hides_background, photographed: whole.clone(), whole, unpainted: None };
        if !proxy.figures().objects.is_empty() || shown.faces.len() < proxy.mesh().faces.len() {
            let mesh = proxy.figures().share_of(&shown, false);
            meshes.photographed = self.photographed_buffers.update(commands, self.space, &mesh)?;
            let unchanged =
                self.meshes.take().and_then(|old| old.unpainted).filter(|old| *old.mesh() == mesh);
            meshes.unpainted = unchanged.or_else(|| Some(Rc::new(Proxy::new(mesh))));
        }
        Ok(self.meshes.insert(meshes).clone())
    }
}
