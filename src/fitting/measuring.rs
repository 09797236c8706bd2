//! Measuring, in the photos, the points of the scene that lie near some faces.

use glam::{DVec2, DVec3, UVec2};
use rayon::prelude::*;

use super::Error;
use crate::capture::sweep::{SourceView, Sweep};
use crate::capture::{Capture, source_views};
use crate::geometry::{Camera, Grid, Mesh, Plane, Ray, centroid};
use crate::progress::{Progress, steps};

/// How far from the faces each round of a fit looks, as a share of their distance.
pub(super) const RANGES: [f64; 4] = [0.2, 0.05, 0.015, 0.008];
/// A point within this share of a round's range is on the surface.
const TOLERANCE: f64 = 0.08;
/// No round is stricter than this share of the distance, since no wall is perfectly flat.
const LEAST_TOLERANCE: f64 = 0.0012;
const MOST_PHOTOS: usize = 14;
const MOST_PIXELS: f64 = 2.5e6;
const SOURCE_VIEWS: usize = 6;
const SOURCE_ANGLE: f64 = 3f64.to_radians();
/// The cosine at which a face is seen too flat to be matched.
const GRAZING: f64 = 0.08;

struct Photo {
    camera: Camera,
    grey: Grid<u8>,
}

/// The photos that show a part of the scene.
pub(super) struct Survey<'a> {
    capture: &'a Capture,
    photos: Vec<Photo>,
    /// From the nearest of them.
    distance: f64,
}

/// What was found near some faces.
pub(super) struct Measured {
    pub points: Vec<DVec3>,
    /// How near a surface one of them must be to count as on it.
    pub tolerance: f64,
}

/// So many points, spread evenly over some faces, each with its face's normal.
fn samples(mesh: &Mesh, faces: &[u32], count: usize) -> Vec<Plane> {
    /// The steps of the R2 sequence, which fills a square evenly.
    const STEPS: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
    let normal = |face: u32| mesh.normal(mesh.faces[face as usize]);
    let whole: f64 = faces.iter().map(|&face| normal(face).length()).sum();
    let mut due = 0.5;
    let mut samples = Vec::new();
    for &face in faces {
        due += count as f64 * normal(face).length() / whole;
        let [a, b, c] = mesh.triangle(face);
        while ((samples.len() + 1) as f64) < due {
            let shares = (0.5 + STEPS * samples.len() as f64).fract();
            let shares = if shares.element_sum() > 1.0 { 1.0 - shares } else { shares };
            samples.push(Plane {
                origin: a + (b - a) * shares.x + (c - a) * shares.y,
                normal: normal(face).normalize(),
            });
        }
    }
    samples
}

impl<'a> Survey<'a> {
    /// Reads photos that show some faces, from as many sides as there are.
    pub fn of(capture: &'a Capture, mesh: &Mesh, faces: &[u32], progress: Progress) -> Result<Self, Error> {
        let places = samples(mesh, faces, 40);
        let shown =
            |camera: &Camera| places.iter().filter(|place| camera.sees(place.origin).is_some()).count();
        let most = capture.cameras().map(shown).max().unwrap_or(0);
        let good = (0..capture.views.len()).filter(|&view| 2 * shown(&capture.views[view].camera) > most);
        let mut views = capture.spread(good, MOST_PHOTOS / 2);
        let middle = centroid(places.iter().map(|place| place.origin)).unwrap_or_default();
        // Photos from all around are too unlike to be matched, so each gets a neighbour.
        for view in views.clone() {
            let camera = capture.views[view].camera;
            let neighbours = source_views(capture.cameras(), &camera, camera.depth(middle), SOURCE_ANGLE, 2);
            views.extend(
                neighbours
                    .into_iter()
                    .find(|neighbour| capture.is_on(*neighbour) && !views.contains(neighbour)),
            );
        }
        if views.len() < 2 {
            return Err(Error::Unseen);
        }
        let step = steps(progress, "Reading photos", views.len());
        let read = |&view: &usize| {
            let camera = capture.views[view].camera;
            let size = camera.lens.size.as_dvec2();
            let size =
                (size * (MOST_PIXELS / size.element_product()).sqrt().min(1.0)).as_uvec2().max(UVec2::ONE);
            let grey = capture.grey_photo(view, size).inspect(|_| step())?;
            Ok::<_, Error>(Photo { camera: Camera { lens: camera.lens.resized(size), ..camera }, grey })
        };
        let photos: Vec<Photo> = views.par_iter().map(read).collect::<Result<_, _>>()?;
        let distance =
            photos.iter().map(|photo| photo.camera.centre().distance(middle)).fold(f64::INFINITY, f64::min);
        Ok(Self { capture, photos, distance })
    }

