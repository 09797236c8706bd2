//! The points of a C3D file. Analog data is stepped over.

mod extent;
mod parameters;
mod write;

use std::collections::HashSet;

use extent::Extent;
use glam::DVec3;
use parameters::{Parameters, Processor};
pub(super) use write::encode;

use super::Sink;
use super::sheet::Labels;
use crate::formats::Malformed;
use crate::formats::metres_in;
use crate::tracking::{Assumptions, Frame, Up};

const BLOCK: usize = 512;
/// The groups in which Nexus lists the points that its models computed.
const MODEL_OUTPUTS: [&str; 7] =
    ["ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS", "MODELED_MARKERS"];

/// No text has a control character and then `P` as its first two bytes, but for a blank line before a title.
pub(super) fn is_c3d(file: &[u8]) -> bool {
    matches!(file, [1..32, 0x50, ..]) && file.iter().take(BLOCK).any(|&byte| byte == 0)
}

/// For files that do not list their model outputs: the names that Plug-in Gait gives them.
pub(super) fn looks_like_model_output(name: &str) -> bool {
    ["angles", "angle", "force", "moment", "power"].iter().any(|ending| name.to_lowercase().ends_with(ending))
}

pub(super) fn parse(file: &[u8], assumed: Assumptions, sink: &mut Sink) -> Result<(), Malformed> {
    let section = file
        .get((usize::from(file[0]) - 1) * BLOCK..)
        .filter(|section| file.len() >= BLOCK && section.len() > 4);
    let section = section.ok_or(Malformed::new("it is cut off before its parameters"))?;
    let processor =
        Processor::from_code(section[3]).ok_or(Malformed::new("its number format is none of C3D's three"))?;
    let parameters = Parameters::read(&section[4..], processor);
    let extent = Extent::find(file, processor, &parameters, &mut sink.warnings)?;
    let Extent { scale, rate, .. } = extent;
    let value_size = extent.value_size();

    let metres =
        parameters.texts("POINT:UNITS").first().and_then(|unit| metres_in(unit)).unwrap_or_else(|| {
            sink.warnings.push("it states no unit of length; taking millimetres".into());
            0.001
        });
    let up =
        assumed.up.unwrap_or(if parameters.texts("POINT:Y_SCREEN").concat() == "+Y" { Up::Y } else { Up::Z });
    let names = parameters.texts("POINT:LABELS");
    let mut labels = Labels::default();
    let computed: HashSet<String> =
        MODEL_OUTPUTS.iter().flat_map(|group| parameters.texts(&format!("POINT:{group}"))).collect();
    let is_computed = |name: &str| {
        !name.is_empty()
            && (computed.contains(name)
                || name.split_once(':').is_some_and(|(_, own)| computed.contains(own)))
    };
    let name = |point: usize| names.get(point).map_or("", String::as_str);
    let points: Vec<_> = (0..extent.points)
        .filter(|&point| !is_computed(name(point)))
        .map(|point| (point, labels.admit(name(point))))
        .collect();

    let mut has_coordinates = false;
    let mut is_any_seen = false;
    let mut position = |values: &[u8]| {
        let [x, y, z, flags] = if scale < 0.0 {
            [0, 1, 2, 3].map(|i| f64::from(processor.float(values.as_chunks().0[i])))
        } else {
            [0, 1, 2, 3].map(|i| f64::from(processor.word(values.as_chunks().0[i]) as i16))
        };
        let position = DVec3::new(x, y, z) * (metres * if scale < 0.0 { 1.0 } else { scale });
        let is_placed = position.is_finite() && position != DVec3::ZERO;
        // The fourth value is negative for a missing point. Some writers store that 16-bit number as unsigned,
        // and some put bytes there that are no such number at all.
        let is_missing = flags < 0.0 || flags.is_nan() || (32768.0..65536.0).contains(&flags);
        has_coordinates |= is_placed;
        is_any_seen |= is_placed && !is_missing;
        (is_placed && !is_missing).then_some(position)
    };
    let frames = file[extent.start..].chunks_exact(extent.frame_size()).take(extent.count);
    for (number, values) in (extent.first..).zip(frames) {
        let mut frame = Frame { up, markers: Vec::with_capacity(points.len()), ..Frame::new(number, rate) };
        for (point, label) in &points {
            frame.add_point(label, position(&values[4 * value_size * point..]));
        }
        sink.push(frame)?;
    }
    if has_coordinates && !is_any_seen {
        sink.warnings.push("it has coordinates, but flags every point as missing in every frame".into());
    }
    Ok(())
}
