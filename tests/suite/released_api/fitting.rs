//! `vergence::fitting`, as released.

use std::fmt::{Debug, Display};

use glam::DVec3;
use vergence::fitting::{DEFAULT_FACES, Error, FEWEST_FACES, build, refine};
use vergence::{Progress, capture, formats, geometry};

const _: usize = DEFAULT_FACES;

const _: usize = FEWEST_FACES;

fn has_error(_: Error) {
    implements!(Error: Send + Sync + Debug + std::error::Error + Display + From<formats::Error>);
    let _: fn(formats::Error) -> Error = Error::Photo;
    let _ = [Error::TooFewFaces, Error::NoSurface, Error::Unseen];
}

const _: fn(&capture::Capture, usize, Progress) -> Result<geometry::Mesh, Error> = build;

const _: fn(&capture::Capture, &geometry::Mesh, &[u32], Progress) -> Result<Vec<DVec3>, Error> = refine;
