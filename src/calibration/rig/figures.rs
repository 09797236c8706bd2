//! A solution in words and figures.

use glam::DVec3;

use super::result::UNDETERMINED_MM;
use super::{Deviations, ErrorStats, HeldOut, RigCalibration, RigSolution};
use crate::tracking::PanTiltRoll;

/// A label and its figure.
pub(super) type Figure = (&'static str, String);

/// With so many decimals, or as many more as keep a small value from showing as zero.
pub(super) fn visibly(value: f64, decimals: usize) -> String {
    let needed = (-(value.abs() / 0.95).log10().floor()).clamp(0.0, 9.0) as usize;
    format!("{value:.0$}", decimals.max(needed))
}

fn each_visibly(values: DVec3, decimals: usize) -> String {
    format!("[{}]", values.to_array().map(|value| visibly(value, decimals)).join(", "))
}

impl HeldOut {
    pub(super) fn figures(&self) -> [Figure; 3] {
        let spread = |errors: ErrorStats, unit: &str| {
            format!("median {}{unit}, RMS {}{unit}", visibly(errors.median, 3), visibly(errors.rms, 3))
        };
        let pixels = self.reprojection_px.map(|pixels| spread(pixels, " px"));
        [
            ("held-out rotation", spread(self.rotation_deg, "°")),
            ("held-out position", spread(self.position_mm, " mm")),
            ("held-out pixels", pixels.unwrap_or("unknown without a lens (--lens)".into())),
        ]
    }
}

impl RigSolution {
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
        if shift > UNDETERMINED_MM {
            return format!("{opening}. The camera's position on the rig is undetermined.");
        }
        format!(
            "{opening}. The camera's place on the rig is known to {}° and {} mm (two standard deviations).",
            visibly(turn, 3),
            visibly(shift, 1)
        )
    }

    /// The figures, as labelled lines of text.
    pub fn figures(&self) -> Vec<(&'static str, String)> {
        let RigCalibration { rig_from_camera: camera, scale, time_offset_s, .. } = &self.calibration;
        let deviations = &self.standard_deviations;
        let PanTiltRoll { pan, tilt, roll } = PanTiltRoll::of_camera(camera.rotation, self.inputs.up);
        let scale = match self.fitted_scale {
            _ if deviations.scale > 0.0 => {
                format!("{scale:.6} ± {} m a scene unit", visibly(deviations.scale, 6))
            }
            Some(fitted) => format!(
                "1 (given); the poses alone give {:.4} ± {}",
                fitted.value,
                visibly(fitted.deviation, 4)
            ),
            None => "1 (given)".into(),
        };
        let mut figures = vec![
            (
                "camera position",
                format!("{:.1} ± {} mm", camera.translation * 1e3, each_visibly(deviations.position_mm, 1)),
            ),
            (
                "camera rotation",
                format!("{:.5} (xyzw) ± {}°", camera.rotation, each_visibly(deviations.rotation_deg, 3)),
            ),
            ("pan, tilt, roll", format!("{pan:.2}°, {tilt:.2}°, {roll:.2}° on the rig")),
            ("scale", scale),
        ];
        if self.is_timed {
            let margin = Some(deviations.time_offset_ms).filter(|&margin| margin > 0.0);
            let margin = margin.map_or("(given)".into(), |margin| format!("± {} ms", visibly(margin, 2)));
            figures.push(("time offset", format!("{time_offset_s:.4} s {margin}")));
            figures.extend(
                self.inputs.offset_by_timecode.map(|offset| ("by timecode", format!("{offset:.4} s"))),
            );
        }
        figures.extend(self.clock_drift_ppm.map(|drift| {
            (
                "clock drift",
                format!("{drift:.0} ± {} parts per million", visibly(deviations.clock_drift_ppm, 0)),
            )
        }));
        figures.push(("poses", format!("{} paired, of which outliers: {}", self.poses, self.outliers.len())));
        figures.extend(self.held_out.iter().flat_map(HeldOut::figures));
        figures
    }
}
