//! Vicon's CSV exports: the sections of Nexus and Tracker 3, old Nexus, and Tracker 4's graphs.

use glam::EulerRot;
use indexmap::IndexMap;

use super::Sink;
use super::c3d::looks_like_model_output;
use super::sheet::{BodyColumns, Rotation, Sheet, Triple, frame_number, rate};
use crate::formats::Malformed;
use crate::formats::metres_in;
use crate::formats::table::{Row, Table};
use crate::tracking::frame::body_name;
use crate::tracking::{Assumptions, Frame};

const FRAME: [&str; 2] = ["Frame", "Field #"];
const TIME: [&str; 3] = ["Time", "Seconds", "Time (s)"];
const COMPONENTS: [&str; 10] = ["X", "Y", "Z", "TX", "TY", "TZ", "RX", "RY", "RZ", "RW"];
const NOT_POSITIONS: [&str; 5] = ["Devices", "Model Outputs", "Joints", "Analog", "Events"];

struct Header {
    title: Option<Row>,
    rate: Option<f64>,
    names: Row,
    components: Row,
    units: Option<Row>,
    /// Whether the first column is seconds, and not frame numbers.
    is_timed: bool,
    /// The index of the first row after it.
    end: usize,
}

impl Header {
    /// The header around a row that begins with `Frame`.
    fn at(table: &Table, index: usize) -> Option<Self> {
        table.start_of(index, 1).filter(|row| row.is(0, &TIME) || row.is(0, &FRAME))?;
        let row = table.row(index)?;
        let above = |by| table.row(index.checked_sub(by)?);
        let has_components = |row: &Row| (1..row.width()).any(|column| row.is(column, &COMPONENTS));
        let is_timed = row.is(0, &TIME);
        let mut header = match table.row(index + 1).filter(has_components) {
            Some(components) => Self {
                title: None,
                rate: None,
                names: row,
                components,
                units: None,
                is_timed,
                end: index + 2,
            },
            None if !is_timed && has_components(&row) => {
                let rate = above(2).and_then(|row| rate(&row, 0));
                Self {
                    title: above(3),
                    rate,
                    names: above(1)?,
                    components: row,
                    units: None,
                    is_timed,
                    end: index + 1,
                }
            }
            None => return None,
        };
        header.units = table.row(header.end).filter(|row| !row.is_number(0));
        header.end += usize::from(header.units.is_some());
        Some(header)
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
        let unit = |column: usize| self.units.as_ref().map_or("", |units| units.cell(column)).to_lowercase();
        let unknown = |column: usize| {
            self.units.as_ref().unwrap_or(&self.components).error(format_args!(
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

/// Sections describe the same frames, so they are joined by number. A repeated number is counted apart.
#[derive(PartialEq, Eq, Hash)]
struct FrameKey {
    number: i64,
    repeat: usize,
}

/// A row of one section.
struct Place {
    section: usize,
    row: usize,
}

pub(super) fn parse(table: &Table, assumed: Assumptions, sink: &mut Sink) -> Result<bool, Malformed> {
    let mut headers: Vec<Header> = (0..table.len()).filter_map(|index| Header::at(table, index)).collect();
    if headers.is_empty() && !table.row(0).is_some_and(|title| title.is(0, &NOT_POSITIONS)) {
        return Ok(false);
    }
    headers.retain(|header| !header.title.as_ref().is_some_and(|title| title.is(0, &NOT_POSITIONS)));
    let sheets = headers.iter().map(|header| header.sheet(assumed)).collect::<Result<Vec<_>, _>>()?;
    let mut frames: IndexMap<FrameKey, Vec<Place>> = IndexMap::new();
    for (section, header) in headers.iter().enumerate() {
        let end = (header.end..).find(|&row| !table.begins_with_number(row)).unwrap_or(table.len());
        if table.begins_with_number(end + 2)
            && table.row(end + 1).is_some_and(|next| next.is_number(0) && next.width() > 2)
        {
            table.row(end).map(|stray| stray.number(0)).transpose()?;
        }
        let mut repeats: IndexMap<i64, usize> = IndexMap::new();
        let starts = (header.end..end).filter_map(|row| Some((row, table.start_of(row, 1)?)));
        for (row, start) in starts.filter(|_| !sheets[section].is_empty()) {
            let number = if header.is_timed { (row - header.end) as i64 } else { frame_number(&start, 0)? };
            let repeat = *repeats.entry(number).and_modify(|count| *count += 1).or_default();
            frames.entry(FrameKey { number, repeat }).or_default().push(Place { section, row });
        }
    }
    if frames.is_empty() {
        return Err(Malformed::new(
            "it holds no frames of markers or bodies; export Trajectories, Segments or Objects",
        ));
    }
    for (FrameKey { number, .. }, places) in frames {
        let mut frame = Frame {
            up: assumed.up.unwrap_or_default(),
            ..Frame::new(number, headers[places[0].section].rate)
        };
        for (section, row) in
            places.into_iter().filter_map(|place| Some((place.section, table.row(place.row)?)))
        {
            if headers[section].is_timed {
                frame.time = Some(row.number(0)?);
            }
            sheets[section].fill(&mut frame, &row)?;
        }
        sink.push(frame)?;
    }
    Ok(true)
}
