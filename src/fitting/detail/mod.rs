//! Fitting each photo's own depth map, seeded and bounded by the proxy.
//!
//! Every photo is matched with its neighbours at a quarter, a half and the whole of its size. Each pass uses the
//! neighbours' depths from the one before, to know what they cannot see and to agree with them. A last pass lets more
//! neighbours vote. Every result is stored as it is finished, so that work which was stopped goes on from there.

mod consensus;
mod costs;
mod edits;
mod labels;
mod neighbours;
mod passes;
mod photo;
mod smoothing;

use std::collections::HashSet;
use std::path::Path;

use passes::{Earlier, Pass, Photo, Stereo, VOTING};
use photo::Surroundings;
use rayon::prelude::*;

use super::Normalized;
use crate::capture::detail::{InverseDepths, StoredMap, read_inverse_depths, write_inverse_depths};
use crate::capture::{Capture, Detail};
use crate::formats::Error;
use crate::geometry::{Camera, Grid, Mesh, median};
use crate::progress::{Progress, steps};
use crate::proxy::BACKGROUND;

/// The most pixels that a map has. More take longer in proportion, and gain little.
const MOST_PIXELS: f64 = 400_000.0;
/// What each of them takes while all are fitted, with room for the work on a few.
const BYTES_PER_PIXEL: f64 = 18.0;

pub(crate) struct Request<'a> {
    /// As much of its detail is kept as is up to date.
    pub capture: &'a Capture,
    pub proxy: &'a Mesh,
    pub folder: &'a Path,
    /// Changes with the proxy, the cameras and the masks.
    pub fingerprint: u32,
    /// How many bytes the fit may hold at once.
    pub memory: u64,
}

pub(crate) struct Fitted {
    pub detail: Detail,
    /// The photos that were fitted, wholly or in part.
    pub fitted: usize,
    /// Those of them that show something which has moved.
    pub with_movers: usize,
    /// Those of them that no other photo overlaps, and which keep the proxy's depths.
    pub alone: usize,
}

/// A photo that is switched on, and what must be done for it.
struct Plan<'a> {
    view: usize,
    /// Its map's camera, in normalized coordinates.
    pinhole: Camera,
    /// Its earlier map, if any of that still holds.
    kept: Option<&'a StoredMap>,
    edited: Option<Grid<bool>>,
}

impl Plan<'_> {
    fn is_up_to_date(&self) -> bool {
        self.kept.is_some() && self.edited.is_none()
    }
}

/// Fits what is missing or stale of a capture's detail, and stores it.
pub(crate) fn fit(request: &Request, progress: Progress) -> Result<Fitted, Error> {
    let capture = request.capture;
    let earlier = capture.detail.as_deref();
    let scene =
        Normalized::with_unit(capture, earlier.map_or_else(|| capture.subject().1, |detail| detail.unit));
    let proxy = scene.adopt(request.proxy);
    let plans = plan(request, &scene, &proxy)?;

    // Files are named after all that decides them, so what an interrupted run left is found again, and nothing else.
    let sizes: Vec<_> = plans.iter().map(|plan| plan.pinhole.lens.size).collect();
    let inputs = serde_json::json!([request.fingerprint, sizes, earlier.map(|detail| &detail.proxy)]);
    let run = format!("{:08x}", crc32fast::hash(inputs.to_string().as_bytes()));
    let mut detail = Detail {
        folder: request.folder.into(),
        unit: scene.unit,
        proxy: format!("{run}.obj"),
        first_proxy: earlier.map_or(format!("{run}.obj"), |detail| detail.first_proxy.clone()),
        plain_background: earlier.and_then(|detail| detail.plain_background),
        maps: earlier.map(|detail| detail.maps.clone()).unwrap_or_default(),
    };
    let mut fitted = Fitted { detail: Detail::default(), fitted: 0, with_movers: 0, alone: 0 };
    if !plans.iter().all(Plan::is_up_to_date) {
        let surroundings = Surroundings::of(capture)?;
        detail.plain_background = surroundings.plain_colour();
        let is_in_space = surroundings != Surroundings::Scene;
        let labels = proxy.labels();
        let bound = proxy.with_faces(|face| !is_in_space || labels[face] != Some(BACKGROUND));
        let photos = prepare(&scene, &plans, [&proxy, &bound], earlier, surroundings, progress)?;
        let name_of = |pass: usize, index: usize| format!("{run}-{pass}-{}.png", plans[index].view);
        let stereo = Stereo { photos: &photos, proxy: &bound, is_in_space };
        let maps = run_passes(&stereo, |pass, index| request.folder.join(name_of(pass, index)), progress)?;
        for (index, plan) in plans.iter().enumerate().filter(|(_, plan)| !plan.is_up_to_date()) {
            let view = &capture.views[plan.view];
            let mut pinhole = Detail::pinhole(&view.camera, maps[index].size);
            pinhole.scene_from_camera.translation /= scene.unit;
            let map = StoredMap::new(
                name_of(Pass::ALL.len() - 1, index),
                &pinhole,
                capture.mask_checksum(plan.view),
            );
            detail.maps.insert(view.name.clone(), map);
            fitted.fitted += 1;
            fitted.with_movers += usize::from(shows_a_mover(&maps[index]));
            fitted.alone += usize::from(photos[index].neighbours.is_empty());
        }
    }
    let planned: HashSet<&String> = plans.iter().map(|plan| &capture.views[plan.view].name).collect();
    detail.maps.retain(|name, _| planned.contains(name));
    detail.store_proxy(&detail.proxy, request.proxy)?;
    detail.store()?;
    Ok(Fitted { detail, ..fitted })
}

