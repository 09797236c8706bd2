use std::fs::File;
use std::ops::Deref;
use std::path::Path;

use super::{Error, Folder, MANIFEST, MODEL, Manifest, PROXY, Project};
use crate::capture::{Capture, Pair};
use crate::formats::{self, colmap, obj};
use crate::geometry::Mesh;

/// The one program that may change a project. Each method saves before it returns, or changes nothing.
#[derive(Debug)]
pub struct ProjectWriter {
    project: Project,
    folder: Folder,
    _lock: File,
}

impl ProjectWriter {
    /// Locks a project and reads it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let folder = Folder::existing(path)?;
        let lock = folder.lock()?;
        Ok(Self { project: Project::read(&folder)?, folder, _lock: lock })
    }

    /// Replaces the proxy.
    pub fn set_proxy(&mut self, mesh: Mesh) -> Result<(), Error> {
        self.folder.write(&[(PROXY, &|out| obj::write(out, &mesh))])?;
        self.project.proxy = mesh;
        Ok(())
    }

    /// Replaces the stereo pairs.
    pub fn set_pairs(&mut self, pairs: Vec<Pair>) -> Result<(), Error> {
        let changed = Project { pairs, ..self.project.clone() };
        self.folder.write(&[(MANIFEST, &|out| Manifest::write(out, &changed))])?;
        self.project = changed;
        Ok(())
    }

    /// Multiplies every length by `factor`, after which they count as metres.
    pub fn scale(&mut self, factor: f64) -> Result<(), Error> {
        if !(1e-9..=1e9).contains(&factor) {
            return Err(Error::BadScale(factor));
        }
        let mut scaled = Project { is_metric: true, ..self.project.clone() };
        scaled.capture.scale(factor);
        scaled.proxy.vertices.iter_mut().for_each(|vertex| *vertex *= factor);
        write_whole(&self.folder, &scaled)?;
        self.project = scaled;
        Ok(())
    }
}

impl Deref for ProjectWriter {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

pub(super) fn write_whole(folder: &Folder, project: &Project) -> Result<(), formats::Error> {
    let Capture { views, points, .. } = &project.capture;
    folder.write(&[
        (MANIFEST, &|out| Manifest::write(out, project)),
        (&format!("{MODEL}/cameras.txt"), &|out| colmap::write_cameras(out, views)),
        (&format!("{MODEL}/images.txt"), &|out| colmap::write_images(out, views, points)),
        (&format!("{MODEL}/points3D.txt"), &|out| colmap::write_points(out, views, points)),
        (PROXY, &|out| obj::write(out, &project.proxy)),
    ])
}
