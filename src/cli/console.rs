//! Results to standard output; progress and notes to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

pub struct Console {
    pub json: bool,
    bar: Mutex<Option<ProgressBar>>,
}

impl Console {
    pub fn new(json: bool) -> Self {
        Self { json, bar: Mutex::default() }
    }

    /// Prints a command's result in the form that was asked for.
    pub fn report(&self, json: Value, text: impl Display) -> Result<()> {
        self.clear_bar();
        let mut out = io::stdout().lock();
        if self.json { writeln!(out, "{json}") } else { writeln!(out, "{}", printable(text)) }?;
        Ok(out.flush()?)
    }

    pub fn log(&self, message: impl Display) {
        self.clear_bar();
        // With standard error closed there is nobody left to tell.
        let _ = writeln!(io::stderr(), "{}", printable(message));
    }

    pub fn note(&self, message: impl Display) {
        self.log(format_args!("note: {message}"));
    }

    /// Suggests what to run next, on a path.
    pub fn suggest(&self, command: &str, path: &Path, rest: &str) {
        let path = path.to_string_lossy();
        self.suggest_plainly(
            format!("{command} {} {rest}", shlex::try_quote(&path).unwrap_or_default()).trim_end(),
        );
    }

    pub fn suggest_plainly(&self, arguments: &str) {
        if !self.json {
            self.log(format_args!("next: vergence {arguments}"));
        }
    }

    /// A [`vergence::Progress`] that draws a bar on a terminal.
    pub fn progress(&self) -> impl Fn(&str, usize, usize) + Sync {
        move |task, done, total| {
            let Ok(mut slot) = self.bar.lock() else { return };
            let style = || {
                ProgressStyle::with_template("{msg:20} {wide_bar} {percent:>3}% {eta:>4}")
                    .expect("the template is valid")
            };
            let bar = slot.get_or_insert_with(|| ProgressBar::new(0).with_style(style()));
            bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
            bar.set_message(task.to_owned());
        }
    }

    fn clear_bar(&self) {
        if let Some(bar) = self.bar.lock().ok().and_then(|mut slot| slot.take()) {
            bar.finish_and_clear();
        }
    }
}

/// Names come from files and from the network, and must not steer the terminal.
pub fn printable(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && !"\n\t".contains(c), "\u{fffd}")
}

/// From now on the first Ctrl-C only makes the returned function true, so that work can end in order.
pub fn catch_interrupt() -> Result<impl Fn() -> bool + Copy> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    })?;
    Ok(|| INTERRUPTED.load(Ordering::Relaxed))
}
