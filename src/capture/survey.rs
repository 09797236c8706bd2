//! Asking a capture where its surfaces are.

use std::sync::Arc;

use glam::{DVec3, UVec2};
use image::RgbaImage;

use super::sweep::{Doubt, SourceView, Sweep};
use super::view_cache::ViewCache;
use super::{Capture, greyed, resized};
use crate::formats::Error;
use crate::geometry::{Camera, Grid, median};

const SOURCE_VIEWS: usize = 8;

struct Candidate {
    index: usize,
    /// Between its ray to the subject and the camera's own.
    angle: f64,
    is_to_the_right: bool,
    off_axis_cost: f64,
}

/// Cameras that show what one does, from either side of it and at angles from `slightest` to six times that. The
/// slight ones see the same things, and the wide ones are precise.
pub(crate) fn source_views<'a>(
    cameras: impl Iterator<Item = &'a Camera>,
    camera: &Camera,
    subject_depth: f64,
    slightest: f64,
    most: usize,
) -> Vec<usize> {
    const WIDEST: f64 = 45f64.to_radians();
    let subject = camera.centre() + camera.forward() * subject_depth;
    let candidate = |(index, other): (usize, &Camera)| {
        let angle = (other.centre() - subject).angle_between(camera.centre() - subject);
        let off_axis = other.forward().angle_between(subject - other.centre());
        let half_view = (f64::from(other.lens.size.max_element()) / other.lens.focal.x / 2.0).atan();
        let overlaps = angle > 1e-4 && angle < WIDEST && off_axis < 1.5 * half_view;
        overlaps.then(|| Candidate {
            index,
            angle,
            is_to_the_right: camera.local(other.centre()).x > 0.0,
            off_axis_cost: (off_axis / half_view).powi(2),
        })
    };
    let mut candidates: Vec<_> = cameras.enumerate().filter_map(candidate).collect();
    let pick = |rank: usize| {
        let wanted = slightest * 6f64.powf((rank / 2 * 2) as f64 / most.max(6).saturating_sub(2) as f64);
        let cost = |other: &Candidate| {
            let is_on_wrong_side = other.is_to_the_right == rank.is_multiple_of(2);
            (other.angle / wanted).ln().abs() + f64::from(is_on_wrong_side) + other.off_axis_cost
        };
        let best =
            (0..candidates.len()).min_by(|&a, &b| cost(&candidates[a]).total_cmp(&cost(&candidates[b])))?;
        Some(candidates.swap_remove(best).index)
    };
    (0..most).filter_map(pick).collect()
}

impl Capture {
    /// The views that a view is best compared with.
    pub(crate) fn source_views(&self, view: usize, most: usize) -> Vec<usize> {
        let on: Vec<usize> = (0..self.views.len()).filter(|&other| self.is_on(other)).collect();
        let chosen = source_views(
            on.iter().map(|&other| &self.views[other].camera),
            &self.views[view].camera,
            self.depths(view).subject,
            1.5f64.to_radians(),
            most,
        );
        chosen.into_iter().map(|index| on[index]).collect()
    }

    /// At most `most` of some views, each in turn the least like those before it in place and direction. None is
    /// switched off.
    pub(crate) fn spread(&self, views: impl IntoIterator<Item = usize>, most: usize) -> Vec<usize> {
        let mut rest: Vec<_> =
            views.into_iter().filter(|&view| self.is_on(view)).map(|view| (view, f64::MAX)).collect();
        let unit = self.subject().1;
        let next = || {
            let farthest = (0..rest.len()).rev().max_by(|&a, &b| rest[a].1.total_cmp(&rest[b].1))?;
            let view = rest.remove(farthest).0;
            for (other, gap) in &mut rest {
                *gap = gap.min(self.views[view].camera.unlikeness(&self.views[*other].camera, unit));
            }
            Some(view)
        };
        std::iter::from_fn(next).take(most).collect()
    }

    /// A view's photo, resampled to a size.
    pub(crate) fn photo(&self, view: usize, size: UVec2) -> Result<RgbaImage, Error> {
        Ok(resized(self.source_of(view).decode()?, size))
    }

    /// The luma of a view's photo, resampled to a size.
    pub(crate) fn grey_photo(&self, view: usize, size: UVec2) -> Result<Grid<u8>, Error> {
        Ok(greyed(&self.photo(view, size)?))
    }

    /// The sparse points that a view shows or, where that is not recorded, a sample of all.
    pub(crate) fn points_seen(&self, view: usize) -> impl Iterator<Item = DVec3> {
        let seen = &self.views[view].observations;
        let all = self.some_points(20_000).take(if seen.is_empty() { usize::MAX } else { 0 });
        seen.iter().map(|seen| self.points[seen.point as usize].position).chain(all)
    }

    /// Whether a point lies well behind the sparse points that a view shows around it.
    pub(crate) fn hides(&self, view: usize, point: DVec3) -> bool {
        const AROUND: f64 = 0.03;
        let eye = self.views[view].camera.centre();
        let (sight, distance) = (point - eye).normalize_and_length();
        let around = self
            .points_seen(view)
            .map(|other| (other - eye).normalize_and_length())
            .filter(|(other, _)| other.distance(sight) < AROUND);
        median(around.map(|(_, distance)| distance)).is_some_and(|surface| distance > 1.04 * surface)
    }
}

/// A capture, and the photos of it that are needed around one view.
#[derive(Debug)]
pub(crate) struct GreyImageCache {
    pub capture: Arc<Capture>,
    photos: ViewCache<Grid<u8>>,
}

fn full_size(capture: &Capture, view: usize) -> Option<Grid<u8>> {
    capture.grey_photo(view, capture.views[view].camera.lens.size).ok()
}

impl GreyImageCache {
    pub fn new(capture: Arc<Capture>) -> Self {
        Self { capture, photos: ViewCache::new(full_size) }
    }

    /// Starts to decode what [`Self::surface`] will need at these views, and forgets the rest.
    pub fn attend(&mut self, views: impl Iterator<Item = usize>) {
        let needed =
            views.flat_map(|view| self.capture.source_views(view, SOURCE_VIEWS).into_iter().chain([view]));
        self.photos.attend(&self.capture, needed);
    }

    /// The surface that an attended view shows where `guess` is.
    pub fn surface(&self, view: usize, guess: DVec3) -> Result<DVec3, Doubt> {
        let source = |view: usize| {
            let grey = self.photos.get(&self.capture, view)?;
            Some(SourceView { camera: &self.capture.views[view].camera, grey })
        };
        let others: Vec<SourceView> =
            self.capture.source_views(view, SOURCE_VIEWS).into_iter().filter_map(source).collect();
        let reference = source(view).ok_or(Doubt::Blank)?;
        let sweep = Sweep {
            reference,
            others: &others,
            nearest: 0.4 * self.capture.depths(view).near,
            up: self.capture.up,
        };
        sweep.point_at(reference.camera.sees(guess).ok_or(Doubt::Blank)?)
    }
}
