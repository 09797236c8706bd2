//! A simulated hour of editing over a stream that loses frames and restarts: the memory, and whether an edit is lost.

mod timing;

use anyhow::{Result, ensure};
use glam::DVec3;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use vergence::geometry::{Mesh, Rigid};
use vergence::project::ProjectWriter;
use vergence::station::{self, Options};
use vergence::tracking::{Backlog, Body, Frame, Replay, Server, Source, Stream, StreamOptions, Take};

const RATE: f64 = 100.0;
/// The stream restarts after each five minutes, in which there is a drag every four seconds.
const RUNS: usize = 12;
const DRAGS: i64 = 76;

/// The built-in pincers drag a vertex 10 cm and back, again and again. One frame in twenty is lost.
fn five_minutes(random: &mut SmallRng) -> Take {
    let frame = |number: i64| {
        let phase = (number % 400) as f64 / 400.0;
        let is_back = number / 400 % 2 == 1;
        let share = (4.0 * phase - 1.2).clamp(0.0, 1.0);
        let tip = DVec3::X * 0.1 * if is_back { 1.0 - share } else { share };
        let gap = if (0.2..0.8).contains(&phase) { 0.004 } else { 0.03 };
        let jaw = |name, side: f64| {
            Body::new(name, Some(Rigid { translation: tip + DVec3::Z * side * gap, ..Rigid::IDENTITY }))
        };
        let mut frame = Frame::new(number + 1, Some(RATE));
        frame.bodies = vec![jaw("pincer_thumb", -1.0), jaw("pincer_finger", 1.0)];
        frame
    };
    Take::new((0..400 * DRAGS).filter(|_| random.random_bool(0.95)).map(frame).collect())
}

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let path = scratch.path().join("demo");
    let focus = vergence::demo::create(&path, &|_, _, _| {})?.project.viewpoints()[0].focus();
    ProjectWriter::open(&path)?.set_proxy(Mesh::new(vec![focus], vec![]))?;

    let mut reading = StreamOptions::default();
    let mut replay = Replay::default();
    let mut options = Options::default();
    reading.backlog = Backlog::Newest(2000);
    reading.assumed.rate = Some(RATE);
    replay.speed = 30.0;
    let stream = Stream::open(&"vicon-udp://127.0.0.1:0".parse()?, reading)?;
    let Source::Live(address) = stream.source().clone() else { unreachable!("a live source stays live") };
    options.tracking = Some(stream);
    let tracker = std::thread::spawn(move || -> Result<()> {
        let mut random = SmallRng::seed_from_u64(1);
        for run in 1..=RUNS {
            Server::start(five_minutes(&mut random), &address, replay)?.wait()?;
            println!(
                "after {:2} minutes: {:.1} MiB",
                5 * run,
                timing::resident_bytes().unwrap_or(0) as f64 / f64::from(1 << 20)
            );
        }
        Ok(())
    });
    station::follow(&path, options, &mut || tracker.is_finished())?;
    tracker.join().expect("the tracker does not panic")?;

    let mut writer = ProjectWriter::open(&path)?;
    let mut saved = 0;
    while writer.undo()? && writer.proxy.vertices.len() == 1 {
        saved += 1;
    }
    println!("{saved} of {} drags are in the history", DRAGS * RUNS as i64);
    ensure!(saved == DRAGS * RUNS as i64, "edits were lost");
    Ok(())
}
