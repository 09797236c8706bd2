//! Where a page's visitor starts, where they may go, and the paths that they can be taken along.

use glam::{DVec2, DVec3, UVec2};

use super::lumigraph::PreparedLumigraph;
use super::manifest::{Path, PathSample, Start, Zone};
use crate::formats::Remarks;
use crate::geometry::{Camera, Lens, Ray};
use crate::proxy::Proxy;

/// How far the visitor may leave the photos' places, and how far approach what they show, in the subject's distance.
const LEEWAY: f32 = 0.12;
const APPROACH: f64 = 0.3;
/// A path's samples in a second, between which the viewer goes straight.
const SAMPLES_PER_SECOND: f64 = 20.0;

fn cameras_of<'a>(lumigraph: &'a PreparedLumigraph) -> impl Iterator<Item = &'a Camera> {
    lumigraph.published.iter().map(|&view| &lumigraph.project.capture.views[view].camera)
}

/// Unless a view is wanted, it is the one that is most like all the others, and so has photos on every side. One
/// that looks steeply down is avoided, since people know a thing best from its side.
pub(super) fn start(lumigraph: &PreparedLumigraph, wanted: Option<usize>) -> Start {
    /// The sine of the steepest pitch that does not count against a view.
    const LEVEL_ENOUGH: f64 = 0.45;
    const WIDENINGS: [f64; 8] = [1.1, 1.2, 1.35, 1.5, 1.75, 2.0, 2.5, 3.0];
    let capture = &lumigraph.project.capture;
    let unit = lumigraph.frame.unit;
    let oddness = |&view: &usize| {
        let camera = &capture.views[view].camera;
        let total: f64 = cameras_of(lumigraph).map(|other| other.unlikeness(camera, unit)).sum();
        let steepness = (camera.forward().dot(capture.up).abs() - LEVEL_ENOUGH).max(0.0);
        total / lumigraph.published.len() as f64 + 3.0 * steepness
    };
    let medoid = || lumigraph.published.iter().copied().min_by(|a, b| oddness(a).total_cmp(&oddness(b)));
    let view = wanted.or_else(medoid).unwrap_or_default();

    let photo = capture.upright_camera(view);
    let proxy = Proxy::new(lumigraph.proxy.clone());
    let is_covered = |widening: DVec2| {
        let wider = Camera { lens: Lens { focal: photo.lens.focal / widening, ..photo.lens }, ..photo };
        let surface = |ray: &Ray| proxy.first_point(ray);
        lumigraph.surroundings().is_some() || capture.uncovered_share(&wider, unit, surface) < 0.04
    };
    let widest = |axis: DVec2| {
        let covered = WIDENINGS.into_iter().take_while(|widening| is_covered(axis * (widening - 1.0) + 1.0));
        // The rays that judge a picture stop short of its edge.
        covered.last().map_or(1.0, |widening| (0.9 * widening).max(1.0))
    };
    let field = photo.lens.size.as_dvec2() / 2.0 / photo.lens.focal;
    Start {
        view,
        photo_field: field.as_vec2(),
        covered_field: (field * DVec2::new(widest(DVec2::X), widest(DVec2::Y))).as_vec2(),
    }
}

/// The segments join the photos' places by their shortest tree and to their nearest neighbours, and lead from each some
/// way toward what it shows.
pub(super) fn zone(lumigraph: &PreparedLumigraph) -> Zone {
    const NEIGHBOURS: usize = 3;
    let frame = &lumigraph.frame;
    let places: Vec<DVec3> = cameras_of(lumigraph).map(|camera| frame.point(camera.centre())).collect();
    let length = |&[a, b]: &[usize; 2]| places[a].distance(places[b]);
    let mut links = Vec::new();
    // Prim's algorithm: each place that is not yet joined, with the nearest that is.
    let mut open: Vec<[usize; 2]> = (1..places.len()).map(|place| [place, 0]).collect();
    while let Some(shortest) = (0..open.len()).min_by(|&a, &b| length(&open[a]).total_cmp(&length(&open[b])))
    {
        let [joined, other] = open.swap_remove(shortest);
        links.push([joined.min(other), joined.max(other)]);
        open.iter_mut()
            .filter(|link| length(&[link[0], joined]) < length(link))
            .for_each(|link| link[1] = joined);
    }
    for own in 0..places.len() {
        let mut others: Vec<[usize; 2]> =
            (0..places.len()).map(|other| [own.min(other), own.max(other)]).collect();
        others.sort_by(|a, b| length(a).total_cmp(&length(b)));
        links.extend(others.into_iter().skip(1).take(NEIGHBOURS));
    }
    links.sort_unstable();
    links.dedup();

    let capture = &lumigraph.project.capture;
    let approach = |&view: &usize| {
        let camera = &capture.views[view].camera;
        [0.0, APPROACH].map(|share| {
            frame.point(camera.centre() + camera.forward() * share * capture.depths(view).subject)
        })
    };
    let segments =
        links.iter().map(|link| link.map(|end| places[end])).chain(lumigraph.published.iter().map(approach));
    Zone { radius: LEEWAY, segments: segments.map(|ends| ends.map(|end| end.as_vec3())).collect() }
}

pub(super) fn paths(lumigraph: &PreparedLumigraph, remarks: &mut Remarks) -> Vec<Path> {
    const MOST_SAMPLES: f64 = 600.0;
    let project = lumigraph.project;
    let mut paths = Vec::new();
    for (name, motion) in project.motions(remarks) {
        remarks.warnings.extend(project.path_warning(name, None));
        let intervals = (motion.seconds * SAMPLES_PER_SECOND).ceil().min(MOST_SAMPLES) as u32;
        let sample = |step: u32| {
            let camera =
                motion.camera_at(motion.seconds * f64::from(step) / f64::from(intervals), UVec2::splat(2));
            PathSample { pose: lumigraph.frame.pose(&camera), field: camera.lens.focal.y.recip() as f32 }
        };
        paths.push(Path {
            name: name.clone(),
            seconds: motion.seconds as f32,
            is_loop: project.paths[name].is_loop,
            samples: (0..=intervals).map(sample).collect(),
        });
    }
    paths
}
