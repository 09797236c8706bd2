use std::fs::File;
use std::ops::Deref;
use std::path::Path;

use super::folder::Entry;
use super::journal::{HEAD, Head};
use super::{Error, Folder, MANIFEST, MODEL, Manifest, PROXY, Project};
use crate::capture::{Capture, Pair};
use crate::formats::{self, colmap, obj};
use crate::geometry::Mesh;
use crate::proxy::{Event, Proxy};

/// The one program that may change a project. Each method saves before it returns, or changes nothing.
#[derive(Debug)]
pub struct ProjectWriter {
    project: Project,
    folder: Folder,
    head: Head,
    _lock: File,
}

impl ProjectWriter {
    /// Locks a project and reads it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let folder = Folder::existing(path)?;
        let lock = folder.lock()?;
        Ok(Self { project: Project::read(&folder)?, head: Head::read(&folder)?, folder, _lock: lock })
    }

    /// Replaces the proxy. The station can undo that, unless it is the first.
    pub fn set_proxy(&mut self, mesh: Mesh) -> Result<(), Error> {
        let mut proxy = Proxy::new(self.proxy.clone());
        if self.proxy != mesh && !(self.proxy.vertices.is_empty() && self.head.is_blank()) {
            proxy.replace(&mesh);
        }
        self.save(proxy.commit().as_slice(), mesh)
    }

    /// Replaces the proxy with the mesh that some events led to.
    pub(super) fn save(&mut self, events: &[Event], mesh: Mesh) -> Result<(), Error> {
        let obj = obj_of(&mesh);
        let head = self.head.append(&self.folder, events, &obj)?;
        self.folder.write(&[(PROXY, &|out| out.write_all(&obj)), (HEAD, &|out| head.write(out))])?;
        (self.project.proxy, self.head) = (mesh, head);
        Ok(())
    }

    /// The proxy, with all that can be undone and redone.
    pub(crate) fn proxy_with_history(&mut self) -> Result<Proxy, Error> {
        let history = self.head.history(&self.folder)?;
        Ok(Proxy::with_history(self.proxy.clone(), history))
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
        let obj = obj_of(&scaled.proxy);
        let event = Some(Event::Scaled(factor)).filter(|_| !self.head.is_blank());
        let head = self.head.append(&self.folder, event.as_slice(), &obj)?;
        write_whole(&self.folder, &scaled, &[(HEAD, &|out| head.write(out))])?;
        (self.project, self.head) = (scaled, head);
        Ok(())
    }
}

impl Deref for ProjectWriter {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

fn obj_of(mesh: &Mesh) -> Vec<u8> {
    let mut bytes = Vec::new();
    obj::write(&mut bytes, mesh).expect("memory takes every write");
    bytes
}

pub(super) fn write_whole(folder: &Folder, project: &Project, more: &[Entry]) -> Result<(), formats::Error> {
    let Capture { views, points, .. } = &project.capture;
    let own: [Entry; _] = [
        (MANIFEST, &|out| Manifest::write(out, project)),
        (&format!("{MODEL}/cameras.txt"), &|out| colmap::write_cameras(out, views)),
        (&format!("{MODEL}/images.txt"), &|out| colmap::write_images(out, views, points)),
        (&format!("{MODEL}/points3D.txt"), &|out| colmap::write_points(out, views, points)),
        (PROXY, &|out| obj::write(out, &project.proxy)),
    ];
    folder.write(&[&own, more].concat())
}
