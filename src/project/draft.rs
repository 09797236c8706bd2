use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::writer::write_whole;
use super::{Error, Folder, PHOTOS, Project};
use crate::capture::{Capture, fit_pairs};
use crate::formats::{self, Point, View, file};
use crate::geometry::Mesh;

const PREFIX: &str = ".vergence-draft-";
/// Marks a draft that is complete, but could not be moved into place.
const FINISHED: &str = ".finished";

/// A project in the making. It grows in a hidden folder beside its destination, and vanishes unless finished.
pub(crate) struct Draft {
    /// Declared first, so that it is closed before the folder is removed.
    lock: File,
    folder: TempDir,
    destination: PathBuf,
}

impl Draft {
    pub fn begin(destination: &Path) -> Result<Self, Error> {
        if destination.exists()
            && !fs::read_dir(destination).is_ok_and(|mut entries| entries.next().is_none())
        {
            return Err(Error::Exists(destination.into()));
        }
        let prepare = || {
            let destination = std::path::absolute(destination)?;
            let parent = destination.parent().unwrap_or(&destination);
            fs::create_dir_all(parent)?;
            sweep_abandoned(parent);
            let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
            fs::create_dir(folder.path().join(PHOTOS))?;
            fs::write(
                folder.path().join(".gitignore"),
                ".lock\n.staging/\nhistory/\nlumigraph/unfinished.jsonl\n",
            )?;
            Ok((folder, destination))
        };
        let (folder, destination) = prepare().map_err(formats::Error::writing(destination))?;
        Ok(Self { lock: Folder::new(folder.path()).lock()?, folder, destination })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn destination(&self) -> &Path {
        &self.destination
    }

    pub fn photo_path(&self, name: &str) -> PathBuf {
        self.path().join(PHOTOS).join(name)
    }

    pub fn copy_photo(&self, from: &Path, name: &str) -> Result<(), formats::Error> {
        let target = self.photo_path(name);
        // Not `fs::copy`, which would carry over the read-only mark of a photo on a card or a shared drive.
        let copy = || {
            fs::create_dir_all(target.parent().unwrap_or(&target))?;
            std::io::copy(&mut File::open(from.join(name))?, &mut File::create(&target)?).map(drop)
        };
        copy().map_err(formats::Error::writing(&target))
    }

    /// Lets `adjust` set what it knows, chooses the pairs, and moves the project into place.
    pub fn finish(
        self,
        views: Vec<View>,
        points: Vec<Point>,
        adjust: impl FnOnce(&mut Project),
    ) -> Result<Project, Error> {
        let capture = Capture::new(views, points, self.destination.join(PHOTOS));
        let mut project = Project::of(capture, Mesh::default());
        adjust(&mut project);
        project.pairs = fit_pairs(&project.capture, project.default_baseline()).unwrap_or_default();
        self.store(&project).map(|()| project)
    }

    /// Writes a project as it is, and moves it into place.
    pub fn store(self, project: &Project) -> Result<(), Error> {
        write_whole(&Folder::new(self.path()), project)?;
        // Windows renames neither onto a folder, even an empty one, nor one that holds an open file.
        let _ = file::retry_while_in_use(|| fs::remove_dir(&self.destination));
        drop(self.lock);
        let finished = self.folder.keep();
        file::rename(&finished, &self.destination).map_err(|cause| {
            // The work is not thrown away, and this mark keeps a later sweep off it.
            let kept = match fs::write(finished.join(FINISHED), "") {
                Ok(()) => format!("; the finished project is in {}, so rename that", finished.display()),
                Err(_) => String::new(),
            };
            formats::Error::content(
                &self.destination,
                format!("cannot move the project here ({cause}){kept}"),
            )
            .into()
        })
    }
}

/// Removes the drafts that killed programs left in a folder: those whose lock nobody holds any more.
fn sweep_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let is_old = entry
            .metadata()
            .and_then(|about| about.modified())
            .is_ok_and(|at| at.elapsed().is_ok_and(|age| age.as_secs() > 5));
        if is_old
            && entry.file_name().to_string_lossy().starts_with(PREFIX)
            && !entry.path().join(FINISHED).exists()
            && Folder::new(&entry.path()).lock().is_ok()
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::capture_from;

    #[test]
    fn a_project_that_cannot_be_moved_into_place_is_kept_and_named() {
        let parent = tempfile::tempdir().unwrap();
        let destination = parent.path().join("p");
        let draft = Draft::begin(&destination).unwrap();
        let kept = draft.path().to_owned();
        fs::create_dir_all(destination.join("made meanwhile")).unwrap();
        let error = draft.finish(capture_from([glam::DVec3::ZERO]).views, vec![], |_| {}).unwrap_err();
        assert!(error.to_string().contains(&*kept.to_string_lossy()), "{error}");
        assert_eq!(Project::open(&kept).unwrap().capture.views.len(), 1);
    }
}
