//! Lists of poses: TUM, EuRoC, ROS exports, and whatever a script has printed.

mod columns;
mod guess;
mod header;
mod matrices;
#[cfg(test)]
mod tests;

use std::f64::consts::TAU;

pub use columns::Columns;
use columns::{AngleUnit, EulerOrder, POSITION, Rotation, TIMES};
use glam::{DQuat, DVec3};

use super::Malformed;
use super::table::{Row, rows};
use crate::geometry::Rigid;

/// One pose of a list.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub time: Option<f64>,
    pub name: Option<String>,
    /// In the file's own unit of length. Nothing where the row marks a gap.
    pub pose: Option<Rigid>,
}

#[derive(Debug, Default)]
pub(crate) struct PoseList {
    pub entries: Vec<Entry>,
    /// The metres in its unit of length, where its header states one.
    pub metres: Option<f64>,
    pub warnings: Vec<String>,
    /// Another way to read it, to suggest if these poses turn out to be wrong.
    pub doubt: Option<String>,
}

pub(crate) enum Reading {
    Read(PoseList),
    /// It can be read in any of these ways.
    Ambiguous(Vec<Columns>),
    NotAList,
}

/// `are_euler_angles` says that columns named `rx ry rz` are Vicon's XYZ angles.
pub(crate) fn read(
    text: &str,
    given: Option<&Columns>,
    are_euler_angles: bool,
) -> Result<Reading, Malformed> {
    let rows = rows(text);
    let is_data =
        |row: &Row| !is_comment(row) && (0..row.width()).filter(|&column| row.is_number(column)).count() >= 6;
    let Some(first) = rows.iter().position(is_data) else {
        let list = matrices::read(text)?.map(|entries| PoseList { entries, ..PoseList::default() });
        return Ok(list.map_or(Reading::NotAList, Reading::Read));
    };
    let data: Vec<&Row> = rows[first..].iter().filter(|row| !is_comment(row)).collect();
    let mut layouts = match (given, header::layouts(&rows[..first], &data)) {
        (Some(columns), named) => {
            let named = named.unwrap_or_default().pop();
            let stated_unit = named.as_ref().and_then(|named| named.columns.angle_unit);
            let columns = Columns { angle_unit: columns.angle_unit.or(stated_unit), ..columns.clone() };
            vec![Layout { metres: named.and_then(|named| named.metres), ..Layout::of(columns) }]
        }
        (None, Ok(named)) if named.is_empty() => guess::layouts(&data),
        (None, named) => named?,
    };
    // Where none fits, reading will name the faulty row.
    if layouts.len() > 1 && layouts.iter().any(|layout| layout.fits(&data)) {
        layouts.retain(|layout| layout.fits(&data));
    }
    match <[Layout; 1]>::try_from(layouts) {
        Ok([mut layout]) => {
            if are_euler_angles && matches!(layout.columns.rotation(), Some(Rotation::Vector(_))) {
                layout.columns.order = Some(EulerOrder::VICON);
            }
            layout.settle_angles(&data, given.is_some());
            let entries = layout.entries(&data)?;
            let Layout { metres, warnings, doubt, .. } = layout;
            Ok(Reading::Read(PoseList { entries, metres, warnings, doubt }))
        }
        Err(layouts) if layouts.is_empty() => Ok(Reading::NotAList),
        Err(layouts) => Ok(Reading::Ambiguous(layouts.into_iter().map(|layout| layout.columns).collect())),
    }
}

fn is_comment(row: &Row) -> bool {
    let is_broken_formula = row.is(0, &["#div/0!", "#n/a", "#name?", "#num!", "#ref!", "#value!"]);
    (row.cell(0).starts_with(['#', '%', '`']) || row.cell(0).starts_with("//")) && !is_broken_formula
}

/// One way to read a list, with what it assumes.
struct Layout {
    columns: Columns,
    metres: Option<f64>,
    warnings: Vec<String>,
    doubt: Option<String>,
}

impl Layout {
    fn of(columns: Columns) -> Self {
        Self { columns, metres: None, warnings: vec![], doubt: None }
    }

    fn fits(&self, data: &[&Row]) -> bool {
        self.entries(&data[..data.len().min(500)]).is_ok()
    }

    /// Settles what the columns' names leave open about three angles, and says so.
    fn settle_angles(&mut self, data: &[&Row], are_columns_given: bool) {
        match self.columns.rotation() {
            Some(Rotation::Euler(_, angles)) => {
                if self.columns.order.is_none() {
                    self.warnings.push(
                        "roll, pitch and yaw were taken as turns about the fixed x, y and z, in that order \
                         (extrinsic-xyz)"
                            .into(),
                    );
                }
                if self.columns.angle_unit.is_none() {
                    let values = data.iter().filter_map(|row| row.all(angles).ok()?).flatten();
                    let is_large = values.map(f64::abs).any(|angle| angle > TAU + 0.01);
                    let unit = if is_large { "degrees" } else { "radians" };
                    self.columns.angle_unit = AngleUnit::named(unit);
                    self.warnings.push(format!("its angles have no unit; from their size, they are {unit}"));
                }
            }
            Some(Rotation::Vector(_))
                if self.columns.angle_unit == Some(AngleUnit::Degrees) && !are_columns_given =>
            {
                let warning = "rx, ry and rz were taken as a rotation vector in degrees; --euler takes them as \
                               Euler angles";
                self.warnings.push(warning.into());
            }
            _ => {}
        }
    }

