//! Asking a capture where its surfaces are.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glam::DVec3;
use image::GrayImage;
use image::imageops::FilterType;

use super::sweep::{Doubt, Sweep, Witness};
use super::{Capture, decode_photo};
use crate::formats::Error;
use crate::geometry::median;

const WITNESSES: usize = 8;

impl Capture {
    /// Other views that show what a view does, from either side of it and at angles from slight to wide. The
    /// slight ones see the same things, and the wide ones are precise.
    pub(crate) fn witnesses(&self, view: usize, most: usize) -> Vec<usize> {
        const WIDEST: f64 = 35f64.to_radians();
        let camera = self.views[view].camera;
        let subject = camera.centre() + camera.forward() * self.depths(view).subject;
        let candidate = |(index, other): (usize, &crate::geometry::Camera)| {
            let angle = (other.centre() - subject).angle_between(camera.centre() - subject);
            let overlaps = angle > 1e-4 && angle < WIDEST && other.forward().dot(camera.forward()) > 0.6;
            overlaps.then(|| (index, angle, camera.local(other.centre()).x > 0.0))
        };
        let mut candidates: Vec<_> = self.cameras().enumerate().filter_map(candidate).collect();
        let pick = |rank: usize| {
            let wanted =
                1.5f64.to_radians() * 6f64.powf((rank / 2 * 2) as f64 / most.saturating_sub(2).max(1) as f64);
            let cost = |&(_, angle, is_right): &(usize, f64, bool)| {
                (angle / wanted).ln().abs() + f64::from(is_right == rank.is_multiple_of(2))
            };
            let best = (0..candidates.len())
                .min_by(|&a, &b| cost(&candidates[a]).total_cmp(&cost(&candidates[b])))?;
            Some(candidates.swap_remove(best).0)
        };
        (0..most).filter_map(pick).collect()
    }

    /// A view's photo in grey, at its lens's size.
    pub(crate) fn grey_photo(&self, view: usize) -> Result<GrayImage, Error> {
        let (view, size) = (&self.views[view], self.views[view].camera.lens.size);
        let photo = decode_photo(&self.photo_folder.join(&view.name))?;
        Ok(photo.grayscale().resize_exact(size.x, size.y, FilterType::Triangle).into_luma8())
    }

    /// The sparse points that a view shows or, where that is not recorded, a sample of all.
    fn points_seen(&self, view: usize) -> impl Iterator<Item = DVec3> {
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
pub(crate) struct Survey {
    pub capture: Arc<Capture>,
    photos: HashMap<usize, Arc<OnceLock<Option<GrayImage>>>>,
}

impl Survey {
    pub fn new(capture: Arc<Capture>) -> Self {
        Self { capture, photos: HashMap::new() }
    }

    /// Starts to decode what [`Self::surface`] will need at these views, and forgets the rest.
    pub fn attend(&mut self, views: impl Iterator<Item = usize>) {
        let mut before = std::mem::take(&mut self.photos);
        for view in views.flat_map(|view| self.capture.witnesses(view, WITNESSES).into_iter().chain([view])) {
            let photo = self.photos.entry(view).or_insert_with(|| before.remove(&view).unwrap_or_default());
            let (photo, capture) = (Arc::downgrade(photo), Arc::clone(&self.capture));
            // A modeler who browses on has dropped the photo before its turn comes.
            rayon::spawn(move || {
                photo
                    .upgrade()
                    .iter()
                    .for_each(|photo| _ = photo.get_or_init(|| capture.grey_photo(view).ok()))
            });
        }
    }

    pub fn sparse_points(&self, view: usize) -> impl Iterator<Item = DVec3> {
        self.capture.points_seen(view)
    }

    /// The surface that an attended view shows where `guess` is.
    pub fn surface(&self, view: usize, guess: DVec3) -> Result<DVec3, Doubt> {
        let witness = |view: usize| {
            let grey = self.photos.get(&view)?.get_or_init(|| self.capture.grey_photo(view).ok()).as_ref()?;
            Some(Witness { camera: &self.capture.views[view].camera, grey })
        };
        let others: Vec<Witness> =
            self.capture.witnesses(view, WITNESSES).into_iter().filter_map(witness).collect();
        let reference = witness(view).ok_or(Doubt::Blank)?;
        let sweep = Sweep {
            reference,
            others: &others,
            nearest: 0.4 * self.capture.depths(view).near,
            up: self.capture.up,
        };
        sweep.point_at(reference.camera.sees(guess).ok_or(Doubt::Blank)?)
    }
}
