//! Where the touchstones are scored.

use std::path::Path;

use glam::{DVec3, UVec2, Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use super::Scorer;
use super::window::{TAPS, tap};
use crate::capture::{Capture, decode_photo};
use crate::formats;
use crate::formats::masks::MaskFolder;
use crate::geometry::{Ray, cells_of};
use crate::lumigraph::image_quality::WINDOW;
use crate::lumigraph::visibility::ViewVisibility;

/// Windows that are nearer than this many pixels say much the same.
const CLOSEST: f64 = 6.0;

/// A window's place.
pub(in crate::lumigraph) struct SampleSite {
    pub view: u32,
    pub face: u32,
    /// The pixel at its middle.
    pub pixel: UVec2,
    /// What that shows, and the steps along the face to what the next pixels to the right and below do.
    pub point: DVec3,
    pub steps: [Vec3; 2],
    /// A bit for each tap that is on the face.
    pub taps: u128,
}

pub(super) fn sample(
    scorer: &Scorer,
    capture: &Capture,
    masks: Option<&Path>,
    most: usize,
) -> Result<Vec<SampleSite>, formats::Error> {
    let pixels: f64 =
        scorer.touchstones.iter().map(|&view| scorer.photos[view].grey.cells.len() as f64).sum();
    let stride = (pixels / most as f64).sqrt().max(CLOSEST).ceil() as u32;
    let mut folder = masks.map(|folder| MaskFolder::new(folder, &capture.photo_folder));
    let paths: Vec<_> = capture.views.iter().map(|view| folder.as_mut()?.find(&view.name)).collect();
    let mask_of = |view: usize| paths[view].clone();
    if let Some(folder) = masks.filter(|_| !scorer.touchstones.iter().any(|&view| mask_of(view).is_some())) {
        return Err(formats::Error::content(folder, "it holds no picture with a touchstone's name"));
    }
    let in_view = |&view: &usize| {
        let mask = mask_of(view).map(|path| decode_photo(&path).map(|mask| mask.into_luma8())).transpose()?;
        let camera = scorer.photos[view].visibility.camera;
        let size = camera.lens.size;
        let mut random = SmallRng::seed_from_u64(view as u64);
        let exact = ViewVisibility::new(camera, &scorer.mesh, size.max_element().min(2048));
        let margin = WINDOW as u32 / 2;
        let counts = |pixel: &UVec2| {
            !scorer.photos[view].visibility.is_masked(pixel.as_dvec2() + 0.5)
                && mask
                    .as_ref()
                    .is_none_or(|mask| mask[(*pixel * UVec2::from(mask.dimensions()) / size).into()][0] > 127)
        };
        let pixels = cells_of(size / stride + 1).map(|cell| {
            margin + cell * stride + UVec2::from([(); 2].map(|()| random.random_range(0..stride)))
        });
        let inside = pixels.filter(|pixel| (pixel + margin).cmplt(size).all()).filter(counts);
        Ok(inside.filter_map(|pixel| site(scorer, &exact, view, pixel)).collect::<Vec<_>>())
    };
    Ok(scorer
        .touchstones
        .par_iter()
        .map(in_view)
        .collect::<Result<Vec<_>, _>>()?
        .into_iter()
        .flatten()
        .collect())
}

fn site(scorer: &Scorer, exact: &ViewVisibility, view: usize, pixel: UVec2) -> Option<SampleSite> {
    let camera = &exact.camera;
    let [middle, right, below] =
        [UVec2::ZERO, UVec2::X, UVec2::Y].map(|step| camera.lens.unproject((pixel + step).as_dvec2() + 0.5));
    let face = exact.face_at(middle)?;
    let corner = scorer.mesh.corners(scorer.mesh.faces[face])[0];
    let normal = scorer.mesh.normal(scorer.mesh.faces[face]);
    let [point, right_point, point_below] = [middle, right, below].map(|normalized| {
        let ray = Ray {
            origin: camera.centre(),
            direction: camera.scene_from_camera.rotation * normalized.extend(1.0),
        };
        ray.at(normal.dot(corner - ray.origin) / normal.dot(ray.direction))
    });
    let is_on_face = |&index: &usize| {
        exact.face_at(
            middle + (right - middle) * f64::from(tap(index).x) + (below - middle) * f64::from(tap(index).y),
        ) == Some(face)
    };
    let steps = [right_point, point_below].map(|next| (next - point).as_vec3());
    (steps[0] + steps[1]).is_finite().then(|| SampleSite {
        view: view as u32,
        face: face as u32,
        pixel,
        point,
        steps,
        taps: (0..TAPS).filter(is_on_face).map(|index| 1 << index).sum(),
    })
}
