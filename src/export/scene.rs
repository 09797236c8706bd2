//! The whole project in one file, for Blender or a game engine.

use std::fmt;
use std::path::{Path, PathBuf};

use super::figures::add_figures;
use super::textured::{Choice, TextureReport, TexturedProxy};
use super::{exported_from_scene, photos};
use crate::formats::scene::{SCENE_FILE, SceneCamera, SceneFile, TimedPose};
use crate::formats::{Output, Remarks};
use crate::geometry::Camera;
use crate::lumigraph::Error;
use crate::progress::Progress;
use crate::project::Project;

/// The poses in a second of a path's animation.
const POSES_PER_SECOND: f64 = 30.0;

/// What goes into a scene file, and beside it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneOptions {
    /// The most pixels along a side of the baked texture.
    pub texture_side: u32,
    /// Whether to keep the part that closes a fitted proxy's background.
    pub with_background: bool,
    /// A folder for the photos, undistorted so that they match the cameras.
    pub photos: Option<PathBuf>,
}

impl Default for SceneOptions {
    fn default() -> Self {
        Self { texture_side: 4096, with_background: false, photos: None }
    }
}

/// What was exported.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SceneReport {
    /// The scene's file, and then an OBJ file's materials and textures.
    pub files: Vec<PathBuf>,
    /// The undistorted photos.
    pub photos: Vec<PathBuf>,
    /// The triangles of the proxy and the figures.
    pub faces: usize,
    /// One for each view or, with no photos, for the project's own viewpoint.
    pub cameras: usize,
    /// The camera paths, each of which is one more camera with an animation.
    pub paths: usize,
    /// Nothing if no part is photographed.
    pub texture: Option<TextureReport>,
    /// What was left out, and what the format cannot hold.
    pub remarks: Remarks,
}

impl fmt::Display for SceneReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let files: Vec<_> = self.files.iter().map(|file| file.to_string_lossy()).collect();
        write!(
            out,
            "Wrote {}: {} faces, {} cameras, {} paths",
            files.join(", "),
            self.faces,
            self.cameras,
            self.paths
        )?;
        if let Some(TextureReport { size, islands, filled }) = self.texture {
            write!(
                out,
                "\nThe texture is {}×{}, and {islands} islands fill {:.0}% of it",
                size.x,
                size.y,
                100.0 * filled
            )?;
        }
        match self.photos.first() {
            Some(first) => write!(out, "\nWrote {} photos, such as {}", self.photos.len(), first.display()),
            None => Ok(()),
        }
    }
}

/// Writes the textured proxy, the figures, the cameras and the camera paths as glTF, or the first two as OBJ. All are
/// in the working frame, with y up.
pub fn export_scene(
    project: &Project,
    path: &Path,
    options: &SceneOptions,
    progress: Progress,
) -> Result<SceneReport, Error> {
    SCENE_FILE.check(path)?;
    options.photos.iter().try_for_each(|folder| Output::Folder(&[]).check(folder))?;
    if project.is_packed() {
        return Err(Error::Packed);
    }
    let mut report = SceneReport::default();
    let remarks = &mut report.remarks;
    let mut file = SceneFile::default();
    let photographed = project.photographed();
    if photographed.faces.is_empty() {
        if project.capture.has_photos() {
            remarks.warn("there is no proxy to texture; `vergence proxy auto` fits one");
        }
    } else if project.capture.has_photos() {
        let choice = Choice { has_background: options.with_background, has_unseen: true };
        let textured = TexturedProxy::new(project, choice, options.texture_side, path, remarks, progress)?;
        remarks.note(
            "one texture looks the same from everywhere; `vergence publish` keeps gloss and fine depth",
        );
        report.texture = Some(textured.report);
        file = textured.file;
    } else {
        remarks.warn(format!(
            "{} faces are left out, since they have neither paint nor photos",
            photographed.faces.len()
        ));
    }
    if project.proxy.sound_lines().next().is_some() {
        remarks
            .note("drawn lines and curves are left out; `vergence proxy export` keeps them in an OBJ file");
    }
    add_figures(&mut file, project, remarks)?;
    report.faces = file.parts.iter().map(|part| part.faces.len()).sum();

    if SceneFile::holds_cameras(path) {
        file.cameras = still_cameras(project);
        report.cameras = file.cameras.len();
        file.cameras.extend(moving_cameras(project, remarks));
        report.paths = file.cameras.len() - report.cameras;
        remark_on_lenses(project, options, remarks);
    } else if file.parts.is_empty() {
        return Err(Error::NoProxy);
    } else {
        remarks.note("OBJ holds no cameras and no camera paths; a .glb file does");
    }
    remark_on_frame(project, remarks);
    report.files = file.write(path)?;
    if let Some(folder) = &options.photos {
        report.photos = photos::write_undistorted(&project.capture, folder, progress)?;
    }
    Ok(report)
}

fn still_cameras(project: &Project) -> Vec<SceneCamera> {
    let exported_from_scene = exported_from_scene(project);
    let distance = project.distance();
    let still = |name: &str, camera: Camera| SceneCamera {
        name: name.into(),
        camera: Camera { scene_from_camera: exported_from_scene * camera.scene_from_camera, ..camera },
        distance,
        animation: vec![],
    };
    match project.capture.has_photos() {
        true => project.capture.views.iter().map(|view| still(&view.name, view.camera)).collect(),
        false => vec![still("viewpoint", project.own_viewpoint(None).middle())],
    }
}

fn moving_cameras(project: &Project, remarks: &mut Remarks) -> Vec<SceneCamera> {
    let exported_from_scene = exported_from_scene(project);
    let size = project.film_size();
    let mut cameras = Vec::new();
    for (name, motion) in project.motions(remarks) {
        let path = &project.paths[name];
        if path.keys.iter().any(|key| (key.field_of_view_deg - path.keys[0].field_of_view_deg).abs() > 0.05) {
            remarks.warn(format!(
                "glTF cannot animate a zoom, so the path `{name}` keeps its first key's field of view"
            ));
        }
        let intervals = (motion.seconds * POSES_PER_SECOND).ceil() as u32;
        let pose = |step: u32| {
            let seconds = motion.seconds * f64::from(step) / f64::from(intervals);
            TimedPose {
                seconds,
                scene_from_camera: exported_from_scene * motion.camera_at(seconds, size).scene_from_camera,
            }
        };
        cameras.push(SceneCamera {
            name: name.clone(),
            camera: Camera { scene_from_camera: pose(0).scene_from_camera, ..motion.camera_at(0.0, size) },
            distance: project.distance(),
            animation: (0..=intervals).map(pose).collect(),
        });
    }
    cameras
}

fn remark_on_lenses(project: &Project, options: &SceneOptions, remarks: &mut Remarks) {
    let worst = project.capture.cameras().map(|camera| photos::mismatch(&camera.lens)).fold(0.0, f64::max);
    if worst > 0.5 && options.photos.is_none() {
        remarks.warn(format!(
            "a glTF camera is centred, has square pixels and does not distort, so the photos are up to {worst:.1} px \
             off what the cameras see; `--photos DIR` writes copies that match"
        ));
    }
}

fn remark_on_frame(project: &Project, remarks: &mut Remarks) {
    if !project.capture.has_photos() {
        return;
    }
    if !project.is_metric {
        remarks.warn("the project has no scale, so its lengths are not metres; `vergence scale` sets one");
    }
    if project.world_from_scene().is_none() {
        remarks.note(
            "the project is not oriented, so it is only stood upright; `vergence orient` finds its floor",
        );
    }
}
