//! Our own CSV: a row for each frame, with seven columns for each body and three for each marker.

use std::io::{self, Write};

use super::Sink;
use super::sheet::{BodyColumns, Rotation, Sheet, Triple, as_text, frame_number};
use crate::formats::Malformed;
use crate::formats::table::Table;
use crate::tracking::wire::Roster;
use crate::tracking::{Assumptions, Frame};

const TIMING: [&str; 2] = ["frame", "time [s]"];
/// Each follows a name. A marker has the first three.
const PARTS: [&str; 7] = [" x [m]", " y [m]", " z [m]", " qx", " qy", " qz", " qw"];

pub(super) fn encode(frames: &[Frame], out: &mut dyn Write) -> io::Result<()> {
    let Roster { bodies, markers, .. } = Roster::of(frames);
    let unlabeled = frames.iter().map(|frame| frame.unlabeled.len()).max().unwrap_or(0);
    let mut writer = csv::Writer::from_writer(out);
    let mut headings = TIMING.map(String::from).to_vec();
    let mut add = |name: &str, parts: &[&str]| headings.extend(parts.iter().map(|part| as_text(name) + part));
    bodies.iter().for_each(|name| add(name, &PARTS));
    markers.iter().for_each(|name| add(name, &PARTS[..3]));
    (1..=unlabeled).for_each(|number| add(&format!("*{number}"), &PARTS[..3]));
    writer.write_record(&headings)?;
    for frame in frames {
        let mut cells =
            vec![frame.number.to_string(), frame.time.map_or(String::new(), |time| format!("{time:.6}"))];
        let mut add = |values: &[Option<f64>]| {
            cells.extend(
                values.iter().map(|value| value.map_or(String::new(), |value| format!("{value:.8}"))),
            );
        };
        for pose in bodies.iter().map(|name| frame.pose(name)) {
            add(&[0, 1, 2].map(|axis| pose.map(|pose| pose.translation[axis])));
            add(&[0, 1, 2, 3].map(|part| pose.map(|pose| pose.rotation.to_array()[part])));
        }
        let strays = (0..unlabeled).map(|index| frame.unlabeled.get(index).copied());
        for position in markers.iter().map(|name| frame.position(name)).chain(strays) {
            add(&[0, 1, 2].map(|axis| position.map(|position| position[axis])));
        }
        writer.write_record(&cells)?;
    }
    writer.flush()
}

pub(super) fn parse(table: &Table, assumed: Assumptions, sink: &mut Sink) -> Result<bool, Malformed> {
    let found =
        table.rows(..50).enumerate().find(|(_, row)| row.is(0, &TIMING[..1]) && row.is(1, &TIMING[1..]));
    let Some((start, header)) = found else { return Ok(false) };
    let name_before = |column: usize, part: &str| {
        let cell = header.cell(column);
        let (name, end) = cell.split_at_checked(cell.len().checked_sub(part.len())?)?;
        end.eq_ignore_ascii_case(part).then(|| name.trim_start_matches('\''))
    };
    let has_parts = |column: usize, parts: &[&str]| {
        (column..).zip(parts).all(|(at, part)| name_before(at, part).is_some())
    };
    let mut sheet = Sheet::default();
    sheet.keeps_origin = true;
    let mut column = TIMING.len();
    while column < header.width() {
        // Any other column makes it somebody else's list.
        let Some(name) = name_before(column, PARTS[0]).filter(|_| has_parts(column, &PARTS[..3])) else {
            return Ok(false);
        };
        let position = Triple([column, column + 1, column + 2], 1.0);
        if has_parts(column, &PARTS) {
            let rotation = Rotation::Quaternion([3, 4, 5, 6].map(|part| column + part));
            sheet.bodies.push(BodyColumns { name: name.into(), position, rotation, residual: None });
            column += PARTS.len();
        } else {
            sheet.add_marker(name, position);
            column += 3;
        }
    }
    for row in table.rows(start + 1..) {
        let mut frame = Frame {
            time: row.optional(1)?,
            up: assumed.up.unwrap_or_default(),
            ..Frame::new(frame_number(&row)?, None)
        };
        sheet.fill(&mut frame, &row)?;
        sink.push(frame)?;
    }
    Ok(true)
}
