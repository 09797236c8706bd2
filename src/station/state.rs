//! What the station is apart from its display: the editor, the view of it, and the tracked props.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::memory::{self, LastView};
use super::refit::Refit;
use super::trimming::Trimming;
use super::{EditingSession, Error, Options, Tracker, ViewState};
use crate::capture::Viewpoint;
use crate::editor::{Buttons, Command, Control, Tool};
use crate::geometry::Mesh;
use crate::input::Props;
use crate::panels::Status;
use crate::project::{Project, ProjectWriter};
use crate::render::PhotoProgress;

pub(super) struct Station {
    /// As it was opened. Its photos and their poses are what is drawn.
    pub project: Arc<Project>,
    pub folder: PathBuf,
    pub session: EditingSession,
    pub view: ViewState,
    pub tracker: Option<Tracker>,
    refit: Refit,
}

impl Station {
    pub fn begin(writer: ProjectWriter, options: &mut Options) -> Result<Self, Error> {
        let mut project = Project::clone(&writer);
        if let Some(bytes) = options.memory {
            project.lumigraph.limit_memory(bytes);
        }
        let props = Props::new(&options.setup).map_err(Error::NoSuchTool)?;
        let mut session = EditingSession::begin(writer, options.pair, options.record.as_deref())?;
        if options.lumigraph_eye && !project.pairs.is_empty() {
            session.command(Command::SecondEye);
        }
        let trimming = Trimming::new(&project, session.editor.proxy(), options.keep)?;
        let folder = project.on_disk()?.join(".");
        let mut station = Self {
            view: ViewState::new(&session.editor, options, trimming),
            tracker: options.tracking.take().map(|stream| Tracker::new(stream, props)),
            folder: crate::formats::file::resolved(&folder),
            project: project.into(),
            session,
            refit: Refit::new(),
        };
        if options.restores_view
            && let Some(last) = LastView::read(&station.project)
        {
            station.restore(last);
        }
        if options.walk {
            station.run(Command::View(Control::Fly));
        }
        Ok(station)
    }

    /// It is done by commands, so that a recording of the hands begins in the same place.
    fn restore(&mut self, last: LastView) {
        let session = &mut self.session;
        if last.has_switched_eye && !session.editor.has_switched_eye() && !self.project.pairs.is_empty() {
            session.command(Command::SecondEye);
        }
        let photo = last.photo.as_deref().and_then(|name| self.project.capture.find_view(name));
        let viewpoints = session.editor.viewpoints();
        let shows_it =
            |&index: &usize| viewpoints.get(index).is_some_and(|viewpoint| viewpoint.photos[0] == photo);
        if let Some(index) = std::iter::once(last.viewpoint).chain(0..viewpoints.len()).find(shows_it) {
            session.command(Command::GoTo(index));
        }
        session.command(Command::Mode(last.mode));
        last.work_plane
            .into_iter()
            .for_each(|[origin, normal]| session.command(Command::WorkPlane { origin, normal }));
        self.view.restore(&last);
        self.update_look();
    }

    /// Waits for the last edit to reach the disk, and returns the proxy. The options get their tracking back.
    pub fn finish(self, options: &mut Options) -> Result<Mesh, Error> {
        self.view.last_view(&self.session.editor).write(&self.project);
        memory::note_opened(&self.folder);
        options.tracking = self.tracker.map(Tracker::into_stream);
        drop(self.refit);
        self.session.finish()
    }

    pub fn title(&self) -> String {
        format!("Vergence: {}", self.folder.display())
    }

    pub fn is_cursor_tracked(&self) -> bool {
        self.view.is_in_headset || self.tracker.as_ref().is_some_and(Tracker::has_cursor)
    }

