//! `transforms.json`, as instant-ngp, the original NeRF and nerfstudio have it.

use std::path::Path;

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, UVec2};
use serde_json::{Map, Value, json};

use super::listing::{Entry, Listing, pose_from_axes};
use crate::formats::text::excerpt;
use crate::formats::{Error, Malformed, Point, View, file, read_mesh, write_mesh};
use crate::geometry::{Distortion, Lens, Mesh};

/// Its cameras look down -z with y up.
const FLIP: DVec3 = DVec3::new(1.0, -1.0, -1.0);

/// Adds the files that it names. They are a help, and are often not handed on with the poses.
pub(super) fn read(path: &Path, root: &Value) -> Result<Listing, Error> {
    let mut listing = parse(root).map_err(|cause| Error::content(path, cause))?;
    let beside = |name: &Value| Some(path.with_file_name("").join(name.as_str()?.replace('\\', "/")));
    for (index, entry) in listing.entries.iter_mut().enumerate() {
        entry.mask = beside(&root["frames"][index]["mask_path"]);
    }
    if let [Some(width), Some(focal), Some(angle)] =
        ["w", "fl_x", "camera_angle_x"].map(|key| root[key].as_f64())
    {
        let of_angle = width / 2.0 / (angle / 2.0).tan();
        listing.remarks.warnings.extend(((of_angle / focal - 1.0).abs() > 0.02).then(|| {
            format!("`fl_x` is {focal:.1} px, but `camera_angle_x` gives {of_angle:.1} px; took `fl_x`")
        }));
    }
    match beside(&root["ply_file_path"]).map(|cloud| read_mesh(&cloud)) {
        Some(Ok(cloud)) => {
            let points = (0..).zip(cloud.vertices);
            listing.points = points.map(|(id, position)| Point { id, position, colour: [128; 3] }).collect();
        }
        Some(Err(error)) => listing.remarks.warn(format!("the sparse points are left out: {error}")),
        None => {}
    }
    Ok(listing)
}

pub(super) fn parse(root: &Value) -> Result<Listing, Malformed> {
    let frames = root["frames"].as_array().ok_or_else(|| Malformed::new("it has no list named `frames`"))?;
    let entry =
        |(index, frame)| entry(root, frame).map_err(|cause| Malformed(format!("frame {index}: {cause}")));
    Ok(Listing {
        entries: frames.iter().enumerate().map(entry).collect::<Result<_, _>>()?,
        ..Listing::default()
    })
}

fn entry(root: &Value, frame: &Value) -> Result<Entry, String> {
    let name = frame["file_path"].as_str().ok_or("it has no `file_path`")?;
    let rows = frame
        .get("transform_matrix")
        .or(frame.get("transform_matrix_start"))
        .ok_or("it has no `transform_matrix`")?;
    let rows: Vec<DVec4> = serde_json::from_value(rows.clone()).unwrap_or_default();
    let ([x, y, z] | [x, y, z, _]) = rows[..] else {
        return Err("`transform_matrix` must be three or four rows of four numbers".into());
    };
    let matrix = DMat4::from_cols(x, y, z, DVec4::W).transpose();
    let pose =
        pose_from_axes(DMat3::from_mat4(matrix) * DMat3::from_diagonal(FLIP), matrix.w_axis.truncate())?;

    // In nerfstudio's files, which name their model, the top level wins; in instant-ngp's the frame does.
    let levels = if root.get("camera_model").is_some() { [root, frame] } else { [frame, root] };
    let value = |key: &str| levels.iter().find_map(|level| level.get(key));
    let numbers = |keys: &str| -> Result<Vec<Option<f64>>, String> {
        let number = |key: &str| {
            value(key)
                .map(|value| {
                    // Nerfstudio's converter of RealityCapture's files writes some as strings.
                    value
                        .as_f64()
                        .or_else(|| {
                            value.as_str()?.trim().parse().ok().filter(|number: &f64| number.is_finite())
                        })
                        .ok_or(format!("`{key}` must be a number, not {}", excerpt(&value.to_string())))
                })
                .transpose()
        };
        keys.split(' ').map(number).collect()
    };
    let sides = numbers("w h")?;
    let middle = numbers("cx cy")?;
    let focals = [numbers("x_fov fl_x camera_angle_x")?, numbers("y_fov fl_y camera_angle_y")?];
    let listed = |index: usize| value("distortion_params").and_then(|terms| terms[index].as_f64());
    let terms = numbers("k1 k2 k3 k4 p1 p2")?;
    let [k1, k2, k3, k4, p1, p2] = std::array::from_fn(|index| listed(index).or(terms[index]).unwrap_or(0.0));
    let is_set = |key: &str| value(key).is_some_and(|flag| flag == true || flag == 1);
    let distortion =
        match value("camera_model").and_then(Value::as_str).unwrap_or("OPENCV").to_uppercase().as_str() {
            model if model == "EQUIRECTANGULAR" || is_set("latlong") => Distortion::Equirectangular,
            model if model.ends_with("_FISHEYE") || is_set("is_fisheye") => {
                Distortion::Fisheye { radial: [k1, k2, k3, k4] }
            }
            _ if is_set("orthographic") || is_set("equirectangular") || value("ftheta_p0").is_some() => {
                return Err("its kind of lens is not supported".into());
            }
            "OPENCV" | "FULL_OPENCV" | "PINHOLE" | "SIMPLE_PINHOLE" | "RADIAL" | "SIMPLE_RADIAL" => {
                Distortion::brown([k1, k2, k3], [p1, p2])
            }
            other => return Err(format!("the camera model {} is not supported", excerpt(other))),
        };
    let size = sides[0].zip(sides[1]).map(|size| DVec2::from(size).round().as_uvec2());
    Ok(Entry::new(name, pose, size, move |size| {
        let focal = |axis: usize| {
            let of_angle = |angle: f64| f64::from(size[axis]) / 2.0 / (angle / 2.0).tan();
            focals[axis][0]
                .map(f64::to_radians)
                .map(of_angle)
                .or(focals[axis][1])
                .or(focals[axis][2].map(of_angle))
        };
        if distortion == Distortion::Equirectangular {
            return Ok(Lens::panorama(size));
        }
        let focal = focal(0)
            .or(focal(1))
            .zip(focal(1).or(focal(0)))
            .ok_or("there is no `fl_x` and no `camera_angle_x`")?;
        let principal = [0, 1].map(|axis| middle[axis].unwrap_or(f64::from(size[axis]) / 2.0)).into();
        let lens = Lens { size, focal: focal.into(), principal, distortion };
        match distortion {
            Distortion::Fisheye { .. } => Ok(lens),
            _ if k4 == 0.0 => Ok(lens),
            _ => lens.checked()?.imitating(|normalized| {
                distortion.apply(normalized) + normalized * k4 * normalized.length_squared().powi(4)
            }),
        }
    }))
}

