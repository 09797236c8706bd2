//! The cameras that Metashape, or PhotoScan before it, exports as XML.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DMat4, DVec3, UVec2, dvec2};
use indexmap::IndexMap;
use roxmltree::Node;

use super::listing::{Entry, Listing, pose_from_axes};
use super::photogrammetric_lens::PhotogrammetricLens;
use crate::formats::remarks::Alternative;
use crate::formats::text::Words;
use crate::formats::{Malformed, Remarks, xml};
use crate::geometry::{Distortion, Lens};

fn child<'a>(node: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    node.children().find(|child| child.has_tag_name(name))
}

fn numbers<const N: usize>(node: Node, name: &str) -> Result<Option<[f64; N]>, Malformed> {
    let read = |child: Node| {
        // A comment would cut the text in two.
        Words::of(&child.children().filter(Node::is_text).filter_map(|part| part.text()).collect::<String>())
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
    let [f, fx, fy, cx, cy, b1, skew, k1, k2, k3, k4, p1, p2, p3, p4] = terms;
    let (focal, principal) = if fx > 0.0 {
        (dvec2(fx, fy), dvec2(cx, cy))
    } else {
        (dvec2(f + b1, f), size.as_dvec2() / 2.0 + dvec2(cx, cy))
    };
    let pinhole = Lens { size, focal, principal, distortion: Distortion::None };
    let model = PhotogrammetricLens { pinhole, radial: [k1, k2, k3, k4], tangential: [p1, p2, p3, p4], skew };
    let lens = match sensor.attribute("type").unwrap_or("frame") {
        "spherical" => Ok(Lens::panorama(size)),
        "frame" => model.to_lens(),
        "fisheye" | "equidistant_fisheye" => pinhole.checked().and_then(|pinhole| {
            pinhole.imitating(|normalized| model.bend(normalized.normalize() * normalized.length().atan()))
        }),
        other => Err(format!("a sensor of the type `{other}` is not supported")),
    };
    lens.map_err(|cause| xml::error_at(sensor, cause))
}

type ById<'a> = HashMap<Option<&'a str>, Node<'a, 'a>>;

struct Chunk<'a> {
    node: Node<'a, 'a>,
    cameras: ById<'a>,
    sensors: ById<'a>,
    components: ById<'a>,
}

impl<'a> Chunk<'a> {
    fn new(node: Node<'a, 'a>) -> Self {
        let by_id = |tag: &str| {
            node.descendants()
                .filter(|node| node.has_tag_name(tag))
                .map(|node| (node.attribute("id"), node))
                .collect()
        };
        Self { node, cameras: by_id("camera"), sensors: by_id("sensor"), components: by_id("component") }
    }

    /// The keyframes of an animation are cameras too, but have no photos.
    fn photos(&self) -> impl Iterator<Item = Node<'a, 'a>> {
        self.node.descendants().filter(|node| {
            node.has_tag_name("camera")
                && node.has_attribute("label")
                && node.attribute("type") != Some("keyframe")
        })
    }

    /// The camera whose transform poses this one: itself, or the first camera of its rig.
    fn posing(&self, camera: Node<'a, 'a>) -> Option<Node<'a, 'a>> {
        let master = camera.attribute("master_id").and_then(|id| self.cameras.get(&Some(id)).copied());
        let is_enabled = !matches!(camera.attribute("enabled"), Some("false" | "0"));
        [Some(camera), master]
            .into_iter()
            .flatten()
            .find(|&node| is_enabled && child(node, "transform").is_some())
    }

