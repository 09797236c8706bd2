//! COLMAP's camera models as [`Lens`]es.

use glam::{DVec2, UVec2};

use crate::geometry::{Distortion, Lens};

/// A model's id, its name, and the meaning of each parameter.
pub(super) struct Model(i32, pub &'static str, &'static str);

const MODELS: [Model; 10] = [
    Model(0, "SIMPLE_PINHOLE", "f cx cy"),
    Model(1, "PINHOLE", "fx fy cx cy"),
    Model(2, "SIMPLE_RADIAL", "f cx cy k1"),
    Model(3, "RADIAL", "f cx cy k1 k2"),
    Model(4, "OPENCV", "fx fy cx cy k1 k2 p1 p2"),
    Model(5, "OPENCV_FISHEYE", "fx fy cx cy k1 k2 k3 k4"),
    Model(6, "FULL_OPENCV", "fx fy cx cy k1 k2 p1 p2 k3 k4 k5 k6"),
    Model(8, "SIMPLE_RADIAL_FISHEYE", "f cx cy k1"),
    Model(9, "RADIAL_FISHEYE", "f cx cy k1 k2"),
    Model(15, "FISHEYE", "fx fy cx cy"),
];

/// The longest side of a photo, in pixels.
const LONGEST_SIDE: u64 = 1 << 16;

fn unsupported(model: impl std::fmt::Display) -> String {
    format!("camera model {model} is not supported; `colmap image_undistorter` turns it into PINHOLE")
}

impl Model {
    pub fn with_id(id: i32) -> Result<&'static Self, String> {
        MODELS.iter().find(|model| model.0 == id).ok_or_else(|| unsupported(id))
    }

    pub fn named(name: &str) -> Result<&'static Self, String> {
        let found = MODELS.iter().find(|model| model.1.eq_ignore_ascii_case(name));
        found.ok_or_else(|| unsupported(crate::formats::text::excerpt(name)))
    }

    pub fn parameter_count(&self) -> usize {
        self.2.split(' ').count()
    }

    pub fn lens(&self, [width, height]: [u64; 2], parameters: &[f64]) -> Result<Lens, String> {
        if parameters.len() != self.parameter_count() {
            return Err(format!(
                "{} takes the parameters {}, but {} are given",
                self.1,
                self.2,
                parameters.len()
            ));
        }
        if ![width, height].iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
            return Err(format!(
                "a photo of {width}×{height} pixels is outside the limits of 1 to {LONGEST_SIDE}"
            ));
        }
        let get = |name: &str| self.2.split(' ').position(|p| p == name).map_or(0.0, |i| parameters[i]);
        let focal = DVec2::from(["fx", "fy"].map(get)) + get("f");
        if !parameters.iter().all(|p| p.is_finite()) || focal.min_element() <= 0.0 {
            return Err("the focal length must be positive and every parameter finite".into());
        }
        let (radial, tangential) = (["k1", "k2", "k3", "k4", "k5", "k6"].map(get), ["p1", "p2"].map(get));
        let distortion = if self.1.ends_with("FISHEYE") {
            Distortion::Fisheye { radial: ["k1", "k2", "k3", "k4"].map(get) }
        } else if radial == [0.0; 6] && tangential == [0.0; 2] {
            Distortion::None
        } else {
            Distortion::Brown { radial, tangential }
        };
        let size = UVec2::new(width as u32, height as u32);
        Ok(Lens { size, focal, principal: ["cx", "cy"].map(get).into(), distortion })
    }
}

/// A model's name and parameters that give back `lens` exactly.
pub(super) fn describe(lens: &Lens) -> (&'static str, Vec<f64>) {
    let (name, terms) = match lens.distortion {
        Distortion::None => ("PINHOLE", vec![]),
        Distortion::Brown { radial: [k1, k2, 0.0, 0.0, 0.0, 0.0], tangential: [p1, p2] } => {
            ("OPENCV", vec![k1, k2, p1, p2])
        }
        Distortion::Brown { radial: [k1, k2, k3, k4, k5, k6], tangential: [p1, p2] } => {
            ("FULL_OPENCV", vec![k1, k2, p1, p2, k3, k4, k5, k6])
        }
        Distortion::Fisheye { radial } => ("OPENCV_FISHEYE", radial.to_vec()),
    };
    (name, [&lens.focal.to_array()[..], &lens.principal.to_array(), &terms].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pixels at which pycolmap 4.2.1 puts the point (0.6, -0.4, 2).
    #[test]
    fn every_model_projects_as_colmap_does() {
        let long = [800.0, 810.0, 400.0, 300.0, -0.1, 0.05, 0.003, -0.002, 0.01, 0.02, -0.004, 0.005];
        let short = [800.0, 400.0, 300.0, -0.1, 0.05];
        let expected = [
            [640.0, 140.0],
            [640.0, 138.0],
            [636.88, 142.08],
            [637.0828, 141.9448],
            [636.2988, 140.67381],
            [627.750685, 146.268287],
            [635.702596, 141.076247],
            [627.584441, 148.277039],
            [627.749593, 148.166938],
            [630.342761, 144.518637],
        ];
        for (model, expected) in MODELS.iter().zip(expected) {
            let parameters = if model.2.starts_with("fx") { &long[..] } else { &short[..] };
            let lens = model.lens([800, 600], &parameters[..model.parameter_count()]).unwrap();
            assert!(lens.project(DVec2::new(0.3, -0.2)).distance(expected.into()) < 2e-6, "{}", model.1);
            let (name, parameters) = describe(&lens);
            assert_eq!(Model::named(name).unwrap().lens([800, 600], &parameters), Ok(lens));
        }
    }
}
