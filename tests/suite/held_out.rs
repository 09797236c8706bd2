//! A scene with every eighth photo left out of everything.

use vergence::formats::{View, write_poses};
use vergence::lumigraph::ImageQuality;
use vergence::project::Project;

use crate::harness::{Sandbox, shared};

/// Each scene, and the PSNR of per-pixel blending on COLMAP's Delaunay mesh.
pub const SCENES: [(&str, f64); 4] =
    [("snow-tree", 26.68), ("church-facade", 20.54), ("gold-cape", 18.71), ("fox", 27.25)];

/// Its sandbox has the projects `p`, of the other photos, and `fourth`, of every fourth of those.
pub struct HeldOut {
    pub sandbox: Sandbox,
    views: Vec<View>,
}

impl HeldOut {
    pub fn new(scene: &str) -> Self {
        Self::of(Sandbox::new(), &shared(&format!("scenes/{scene}")))
    }

    /// `source` is anything that `import` takes.
    pub fn of(sandbox: Sandbox, source: &str) -> Self {
        sandbox.run(&format!("import {source} all"));
        let mut capture = Project::open(&sandbox.path("all")).unwrap().capture;
        let views: Vec<View> = capture.views.iter().step_by(8).cloned().collect();
        capture.views.retain(|view| views.iter().all(|left_out| left_out.name != view.name));
        let fourth: Vec<View> = capture.views.iter().step_by(4).cloned().collect();
        for (name, views) in [("left-out", &views), ("p", &capture.views), ("fourth", &fourth)] {
            write_poses(
                &sandbox.path(&format!("{name}-poses")),
                views,
                &capture.points,
                &capture.photo_folder,
            )
            .unwrap();
        }
        for name in ["p", "fourth"] {
            sandbox.run(&format!("import {name}-poses {name} --images all/images"));
        }
        Self { sandbox, views }
    }

    /// Gives both projects one proxy of 500 faces, and ranks `p`.
    pub fn rank(&self) {
        for line in
            ["proxy auto p --faces 500 --no-detail", "proxy import fourth p/proxy.obj", "lumigraph rank p"]
        {
            self.sandbox.run(line);
        }
    }

    /// What `render` makes of the views that were left out.
    pub fn pictures(&self, flags: &str) -> Vec<image::RgbImage> {
        let written = self.sandbox.run(&format!("render {flags} --cameras left-out-poses -o out"));
        written["files"]
            .as_array()
            .unwrap()
            .iter()
            .map(|file| self.sandbox.picture(file.as_str().unwrap()))
            .collect()
    }

    pub fn score(&self, flags: &str) -> ImageQuality {
        let photos =
            self.views.iter().map(|view| on_white(&self.sandbox.path(&format!("all/images/{}", view.name))));
        let scores: Vec<_> = self
            .pictures(flags)
            .iter()
            .zip(photos)
            .map(|(picture, photo)| ImageQuality::of(picture, &photo))
            .collect();
        ImageQuality::mean(&scores)
    }
}

fn on_white(path: &std::path::Path) -> image::RgbImage {
    let photo = image::open(path).unwrap().into_rgba8();
    let mut sheet = image::RgbaImage::from_pixel(photo.width(), photo.height(), [255; 4].into());
    image::imageops::overlay(&mut sheet, &photo, 0, 0);
    image::DynamicImage::from(sheet).into_rgb8()
}
