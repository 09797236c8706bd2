//! `track watch`.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::ops::ControlFlow::Continue;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use console::{Term, truncate_str};
use glam::{DVec3, EulerRot};
use serde::Serialize;
use vergence::tracking::{Backlog, Body, Event, Frame, Grip, Stream};

use crate::cli::Console;
use crate::cli::console::printable;
use crate::cli::source::{Calibrated, Reading, Rigs};

/// Lets a reader that keeps up see all of a burst. One that does not skips to the newest.
const BURST: Backlog = Backlog::Newest(256);
const NOTICES_SHOWN: usize = 3;
const REDRAW: Duration = Duration::from_millis(100);

/// Show frames as they come: a live table on a terminal, and otherwise a line each
#[derive(Args)]
#[command(after_help = "Examples:\n  vergence track watch vicon://10.0.0.2\n  \
                        vergence track watch walk.c3d --rig box.toml --json")]
pub struct Watch {
    #[command(flatten)]
    calibrated: Calibrated,
    #[command(flatten)]
    rigs: Rigs,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Line {
    #[serde(flatten)]
    frame: Frame,
    /// Only where a rig has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pincers: Option<Pincers>,
}

#[derive(Serialize)]
struct Pincers {
    tip: Option<DVec3>,
    pinch: bool,
}

impl Watch {
    pub fn run(self, console: &Console) -> Result<()> {
        let rig = self.rigs.read()?;
        let mut grip = Grip::new(&rig);
        let mut describe = |frame: Frame| Line {
            pincers: grip.as_mut().map(|grip| Pincers { tip: grip.follow(&frame), pinch: grip.is_closed() }),
            frame,
        };
        let mut options = self.reading.assumptions.options(rig, BURST);
        self.calibrated.check(false)?;
        options.camera = self.calibrated.camera()?;
        let terminal = Term::stdout();
        options.real_time = !console.json && terminal.is_term();
        if options.real_time {
            let mut table = Table {
                terminal,
                newest: None,
                notices: VecDeque::new(),
                counts: VecDeque::new(),
                lines_drawn: 0,
            };
            let listen = |event, stream: &Stream| {
                match event {
                    Some(Event::Frame(frame)) => table.newest = Some(describe(frame)),
                    Some(Event::Notice(notice)) => {
                        table.notices.push_back(notice);
                        table.notices.drain(..table.notices.len().saturating_sub(NOTICES_SHOWN));
                    }
                    _ => {}
                }
                table.refresh(stream).map(Continue)
            };
            return self.reading.run(options, listen).map(drop);
        }
        let print = |frame| {
            let line = describe(frame);
            let text =
                if console.json { serde_json::to_string(&line)? } else { printable(one_line(&line.frame)) };
            Ok(Continue(writeln!(io::stdout(), "{text}")?))
        };
        self.reading.each_frame(console, options, print).map(drop)
    }
}

fn marker_counts(frame: &Frame) -> String {
    let seen = frame.markers.iter().filter(|marker| marker.position.is_some()).count();
    format!("{seen} of {} markers, {} unlabelled", frame.markers.len(), frame.unlabeled.len())
}

fn one_line(frame: &Frame) -> String {
    let place = |body: &Body| body.pose.map_or("occluded".into(), |pose| format!("{:.4}", pose.translation));
    let start = format!("{:8}  {}", frame.number, marker_counts(frame));
    frame.bodies.iter().fold(start, |line, body| format!("{line}  {} {}", body.name, place(body)))
}

struct Table {
    terminal: Term,
    newest: Option<Line>,
    notices: VecDeque<String>,
    /// How many frames had come at each of the last redraws.
    counts: VecDeque<(Instant, u64)>,
    lines_drawn: usize,
}

impl Table {
    fn refresh(&mut self, stream: &Stream) -> Result<()> {
        let is_first_frame =
            self.newest.is_some() && self.counts.back().is_some_and(|&(_, count)| count == 0);
        if !is_first_frame && self.counts.back().is_some_and(|(drawn, _)| drawn.elapsed() < REDRAW) {
            return Ok(());
        }
        let statistics = stream.statistics();
        self.counts.push_back((Instant::now(), statistics.frames));
        self.counts.drain(..self.counts.len().saturating_sub(20));
        let rate = (statistics.frames - self.counts[0].1) as f64
            / self.counts[0].0.elapsed().max(REDRAW).as_secs_f64();
        let age = statistics
            .last_arrival
            .map_or("-".into(), |arrival| format!("{} ms", arrival.elapsed().as_millis()));
        let mut lines = vec![
            stream.source().to_string(),
            format!(
                "rate {rate:.0} Hz   dropped {}   strays {}   reconnections {}   age {age}",
                statistics.dropped, statistics.strays, statistics.reconnections
            ),
        ];
        let (height, width) = self.terminal.size();
        for notice in &self.notices {
            let letters: Vec<char> = format!("note: {notice}").chars().collect();
            lines.extend(letters.chunks(usize::from(width).max(1)).map(String::from_iter));
        }
        lines.extend(self.newest.iter().flat_map(rows));

        lines.truncate(usize::from(height).saturating_sub(1));
        self.terminal.clear_last_lines(std::mem::replace(&mut self.lines_drawn, lines.len()))?;
        let fitted = |line: &String| {
            truncate_str(&printable(line).replace('\n', " "), width.into(), "…").into_owned() + "\n"
        };
        Ok(self.terminal.write_str(&lines.iter().map(fitted).collect::<String>())?)
    }
}

fn rows(Line { frame, pincers }: &Line) -> Vec<String> {
    let time = frame.time.map_or(String::new(), |time| format!("{time:.2} s   "));
    let up = format!("{:?}", frame.up).to_lowercase();
    let mut rows =
        vec![format!("frame {}   {time}{up} up   {}", frame.number, marker_counts(frame)), String::new()];
    let width = frame.bodies.iter().map(|body| body.name.chars().count()).fold(8, usize::max);
    let place = |DVec3 { x, y, z }| format!("{x:9.4}{y:9.4}{z:9.4}");
    rows.push(format!(
        "{:width$}{:>9}{:>9}{:>9}{:>8}{:>8}{:>8}  residual",
        "body", "x m", "y m", "z m", "rx°", "ry°", "rz°"
    ));
    rows.extend(frame.bodies.iter().map(|Body { name, pose, residual, .. }| {
        let Some(pose) = pose else { return format!("{name:width$}   occluded") };
        let DVec3 { x, y, z } = DVec3::from(pose.rotation.to_euler(EulerRot::XYZ)).map(f64::to_degrees);
        let residual = residual.map_or("-".into(), |metres| format!("{:.2} mm", metres * 1e3));
        format!("{name:width$}{}{x:8.1}{y:8.1}{z:8.1}{residual:>10}", place(pose.translation))
    }));
    rows.extend(pincers.iter().map(|Pincers { tip, pinch }| {
        format!(
            "{:width$}{}   {}",
            "pincers",
            tip.map_or("   occluded".into(), place),
            if *pinch { "closed" } else { "open" }
        )
    }));
    rows.extend(
        frame.buttons.iter().filter(|(_, is_down)| *is_down).map(|(name, _)| format!("{name:width$}   down")),
    );
    rows
}