    /// Looks from both sides of the faces unless `is_solid`.
    pub fn measure(&self, mesh: &Mesh, faces: &[u32], count: usize, range: f64, is_solid: bool) -> Measured {
        let mut points: Vec<DVec3> = samples(mesh, faces, count)
            .par_iter()
            .filter_map(|sample| self.point_near(sample, range, is_solid))
            .collect();
        // Sparse points cost nothing more, and are there where the photos are too unlike to be matched.
        if faces.len() <= 200 {
            let is_over = |point: DVec3, face: u32| {
                let normal =
                    mesh.normal(mesh.faces[face as usize]).normalize_or_zero() * (range * self.distance);
                let ray = Ray { origin: point + normal, direction: -normal };
                ray.hit_triangle(mesh.triangle(face)).is_some_and(|steps| steps < 2.0)
            };
            let near = self
                .capture
                .some_points(20_000)
                .filter(|&point| faces.iter().any(|&face| is_over(point, face)));
            let near: Vec<DVec3> = near.collect();
            points.extend(near.iter().step_by((2 * near.len()).div_ceil(count).max(1)));
        }
        Measured { points, tolerance: (TOLERANCE * range).max(LEAST_TOLERANCE) * self.distance }
    }

    fn point_near(&self, sample: &Plane, range: f64, is_solid: bool) -> Option<DVec3> {
        let cosine = |photo: &Photo| {
            let cosine = sample.normal.dot((photo.camera.centre() - sample.origin).normalize());
            if is_solid { cosine } else { cosine.abs() }
        };
        let facing = self
            .photos
            .iter()
            .filter(|photo| cosine(photo) > GRAZING && photo.camera.sees(sample.origin).is_some());
        let facing: Vec<&Photo> = facing.collect();
        let detail = |photo: &Photo| {
            cosine(photo) * photo.camera.lens.focal.x / photo.camera.centre().distance(sample.origin)
        };
        let reference = facing.iter().max_by(|a, b| detail(a).total_cmp(&detail(b)))?;
        let cameras = facing.iter().map(|photo| &photo.camera);
        let chosen = source_views(
            cameras,
            &reference.camera,
            reference.camera.depth(sample.origin),
            SOURCE_ANGLE,
            SOURCE_VIEWS,
        );
        let others: Vec<SourceView> = chosen.into_iter().map(|index| facing[index].source()).collect();
        let sweep =
            Sweep { reference: reference.source(), others: &others, nearest: 0.0, up: self.capture.up };
        sweep.point_near(sample.origin, sample.normal, range).ok()
    }
}

impl Photo {
    fn source(&self) -> SourceView<'_> {
        SourceView { camera: &self.camera, grey: &self.grey }
    }
}

impl Measured {
    /// The plane that enough of the points are on, within an angle of a normal and facing as that does.
    pub fn plane(&self, normal: DVec3, most_turn: f64) -> Option<Plane> {
        const FEWEST: usize = 15;
        const LEAST_SHARE: f64 = 0.15;
        let is_near = |plane: &Plane| plane.normal.dot(normal).abs() > most_turn.cos();
        let plane = Plane::dominant(&self.points, self.tolerance, is_near).filter(is_near)?;
        let support = plane.inliers(&self.points, self.tolerance).count();
        let is_enough = support >= FEWEST && support as f64 >= LEAST_SHARE * self.points.len() as f64;
        is_enough.then(|| plane.facing(plane.origin + normal))
    }
}
