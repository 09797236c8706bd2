//! Photographing the street, and finding sparse points in the photos as structure from motion would.

use glam::{BVec3A, DQuat, DVec2, DVec3, UVec2, Vec3A, dvec2, dvec3};
use image::{Rgb, RgbImage};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::light::{Lightmap, across};
use super::material::{Material, reflection, sky};
use super::solid::{Beam, Bounds, Solid};
use super::street;
use crate::capture::EYE_DISTANCE;
use crate::formats::{Observation, Point, View};
use crate::geometry::{Camera, Distortion, Lens, Ray, Rigid};
use crate::progress::{Progress, steps};

const PHOTOS: i32 = 40;
const POINTS: usize = 2500;
const TILE: u32 = 16;
/// Where a pixel is sampled, from its centre: a rotated grid.
const SAMPLES: [[f32; 2]; 4] = [[-0.375, -0.125], [0.125, -0.375], [0.375, 0.125], [-0.125, 0.375]];

/// A hand-held camera with a little barrel distortion, stepping sideways by an eye distance.
pub(super) fn walk() -> impl Iterator<Item = Camera> {
    let distortion = Distortion::Brown { radial: [-0.05, 0.012, 0.0, 0.0, 0.0, 0.0], tangential: [0.0; 2] };
    let lens = Lens { distortion, ..Lens::pinhole(UVec2::new(1024, 576), 720.0) };
    (-PHOTOS / 2..PHOTOS / 2).map(f64::from).map(move |step| {
        let eye = dvec3(step * EYE_DISTANCE, 0.006 * (0.4 * step).sin(), 1.6 + 0.002 * (0.9 * step).cos());
        let target = dvec3(0.4 * eye.x, 11.0, 3.2 + 0.04 * (0.7 * step).sin());
        let roll = Rigid::new(DQuat::from_rotation_z(0.004 * (1.3 * step).sin()), DVec3::ZERO);
        Camera { lens, scene_from_camera: Rigid::looking_at(eye, target, street::UP) * roll }
    })
}

/// The street, lit and ready to be photographed from the road. Its frame is the sample project's.
pub struct DemoScene {
    solids: Vec<(Solid, Lightmap)>,
}

impl DemoScene {
    /// Traces its light, which takes a second or two.
    pub fn build(progress: Progress) -> Self {
        let groups: Vec<_> =
            street::groups().into_iter().map(|solids| (Bounds::around(&solids), solids)).collect();
        let solids = || groups.iter().flat_map(|(_, solids)| solids);
        let step = steps(progress, "Lighting the street", solids().count());
        Self {
            solids: solids()
                .map(|solid| (*solid, Lightmap::bake(solid, &groups)))
                .inspect(|_| step())
                .collect(),
        }
    }

    /// How far along a ray the street truly is.
    pub fn hit(&self, ray: &Ray) -> Option<f64> {
        nearest(&self.solids, &beam(ray)).map(|(distance, _)| distance.into())
    }

    /// What a camera sees.
    pub fn photograph(&self, camera: &Camera) -> RgbImage {
        let size = camera.lens.size;
        let outlines: Vec<_> = self.solids.iter().map(|(solid, _)| outline(&solid.bounds, camera)).collect();
        let origin = camera.centre().as_vec3a();
        let gamma = tone_curve();
        let mut photo = RgbImage::new(size.x, size.y);
        for corner in (0..size.y)
            .step_by(TILE as usize)
            .flat_map(|y| (0..size.x).step_by(TILE as usize).map(move |x| UVec2::new(x, y)))
        {
            let low = corner.as_dvec2();
            let high = (corner + TILE).as_dvec2();
            let corners = [low, dvec2(high.x, low.y), dvec2(low.x, high.y), high];
            let [low, high] = extent(corners.map(|pixel| camera.lens.unproject(pixel)));
            let overlaps = |[from, to]: &[DVec2; 2]| from.cmple(high).all() && to.cmpge(low).all();
            let candidates: Vec<_> = self
                .solids
                .iter()
                .zip(&outlines)
                .filter(|(_, outline)| overlaps(outline))
                .map(|(solid, _)| solid)
                .collect();
            // Over one tile a lens is linear to a hundredth of a pixel.
            let [a, b, c, d] = corners.map(|pixel| camera.ray(pixel).direction.as_vec3a());
            for offset in (0..TILE * TILE)
                .map(|i| UVec2::new(i % TILE, i / TILE))
                .filter(|&offset| (corner + offset).cmplt(size).all())
            {
                let sample = |[dx, dy]: [f32; 2]| {
                    let u = (offset.x as f32 + 0.5 + dx) / TILE as f32;
                    let v = (offset.y as f32 + 0.5 + dy) / TILE as f32;
                    radiance(
                        candidates.iter().copied(),
                        &Beam::new(origin, a.lerp(b, u).lerp(c.lerp(d, u), v)),
                    )
                };
                let light = SAMPLES.into_iter().map(sample).sum::<Vec3A>() / SAMPLES.len() as f32;
                photo.put_pixel(corner.x + offset.x, corner.y + offset.y, Rgb(gamma(light)));
            }
        }
        photo
    }

