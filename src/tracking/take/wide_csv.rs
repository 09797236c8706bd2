//! Our own CSV: a row for each frame, with seven columns for each body and three for each marker.

use std::collections::HashMap;
use std::io::{self, Write};

use super::Sink;
use super::sheet::{BodyColumns, Rotation, Sheet, Triple, frame_number};
use crate::formats::Malformed;
use crate::formats::table::{Row, Table, as_text};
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

/// What a column holds.
struct Heading<'a> {
    name: &'a str,
    /// An index into `PARTS`.
    part: usize,
}

impl<'a> Heading<'a> {
    fn of(cell: &'a str) -> Option<Self> {
        PARTS.iter().enumerate().find_map(|(part, ending)| {
            let (name, end) = cell.split_at_checked(cell.len().checked_sub(ending.len())?)?;
            end.eq_ignore_ascii_case(ending).then(|| Self { name: name.trim_start_matches('\''), part })
        })
    }
}

/// A spreadsheet's user may add a column or two. With more, it is somebody else's list.
const MOST_OTHER_COLUMNS: usize = 2;

pub(super) fn parse(table: &Table, assumed: Assumptions, sink: &mut Sink) -> Result<bool, Malformed> {
    let find = |row: &Row, heading: &str| (0..row.width()).find(|&column| row.is(column, &[heading]));
    let found =
        table.rows(..50).enumerate().find(|(_, row)| TIMING.iter().all(|name| find(row, name).is_some()));
    let Some((start, header)) = found else { return Ok(false) };
    let [Some(number_column), Some(time_column)] = TIMING.map(|name| find(&header, name)) else {
        return Ok(false);
    };
    let mut names = Vec::new();
    let mut columns: HashMap<&str, [Option<usize>; 7]> = HashMap::new();
    let mut others = Vec::new();
    for column in (0..header.width()).filter(|column| ![number_column, time_column].contains(column)) {
        let Some(Heading { name, part }) = Heading::of(header.cell(column)) else {
            others.push(header.cell(column));
            continue;
        };
        if !columns.contains_key(name) {
            names.push(name);
        }
        columns.entry(name).or_default()[part] = Some(column);
    }
    others.retain(|heading| !heading.is_empty());
    if others.len() > MOST_OTHER_COLUMNS {
        return Ok(false);
    }
    let mut sheet = Sheet::default();
    sheet.keeps_origin = true;
    for name in names {
        let [Some(x), Some(y), Some(z), rotation @ ..] = columns[name] else { return Ok(false) };
        let position = Triple([x, y, z], 1.0);
        match rotation {
            [None, None, None, None] => sheet.add_marker(name, position),
            [Some(qx), Some(qy), Some(qz), Some(qw)] => {
                let rotation = Rotation::Quaternion([qx, qy, qz, qw]);
                sheet.bodies.push(BodyColumns { name: name.into(), position, rotation, residual: None });
            }
            _ => return Ok(false),
        }
    }
    if !others.is_empty() {
        sink.warnings.push(format!("these columns were not read: {}", others.join(", ")));
    }
    for row in table.rows(start + 1..) {
        let mut frame = Frame {
            time: row.optional(time_column)?,
            up: assumed.up.unwrap_or_default(),
            ..Frame::new(frame_number(&row, number_column)?, None)
        };
        sheet.fill(&mut frame, &row)?;
        sink.push(frame)?;
    }
    Ok(true)
}
