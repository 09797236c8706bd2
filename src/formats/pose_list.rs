//! Lists of poses, one a row: TUM, EuRoC, and whatever a script has printed.

use std::str::FromStr;

use glam::{DQuat, DVec3};

use super::Malformed;
use super::table::Row;
use crate::geometry::Rigid;

/// One row of a list.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub time: Option<f64>,
    pub name: Option<String>,
    /// Nothing where the row marks a gap.
    pub pose: Option<Rigid>,
}

/// What each column of a pose list holds.
///
/// It is written as words: `t` (seconds) or `ns`; `name`; `x y z`; `qx qy qz qw`, or `rx ry rz` for a rotation
/// vector in radians; `matrix` for a 3×4 or 4×4 matrix by rows; and `_` for a column to skip.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Columns(Vec<&'static str>);

const WORDS: [&str; 15] =
    ["t", "ns", "name", "x", "y", "z", "qx", "qy", "qz", "qw", "rx", "ry", "rz", "matrix", "_"];
pub(crate) const TUM: &str = "t x y z qx qy qz qw";
const EUROC: &str = "ns x y z qw qx qy qz";

impl FromStr for Columns {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = |word: &str| WORDS.into_iter().find(|known| known.eq_ignore_ascii_case(word));
        let words = text.split([' ', ',']).filter(|word| !word.is_empty());
        let words =
            words.map(|word| known(word).ok_or(format!("`{word}` is not one of {}", WORDS.join(" "))));
        let columns = Self(words.collect::<Result<_, _>>()?);
        let has_rotation =
            columns.find(["qx", "qy", "qz", "qw"]).is_some() || columns.find(["rx", "ry", "rz"]).is_some();
        let is_whole =
            columns.0.last() == Some(&"matrix") || (has_rotation && columns.find(["x", "y", "z"]).is_some());
        if is_whole {
            Ok(columns)
        } else {
            Err("a pose needs x y z with qx qy qz qw or rx ry rz, or else `matrix` last".into())
        }
    }
}

impl std::fmt::Display for Columns {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0.join(" "))
    }
}

/// The rows that hold poses, and the row above them.
fn split(rows: &[Row]) -> (Option<&Row>, impl Iterator<Item = &Row> + Clone) {
    let is_comment = |row: &Row| {
        let is_broken_formula = row.is(0, &["#div/0!", "#n/a", "#name?", "#num!", "#ref!", "#value!"]);
        (row.cell(0).starts_with(['#', '%', '`']) || row.cell(0).starts_with("//")) && !is_broken_formula
    };
    let is_data =
        |row: &Row| !is_comment(row) && (0..row.width()).filter(|&column| row.is_number(column)).count() >= 6;
    let first = rows.iter().position(is_data).unwrap_or(rows.len());
    (rows[..first].last(), rows[first..].iter().filter(move |row| !is_comment(row)))
}

impl Columns {
    fn find<const N: usize>(&self, words: [&str; N]) -> Option<[usize; N]> {
        let found: Option<Vec<_>> =
            words.iter().map(|word| self.0.iter().position(|known| known == word)).collect();
        found?.try_into().ok()
    }

