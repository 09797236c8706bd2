//! What leaves the station: a scene file for other programs, a film along a camera path, and a web page.

mod bake;
mod creases;
mod figures;
mod film;
mod photos;
mod scene;
mod textured;
mod unwrap;
mod web;

pub(crate) use film::{FilmOptions, film};
use glam::{DQuat, DVec3};
pub use scene::{SceneOptions, SceneReport, export_scene};
pub use textured::TextureReport;
pub use web::{PageOptions, PageReport, PageScene, Placed, parse_page_size, publish};

use crate::geometry::Rigid;
use crate::project::Project;

/// Takes stored coordinates to those of all that is exported: the working frame, turned so that y is up. A project that
/// has not been oriented is only stood upright.
fn exported_from_scene(project: &Project) -> Rigid {
    let standing = |up: DVec3| Rigid::new(DQuat::from_rotation_arc(up, DVec3::Y), DVec3::ZERO);
    match project.world_from_scene() {
        Some(world_from_scene) => standing(DVec3::Z) * world_from_scene,
        None => standing(project.capture.up),
    }
}
