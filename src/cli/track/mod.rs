//! `track …`.

mod learn;
mod record;
mod report;
mod serve;
mod watch;

use anyhow::Result;
use clap::Subcommand;

use super::Console;

/// Watch, record, relay and judge motion capture, and learn rigid bodies
#[derive(Subcommand)]
pub enum Track {
    Watch(watch::Watch),
    Record(record::Record),
    Serve(serve::Serve),
    Learn(learn::Learn),
    Report(report::Report),
}

impl Track {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Watch(command) => command.run(console),
            Self::Record(command) => command.run(console),
            Self::Serve(command) => command.run(console),
            Self::Learn(command) => command.run(console),
            Self::Report(command) => command.run(console),
        }
    }
}
