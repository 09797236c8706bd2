/// Why a calibration could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file is at fault.
    #[error(transparent)]
    File(#[from] crate::formats::Error),
    /// A take is at fault.
    #[error(transparent)]
    Take(#[from] crate::tracking::Error),
    /// The input can be understood in more than one way. The message says how to choose.
    #[error("{0}")]
    Ambiguous(String),
    /// There is too little to go on. The message says what to add.
    #[error("{0}")]
    TooLittle(String),
    /// No answer explains the measurements. The message gives the likely cause.
    #[error("{0}")]
    Misfit(String),
}
