//! The TSV that Qualisys Track Manager exports, of markers (3D) or of bodies (6D), in millimetres.

use super::Sink;
use super::sheet::{BodyColumns, Rotation, Sheet, Triple, frame_number, rate};
use crate::formats::Malformed;
use crate::formats::table::{Row, Table};
use crate::tracking::{Assumptions, Frame};

const MILLIMETRE: f64 = 0.001;
/// A position, three angles, a residual and a rotation matrix.
const BODY_COLUMNS: usize = 16;

pub(super) fn parse(table: &Table, assumed: Assumptions, sink: &mut Sink) -> Result<bool, Malformed> {
    let rows: Vec<Row> = table.rows(..200).collect();
    let keyed = |keys: &[&str]| rows.iter().position(|row| row.is(0, keys));
    let Some(start) = keyed(&["NO_OF_FRAMES"]) else { return Ok(false) };
    let names_at = keyed(&["MARKER_NAMES", "BODY_NAMES"]).ok_or_else(|| {
        rows[start]
            .error("this Qualisys file names no markers or bodies; export 3D or 6D data, with the header")
    })?;
    let names: Vec<&str> = rows[names_at].cells().skip(1).filter(|name| !name.is_empty()).collect();
    let has_bodies = rows[names_at].is(0, &["BODY_NAMES"]);
    let data = (names_at..table.len()).find(|&index| table.begins_with_number(index));
    let Some((data, first)) = data.and_then(|index| Some((index, table.row(index)?))) else {
        return Ok(true);
    };

    // The frame, the time and a timecode are optional, and come first.
    let needed = names.len() * if has_bodies { BODY_COLUMNS } else { 3 };
    let headings = rows.get(data - 1).filter(|row| row.is(0, &["Frame"]));
    let is_position = |heading: &str| heading.to_lowercase().ends_with(" x");
    let width = table.widest_from(data);
    let leading = match headings {
        Some(row) => row.cells().position(is_position).filter(|_| row.width() <= needed + 5),
        None => width.checked_sub(needed).filter(|leading| [0, 2, 3].contains(leading)),
    };
    let leading = leading.filter(|leading| width <= leading + needed).ok_or_else(|| {
        let count = names.len();
        first.error(format_args!("its {width} columns do not fit the {count} names; export the take as C3D"))
    })?;

    let mut sheet = Sheet::default();
    for (index, &name) in names.iter().enumerate() {
        let start = leading + index * needed / names.len();
        let position = Triple([start, start + 1, start + 2], MILLIMETRE);
        if has_bodies {
            // The angles' order is a setting that the file does not record, so the matrix is read.
            let rotation = Rotation::Matrix(std::array::from_fn(|element| start + 7 + element));
            sheet.bodies.push(BodyColumns {
                name: name.into(),
                position,
                rotation,
                residual: Some(start + 6),
            });
        } else {
            sheet.add_marker(name, position);
        }
    }
    let rate = keyed(&["FREQUENCY"]).and_then(|index| rate(&rows[index], 1));
    for (count, row) in (1..).zip(table.rows(data..)) {
        let number = if leading > 0 { frame_number(&row, 0)? } else { count };
        let mut frame = Frame {
            // Qualisys counts frames from 1, and time from 0.
            time: rate.map(|rate| (number as f64 - 1.0) / rate),
            up: assumed.up.unwrap_or_default(),
            timecode: Some(row.cell(2)).filter(|cell| leading > 2 && cell.contains(':')).map(String::from),
            ..Frame::new(number, rate)
        };
        sheet.fill(&mut frame, &row)?;
        sink.push(frame)?;
    }
    let stated = self::rate(&rows[start], 1).unwrap_or(0.0) as usize;
    if sink.count < stated {
        sink.warnings
            .push(format!("it should hold {stated} frames, but has {}; it may be cut off", sink.count));
    }
    Ok(true)
}
