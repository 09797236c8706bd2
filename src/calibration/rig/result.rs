//! The answer, with all that says how far to trust it.

use glam::DVec3;
use serde::Serialize;

use super::model::{Pair, Problem};
use super::refine::Fit;
use super::validation::held_out;
use super::{HeldOut, RigCalibration, clock, diagnosis};
use crate::geometry::Lens;

/// A pose whose squared error in standard deviations passes this is an outlier. Six normal deviates never do.
const OUTLIER: f64 = 100.0;

/// One standard deviation of each unknown; 0 for one that was given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Deviations {
    /// Of `rig_from_camera`, about the camera's axes.
    pub rotation_deg: DVec3,
    /// Of `rig_from_camera`, along the rig's axes.
    pub position_mm: DVec3,
    /// Of the scale, in its own units.
    pub scale: f64,
    /// Of the clocks' offset.
    pub time_offset_ms: f64,
}

/// One pair of poses, for the report.
#[derive(Clone, Debug)]
pub(super) struct Sample {
    pub time: f64,
    /// The camera's centre in the tracker's frame, by the rig's account and by its own.
    pub centres: [DVec3; 2],
    /// Degrees and millimetres.
    pub errors: [f64; 2],
    pub is_outlier: bool,
}

/// A rig calibration and its credentials. It serializes as the output of `calibrate rig --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RigSolution {
    /// The answer.
    #[serde(flatten)]
    pub calibration: RigCalibration,
    /// How firmly the measurements hold it.
    pub standard_deviations: Deviations,
    /// How well it predicts.
    pub held_out: Option<HeldOut>,
    /// How many poses were paired.
    pub poses: usize,
    /// The names of those that it does not explain, and that had next to no say.
    pub outliers: Vec<String>,
    /// What to do differently.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(super) samples: Vec<Sample>,
    #[serde(skip)]
    pub(super) clock: Option<clock::Search>,
    #[serde(skip)]
    pub(super) is_timed: bool,
}

impl RigSolution {
    /// Nothing unless every figure is finite.
    pub(super) fn new(
        problem: &Problem,
        fit: &Fit,
        clock: Option<clock::Search>,
        body: Option<String>,
        lens: Option<Lens>,
    ) -> Option<Self> {
        let model = &fit.model;
        let pairs: Vec<Pair> = problem.pairs(model.offset).collect();
        let sample = |pair: &Pair| {
            let [turn, shift] = model.error(pair);
            Sample {
                time: pair.sample.time - problem.samples[0].time,
                centres: [
                    pair.tracker_from_rig * model.rig_from_camera.translation,
                    model.filmed(pair.sample.scene_from_camera).translation,
                ],
                errors: [turn.length().to_degrees(), shift.length() * 1e3],
                is_outlier: fit.noise.mahalanobis_squared(model, pair) > OUTLIER,
            }
        };
        let samples: Vec<Sample> = pairs.iter().map(sample).collect();
        let names_where = |test: &dyn Fn(&Sample) -> bool| -> Vec<String> {
            pairs
                .iter()
                .zip(&samples)
                .filter(|(_, sample)| test(sample))
                .map(|(pair, _)| pair.sample.name.clone())
                .collect()
        };

        let sound: Vec<Pair> = pairs
            .iter()
            .zip(&samples)
            .filter(|(_, sample)| !sample.is_outlier)
            .map(|(pair, _)| *pair)
            .collect();
        let mut warnings =
            diagnosis::warnings(problem, fit, Some(&sound[..]).filter(|sound| sound.len() >= 3)?);
        // Half a turn about the scene's z, the board's normal, as opposed to just any gross error.
        let is_flipped = |pair: &&Pair| {
            (pair.sample.scene_from_camera.rotation * model.error(pair)[0]).z.abs() > 172f64.to_radians()
        };
        let flipped: Vec<&str> =
            pairs.iter().filter(is_flipped).map(|pair| pair.sample.name.as_str()).collect();
        if !flipped.is_empty() && 4 * flipped.len() >= names_where(&|sample| sample.errors[0] > 20.0).len() {
            let more =
                if flipped.len() > 5 { format!(" and {} more", flipped.len() - 5) } else { String::new() };
            warnings.push(format!(
                "the board is flipped by half a turn in {}{more}, which had no say; a ChArUco board \
                 cannot flip",
                flipped[..flipped.len().min(5)].join(", ")
            ));
        }
        let rival = clock.as_ref().and_then(|clock| clock.rival);
        warnings.extend(rival.map(|rival| {
            format!(
                "the motion repeats, and a time offset of {rival:.3} s fits about as well; add irregular \
                 motion, or give --time-offset"
            )
        }));

        let deviations = fit.covariance.diagonal().map(f64::sqrt);
        let three = |start: usize| DVec3::from_slice(&deviations.as_slice()[start..]);
        let numbers = [model.rig_from_camera.rows(), model.tracker_from_scene.rows()];
        let is_finite = numbers
            .as_flattened()
            .as_flattened()
            .iter()
            .chain(&deviations)
            .chain([&model.scale, &model.offset])
            .all(|number| number.is_finite());
        is_finite.then(|| Self {
            calibration: RigCalibration {
                body,
                rig_from_camera: model.rig_from_camera,
                tracker_from_scene: model.tracker_from_scene,
                scale: model.scale,
                time_offset_s: model.offset,
                lens,
            },
            standard_deviations: Deviations {
                rotation_deg: three(0).map(f64::to_degrees),
                position_mm: three(3) * 1e3,
                scale: if problem.finds_scale { deviations[12] * model.scale } else { 0.0 },
                time_offset_ms: if problem.finds_offset { deviations[13] * 1e3 } else { 0.0 },
            },
            held_out: held_out(problem, model, lens),
            poses: pairs.len(),
            outliers: names_where(&|sample| sample.is_outlier),
            warnings,
            samples: samples.clone(),
            clock,
            is_timed: problem.path().is_some(),
        })
    }

