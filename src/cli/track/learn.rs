//! `track learn`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::{Value, json};
use vergence::formats::Output;
use vergence::tracking::{Rig, learn};

use crate::cli::source::Reading;
use crate::cli::{Console, values};

/// Make a rig file from markers that move together
#[derive(Args)]
#[command(after_help = "Example:\n  vergence track learn vicon://10.0.0.2 --body camera_rig -o camera.toml")]
pub struct Learn {
    /// The rig file to write. If there is one, its other bodies stay, and a body that is learnt again keeps its axes
    #[arg(short, long, value_name = "RIG")]
    output: PathBuf,
    /// Learn only this subject or, if the markers have none of the name, call the largest body so
    #[arg(long, value_name = "NAME")]
    body: Option<String>,
    /// Use only these labelled markers
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    markers: Vec<String>,
    /// Put the origin at this marker, or amid these [default: amid all]
    #[arg(long, value_name = "A[,B…]", value_delimiter = ',')]
    origin: Vec<String>,
    /// Point x from A to B, and y to the side of C [default: the tracker's axes, as the body first stands]
    #[arg(long, value_name = "A,B,C", value_parser = three_names)]
    axes: Option<[String; 3]>,
    /// How long to watch a live source
    #[arg(long, default_value_t = 5.0, value_parser = values::positive)]
    seconds: f64,
    #[command(flatten)]
    reading: Reading,
}

fn three_names(text: &str) -> Result<[String; 3], &'static str> {
    let names: Vec<String> = text.split(',').map(|name| name.trim().into()).collect();
    names.try_into().map_err(|_| "expected the names of three markers, such as m1,m2,m3")
}

impl Learn {
    pub fn run(self, console: &Console) -> Result<()> {
        Output::FileOfAnyName(&["toml"]).check(&self.output)?;
        let exists = self.output.metadata().is_ok_and(|about| about.len() > 0);
        let earlier = exists.then(|| Rig::read(&self.output)).transpose();
        let earlier = earlier.context("the output is not a rig file, and would be lost")?.unwrap_or_default();
        let take = self.reading.gather(
            console,
            Rig::default(),
            self.seconds,
            "move and turn the body in view of the cameras",
        )?;
        let mut learned = learn(&take.frames, self.body.as_deref(), &self.markers)?;
        let replaced = learned.keep_axes_of(&earlier);
        self.axes.iter().try_for_each(|markers| learned.set_axes(markers))?;
        if !self.origin.is_empty() {
            learned.set_origin(&self.origin)?;
        }
        let rig = earlier.with(learned.rig.clone());
        rig.write(&self.output)?;
        let is_chosen = self.axes.is_some() || !self.origin.is_empty();
        let axes = if is_chosen { "" } else { ", and keeps its origin and axes" };
        replaced.iter().for_each(|note| console.note(format_args!("{note}{axes}")));
        for kept in &rig.bodies()[..rig.bodies().len() - learned.rig.bodies().len()] {
            console.note(format_args!("{} was in the file, and stays", kept.name));
        }
        learned.warnings.iter().for_each(|warning| console.log(format_args!("warning: {warning}")));
        let bodies = || {
            learned
                .rig
                .bodies()
                .iter()
                .zip(&learned.residuals)
                .map(|(body, residual)| (&body.name, body.markers().len(), residual))
        };
        let listed: Value = bodies()
            .map(|(name, markers, residual)| json!({"name": name, "markers": markers, "residual": residual}))
            .collect();
        let rows: String = bodies()
            .map(|(name, markers, residual)| {
                format!("{name}: {markers} markers, residual {:.2} mm\n", residual * 1e3)
            })
            .collect();
        console.report(
            json!({"bodies": listed, "warnings": learned.warnings}),
            format_args!("{rows}Wrote {}", self.output.display()),
        )?;
        console.suggest(&format!("track watch {} --rig", self.reading.source), &self.output, "");
        Ok(())
    }
}
