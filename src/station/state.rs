//! What the station is apart from its display: the editor, the view of it, and the tracked props.

use std::time::Duration;

use super::trimming::Trimming;
use super::{EditingSession, Error, Options, Tracker, ViewState};
use crate::editor::{Buttons, Command, Control};
use crate::project::{Project, ProjectWriter};
use crate::render::PhotoProgress;

pub(super) struct Station {
    pub session: EditingSession,
    pub view: ViewState,
    pub tracker: Option<Tracker>,
}

impl Station {
    pub fn begin(writer: ProjectWriter, options: &mut Options) -> Result<Self, Error> {
        let project = Project::clone(&writer);
        let mut session = EditingSession::begin(writer, options.pair, options.record.as_deref())?;
        if options.lumigraph_eye && !project.pairs.is_empty() {
            session.command(Command::SecondEye);
        }
        let trimming = Trimming::new(&project, session.editor.proxy(), options.keep)?;
        let mut view = ViewState::new(&project, options, trimming);
        if options.walk {
            view.control(Control::Fly, &session.editor);
        }
        Ok(Self {
            view,
            tracker: options.tracking.take().map(|stream| Tracker::new(stream, &options.setup)),
            session,
        })
    }

    pub fn is_cursor_tracked(&self) -> bool {
        self.view.is_in_headset || self.tracker.as_ref().is_some_and(Tracker::has_cursor)
    }

    pub fn run(&mut self, command: Command) {
        if command == Command::Cancel {
            self.tracker.iter_mut().for_each(Tracker::give_up_if_lost);
        }
        match command {
            Command::Cancel | Command::Browse(_) | Command::Menu if self.view.flight.is_some() => {
                self.view.flight = None
            }
            Command::View(_) | Command::KeepInRange | Command::Undo | Command::Redo => {
                self.session.command(command)
            }
            _ if self.view.flight.is_some() => {}
            _ => self.session.command(command),
        }
        self.obey_controls();
    }

    /// Does what the editor has passed on, from a key or from its menu.
    pub fn obey_controls(&mut self) {
        for control in self.session.editor.take_controls() {
            if control == Control::Fly && self.session.editor.is_busy() {
                self.session.command(Command::Cancel);
            }
            self.view.control(control, &self.session.editor);
            if let (Control::Recentre, Some(tracker)) = (control, &mut self.tracker) {
                tracker.props.recentre();
            }
        }
    }

    /// Lets the props act, and says whether they did.
    pub fn follow_props(&mut self, buttons: Buttons, patience: Duration) -> Result<bool, Error> {
        let Some(tracker) = &mut self.tracker else { return Ok(false) };
        let has_acted = tracker.drive(&mut self.session, self.view.flight.as_mut(), buttons, patience)?;
        self.obey_controls();
        Ok(has_acted)
    }

    /// The lines at the foot of the picture, the gravest first. `remark` is the display's own.
    pub fn status(&self, remark: Option<String>, photos: PhotoProgress) -> String {
        let editor = &self.session.editor;
        let message = || editor.warning().or(editor.hint()).unwrap_or(editor.message()).to_owned();
        let lines = [
            self.session.trouble().map(|trouble| format!("NOT SAVED\t{trouble}")),
            remark,
            self.view.wide_pair(editor),
            self.tracker.as_ref().filter(|_| !self.view.is_in_headset).and_then(Tracker::status),
            (!photos.is_complete()).then(|| format!("Loading photos: {} of {}", photos.sharp, photos.total)),
            Some(self.view.prompt.as_ref().map_or_else(message, |prompt| prompt.line()))
                .filter(|line| !line.is_empty()),
            self.view.trimming.status(editor.proxy()),
            Some(self.view.summary(editor)),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }
}
