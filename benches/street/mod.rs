//! Captures of the demo street, of any length and size.

use std::path::Path;

use anyhow::Result;
use glam::{DVec3, UVec2, dvec3};
use rayon::prelude::*;
use vergence::demo::{self, DemoScene};
use vergence::formats::{write_picture, write_poses};
use vergence::geometry::{Camera, Lens, Mesh, Rigid};
use vergence::project::{Project, ProjectWriter, import};

pub const QUIET: vergence::Progress = &|_, _, _| {};

pub struct Street {
    set: DemoScene,
    pub demo: demo::Demo,
    folder: tempfile::TempDir,
}

impl Street {
    pub fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        Ok(Self {
            set: DemoScene::build(QUIET),
            demo: demo::create(&folder.path().join("demo"), QUIET)?,
            folder,
        })
    }

    /// The camera at a share of a walk that weaves up and down.
    pub fn camera(share: f64, size: UVec2) -> Camera {
        let eye = dvec3(4.0 * share - 2.0, 0.0, 1.6 + 0.2 * (40.0 * share).sin());
        let scene_from_camera = Rigid::looking_at(eye, dvec3(0.4 * eye.x, 11.0, 3.2), DVec3::Z);
        Camera { lens: Lens::pinhole(size, 0.7 * f64::from(size.x)), scene_from_camera }
    }

    /// A project of so many photos. With `are_alike` they are links to one file, which is quick and as good for speed.
    pub fn film(&self, count: usize, size: UVec2, proxy: &Mesh, are_alike: bool) -> Result<Project> {
        let folder = self.folder.path().join(format!("{count}-{}", size.x));
        let view = |index: usize| {
            let mut view = self.demo.project.capture.views[0].clone();
            view.name = format!("{index:04}.jpg");
            view.observations = vec![];
            view.camera = Self::camera(index as f64 / count as f64, size);
            view
        };
        let views: Vec<_> = (0..count).map(view).collect();
        let photos = folder.join("images");
        let (shot, linked) = views.split_at(if are_alike { 1 } else { count });
        shot.par_iter().try_for_each(|view| {
            write_picture(&photos.join(&view.name), &self.set.photograph(&view.camera))
        })?;
        linked
            .iter()
            .try_for_each(|view| std::fs::hard_link(photos.join(&shot[0].name), photos.join(&view.name)))?;
        write_poses(&folder.join("sparse"), &views, &self.demo.project.capture.points, &photos)?;
        let path: &Path = &folder.join("project");
        import(&folder, None, path, QUIET)?;
        ProjectWriter::open(path)?.set_proxy(proxy.clone())?;
        Ok(Project::open(path)?)
    }
}
