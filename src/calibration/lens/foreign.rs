//! The lens files of OpenCV, ROS and Kalibr, whose first pixel is centred on 0 and not on 0.5.

use glam::{UVec2, dvec2};
use indexmap::IndexMap;
use yaml_rust2::{Yaml, YamlLoader};

use crate::formats::{Malformed, text, xml};
use crate::geometry::{Distortion, Lens};

const LARGEST: usize = 4 << 20;
/// The names that OpenCV's samples, ROS and the usual scripts give them.
const MATRIX: [&str; 5] = ["camera_matrix", "cameraMatrix", "intrinsic_matrix", "K", "mtx"];
const TERMS: [&str; 7] =
    ["distortion_coefficients", "distortion_coeffs", "distCoeffs", "dist_coeffs", "dist_coeff", "D", "dist"];
const SIZE: [&str; 3] = ["resolution", "image_size", "cameraResolution"];

/// The words under each key, whatever their nesting.
struct Keys(IndexMap<String, Vec<String>>);

fn plain(key: &str) -> String {
    key.replace('_', "").to_lowercase()
}

fn words_in(value: &Yaml) -> Vec<String> {
    match value {
        Yaml::Hash(_) => words_in(&value["data"]),
        Yaml::Array(items) => items.iter().flat_map(words_in).collect(),
        Yaml::Real(word) | Yaml::String(word) => vec![word.clone()],
        Yaml::Integer(number) => vec![number.to_string()],
        Yaml::Boolean(is_set) => vec![u8::from(*is_set).to_string()],
        _ => vec![],
    }
}

impl Keys {
    fn of_xml(text: &str) -> Result<Self, Malformed> {
        let entry = |node: roxmltree::Node| {
            let data = node.children().find(|child| child.has_tag_name("data")).unwrap_or(node);
            let words = data.text().unwrap_or_default().split_whitespace();
            (plain(node.tag_name().name()), words.map(|word| word.trim_matches('"').to_owned()).collect())
        };
        Ok(Self(
            xml::parse(text)?.root_element().children().filter(|node| node.is_element()).map(entry).collect(),
        ))
    }

    /// JSON is YAML too.
    fn of_yaml(text: &str, camera: Option<&str>) -> Result<Self, Malformed> {
        // Aliases can make a small file expand without bound, and none of these programs writes them.
        if text.contains('*') && text.contains('&') {
            return Err(Malformed::new("a lens's YAML may have no aliases"));
        }
        // OpenCV's first line, `%YAML:1.0`, is not YAML.
        let lines: Vec<&str> =
            text::lines(text).map(|(_, line)| if line.starts_with('%') { "" } else { line }).collect();
        let documents = YamlLoader::load_from_str(&lines.join("\n")).map_err(Malformed::new)?;
        let root = documents.first().unwrap_or(&Yaml::BadValue);
        let entries = |map: &'_ Yaml| -> Vec<(String, Yaml)> {
            let entries = map.as_hash().into_iter().flatten();
            entries.filter_map(|(key, value)| Some((key.as_str()?.to_owned(), value.clone()))).collect()
        };
        let mut cameras = entries(root);
        cameras.retain(|(_, value)| !value["intrinsics"].is_badvalue());
        let names = cameras.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
        let chosen = match (&cameras[..], camera) {
            ([], None) => root,
            ([(_, only)], None) => only,
            (_, camera) => {
                cameras.iter().find(|(name, _)| Some(name.as_str()) == camera).map(|(_, value)| value).ok_or(
                    Malformed(format!(
                        "it has the cameras [{names}]; choose one by adding # and its name to the path"
                    )),
                )?
            }
        };
        Ok(Self(entries(chosen).iter().map(|(key, value)| (plain(key), words_in(value))).collect()))
    }

    fn words(&self, names: &[&str]) -> Option<&[String]> {
        names.iter().find_map(|name| self.0.get(&plain(name))).map(Vec::as_slice)
    }

    fn word(&self, name: &str) -> Option<String> {
        Some(self.words(&[name])?.first()?.to_lowercase())
    }

    fn numbers(&self, names: &[&str]) -> Result<Vec<f64>, Malformed> {
        let numbers =
            self.words(names).and_then(|words| words.iter().map(|word| word.parse().ok()).collect());
        numbers.ok_or_else(|| Malformed(format!("it has no readable `{}`", names[0])))
    }

    fn size(&self) -> Result<UVec2, Malformed> {
        let sides = self.numbers(&SIZE).or_else(|_| {
            let width = self.numbers(&["image_width", "width"])?;
            Ok::<_, Malformed>([width, self.numbers(&["image_height", "height"])?].concat())
        })?;
        match sides[..] {
            [width, height] => Ok(dvec2(width, height).as_uvec2()),
            _ => Err(Malformed::new("the picture's size is not two numbers")),
        }
    }

    fn distortion(&self) -> Result<Distortion, Malformed> {
        let model = self.word("distortion_model");
        if model.as_deref() == Some("none") {
            return Ok(Distortion::None);
        }
        let terms = self.numbers(&TERMS)?;
        let term = |index: usize| terms.get(index).copied().unwrap_or(0.0);
        let is_fisheye = self.word("fisheye_model").as_deref() == Some("1");
        match if is_fisheye { Some("fisheye") } else { model.as_deref() } {
            Some("equidistant" | "equi" | "fisheye") => {
                Ok(Distortion::Fisheye { radial: [0, 1, 2, 3].map(term) })
            }
            _ if terms.iter().skip(8).any(|&term| term != 0.0) => {
                Err(Malformed::new("thin-prism and tilt terms are not supported"))
            }
            None | Some("" | "radtan" | "radial-tangential" | "plumb_bob" | "rational_polynomial") => {
                Ok(Distortion::Brown { radial: [0, 1, 4, 5, 6, 7].map(term), tangential: [2, 3].map(term) })
            }
            Some(other) => Err(unsupported("distortion", other, "radtan, plumb_bob or equidistant")),
        }
    }

    fn lens(&self) -> Result<Lens, Malformed> {
        if let Some(model) = self.word("camera_model").filter(|model| model != "pinhole") {
            return Err(unsupported("camera", &model, "pinhole"));
        }
        let [fx, fy, cx, cy] = match self.numbers(&["intrinsics"]).or_else(|_| self.numbers(&MATRIX))?[..] {
            [fx, fy, cx, cy] | [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0] => [fx, fy, cx, cy],
            [_, _, _, 0.0, _, _, 0.0, 0.0, 1.0] => {
                return Err(Malformed::new("a camera matrix with skew is not supported"));
            }
            [_, 0.0, 0.0, _, _, 0.0, _, _, 1.0] => {
                return Err(Malformed::new(
                    "its camera matrix is transposed, as MATLAB's is; write it by rows",
                ));
            }
            _ => return Err(Malformed::new("its camera matrix is not of the form fx 0 cx, 0 fy cy, 0 0 1")),
        };
        Ok(Lens {
            size: self.size()?,
            focal: dvec2(fx, fy),
            principal: dvec2(cx, cy) + 0.5,
            distortion: self.distortion()?,
        })
    }
}

