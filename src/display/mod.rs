//! Where the two eyes' pictures go: a window or a file.

mod offscreen;
mod window;

pub use offscreen::Offscreen;
pub(crate) use window::Window;

/// Why a window could not be shown.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error("cannot open a window ({0}); `vergence render` draws without one")]
    NoDisplay(String),
    #[error(transparent)]
    Render(#[from] crate::render::Error),
}

impl From<crate::gpu::Error> for Error {
    fn from(error: crate::gpu::Error) -> Self {
        Self::Render(error.into())
    }
}
