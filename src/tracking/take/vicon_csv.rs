//! Vicon's CSV exports: the sections of Nexus and Tracker 3, old Nexus, and Tracker 4's graphs.

use glam::EulerRot;
use indexmap::IndexMap;

use super::Take;
use super::c3d::looks_like_model_output;
use super::sheet::{BodyColumns, Rotation, Sheet, Triple, frame_number, rate};
use crate::formats::Malformed;
use crate::formats::metres_in;
use crate::formats::table::Row;
use crate::tracking::frame::body_name;
use crate::tracking::{Assumptions, Frame};

const FRAME: [&str; 2] = ["Frame", "Field #"];
const TIME: [&str; 3] = ["Time", "Seconds", "Time (s)"];
const COMPONENTS: [&str; 10] = ["X", "Y", "Z", "TX", "TY", "TZ", "RX", "RY", "RZ", "RW"];
const NOT_POSITIONS: [&str; 5] = ["Devices", "Model Outputs", "Joints", "Analog", "Events"];

struct Header<'a> {
    title: Option<&'a Row>,
    rate: Option<f64>,
    names: &'a Row,
    components: &'a Row,
    units: Option<&'a Row>,
    /// Whether the first column is seconds, and not frame numbers.
    is_timed: bool,
    /// The index of the first row after it.
    end: usize,
}

impl<'a> Header<'a> {
    /// The header around a row that begins with `Frame`.
    fn at(rows: &'a [Row], index: usize) -> Option<Self> {
        let row = &rows[index];
        let above = |by| rows.get(index.checked_sub(by)?);
        let has_components = |row: &Row| (1..row.width()).any(|column| row.is(column, &COMPONENTS));
        let is_timed = row.is(0, &TIME);
        let (title, rate, names, components, next) = match rows.get(index + 1) {
            _ if !is_timed && !row.is(0, &FRAME) => return None,
            Some(below) if has_components(below) => (None, None, row, below, index + 2),
            _ if !is_timed && has_components(row) => {
                (above(3), above(2).and_then(|row| rate(row, 0)), above(1)?, row, index + 1)
            }
            _ => return None,
        };
        let units = rows.get(next).filter(|row| !row.is_number(0));
        Some(Self {
            title,
            rate,
            names,
            components,
            units,
            is_timed,
            end: next + usize::from(units.is_some()),
        })
    }

    fn sheet(&self, assumed: Assumptions) -> Result<Sheet, Malformed> {
        // A name stands above the first of its columns, or above each.
        let mut groups = Vec::<(&str, IndexMap<String, usize>)>::new();
        let mut name = "";
        for column in (1..self.components.width()).filter(|&column| self.components.is(column, &COMPONENTS)) {
            if self.components.is(column, &["y"])
                && !["", name].contains(&plain_name(self.names.cell(column)))
            {
                return Err(self.components.error(format_args!(
                    "a name begins above Y in column {}; is a column missing?",
                    column + 1
                )));
            }
            name = Some(plain_name(self.names.cell(column))).filter(|name| !name.is_empty()).unwrap_or(name);
            if name.is_empty() {
                return Err(self.components.error("the row of names must stand directly above this one"));
            }
            let component = self.components.cell(column).to_uppercase().replace('T', "");
            match groups.iter_mut().rfind(|(known, parts)| *known == name && !parts.contains_key(&component))
            {
                Some((_, parts)) => drop(parts.insert(component, column)),
                None => groups.push((name, IndexMap::from([(component, column)]))),
            }
        }
        let unit = |column: usize| self.units.map_or("", |units| units.cell(column)).to_lowercase();
        let unknown = |column: usize| {
            self.units.unwrap_or(self.components).error(format_args!(
                "the unit `{}` of column {} is not known",
                unit(column),
                column + 1
            ))
        };
        let mut sheet = Sheet::default();
        for (name, parts) in groups {
            let find = |wanted: [&str; 3]| {
                Some([*parts.get(wanted[0])?, *parts.get(wanted[1])?, *parts.get(wanted[2])?])
            };
            // The old layout has no units to tell model outputs by.
            let Some(xyz) =
                find(["X", "Y", "Z"]).filter(|_| self.units.is_some() || !looks_like_model_output(name))
            else {
                continue;
            };
            let position = match (metres_in(&unit(xyz[0])), unit(xyz[0]).as_str()) {
                (Some(metres), _) => Triple(xyz, metres),
                (None, "") => Triple(xyz, 0.001),
                (None, "deg" | "rad" | "n" | "n.mm" | "w" | "mm/s" | "mm/s²") => continue,
                (None, _) => return Err(unknown(xyz[0])),
            };
            let Some(turn @ [x, y, z]) = find(["RX", "RY", "RZ"]) else {
                sheet.add_marker(name, position);
                continue;
            };
            let angles = || match unit(x).get(..3) {
                Some("deg") => Ok(Triple(turn, 1f64.to_radians())),
                Some("rad") => Ok(Triple(turn, 1.0)),
                _ => Err(unknown(x)),
            };
            let rotation = match parts.get("RW") {
                Some(&w) => Rotation::Quaternion([x, y, z, w]),
                None if assumed.euler_angles || self.names.cell(x).to_lowercase().contains("euler") => {
                    Rotation::Euler(EulerRot::XYZ, angles()?)
                }
                None => Rotation::Vector(angles()?),
            };
            sheet.bodies.push(BodyColumns {
                name: body_name(name).into(),
                position,
                rotation,
                residual: None,
            });
        }
        Ok(sheet)
    }
}

