//! `path …`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args, Subcommand};
use glam::DVec3;
use serde_json::json;
use vergence::geometry::{CameraPath, PathKey};
use vergence::project::{Project, ProjectWriter};

use super::lumigraph::view_named;
use super::{Console, values};

/// Make and edit camera paths, for fly-throughs
#[derive(Subcommand)]
pub enum Path {
    /// List the paths and their keys
    #[command(after_help = "Example:\n  vergence path list street")]
    List {
        /// The project's folder
        project: PathBuf,
    },
    Add(Add),
    /// Set how long a path takes, or whether it is a loop
    #[command(after_help = "Example:\n  vergence path set street tour --seconds 12 --loop")]
    Set {
        #[command(flatten)]
        named: Named,
        #[command(flatten)]
        timing: Timing,
    },
    /// Remove a path, or one of its keys
    #[command(after_help = "Example:\n  vergence path remove street tour --key 2")]
    Remove {
        #[command(flatten)]
        named: Named,
        /// Only this key, counted from 1
        #[arg(long, value_name = "N")]
        key: Option<usize>,
    },
}

#[derive(Args)]
pub struct Named {
    /// The project's folder
    project: PathBuf,
    /// The path's name
    name: String,
}

#[derive(Args)]
pub struct Timing {
    /// How long it takes [default: by its length]
    #[arg(long, value_name = "S", value_parser = values::positive)]
    seconds: Option<f64>,
    /// Go on from the last key to the first
    #[arg(long = "loop", conflicts_with = "no_loop")]
    is_loop: bool,
    /// End at the last key
    #[arg(long)]
    no_loop: bool,
}

/// Add keys to a path, which is made if it is new
#[derive(Args)]
#[command(group(ArgGroup::new("where").required(true).args(["view", "look", "eye"])))]
#[command(after_help = "Examples:\n  vergence path add street tour --view frame_0000.jpg frame_0040.jpg\n  \
                        vergence path add street tour --look=-10,5 --look 10,0\n  \
                        vergence path add street tour --eye 0,-6,1.7 --target 0,0,2 --before 1")]
pub struct Add {
    #[command(flatten)]
    named: Named,
    /// At the places of these photos
    #[arg(long, value_name = "NAME", num_args = 1..)]
    view: Vec<String>,
    /// Facing the subject from this azimuth and elevation, in degrees; it can be repeated
    #[arg(long, value_name = "AZ,EL", allow_hyphen_values = true, value_parser = values::numbers::<2>)]
    look: Vec<[f64; 2]>,
    /// At this place in the working frame
    #[arg(long, value_name = "X,Y,Z", requires = "target", allow_hyphen_values = true, value_parser = values::point)]
    eye: Option<DVec3>,
    /// And facing this one
    #[arg(long, value_name = "X,Y,Z", requires = "eye", allow_hyphen_values = true, value_parser = values::point)]
    target: Option<DVec3>,
    /// The field of view from top to bottom, in degrees [default: the photos']
    #[arg(long, value_name = "DEG", value_parser = values::positive)]
    fov: Option<f64>,
    /// Put them before this key, counted from 1 [default: at the end]
    #[arg(long, value_name = "N")]
    before: Option<usize>,
    #[command(flatten)]
    timing: Timing,
}

impl Add {
    fn keys(&self, project: &Project) -> Result<Vec<PathKey>> {
        let facing = |[azimuth, elevation]: [f64; 2]| {
            let camera = project.camera_facing_subject(azimuth.to_radians(), elevation.to_radians(), None);
            PathKey::of(&camera, project.distance())
        };
        let mut keys: Vec<PathKey> = self.look.iter().copied().map(facing).collect();
        for name in &self.view {
            keys.push(project.key_at_view(view_named(project, name)?));
        }
        if let Some((eye, target)) = self.eye.zip(self.target) {
            let scene_from_world = project.world_from_scene().unwrap_or_default().inverse();
            let mut key = facing([0.0; 2]);
            key.eye = scene_from_world * eye;
            key.target = scene_from_world * target;
            keys.push(key);
        }
        keys.iter_mut().for_each(|key| key.field_of_view_deg = self.fov.unwrap_or(key.field_of_view_deg));
        Ok(keys)
    }
}

impl Timing {
    fn applied_to(&self, mut path: CameraPath) -> CameraPath {
        path.seconds = self.seconds.or(path.seconds);
        path.is_loop = (path.is_loop || self.is_loop) && !self.no_loop;
        path
    }
}

fn index_of(number: usize, path: &CameraPath) -> Result<usize> {
    let count = path.keys.len();
    ensure!((1..=count).contains(&number), "there is no key {number}: the path has {count}, counted from 1");
    Ok(number - 1)
}

impl Path {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::List { project } => list(console, &Project::open(&project)?),
            Self::Add(add) => add.named.change(console, |project| {
                let mut path = project.paths.get(&add.named.name).cloned().unwrap_or_default();
                let index = add.before.map_or(Ok(path.keys.len()), |number| index_of(number, &path))?;
                path.keys.splice(index..index, add.keys(project)?);
                Ok(Some(add.timing.applied_to(path)))
            }),
            Self::Set { named, timing } => named
                .change(console, |project| Ok(Some(timing.applied_to(project.path(&named.name)?.clone())))),
            Self::Remove { named, key } => named.change(console, |project| {
                let mut path = project.path(&named.name)?.clone();
                let Some(number) = key else { return Ok(None) };
                path.keys.remove(index_of(number, &path)?);
                Ok(Some(path).filter(|path| !path.keys.is_empty()))
            }),
        }
    }
}

impl Named {
    fn change(
        &self,
        console: &Console,
        new: impl FnOnce(&Project) -> Result<Option<CameraPath>>,
    ) -> Result<()> {
        let mut project = ProjectWriter::open(&self.project)?;
        let path = new(&project)?;
        project.set_path(&self.name, path)?;
        list(console, &project)?;
        if project.paths.contains_key(&self.name) {
            console.suggest("render", &self.project, "--path NAME -o film.mp4");
        }
        Ok(())
    }
}

/// Places are given in the working frame.
fn list(console: &Console, project: &Project) -> Result<()> {
    let world_from_scene = project.world_from_scene().unwrap_or_default();
    let mut listed = Vec::new();
    let mut lines = Vec::new();
    for (name, path) in &project.paths {
        let seconds = path.duration(project.capture.up);
        let timing = seconds.map_or("it needs a second key".into(), |seconds| format!("{seconds:.1} s"));
        lines.push(format!("{name}: {timing}{}", if path.is_loop { ", a loop" } else { "" }));
        let mut keys = Vec::new();
        for (number, key) in (1..).zip(&path.keys) {
            let eye = world_from_scene * key.eye;
            let target = world_from_scene * key.target;
            lines.push(format!("  {number:2}  from {eye:.3} to {target:.3}, {:.0}°", key.field_of_view_deg));
            keys.push(json!({"eye": eye, "target": target, "field_of_view_deg": key.field_of_view_deg}));
        }
        let warning = project.path_warning(name, None);
        warning.iter().for_each(|warning| console.log(format_args!("warning: {warning}")));
        listed.push(json!({
            "name": name, "seconds": seconds, "loop": path.is_loop, "keys": keys, "warnings": warning.as_slice(),
        }));
    }
    let text = if lines.is_empty() { "The project has no camera paths".into() } else { lines.join("\n") };
    console.report(json!({"paths": listed}), text)
}
