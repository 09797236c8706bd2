//! Reading a CSV file of answers, whose columns tell its design.

use std::collections::HashMap;
use std::path::Path;

use super::{Answer, Answers};
use crate::formats::table::{Row, Table};
use crate::formats::text::excerpt;
use crate::formats::{Error, Malformed, file};
use crate::study::definition::Design;
use crate::study::log::Timing;

const LARGEST_FILE: u64 = 64 << 20;
/// A title and notes may stand above the header.
const HEADER_WITHIN: usize = 50;

impl Answers {
    pub fn read_csv(path: &Path) -> Result<Self, Error> {
        if path.metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
            return Err(Error::content(path, "it is larger than the limit of 64 MiB"));
        }
        file::parse_text(path, Self::parse)
    }

    fn parse(text: &str) -> Result<Self, Malformed> {
        for separator in *b",;\t| " {
            let table = Table::separated_by(text, (separator != b' ').then_some(separator));
            for (index, row) in table.rows(..HEADER_WITHIN).enumerate() {
                if let Some(header) = Header::of(&row)? {
                    return header.read(table.rows(index + 1..));
                }
            }
        }
        Err(Malformed::new(
            "no row names the columns of a study. It needs `participant`, and then `a`, `b` and `chosen`; or \
             `condition` and `rating`; or `level` and `response`; or `correct`",
        ))
    }
}

/// Each column that is read, with its other names.
const COLUMNS: [&[&str]; 20] = [
    &["participant", "observer", "subject"],
    &["group"],
    &["scene"],
    &["condition"],
    &["kind"],
    &["a"],
    &["b"],
    &["chosen"],
    &["rating"],
    &["level"],
    &["response"],
    &["correct"],
    &["chance"],
    &["staircase"],
    &["choice"],
    &["response_ms"],
    &["dropped_frames"],
    &["focus_lost"],
    &["simulated"],
    &["comment"],
];

struct Header {
    design: Design,
    columns: HashMap<&'static str, usize>,
    unread: Vec<String>,
    width: usize,
}

/// The first spelling of each name, by its column and its letters in lower case.
#[derive(Default)]
struct Spellings {
    first: HashMap<(&'static str, String), String>,
    merged: Vec<String>,
}

impl Spellings {
    fn of(&mut self, column: &'static str, cell: &str) -> String {
        let name = cell.trim_start_matches('\'');
        let first = self.first.entry((column, name.to_lowercase())).or_insert_with(|| name.into());
        if first != name && self.merged.len() < 5 && !self.merged.contains(first) {
            self.merged.push(first.clone());
        }
        first.clone()
    }
}

impl Header {
    fn of(row: &Row) -> Result<Option<Self>, Malformed> {
        let mut columns = HashMap::new();
        let mut unread = Vec::new();
        let mut twice = None;
        for column in 0..row.width() {
            match COLUMNS.iter().find(|names| row.is(column, names)) {
                Some(names) => twice = twice.or(columns.insert(names[0], column).map(|_| names[0])),
                None if row.is(column, &["", "trial", "shown_ms"]) => {}
                None => unread.push(excerpt(row.cell(column))),
            }
        }
        let has =
            |names: &[&str]| names.iter().chain(&["participant"]).all(|name| columns.contains_key(name));
        let layouts = [
            (Design::Pairwise, has(&["a", "b", "chosen"])),
            (Design::Rating, has(&["condition", "rating"])),
            (Design::Staircase, has(&["level", "response"]) || has(&["level", "correct"])),
            (Design::ForcedChoice, has(&["correct"]) && !has(&["level"])),
        ];
        let mut designs = layouts.into_iter().filter(|&(_, fits)| fits).map(|(design, _)| design);
        match (designs.next(), designs.next(), twice) {
            (None, ..) => Ok(None),
            (_, _, Some(name)) => Err(row.error(format_args!("two columns both give the {name}"))),
            (_, Some(_), _) => {
                Err(row.error("the columns fit more than one design; remove those of the other"))
            }
            (Some(design), None, None) => Ok(Some(Self { design, columns, unread, width: row.width() })),
        }
    }

    fn number(&self, row: &Row, name: &str) -> Result<Option<f64>, Malformed> {
        Ok(self.columns.get(name).map(|&column| row.optional(column)).transpose()?.flatten())
    }

    fn yes_or_no(&self, row: &Row, name: &str) -> Result<Option<f64>, Malformed> {
        match self.columns.get(name) {
            Some(&column) if row.is(column, &["true", "yes"]) => Ok(Some(1.0)),
            Some(&column) if row.is(column, &["false", "no"]) => Ok(Some(0.0)),
            _ => match self.number(row, name)? {
                Some(other) if other != 0.0 && other != 1.0 => {
                    Err(row.error(format_args!("`{name}` must be 0 or 1, not {other}")))
                }
                value => Ok(value),
            },
        }
    }