/// The keys that describe a lens, in a way that both dialects read.
fn describe(lens: &Lens) -> Result<Map<String, Value>, String> {
    let Lens { size: UVec2 { x: w, y: h }, focal, principal, .. } = *lens;
    let is_small = |terms: &[f64]| terms.iter().all(|term| term.abs() * focal.x < 0.05);
    let terms = match lens.distortion {
        Distortion::None => json!({}),
        Distortion::Brown { radial: [k1, k2, 0.0, 0.0, 0.0, 0.0], tangential: [p1, p2] } => {
            json!({"k1": k1, "k2": k2, "p1": p1, "p2": p2})
        }
        Distortion::Brown { radial: [k1, k2, k3, 0.0, 0.0, 0.0], tangential: [p1, p2] } => {
            json!({"k1": k1, "k2": k2, "k3": k3, "p1": p1, "p2": p2})
        }
        Distortion::ThinPrism { radial, tangential, prism } if is_small(&tangential) && is_small(&prism) => {
            return describe(&Lens { distortion: Distortion::Fisheye { radial }, ..*lens });
        }
        Distortion::Fisheye { radial: [k1, k2, k3, k4] } => {
            json!({"camera_model": "OPENCV_FISHEYE", "is_fisheye": true, "k1": k1, "k2": k2, "k3": k3, "k4": k4})
        }
        _ => {
            return Err(
                "this format cannot hold the project's lens; export a COLMAP model, by naming a folder"
                    .into(),
            );
        }
    };
    let pinhole = json!({
        "camera_model": "OPENCV", "w": w, "h": h, "fl_x": focal.x, "fl_y": focal.y, "cx": principal.x,
        "cy": principal.y,
    });
    Ok([pinhole, terms].into_iter().filter_map(|keys| keys.as_object().cloned()).flatten().collect())
}

pub(super) fn write(path: &Path, views: &[View], points: &[Point], photo_folder: &Path) -> Result<(), Error> {
    let absolute = |path: &Path| std::path::absolute(path).map_err(Error::writing(Path::new(".")));
    let photos = absolute(photo_folder)?;
    let photos = pathdiff::diff_paths(&photos, absolute(path)?.with_file_name("")).unwrap_or(photos);
    let lenses = views
        .iter()
        .map(|view| describe(&view.camera.lens))
        .collect::<Result<Vec<_>, _>>()
        .map_err(|cause| Error::content(path, cause))?;
    let mut root = lenses.first().cloned().unwrap_or_default();
    root.retain(|key, value| lenses.iter().all(|lens| lens.get(key) == Some(value)));
    let frame = |(view, mut keys): (&View, Map<_, _>)| {
        let rows = view.camera.scene_from_camera.rows().map(|row| DVec4::from(row) * FLIP.extend(1.0));
        keys.retain(|key, _| !root.contains_key(key));
        keys.insert("file_path".into(), photos.join(&view.name).to_string_lossy().replace('\\', "/").into());
        let mask_beside = |photos: &Path| photos.with_file_name("masks").join(format!("{}.png", view.name));
        if mask_beside(photo_folder).is_file() {
            keys.insert("mask_path".into(), mask_beside(&photos).to_string_lossy().replace('\\', "/").into());
        }
        keys.insert("transform_matrix".into(), json!([rows[0], rows[1], rows[2], DVec4::W]));
        keys
    };
    let frames: Value = views.iter().zip(lenses).map(frame).collect();
    if !points.is_empty() {
        let cloud = path.with_extension("points.ply");
        write_mesh(&cloud, &Mesh::new(points.iter().map(|point| point.position).collect(), vec![]))?;
        root.insert("ply_file_path".into(), cloud.file_name().unwrap_or_default().to_string_lossy().into());
    }
    root.insert("frames".into(), frames);
    file::replace(path, |out| Ok(serde_json::to_writer_pretty(out, &root)?))
}