/// `Global Angle (Quaternion) Wand:Wand` and `Reconstruction Position - Unlabeled Track (12)` without the quantity.
fn plain_name(heading: &str) -> &str {
    match (
        heading.get(..12).filter(|start| start.eq_ignore_ascii_case("Global Angle")),
        heading.split_once(" - "),
    ) {
        (Some(_), _) => heading[12..]
            .trim()
            .strip_prefix('(')
            .and_then(|rest| rest.split_once(')'))
            .map_or(&heading[12..], |(_, name)| name)
            .trim(),
        (None, Some((quantity, name))) if !quantity.contains(':') => name,
        _ => heading,
    }
}

pub(super) fn parse(rows: &[Row], assumed: Assumptions) -> Result<Option<Take>, Malformed> {
    let headers: Vec<Header> = (0..rows.len()).filter_map(|index| Header::at(rows, index)).collect();
    // Sections describe the same frames, so they are joined by number; a repeated number is counted apart.
    let mut frames: IndexMap<(i64, usize), Frame> = IndexMap::new();
    for header in
        headers.iter().filter(|header| !header.title.is_some_and(|title| title.is(0, &NOT_POSITIONS)))
    {
        let sheet = header.sheet(assumed)?;
        let count = rows[header.end..].iter().take_while(|row| row.is_number(0)).count();
        if let [stray, next, after, ..] = &rows[header.end + count..]
            && next.is_number(0)
            && after.is_number(0)
            && next.width() > 2
        {
            stray.number(0)?;
        }
        let mut repeats: IndexMap<i64, usize> = IndexMap::new();
        for (index, row) in (0..).zip(&rows[header.end..][..count]).filter(|_| !sheet.is_empty()) {
            let number = if header.is_timed { index } else { frame_number(row)? };
            let repeat = *repeats.entry(number).and_modify(|count| *count += 1).or_default();
            let frame = frames.entry((number, repeat)).or_insert_with(|| Frame {
                up: assumed.up.unwrap_or_default(),
                ..Frame::new(number, header.rate)
            });
            if header.is_timed {
                frame.time = Some(row.number(0)?);
            }
            sheet.fill(frame, row)?;
        }
    }
    let is_vicon = !headers.is_empty() || rows.first().is_some_and(|title| title.is(0, &NOT_POSITIONS));
    if is_vicon && frames.is_empty() {
        return Err(Malformed::new(
            "it holds no frames of markers or bodies; export Trajectories, Segments or Objects",
        ));
    }
    Ok(is_vicon.then(|| Take::new(frames.into_values().collect())))
}