fn plan<'a>(request: &Request<'a>, scene: &Normalized, proxy: &Mesh) -> Result<Vec<Plan<'a>>, Error> {
    let capture = request.capture;
    let earlier = capture.detail.as_deref();
    let earlier_proxy = earlier.map(|detail| detail.load_proxy(&detail.proxy)).transpose()?;
    let earlier_proxy = earlier_proxy.map(|mesh| scene.adopt(&mesh));
    let views: Vec<usize> = (0..capture.views.len()).filter(|&view| capture.is_on(view)).collect();
    let pixels = MOST_PIXELS.min(request.memory as f64 / (BYTES_PER_PIXEL * views.len() as f64));
    let plan_of = |view: usize| {
        let kept = earlier.and_then(|detail| {
            let map = detail.map_of(&capture.views[view])?;
            (map.mask == capture.mask_checksum(view)).then_some(map)
        });
        let camera = scene.capture.views[view].camera;
        let pinhole = Detail::pinhole(&camera, Detail::map_size(&camera.lens, pixels));
        let edited =
            kept.and(earlier_proxy.as_ref()).and_then(|before| edits::edited(&pinhole, before, proxy));
        Plan { view, pinhole, kept, edited }
    };
    Ok(views.into_par_iter().map(plan_of).collect())
}

fn prepare(
    scene: &Normalized,
    plans: &[Plan],
    [proxy, bound]: [&Mesh; 2],
    earlier: Option<&Detail>,
    surroundings: Surroundings,
    progress: Progress,
) -> Result<Vec<Photo>, Error> {
    let first_proxy = earlier.map(|detail| detail.load_proxy(&detail.first_proxy)).transpose()?;
    let first_proxy = first_proxy.map(|mesh| scene.adopt(&mesh));
    let cameras: Vec<Camera> = plans.iter().map(|plan| plan.pinhole).collect();
    let step = steps(progress, "Reading photos", plans.len());
    let photo_of = |plan: &Plan| {
        let pinhole = &plan.pinhole;
        let kept = earlier.zip(plan.kept).map(|(detail, map)| detail.load(map)).transpose()?;
        let photo = Photo {
            levels: photo::levels_of(&scene.capture, plan.view, pinhole.lens.size, surroundings)?,
            neighbours: neighbours::choose(&cameras, pinhole, subject_depth(pinhole, bound), VOTING),
            earlier: kept.map(|map| Earlier { map, edited: plan.edited.clone() }),
            taken_away: first_proxy.as_ref().and_then(|first| edits::taken_away(pinhole, first, proxy)),
        };
        step();
        Ok(photo)
    };
    plans.par_iter().map(photo_of).collect()
}

/// The median depth of what a photo shows of the proxy, but for what is as far as a sky.
fn subject_depth(pinhole: &Camera, proxy: &Mesh) -> f64 {
    let glimpse = proxy.rasterize(&Camera { lens: pinhole.lens.covering_pinhole(48), ..*pinhole });
    let depths = glimpse.cells.iter().map(|fragment| f64::from(fragment.inverse_depth).recip());
    median(depths.filter(|&depth| depth < 4.0)).unwrap_or(1.0)
}

/// `path_of` gives the file for a pass and a photo.
fn run_passes(
    stereo: &Stereo,
    path_of: impl Fn(usize, usize) -> std::path::PathBuf + Sync,
    progress: Progress,
) -> Result<Vec<InverseDepths>, Error> {
    let stale = stereo.photos.iter().filter(|photo| !photo.is_up_to_date()).count();
    let step =
        steps(progress, "Fitting the detail", stale * Pass::ALL.map(Pass::effort).iter().sum::<usize>());
    let mut maps = Vec::new();
    for (number, pass) in Pass::ALL.into_iter().enumerate() {
        let _span = tracing::debug_span!("a pass of the detail", number).entered();
        let map_of = |(index, photo): (usize, &Photo)| {
            if photo.is_up_to_date() || pass == Pass::Seed {
                return Ok(stereo.run(pass, index, &maps));
            }
            let path = path_of(number, index);
            let map = read_inverse_depths(&path, photo.levels[pass.halvings()].texels.size).or_else(|_| {
                let map = stereo.run(pass, index, &maps);
                write_inverse_depths(&path, &map).map(|()| map)
            });
            (0..pass.effort()).for_each(|_| step());
            map
        };
        maps = stereo.photos.par_iter().with_max_len(1).enumerate().map(map_of).collect::<Result<_, _>>()?;
    }
    Ok(maps)
}

/// Whether more than a speck of a photo was rejected for having moved.
fn shows_a_mover(map: &InverseDepths) -> bool {
    map.cells.iter().filter(|value| value.is_sign_negative()).count() > map.cells.len() / 100
}