    pub fn run(&mut self, command: Command) {
        if command == Command::Cancel {
            self.tracker.iter_mut().for_each(Tracker::give_up_if_lost);
        }
        let editor = &self.session.editor;
        let navigator = &mut self.view.navigator;
        let is_idle = !editor.is_busy() && editor.tool().is_none() && editor.job_stage().is_none();
        match command {
            Command::Cancel if self.view.playback.is_some() => self.view.playback = None,
            Command::Cancel if navigator.is_flying() && is_idle => navigator.return_to_photo(),
            Command::Browse(_) if navigator.is_free() => navigator.return_to_photo(),
            Command::GoTo(_) | Command::Ready(Tool::Mask) if navigator.is_free() => {
                navigator.return_to_photo();
                self.session.command(command);
            }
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
            self.update_look();
            if let Err(reason) = self.view.control(control, &self.session.editor) {
                self.session.editor.refuse(&reason);
            }
            if control == Control::FitDetail {
                self.refit.begin_afresh();
            }
            if let (Control::Recentre, Some(tracker)) = (control, &mut self.tracker) {
                tracker.props.recentre();
            }
        }
        self.update_look();
        let has_tool = self.session.editor.has_tool();
        self.view
            .prompt
            .take_if(|prompt| prompt.is_for_amount() && !has_tool && self.session.editor.tool().is_none());
    }

    /// Tells the editor where the modeler looks from, unless that is outside the range that it keeps the view in.
    pub fn update_look(&mut self) {
        let editor = &self.session.editor;
        let size = self.view.picture_size(editor);
        let navigator = &mut self.view.navigator;
        navigator.follow(editor.current_pair(), size, editor.up());
        let place = |viewpoint: &Viewpoint| viewpoint.middle().centre();
        if navigator.is_free() && !editor.may_look(place(editor.viewpoint()), place(&navigator.viewpoint())) {
            navigator.look = editor.hands().look;
        }
        self.session.set_look(navigator.look.filter(|_| !self.view.is_walking));
    }

    /// Keeps the detail up to date, and says whether a new one has come.
    pub fn follow_edits(&mut self) -> bool {
        self.refit.advance(&mut self.session.editor, &self.project)
    }

    /// Lets the props act, and says whether they did.
    pub fn follow_props(&mut self, buttons: Buttons, patience: Duration) -> Result<bool, Error> {
        let Some(tracker) = &mut self.tracker else { return Ok(false) };
        let flight = Some(&mut self.view.navigator).filter(|navigator| navigator.is_flying());
        let has_acted = tracker.drive(&mut self.session, flight, buttons, patience)?;
        self.obey_controls();
        Ok(has_acted)
    }

    /// `remark` is the display's own.
    pub fn status(&self, remark: Option<String>, photos: PhotoProgress) -> Status {
        let editor = &self.session.editor;
        let alerts = [
            self.session.trouble().map(|trouble| format!("NOT SAVED\t{trouble}")),
            remark,
            self.view.wide_pair(editor),
            editor
                .current_pair()
                .photos
                .into_iter()
                .flatten()
                .find(|&view| !editor.capture().is_on(view))
                .map(|view| {
                    format!(
                        "PHOTO OFF\t{} is not used; Shift+P switches it on",
                        editor.capture().views[view].name
                    )
                }),
            self.tracker.as_ref().filter(|_| !self.view.is_in_headset).and_then(Tracker::status),
            (!photos.is_complete()).then(|| format!("Loading photos: {} of {}", photos.sharp, photos.total)),
            self.view.trimming.status(editor.proxy()),
            self.refit.status(),
        ];
        let said = Some(editor.message()).filter(|message| !message.is_empty());
        let message = editor.warning().or(said).or(editor.hint()).unwrap_or(self.view.hint(editor));
        let prompt = self.view.prompt.as_ref();
        Status {
            alerts: alerts.into_iter().flatten().collect(),
            message: match prompt {
                Some(prompt) if editor.is_refusal() && prompt.is_for_amount() => {
                    format!("{}{message}", prompt.line())
                }
                Some(prompt) => prompt.line(),
                None => message.into(),
            },
            is_refusal: editor.is_refusal() && prompt.is_none_or(|prompt| prompt.is_for_amount())
                || prompt.is_some_and(|prompt| prompt.is_refused()),
            summary: self.view.summary(editor),
            work: editor.job_stage(),
            is_drawing: false,
        }
    }
}
