use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::writer::write_whole;
use super::{Error, Folder, MANIFEST, PHOTOS, Project};
use crate::capture::{Capture, fit_pairs};
use crate::formats::{self, Point, View, file};
use crate::geometry::Mesh;

const PREFIX: &str = ".vergence-draft-";
/// Marks a draft that is complete, but could not be moved into place.
const FINISHED: &str = ".finished";

/// What systems leave in a folder, or on a disk, that a user takes for empty.
const LITTER: [&str; 8] = [
    "lost+found",
    "System Volume Information",
    "$RECYCLE.BIN",
    "Thumbs.db",
    "desktop.ini",
    ".DS_Store",
    ".Trashes",
    ".fseventsd",
];

/// A project in the making. It grows in a hidden folder, and vanishes unless finished.
pub(crate) struct Draft {
    /// Declared first, so that it is closed before the folder is removed.
    lock: File,
    folder: TempDir,
    destination: PathBuf,
    /// A destination that exists may be a link, a mount point or a shell's current folder. So it is filled, and not
    /// replaced, and the draft is inside it. Otherwise the draft is beside it.
    is_inside: bool,
}

fn is_empty(folder: &Path) -> bool {
    let counts = |name: &str| !name.starts_with(".vergence-") && !LITTER.contains(&name);
    fs::read_dir(folder)
        .is_ok_and(|entries| !entries.flatten().any(|entry| counts(&entry.file_name().to_string_lossy())))
}

impl Draft {
    pub fn begin(destination: &Path) -> Result<Self, Error> {
        let is_inside = destination.symlink_metadata().is_ok();
        if is_inside && !is_empty(destination) {
            return Err(Error::Exists(destination.into()));
        }
        let prepare = || {
            let destination = std::path::absolute(destination)?;
            if !is_inside {
                // A name that the system would refuse is met now.
                fs::create_dir_all(&destination)?;
                file::retry_while_in_use(|| fs::remove_dir(&destination))?;
            }
            let parent = destination.parent().filter(|_| !is_inside).unwrap_or(&destination);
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
        Ok(Self { lock: Folder::new(folder.path()).lock()?, folder, destination, is_inside })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn destination(&self) -> &Path {
        &self.destination
    }

    /// A hidden folder on the same disk, which has the same name at the next attempt.
    pub fn work_folder(&self, purpose: &str) -> PathBuf {
        match self.is_inside {
            true => self.destination.join(format!(".vergence-{purpose}")),
            false => {
                self.destination.with_file_name(format!(".{}.{purpose}", file::own_name(&self.destination)))
            }
        }
    }

    pub fn photo_path(&self, name: &str) -> PathBuf {
        self.path().join(PHOTOS).join(name)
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
        // Windows renames no folder that holds an open file.
        drop(self.lock);
        let finished = self.folder.keep();
        let moved = if self.is_inside {
            move_out(&finished, &self.destination)
        } else {
            file::rename(&finished, &self.destination)
        };
        moved.map_err(|cause| {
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

/// The manifest goes last, since it is what makes a folder a project.
fn move_out(draft: &Path, destination: &Path) -> std::io::Result<()> {
    if !is_empty(destination) {
        return Err(std::io::ErrorKind::DirectoryNotEmpty.into());
    }
    let mut names =
        fs::read_dir(draft)?.map(|entry| Ok(entry?.file_name())).collect::<std::io::Result<Vec<_>>>()?;
    names.sort_by_key(|name| name == MANIFEST);
    names.iter().try_for_each(|name| file::rename(&draft.join(name), &destination.join(name)))?;
    let _ = file::retry_while_in_use(|| fs::remove_dir(draft));
    Ok(())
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
