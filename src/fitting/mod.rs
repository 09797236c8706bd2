//! Proxies that are fitted to the photos.
//!
//! [`build`] finds each photo's depths, keeps the points on which they agree, carves space with the rays to those and
//! to the sparse points, simplifies the surface, and refines it. [`refine()`] is that last step, for any mesh. Planes,
//! boxes and cylinders are fitted whole, to points that are measured in the photos. [`refine_poses`] moves the cameras
//! instead.

mod carve;
mod correlation;
mod cylinder;
mod delaunay;
pub(crate) mod detail;
mod fusion;
mod measuring;
mod min_cut;
mod orientation;
mod poses;
mod pyramid;
mod refine;
mod shapes;
mod simplify;
mod stereo;
mod trim;
mod walls;

use fusion::Sighted;
use glam::DVec3;
pub use orientation::Found;
pub(crate) use orientation::find_floor_and_wall;
pub use poses::{PoseRefinement, refine_poses};
use pyramid::ImagePyramid;
use rayon::prelude::*;
pub(crate) use shapes::fit_shape;
pub(crate) use simplify::{simplify, simplify_faces};
use stereo::{DepthMap, depth_map};
pub(crate) use walls::{plane_at, plane_of_points_around, wall_at};

use crate::capture::{Capture, Depths};
use crate::geometry::{Mesh, median, quantile};
use crate::progress::{Progress, steps};

/// The faces of a proxy, unless told.
pub const DEFAULT_FACES: usize = 20_000;
/// The fewest faces that can hold a scene and its background.
pub const FEWEST_FACES: usize = 10;
/// How many photos are compared, and how many of those get depth maps.
const MOST_PHOTOS: usize = 160;
const MOST_MAPS: usize = 48;
/// How often the photos are halved at each stage of matching.
const MATCHED_AT: [usize; 4] = [3, 2, 1, 0];
/// Points farther than this many times the subject are left to the background.
const HORIZON: f64 = 40.0;

/// Why a proxy could not be fitted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error(transparent)]
    Photo(#[from] crate::formats::Error),
    #[error("a proxy needs at least {FEWEST_FACES} faces")]
    TooFewFaces,
    #[error(
        "the photos agree on no surface; they need texture, and to overlap from different places. \
         `vergence proxy plane` makes a flat proxy"
    )]
    NoSurface,
    #[error("fewer than two photos show that, so they cannot refine it")]
    Unseen,
    #[error("the photos show no such surface near there; put it nearer, or on something with more texture")]
    NoMatch,
    #[error("the points show neither a floor nor a wall; give three points of the floor")]
    NoFloor,
    #[error("too little of the proxy could be followed from photo to photo to check the poses")]
    TooFewTracks,
}

/// Coordinates with the cameras around the origin and the subject about 1 away, which every tolerance here assumes.
struct Normalized {
    capture: Capture,
    origin: DVec3,
    unit: f64,
}

impl Normalized {
    fn new(capture: &Capture) -> Self {
        Self::with_unit(capture, capture.subject().1)
    }

    fn with_unit(capture: &Capture, unit: f64) -> Self {
        let origin = capture.centre();
        let mut capture = capture.clone();
        capture.views.iter_mut().for_each(|view| view.camera.scene_from_camera.translation -= origin);
        capture.points.iter_mut().for_each(|point| point.position -= origin);
        capture.scale(unit.recip());
        Self { capture, origin, unit }
    }

    fn adopt(&self, mesh: &Mesh) -> Mesh {
        let mut adopted = mesh.clone();
        adopted.vertices.iter_mut().for_each(|vertex| *vertex = (*vertex - self.origin) / self.unit);
        adopted
    }

    fn restore(&self, point: DVec3) -> DVec3 {
        point * self.unit + self.origin
    }

    fn pyramids(&self, views: &[usize], progress: Progress) -> Result<Vec<ImagePyramid>, Error> {
        self.pyramids_of_size(views, pyramid::PIXELS, progress)
    }

    fn pyramids_of_size(
        &self,
        views: &[usize],
        pixels: f64,
        progress: Progress,
    ) -> Result<Vec<ImagePyramid>, Error> {
        let step = steps(progress, "Reading photos", views.len());
        Ok(views
            .par_iter()
            .map(|&view| ImagePyramid::load(&self.capture, view, pixels).inspect(|_| step()))
            .collect::<Result<_, _>>()?)
    }
}

/// A proxy of at most `faces` faces, with a part named `background` that encloses the rest.
pub fn build(capture: &Capture, faces: usize, progress: Progress) -> Result<Mesh, Error> {
    if faces < FEWEST_FACES {
        return Err(Error::TooFewFaces);
    }
    let scene = Normalized::new(capture);
    let mut pyramids =
        scene.pyramids(&scene.capture.spread(0..capture.views.len(), MOST_PHOTOS), progress)?;
    if capture.points.is_empty() {
        sound_depths(&mut pyramids);
    }
    let step = steps(progress, "Matching photos", pyramids.len().min(MOST_MAPS));
    let depth_maps_of = |pyramid: &ImagePyramid| {
        let mut maps: Vec<DepthMap> = Vec::new();
        MATCHED_AT
            .iter()
            .for_each(|&halvings| maps.push(depth_map(&pyramids, pyramid, halvings, maps.last())));
        step();
        maps
    };
    let depth_maps: Vec<_> = pyramids.par_iter().take(MOST_MAPS).map(depth_maps_of).collect();

    let step = steps(progress, "Shaping the surface", 3 + POLISH.len());
    let horizon = HORIZON * median(pyramids.iter().map(|pyramid| pyramid.depths.subject)).unwrap_or(1.0);
    let mut points = fusion::fuse(&depth_maps);
    points.extend(sparse_points(&scene.capture)?);
    points.retain(|point| point.eyes.iter().any(|eye| eye.distance(point.position) < horizon));
    let eyes: Vec<DVec3> = scene.capture.cameras().map(|camera| camera.centre()).collect();
    let radius = points
        .iter()
        .map(|point| &point.position)
        .chain(&eyes)
        .map(|point| point.length())
        .fold(1.0, f64::max);
    step();
    let surface = carve::carve(&points, &eyes, radius);
    step();
    pyramids.truncate(MOST_MAPS);
    let (surface, weights) = trim::seen_part(&surface, &pyramids);
    let mut mesh = simplify(surface, &weights, faces - trim::background_faces(faces));
    if mesh.faces.is_empty() {
        return Err(Error::NoSurface);
    }
    step();
    let is_free = vec![true; mesh.vertices.len()];
    refine::refine(&mut mesh, &is_free, &pyramids, &POLISH, step);
    trim::close_background(&mut mesh, &eyes, faces);
    mesh.vertices.iter_mut().for_each(|vertex| *vertex = scene.restore(*vertex));
    Ok(mesh)
}

