//! OptiTrack Motive's CSV export.

use glam::EulerRot;
use indexmap::IndexMap;

use super::Sink;
use super::sheet::{BodyColumns, Rotation, Sheet, Triple, frame_number, rate};
use crate::formats::Malformed;
use crate::formats::metres_in;
use crate::formats::table::{Row, Table};
use crate::tracking::{Assumptions, Frame, Up};

const EULER_ORDERS: [(&str, EulerRot); 6] = [
    ("xyz", EulerRot::XYZ),
    ("xzy", EulerRot::XZY),
    ("yxz", EulerRot::YXZ),
    ("yzx", EulerRot::YZX),
    ("zxy", EulerRot::ZXY),
    ("zyx", EulerRot::ZYX),
];

pub(super) fn parse(table: &Table, assumed: Assumptions, sink: &mut Sink) -> Result<bool, Malformed> {
    let rows: Vec<Row> = table.rows(..100).collect();
    let is_settings = |row: &Row| {
        (0..row.width().min(50)).any(|column| row.is(column, &["Format Version", "Export Frame Rate"]))
    };
    let Some(start) = rows.iter().take(50).position(is_settings) else {
        if let Some(row) = rows.iter().take(5).find(|row| row.is(1, &["OptiTrack Data File"])) {
            return Err(
                row.error("this is the CSV of Tracking Tools or Motive before 1.7; export the take as C3D")
            );
        }
        let types = rows.iter().take(50).find(|row| row.is(1, &["Type"]));
        return types.map_or(Ok(false), |row| {
            Err(row.error("Motive's first line, with Format Version and the units, is missing"))
        });
    };
    let settings = &rows[start];
    let rows = &rows[start + 1..];
    let column_of = |key: &str| {
        (0..settings.width()).find(|&column| settings.is(column, &[key])).map(|column| column + 1)
    };
    let setting =
        |key: &str| column_of(key).map_or(String::new(), |column| settings.cell(column).to_lowercase());
    let metres = metres_in(&setting("Length Units"))
        .ok_or_else(|| settings.error("it gives no known Length Units"))?;

    let cut_off = || {
        settings.error("the header rows Type, Name and Frame do not follow; export with the header included")
    };
    let last = rows.iter().position(|row| row.is(0, &["Frame"])).ok_or_else(cut_off)?;
    // Format 1.21 and earlier do not label the header's rows.
    let labelled = |label: &str, place: usize| {
        let found = rows[..last].iter().find(|row| (0..3).any(|column| row.is(column, &[label])));
        found.or(rows.get(place).filter(|_| last == 4)).ok_or_else(cut_off)
    };
    let types = labelled("Type", 0)?;
    let names = labelled("Name", 1)?;
    let quantities = &rows[last - 1];
    let components = &rows[last];

    let mut groups: IndexMap<(String, &str), IndexMap<String, usize>> = IndexMap::new();
    for column in 2..types.width() {
        let part = format!("{} {}", quantities.cell(column), components.cell(column)).trim().to_lowercase();
        groups
            .entry((types.cell(column).to_lowercase(), names.cell(column)))
            .or_default()
            .insert(part, column);
    }
    let mut sheet = Sheet::default();
    for ((kind, name), parts) in groups {
        let find = |quantity: &str, axes: &str| -> Option<Vec<usize>> {
            axes.chars().map(|axis| parts.get(&format!("{quantity} {axis}")).copied()).collect()
        };
        let triple = |quantity, axes, factor| Some(Triple(find(quantity, axes)?.try_into().ok()?, factor));
        let Some(position) = triple("position", "xyz", metres) else { continue };
        match kind.as_str() {
            "marker" => sheet.add_marker(name, position),
            "rigid body" | "bone" => {
                let quaternion = find("rotation", "xyzw")
                    .and_then(|columns| columns.try_into().ok())
                    .map(Rotation::Quaternion);
                let order = EULER_ORDERS.iter().find(|(axes, _)| *axes == setting("Rotation Type"));
                let euler = order.and_then(|&(axes, order)| {
                    Some(Rotation::Euler(order, triple("rotation", axes, 1f64.to_radians())?))
                });
                let rotation = quaternion.or(euler).ok_or_else(|| {
                    components.error(format_args!("{name} has no rotation of a known type"))
                })?;
                sheet.bodies.push(BodyColumns {
                    name: name.into(),
                    position,
                    rotation,
                    residual: parts.get("mean marker error").or(parts.get("error per marker")).copied(),
                });
            }
            // A "Rigid Body Marker" is where the solved body puts a marker, not a measurement.
            _ => {}
        }
    }

    let rate = column_of("Export Frame Rate")
        .or(column_of("Capture Frame Rate"))
        .and_then(|column| rate(settings, column));
    let frame = |row: &Row| {
        let mut frame = Frame {
            time: Some(row.number(1)?),
            up: assumed.up.unwrap_or(Up::Y),
            ..Frame::new(frame_number(row, 0)?, rate)
        };
        sheet.fill(&mut frame, row).map(|()| frame)
    };
    table.rows(start + last + 2..).try_for_each(|row| sink.push(frame(&row)?))?;
    if setting("Coordinate Space") == "local" {
        sink.warnings
            .push("it was exported in local coordinates, so each bone is relative to its parent".into());
    }
    Ok(true)
}
