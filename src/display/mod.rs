//! Where the two eyes' pictures go: a window, a headset or a file.

mod desktop;
mod dynamic_resolution;
mod head;
mod headset;
mod mirror;
mod runtime;
mod window;

pub(crate) use desktop::Desktop;
pub(crate) use headset::{Headset, Moment, Staging};
pub(crate) use runtime::Runtime;
pub use runtime::find_headset;
pub(crate) use window::Window;

use crate::evaluation;
use crate::lumigraph::{Touchstones, Tuning};
pub use crate::offscreen::{Loading, Offscreen, Prediction};
use crate::progress::Progress;
use crate::project::Project;

/// The released place of [`evaluation::tune`].
#[deprecated = "use `evaluation::tune`"]
pub fn tune(
    project: &Project,
    touchstones: &Touchstones,
    per_vertex: bool,
    progress: Progress,
) -> Result<Tuning, Error> {
    evaluation::tune(project, touchstones, per_vertex, progress).map_err(|error| match error {
        evaluation::Error::Lumigraph(error) => error.into(),
        evaluation::Error::Render(error) => error.into(),
    })
}

/// Why a frame could not be shown.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error("cannot open a window ({0}); `vergence render` draws without one")]
    NoDisplay(String),
    #[error("there is no monitor `{wanted}`; there are {known}")]
    NoSuchMonitor { wanted: String, known: String },
    #[error("name one monitor, or one for each eye, or `all`")]
    TooManyMonitors,
    #[error("the OpenXR loader is missing ({})", crate::remedy::OPENXR_LOADER)]
    NoLoader,
    #[error(
        "no OpenXR runtime with Vulkan answers; start SteamVR, Monado or your headset's own, and \
         make it the active runtime"
    )]
    NoRuntime,
    #[error("the OpenXR runtime has no headset; plug it in and turn it on")]
    NoHeadset,
    #[error(transparent)]
    Render(#[from] crate::render::Error),
    #[error(transparent)]
    Lumigraph(#[from] crate::lumigraph::Error),
}

impl From<crate::gpu::Error> for Error {
    fn from(error: crate::gpu::Error) -> Self {
        Self::Render(error.into())
    }
}
