//! The columns and units that a pose list's header names.

use super::Layout;
use super::columns::{
    AngleUnit, Columns, POSITION, QUATERNION, ROLL_PITCH_YAW, ROTATION_MATRIX, ROTATION_VECTOR,
};
use super::guess::time_word;
use crate::formats::table::Row;
use crate::formats::{Malformed, metres_in};

/// The heading of one column, in lower case.
#[derive(Clone)]
struct Label {
    name: String,
    unit: Option<String>,
}

/// The word for a column of times in this unit.
fn time_unit(unit: &str) -> Option<&'static str> {
    match unit {
        "s" | "sec" | "secs" | "second" | "seconds" => Some("t"),
        "ms" | "msec" | "millis" | "milliseconds" => Some("ms"),
        "us" | "µs" | "μs" | "usec" | "micros" | "microseconds" => Some("us"),
        "ns" | "nsec" | "nsecs" | "nanos" | "nanosec" | "nanoseconds" => Some("ns"),
        _ => None,
    }
}

fn is_unit(text: &str) -> bool {
    metres_in(text).is_some() || AngleUnit::named(text).is_some() || time_unit(text).is_some()
}

fn bare(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "#%/`[]()".contains(c))
}

impl Label {
    /// From `x [mm]`, `x (mm)`, `x_mm` or `x/mm`.
    fn of(text: &str) -> Self {
        let text = text.to_lowercase();
        let suffixed = || bare(&text).rsplit_once(['_', '/', '.', ' ']).filter(|(_, unit)| is_unit(unit));
        match text.split_once(['[', '(']).or_else(suffixed) {
            Some((name, unit)) => Self { name: bare(name).into(), unit: Some(bare(unit).into()) },
            None => Self { name: bare(&text).into(), unit: None },
        }
    }

    /// One for each cell, with the units of a row below that holds nothing else.
    fn of_cells(header: &Row, below: Option<&Row>) -> Vec<Self> {
        let unit_in = |row: &Row, column| bare(row.cell(column)).to_lowercase();
        let units = below.filter(|row| {
            let units = (0..row.width()).map(|column| unit_in(row, column));
            units.filter(|unit| !unit.is_empty() && unit != "-").all(|unit| is_unit(&unit))
        });
        let label = |column| {
            let label = Self::of(header.cell(column));
            Self { unit: label.unit.or(units.map(|row| unit_in(row, column))), ..label }
        };
        (0..header.width()).map(label).collect()
    }

    /// One for each word, for a header that is not separated as its rows are.
    fn of_words(header: &Row) -> Vec<Self> {
        let mut words = vec![String::new()];
        let mut is_in_brackets = false;
        for c in header.cells().collect::<Vec<_>>().join(" ").chars() {
            if "[(".contains(c) {
                is_in_brackets = true;
                words.retain(|word| !word.is_empty());
            }
            if !is_in_brackets && (c.is_whitespace() || ",;|".contains(c)) {
                words.push(String::new());
            } else if let Some(word) = words.last_mut() {
                word.push(c);
            }
            is_in_brackets &= !"])".contains(c);
        }
        let labels = words.iter().map(|word| Self::of(word));
        labels.filter(|label| label.name.starts_with(|c: char| c.is_alphabetic() || c == '_')).collect()
    }

    /// The axis that it ends or begins with, as 0 to 3 for x to w, and the rest of the name.
    fn axis(&self) -> Option<(usize, &str)> {
        let is_mark = |c: char| !c.is_alphanumeric();
        let leading = self.name.split_once(is_mark).filter(|(axis, rest)| axis.len() == 1 && rest.len() > 2);
        let with_axis = |(axis, name): (usize, &&str)| {
            let before = || leading.filter(|(first, _)| first == name).map(|(_, rest)| rest);
            Some((axis, self.name.strip_suffix(name).or_else(before)?.trim_matches(is_mark)))
        };
        ["x", "y", "z", "w"].iter().enumerate().find_map(with_axis)
    }