    /// Picks points on matt surfaces, and gives each view the ones that it sees.
    pub(super) fn survey(&self, views: &mut [View]) -> Vec<Point> {
        let mut random = SmallRng::seed_from_u64(2009);
        let gamma = tone_curve();
        let mut points = Vec::new();
        while points.len() < POINTS {
            let camera = views[random.random_range(0..views.len())].camera;
            let ray = camera.ray(dvec2(random.random(), random.random()) * camera.lens.size.as_dvec2());
            let hit = nearest(&self.solids, &beam(&ray))
                .filter(|(_, (solid, _))| solid.material != Material::Glass);
            let Some(position) = hit.map(|(distance, _)| ray.at(distance.into())) else { continue };
            for view in &mut *views {
                let sight = Ray { origin: view.camera.centre(), direction: position - view.camera.centre() };
                let pixel =
                    view.camera.sees(position).filter(|_| self.hit(&sight).is_none_or(|share| share > 0.999));
                view.observations
                    .extend(pixel.map(|pixel| Observation { point: points.len() as u32, pixel }));
            }
            points.push(Point {
                id: points.len() as u64 + 1,
                position,
                colour: gamma(radiance(&self.solids, &beam(&ray))),
            });
        }
        points
    }
}

fn beam(ray: &Ray) -> Beam {
    Beam::new(ray.origin.as_vec3a(), ray.direction.as_vec3a())
}

/// The corners of the rectangle around some points.
fn extent(points: impl IntoIterator<Item = DVec2>) -> [DVec2; 2] {
    points
        .into_iter()
        .fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[low, high], p| [low.min(p), high.max(p)])
}

/// The part of a camera's plane z = 1 that a box may cover.
fn outline(bounds: &Bounds, camera: &Camera) -> [DVec2; 2] {
    let corner =
        |bits| Vec3A::select(BVec3A::from([1, 2, 4].map(|bit| bits & bit != 0)), bounds.low, bounds.high);
    extent(
        (0..8)
            .map(|bits| camera.local(corner(bits).as_dvec3()))
            .map(|local| local.truncate() / local.z.max(1e-9)),
    )
}

type Lit = (Solid, Lightmap);

fn nearest<'a>(solids: impl IntoIterator<Item = &'a Lit>, beam: &Beam) -> Option<(f32, &'a Lit)> {
    solids.into_iter().filter_map(|lit| Some((lit.0.entry(beam)?, lit))).min_by(|a, b| a.0.total_cmp(&b.0))
}

fn radiance<'a>(solids: impl IntoIterator<Item = &'a Lit>, beam: &Beam) -> Vec3A {
    let Some((distance, (solid, lightmap))) = nearest(solids, beam) else {
        return sky(beam.direction.normalize());
    };
    let point = beam.origin + beam.direction * distance;
    let (on_cube, axis) = solid.on_cube(point);
    let diffuse = solid.material.albedo(across(point, axis)) * lightmap.at(on_cube, axis);
    if solid.material != Material::Glass {
        return diffuse;
    }
    diffuse + 0.36 * reflection(point, beam.direction.normalize().reflect(Vec3A::Y))
}

/// From light to a photo's sRGB values, with the highlights rolled off.
fn tone_curve() -> impl Fn(Vec3A) -> [u8; 3] {
    const STEPS_PER_UNIT: f32 = 4096.0;
    let level = |step: u16| {
        let light = (1.1 * f32::from(step) / STEPS_PER_UNIT).tanh();
        (255.0 * if light < 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 })
            .round() as u8
    };
    let table: Vec<u8> = (0..3 * STEPS_PER_UNIT as u16).map(level).collect();
    move |light| {
        light.to_array().map(|channel| table[((channel * STEPS_PER_UNIT) as usize).min(table.len() - 1)])
    }
}
