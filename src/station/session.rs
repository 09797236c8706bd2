//! The editor, tied to the project on disk and to the recording of the hands.

use std::path::Path;
use std::time::Instant;

use super::Error;
use crate::editor::{Command, Editor, Hands};
use crate::geometry::Mesh;
use crate::input::HandsRecorder;
use crate::project::{Autosave, ProjectWriter};

pub(super) struct EditingSession {
    pub editor: Editor,
    autosave: Autosave,
    recorder: Option<HandsRecorder>,
    started: Instant,
}

impl EditingSession {
    pub fn begin(mut writer: ProjectWriter, pair: usize, record: Option<&Path>) -> Result<Self, Error> {
        let proxy = writer.proxy_with_history()?;
        let editor = writer.editor_of(proxy);
        if pair >= editor.position().1 {
            return Err(Error::NoSuchPair { wanted: pair, count: editor.position().1 });
        }
        let mut session = Self {
            editor,
            recorder: record.map(HandsRecorder::create).transpose()?,
            autosave: Autosave::start(writer),
            started: Instant::now(),
        };
        if pair != 0 {
            session.command(Command::GoTo(pair));
        }
        Ok(session)
    }

    /// Acts on hands that carry their own time.
    pub fn apply(&mut self, hands: &Hands) {
        self.recorder.iter().for_each(|recorder| recorder.record(hands));
        self.editor.update(hands);
        self.editor.take_unsaved().into_iter().for_each(|edits| self.autosave.save(edits));
    }

    /// Acts on the hands as they are now.
    pub fn feed(&mut self, hands: Hands) {
        let hands = Hands { time: self.started.elapsed().as_secs_f64(), ..hands };
        self.apply(&self.editor.without_waiting(hands));
    }

    /// Runs a command with the hands where they were.
    pub fn command(&mut self, command: Command) {
        self.feed(Hands { commands: vec![command], ..self.editor.hands().clone() });
    }

    /// Why the last edit is not yet on disk.
    pub fn trouble(&self) -> Option<String> {
        self.autosave.trouble()
    }

    /// Drops an unfinished gesture, waits for the disk, and returns what was saved.
    pub fn finish(mut self) -> Result<Mesh, Error> {
        self.editor.update(&Hands { commands: vec![Command::Cancel], ..Hands::default() });
        self.editor.take_unsaved().into_iter().for_each(|edits| self.autosave.save(edits));
        self.autosave.finish()?;
        self.recorder.map_or(Ok(()), HandsRecorder::finish)?;
        Ok(self.editor.proxy().mesh().clone())
    }
}