    fn entry(&self, camera: Node<'a, 'a>, posing: Node<'a, 'a>, lens: Lens) -> Result<Entry, Malformed> {
        let component = self.components.get(&posing.attribute("component_id"));
        let own = component.map_or(Ok(None), |&component| placement(component))?;
        let rows = numbers(posing, "transform")?.unwrap_or_default();
        let mut matrix = own.or(placement(self.node)?).unwrap_or_default()
            * DAffine3::from_mat4(DMat4::from_cols_array(&rows).transpose());
        if let Some(&sensor) = self.sensors.get(&camera.attribute("sensor_id")).filter(|_| posing != camera) {
            matrix *= master_from_sensor(sensor)?;
        }
        let pose = pose_from_axes(matrix.matrix3, matrix.translation)
            .map_err(|cause| xml::error_at(camera, cause))?;
        Ok(Entry::new(&name_of(camera), pose, Some(lens.size), move |_| Ok(lens)))
    }
}

/// Where a rig's secondary sensor is.
fn master_from_sensor(sensor: Node) -> Result<DAffine3, Malformed> {
    let rotation = numbers(sensor, "rotation")?.map(|rows| DMat3::from_cols_array(&rows).transpose());
    let location = numbers(sensor, "location")?.map(DVec3::from);
    Ok(DAffine3::from_mat3_translation(rotation.unwrap_or_default(), location.unwrap_or_default()))
}

/// Photos that are added folder by folder get groups with their folders' names.
fn name_of(camera: Node) -> String {
    let label = camera.attribute("label").unwrap_or_default();
    let group = camera.parent().filter(|parent| parent.has_tag_name("group") && !label.contains(['/', '\\']));
    group.and_then(|group| group.attribute("label")).map_or(label.into(), |group| format!("{group}/{label}"))
}

/// Reads the largest component of any chunk.
pub(super) fn parse(text: &str) -> Result<Listing, Malformed> {
    let document = xml::parse(text)?;
    let chunks: Vec<Chunk> =
        document.descendants().filter(|node| node.has_tag_name("chunk")).map(Chunk::new).collect();
    let mut alternatives = Vec::new();
    for (number, chunk) in (1..).zip(&chunks) {
        let mut components: IndexMap<Option<&str>, Vec<[Node; 2]>> = IndexMap::new();
        for (camera, posing) in chunk.photos().filter_map(|camera| Some((camera, chunk.posing(camera)?))) {
            components.entry(posing.attribute("component_id")).or_default().push([camera, posing]);
        }
        alternatives.extend(components.into_iter().map(|(id, cameras)| {
            let chunk_name = chunk.node.attribute("label").map_or(format!("chunk {number}"), String::from);
            let label = chunk.components.get(&id).and_then(|node| node.attribute("label")).map(String::from);
            let component = label.or(id.map(|id| format!("component {id}")));
            let name =
                component.map_or(chunk_name.clone(), |component| format!("{component} of {chunk_name}"));
            Alternative { name, photos: cameras.len(), content: (chunk, cameras) }
        }));
    }
    let mut remarks = Remarks::default();
    let Some((chunk, cameras)) = remarks.take_largest("chunks or components", alternatives) else {
        let foreign = "this XML is not Metashape's: it has no chunk; use File, Export, Export Cameras";
        return Err(Malformed::new(if chunks.is_empty() { foreign } else { "it lists no posed photo" }));
    };
    // A sensor that no posed camera uses may have no calibration.
    let lenses: HashMap<_, _> = chunk.sensors.iter().map(|(&id, &sensor)| (id, lens(sensor))).collect();
    let mut entries = Vec::new();
    for &[camera, posing] in &cameras {
        let unknown = || xml::error_at(camera, "the camera's sensor is not listed");
        let lens = lenses.get(&camera.attribute("sensor_id")).ok_or_else(unknown)?.clone()?;
        entries.push(chunk.entry(camera, posing, lens)?);
    }
    let in_rigs = cameras.iter().filter(|[camera, posing]| camera != posing).count();
    if in_rigs > 0 {
        remarks.note(format!(
            "{in_rigs} photos are posed by their sensors' offsets from the first camera of their rig"
        ));
    }
    Ok(Listing {
        entries,
        unposed: chunk.photos().filter(|&camera| chunk.posing(camera).is_none()).map(name_of).collect(),
        points: vec![],
        remarks,
    })
}
