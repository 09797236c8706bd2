use std::fs::File;
use std::ops::Deref;
use std::path::Path;

use glam::DVec3;

use super::folder::Entry;
use super::journal::{HEAD, Head};
use super::paths::{self, PATHS};
use super::views::{VIEWS, ViewsFile};
use super::{Error, FIGURES, FRAME, Folder, MANIFEST, MODEL, Manifest, PROXY, Project, figures, orientation};
use crate::capture::{Capture, Pair};
use crate::formats::{self, colmap, obj};
use crate::geometry::{Bounds, Mesh};
use crate::proxy::{Cleaned, Event, Proxy, Refusal, Snapshot};

/// The one program that may change a project. Each method saves before it returns, or changes nothing.
#[derive(Debug)]
pub struct ProjectWriter {
    pub(super) project: Project,
    pub(super) folder: Folder,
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
            return self.save(&[], Snapshot { mesh, ..self.snapshot() });
        }
        self.edit(|proxy| proxy.replace(&mesh))
    }

    /// Replaces what the photos colour of the proxy, and keeps the painted parts.
    pub fn set_photographed(&mut self, mesh: Mesh) -> Result<(), Error> {
        let mut whole = self.to_proxy();
        whole.replace_photographed(mesh);
        self.set_proxy(whole.mesh().clone())
    }

    /// Adds a mesh to the proxy. Its parts are renamed where their names are taken.
    pub fn append(&mut self, mesh: &Mesh) -> Result<(), Error> {
        self.edit(|proxy| drop(proxy.append(mesh)))
    }

    /// Cuts away what is outside a box, given by two opposite corners in the working frame. Painted parts stay whole.
    pub fn crop(&mut self, corners: [DVec3; 2]) -> Result<(), Error> {
        self.try_edit(|proxy| proxy.crop(Bounds::around(corners), proxy.frame().scene_from_world()))
    }

    /// Removes long faces, small loose pieces and loose vertices, but nothing of the background or a painted part.
    pub fn clean(&mut self) -> Result<Cleaned, Error> {
        let eyes: Vec<DVec3> = self.capture.cameras().map(|camera| camera.centre()).collect();
        self.edit(|proxy| proxy.clean(&eyes))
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
        self.save(event.as_slice(), proxy.snapshot()).map(|()| event.is_some())
    }

    /// Makes one undo step of a change.
    pub(super) fn edit<T>(&mut self, change: impl FnOnce(&mut Proxy) -> T) -> Result<T, Error> {
        self.try_edit(|proxy| Ok(change(proxy)))
    }

    pub(super) fn try_edit<T>(
        &mut self,
        change: impl FnOnce(&mut Proxy) -> Result<T, Refusal>,
    ) -> Result<T, Error> {
        let mut proxy = self.to_proxy();
        let outcome = change(&mut proxy).map_err(Error::Refused)?;
        let event = proxy.commit();
        proxy.figures().check(proxy.mesh(), proxy.frame().up).map_err(Error::Figures)?;
        self.save(event.as_slice(), proxy.snapshot()).map(|()| outcome)
    }

    /// Stores what some events led to. Both are in the project's present unit, which the snapshot's scale may change.
    pub(super) fn save(&mut self, events: &[Event], snapshot: Snapshot) -> Result<(), Error> {
        let factor = Some(snapshot.scale.factor).filter(|factor| (factor - 1.0).abs() > 1e-12);
        if factor.is_some() {
            self.check_model_is_text("scaled")?;
        }
        let Snapshot { mesh, figures, frame, scale, photo_edits, paths } =
            snapshot.scaled(factor.unwrap_or(1.0));
        let obj = obj_of(&mesh);
        let events: Vec<Event> = events.iter().cloned().chain(factor.map(Event::Scaled)).collect();
        let head = self.head.append(&self.folder, &events, &obj)?;
        let views = ViewsFile { photos: photo_edits, ..ViewsFile::of(&self.capture) };
        let candidates: [(bool, Entry); _] = [
            (true, (PROXY, &|out| out.write_all(&obj))),
            (true, (HEAD, &|out| head.write(out))),
            (figures != self.figures, (FIGURES, &|out| figures::write(out, &figures))),
            (paths != self.paths, (PATHS, &|out| paths::write(out, &paths))),
            (views.photos != self.capture.masks.edits, (VIEWS, &|out| views.write(out))),
        ];
        let entries: Vec<Entry> =
            candidates.into_iter().filter_map(|(has_changed, entry)| has_changed.then_some(entry)).collect();
        let entries = &entries[..];
        if factor.is_some() || frame != self.frame() || scale.is_metric != self.is_metric {
            let mut changed =
                Project { is_metric: scale.is_metric, placement: frame.placement, ..self.project.clone() };
            changed.capture.up = frame.up;
            changed.capture.scale(factor.unwrap_or(1.0));
            let placement: [Entry; _] = [(FRAME, &|out| orientation::write(out, frame.placement))];
            let is_placed_anew = frame.placement != self.placement;
            write_capture(
                &self.folder,
                &changed,
                factor.is_some(),
                &[entries, &placement[..usize::from(is_placed_anew)]].concat(),
            )?;
            self.project = changed;
        } else {
            self.folder.write(entries)?;
        }
        self.project.capture.masks.edits = views.photos;
        self.project.proxy = mesh;
        self.project.figures = figures;
        self.project.paths = paths;
        self.head = head;
        Ok(())
    }

    /// A binary model would be read in place of the text that is written.
    pub(super) fn check_model_is_text(&self, change: &str) -> Result<(), formats::Error> {
        let binary = self.folder.locate(&format!("{MODEL}/cameras.bin"));
        let cause =
            format!("only a text model can be {change}; `vergence import` makes a project with one of this");
        if binary.exists() { Err(formats::Error::content(&binary, cause)) } else { Ok(()) }
    }

    /// The proxy, with all that can be undone and redone.
    pub(crate) fn proxy_with_history(&mut self) -> Result<Proxy, Error> {
        let history = self.head.history(&self.folder)?;
        Ok(Proxy::with_history(self.snapshot(), history))
    }

    /// Replaces the stereo pairs.
    pub fn set_pairs(&mut self, pairs: Vec<Pair>) -> Result<(), Error> {
        let changed = Project { pairs, ..self.project.clone() };
        self.folder.write(&[(MANIFEST, &|out| Manifest::write(out, &changed))])?;
        self.project = changed;
        Ok(())
    }

    /// Multiplies every length by `factor`, after which they count as metres. That is one undo step.
    pub fn scale(&mut self, factor: f64) -> Result<(), Error> {
        if !(1e-9..=1e9).contains(&factor) {
            return Err(Error::BadScale(factor));
        }
        self.edit(|proxy| proxy.set_metres_per_unit(factor))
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

pub(super) fn write_whole(folder: &Folder, project: &Project) -> Result<(), formats::Error> {
    let proxy: Entry = (PROXY, &|out| obj::write(out, &project.proxy));
    let figures: Entry = (FIGURES, &|out| figures::write(out, &project.figures));
    let frame: Entry = (FRAME, &|out| orientation::write(out, project.placement));
    let stored_views = ViewsFile::of(&project.capture);
    let views: Entry = (VIEWS, &|out| stored_views.write(out));
    let paths: Entry = (PATHS, &|out| paths::write(out, &project.paths));
    let entries = [
        Some(proxy),
        (!project.figures.is_empty()).then_some(figures),
        project.placement.map(|_| frame),
        (!project.paths.is_empty()).then_some(paths),
        (stored_views != ViewsFile::default()).then_some(views),
    ];
    write_capture(folder, project, true, &entries.into_iter().flatten().collect::<Vec<_>>())
}

/// Writes the manifest, perhaps the poses and points, and `more`, as one step.
pub(super) fn write_capture(
    folder: &Folder,
    project: &Project,
    with_model: bool,
    more: &[Entry],
) -> Result<(), formats::Error> {
    let Capture { views, points, .. } = &project.capture;
    let manifest: [Entry; _] = [(MANIFEST, &|out| Manifest::write(out, project))];
    let model: [Entry; _] = [
        (&format!("{MODEL}/cameras.txt"), &|out| colmap::write_cameras(out, views)),
        (&format!("{MODEL}/images.txt"), &|out| colmap::write_images(out, views, points)),
        (&format!("{MODEL}/points3D.txt"), &|out| colmap::write_points(out, views, points)),
    ];
    let model: &[_] = if with_model && !views.is_empty() { &model } else { &[] };
    folder.write(&[&manifest, model, more].concat())
}
