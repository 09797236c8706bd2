//! How well each marker and body of a take was tracked.

use std::sync::Arc;

use glam::DVec3;
use indexmap::IndexMap;
use serde::Serialize;

use super::Frame;
use super::bodies::{Scatter, UnposedBodies};
use crate::geometry::{Rigid, median};

/// The figures of a take. It serializes as `track report --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Quality {
    /// How many frames it has.
    pub frames: usize,
    /// Frames that never came, by the gaps in their numbers.
    pub dropped: u64,
    /// From the first frame to the last.
    pub duration_s: Option<f64>,
    /// In the order in which they appear.
    pub bodies: Vec<TrackQuality>,
    /// The labelled ones.
    pub markers: Vec<TrackQuality>,
    /// The mean count of unlabelled markers in a frame.
    pub unlabeled: f64,
    /// What is likely set up wrongly.
    pub hints: Vec<String>,
}

/// The figures of one marker or body.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct TrackQuality {
    /// As the source has it.
    pub name: Arc<str>,
    /// The frames in which it was seen.
    pub seen: usize,
    /// Those of them in which it had exactly its last pose. They have no say in the jitter.
    pub repeated: usize,
    /// The runs of frames in which it was not.
    pub gaps: usize,
    /// The frames in the longest of those.
    pub longest_gap: usize,
    /// The number of that gap's first frame.
    pub longest_gap_at: Option<i64>,
    /// The root mean square of the noise in its position, from third differences, which smooth motion hardly has.
    pub jitter_m: Option<f64>,
    /// The root mean square of the noise in a body's rotation.
    pub jitter_deg: Option<f64>,
    /// For a body, the median of its residuals. For a marker, the RMS distance from its mean place on its body.
    pub residual_m: Option<f64>,
    /// The largest of a body's residuals.
    pub largest_residual_m: Option<f64>,
}

#[derive(Default)]
struct Track {
    quality: TrackQuality,
    /// The count of frames when it was last seen.
    last_seen: usize,
    /// Its last poses, in frames that follow each other.
    recent: Vec<Rigid>,
    position_noise: Vec<f32>,
    rotation_noise: Vec<f32>,
    residuals: Vec<f32>,
    on_body: Scatter,
}

impl Track {
    /// Ends the gap, if there is one, that lasted until the frame of this index.
    fn end_gap(&mut self, index: usize, numbers: &[i64]) {
        let length = index - self.last_seen;
        self.quality.gaps += usize::from(length > 0);
        if length > self.quality.longest_gap {
            self.quality.longest_gap = length;
            self.quality.longest_gap_at = Some(numbers[self.last_seen]);
        }
    }

    /// `numbers` are those of the frames so far, with this one.
    fn see(&mut self, pose: Rigid, numbers: &[i64]) {
        let index = numbers.len() - 1;
        if self.last_seen > index {
            return;
        }
        if self.last_seen < index || index == 0 || numbers[index].wrapping_sub(numbers[index - 1]) != 1 {
            self.recent.clear();
        }
        self.end_gap(index, numbers);
        self.last_seen = index + 1;
        self.quality.seen += 1;
        if self.recent.last() == Some(&pose) {
            self.quality.repeated += 1;
            self.recent.clear();
        }
        self.recent.push(pose);
        if let Ok(poses) = <[Rigid; 4]>::try_from(&self.recent[..]) {
            let third_difference = |[a, b, c, d]: [DVec3; 4]| (d - 3.0 * c + 3.0 * b - a).length() as f32;
            let turn = |other: Rigid| {
                let turn = pose.rotation.inverse() * other.rotation;
                2.0 * turn.xyz() * turn.w.signum()
            };
            self.position_noise.push(third_difference(poses.map(|pose| pose.translation)));
            self.rotation_noise.push(third_difference(poses.map(turn)));
            self.recent.remove(0);
        }
    }

    fn finish(mut self, name: Arc<str>, numbers: &[i64], is_body: bool) -> TrackQuality {
        /// A third difference has 20 times the variance of white noise, and a Gaussian vector's median length is
        /// 0.888 of its root mean square.
        const MEDIAN_TO_NOISE: f64 = 1.0 / (4.472 * 0.888);
        self.end_gap(numbers.len(), numbers);
        let middle = |values: &[f32]| median(values.iter().copied().map(f64::from));
        let noise = |values| middle(values).map(|length| length * MEDIAN_TO_NOISE);
        TrackQuality {
            name,
            jitter_m: noise(&self.position_noise),
            jitter_deg: noise(&self.rotation_noise).filter(|_| is_body).map(f64::to_degrees),
            residual_m: middle(&self.residuals).or(self.on_body.deviation()),
            largest_residual_m: self.residuals.iter().copied().reduce(f32::max).map(f64::from),
            ..self.quality
        }
    }
}

