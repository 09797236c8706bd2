//! `demo`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde_json::json;
use vergence::capture::Viewpoint;
use vergence::display::{self, Offscreen};
use vergence::formats::write_picture;
use vergence::project::Project;
use vergence::proxy::Proxy;
use vergence::render::{self, Frame, Show, Stereo};
use vergence::station::{self, Options};
use vergence::tracking::{Address, Recorder, Replay, Server, Source, Stream, StreamOptions};

use super::Console;
use super::console::catch_interrupt;
use super::eyes::Eyes;
use super::station::{BACKLOG, report};

/// With nobody watching, the take plays this many times faster.
const UNWATCHED_SPEED: f64 = 8.0;

/// Make the sample project and open it; with no display, write pictures of it
#[derive(Args)]
#[command(after_help = "Example:\n  vergence demo --stereo anaglyph")]
pub struct Demo {
    /// The folder to make [default: vergence-demo, numbered if that exists]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    eyes: Eyes,
    /// Quit after N frames
    #[arg(long, value_name = "N")]
    frames: Option<usize>,
}

impl Demo {
    pub fn run(self, console: &Console) -> Result<()> {
        // Nothing is made on a machine that could not show it.
        render::adapters()?;
        let names = std::iter::once("vergence-demo".into())
            .chain((2..).map(|n| PathBuf::from(format!("vergence-demo-{n}"))));
        let folder =
            self.folder.or_else(|| names.into_iter().find(|name| !name.exists())).unwrap_or_default();
        let demo = vergence::demo::create(&folder, &console.progress())?;
        let mut recorder = Recorder::new(&folder.join("pincers.take"))?;
        demo.take.frames.iter().try_for_each(|frame| recorder.write(frame))?;
        console.log(format_args!(
            "Made {}. Pincers on a loopback Vicon stream now pull its proxy into place.",
            folder.display()
        ));

        let perform = |speed| -> Result<(Options, Server)> {
            let mut reading = StreamOptions::default();
            let mut replay = Replay::default();
            let mut options = Options::default();
            reading.backlog = BACKLOG;
            reading.assumed.rate = demo.take.frames[0].rate;
            replay.speed = speed;
            let loopback: Address = "vicon-udp://127.0.0.1:0".parse()?;
            let stream = Stream::open(&Source::Live(loopback), reading)?;
            let Source::Live(address) = stream.source() else { unreachable!("a live source stays live") };
            let server = Server::start(demo.take.clone(), address, replay)?;
            options.tracking = Some(stream);
            options.pair = demo.pair;
            options.frames = self.frames;
            self.eyes.apply(&mut options);
            Ok((options, server))
        };
        let mut interrupted = catch_interrupt()?;
        let (options, server) = perform(1.0)?;
        match station::open(&folder, options, &mut interrupted) {
            Err(station::Error::Display(display::Error::NoDisplay(_))) => drop(server),
            outcome => return report(console, Some(&folder), &outcome?),
        }
        let (options, server) = perform(UNWATCHED_SPEED)?;
        station::follow(&folder, options, &mut || server.is_finished())?;
        server.wait()?;
        let pictures = write_pictures(&folder, demo.pair, console)?;
        console.report(
            json!({"project": folder.to_string_lossy(), "pictures": pictures}),
            format_args!("There is no display, so here are pictures:\n{}", pictures.join("\n")),
        )?;
        console.suggest("impossible new triangle", &folder, "");
        Ok(())
    }
}

fn write_pictures(folder: &Path, pair: usize, console: &Console) -> Result<Vec<String>> {
    let project = Project::open(folder)?;
    let progress = console.progress();
    let proxy = Proxy::new(project.proxy.clone());
    let at_pair = project.viewpoints()[pair];
    let mut unfilmed = at_pair.middle();
    unfilmed.scene_from_camera.translation += 0.6 * (unfilmed.forward() + unfilmed.right());
    let mut offscreen = Offscreen::new(&project, &progress)?;
    let shots = [
        ("lumigraph", Viewpoint::around(&unfilmed, 0.0, at_pair.screen_depth), Stereo::Mono, false),
        ("side-by-side", at_pair, Stereo::SideBySide, true),
        ("anaglyph", at_pair, Stereo::Anaglyph, false),
    ];
    let shoot = |(name, viewpoint, stereo, wireframe): (&str, Viewpoint, _, _)| {
        let path = folder.join(format!("{name}.png"));
        let mut frame = Frame::new(viewpoint, &proxy, Show::Photos);
        frame.stereo = stereo;
        frame.wireframe = wireframe;
        write_picture(&path, &offscreen.picture(&frame, viewpoint.eyes[0].lens.size)?)?;
        Ok(path.to_string_lossy().into_owned())
    };
    shots.into_iter().map(shoot).collect()
}
