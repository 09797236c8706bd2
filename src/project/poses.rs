//! Storing refined poses, and going back to those that were imported.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::folder::Entry;
use super::writer::write_capture;
use super::{Error, Project, ProjectWriter};
use crate::capture::Capture;
use crate::fitting::PoseRefinement;
use crate::formats::file;
use crate::geometry::{Camera, Lens, Rigid};

const IMPORTED: &str = "imported-cameras.json";

/// The cameras as they were before any refinement, by their views' names.
#[derive(Default, Serialize, Deserialize)]
struct ImportedCameras {
    /// The [`extent`] of the refined ones when this was written, which tells how the project was scaled since.
    extent: f64,
    cameras: BTreeMap<String, StoredCamera>,
}

#[derive(Serialize, Deserialize)]
struct StoredCamera {
    lens: Lens,
    scene_from_camera: Rigid,
}

/// A length that grows with the project's scale.
fn extent<'a>(cameras: impl IntoIterator<Item = &'a Camera>) -> f64 {
    cameras.into_iter().map(|camera| camera.centre().length()).sum()
}

impl ImportedCameras {
    /// For each view. One that was never refined has its present camera.
    fn cameras_of(&self, capture: &Capture) -> Vec<Camera> {
        let factor = extent(capture.cameras()) / self.extent;
        let scaled = |&StoredCamera { lens, scene_from_camera: pose }: &StoredCamera| Camera {
            lens,
            scene_from_camera: Rigid { translation: pose.translation * factor, ..pose },
        };
        capture.views.iter().map(|view| self.cameras.get(&view.name).map_or(view.camera, scaled)).collect()
    }
}

impl ProjectWriter {
    /// Stores refined cameras, if they help. The first ones are kept for [`Self::restore_poses`].
    pub fn adopt_poses(&mut self, refinement: &PoseRefinement) -> Result<(), Error> {
        if !refinement.helps() {
            return Ok(());
        }
        if !self.capture.cameras().eq(&refinement.before) {
            return Err(Error::Refused(
                "the cameras have changed since they were refined; refine them again".into(),
            ));
        }
        let names = self.capture.views.iter().map(|view| view.name.clone());
        let first = self.imported_cameras()?.cameras_of(&self.capture);
        let stored = first
            .into_iter()
            .map(|Camera { lens, scene_from_camera }| StoredCamera { lens, scene_from_camera });
        let imported =
            ImportedCameras { extent: extent(&refinement.after), cameras: names.zip(stored).collect() };
        self.set_cameras(&refinement.after, &imported)
    }

    /// Goes back to the poses and lenses that were imported, and says whether they had been refined.
    pub fn restore_poses(&mut self) -> Result<bool, Error> {
        let imported = self.imported_cameras()?;
        if imported.cameras.is_empty() {
            return Ok(false);
        }
        self.set_cameras(&imported.cameras_of(&self.capture), &ImportedCameras::default()).map(|()| true)
    }

    fn imported_cameras(&self) -> Result<ImportedCameras, Error> {
        let path = self.folder.locate(IMPORTED);
        Ok(if path.exists() { file::parse_json(&path)? } else { ImportedCameras::default() })
    }

    fn set_cameras(&mut self, cameras: &[Camera], imported: &ImportedCameras) -> Result<(), Error> {
        self.check_model_is_text("given other poses")?;
        let mut changed: Project = self.project.clone();
        changed.capture.views.iter_mut().zip(cameras).for_each(|(view, &camera)| view.camera = camera);
        let entry: Entry = (IMPORTED, &|out| Ok(serde_json::to_writer(out, imported)?));
        write_capture(&self.folder, &changed, true, &[entry])?;
        self.project = changed;
        Ok(())
    }
}