fn unsupported(kind: &str, model: &str, supported: &str) -> Malformed {
    Malformed(format!(
        "the {kind} model `{}` is not supported; calibrate with {supported}",
        text::excerpt(model)
    ))
}

/// Nothing if it is none of these files. `camera` chooses among Kalibr's.
pub(super) fn parse(text: &str, camera: Option<&str>) -> Result<Option<Lens>, Malformed> {
    let is_xml = text.trim_start().starts_with('<');
    let is_key = |name: &&str| [":", "\":"].iter().any(|mark| text.contains(&format!("{name}{mark}")));
    if !is_xml && !MATRIX.iter().chain(&["intrinsics", "Camera_Matrix", "\nk"]).any(is_key) {
        return Ok(None);
    }
    if text.len() > LARGEST {
        return Err(Malformed::new("a lens file may be at most 4 MiB"));
    }
    if is_xml { Keys::of_xml(text) } else { Keys::of_yaml(text, camera) }?.lens().map(Some)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, seeded};

    const FILES: [&str; 4] = [
        "<?xml version=\"1.0\"?>\n<opencv_storage>\n<image_width>640</image_width><image_height>480</image_height>\n\
         <camera_matrix type_id=\"opencv-matrix\"><rows>3</rows><data>\n500. 0. 320. 0. 510. 240. 0. 0. 1.</data>\
         </camera_matrix>\n<distortion_coefficients><data>-0.1 2.e-02 0.001 0.002 0.</data></distortion_coefficients>\
         </opencv_storage>",
        "cam0:\n  camera_model: pinhole\n  intrinsics: [500, 510.0, 320, 240]\n  distortion_model: radtan\n  \
         distortion_coeffs: [-0.1, 0.02, 0.001, 0.002]\n  resolution: [640, 480]\n",
        "{\"image_size\": [640, 480], \"mtx\": [[500, 0, 320], [0, 510, 240], [0, 0, 1]],\n\
         \"dist\": [[-0.1, 0.02, 0.001, 0.002, 0]]}",
        "height: 480\nwidth: 640\ndistortion_model: plumb_bob\nd: [-0.1, 0.02, 0.001, 0.002, 0]\n\
         k: [500, 0, 320, 0, 510, 240, 0, 0, 1]\n---\n",
    ];

    #[test]
    fn each_program_gives_the_same_lens() {
        let lens = Lens {
            size: UVec2::new(640, 480),
            focal: dvec2(500.0, 510.0),
            principal: dvec2(320.5, 240.5),
            distortion: Distortion::brown([-0.1, 0.02, 0.0], [0.001, 0.002]),
        };
        for file in FILES {
            assert_eq!(parse(&file.replace('\n', "\r\n"), None), Ok(Some(lens)), "{file}");
        }
        let two = format!("{}{}", FILES[1].replace("500", "400"), FILES[1].replace("cam0", "cam1"));
        assert_eq!(parse(&two, Some("cam1")), Ok(Some(lens)));
        for (file, cause) in [
            (two, "[cam0, cam1]"),
            (FILES[1].replace("pinhole", "omni"), "`omni`"),
            (FILES[1].replace("radtan", "fov"), "`fov`"),
            (FILES[0].replace("500. 0.", "500. 0.3"), "skew"),
        ] {
            assert!(parse(&file, None).unwrap_err().0.contains(cause), "{file}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_file_is_refused_or_gives_a_lens_of_a_supported_kind(seed: u64) {
            for file in FILES {
                if let Ok(Some(lens)) = parse(&String::from_utf8_lossy(&damaged(file.as_bytes(), seed)), None) {
                    prop_assert!(lens.distortion != Distortion::Equirectangular);
                }
            }
        }
    }
}
