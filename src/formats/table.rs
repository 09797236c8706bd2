//! Rows of cells, however a spreadsheet or a script has separated them.

use std::ops::RangeBounds;

use csv::StringRecord;

use super::Malformed;
use super::text::{excerpt, lines};

/// A row with something in it.
pub(crate) struct Row {
    pub line: usize,
    cells: StringRecord,
    /// Whether the file's numbers have a point, so that a comma in one cannot be its decimal mark.
    has_decimal_points: bool,
}

pub(crate) fn as_number(cell: &str) -> Option<f64> {
    let plain = |cell: &str| {
        cell.parse().ok().or_else(|| cell.replace(',', ".").parse().ok().filter(|_| !cell.ends_with(',')))
    };
    plain(cell).or_else(|| is_grouped(cell).then(|| plain(&cell.replace(GROUP_MARKS, "")))?)
}

/// Text for a cell. Any that a spreadsheet would run as a formula gets an apostrophe before it.
pub(crate) fn as_text(name: &str) -> String {
    let name = name.trim().replace(char::is_control, " ");
    if name.starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name }
}

/// What some countries put between thousands. A comma or a point there cannot be told from a decimal mark.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// Whether a cell is a number such as `1 100,5`.
fn is_grouped(cell: &str) -> bool {
    let unsigned = cell.trim_start_matches(['-', '+']);
    let (whole, fraction) = unsigned.split_once(['.', ',']).unwrap_or((unsigned, ""));
    let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let Some((first, rest)) = whole.split_once(GROUP_MARKS) else { return false };
    (1..=3).contains(&first.len())
        && are_digits(first)
        && are_digits(fraction)
        && rest.split(GROUP_MARKS).all(|group| group.len() == 3 && are_digits(group))
}

/// Whether a cell holds several numbers.
fn is_glued(cell: &str) -> bool {
    !is_grouped(cell)
        && cell.split([' ', '\t', ';', '|']).filter(|part| as_number(part).is_some()).count() > 1
}

/// The separator that yields the most numbers, and leaves the fewest glued together, in the last lines, where
/// the data is. Nothing stands for runs of white space, which cannot keep empty cells and so loses a tie.
fn separator(text: &str) -> Option<u8> {
    let last_lines =
        || text.rsplit(['\n', '\r']).filter(|line| line.contains(|c: char| c.is_ascii_digit())).take(20);
    let cells = |separator: Option<u8>| {
        let is_separator =
            move |c: char| separator.map_or(c.is_whitespace(), |separator| c == char::from(separator));
        last_lines().flat_map(move |line| line.split(is_separator)).map(|cell| cell.trim().trim_matches('"'))
    };
    // Splitting at the spaces inside numbers would yield more of them.
    let keeps_groups = |&byte: &u8| {
        let count = |test: fn(&str) -> bool| cells(Some(byte)).filter(|cell| test(cell)).count();
        count(is_grouped) > count(is_glued)
    };
    if let Some(separator) = [b'\t', b';', b'|'].into_iter().find(keeps_groups) {
        return Some(separator);
    }
    let score = |separator| -> isize {
        let worth = |cell| if as_number(cell).is_some() { 1 } else { -2 * isize::from(is_glued(cell)) };
        cells(separator).map(worth).sum()
    };
    [None, Some(b','), Some(b'|'), Some(b';'), Some(b'\t')]
        .into_iter()
        .max_by_key(|&separator| {
            (score(separator), separator.is_some_and(|byte| text.as_bytes().contains(&byte)))
        })
        .flatten()
}

/// Every row that is not empty.
pub(crate) fn rows(text: &str) -> Vec<Row> {
    Table::of(text).rows(..).collect()
}

struct Line<'a> {
    number: usize,
    text: &'a str,
    /// Before the empty columns are taken out.
    width: usize,
}

/// The same rows, split only when they are asked for. All together they take several times the text's memory.
pub(crate) struct Table<'a> {
    lines: Vec<Line<'a>>,
    separator: Option<u8>,
    /// A sheet need not begin in its first column, and may have empty ones between the rest.
    is_used: Vec<bool>,
    has_decimal_points: bool,
}

/// Gives `take` a line's cells, until it has had enough.
fn split(line: &str, separator: Option<u8>, mut take: impl FnMut(&str) -> bool) {
    match separator {
        None => line.split_whitespace().all(|cell| take(cell.trim_matches('"'))),
        Some(separator) if !line.contains('"') => line.split(char::from(separator)).all(take),
        Some(separator) => {
            let mut reader = csv::ReaderBuilder::new()
                .delimiter(separator)
                .has_headers(false)
                .from_reader(line.as_bytes());
            reader.records().find_map(Result::ok).unwrap_or_default().iter().all(take)
        }
    };
}

impl<'a> Table<'a> {
    pub fn of(text: &'a str) -> Self {
        Self::separated_by(text, separator(text))
    }

