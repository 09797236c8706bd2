//! Reading a take frame by frame. Its frames together take several times the memory of its file.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use super::{c3d, json_lines, motive, qualisys_tsv, trc, vicon_csv, wide_csv};
use crate::formats::pose_list::{self, Reading};
use crate::formats::table::Table;
use crate::formats::{self, Malformed, file, text};
use crate::geometry::Rigid;
use crate::tracking::{Assumptions, Body, Error, Frame};

/// What a format's parser gives its frames to.
pub(super) struct Sink<'a> {
    /// It says whether it wants more.
    receiver: &'a mut dyn FnMut(Frame) -> bool,
    assumed_rate: Option<f64>,
    pub count: usize,
    lacks_times: bool,
    pub warnings: Vec<String>,
}

impl Sink<'_> {
    pub fn push(&mut self, mut frame: Frame) -> Result<(), Malformed> {
        frame.rate = frame.rate.or(self.assumed_rate);
        frame.time = frame.time.or(Frame::new(frame.number, frame.rate).time);
        self.lacks_times |= frame.time.is_none();
        self.count += 1;
        (self.receiver)(frame).then_some(()).ok_or_else(|| Malformed::new("no more frames are wanted"))
    }
}

pub(in crate::tracking) struct TakeFile {
    path: PathBuf,
    bytes: Vec<u8>,
    assumed: Assumptions,
}

impl TakeFile {
    pub fn open(path: &Path, assumed: Assumptions) -> Result<Self, Error> {
        if formats::is_video(path) {
            return Err(formats::Error::content(path, "this is a video, not a take").into());
        }
        Ok(Self { path: path.into(), bytes: file::read(path)?, assumed })
    }

    /// Returns what had to be assumed or left out.
    pub fn each_frame(&self, mut take: impl FnMut(Frame)) -> Result<Vec<String>, Error> {
        let mut receiver = |frame| {
            take(frame);
            true
        };
        let warnings = parse(&self.bytes, self.assumed, &mut receiver)
            .map_err(|cause| formats::Error::content(&self.path, cause))?;
        Ok(warnings.into_iter().map(|warning| format!("{}: {warning}", self.path.display())).collect())
    }

    /// Its frames, from a thread that keeps a little ahead. They end at a fault, so check with [`Self::each_frame`].
    pub fn into_frames(self) -> mpsc::Receiver<Frame> {
        let (deliver, frames) = mpsc::sync_channel(256);
        std::thread::spawn(move || {
            parse(&self.bytes, self.assumed, &mut |frame| deliver.send(frame).is_ok())
        });
        frames
    }
}

/// Tells the formats apart by content, and returns the warnings.
pub(super) fn parse(
    bytes: &[u8],
    assumed: Assumptions,
    receiver: &mut dyn FnMut(Frame) -> bool,
) -> Result<Vec<String>, Malformed> {
    let mut sink =
        Sink { receiver, assumed_rate: assumed.rate, count: 0, lacks_times: false, warnings: vec![] };
    if c3d::is_c3d(bytes) {
        c3d::parse(bytes, assumed, &mut sink)?;
    } else {
        parse_text(&text::decode(bytes), assumed, &mut sink)?;
    }
    if sink.count == 0 {
        return Err(Malformed::new("it holds no frames"));
    }
    if sink.lacks_times {
        sink.warnings.push("it states no rate, so its frames have no times; give one with --rate".into());
    }
    Ok(sink.warnings)
}

fn parse_text(text: &str, assumed: Assumptions, sink: &mut Sink) -> Result<(), Malformed> {
    if text::records(text).next().is_some_and(|line| line.rest.starts_with('{')) {
        return json_lines::parse(text, assumed, sink);
    }
    let table = Table::of(text);
    // Each says whether the table was of its format.
    for read in [trc::parse, qualisys_tsv::parse, motive::parse, wide_csv::parse, vicon_csv::parse] {
        if table.len() == 0 || read(&table, assumed, sink)? {
            return Ok(());
        }
    }
    parse_pose_list(text, assumed, sink)
}

fn parse_pose_list(text: &str, assumed: Assumptions, sink: &mut Sink) -> Result<(), Malformed> {
    let list = match pose_list::read(text, None, assumed.euler_angles)? {
        Reading::Read(list) if list.entries[0].time.is_some() => list,
        Reading::Ambiguous(ways) if ways[0].is_timed() => {
            return Err(Malformed::new(
                "w may be first or last; name the rotation's columns qw, qx, qy and qz",
            ));
        }
        Reading::Read(_) | Reading::Ambiguous(_) => {
            return Err(Malformed::new(
                "this is not a take: its poses have no times, or no header says which column holds them",
            ));
        }
        Reading::NotAList => {
            return Err(Malformed::new(
                "this is not a take: not C3D, TRC, Vicon or Motive CSV, Qualisys TSV, a list of poses or one of ours",
            ));
        }
    };
    sink.warnings.extend(list.warnings);
    let name: std::sync::Arc<str> = "body".into();
    let in_metres =
        |pose: Rigid| Rigid { translation: pose.translation * list.metres.unwrap_or(1.0), ..pose };
    let mut frames = (0..).zip(list.entries).map(|(number, entry)| Frame {
        time: entry.time,
        up: assumed.up.unwrap_or_default(),
        bodies: vec![Body::new(name.clone(), entry.pose.map(in_metres))],
        ..Frame::new(number, None)
    });
    frames.try_for_each(|frame| sink.push(frame))
}
