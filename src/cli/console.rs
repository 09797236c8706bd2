//! Results to standard output; progress and notes to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;
use vergence::formats::Remarks;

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

    pub fn remark(&self, remarks: &Remarks) {
        remarks.notes.iter().for_each(|note| self.note(note));
        remarks.warnings.iter().for_each(|warning| self.log(format_args!("warning: {warning}")));
    }

    /// Suggests what to run next, on a path.
    pub fn suggest(&self, command: &str, path: &Path, rest: &str) {
        let path = path.to_string_lossy();
        let word = if cfg!(windows) {
            quoted_for_windows(&path)
        } else {
            shlex::try_quote(&path).ok().map(String::from)
        };
        self.suggest_plainly(format!("{command} {} {rest}", word.as_deref().unwrap_or("PATH")).trim_end());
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

/// A path as one word that `cmd.exe` and PowerShell both take literally. No quoting does that for what either would
/// expand.
fn quoted_for_windows(path: &str) -> Option<String> {
    // A backslash before the closing quote would escape it.
    let path = if path.ends_with('\\') { &format!("{path}.") } else { path };
    if path.contains(['%', '!', '$', '`', '"', '“', '”', '„']) {
        None
    } else if path.chars().all(|c| c.is_alphanumeric() || r"\/:._-".contains(c)) {
        Some(path.into())
    } else {
        Some(format!("\"{path}\""))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_in_a_suggestion_stays_one_literal_word_on_windows() {
        let quoted = [r"C:\scans\église", r"my scans\", "R&D", "$(calc)", "%TEMP%"].map(quoted_for_windows);
        let expected = [Some(r"C:\scans\église"), Some(r#""my scans\.""#), Some(r#""R&D""#), None, None];
        assert_eq!(quoted.each_ref().map(Option::as_deref), expected);
    }
}
