//! COLMAP's camera models as [`Lens`]es. Five of the rarer ones are imitated, and the rest are exact.

use glam::{DVec2, UVec2};

use crate::geometry::{Distortion, Lens};

/// A model's id, its name, and the meaning of each parameter.
pub(super) struct CameraModel(i32, pub &'static str, &'static str);

const MODELS: [CameraModel; 18] = [
    CameraModel(0, "SIMPLE_PINHOLE", "f cx cy"),
    CameraModel(1, "PINHOLE", "fx fy cx cy"),
    CameraModel(2, "SIMPLE_RADIAL", "f cx cy k1"),
    CameraModel(3, "RADIAL", "f cx cy k1 k2"),
    CameraModel(4, "OPENCV", "fx fy cx cy k1 k2 p1 p2"),
    CameraModel(5, "OPENCV_FISHEYE", "fx fy cx cy k1 k2 k3 k4"),
    CameraModel(6, "FULL_OPENCV", "fx fy cx cy k1 k2 p1 p2 k3 k4 k5 k6"),
    CameraModel(7, "FOV", "fx fy cx cy omega"),
    CameraModel(8, "SIMPLE_RADIAL_FISHEYE", "f cx cy k1"),
    CameraModel(9, "RADIAL_FISHEYE", "f cx cy k1 k2"),
    CameraModel(10, "THIN_PRISM_FISHEYE", "fx fy cx cy k1 k2 p1 p2 k3 k4 sx1 sy1"),
    CameraModel(11, "RAD_TAN_THIN_PRISM_FISHEYE", "fx fy cx cy k1 k2 k3 k4 k5 k6 p2 p1 sx1 sx2 sy1 sy2"),
    CameraModel(12, "SIMPLE_DIVISION", "f cx cy k1"),
    CameraModel(13, "DIVISION", "fx fy cx cy k1"),
    CameraModel(14, "SIMPLE_FISHEYE", "f cx cy"),
    CameraModel(15, "FISHEYE", "fx fy cx cy"),
    CameraModel(16, "EUCM", "fx fy cx cy alpha beta"),
    CameraModel(17, "EQUIRECTANGULAR", "w h"),
];

fn unsupported(model: impl std::fmt::Display) -> String {
    format!("camera model {model} is not known; `colmap image_undistorter` turns it into PINHOLE")
}

impl CameraModel {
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
        let size = UVec2::from([width, height].map(|side| side.try_into().unwrap_or(u32::MAX)));
        let get = |name: &str| self.2.split(' ').position(|p| p == name).map_or(0.0, |i| parameters[i]);
        let focal = DVec2::from(["fx", "fy"].map(get)) + get("f");
        let pinhole =
            Lens { size, focal, principal: ["cx", "cy"].map(get).into(), distortion: Distortion::None };
        let radial = ["k1", "k2", "k3", "k4", "k5", "k6"].map(get);
        let tangential = ["p1", "p2"].map(get);
        let angular = ["k1", "k2", "k3", "k4"].map(get);
        let prism = ["sx1", "sy1"].map(get);
        let [omega, alpha, beta] = ["omega", "alpha", "beta"].map(get);
        let radially = |factor: &dyn Fn(f64) -> f64| {
            pinhole.checked()?.imitating(|normalized| normalized * factor(normalized.length()))
        };
        let with = |distortion| Lens { distortion, ..pinhole }.checked();
        match self.1 {
            "EQUIRECTANGULAR" => Lens::panorama(size).checked(),
            "FOV" if omega != 0.0 => radially(&|r| (2.0 * r * (omega / 2.0).tan()).atan() / (r * omega)),
            "DIVISION" | "SIMPLE_DIVISION" => {
                radially(&|r| 2.0 / (1.0 + (1.0 - 4.0 * radial[0] * r * r).sqrt()))
            }
            "EUCM" => radially(&|r| (alpha * (beta * r * r + 1.0).sqrt() + 1.0 - alpha).recip()),
            "RAD_TAN_THIN_PRISM_FISHEYE" => pinhole.checked()?.imitating(|normalized| {
                let angle = normalized.length().atan();
                let arc = normalized.normalize()
                    * angle
                    * (1.0 + radial.iter().rev().fold(0.0, |sum, k| (sum + k) * angle * angle));
                let s = arc.length_squared();
                let steeper = DVec2::from(["sx2", "sy2"].map(get));
                Distortion::brown([0.0; 3], tangential).apply(arc) + (DVec2::from(prism) + steeper * s) * s
            }),
            "THIN_PRISM_FISHEYE" => with(Distortion::ThinPrism { radial: angular, tangential, prism }),
            name if name.ends_with("FISHEYE") => with(Distortion::Fisheye { radial: angular }),
            _ if (radial, tangential) == Default::default() => with(Distortion::None),
            _ => with(Distortion::Brown { radial, tangential }),
        }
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
        Distortion::ThinPrism { radial: [k1, k2, k3, k4], tangential: [p1, p2], prism: [x, y] } => {
            ("THIN_PRISM_FISHEYE", vec![k1, k2, p1, p2, k3, k4, x, y])
        }
        Distortion::Equirectangular => return ("EQUIRECTANGULAR", lens.size.as_dvec2().to_array().into()),
    };
    (name, [&lens.focal.to_array()[..], &lens.principal.to_array(), &terms].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pixels at which pycolmap 4.2.1 puts the point (0.6, -0.4, 2).
    #[test]
    fn every_model_projects_as_colmap_does() {
        let long = [
            800.0, 810.0, 400.0, 300.0, -0.1, 0.05, 0.003, -0.002, 0.01, 0.02, -0.004, 0.005, 0.001, -0.003,
            0.002, 0.004,
        ];
        let expected = [
            [640.0, 140.0],
            [640.0, 138.0],
            [636.88, 142.08],
            [637.0828, 141.9448],
            [636.2988, 140.67381],
            [627.750685, 146.268287],
            [635.702596, 141.076247],
            [647.907803, 132.662233],
            [627.584441, 148.277039],
            [627.749593, 148.166938],
            [626.649125, 147.399825],
            [626.485941, 147.618320],
            [636.958576, 142.027616],
            [636.958576, 140.052961],
            [630.342761, 146.438160],
            [630.342761, 144.518637],
            [630.444156, 144.450194],
            [1092.773579, 439.752777],
        ];
        for (model, expected) in MODELS.iter().zip(expected) {
            let parameters = match model.0 {
                7 => &[800.0, 810.0, 400.0, 300.0, 0.9][..],
                16 => &[800.0, 810.0, 400.0, 300.0, 0.6, 1.1],
                _ if model.2.starts_with("fx") => &long,
                _ => &[800.0, 400.0, 300.0, -0.1, 0.05],
            };
            let size = if model.0 == 17 { [2000, 1000] } else { [800, 600] };
            let lens = model.lens(size, &parameters[..model.parameter_count()]).unwrap();
            let residual = lens.project(DVec2::new(0.3, -0.2)).distance(expected.into());
            let allowed = match model.0 {
                11 => 0.1,
                7 | 12 | 13 | 16 => 0.01,
                _ => 2e-6,
            };
            assert!(residual < allowed, "{}: {residual}", model.1);
            let (name, parameters) = describe(&lens);
            assert_eq!(CameraModel::named(name).unwrap().lens(size, &parameters), Ok(lens));
        }
    }
}