    fn word(&self) -> &'static str {
        let name = self.name.as_str();
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let last = name.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        if has(&["veloc", "twist", "accel", "covar", "angular", "linear", "rate", "std", "err"]) {
            return "_";
        }
        if let Some(word) = ROLL_PITCH_YAW.iter().chain(&ROTATION_MATRIX).find(|&&word| word == last) {
            return word;
        }
        if ["name", "photo", "image", "file", "filename", "index"].contains(&name) {
            return "name";
        }
        if has(&["child_frame"]) || ["body", "object"].contains(&name) {
            return "body";
        }
        if name == "t" || time_unit(name).is_some() || (has(&["time", "stamp"]) && !has(&["timecode"])) {
            return "t";
        }
        let Some((axis, stem)) = self.axis() else { return "_" };
        if stem.starts_with('q') || stem.ends_with("_q") || has(&["quat"]) {
            QUATERNION[axis]
        } else if stem == "r" || has(&["rot", "orient", "angle", "euler", "rvec"]) {
            ["rx", "ry", "rz", "rw"][axis]
        } else if stem.len() <= 1 || stem.starts_with('p') || has(&["pos", "trans", "tvec", "loc"]) {
            ["x", "y", "z", "w"][axis]
        } else {
            "_"
        }
    }
}

/// Every way to take the labels. There are several where they do not say which part of a quaternion is which.
fn readings(labels: &[Label]) -> Vec<Vec<&'static str>> {
    const SCALAR_FIRST: [&str; 4] = ["qw", "qx", "qy", "qz"];
    let mut words: Vec<&str> = labels.iter().map(Label::word).collect();
    let has_rw = words.contains(&"rw");
    for word in words.iter_mut().filter(|_| has_rw) {
        *word = ["rx", "ry", "rz", "rw"]
            .iter()
            .position(|part| part == word)
            .map_or(word, |axis| QUATERNION[axis]);
    }
    let mut readings = Vec::new();
    for (start, four) in labels.windows(4).enumerate() {
        let names: Vec<&str> = four.iter().map(|label| label.name.as_str()).collect();
        let is_numbered = |name: &&str| name.starts_with('q') && name.ends_with(|c: char| c.is_ascii_digit());
        let orders: &[[&str; 4]] = match names[..] {
            // A `q0` is the scalar to some, and only the first of four to others.
            _ if names.iter().all(is_numbered) => &[SCALAR_FIRST, QUATERNION],
            ["w", "x", "y", "z"] | ["w" | "qw", "i" | "qi", ..] | ["w", "qx", "qy", "qz"] => &[SCALAR_FIRST],
            ["x", "y", "z", "w"] | ["i" | "qi", _, _, "w" | "qw"] | ["qx", "qy", "qz", "w"] => &[QUATERNION],
            _ => &[],
        };
        readings.extend(orders.iter().map(|order| [&words[..start], order, &words[start + 4..]].concat()));
    }
    if readings.is_empty() {
        readings.push(words);
    }
    for word in readings.iter_mut().flatten().filter(|word| **word == "w") {
        *word = "_";
    }
    readings
}

/// Leaves one column of times, in its unit. A message's own stamp is better than the time when it arrived.
fn choose_time(layout: &mut Layout, labels: &[Label], data: &[&Row]) {
    let words = &mut layout.columns.words;
    let mut times: Vec<usize> = (0..words.len()).filter(|&column| words[column] == "t").collect();
    times.iter().for_each(|&column| words[column] = "_");
    let stated = |column: usize| time_unit(labels[column].unit.as_ref().unwrap_or(&labels[column].name));
    let first = data[0];
    let last = data[data.len() - 1];
    let is_fraction = |column: usize| {
        let is_small = first.number(column).is_ok_and(|value| value < 1e9);
        column > 0 && stated(column - 1) == Some("t") && stated(column) == Some("ns") && is_small
    };
    let fraction = times.iter().copied().find(|&column| is_fraction(column));
    times.retain(|&column| Some(column) != fraction && (first.is_number(column) || last.is_number(column)));
    times.sort_by_key(|&column| {
        let is_unset = first.cell(column) == last.cell(column) && fraction != Some(column + 1);
        let name = &labels[column].name;
        (is_unset, !name.contains("header"), !name.contains("stamp"))
    });
    let Some((&taken, others)) = times.split_first() else { return };
    let is_from_rostopic = labels.iter().any(|label| label.name.starts_with("field."));
    words[taken] = match stated(taken) {
        Some(word) => word,
        None if is_from_rostopic => "ns",
        None => time_word(first, taken, &mut layout.warnings),
    };
    if fraction == Some(taken + 1) {
        words[taken + 1] = "nsec";
    }
    if let Some(&other) = others.first() {
        let [taken, other] = [taken, other].map(|column| &labels[column].name);
        layout.warnings.push(format!("it has several columns of times; took `{taken}`, and not `{other}`"));
    }
}