    /// From a header such as `# timestamp tx ty tz qx qy qz qw`, or EuRoC's `#timestamp, p_RS_R_x [m], …`.
    fn from_header(header: &Row, first: &Row) -> Option<Self> {
        let text = header.cells().collect::<Vec<_>>().join(" ").to_lowercase();
        let labels =
            text.split([' ', ',', ';', '#', '%']).filter(|word| word.starts_with(char::is_alphabetic));
        let labels = labels.map(|label| label.split(['[', '(']).next().unwrap_or_default());
        let has_rw = labels.clone().any(|label| label == "rw");
        let word = |(column, label): (usize, &str)| {
            let is_rotation = label.len() == 2 && label.starts_with('r');
            let axis = label.chars().next_back().and_then(|last| "xyzw".find(last));
            match axis {
                Some(axis)
                    if label.starts_with('q') || label.contains("orientation") || (is_rotation && has_rw) =>
                {
                    ["qx", "qy", "qz", "qw"][axis]
                }
                Some(axis @ 0..3) if is_rotation => ["rx", "ry", "rz"][axis],
                Some(axis @ 0..3)
                    if label.len() <= 2 || label.starts_with('p') || label.contains("position") =>
                {
                    ["x", "y", "z"][axis]
                }
                _ if label == "t" || label.contains("time") || label.contains("stamp") => {
                    if has_nanoseconds(first, column) { "ns" } else { "t" }
                }
                _ if ["name", "photo", "image", "file", "filename", "index"].contains(&label) => "name",
                _ => "_",
            }
        };
        labels.enumerate().map(word).collect::<Vec<_>>().join(" ").parse().ok()
    }

    /// Every layout that the rows can be read in. More than one means that the file is ambiguous.
    pub(crate) fn guess(rows: &[Row]) -> Vec<Self> {
        let (header, mut data) = split(rows);
        let Some(first) = data.next() else { return vec![] };
        let sample = &rows[..rows.len().min(500)];
        if let Some(named) = header
            .and_then(|header| Self::from_header(header, first))
            .filter(|named| named.0.len() <= first.width())
        {
            return vec![named];
        }
        let label = if !first.is_number(0) {
            "name"
        } else if has_nanoseconds(first, 0) {
            "ns"
        } else {
            "t"
        };
        let scalar_first = format!("{label} x y z qw qx qy qz");
        let fourth_from_last =
            header.and_then(|header| header.cells().filter(|cell| !cell.is_empty()).nth_back(3));
        let ends_in = |endings: &[char]| fourth_from_last.is_some_and(|label| label.ends_with(endings));
        let layouts = match (first.width(), label) {
            (8, _) if ends_in(&['w', 'W']) => vec![scalar_first],
            // A `q0` is the scalar to some, and only the first of four to others.
            (8, _)
                if ends_in(&['0']) && fourth_from_last.is_some_and(|label| label.starts_with(['q', 'Q'])) =>
            {
                vec![scalar_first, TUM.replacen('t', label, 1)]
            }
            (8 | 17, "ns") => vec![EUROC.into()],
            (8, _) => vec![TUM.replacen('t', label, 1)],
            (12 | 16, _) => vec!["matrix".into()],
            (13 | 17, _) => vec![format!("{label} matrix")],
            (7, _) => ["x y z qx qy qz qw", "x y z qw qx qy qz", "qw qx qy qz x y z", "qx qy qz qw x y z"]
                .map(String::from)
                .to_vec(),
            _ => vec![],
        };
        let fitting = |layouts: &[String]| -> Vec<Self> {
            let parsed = layouts.iter().filter_map(|layout| layout.parse().ok());
            parsed.filter(|columns: &Self| columns.read(sample).is_ok()).collect()
        };
        // Any three numbers are a rotation vector, so those layouts are tried only where no other fits.
        match (fitting(&layouts), first.width()) {
            (none, width @ (6 | 7)) if none.is_empty() => fitting(
                &["rx ry rz x y z", "x y z rx ry rz"].map(|layout| "name ".repeat(width - 6) + layout),
            ),
            // The only layout there could be: reading it will name the faulty row.
            (none, _) if none.is_empty() => layouts.iter().filter_map(|layout| layout.parse().ok()).collect(),
            (found, _) => found,
        }
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.0.contains(&"t") || self.0.contains(&"ns")
    }

    pub(crate) fn read(&self, rows: &[Row]) -> Result<Vec<Entry>, Malformed> {
        let data = split(rows).1;
        let width = split(rows).1.next().map_or(0, Row::width);
        let entry = |row: &Row| {
            if row.width() < width && row.width() > 1 {
                return Err(row.error(format_args!(
                    "it has {} columns and the first has {width}; it may be cut off",
                    row.width()
                )));
            }
            let seconds = self.find(["t"]).map(|[t]| row.number(t));
            let time =
                seconds.or_else(|| self.find(["ns"]).map(|[ns]| Ok(row.number(ns)? / 1e9))).transpose()?;
            Ok(Entry {
                time,
                name: self.find(["name"]).map(|[name]| row.cell(name).to_owned()),
                pose: self.pose(row)?,
            })
        };
        data.map(entry).collect()
    }

