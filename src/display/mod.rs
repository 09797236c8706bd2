//! Where the two eyes' pictures go: a window or a file.

mod desktop;
mod offscreen;
mod window;

pub(crate) use desktop::Desktop;
pub use offscreen::Offscreen;
pub(crate) use window::Window;

/// Why a window could not be shown.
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
    #[error(transparent)]
    Render(#[from] crate::render::Error),
}

impl From<crate::gpu::Error> for Error {
    fn from(error: crate::gpu::Error) -> Self {
        Self::Render(error.into())
    }
}