/// How often the photos are halved at each step of refining a mesh that is nearly right, and one that may be far off.
const POLISH: [usize; 14] = [3, 3, 3, 2, 2, 2, 1, 1, 1, 1, 0, 0, 0, 0];
const SEARCH: [usize; 25] = [4, 4, 4, 4, 4, 4, 4, 3, 3, 3, 3, 3, 3, 2, 2, 2, 2, 2, 1, 1, 1, 1, 0, 0, 0];

/// Where some vertices of a mesh must go for the photos to agree on it. The others stay.
///
/// # Panics
/// If the mesh has no such vertex.
pub fn refine(
    capture: &Capture,
    mesh: &Mesh,
    vertices: &[u32],
    progress: Progress,
) -> Result<Vec<DVec3>, Error> {
    let scene = Normalized::new(capture);
    let mut is_free = vec![false; mesh.vertices.len()];
    vertices.iter().for_each(|&vertex| is_free[vertex as usize] = true);
    let moving = mesh.with_faces(|face| mesh.faces[face].iter().any(|&corner| is_free[corner as usize]));
    let shows_it = |&view: &usize| {
        let camera = capture.views[view].camera;
        let glimpse = crate::geometry::Camera { lens: camera.lens.covering_pinhole(64), ..camera };
        moving.rasterize(&glimpse).cells.iter().any(|fragment| fragment.face().is_some())
    };
    let views: Vec<usize> = (0..capture.views.len()).into_par_iter().filter(shows_it).collect();
    if views.len() < 2 {
        return Err(Error::Unseen);
    }
    // A small selection is seen from few sides.
    let pyramids = scene
        .pyramids(&scene.capture.spread(views, (4 + moving.faces.len()).clamp(16, MOST_MAPS)), progress)?;
    let mut refined = scene.adopt(mesh);
    let before = refined.vertices.clone();
    refine::refine(
        &mut refined,
        &is_free,
        &pyramids,
        &SEARCH,
        steps(progress, "Refining the proxy", SEARCH.len()),
    );
    Ok(vertices
        .iter()
        .map(|&v| v as usize)
        .map(|v| mesh.vertices[v] + (refined.vertices[v] - before[v]) * scene.unit)
        .collect())
}

/// Measures how far away things are in a capture with no points, starting from the spacing of its cameras.
fn sound_depths(pyramids: &mut [ImagePyramid]) {
    let gap = |pyramid: &ImagePyramid| {
        let gaps = pyramids.iter().map(|other| other.camera().centre().distance(pyramid.camera().centre()));
        gaps.filter(|&gap| gap > 0.0).min_by(f64::total_cmp)
    };
    let Some(spacing) = median(pyramids.iter().filter_map(gap)) else { return };
    pyramids
        .iter_mut()
        .for_each(|pyramid| pyramid.depths = Depths { near: 4.0 * spacing, subject: 20.0 * spacing });
    let measure = |pyramid: &ImagePyramid| {
        let patches = depth_map(pyramids, pyramid, 2, Some(&depth_map(pyramids, pyramid, 3, None))).patches;
        let depths = crate::geometry::cells_of(patches.size)
            .filter(|&cell| patches[cell].score > 0.8)
            .map(|cell| f64::from(patches[cell].plane.dot(stereo::centre_of(cell).extend(1.0))).recip());
        Some(Depths { near: quantile(depths.clone(), 0.1)?, subject: median(depths)? })
            .filter(|depths| depths.subject.is_finite())
    };
    let measured: Vec<_> = pyramids.par_iter().take(MOST_MAPS).map(measure).collect();
    pyramids
        .iter_mut()
        .zip(measured)
        .for_each(|(pyramid, depths)| pyramid.depths = depths.unwrap_or(pyramid.depths));
}

fn sparse_points(capture: &Capture) -> Result<impl Iterator<Item = Sighted>, Error> {
    const MOST: usize = 100_000;
    let mut points: Vec<_> =
        capture.points.iter().map(|point| Sighted { position: point.position, eyes: vec![] }).collect();
    for (index, view) in capture.views.iter().enumerate().filter(|&(index, _)| capture.is_on(index)) {
        let mask = capture.mask(index)?;
        let kept = view
            .observations
            .iter()
            .filter(|seen| mask.as_ref().is_none_or(|mask| *mask.nearest(seen.pixel.as_vec2()) > 127));
        kept.for_each(|seen| points[seen.point as usize].eyes.push(view.camera.centre()));
    }
    Ok(points
        .into_iter()
        .filter(|point| point.eyes.len() >= 3)
        .step_by(capture.points.len().div_ceil(MOST).max(1)))
}
