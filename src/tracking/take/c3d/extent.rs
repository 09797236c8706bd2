//! Where a C3D file's frames are. The header and the parameters both say, and real files have errors in either.

use super::BLOCK;
use super::parameters::{Parameters, Processor};
use crate::formats::Malformed;

/// One account of the data section.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Extent {
    /// The offset of the first frame, in bytes.
    pub start: usize,
    pub points: usize,
    /// In each frame, after its points.
    analog_values: usize,
    /// The length of an integer's step. It is negative where the values are floats.
    pub scale: f64,
    pub rate: Option<f64>,
    pub first: i64,
    pub count: usize,
}

/// A run of frames.
#[derive(Clone, Copy, PartialEq)]
struct Span {
    first: f64,
    last: f64,
}

/// The values that are stated, each once, with the most trusted first.
fn distinct<T: PartialEq>(stated: impl IntoIterator<Item = Option<T>>) -> Vec<T> {
    let mut values = Vec::new();
    for value in stated.into_iter().flatten() {
        if !values.contains(&value) {
            values.push(value);
        }
    }
    values
}

/// Each of the accounts with each of the values.
fn combined<T: Copy>(accounts: Vec<Extent>, values: &[T], with: impl Fn(Extent, T) -> Extent) -> Vec<Extent> {
    let with = &with;
    accounts.into_iter().flat_map(|account| values.iter().map(move |&value| with(account, value))).collect()
}

/// The header's numbers have 16 bits, so only the parameters can tell of a longer take.
fn long_spans(in_header: Span, parameters: &Parameters) -> Vec<Span> {
    let long = |name| match parameters.numbers(name)[..] {
        [low, high] => Some(low + high * 65536.0),
        _ => None,
    };
    let trial = long("TRIAL:ACTUAL_START_FIELD").zip(long("TRIAL:ACTUAL_END_FIELD"));
    let spans =
        distinct([trial.map(|(first, last)| Span { first, last }), counted_span(in_header, parameters)]);
    spans.into_iter().filter(|span| span.last > 65535.0).collect()
}

fn counted_span(in_header: Span, parameters: &Parameters) -> Option<Span> {
    let count = parameters.number("POINT:LONG_FRAMES").or(parameters.number("POINT:FRAMES"))?;
    Some(Span { last: in_header.first + count - 1.0, ..in_header }).filter(|_| count > 0.0)
}

impl Extent {
    pub fn value_size(&self) -> usize {
        if self.scale < 0.0 { 4 } else { 2 }
    }

    pub fn frame_size(&self) -> usize {
        (4 * self.points + self.analog_values) * self.value_size()
    }

    fn end(&self) -> usize {
        self.start.saturating_add(self.count.saturating_mul(self.frame_size()))
    }

    /// Of all combinations of what is stated, the first that accounts for the file's bytes.
    pub fn find(
        file: &[u8],
        processor: Processor,
        parameters: &Parameters,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Malformed> {
        let word = |at: usize| usize::from(processor.word([file[at], file[at + 1]]));
        let count = |name| parameters.number(name).map(|count| count.min(65535.0) as usize);
        let floats = |name, at: usize| {
            let in_header = f64::from(processor.float([0, 1, 2, 3].map(|byte| file[at + byte])));
            distinct(
                [parameters.number(name), Some(in_header)]
                    .map(|value| value.filter(|value| value.is_normal())),
            )
        };
        let mut scales = floats("POINT:SCALE", 12);
        // The size of a float file's scale means nothing to its coordinates.
        scales.dedup_by(|one, other| *one < 0.0 && *other < 0.0);
        let mut rates = floats("POINT:RATE", 20);
        rates.retain(|&rate| rate > 0.0);
        rates.dedup_by(|one, other| (*one / *other - 1.0).abs() < 1e-5);
        let rate = rates.first().copied();
        let blocks = distinct(
            [Some(word(16)), count("POINT:DATA_START")].map(|block| block.filter(|&block| block > 1)),
        );
        let points =
            distinct([Some(word(2)), count("POINT:USED")].map(|points| points.filter(|&points| points > 0)));
        let analog_values = |rate: &f64| {
            let samples = (parameters.number("ANALOG:RATE")? / rate).round().clamp(0.0, 65535.0);
            Some(count("ANALOG:USED")? * samples as usize)
        };
        let analog = distinct([Some(word(4))].into_iter().chain(rates.iter().map(analog_values)));
        let in_header = Span { first: word(6) as f64, last: word(8) as f64 };
        let long = long_spans(in_header, parameters);
        let is_long = !long.is_empty();
        let spans =
            if is_long { long } else { distinct([Some(in_header), counted_span(in_header, parameters)]) };
        for (is_missing, cause) in [
            (scales.is_empty(), "it has no scale"),
            (blocks.is_empty(), "it does not say where its data begins"),
            (points.is_empty(), "it holds no points"),
        ] {
            if is_missing {
                return Err(Malformed::new(cause));
            }
        }

        let accounts = vec![Self { rate, ..Self::default() }];
        let accounts = combined(accounts, &scales, |account, scale| Self { scale, ..account });
        let accounts =
            combined(accounts, &blocks, |account, block| Self { start: (block - 1) * BLOCK, ..account });
        let accounts = combined(accounts, &points, |account, points| Self { points, ..account });
        let accounts =
            combined(accounts, &analog, |account, analog_values| Self { analog_values, ..account });
        let mut accounts = combined(accounts, &spans, |account, Span { first, last }| Self {
            first: first as i64,
            count: (last - first + 1.0) as usize,
            ..account
        });
        // The last block is padded with zeros.
        let filled = file.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let room = |account: &Self| file.len().saturating_sub(account.start) / account.frame_size();
        // Some writers let the count stop at 65,535 and say no more.
        for account in accounts.iter_mut().filter(|_| in_header.last == 65535.0 && !is_long) {
            let written = filled.saturating_sub(account.start).div_ceil(account.frame_size());
            account.count = account.count.max(written.min(room(account)));
        }

        let fitting = accounts.iter().filter(|account| account.count > 0 && account.end() <= file.len());
        let unexplained = |account: &Self| filled.saturating_sub(account.end());
        let spare_blocks = |account: &Self| (file.len() - account.end()) / BLOCK;
        let best = *fitting.min_by_key(|account| (unexplained(account), spare_blocks(account))).ok_or_else(
            || {
                let claimed = &accounts[0];
                let room = room(claimed);
                Malformed(format!(
                    "it should hold {} frames, but has room for {room}; it is cut off",
                    claimed.count
                ))
            },
        )?;

        let mut compare = |stated: usize, what: &str, taken: String| {
            if stated > 1 {
                warnings.push(format!("its header and its parameters disagree on {what}; took {taken}"));
            }
        };
        let fits = |value: usize| format!("{value}, which fits the file's length best");
        compare(points.len(), "the count of points", fits(best.points));
        compare(analog.len(), "the analog values in a frame", fits(best.analog_values));
        compare(spans.len(), "the count of frames", fits(best.count));
        compare(blocks.len(), "the block where the data begins", fits(best.start / BLOCK + 1));
        compare(scales.len(), "the scale", best.scale.to_string());
        compare(rates.len(), "the rate", format!("the parameter's {} Hz", rate.unwrap_or_default()));
        if unexplained(&best) >= best.frame_size().max(BLOCK) {
            let bytes = unexplained(&best);
            warnings.push(format!(
                "{bytes} bytes follow the {} frames that it counts, and were left out",
                best.count
            ));
        }
        Ok(best)
    }
}
