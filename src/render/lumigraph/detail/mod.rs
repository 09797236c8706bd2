//! Drawing with each photo's own depth.
//!
//! The depths of the photos nearest to the eye are warped into it and fused, and the pixel blend then runs on that
//! surface, with the photos' own depths for what they can see. Where the proxy has been edited since they were fitted,
//! the picture on the proxy alone is shown.

mod edits;
mod maps;
mod warp;

use std::sync::Arc;

pub(super) use edits::EditOverlay;
use glam::Vec4;
use maps::{DetailUpload, ResidentDetail};
pub(super) use warp::{Warps, surface_lens};

use super::source_views::{Request, SourceViews};
use crate::capture::Detail;
use crate::geometry::{Camera, Mesh};
use crate::gpu::shaders::constants::WARPED;
use crate::gpu::shaders::textures::ViewTable;
use crate::gpu::{Commands, Target};
use crate::proxy::Revision;
use crate::render::mesh::GpuMesh;
use crate::render::uniforms::Space;
use crate::render::{Error, Pace};

/// How much of the proxy's tolerance for occlusion a photo's own depths get. They get as much again at the subject.
pub(crate) const DETAIL_TOLERANCE: f32 = 0.3;

/// A photo whose depths are warped.
#[derive(Clone)]
pub(super) struct WarpedPhoto {
    layer: u32,
    pinhole: Camera,
    weight: f32,
}

/// What the two eyes of a frame share.
#[derive(Clone)]
pub(super) struct FrameDetail {
    /// The frame's photos, with their own depth maps in place of the proxy's.
    pub views: SourceViews,
    warped: Vec<WarpedPhoto>,
    /// The unit of their depths.
    unit: f64,
    pub plain_background: Option<[u8; 3]>,
    /// The proxy that they were fitted to.
    fitted_proxy: GpuMesh,
    /// Whether the frame's proxy is another.
    pub is_edited: bool,
}

/// Whether a revision of the proxy differs from the one that the detail was fitted to.
#[derive(Clone, Copy)]
struct Comparison {
    revision: Revision,
    is_edited: bool,
}

#[derive(Default)]
pub(super) struct DetailCache {
    /// The last that was asked for.
    wanted: Option<Arc<Detail>>,
    upload: Option<DetailUpload>,
    /// It is drawn until the next has wholly arrived.
    resident: Option<ResidentDetail>,
    comparison: Option<Comparison>,
    table: Target<ViewTable>,
}

impl DetailCache {
    pub fn is_settled(&self) -> bool {
        self.upload.is_none()
    }

    /// Nothing if the frame has no detail, or while that is on its way.
    pub fn update(
        &mut self,
        commands: &mut Commands,
        request: &Request,
        views: &SourceViews,
        proxy: &Mesh,
        space: Space,
    ) -> Result<Option<FrameDetail>, Error> {
        match self.receive(commands, request, space) {
            // Another program may have replaced the files, and a modeler can go on without them.
            Err(Error::Photo(error)) if request.pace != Pace::Still => {
                tracing::warn!("the detail is not drawn: {error}");
                self.upload = None;
            }
            outcome => outcome?,
        }
        let Some(resident) = &self.resident else { return Ok(None) };
        let warped = nearest_photos(resident, views, &request.frame.viewpoint.middle(), space);
        if warped.is_empty() {
            return Ok(None);
        }
        let revision = request.revision;
        let comparison = self.comparison.filter(|known| known.revision == revision).unwrap_or_else(|| {
            Comparison { revision, is_edited: !resident.detail.are_alike(&resident.proxy, proxy) }
        });
        self.comparison = Some(comparison);

        // A depth is about as exact as its parallax, so the tolerance grows with the square of the depth.
        let occlusion =
            Vec4::new((space.unit / resident.detail.unit) as f32, DETAIL_TOLERANCE, DETAIL_TOLERANCE, 0.0);
        let pinhole_of = |layer: usize| resident.pinholes[layer].map(|camera| camera.lens);
        Ok(Some(FrameDetail {
            views: views.with_depth_maps(commands, &mut self.table, &resident.maps, pinhole_of, occlusion)?,
            warped,
            unit: resident.detail.unit,
            plain_background: resident.detail.plain_background,
            fitted_proxy: resident.gpu_proxy.clone(),
            is_edited: comparison.is_edited,
        }))
    }

    fn receive(&mut self, commands: &mut Commands, request: &Request, space: Space) -> Result<(), Error> {
        let wanted = request.frame.detail.as_ref().or(request.capture.detail.as_ref());
        if wanted.map(Arc::as_ptr) != self.wanted.as_ref().map(Arc::as_ptr) {
            self.wanted = wanted.cloned();
            let start = |detail| DetailUpload::start(commands, detail, request.capture, request.photos);
            self.upload = wanted.map(start).transpose()?.flatten();
            self.resident.take_if(|_| self.upload.is_none());
        }
        let Some(upload) = &self.upload else { return Ok(()) };
        if let Some(arrived) = upload.receive(commands, space, request.pace)? {
            self.resident = Some(arrived);
            self.upload = None;
            self.comparison = None;
        }
        Ok(())
    }
}

/// A photo's weight falls to 0 as the next is about to take its place, so that nothing pops.
fn nearest_photos(
    resident: &ResidentDetail,
    views: &SourceViews,
    eye: &Camera,
    space: Space,
) -> Vec<WarpedPhoto> {
    let with_maps = views.layers.iter().filter_map(|&layer| {
        let pinhole = resident.pinholes[layer]?;
        let weight = (pinhole.unlikeness(eye, space.unit) + 1e-9).recip();
        Some(WarpedPhoto { layer: layer as u32, pinhole, weight: weight as f32 })
    });
    let mut photos: Vec<WarpedPhoto> = with_maps.take(WARPED as usize + 1).collect();
    let next = photos.get(WARPED as usize).map_or(0.0, |photo| 0.999 * photo.weight);
    photos.truncate(WARPED as usize);
    photos.iter_mut().for_each(|photo| photo.weight = (photo.weight - next).max(0.0).sqrt());
    photos
}
