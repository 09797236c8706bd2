//! A few small photos, each with the point of the proxy that its pixels show.

use glam::{DVec2, DVec3, UVec2};
use image::RgbaImage;
use rayon::prelude::*;

use crate::capture::Capture;
use crate::geometry::{Camera, Grid, Lens, Mesh, Rigid, cells_of, linear_light};
use crate::progress::{Progress, steps};
use crate::proxy::Refusal;

const MOST_VIEWS: usize = 8;
/// The longer side of a grid of points. Shadows are far larger than that, and most texture is finer.
const GRID_SIDE: u32 = 240;
const PROBE_SIDE: u32 = 16;

/// A point of the proxy, and the linear light that a photo shows there.
#[derive(Clone, Copy)]
pub(super) struct Seen {
    pub point: DVec3,
    pub light: DVec3,
}

pub(super) struct View {
    /// A pinhole, with a pixel for each cell.
    pub camera: Camera,
    pub cells: Grid<Option<Seen>>,
}

pub(super) struct Photographed {
    pub views: Vec<View>,
}

/// The mean light that reaches a point from the upper half of all directions, and from the lower.
pub(super) struct Probe {
    pub above: DVec3,
    pub below: DVec3,
}

/// The point of a mesh at each pixel of a pinhole.
fn points_seen(mesh: &Mesh, camera: &Camera) -> Grid<Option<DVec3>> {
    let fragments = mesh.rasterize(camera);
    Grid::from_fn(camera.lens.size, |cell| {
        let fragment = fragments[cell];
        let ray = camera.ray(cell.as_dvec2() + 0.5);
        fragment
            .face()
            .map(|_| ray.at(1.0 / (f64::from(fragment.inverse_depth) * ray.direction.dot(camera.forward()))))
    })
}

fn light_at(photo: &RgbaImage, pixel: DVec2) -> Option<DVec3> {
    let [red, green, blue, alpha] = photo.get_pixel_checked(pixel.x as u32, pixel.y as u32)?.0;
    (alpha == 255).then(|| [red, green, blue].map(|level| f64::from(linear_light(level))).into())
}

impl Photographed {
    pub fn new(capture: &Capture, mesh: &Mesh, progress: Progress) -> Result<Self, Refusal> {
        let chosen: Vec<usize> =
            (0..capture.views.len()).step_by(capture.views.len().div_ceil(MOST_VIEWS).max(1)).collect();
        let step = steps(progress, "Reading the light", chosen.len());
        let view = |&view: &usize| {
            let own = capture.views[view].camera;
            let size = (own.lens.size * GRID_SIDE / own.lens.size.max_element()).max(UVec2::ONE);
            let photo = capture.photo(view, size).map_err(|error| error.to_string())?;
            let small = Camera { lens: own.lens.resized(size), ..own };
            let camera = Camera { lens: own.lens.central_pinhole(GRID_SIDE), ..own };
            let seen = |point: DVec3| Some(Seen { point, light: light_at(&photo, small.sees(point)?)? });
            step();
            Ok(View { camera, cells: points_seen(mesh, &camera).map(|point| point.and_then(seen)) })
        };
        Ok(Self { views: chosen.par_iter().map(view).collect::<Result<_, Refusal>>()? })
    }

    /// The mean of the photos that see a point.
    fn light_of(&self, point: DVec3) -> Option<DVec3> {
        let in_view = |view: &View| {
            let seen = view.cells[view.cells.cell_at(view.camera.sees(point)?.as_vec2())?]?;
            (seen.point.distance(point) < 0.05 * point.distance(view.camera.centre())).then_some(seen.light)
        };
        crate::geometry::centroid(self.views.iter().filter_map(in_view))
    }

    /// Looks all around from a point. What no photo shows is `open_sky` above, and like the rest of the floor below.
    pub fn probe(&self, mesh: &Mesh, origin: DVec3, up: DVec3, open_sky: DVec3) -> Probe {
        let mut above = WeightedMean::default();
        let mut below = WeightedMean::default();
        let lens = Lens::pinhole(UVec2::splat(PROBE_SIDE), f64::from(PROBE_SIDE) / 2.0);
        for side in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let scene_from_camera = Rigid::looking_at(origin, origin + side, side.any_orthonormal_vector());
            let camera = Camera { lens, scene_from_camera };
            let points = points_seen(mesh, &camera);
            for cell in cells_of(lens.size) {
                let direction = camera.ray(cell.as_dvec2() + 0.5).direction.normalize();
                let solid_angle = direction.dot(side).powi(3);
                let height = direction.dot(up);
                match points[cell].and_then(|point| self.light_of(point)) {
                    light if height > 0.0 => above.add(light.unwrap_or(open_sky), solid_angle * height),
                    Some(light) => below.add(light, -solid_angle * height),
                    None => {}
                }
            }
        }
        Probe { above: above.mean().unwrap_or(open_sky), below: below.mean().unwrap_or(0.3 * open_sky) }
    }
}

#[derive(Default)]
struct WeightedMean {
    sum: DVec3,
    weight: f64,
}

impl WeightedMean {
    fn add(&mut self, value: DVec3, weight: f64) {
        self.sum += value * weight;
        self.weight += weight;
    }

    fn mean(&self) -> Option<DVec3> {
        (self.weight > 0.0).then(|| self.sum / self.weight)
    }
}
