//! Motion Analysis's TRC, as Cortex and OpenSim write it.

use super::Sink;
use super::sheet::{Sheet, Triple, frame_number, rate};
use crate::formats::Malformed;
use crate::formats::metres_in;
use crate::formats::table::{Row, Table};
use crate::tracking::{Assumptions, Frame, Up};

pub(super) fn parse(table: &Table, assumed: Assumptions, sink: &mut Sink) -> Result<bool, Malformed> {
    let rows: Vec<Row> = table.rows(..53).collect();
    let Some(start) = rows.iter().take(50).position(|row| row.is(0, &["DataRate"])) else { return Ok(false) };
    let [keys, values, names, ..] = &rows[start..] else {
        return Err(rows[start].error("the TRC header is cut off"));
    };
    let column = |key: &str| (0..keys.width()).find(|&column| keys.is(column, &[key]));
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
        .map(|first| Ok::<_, Malformed>((frame_number(&first)?, first.number(1)?)))
        .transpose()?;
    let frame = |row: &Row| {
        let number = frame_number(row)?;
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
