//! A participant's log: one line of JSON for their start, and one for each answer. It is only ever appended to.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::session::Presentation;
use crate::formats::{Error, Malformed, file};

/// People's logs and simulated ones are kept apart, so that they can never be analysed together.
pub(super) fn folder_of(study: &Path, is_simulated: bool) -> PathBuf {
    study.join(if is_simulated { "simulated-answers" } else { "answers" })
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Start {
    /// Counted from 0.
    pub participant: u32,
    pub seed: u32,
    pub group: String,
    pub is_simulated: bool,
    /// The secret by which their browser is known.
    pub token: String,
}

impl Start {
    pub fn code(&self) -> String {
        format!("{}{:04}", if self.is_simulated { "simulated-" } else { "p" }, self.participant + 1)
    }
}

/// What the browser measured of a trial.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Timing {
    /// From the frame that first showed the stimuli.
    pub response_ms: f64,
    pub fixation_ms: f64,
    /// How long the stimuli were on the screen, over all plays.
    pub shown_ms: f64,
    pub mask_ms: f64,
    pub plays: u32,
    /// The frames of clips that were never shown.
    pub dropped_frames: u32,
    /// How often the page lost the focus or was hidden.
    pub focus_lost: u32,
    /// Whether the stimuli did not fit in the window.
    pub is_cut_off: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Response {
    #[serde(flatten)]
    pub trial: Presentation,
    pub choice: usize,
    pub timing: Timing,
    /// Whether no trial came after it.
    pub is_last: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry {
    Start(Start),
    Response(Box<Response>),
    Comment(String),
}

pub(super) struct Log {
    pub path: PathBuf,
    pub start: Start,
    pub responses: Vec<Response>,
    pub comment: Option<String>,
    /// In bytes, without a last line that a kill cut off. That answer was never acknowledged, and is asked again.
    pub length: u64,
}

impl Log {
    pub fn begin(folder: &Path, start: Start) -> Result<Self, Error> {
        let path = folder.join(start.code() + ".jsonl");
        let line = line_of(&Entry::Start(start.clone()));
        file::replace(&path, |out| out.write_all(&line))?;
        Ok(Self { path, start, responses: vec![], comment: None, length: line.len() as u64 })
    }

    /// Returns once the entry is on the disk.
    pub fn append(&mut self, entry: Entry) -> Result<(), Error> {
        let line = line_of(&entry);
        let write = || -> io::Result<()> {
            let mut file = OpenOptions::new().write(true).open(&self.path)?;
            file.set_len(self.length)?;
            io::Seek::seek(&mut file, io::SeekFrom::End(0))?;
            file.write_all(&line)?;
            file.sync_data()
        };
        file::retry_while_in_use(write).map_err(Error::writing(&self.path))?;
        self.length += line.len() as u64;
        self.take(entry);
        Ok(())
    }

    fn take(&mut self, entry: Entry) {
        match entry {
            Entry::Response(response) => self.responses.push(*response),
            Entry::Comment(comment) => self.comment = Some(comment),
            Entry::Start(_) => {}
        }
    }

    fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Malformed> {
        let whole = &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1)];
        let mut entries = serde_json::Deserializer::from_slice(whole).into_iter::<Entry>();
        let Some(Entry::Start(start)) = entries.next().transpose().map_err(Malformed::new)? else {
            return Err(Malformed::new("it does not begin as a participant's log does"));
        };
        let mut log =
            Self { path: path.into(), start, responses: vec![], comment: None, length: whole.len() as u64 };
        for entry in entries {
            log.take(entry.map_err(Malformed::new)?);
        }
        Ok(log)
    }

    /// In the order of the participants' numbers.
    pub fn read_all(folder: &Path) -> Result<Vec<Self>, Error> {
        let paths = if folder.exists() { file::listed(folder)? } else { vec![] };
        let paths = paths.iter().filter(|path| file::extension(path) == "jsonl");
        let mut logs = paths
            .map(|path| file::parse(path, |bytes| Self::parse(path, bytes)))
            .collect::<Result<Vec<_>, _>>()?;
        logs.sort_by_key(|log| log.start.participant);
        Ok(logs)
    }
}

fn line_of(entry: &Entry) -> Vec<u8> {
    let mut line = serde_json::to_vec(entry).expect("an entry has only text, numbers and lists");
    line.push(b'\n');
    line
}
