//! The editor, tied to the project on disk and to the recording of the hands.

use std::path::Path;
use std::time::Instant;

use super::Error;
use crate::editor::{Command, Editor, Hands, Look};
use crate::geometry::Mesh;
use crate::input::HandsRecorder;
use crate::project::{Autosave, ProjectWriter, Receipt};

pub(super) struct EditingSession {
    pub editor: Editor,
    /// What is added to all the hands that are fed in.
    look: Option<Look>,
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
            look: None,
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
        let hands = Hands { time: self.started.elapsed().as_secs_f64(), look: self.look, ..hands };
        self.apply(&self.editor.without_waiting(hands));
    }

    /// Runs a command with the hands where they were.
    pub fn command(&mut self, command: Command) {
        self.feed(Hands { commands: vec![command], ..self.editor.hands().clone() });
    }

    pub fn set_look(&mut self, look: Option<Look>) {
        if std::mem::replace(&mut self.look, look) != look {
            self.repeat_hands();
        }
    }

    /// Lets the editor act with the hands where they were.
    pub fn repeat_hands(&mut self) {
        self.feed(Hands { commands: vec![], ..self.editor.hands().clone() });
    }

    pub fn receipt(&self) -> Receipt {
        self.autosave.receipt()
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
