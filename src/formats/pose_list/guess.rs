//! The usual layouts of a pose list that has no header.

use super::Layout;
use crate::formats::table::Row;

/// The unit of a column of stamps, from their size: dates of this century are unmistakable.
pub(super) fn time_word(row: &Row, column: usize, warnings: &mut Vec<String>) -> &'static str {
    let mut guessed = |word, unit| {
        warnings.push(format!("its times have no unit, and look like {unit} since 1970"));
        word
    };
    match row.number(column).unwrap_or(0.0) {
        1e12..4e12 => guessed("ms", "milliseconds"),
        1e15..4e15 => guessed("us", "microseconds"),
        1e14.. => "ns",
        _ => "t",
    }
}

/// `ros2 topic echo --csv` begins a stamped pose with seconds, nanoseconds and the names of one or two frames.
fn ros2(first: &Row) -> Option<String> {
    let is_whole = |column| first.cell(column).parse::<u32>().is_ok();
    let child = if first.is_number(3) { "" } else { "body" };
    (is_whole(0) && is_whole(1) && !first.is_number(2)).then(|| format!("t nsec _ {child} x y z qx qy qz qw"))
}

/// Every layout that the rows can be read in.
pub(super) fn layouts(data: &[&Row]) -> Vec<Layout> {
    let first = data[0];
    let mut warnings = Vec::new();
    let label = if first.is_number(0) { time_word(first, 0, &mut warnings) } else { "name" };
    let usual = match (first.width(), label, ros2(first)) {
        (_, _, Some(stamped)) => vec![stamped],
        (8 | 17, "ns", _) => {
            warnings.push("it has no header, and was read as EuRoC's, with the quaternion's w first".into());
            vec!["ns x y z qw qx qy qz".into()]
        }
        (8, ..) => vec![format!("{label} x y z qx qy qz qw")],
        (12 | 16, ..) => vec!["matrix".into()],
        (13 | 17, ..) => vec![format!("{label} matrix")],
        (7, ..) => ["x y z qx qy qz qw", "x y z qw qx qy qz", "qw qx qy qz x y z", "qx qy qz qw x y z"]
            .map(String::from)
            .to_vec(),
        _ => vec![],
    };
    let parsed = |layouts: &[String]| -> Vec<Layout> {
        layouts.iter().filter_map(|words| words.parse().ok()).map(Layout::of).collect()
    };
    let mut found = parsed(&usual);
    let width = first.width();
    if !(6..=7).contains(&width) {
        found.iter_mut().for_each(|layout| layout.warnings.clone_from(&warnings));
        return found;
    }
    found.retain(|layout| layout.fits(data));
    if !found.is_empty() {
        return found;
    }
    // Any three small numbers are a rotation vector, so those layouts are tried only where no other fits.
    let name = "name ".repeat(width - 6);
    let mut found = parsed(&["rx ry rz x y z", "x y z rx ry rz"].map(|words| format!("{name}{words}")));
    found.retain(|layout| layout.fits(data));
    if found.is_empty() {
        return parsed(
            &["x y z roll pitch yaw", "roll pitch yaw x y z"].map(|words| format!("{name}{words} deg")),
        );
    }
    for layout in &mut found {
        let is_vector_first = layout.columns.words.last() == Some(&"z");
        let euler = if is_vector_first { "x y z roll pitch yaw" } else { "roll pitch yaw x y z" };
        layout.doubt = Some(format!(
            "it has no header, and was read as \"{}\" with a rotation vector in radians; if it holds Euler \
             angles, name its columns, as in \"{name}{euler} deg\"",
            layout.columns
        ));
    }
    found
}