    /// Nothing for a row whose answer is blank.
    fn answer(&self, row: &Row, spellings: &mut Spellings) -> Result<Option<Answer>, Malformed> {
        let cell = |name: &str| self.columns.get(name).map_or("", |&column| row.cell(column));
        let mut name = |name: &'static str| spellings.of(name, cell(name));
        let timing = |response_ms: f64| -> Result<Timing, Malformed> {
            let count = |name| self.number(row, name).map(|count| count.unwrap_or(0.0) as u32);
            Ok(Timing {
                response_ms,
                dropped_frames: count("dropped_frames")?,
                focus_lost: count("focus_lost")?,
                ..Timing::default()
            })
        };
        let mut answer = Answer {
            participant: name("participant"),
            group: name("group"),
            scene: name("scene"),
            condition: name("condition"),
            kind: name("kind"),
            staircase: name("staircase"),
            level: self.number(row, "level")?,
            chance: self.number(row, "chance")?,
            choice: cell("choice").parse().ok(),
            timing: self.number(row, "response_ms")?.map(timing).transpose()?,
            comment: cell("comment").trim_start_matches('\'').into(),
            ..Answer::default()
        };
        let value = match self.design {
            Design::Rating => self.number(row, "rating")?,
            Design::Pairwise if cell("chosen").is_empty() => None,
            Design::Pairwise => {
                let [a, b, chosen] = ["a", "b", "chosen"].map(|name| spellings.of("pair", cell(name)));
                if a.is_empty() || b.is_empty() || a == b || (chosen != a && chosen != b) {
                    return Err(
                        row.error("`a` and `b` must be two conditions, and `chosen` the name of one of them")
                    );
                }
                answer.rejected = if chosen == a { b } else { a };
                answer.condition = chosen;
                Some(1.0)
            }
            _ => self
                .yes_or_no(row, if self.columns.contains_key("response") { "response" } else { "correct" })?,
        };
        let Some(value) = value else { return Ok(None) };
        if answer.participant.is_empty() {
            return Err(row.error("it names no participant"));
        }
        if row.is(self.columns["participant"], &["total", "sum", "mean", "average"]) {
            return Err(row.error("it is a spreadsheet's summary, and not an answer; remove it"));
        }
        if self.design == Design::Rating && answer.condition.is_empty() {
            return Err(row.error("it names no condition"));
        }
        if answer.chance.is_some_and(|chance| !(0.0..=0.9).contains(&chance)) {
            return Err(row.error("`chance` must lie between 0 and 0.9"));
        }
        if value.abs().max(answer.level.unwrap_or(0.0).abs()) > 1e12 {
            return Err(row.error("its number is past the limit of 10¹²"));
        }
        Ok(Some(Answer { value, ..answer }))
    }

    fn read(&self, rows: impl Iterator<Item = Row>) -> Result<Answers, Malformed> {
        let mut answers = Answers { design: self.design, ..Answers::default() };
        let mut spellings = Spellings::default();
        let mut blank = 0;
        // Files that were pasted together have the header again.
        for row in rows.filter(|row| !row.is(self.columns["participant"], COLUMNS[0])) {
            if row.width() > self.width {
                return Err(
                    row.error("it has more cells than the header. A name or a number may hold the separator")
                );
            }
            answers.is_simulated |= self.yes_or_no(&row, "simulated")? == Some(1.0);
            match self.answer(&row, &mut spellings)? {
                Some(answer) => answers.rows.push(answer),
                None => blank += 1,
            }
        }
        let notes = [
            (blank > 0).then(|| format!("Rows with no answer were left out: {blank}.")),
            (!self.unread.is_empty())
                .then(|| format!("These columns were not read: {}.", self.unread.join(", "))),
            (!spellings.merged.is_empty()).then(|| {
                format!(
                    "Names that differ only in letter case were taken for one: {}.",
                    spellings.merged.join(", ")
                )
            }),
        ];
        answers.notes = notes.into_iter().flatten().collect();
        Ok(answers)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, seeded};

    const RATINGS: &str = "participant,scene,condition,rating\np1,hall,low,1.5\np2,hall,high,4\n";

    fn summary(text: &str) -> Vec<String> {
        let rows = Answers::parse(text).unwrap().rows;
        rows.iter()
            .map(|row| format!("{} {} {} {}", row.participant, row.scene, row.condition, row.value))
            .collect()
    }

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        for saved in [
            "My study; first try\r\n\r\nRating;Condition;SCENE;Participant\r\n1,5;low;hall;p1\r\n;;;\r\n4;high;hall;p2",
            "\tparticipant\tscene\tcondition\trating\n\tp1\thall\tlow\t1.5\n\tp2\tHALL\thigh\t4\n\tp3\thall\tlow\t\n",
            "\"participant\",\"scene\",\"condition\",\"rating\"\r\"p1\",\"hall\",\"low\",\"1,5\"\rp2, hall, high, 4",
        ] {
            assert_eq!(summary(saved), summary(RATINGS), "{saved}");
        }
    }

    #[test]
    fn what_is_ambiguous_is_named() {
        for (text, cause) in [
            ("participant,condition,rating\np1,low,1,5\n", "line 2: it has more cells"),
            ("participant,a,b,chosen\np1,x,y,z\n", "line 2: `a` and `b`"),
            ("participant,condition,rating,correct\n", "more than one design"),
            ("participant,condition,rating\np1,low,1\nTotal,,1\n", "line 3: it is a spreadsheet's summary"),
            ("participant,level,response\np1,3,2\n", "0 or 1"),
        ] {
            assert!(Answers::parse(text).err().unwrap().0.contains(cause), "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_table_gives_finite_answers_or_an_error(seed: u64) {
            let text = String::from_utf8_lossy(&damaged(RATINGS.as_bytes(), seed)).into_owned();
            let rows = Answers::parse(&text).map_or(vec![], |answers| answers.rows);
            prop_assert!(rows.iter().all(|row| row.value.is_finite() && !row.participant.is_empty()));
        }
    }
}
