//! Reading and writing lens files.

use std::path::Path;

use glam::dvec2;

use super::foreign;
use crate::calibration::{Error, stored};
use crate::formats::{Malformed, file};
use crate::geometry::{Distortion, Lens};

pub(crate) fn check(lens: &Lens) -> Result<(), Malformed> {
    let is_sound = lens.size.min_element() > 0
        && lens.focal.min_element() > 0.0
        && lens.project(dvec2(0.1, 0.1)).is_finite()
        && lens.distortion != Distortion::Equirectangular;
    if is_sound {
        Ok(())
    } else {
        Err(Malformed::new(
            "a lens needs a size, positive focal lengths and finite terms, and cannot be a panorama",
        ))
    }
}

/// Reads a lens in our TOML or JSON, in the YAML, XML or JSON of OpenCV, or in the YAML of ROS or Kalibr.
///
/// Where a file of Kalibr's has several cameras, a path such as `camchain.yaml#cam1` chooses one.
pub fn read_lens(path: &Path) -> Result<Lens, Error> {
    let chosen = path.to_str().and_then(|path| path.rsplit_once('#')).filter(|_| !path.exists());
    let (path, camera) = chosen.map_or((path, None), |(path, camera)| (Path::new(path), Some(camera)));
    let parse = |text: &str| match foreign::parse(text, camera)? {
        Some(lens) => Ok(lens),
        None => stored::parse(text).map_err(|cause| {
            Malformed(format!(
                "{cause}; lenses are read from our own files, and from OpenCV's, ROS's and Kalibr's"
            ))
        }),
    };
    Ok(file::parse_text(path, |text| parse(text).and_then(|lens| check(&lens).map(|()| lens)))?)
}

/// Writes a lens atomically: as OpenCV's YAML or as JSON if the name ends so, and otherwise as TOML.
pub fn write_lens(path: &Path, lens: &Lens) -> Result<(), Error> {
    Ok(match file::extension(path).as_str() {
        "yml" | "yaml" => file::replace(path, |out| {
            let yaml =
                to_yaml(lens).ok_or_else(|| std::io::Error::other("OpenCV has no such lens; write TOML"))?;
            out.write_all(yaml.as_bytes())
        }),
        _ => stored::write(path, "A lens, in pixels. The centre of the top-left pixel is (0.5, 0.5).", lens),
    }?)
}

fn to_yaml(lens: &Lens) -> Option<String> {
    let matrix = |name: &str, columns: usize, data: &[f64]| {
        let entries: Vec<String> = data.iter().map(|entry| format!("{entry:?}")).collect();
        format!(
            "{name}: !!opencv-matrix\n   rows: {}\n   cols: {columns}\n   dt: d\n   data: [ {} ]\n",
            data.len() / columns,
            entries.join(", ")
        )
    };
    let (terms, is_fisheye) = match lens.distortion {
        Distortion::ThinPrism { .. } | Distortion::Equirectangular => return None,
        Distortion::None => (vec![0.0; 5], false),
        Distortion::Brown { radial: [k1, k2, k3, 0.0, 0.0, 0.0], tangential: [p1, p2] } => {
            (vec![k1, k2, p1, p2, k3], false)
        }
        Distortion::Brown { radial: [k1, k2, k3, k4, k5, k6], tangential: [p1, p2] } => {
            (vec![k1, k2, p1, p2, k3, k4, k5, k6], false)
        }
        Distortion::Fisheye { radial } => (radial.to_vec(), true),
    };
    let focal = lens.focal;
    let centre = lens.principal - 0.5;
    let head = format!(
        "%YAML:1.0\n---\nimage_width: {}\nimage_height: {}\nfisheye_model: {}\n",
        lens.size.x,
        lens.size.y,
        u8::from(is_fisheye)
    );
    Some(
        head + &matrix("camera_matrix", 3, &[focal.x, 0.0, centre.x, 0.0, focal.y, centre.y, 0.0, 0.0, 1.0])
            + &matrix("distortion_coefficients", 1, &terms),
    )
}

#[cfg(test)]
mod tests {
    use glam::UVec2;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn yaml_keeps_every_term_and_damage_never_panics(radial in prop::array::uniform6(-1.0..1.0), seed: u64) {
            let distortion = Distortion::Brown { radial, tangential: [1e-7, -0.002] };
            let lens = Lens { distortion, ..Lens::pinhole(UVec2::new(640, 480), 533.1) };
            prop_assert_eq!(foreign::parse(&to_yaml(&lens).unwrap().replace('\n', "\r\n"), None), Ok(Some(lens)));
            let damaged = damaged(to_yaml(&lens).unwrap().as_bytes(), seed);
            let _ = foreign::parse(&String::from_utf8_lossy(&damaged), None);
        }
    }
}
