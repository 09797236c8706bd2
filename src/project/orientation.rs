//! `frame.toml`, which places the working frame's origin and heading. Its up axis is in `project.toml`.

use std::io::{self, Write};
use std::path::Path;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Error, ProjectWriter};
use crate::fitting::{Found, find_floor_and_wall};
use crate::formats::{self, file};
use crate::proxy::{Landmarks, Placement, WorkingFrame};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FrameFile {
    placement: Option<Placement>,
}

pub(super) fn read(path: &Path, up: DVec3) -> Result<Option<Placement>, formats::Error> {
    let placement = if path.exists() { file::parse_toml::<FrameFile>(path)?.placement } else { None };
    match (WorkingFrame { up, placement }).is_sound() {
        true => Ok(placement),
        false => {
            Err(formats::Error::content(path, "`origin` must be finite, and `x_axis` must not point up"))
        }
    }
}

pub(super) fn write(out: &mut dyn Write, placement: Option<Placement>) -> io::Result<()> {
    out.write_all(toml::to_string(&FrameFile { placement }).map_err(io::Error::other)?.as_bytes())
}

impl ProjectWriter {
    /// Moves the working frame to some landmarks. Stored coordinates stay.
    pub fn orient(&mut self, landmarks: &Landmarks) -> Result<(), Error> {
        let overhead = self.capture.has_photos().then(|| self.capture.centre());
        let frame = self.frame().at(landmarks, overhead).map_err(Error::Refused)?;
        self.edit(|proxy| proxy.set_frame(frame))
    }

    /// Moves it to the floor and the main wall, and says what was found of those.
    pub fn orient_by_itself(&mut self) -> Result<Found, Error> {
        let found = find_floor_and_wall(&self.capture, &self.to_proxy())?;
        self.edit(|proxy| proxy.set_frame(found.frame)).map(|()| found)
    }
}