fn layout(words: Vec<&'static str>, labels: &[Label], data: &[&Row]) -> Option<Result<Layout, String>> {
    let mut layout = Layout::of(Some(Columns { words, ..Columns::default() }).filter(Columns::holds_a_pose)?);
    choose_time(&mut layout, labels, data);
    let columns = &mut layout.columns;
    let unit = |column: usize| labels[column].unit.as_deref().filter(|unit| !["", "-"].contains(unit));
    let angles = columns.find(ROTATION_VECTOR).or(columns.find(ROLL_PITCH_YAW));
    columns.angle_unit = angles.into_iter().flatten().filter_map(unit).find_map(AngleUnit::named);

    let position = columns.find(POSITION)?;
    let units = position.map(unit);
    let mut metres = units.iter().flatten().filter_map(|unit| metres_in(unit));
    layout.metres = metres.next();
    if metres.any(|other| Some(other) != layout.metres) {
        return Some(Err("x, y and z are in different units".into()));
    }
    if let (None, [Some(unit), Some(_), Some(_)]) = (layout.metres, units) {
        return Some(Err(format!("`{unit}` is not one of the units of length: mm, cm, m, in and ft")));
    }
    let is_repeated = |column: usize| columns.words[column] == "x" && labels[column].name.len() > 2;
    if let Some(second) = (position[0] + 1..labels.len()).find(|&column| is_repeated(column)) {
        let [taken, other] = [position[0], second].map(|column| &labels[column].name);
        layout
            .warnings
            .push(format!("its rows hold several positions; took that of `{taken}`, not of `{other}`"));
    }
    Some(Ok(layout))
}

/// The layouts that the nearest header above the data allows. A line is a header only if it names a whole pose.
pub(super) fn layouts(above: &[Row], data: &[&Row]) -> Result<Vec<Layout>, Malformed> {
    /// The words of a remark that may stand before the names.
    const MOST_LEADING_WORDS: usize = 20;
    let width = data[0].width();
    for (index, header) in above.iter().enumerate().rev().take(20) {
        let by_cells = Label::of_cells(header, above.get(index + 1));
        let by_words = Label::of_words(header);
        let is_separated_alike = by_cells.len() == width && !header.is(0, &["#", "%", "//"]);
        let runs = by_words.windows(width.min(by_words.len()).max(1)).take(MOST_LEADING_WORDS);
        let mut runs: Vec<&[Label]> = runs.collect();
        runs.sort_by_cached_key(|labels| labels.iter().filter(|label| label.word() == "_").count());
        for labels in is_separated_alike.then_some(&by_cells[..]).into_iter().chain(runs) {
            let found = readings(labels).into_iter().filter_map(|words| layout(words, labels, data));
            let found: Vec<Layout> = found.collect::<Result<_, _>>().map_err(|cause| header.error(cause))?;
            // A remark may name only some of the columns, and then it does not say where they are.
            let is_whole = labels.len() == width || found.iter().any(|layout| layout.fits(data));
            if !found.is_empty() && is_whole {
                return Ok(found);
            }
        }
    }
    Ok(vec![])
}
