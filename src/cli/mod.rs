//! Arguments in, a library call, text or JSON out.

mod calibrate;
mod console;
mod demo;
mod detail;
mod doctor;
mod export;
mod eyes;
mod import;
mod impossible;
mod lumigraph;
mod pairs;
mod path;
mod poses;
mod project;
mod proxy;
mod publish;
mod render;
mod source;
mod staging;
mod station;
mod study;
mod timing;
mod track;
mod values;
mod views;

use std::io;
use std::process::ExitCode;

use self::console::Console;
use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

/// A stereo modeling station: posed photos and motion capture in, proxies and lumigraphs out.
#[derive(Parser)]
#[command(version, after_help = "New here? Run `vergence open` for the start page, or `vergence demo`.")]
struct Arguments {
    /// Print one JSON object on standard output
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Demo),
    /// Say what this machine has, and how to get what it lacks
    #[command(after_help = "Example:\n  vergence doctor --json")]
    Doctor,
    Import(import::Import),
    Info(project::Info),
    Views(views::Views),
    Export(export::Export),
    Publish(publish::Publish),
    Scale(project::Scale),
    Orient(project::Orient),
    Pairs(pairs::Pairs),
    #[command(subcommand)]
    Poses(poses::Poses),
    Open(station::Open),
    Edit(station::Edit),
    Render(render::Render),
    #[command(subcommand)]
    Path(path::Path),
    #[command(subcommand)]
    Proxy(proxy::Proxy),
    #[command(subcommand)]
    Lumigraph(lumigraph::Lumigraph),
    #[command(subcommand)]
    Impossible(impossible::Impossible),
    #[command(subcommand)]
    Study(study::Study),
    #[command(subcommand)]
    Track(track::Track),
    #[command(subcommand)]
    Calibrate(calibrate::Calibrate),
    /// Print a script that completes these commands in a shell
    #[command(
        after_help = "Example:\n  vergence completions bash > ~/.local/share/bash-completion/completions/vergence"
    )]
    Completions {
        /// The shell that is to complete commands
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Demo(command) => command.run(console),
            Self::Doctor => doctor::run(console),
            Self::Import(command) => command.run(console),
            Self::Info(command) => command.run(console),
            Self::Views(command) => command.run(console),
            Self::Export(command) => command.run(console),
            Self::Publish(command) => command.run(console),
            Self::Scale(command) => command.run(console),
            Self::Orient(command) => command.run(console),
            Self::Pairs(command) => command.run(console),
            Self::Poses(command) => command.run(console),
            Self::Open(command) => command.run(console),
            Self::Edit(command) => command.run(console),
            Self::Render(command) => command.run(console),
            Self::Path(command) => command.run(console),
            Self::Proxy(command) => command.run(console),
            Self::Lumigraph(command) => command.run(console),
            Self::Impossible(command) => command.run(console),
            Self::Study(command) => command.run(console),
            Self::Track(command) => command.run(console),
            Self::Calibrate(command) => command.run(console),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "vergence", &mut script);
                let script = String::from_utf8(script)?;
                console.report(serde_json::json!({"script": script}), script.trim_end())
            }
        }
    }
}

/// Warnings go to standard error. With `VERGENCE_LOG=debug`, so does the time of each stage of a frame.
fn start_logging() {
    let level =
        std::env::var("VERGENCE_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::WARN);
    let own = Targets::new().with_target("vergence", level);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_span_events(FmtSpan::CLOSE)
        .with_ansi(false);
    tracing_subscriber::registry().with(lines.with_filter(own)).init();
}

pub fn main() -> ExitCode {
    // No shell of Windows expands `photos/*.jpg`, so that is done here.
    let Arguments { json, command } = Arguments::parse_from(wild::args_os());
    start_logging();
    let console = Console::new(json);
    match command.run(&console) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading, `head` perhaps, has seen enough.
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            console.log(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_examples(command: &clap::Command) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let examples: Vec<&str> =
            help.lines().map(str::trim).filter(|line| line.starts_with("vergence ")).collect();
        assert!(command.has_subcommands() || !examples.is_empty(), "`{}` has no example", command.get_name());
        for line in examples {
            let words = shlex::split(line.split(" > ").next().unwrap()).unwrap();
            Arguments::try_parse_from(words).map(drop).unwrap_or_else(|error| panic!("{line}: {error}"));
        }
        command.get_subcommands().for_each(check_examples);
    }

    #[test]
    fn the_arguments_are_consistent_and_every_command_has_an_example_that_parses() {
        Arguments::command().debug_assert();
        check_examples(&Arguments::command());
    }
}
