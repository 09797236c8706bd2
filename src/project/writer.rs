use std::fs::File;
use std::ops::Deref;
use std::path::Path;

use super::folder::Entry;
use super::journal::{HEAD, Head};
use super::{Error, FIGURES, Folder, MANIFEST, MODEL, Manifest, PROXY, Project, figures};
use crate::capture::{Capture, Pair};
use crate::formats::{self, colmap, obj};
use crate::geometry::Mesh;
use crate::proxy::{Event, Figures, Proxy};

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

    /// Replaces the proxy, and drops what the figures say of parts that it lacks. The station can undo that, unless it
    /// is the first.
    pub fn set_proxy(&mut self, mesh: Mesh) -> Result<(), Error> {
        if self.proxy == mesh || (self.proxy.vertices.is_empty() && self.head.is_blank()) {
            return self.save(&[], mesh, self.figures.clone());
        }
        self.edit(|proxy| proxy.replace(&mesh))
    }

    /// The same, but keeps the painted parts.
    pub fn set_photographed(&mut self, mesh: Mesh) -> Result<(), Error> {
        let mut whole = Proxy::new(mesh);
        whole.append(&self.figures.share_of(&self.proxy, true));
        self.set_proxy(whole.mesh().clone())
    }

    /// Takes back the last edit, and says whether there was one.
    pub fn undo(&mut self) -> Result<bool, Error> {
        self.travel(Proxy::undo)
    }

    /// Repeats the last edit that was undone, and says whether there was one.
    pub fn redo(&mut self) -> Result<bool, Error> {
        self.travel(Proxy::redo)
    }

    fn travel(&mut self, step: fn(&mut Proxy) -> Option<Event>) -> Result<bool, Error> {
        let mut proxy = self.proxy_with_history()?;
        let event = step(&mut proxy);
        self.save(event.as_slice(), proxy.mesh().clone(), proxy.figures().clone()).map(|()| event.is_some())
    }

    /// Makes one undo step of a change.
    pub(super) fn edit<T>(&mut self, change: impl FnOnce(&mut Proxy) -> T) -> Result<T, Error> {
        let mut proxy = self.to_proxy();
        let outcome = change(&mut proxy);
        let event = proxy.commit();
        proxy.figures().check(proxy.mesh(), self.capture.up).map_err(Error::Figures)?;
        self.save(event.as_slice(), proxy.mesh().clone(), proxy.figures().clone()).map(|()| outcome)
    }

    /// Replaces the proxy and its figures with what some events led to.
    pub(super) fn save(&mut self, events: &[Event], mesh: Mesh, figures: Figures) -> Result<(), Error> {
        let obj = obj_of(&mesh);
        let head = self.head.append(&self.folder, events, &obj)?;
        let entries: [Entry; _] = [
            (PROXY, &|out| out.write_all(&obj)),
            (HEAD, &|out| head.write(out)),
            (FIGURES, &|out| figures::write(out, &figures)),
        ];
        self.folder.write(&entries[..2 + usize::from(figures != self.figures)])?;
        self.project.proxy = mesh;
        self.project.figures = figures;
        self.head = head;
        Ok(())
    }

    /// The proxy, with all that can be undone and redone.
    pub(crate) fn proxy_with_history(&mut self) -> Result<Proxy, Error> {
        let history = self.head.history(&self.folder)?;
        Ok(Proxy::with_history(self.proxy.clone(), self.figures.clone(), history))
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
        let binary = self.folder.locate(&format!("{MODEL}/cameras.bin"));
        if binary.exists() {
            let cause = "only a text model can be scaled; `vergence import` makes a project with one of this";
            return Err(formats::Error::content(&binary, cause).into());
        }
        let mut scaled = Project { is_metric: true, ..self.project.clone() };
        scaled.capture.scale(factor);
        scaled.figures.scale(factor);
        scaled.proxy.vertices.iter_mut().for_each(|vertex| *vertex *= factor);
        let obj = obj_of(&scaled.proxy);
        let event = Some(Event::Scaled(factor)).filter(|_| !self.head.is_blank());
        let head = self.head.append(&self.folder, event.as_slice(), &obj)?;
        write_whole(&self.folder, &scaled, &[(HEAD, &|out| head.write(out))])?;
        self.project = scaled;
        self.head = head;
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
    let always: [Entry; _] =
        [(MANIFEST, &|out| Manifest::write(out, project)), (PROXY, &|out| obj::write(out, &project.proxy))];
    let figures: [Entry; _] = [(FIGURES, &|out| figures::write(out, &project.figures))];
    let model: [Entry; _] = [
        (&format!("{MODEL}/cameras.txt"), &|out| colmap::write_cameras(out, views)),
        (&format!("{MODEL}/images.txt"), &|out| colmap::write_images(out, views, points)),
        (&format!("{MODEL}/points3D.txt"), &|out| colmap::write_points(out, views, points)),
    ];
    let figures: &[_] = if project.figures.is_empty() { &[] } else { &figures };
    let model: &[_] = if views.is_empty() { &[] } else { &model };
    folder.write(&[&always, figures, model, more].concat())
}
