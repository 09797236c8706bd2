//! Editing the camera paths. A key is wherever the modeler is looking from.

use serde::{Deserialize, Serialize};

use super::{Editor, Outcome};
use crate::formats::obj::part_name;
use crate::geometry::{Camera, CameraPath, Motion, PathKey, Ray};
use crate::proxy::Refusal;

/// An edit of the current camera path. Keys are counted from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PathCommand {
    /// Begins another path, with a key where the view is.
    New,
    /// Makes the path with this name the current one.
    Choose(String),
    /// Gives it another name.
    Rename(String),
    /// Removes the current path, with all its keys.
    Remove,
    /// Adds a key at its end, where the view is. With no path, it begins one.
    AddKey,
    /// Adds one before the key with this index.
    InsertKey(usize),
    /// Moves a key to where the view is.
    ReplaceKey(usize),
    /// Removes a key, and with the last one the path.
    RemoveKey(usize),
    /// Sets how long it takes. With nothing, that follows from its length.
    Seconds(Option<f64>),
    /// Closes it to a loop, or opens it.
    Loop,
}

impl Editor {
    /// The one that was last chosen or, if that is gone, the first.
    pub(crate) fn current_path(&self) -> Option<(&String, &CameraPath)> {
        let paths = self.proxy.paths();
        paths.get_key_value(&self.chosen_path).or(paths.first_key_value())
    }

    pub(crate) fn current_motion(&self) -> Option<Motion> {
        self.current_path()?.1.motion(self.up())
    }

    /// The camera between the eyes, as it fills the picture.
    fn camera_here(&self) -> Camera {
        self.viewpoint().middle()
    }

    fn key_here(&self) -> Result<PathKey, Refusal> {
        if self.hands.look.is_some_and(|look| look.is_orthographic()) {
            return Err("A key needs a view in perspective. Tab flies".into());
        }
        Ok(PathKey::of(&self.camera_here(), self.viewpoint().screen_depth))
    }

    pub(super) fn edit_path(&mut self, command: PathCommand) -> Outcome {
        let current = self.current_path().map(|(name, path)| (name.clone(), path.clone()));
        let (name, mut path) = match (&command, current) {
            (PathCommand::New, _) | (PathCommand::AddKey, None) => {
                (self.unused_path_name(), CameraPath::default())
            }
            (_, current) => current.ok_or("There is no camera path yet. Ctrl+K sets its first key")?,
        };
        let keys = &mut path.keys;
        match command {
            PathCommand::InsertKey(index)
            | PathCommand::ReplaceKey(index)
            | PathCommand::RemoveKey(index)
                if index >= keys.len() =>
            {
                return Err(format!("The path `{name}` has only {} keys", keys.len()));
            }
            PathCommand::Choose(other) if self.proxy.paths().contains_key(&other) => {
                return Ok(self.choose_path(other));
            }
            PathCommand::Choose(other) => return Err(format!("There is no camera path `{other}`")),
            PathCommand::Rename(wanted) => return self.rename_path(&name, part_name(&wanted), path),
            PathCommand::New | PathCommand::AddKey => keys.push(self.key_here()?),
            PathCommand::InsertKey(index) => keys.insert(index, self.key_here()?),
            PathCommand::ReplaceKey(index) => keys[index] = self.key_here()?,
            PathCommand::RemoveKey(index) => _ = keys.remove(index),
            PathCommand::Remove => keys.clear(),
            PathCommand::Seconds(seconds) => path.seconds = seconds,
            PathCommand::Loop => path.is_loop ^= true,
        }
        if path.keys.is_empty() {
            return self.proxy.set_path(&name, None).map(|()| format!("Removed the path `{name}`"));
        }
        self.proxy.set_path(&name, Some(path))?;
        Ok(self.choose_path(name))
    }

    fn unused_path_name(&self) -> String {
        let mut names =
            std::iter::once("tour".to_owned()).chain((2..).map(|number| format!("tour-{number}")));
        names.find(|name| !self.proxy.paths().contains_key(name)).expect("there is no last number")
    }

    fn rename_path(&mut self, old: &str, new: String, path: CameraPath) -> Outcome {
        if old != new && self.proxy.paths().contains_key(&new) {
            return Err(format!("There is a path `{new}` already"));
        }
        self.proxy.set_path(old, None)?;
        self.proxy.set_path(&new, Some(path))?;
        Ok(self.choose_path(new))
    }

    /// Returns how the path stands.
    fn choose_path(&mut self, name: String) -> String {
        let keys = self.proxy.paths()[&name].keys.len();
        self.chosen_path = name.clone();
        let Some(motion) = self.current_motion() else {
            return format!("The path `{name}` has its first key. Fly on, and press Ctrl+K for the next");
        };
        let surface = |ray: &Ray| self.proxy.first_point(ray);
        let ending = match self.capture().coverage_warning(&motion, self.camera_here().lens.size, surface) {
            Some(warning) => format!(", but {warning}"),
            None => ". Ctrl+P plays it".into(),
        };
        format!("The path `{name}` has {keys} keys and takes {:.1} s{ending}", motion.seconds)
    }
}
