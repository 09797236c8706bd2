//! Prints where each body of a live source, or of a take, is.
//!
//! `cargo run --example watch_stream -- vicon://HOST`

use std::time::Duration;

use anyhow::{Context, Result};
use vergence::tracking::{Event, Source, Stream, StreamOptions};

fn main() -> Result<()> {
    let source: Source = std::env::args().nth(1).context("give a source, or a take's file")?.parse()?;
    let stream = Stream::open(&source, StreamOptions::default())?;
    // By default only the newest frame waits, so a slow reader is never behind.
    while let Some(event) = stream.next(Duration::from_secs(5))? {
        match event {
            Event::Frame(frame) => {
                for (name, pose) in frame.bodies.iter().filter_map(|body| Some((&body.name, body.pose?))) {
                    println!("frame {}: {name} is at {:.4} m", frame.number, pose.translation);
                }
            }
            Event::End => break,
            other => eprintln!("{other:?}"),
        }
    }
    Ok(())
}
