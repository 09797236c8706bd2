//! The points of a C3D file. Analog data is stepped over.

mod parameters;

use std::collections::HashSet;

use glam::DVec3;
use parameters::{Parameters, Processor};

use super::Sink;
use super::sheet::Labels;
use crate::formats::Malformed;
use crate::formats::metres_in;
use crate::tracking::{Assumptions, Frame, Up};

const BLOCK: usize = 512;
/// The groups in which Nexus lists the points that its models computed.
const MODEL_OUTPUTS: [&str; 7] =
    ["ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS", "MODELED_MARKERS"];

/// No text has a control character and then `P` as its first two bytes, but for a blank line before a title.
pub(super) fn is_c3d(file: &[u8]) -> bool {
    matches!(file, [1..32, 0x50, ..]) && file.iter().take(BLOCK).any(|&byte| byte == 0)
}

/// For files that do not list their model outputs: the names that Plug-in Gait gives them.
pub(super) fn looks_like_model_output(name: &str) -> bool {
    ["angles", "angle", "force", "moment", "power"].iter().any(|ending| name.to_lowercase().ends_with(ending))
}

/// Where the frames are, and how large.
struct Extent {
    start: usize,
    points: usize,
    frame_size: usize,
    first: i64,
    count: usize,
}

impl Extent {
    /// The header and the parameters can disagree; the first account that fits the file is believed.
    fn find(
        file: &[u8],
        word: impl Fn(usize) -> usize,
        parameters: &Parameters,
        value_size: usize,
    ) -> Result<Self, Malformed> {
        let long = |name| match parameters.numbers(name)[..] {
            [low, high] => Some(low + high * 65536.0),
            _ => None,
        };
        let first = word(6) as f64;
        let last = word(8) as f64;
        let trial = long("TRIAL:ACTUAL_START_FIELD")
            .zip(long("TRIAL:ACTUAL_END_FIELD"))
            .filter(|&(_, end)| end > 65535.0);
        let stated = parameters.number("POINT:LONG_FRAMES").or(parameters.number("POINT:FRAMES"));
        let in_full =
            stated.filter(|&count| first + count > 65536.0).map(|count| (first, first + count - 1.0));
        let spans = [trial, in_full, Some((first, last)), stated.map(|count| (first, first + count - 1.0))];

        let block = Some(word(16))
            .filter(|&block| block > 1)
            .or(parameters.number("POINT:DATA_START").map(|block| block as usize));
        let start = block
            .unwrap_or(0)
            .checked_sub(1)
            .ok_or(Malformed::new("it does not say where its data begins"))?
            .saturating_mul(BLOCK);
        let room = file.len().saturating_sub(start);
        let point_counts =
            [Some(word(2)), parameters.number("POINT:USED").map(|used| used.min(65535.0) as usize)];
        let mut accounts = point_counts
            .into_iter()
            .flatten()
            .filter(|&points| points > 0)
            .flat_map(|points| {
                let frame_size = (4 * points + word(4)) * value_size;
                spans.into_iter().flatten().map(move |(first, last)| Self {
                    start,
                    points,
                    frame_size,
                    first: first as i64,
                    count: (last - first + 1.0) as usize,
                })
            })
            .peekable();
        let claimed = accounts.peek().ok_or(Malformed::new("it holds no points"))?;
        let cut_off = Malformed(format!(
            "it should hold {} frames, but has room for {}; it is cut off",
            claimed.count,
            room / claimed.frame_size
        ));
        let is_long = trial.or(in_full).is_some();
        let fits = |account: &Self| {
            account.count > 0
                && account.count <= room / account.frame_size
                && (!is_long || account.first as f64 + account.count as f64 > 65536.0)
        };
        let mut extent = accounts.find(fits).ok_or(cut_off)?;
        // Some writers let the count stop at 65,535 and say no more. The last block's padding is zeros.
        if last == 65535.0 && !is_long {
            let filled =
                file.iter().rposition(|&byte| byte != 0).map_or(0, |end| (end + 1).saturating_sub(start));
            extent.count = extent.count.max(filled.div_ceil(extent.frame_size).min(room / extent.frame_size));
        }
        Ok(extent)
    }
}

pub(super) fn parse(file: &[u8], assumed: Assumptions, sink: &mut Sink) -> Result<(), Malformed> {
    let section = file
        .get((usize::from(file[0]) - 1) * BLOCK..)
        .filter(|section| file.len() >= BLOCK && section.len() > 4);
    let section = section.ok_or(Malformed::new("it is cut off before its parameters"))?;
    let processor =
        Processor::from_code(section[3]).ok_or(Malformed::new("its number format is none of C3D's three"))?;
    let parameters = Parameters::read(&section[4..], processor);
    let word = |at: usize| usize::from(processor.word([file[at], file[at + 1]]));
    let float = |at: usize, name| {
        let in_header = f64::from(processor.float([0, 1, 2, 3].map(|i| file[at + i])));
        [Some(in_header), parameters.number(name)].into_iter().flatten().find(|value| value.is_normal())
    };
    let scale = float(12, "POINT:SCALE").ok_or(Malformed::new("it has no scale"))?;
    let rate = float(20, "POINT:RATE").filter(|&rate| rate > 0.0);
    let value_size = if scale < 0.0 { 4 } else { 2 };
    let extent = Extent::find(file, word, &parameters, value_size)?;

    let metres =
        parameters.texts("POINT:UNITS").first().and_then(|unit| metres_in(unit)).unwrap_or_else(|| {
            sink.warnings.push("it states no unit of length; taking millimetres".into());
            0.001
        });
    let up =
        assumed.up.unwrap_or(if parameters.texts("POINT:Y_SCREEN").concat() == "+Y" { Up::Y } else { Up::Z });
    let names = parameters.texts("POINT:LABELS");
    let mut labels = Labels::default();
    let computed: HashSet<String> =
        MODEL_OUTPUTS.iter().flat_map(|group| parameters.texts(&format!("POINT:{group}"))).collect();
    let is_computed = |name: &str| {
        !name.is_empty()
            && (computed.contains(name)
                || name.split_once(':').is_some_and(|(_, own)| computed.contains(own)))
    };
    let name = |point: usize| names.get(point).map_or("", String::as_str);
    let points: Vec<_> = (0..extent.points)
        .filter(|&point| !is_computed(name(point)))
        .map(|point| (point, labels.admit(name(point))))
        .collect();

    // The fourth value is negative for a missing point. Some writers store that 16-bit number as unsigned.
    let position = |values: &[u8]| {
        let [x, y, z, flags] = if scale < 0.0 {
            [0, 1, 2, 3].map(|i| f64::from(processor.float(values.as_chunks().0[i])))
        } else {
            [0, 1, 2, 3].map(|i| f64::from(processor.word(values.as_chunks().0[i]) as i16))
        };
        let position = DVec3::new(x, y, z) * (metres * if scale < 0.0 { 1.0 } else { scale });
        ((0.0..32768.0).contains(&flags) && position.is_finite() && position != DVec3::ZERO)
            .then_some(position)
    };
    let mut frames =
        (extent.first..).zip(file[extent.start..].chunks_exact(extent.frame_size).take(extent.count));
    frames.try_for_each(|(number, values)| {
        let mut frame = Frame { up, markers: Vec::with_capacity(points.len()), ..Frame::new(number, rate) };
        points
            .iter()
            .for_each(|(point, label)| frame.add_point(label, position(&values[4 * value_size * point..])));
        sink.push(frame)
    })
}
