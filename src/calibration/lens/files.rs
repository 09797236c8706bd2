//! Lens files: ours, and OpenCV's YAML, whose first pixel is centred on 0 and not on 0.5.

use std::path::Path;

use glam::{UVec2, dvec2};
use yaml_rust2::{Yaml, YamlLoader};

use crate::calibration::{Error, stored};
use crate::formats::{Malformed, file, text};
use crate::geometry::{Distortion, Lens};

const LARGEST_YAML: usize = 4 << 20;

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

/// Reads a lens in our TOML or JSON, or in the YAML of OpenCV or ROS.
pub fn read_lens(path: &Path) -> Result<Lens, Error> {
    let parse =
        |text: &str| if text.contains("camera_matrix") { from_yaml(text) } else { stored::parse(text) };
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

fn from_yaml(text: &str) -> Result<Lens, Malformed> {
    // Aliases can make a small file expand without bound, and OpenCV writes none.
    if text.len() > LARGEST_YAML || text.contains('*') && text.contains('&') {
        return Err(Malformed::new("a lens's YAML may be at most 4 MiB, and may have no aliases"));
    }
    // OpenCV's first line, `%YAML:1.0`, is not YAML.
    let lines: Vec<&str> =
        text::lines(text).map(|(_, line)| if line.starts_with('%') { "" } else { line }).collect();
    let documents = YamlLoader::load_from_str(&lines.join("\n")).map_err(Malformed::new)?;
    let root = documents.first().unwrap_or(&Yaml::BadValue);
    let lacks = |key: &str| Malformed(format!("it has no readable `{key}`"));
    let numbers = |key: &str| {
        let entries = root[key]["data"]
            .as_vec()
            .map(|data| data.iter().map(|entry| entry.as_f64().or(entry.as_i64().map(|whole| whole as f64))));
        entries.and_then(Iterator::collect::<Option<Vec<f64>>>).ok_or_else(|| lacks(key))
    };
    let side = |key: &str| root[key].as_i64().and_then(|side| side.try_into().ok()).ok_or_else(|| lacks(key));
    let [fx, _, cx, _, fy, cy, _, _, _] = numbers("camera_matrix")?[..] else {
        return Err(lacks("camera_matrix"));
    };
    let terms = numbers("distortion_coefficients")?;
    if terms.iter().skip(8).any(|&term| term != 0.0) {
        return Err(Malformed::new("thin-prism and tilt terms are not supported"));
    }
    let term = |index: usize| terms.get(index).copied().unwrap_or(0.0);
    let is_fisheye =
        root["fisheye_model"].as_i64() == Some(1) || root["distortion_model"].as_str() == Some("equidistant");
    let distortion = if is_fisheye {
        Distortion::Fisheye { radial: [0, 1, 2, 3].map(term) }
    } else {
        Distortion::Brown { radial: [0, 1, 4, 5, 6, 7].map(term), tangential: [2, 3].map(term) }
    };
    Ok(Lens {
        size: UVec2::new(side("image_width")?, side("image_height")?),
        focal: dvec2(fx, fy),
        principal: dvec2(cx, cy) + 0.5,
        distortion,
    })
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
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn yaml_keeps_every_term_and_damage_never_panics(radial in prop::array::uniform6(-1.0..1.0), seed: u64) {
            let distortion = Distortion::Brown { radial, tangential: [1e-7, -0.002] };
            let lens = Lens { distortion, ..Lens::pinhole(UVec2::new(640, 480), 533.1) };
            prop_assert_eq!(from_yaml(&to_yaml(&lens).unwrap().replace('\n', "\r\n")), Ok(lens));
            let _ = from_yaml(&String::from_utf8_lossy(&damaged(to_yaml(&lens).unwrap().as_bytes(), seed)));
        }
    }
}
