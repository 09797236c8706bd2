//! `paths.toml`: the camera paths.

use std::io::{self, Write};
use std::path::Path;

use glam::UVec2;

use super::{Error, Project, ProjectWriter};
use crate::formats::{self, Remarks, file, some_of};
use crate::geometry::{Camera, CameraPath, CameraPaths, Motion, PathKey, Ray};

pub(super) const PATHS: &str = "paths.toml";
const MOST_FRAMES: f64 = 100_000.0;

pub(super) fn read(path: &Path) -> Result<CameraPaths, formats::Error> {
    let paths: CameraPaths = if path.exists() { file::parse_toml(path)? } else { CameraPaths::new() };
    let checked = paths.iter().try_for_each(|(name, path)| path.check(name));
    checked.map(|()| paths).map_err(|cause| formats::Error::content(path, cause))
}

pub(super) fn write(out: &mut dyn Write, paths: &CameraPaths) -> io::Result<()> {
    out.write_all(toml::to_string(paths).map_err(io::Error::other)?.as_bytes())
}

impl Project {
    /// The camera path with this name.
    pub fn path(&self, name: &str) -> Result<&CameraPath, Error> {
        self.paths.get(name).ok_or_else(|| {
            let names: Vec<&String> = self.paths.keys().collect();
            let hint = match names.is_empty() {
                true => "`vergence path add` makes one".into(),
                false => format!("the project has {}", some_of(&names)),
            };
            Error::Refused(format!("there is no camera path `{name}`; {hint}"))
        })
    }

    fn motion(&self, name: &str) -> Result<Motion, Error> {
        let motion = self.path(name)?.motion(self.capture.up);
        motion.ok_or_else(|| Error::Refused(format!("the path `{name}` has only one key, and needs two")))
    }

    /// The paths that can be played, by name. The others are named in a warning.
    pub(crate) fn motions(&self, remarks: &mut Remarks) -> Vec<(&String, Motion)> {
        let mut motions = Vec::new();
        for name in self.paths.keys() {
            match self.motion(name) {
                Ok(motion) => motions.push((name, motion)),
                Err(error) => remarks.warn(format!("{error}, so it is left out")),
            }
        }
        motions
    }

    /// The size of a film's picture, unless another is asked for: that of the photos, held upright.
    pub(crate) fn film_size(&self) -> UVec2 {
        self.camera_facing_subject(0.0, 0.0, None).lens.size
    }

    /// A key at the place of a photo, which looks where that does.
    ///
    /// # Panics
    /// If the project has no such view.
    pub fn key_at_view(&self, view: usize) -> PathKey {
        PathKey::of(&self.capture.upright_camera(view), self.capture.depths(view).subject)
    }

    /// The camera of each frame of a film along a path. An open path ends on its last key, and a loop just before its
    /// first.
    pub fn path_cameras(
        &self,
        name: &str,
        frames_per_second: f64,
        size: Option<UVec2>,
    ) -> Result<Vec<Camera>, Error> {
        let motion = self.motion(name)?;
        let frames = (motion.seconds * frames_per_second).round().max(2.0);
        if frames > MOST_FRAMES {
            return Err(Error::Refused(format!(
                "that would be {frames} frames, and the limit is {MOST_FRAMES}"
            )));
        }
        let intervals = if self.path(name)?.is_loop { frames } else { frames - 1.0 };
        let size = size.unwrap_or_else(|| self.film_size());
        Ok((0..frames as u32)
            .map(|frame| motion.camera_at(motion.seconds * f64::from(frame) / intervals, size))
            .collect())
    }

    /// Says when a film along a path would leave what the photos cover, if it ever would.
    pub fn path_warning(&self, name: &str, size: Option<UVec2>) -> Option<String> {
        let proxy = self.to_proxy();
        let surface = |ray: &Ray| proxy.first_point(ray);
        let size = size.unwrap_or_else(|| self.film_size());
        let warning = self.capture.coverage_warning(&self.motion(name).ok()?, size, surface)?;
        Some(format!("the path `{name}` {warning}"))
    }
}

impl ProjectWriter {
    /// Stores a camera path, or with nothing removes it. That is one undo step.
    pub fn set_path(&mut self, name: &str, path: Option<CameraPath>) -> Result<(), Error> {
        self.try_edit(|proxy| proxy.set_path(name, path))
    }
}
