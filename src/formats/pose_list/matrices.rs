//! Matrices that are printed on several lines, with or without brackets, and perhaps each under a label.

use super::Entry;
use crate::formats::Malformed;
use crate::formats::table::{Row, rows};
use crate::geometry::Rigid;

const LAST_ROW: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// A 4×4 matrix may be written by columns. Its last row tells.
pub(super) fn rigid(rows: [[f64; 4]; 4]) -> Result<Rigid, String> {
    let is_by_columns = rows[3] != LAST_ROW && rows.map(|row| row[3]) == LAST_ROW;
    let rows = if is_by_columns { std::array::from_fn(|column| rows.map(|row| row[column])) } else { rows };
    Rigid::try_from(rows).map_err(|cause| cause.to_string())
}

fn four_numbers(row: &Row) -> Option<[f64; 4]> {
    let first = row.cells().position(|cell| !cell.is_empty())?;
    row.all([0, 1, 2, 3].map(|column| first + column)).ok()?.filter(|_| row.width() == first + 4)
}

/// Nothing if the text does not begin with such a matrix.
pub(super) fn read(text: &str) -> Result<Option<Vec<Entry>>, Malformed> {
    let rows = rows(&text.replace("array(", "").replace("];", "").replace(['[', ']', ')'], ""));
    let has_last_rows = rows.iter().filter_map(four_numbers).any(|row| row == LAST_ROW);
    let mut entries = Vec::new();
    let mut label = None;
    let mut rest = &rows[..];
    while let [first, later @ ..] = rest {
        let numbers: Vec<[f64; 4]> = rest.iter().take(4).map_while(four_numbers).collect();
        let matrix = match numbers[..] {
            [] => {
                label = Some(first).filter(|row| !super::is_comment(row)).or(label);
                rest = later;
                continue;
            }
            [x, y, z, w] if w == LAST_ROW || [x[3], y[3], z[3], w[3]] == LAST_ROW => {
                rest = &rest[4..];
                rigid([x, y, z, w])
            }
            [x, y, z, ..] if !has_last_rows => {
                rest = &rest[3..];
                rigid([x, y, z, LAST_ROW])
            }
            _ => Err("the matrix that begins here lacks a row; the file may be cut off".into()),
        };
        if matrix.is_err() && entries.is_empty() && !has_last_rows {
            return Ok(None);
        }
        let label = label.take();
        // A whole number above a matrix counts them.
        let stamp = label.filter(|row| row.width() == 1 && row.cell(0).parse::<i32>().is_err());
        entries.push(Entry {
            time: stamp.and_then(|row| row.number(0).ok()),
            name: label.map(|row| row.cell(0).trim_end_matches(':').to_owned()),
            pose: Some(matrix.map_err(|cause| first.error(cause))?),
        });
    }
    // What stands above only some of them is a title or a remark.
    let are_named = entries.iter().all(|entry| entry.name.is_some());
    let are_timed = entries.iter().all(|entry| entry.time.is_some());
    for entry in &mut entries {
        entry.name.take_if(|_| !are_named);
        entry.time.take_if(|_| !are_timed);
    }
    Ok(Some(entries).filter(|entries| !entries.is_empty()))
}