/// Measures the [`Quality`] of frames as they come.
#[derive(Default)]
pub struct QualityMeter {
    numbers: Vec<i64>,
    first_time: Option<f64>,
    last_time: Option<f64>,
    unlabeled: usize,
    unposed: UnposedBodies,
    bodies: IndexMap<Arc<str>, Track>,
    markers: IndexMap<Arc<str>, Track>,
}

impl QualityMeter {
    /// Frames must come in order.
    pub fn observe(&mut self, frame: &Frame) {
        self.numbers.push(frame.number);
        self.first_time = self.first_time.or(frame.time);
        self.last_time = frame.time.or(self.last_time);
        self.unposed.observe(frame);
        self.unlabeled += frame.unlabeled.len();
        for body in &frame.bodies {
            let track = self.bodies.entry(body.name.clone()).or_default();
            body.pose.into_iter().for_each(|pose| track.see(pose, &self.numbers));
            track.residuals.extend(body.residual.map(|residual| residual as f32));
        }
        for marker in &frame.markers {
            let track = self.markers.entry(marker.name.clone()).or_default();
            let Some(position) = marker.position else { continue };
            track.see(Rigid { translation: position, ..Rigid::IDENTITY }, &self.numbers);
            let owner = frame.bodies.iter().find(|body| marker.name_on(&body.name).is_some());
            if let Some(pose) = owner.and_then(|body| body.pose) {
                track.on_body.add(pose.inverse() * position);
            }
        }
    }

    /// The figures of all the frames.
    pub fn finish(mut self) -> Quality {
        let numbers = &self.numbers;
        let finished = |tracks: IndexMap<Arc<str>, Track>, is_body| {
            tracks.into_iter().map(|(name, track)| track.finish(name, numbers, is_body)).collect()
        };
        let missed = numbers.array_windows().map(|[a, b]| b.saturating_sub(*a).max(1) as u64 - 1);
        let bodies: Vec<TrackQuality> = finished(self.bodies, true);
        let mut hints = self.unposed.hints(1);
        hints.extend(bodies.iter().filter(|body| 20 * body.repeated > body.seen).map(|body| {
            format!(
                "{} repeats its last pose exactly in {} of the frames that count as seen; some systems do so \
                 while a body is lost",
                body.name, body.repeated
            )
        }));
        Quality {
            frames: numbers.len(),
            dropped: missed.fold(0, u64::saturating_add),
            duration_s: self.last_time.zip(self.first_time).map(|(last, first)| last - first),
            bodies,
            markers: finished(self.markers, false),
            unlabeled: self.unlabeled as f64 / numbers.len().max(1) as f64,
            hints,
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::tracking::{Body, Marker};

    #[test]
    fn known_noise_and_gaps_are_found_under_motion() {
        let mut random = SmallRng::seed_from_u64(1);
        let mut gaussian = || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
        let mut meter = QualityMeter::default();
        for number in (1..=3000).filter(|&number| number != 2000) {
            let time = number as f64 / 100.0;
            let pose = Rigid::new(DQuat::from_rotation_z(time), DVec3::new((2.0 * time).sin(), time, 1.0));
            let noise = DVec3::new(gaussian(), gaussian(), gaussian()) * (3e-4 / 3f64.sqrt());
            let is_seen = !(500..530).contains(&number) && number < 2998;
            meter.observe(&Frame {
                bodies: vec![Body::new("Wand", Some(pose))],
                markers: vec![Marker::new("Wand:Tip", is_seen.then(|| pose * (0.1 * DVec3::X) + noise))],
                ..Frame::new(number, Some(100.0))
            });
        }
        let quality = meter.finish();
        let tip = &quality.markers[0];
        assert_eq!((quality.dropped, tip.gaps, tip.longest_gap, tip.longest_gap_at), (1, 2, 30, Some(500)));
        for figure in [tip.jitter_m, tip.residual_m] {
            assert!((figure.unwrap() / 3e-4 - 1.0).abs() < 0.06, "{figure:?}");
        }
        assert!(quality.bodies[0].jitter_m.unwrap() < 1e-5 && quality.bodies[0].jitter_deg.unwrap() < 1e-3);
    }
}
