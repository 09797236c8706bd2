//! The cameras that Metashape, or PhotoScan before it, exports as XML. Only the first chunk is read.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, UVec2, dvec2};
use roxmltree::Node;

use super::listing::{Entry, Listing, pose_from_axes};
use crate::formats::text::Words;
use crate::formats::{Malformed, xml};
use crate::geometry::{Distortion, Lens};

fn child<'a>(node: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    node.children().find(|child| child.has_tag_name(name))
}

fn numbers<const N: usize>(node: Node, name: &str) -> Result<Option<[f64; N]>, Malformed> {
    let read = |child: Node| {
        Words::of(child.text().unwrap_or_default())
            .numbers("")
            .map_err(|_| xml::error_at(child, format_args!("`{name}` must hold {N} numbers")))
    };
    child(node, name).map(read).transpose()
}

/// The similarity that a chunk or a component has, if it has one.
fn placement(node: Node) -> Result<Option<DAffine3>, Malformed> {
    let Some(transform) = child(node, "transform") else { return Ok(None) };
    let rotation = numbers(transform, "rotation")?
        .map_or(DMat3::IDENTITY, |rows| DMat3::from_cols_array(&rows).transpose());
    let [scale] = numbers(transform, "scale")?.unwrap_or([1.0]);
    Ok(Some(DAffine3::from_mat3_translation(
        rotation * scale,
        numbers(transform, "translation")?.map_or(DVec3::ZERO, DVec3::from),
    )))
}

fn lens(sensor: Node) -> Result<Lens, Malformed> {
    let calibrations = sensor.children().filter(|node| node.has_tag_name("calibration"));
    let calibration =
        calibrations.max_by_key(|node| node.attribute("class") == Some("adjusted")).unwrap_or(sensor);
    let resolution = child(calibration, "resolution").or(child(sensor, "resolution"));
    let side = |name: &str| {
        resolution
            .and_then(|node| node.attribute(name)?.parse().ok())
            .ok_or_else(|| xml::error_at(sensor, "the sensor has no resolution"))
    };
    let size = UVec2::new(side("width")?, side("height")?);
    let mut terms = [0.0; 15];
    for (term, name) in terms.iter_mut().zip("f fx fy cx cy b1 b2 k1 k2 k3 k4 p1 p2 p3 p4".split(' ')) {
        [*term] = numbers(calibration, name)?.unwrap_or_default();
    }
    // Its p1 and p2 are OpenCV's p2 and p1.
    let [f, fx, fy, cx, cy, b1, skew, k1, k2, k3, k4, p2, p1, p3, p4] = terms;
    let (focal, principal) = if fx > 0.0 {
        (dvec2(fx, fy), dvec2(cx, cy))
    } else {
        (dvec2(f + b1, f), size.as_dvec2() / 2.0 + dvec2(cx, cy))
    };
    let pinhole = Lens { size, focal, principal, distortion: Distortion::None };
    let bend = |point: DVec2| {
        let r2 = point.length_squared();
        let off_centre = Distortion::brown([0.0; 3], [p1, p2]).apply(point) - point;
        let distorted = point * (1.0 + r2 * (k1 + r2 * (k2 + r2 * (k3 + r2 * k4))))
            + off_centre * (1.0 + r2 * (p3 + r2 * p4));
        distorted + DVec2::X * distorted.y * skew / focal.x
    };
    let lens = match (sensor.attribute("type").unwrap_or("frame"), [skew, p3, p4] == [0.0; 3]) {
        ("spherical", _) => Ok(Lens::panorama(size)),
        ("frame", true) if k4 == 0.0 => {
            Ok(Lens { distortion: Distortion::brown([k1, k2, k3], [p1, p2]), ..pinhole })
        }
        ("frame", _) => pinhole.checked().and_then(|pinhole| pinhole.imitating(bend)),
        ("fisheye" | "equidistant_fisheye", _) => pinhole.checked().and_then(|pinhole| {
            pinhole.imitating(|normalized| bend(normalized.normalize() * normalized.length().atan()))
        }),
        (other, _) => Err(format!("a sensor of the type `{other}` is not supported")),
    };
    lens.map_err(|cause| xml::error_at(sensor, cause))
}

pub(super) fn parse(text: &str) -> Result<Listing, Malformed> {
    let document = xml::parse(text)?;
    let chunk = document.descendants().find(|node| node.has_tag_name("chunk"));
    let chunk = chunk.ok_or_else(|| {
        Malformed::new("this XML is not Metashape's: it has no chunk; use File, Export, Export Cameras")
    })?;
    let by_id = |tag: &str| -> HashMap<_, _> {
        chunk
            .descendants()
            .filter(|node| node.has_tag_name(tag))
            .map(|node| (node.attribute("id"), node))
            .collect()
    };
    // A sensor that no posed camera uses may have no calibration.
    let lenses: HashMap<_, _> = by_id("sensor").into_iter().map(|(id, sensor)| (id, lens(sensor))).collect();
    let components = by_id("component");
    let of_chunk = placement(chunk)?;
    let mut listing = Listing::default();
    for (camera, name) in chunk
        .descendants()
        .filter(|node| node.has_tag_name("camera"))
        .filter_map(|node| Some((node, node.attribute("label")?)))
    {
        let Some(rows) = numbers(camera, "transform")?
            .filter(|_| !matches!(camera.attribute("enabled"), Some("false" | "0")))
        else {
            listing.unposed.push(name.into());
            continue;
        };
        let own = components
            .get(&camera.attribute("component_id"))
            .map_or(Ok(None), |&component| placement(component))?;
        let matrix = own.or(of_chunk).unwrap_or_default()
            * DAffine3::from_mat4(DMat4::from_cols_array(&rows).transpose());
        let pose = pose_from_axes(matrix.matrix3, matrix.translation)
            .map_err(|cause| xml::error_at(camera, cause))?;
        let lens = lenses
            .get(&camera.attribute("sensor_id"))
            .ok_or_else(|| xml::error_at(camera, "the camera's sensor is not listed"))?
            .clone()?;
        listing.entries.push(Entry::new(name, pose, Some(lens.size), move |_| Ok(lens)));
    }
    Ok(listing)
}
