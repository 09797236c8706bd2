//! Meshroom's `cameras.sfm`, which is AliceVision's JSON. It has every number as a string.

use std::collections::HashMap;

use glam::{DMat3, DVec2, DVec3, dvec2};
use serde_json::Value;

use super::listing::{Entry, Listing, pose_from_axes};
use crate::formats::text::excerpt;
use crate::formats::{Malformed, Observation, Point};
use crate::geometry::{Distortion, Lens, Rigid};

pub(super) fn is_its_own(root: &Value) -> bool {
    root.get("views").is_some() && root.get("version").is_some_and(Value::is_array)
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

fn numbers<const N: usize>(value: &Value) -> Option<[f64; N]> {
    value.as_array()?.iter().map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn id(value: &Value) -> Option<u64> {
    number(value).map(|id| id as u64)
}

/// An empty list is written as an empty string.
fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn by_id<'a>(list: &'a Value, key: &str) -> HashMap<u64, &'a Value> {
    items(list).iter().filter_map(|item| Some((id(&item[key])?, item))).collect()
}

/// The rotation takes the scene to the camera, and is listed by columns.
fn pose(transform: &Value) -> Result<Rigid, String> {
    let parts = numbers(&transform["rotation"]).zip(numbers(&transform["center"]));
    let (rotation, centre) = parts.ok_or("a pose needs 9 numbers in `rotation` and 3 in `center`")?;
    Ok(pose_from_axes(DMat3::from_cols_array(&rotation).transpose(), centre.into())?)
}

fn lens(intrinsic: &Value, version: [f64; 3]) -> Result<Lens, String> {
    let needed = |key: &str| number(&intrinsic[key]).ok_or(format!("its intrinsic has no number `{key}`"));
    let size = dvec2(needed("width")?, needed("height")?);
    let in_pixels = &intrinsic["pxFocalLength"];
    let focal = match numbers(in_pixels).map(DVec2::from).or(number(in_pixels).map(DVec2::splat)) {
        Some(focal) => focal,
        None => {
            let ratio = needed("pixelRatio").unwrap_or(1.0);
            let stretch = if version < [1.0, 2.0, 5.0] { ratio.recip() } else { ratio };
            dvec2(1.0, stretch) * needed("focalLength")? / needed("sensorWidth")? * size.x
        }
    };
    let offset =
        numbers(&intrinsic["principalPoint"]).map(DVec2::from).ok_or("it has no `principalPoint`")?;
    let principal = if version < [1.0, 2.0, 1.0] { offset } else { offset + size / 2.0 };
    let terms = items(&intrinsic["distortionParams"]);
    let [a, b, c, d, e] = std::array::from_fn(|index| terms.get(index).and_then(number).unwrap_or(0.0));
    let kind = intrinsic["type"].as_str().unwrap_or_default();
    let model = intrinsic["distortionType"].as_str().filter(|_| kind == "pinhole").unwrap_or(kind);
    let distortion = match model {
        "pinhole" | "none" => Distortion::None,
        "radial1" | "radialk1" | "radial3" | "radialk3" | "brown" => Distortion::brown([a, b, c], [d, e]),
        "fisheye4" | "fisheye" => Distortion::Fisheye { radial: [a, b, c, d] },
        other => return Err(format!("the lens model `{}` is not supported", excerpt(other))),
    };
    Ok(Lens { size: size.as_uvec2(), focal, principal, distortion })
}

pub(super) fn parse(root: &Value) -> Result<Listing, Malformed> {
    let version = numbers(&root["version"]).unwrap_or([1.0, 0.0, 0.0]);
    let intrinsics = by_id(&root["intrinsics"], "intrinsicId");
    let poses = by_id(&root["poses"], "poseId");
    let rigs = by_id(&root["rigs"], "rigId");
    let entry = |view: &Value, name: &str, listed: &Value| -> Result<Entry, String> {
        let intrinsic = id(&view["intrinsicId"]).and_then(|id| intrinsics.get(&id));
        let lens = lens(intrinsic.ok_or("its intrinsic is not listed")?, version)?;
        let mut scene_from_camera = pose(&listed["pose"]["transform"])?;
        let independence = &view["isPoseIndependant"];
        if let Some(rig) = id(&view["rigId"]).and_then(|id| rigs.get(&id))
            && (independence == "0" || independence == "false" || independence == false)
        {
            let place = id(&view["subPoseId"]).unwrap_or(0) as usize;
            scene_from_camera = scene_from_camera * pose(&rig["subPoses"][place]["pose"])?;
        }
        Ok(Entry::new(name, scene_from_camera, Some(lens.size), move |_| Ok(lens)))
    };
    let mut listing = Listing::default();
    let mut entry_of = HashMap::new();
    for view in items(&root["views"]) {
        let name = view["path"].as_str().ok_or(Malformed::new("a view has no `path`"))?;
        let Some(listed) = id(&view["poseId"]).and_then(|id| poses.get(&id)) else {
            listing.unposed.push(name.into());
            continue;
        };
        entry_of.insert(id(&view["viewId"]), listing.entries.len());
        listing
            .entries
            .push(entry(view, name, listed).map_err(|cause| Malformed(format!("{name}: {cause}")))?);
    }
    if listing.entries.is_empty() {
        return Err(Malformed::new(
            "it lists no posed photo; give the cameras.sfm of Meshroom's StructureFromMotion",
        ));
    }
    for landmark in items(&root["structure"]) {
        let Some(position) = numbers(&landmark["X"]).map(DVec3::from) else { continue };
        let point = listing.points.len() as u32;
        let colour = numbers(&landmark["color"]).map_or([128; 3], |levels| levels.map(|level| level as u8));
        listing.points.push(Point { id: point.into(), position, colour });
        for seen in items(&landmark["observations"]) {
            if let Some((&entry, pixel)) = entry_of.get(&id(&seen["observationId"])).zip(numbers(&seen["x"]))
            {
                listing.entries[entry].observations.push(Observation { point, pixel: pixel.into() });
            }
        }
    }
    Ok(listing)
}