    fn entries(&self, data: &[&Row]) -> Result<Vec<Entry>, Malformed> {
        let columns = &self.columns;
        let first = data[0];
        let width = first.width();
        let time = TIMES.iter().find_map(|&(word, in_a_second)| Some((columns.find([word])?, in_a_second)));
        let nanoseconds = columns.find(["nsec"]);
        let name = columns.find(["name"]);
        let body = columns.find(["body"]);
        let position = columns.find(POSITION);
        let rotation = columns.rotation();
        let matrix = columns.find(["matrix"]);
        let entry = |row: &&Row| {
            // A time or a name alone marks a gap.
            if row.width() < width && row.width() > 1 {
                let found = row.width();
                return Err(row.error(format_args!(
                    "it has {found} columns and the first has {width}; it may be cut off"
                )));
            }
            if let Some([body]) = body.filter(|&[body]| row.width() > 1 && row.cell(body) != first.cell(body))
            {
                let [one, other] = [first, row].map(|row| super::text::excerpt(row.cell(body)));
                return Err(
                    row.error(format_args!("it mixes the poses of `{one}` and `{other}`; export one alone"))
                );
            }
            let fraction = nanoseconds.map_or(Ok(0.0), |[column]| row.number(column))? / 1e9;
            let time = time.map(|([column], in_a_second)| Ok(row.number(column)? / in_a_second + fraction));
            let pose = match (matrix, position.zip(rotation)) {
                (Some([start]), _) => matrix_in(row, start)?,
                (None, Some((position, rotation))) => self.pose_in(row, position, rotation)?,
                (None, None) => None,
            };
            Ok(Entry { time: time.transpose()?, name: name.map(|[name]| row.cell(name).to_owned()), pose })
        };
        data.iter().map(entry).collect()
    }

    fn pose_in(
        &self,
        row: &Row,
        position: [usize; 3],
        rotation: Rotation,
    ) -> Result<Option<Rigid>, Malformed> {
        /// Four decimals leave a quaternion this far from unit length, with room to spare.
        const ROUNDING: f64 = 0.01;
        let radians = self.columns.angle_unit.map_or(1.0, AngleUnit::radians);
        let angles =
            |columns| Ok::<_, Malformed>(row.all(columns)?.map(|angles| DVec3::from(angles) * radians));
        let misread = |cause| row.error(format_args!("read as `{}`, {cause}", self.columns));
        let rotation = match rotation {
            Rotation::Quaternion(columns) => {
                let rotation = row.all(columns)?.filter(|&parts| parts != [0.0; 4]).map(DQuat::from_array);
                if rotation.is_some_and(|rotation| (rotation.length() - 1.0).abs() > ROUNDING) {
                    return Err(misread("the rotation is not a unit quaternion"));
                }
                rotation
            }
            Rotation::Vector(columns) => {
                let turn = angles(columns)?;
                if turn.is_some_and(|turn| turn.length() > 7.0) {
                    return Err(misread(
                        "the rotation is not a vector in radians; for Euler angles, give --euler or name the \
                         columns roll, pitch and yaw",
                    ));
                }
                turn.map(DQuat::from_scaled_axis)
            }
            Rotation::Euler(order, columns) => angles(columns)?.map(|angles| order.rotation(angles)),
            Rotation::Matrix(columns) => {
                let matrix = row.all(columns)?.map(|[a, b, c, d, e, f, g, h, i]| {
                    matrices::rigid([[a, b, c, 0.0], [d, e, f, 0.0], [g, h, i, 0.0], [0.0, 0.0, 0.0, 1.0]])
                });
                matrix.transpose().map_err(|cause| row.error(cause))?.map(|pose| pose.rotation)
            }
        };
        let position = row.all(position)?.map(DVec3::from);
        Ok(rotation.zip(position).and_then(|(rotation, position)| Rigid::checked(rotation, position)))
    }
}

fn matrix_in(row: &Row, start: usize) -> Result<Option<Rigid>, Malformed> {
    let Some(values) = row.all::<12>(std::array::from_fn(|index| start + index))? else { return Ok(None) };
    let last = row.all([12, 13, 14, 15].map(|index| start + index))?.unwrap_or([0.0, 0.0, 0.0, 1.0]);
    let (upper, _) = values.as_chunks();
    matrices::rigid([upper[0], upper[1], upper[2], last]).map(Some).map_err(|cause| row.error(cause))
}