    /// For a table of words, whose header must tell its separator. Nothing stands for runs of white space.
    pub fn separated_by(text: &'a str, separator: Option<u8>) -> Self {
        let mut is_used = Vec::new();
        let measure = |(number, text)| {
            let mut column = 0;
            let mut width = 0;
            split(text, separator, |cell| {
                column += 1;
                if !cell.trim().is_empty() {
                    width = column;
                    is_used.resize(is_used.len().max(width), false);
                    is_used[width - 1] = true;
                }
                true
            });
            (width > 0).then_some(Line { number, text, width })
        };
        let lines = lines(text).filter_map(measure).collect();
        let table = Self { lines, separator, is_used, has_decimal_points: false };
        let has_point = |row: Row| row.cells().any(|cell| cell.contains('.') && cell.parse::<f64>().is_ok());
        let has_decimal_points = table.rows(table.len().saturating_sub(5)..).any(has_point);
        Self { has_decimal_points, ..table }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// The first so many cells of a row.
    pub fn start_of(&self, index: usize, cells: usize) -> Option<Row> {
        let line = self.lines.get(index)?;
        let mut record =
            StringRecord::with_capacity(line.text.len().min(cells.saturating_mul(16)), line.width.min(cells));
        let mut is_used = self.is_used.iter();
        split(line.text, self.separator, |cell| {
            if is_used.next() == Some(&true) {
                record.push_field(cell);
            }
            record.len() < cells
        });
        Some(Row { line: line.number, cells: record, has_decimal_points: self.has_decimal_points })
    }

    pub fn row(&self, index: usize) -> Option<Row> {
        self.start_of(index, usize::MAX)
    }

    /// Those of the range that there are.
    pub fn rows(&self, range: impl RangeBounds<usize>) -> impl Iterator<Item = Row> {
        (0..self.len()).filter(move |index| range.contains(index)).filter_map(|index| self.row(index))
    }

    pub fn begins_with_number(&self, index: usize) -> bool {
        self.start_of(index, 1).is_some_and(|row| row.is_number(0))
    }

    /// The width of the widest row from this one on.
    pub fn widest_from(&self, first: usize) -> usize {
        let widest = self.lines.iter().skip(first).map(|line| line.width).max().unwrap_or(0);
        self.is_used[..widest].iter().filter(|&&is_used| is_used).count()
    }
}

impl Row {
    /// Trimmed, and empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim()
    }

    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.cells.iter().map(str::trim)
    }

    /// The count of cells up to the last that holds something.
    pub fn width(&self) -> usize {
        self.cells.len() - self.cells().rev().take_while(|cell| cell.is_empty()).count()
    }

    /// Whether a cell is one of these words, in any letter case and with any kind of space.
    pub fn is(&self, column: usize, words: &[&str]) -> bool {
        let cell = || {
            self.cell(column).chars().map(|c| if c.is_whitespace() { ' ' } else { c.to_ascii_lowercase() })
        };
        words.iter().any(|word| cell().eq(word.chars().map(|c| c.to_ascii_lowercase())))
    }

    pub fn is_number(&self, column: usize) -> bool {
        as_number(self.cell(column)).is_some()
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Malformed {
        Malformed::at_line(self.line, cause)
    }

    /// A finite number, or nothing for a gap.
    pub fn optional(&self, column: usize) -> Result<Option<f64>, Malformed> {
        let cell = self.cell(column);
        match as_number(cell).filter(|_| !(self.has_decimal_points && cell.contains(','))) {
            Some(value) => Ok(Some(value).filter(|value| value.is_finite())),
            None if self.is(column, &["", "na", "n/a", "#n/a", "null", "-nan(ind)"]) => Ok(None),
            None => Err(self.error(format_args!(
                "expected a plain number in column {}, found `{}`",
                column + 1,
                excerpt(cell)
            ))),
        }
    }

    pub fn number(&self, column: usize) -> Result<f64, Malformed> {
        self.optional(column)?.ok_or_else(|| {
            self.error(format_args!("column {} has no number; the row may be cut off", column + 1))
        })
    }

    /// Several numbers, or nothing if any is a gap.
    pub fn all<const N: usize>(&self, columns: [usize; N]) -> Result<Option<[f64; N]>, Malformed> {
        let mut values = [0.0; N];
        for (value, column) in values.iter_mut().zip(columns) {
            *value = self.optional(column)?.unwrap_or(f64::NAN);
        }
        Ok(Some(values).filter(|values| !values.iter().any(|value| value.is_nan())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_a_row_gives_the_same_numbers() {
        let saved = [
            "1,2.5,-3.25",
            "1;2,5;-3,25",
            "1\t2,5\t-3,25\t",
            " 1   2.5 -3.25",
            "1 2,5 -3,25",
            "1, 2.5, -3.25",
            "\"1\",\"2,5\",\"-3,25\"",
        ];
        for row in saved {
            let rows = rows(&format!("My take, 2nd try\r\n\r\n{row}\r\n{row}\r\n"));
            assert_eq!(
                (rows[1].line, rows[1].width(), rows[1].all([0, 1, 2])),
                (3, 3, Ok(Some([1.0, 2.5, -3.25]))),
                "{row}"
            );
        }
    }

    #[test]
    fn marks_between_thousands_do_not_split_a_number() {
        for row in
            ["1\t1 100,5\t-12 345 678", "1;1\u{a0}100,5;-12\u{a0}345\u{a0}678", "1,1'100.5,-12'345'678"]
        {
            assert_eq!(rows(row)[0].all([0, 1, 2]), Ok(Some([1.0, 1100.5, -12_345_678.0])), "{row}");
        }
        assert_eq!(rows("1\t100 200 300 0.5")[0].width(), 5);
    }

    #[test]
    fn a_thousands_separator_is_not_taken_for_a_decimal_mark() {
        assert!(rows("0.5,\"1,234\",7\n")[0].optional(1).unwrap_err().0.contains("found `1,234`"));
    }
}
