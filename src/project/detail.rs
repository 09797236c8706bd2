//! A project's detail: fitting it, and telling whether it is up to date.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Project, ProjectWriter};
use crate::capture::{Capture, Detail};
use crate::fitting::detail::{Fitted, Request, fit};
use crate::formats::{self, View};
use crate::geometry::Mesh;
use crate::lumigraph::{Error, Scene};
use crate::progress::Progress;

pub(super) fn folder_in(project: &Path) -> PathBuf {
    project.join(super::lumigraph::FOLDER).join("detail")
}

/// The detail can always be fitted again, so a damaged one does not keep the project from opening.
pub(super) fn read(project: &Path, views: &[View]) -> Option<Arc<Detail>> {
    let outcome = Detail::read(&folder_in(project), views);
    let warn =
        |error: &formats::Error| tracing::warn!("{error}; `vergence lumigraph detail` fits the detail again");
    outcome.inspect_err(warn).ok().flatten().map(Arc::new)
}

/// Whether each photo has its own depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DetailState {
    /// The lumigraph is drawn on the proxy alone.
    Missing,
    /// The proxy, a camera or a mask has changed since it was fitted. What they have not touched is still used.
    Stale,
    /// It was fitted to the proxy, the cameras and the masks as they are now.
    Current,
}

/// What fitting the detail did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DetailReport {
    /// How many photos now have a depth map.
    pub photos: usize,
    /// How many of those were fitted, wholly or in part. The rest were up to date.
    pub fitted: usize,
    /// How many of the fitted ones show something that has moved, and give way to others there.
    pub with_movers: usize,
    /// How many overlap no other photo, and so keep the proxy's depths.
    pub alone: usize,
    /// The sRGB colour that was taken for empty space, if the photos show an object on a plain background.
    pub plain_background: Option<[u8; 3]>,
    /// What the maps take on the GPU.
    pub bytes: u64,
}

impl DetailReport {
    pub(crate) fn of(&Fitted { ref detail, fitted, with_movers, alone }: &Fitted) -> Self {
        let photos = detail.maps.len();
        Self {
            photos,
            fitted,
            with_movers,
            alone,
            plain_background: detail.plain_background,
            bytes: detail.bytes(),
        }
    }

    /// What the fit decided by itself, in words for the user.
    pub fn remarks(&self) -> Vec<String> {
        let plain = self.plain_background.filter(|_| self.fitted > 0).map(|[red, green, blue]| {
            format!("the plain background, #{red:02x}{green:02x}{blue:02x}, is taken for empty space")
        });
        let movers = (self.with_movers > 0).then(|| {
            format!(
                "parts of {} photos show what the others do not, such as something that moved; other photos fill in",
                self.with_movers
            )
        });
        let alone = (self.alone > 0).then(|| {
            format!(
                "{} photos overlap no other from a different place, and keep the proxy's depth",
                self.alone
            )
        });
        [plain, movers, alone].into_iter().flatten().collect()
    }
}

/// Fits what is stale of a scene's detail, in the folder of a project.
pub(crate) fn fit_detail(scene: Scene, project: &Path, progress: Progress) -> Result<Fitted, Error> {
    let Scene { capture, proxy, settings } = scene.checked(2)?;
    let folder = &folder_in(project);
    Ok(fit(
        &Request { capture, proxy, folder, fingerprint: scene.fingerprint(), memory: settings.memory },
        progress,
    )?)
}

/// Whether the detail was fitted to this proxy, and has a map for the camera and the mask of every photo that is on.
pub(crate) fn is_current(capture: &Capture, proxy: &Mesh) -> Result<bool, formats::Error> {
    let Some(detail) = &capture.detail else { return Ok(false) };
    let has_map = |view: usize| {
        detail.map_of(&capture.views[view]).is_some_and(|map| map.mask == capture.mask_checksum(view))
    };
    Ok((0..capture.views.len()).filter(|&view| capture.is_on(view)).all(has_map)
        && detail.are_alike(&detail.load_proxy(&detail.proxy)?, proxy))
}

impl Project {
    /// Fits each photo's own depth to the proxy, stores it, and uses it from now on. Only what is stale is fitted, and
    /// a call that was interrupted is taken up where it stopped.
    pub fn fit_detail(&mut self, progress: Progress) -> Result<DetailReport, Error> {
        let fitted = fit_detail(self.scene(&self.photographed()), self.on_disk()?, progress)?;
        let report = DetailReport::of(&fitted);
        self.capture.detail = Some(Arc::new(fitted.detail));
        Ok(report)
    }

    /// Removes the detail, so that the lumigraph is drawn on the proxy alone. Returns whether there was any.
    pub fn remove_detail(&mut self) -> Result<bool, Error> {
        let folder = self.on_disk().map(folder_in)?;
        Detail::remove(&folder)?;
        Ok(self.capture.detail.take().is_some())
    }

    /// Whether the detail is there, and up to date.
    pub fn detail_state(&self) -> Result<DetailState, formats::Error> {
        Ok(match self.capture.detail {
            None => DetailState::Missing,
            Some(_) if is_current(&self.capture, &self.photographed())? => DetailState::Current,
            Some(_) => DetailState::Stale,
        })
    }
}

impl ProjectWriter {
    /// Fits and stores each photo's own depth, as [`Project::fit_detail`] does.
    pub fn fit_detail(&mut self, progress: Progress) -> Result<DetailReport, Error> {
        self.project.fit_detail(progress)
    }

    /// Deletes the stored detail, as [`Project::remove_detail`] does.
    pub fn remove_detail(&mut self) -> Result<bool, Error> {
        self.project.remove_detail()
    }
}
