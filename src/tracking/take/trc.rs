//! Motion Analysis's TRC, as Cortex and OpenSim write it.

use std::io::{self, Write};

use glam::DVec3;

use super::Sink;
use super::points::PointTable;
use super::sheet::{Sheet, Triple, frame_number, rate};
use crate::formats::Malformed;
use crate::formats::metres_in;
use crate::formats::table::{Row, Table, as_text};
use crate::tracking::{Assumptions, Frame, Up};

pub(super) fn parse(table: &Table, assumed: Assumptions, sink: &mut Sink) -> Result<bool, Malformed> {
    let rows: Vec<Row> = table.rows(..53).collect();
    let Some(start) = rows.iter().take(50).position(|row| row.is(0, &["DataRate"])) else { return Ok(false) };
    let [keys, values, names, ..] = &rows[start..] else {
        return Err(rows[start].error("the TRC header is cut off"));
    };
    // Some writers line the values up under their keys with doubled tabs, and others leave a value out.
    let filled =
        |row: &Row| (0..row.width()).filter(|&column| !row.cell(column).is_empty()).collect::<Vec<_>>();
    let key_columns = filled(keys);
    let value_columns = Some(filled(values))
        .filter(|columns| columns.len() >= key_columns.len() || values.width() > keys.width());
    let column = |key: &str| {
        let index = key_columns.iter().position(|&column| keys.is(column, &[key]))?;
        value_columns.as_ref().unwrap_or(&key_columns).get(index).copied()
    };
    let unit = column("Units").map_or("", |column| values.cell(column));
    let metres =
        metres_in(unit).ok_or_else(|| values.error(format_args!("`{unit}` is not a unit of length")))?;
    if !names.is(0, &["Frame#", "Frame"]) {
        return Err(names.error("expected Frame#, Time and the markers' names"));
    }
    let data = (start + 3..table.len()).find(|&index| table.begins_with_number(index)).unwrap_or(table.len());

    // Cortex lists names that have no data, and people trim files without mending the counts.
    let stated = column("NumMarkers").and_then(|column| rate(values, column)).unwrap_or(0.0) as usize;
    let filled = table.widest_from(data).saturating_sub(2) / 3;
    let mut sheet = Sheet::default();
    for (index, name) in
        names.cells().skip(2).filter(|name| !name.is_empty()).take(stated.max(filled)).enumerate()
    {
        sheet.add_marker(name, Triple([2, 3, 4].map(|axis| 3 * index + axis), metres));
    }

    let rate = rate(values, 0);
    let origin = table
        .row(data)
        .map(|first| Ok::<_, Malformed>((frame_number(&first, 0)?, first.number(1)?)))
        .transpose()?;
    let frame = |row: &Row| {
        let number = frame_number(row, 0)?;
        let written = row.number(1)?;
        // Times are often written to three decimals, which the frame's number improves on.
        let counted =
            origin.zip(rate).map(|((first, start), rate)| start + (number as f64 - first as f64) / rate);
        let time = counted.filter(|counted| (counted - written).abs() < 0.0011).or(Some(written));
        let mut frame = Frame { time, up: assumed.up.unwrap_or(Up::Z), ..Frame::new(number, rate) };
        sheet.fill(&mut frame, row).map(|()| frame)
    };
    table.rows(data..).try_for_each(|row| sink.push(frame(&row)?))?;
    sink.warnings.extend(
        assumed.up.is_none().then(|| "TRC does not say which axis is up; taking z (--up sets it)".into()),
    );
    Ok(true)
}

/// Many readers split at any white space, so names have none and gaps are `NaN`.
pub(super) fn encode(table: &PointTable, file_name: &str, out: &mut dyn Write) -> io::Result<()> {
    let word = |name: &str| as_text(name).replace(|c: char| c.is_whitespace() || c == '"', "_");
    let rate = table.rate;
    let frames = table.rows.len();
    let markers = table.names.len();
    writeln!(out, "PathFileType\t4\t(X/Y/Z)\t{}", word(file_name))?;
    writeln!(
        out,
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate\tOrigDataStartFrame\tOrigNumFrames"
    )?;
    writeln!(out, "{rate}\t{rate}\t{frames}\t{markers}\tmm\t{rate}\t1\t{frames}")?;
    write!(out, "Frame#\tTime")?;
    table.names.iter().try_for_each(|name| write!(out, "\t{}\t\t", word(name)))?;
    write!(out, "\n\t")?;
    (1..=markers).try_for_each(|number| write!(out, "\tX{number}\tY{number}\tZ{number}"))?;
    writeln!(out, "\n")?;
    let start = table.first().time.unwrap_or(0.0);
    for (index, &row) in table.rows.iter().enumerate() {
        write!(out, "{}\t{:.6}", index + 1, start + index as f64 / rate)?;
        for point in table.points(row) {
            let DVec3 { x, y, z } = point.unwrap_or(DVec3::NAN) * 1e3;
            write!(out, "\t{x:.4}\t{y:.4}\t{z:.4}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}