    /// Two standard deviations of the camera's place on the rig, in degrees and millimetres.
    fn margins(&self) -> (f64, f64) {
        let Deviations { rotation_deg, position_mm, .. } = self.standard_deviations;
        (2.0 * rotation_deg.max_element(), 2.0 * position_mm.max_element())
    }

    /// What speaks against using it, or else what speaks for it.
    pub(super) fn judgement(&self) -> Result<&'static str, &'static str> {
        let (turn, shift) = self.margins();
        match self.held_out.and_then(|errors| errors.reprojection_px) {
            _ if !self.warnings.is_empty() => Err("Read the warnings before you use it"),
            Some(pixels) if pixels.median <= 1.0 => Ok("Good: unseen poses reproject within a pixel"),
            Some(_) => Err("Usable, but unseen poses reproject more than a pixel off"),
            None if turn > 0.5 || shift > 10.0 => {
                Err("Usable, but loose; more poses and wider turns would tighten it")
            }
            None => Ok("Good"),
        }
    }

    /// One plain sentence on whether to use it.
    pub fn verdict(&self) -> String {
        let (Ok(opening) | Err(opening)) = self.judgement();
        let (turn, shift) = self.margins();
        format!(
            "{opening}. The camera's place on the rig is known to {turn:.3}° and {shift:.1} mm (two \
             standard deviations)."
        )
    }

    /// The figures, as labelled lines of text.
    pub fn figures(&self) -> Vec<(&'static str, String)> {
        let RigCalibration { rig_from_camera: camera, scale, time_offset_s, .. } = &self.calibration;
        let deviations = &self.standard_deviations;
        let spread = |errors: super::ErrorStats, unit: &str| {
            format!("median {:.3}{unit}, RMS {:.3}{unit}", errors.median, errors.rms)
        };
        let mut figures = vec![
            (
                "camera position",
                format!("{:.1} ± {:.1} mm", camera.translation * 1e3, deviations.position_mm),
            ),
            ("camera rotation", format!("{:.5} (xyzw) ± {:.3}°", camera.rotation, deviations.rotation_deg)),
            (
                "scale",
                if deviations.scale > 0.0 {
                    format!("{scale:.6} ± {:.6} m a scene unit", deviations.scale)
                } else {
                    "1 (given)".into()
                },
            ),
        ];
        figures.extend(
            self.is_timed.then(|| {
                ("time offset", format!("{time_offset_s:.4} s ± {:.2} ms", deviations.time_offset_ms))
            }),
        );
        figures.push(("poses", format!("{} paired, of which outliers: {}", self.poses, self.outliers.len())));
        if let Some(errors) = self.held_out {
            figures.extend([
                ("held-out rotation", spread(errors.rotation_deg, "°")),
                ("held-out position", spread(errors.position_mm, " mm")),
            ]);
            figures.push((
                "held-out pixels",
                errors
                    .reprojection_px
                    .map_or("unknown without a lens (--lens)".into(), |pixels| spread(pixels, " px")),
            ));
        }
        figures
    }
}