    fn pose(&self, row: &Row) -> Result<Option<Rigid>, Malformed> {
        /// Four decimals leave a rotation this far from exact, with room to spare.
        const ROUNDING: f64 = 0.01;
        if let Some([first]) = self.find(["matrix"]) {
            let Some(m) = row.all::<12>(std::array::from_fn(|i| first + i))? else { return Ok(None) };
            let last_row = row.all([12, 13, 14, 15].map(|i| first + i))?.unwrap_or([0.0, 0.0, 0.0, 1.0]);
            let (upper, _) = m.as_chunks();
            return Rigid::try_from([upper[0], upper[1], upper[2], last_row])
                .map(Some)
                .map_err(|cause| row.error(cause));
        }
        let vector = |words| {
            self.find(words)
                .map_or(Ok(None), |columns| Ok::<_, Malformed>(row.all(columns)?.map(DVec3::from)))
        };
        let rotation = match self.find(["qx", "qy", "qz", "qw"]) {
            Some(columns) => row.all(columns)?.filter(|&q| q != [0.0; 4]).map(DQuat::from_array),
            None => vector(["rx", "ry", "rz"])?
                .map(|turn| if turn.length() < 7.0 { DQuat::from_scaled_axis(turn) } else { DQuat::NAN }),
        };
        if rotation.is_some_and(|q| !q.is_finite() || (q.length() - 1.0).abs() > ROUNDING) {
            return Err(row.error(format_args!(
                "read as `{self}`, the rotation is neither a unit quaternion nor a vector in radians"
            )));
        }
        Ok(rotation
            .zip(vector(["x", "y", "z"])?)
            .and_then(|(rotation, position)| Rigid::checked(rotation, position)))
    }
}

/// No clock counts this many seconds.
fn has_nanoseconds(row: &Row, column: usize) -> bool {
    row.optional(column).is_ok_and(|stamp| stamp > Some(1e14))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::table::rows;

    #[test]
    fn each_layout_gives_the_same_pose() {
        let files = [
            "# a run\n2.5 1 2 3 0 0 0.6 0.8",
            "#timestamp [ns], p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], \
             q_RS_y [], q_RS_z []\n1403715524907143168,1,2,3,0.8,0,0,0.6",
            "QW;QX;QY;QZ;X;Y;Z\n0,8;0;0;0,6;1;2;3",
            "a.png 1 2 3 0 0 0.6 0.8",
            "t,x,y,z,rx,ry,rz,rw\n2.5,1,2,3,0,0,0.6,0.8",
            "t,x,y,z,rot_w,rot_x,rot_y,rot_z\n2.5,1,2,3,0.8,0,0,0.6",
            "0.28 -0.96 0 1 0.96 0.28 0 2 0 0 1 3 0 0 0 1",
            "index,rx,ry,rz,x,y,z\n7,0,0,1.2870022176,1,2,3",
        ];
        for file in files {
            let rows = rows(file);
            let [columns] = &Columns::guess(&rows)[..] else { panic!("{file}") };
            let pose = columns.read(&rows).unwrap()[0].pose.unwrap();
            assert!((pose * DVec3::X).distance(DVec3::new(1.28, 2.96, 3.0)) < 1e-9, "{file}");
        }
        assert_eq!(Columns::guess(&rows("0.8 0 0 0.6 1 2 3")).len(), 2, "w may be first or last");
        assert_eq!(Columns::guess(&rows("t x y z q0 q1 q2 q3\n0 1 2 3 0.8 0 0 0.6")).len(), 2);
    }
}
