//! The frame loop at a screen: the start page, and then one project after another.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use glam::DVec2;
use winit::event::WindowEvent;

use super::tasks::{Subject, Tasks};
use super::view::PICTURE_NAMES;
use super::{Desk, Error, IDLE, Options, Pacing, Station, help, memory};
use crate::display::Window;
use crate::editor::Command;
use crate::fitting::PoseRefinement;
use crate::geometry::Mesh;
use crate::input::chord_of;
use crate::panels::{Interface, Modeling, Notice, Page, Request, Status};
use crate::project::ProjectWriter;
use crate::render::Stereo;
use crate::tracking::Stream;

/// After this long with no input, the lumigraph is drawn again at full size.
const REST: Duration = Duration::from_millis(250);

/// What the window goes on to.
enum Next {
    StartPage,
    Project(PathBuf),
    /// A project, once it has been given these poses.
    Reposed(PathBuf, PoseRefinement),
    Quit,
}

/// What outlasts a project.
struct Shell {
    tasks: Tasks,
    desk: Desk,
    interface: Interface,
    /// Where the mouse is in the window.
    pointer: Option<DVec2>,
    next: Option<Next>,
    window: Window,
}

/// Returns the proxy of the last project, as it was saved.
pub(super) fn run(
    mut station: Option<Station>,
    mut options: Options,
    pacing: &mut Pacing,
) -> Result<Mesh, Error> {
    let window = match Window::open("Vergence", options.monitors()) {
        Ok(window) => window,
        Err(error) => {
            return station.map(|station| station.session.finish()).transpose().and(Err(error.into()));
        }
    };
    let mut interface = Interface::new(window.desktop.window().clone());
    let tracker = station.as_ref().and_then(|station| station.tracker.as_ref());
    let stream = tracker.map(|tracker| &tracker.stream).or(options.tracking.as_ref());
    interface.suggest_tracking(stream.map(Stream::source), options.setup.rig());
    let mut shell = Shell {
        tasks: Tasks::default(),
        desk: Desk::default(),
        interface,
        pointer: None,
        next: None,
        window,
    };
    let mut proxy = Mesh::default();
    loop {
        shell.window.desktop.window().set_title(&station.as_ref().map_or("Vergence".into(), Station::title));
        match station.take() {
            Some(mut station) => {
                // Edits reach the disk even if the GPU or the tracker has failed.
                let outcome = shell.model(&mut station, &options, pacing);
                options.stereo = Some(station.view.stereo);
                proxy = station.finish(&mut options)?;
                outcome?;
                // The rest of what the command line asked for was meant for its own project.
                options = Options {
                    pair: 0,
                    restores_view: true,
                    walk: false,
                    record: None,
                    keep: None,
                    ..options
                };
            }
            None => shell.show_start_page(&options, pacing)?,
        }
        shell.interface.clear();
        let writer = match shell.next.take() {
            None | Some(Next::Quit) => return Ok(proxy),
            Some(Next::StartPage) => {
                shell.interface.notice = None;
                continue;
            }
            Some(Next::Project(path)) => ProjectWriter::open(&path),
            Some(Next::Reposed(path, refinement)) => ProjectWriter::open(&path)
                .and_then(|mut writer| writer.adopt_poses(&refinement).map(|()| writer)),
        };
        match writer.map_err(Error::from).and_then(|writer| Station::begin(writer, &mut options)) {
            Ok(opened) => station = Some(opened),
            Err(error) => shell.interface.notice = Some(Notice { text: error.to_string(), is_failure: true }),
        }
    }
}

/// Of a run of moves, the last tells all.
fn thinned(events: &[WindowEvent]) -> impl Iterator<Item = &WindowEvent> {
    let is_move = |index: usize| matches!(events.get(index), Some(WindowEvent::CursorMoved { .. }));
    events
        .iter()
        .enumerate()
        .filter(move |&(index, _)| !(is_move(index) && is_move(index + 1)))
        .map(|(_, event)| event)
}

/// A click or a key is acted on before the next event, since it may change whom that is for.
fn is_decisive(event: &WindowEvent) -> bool {
    matches!(event, WindowEvent::MouseInput { .. } | WindowEvent::KeyboardInput { .. })
}

impl Shell {
    fn chord(&self, event: &WindowEvent) -> Option<String> {
        let WindowEvent::KeyboardInput { event, is_synthetic: false, .. } = event else { return None };
        chord_of(&event.logical_key, self.desk.modifiers).filter(|_| event.state.is_pressed())
    }

    fn show_start_page(&mut self, options: &Options, pacing: &mut Pacing) -> Result<(), Error> {
        let stereo = if self.window.is_split() {
            Stereo::Separate
        } else {
            options.stereo.unwrap_or(options.setup.screen.stereo)
        };
        let recent = memory::recent_projects();
        let mut work = None;
        let mut is_stale = true;
        while self.next.is_none() && !pacing.is_over() {
            let events = self.window.desktop.events(if is_stale { Duration::ZERO } else { IDLE });
            pacing.begin_frame();
            let size = self.window.desktop.size();
            let lay_out = |shell: &mut Self| {
                let page = Page::Start { recent: &recent, work: shell.tasks.stage() };
                shell
                    .interface
                    .lay_out(&page, stereo.eye_size(size))
                    .into_iter()
                    .for_each(|request| shell.obey(request, None));
            };
            for event in thinned(&events) {
                match (event, self.chord(event).filter(|_| !self.interface.has_keyboard()).as_deref()) {
                    (WindowEvent::CloseRequested | WindowEvent::Destroyed, _) | (_, Some("Ctrl+Q")) => {
                        self.next = Some(Next::Quit)
                    }
                    (WindowEvent::ModifiersChanged(modifiers), _) => self.desk.modifiers = modifiers.state(),
                    (_, Some(chord)) => _ = self.interface.take_chord(chord, None),
                    _ => {}
                }
                self.interface.take_event(event, |pixel| stereo.eye_under(pixel, size, false).1);
                if is_decisive(event) {
                    lay_out(self);
                }
            }
            self.collect_task(None);
            is_stale |= !events.is_empty()
                || self.interface.is_stale()
                || std::mem::replace(&mut work, self.tasks.stage()) != work;
            if is_stale {
                lay_out(self);
                let was_shown = self.window.show_page(stereo, &mut self.interface.painting)?;
                if was_shown {
                    pacing.end_frame();
                }
                is_stale = options.frames.is_some();
            }
        }
        Ok(())
    }

    fn model(&mut self, station: &mut Station, options: &Options, pacing: &mut Pacing) -> Result<(), Error> {
        let project = station.project.clone();
        let mut renderer = self.window.renderer_for(&project)?;
        if self.window.is_split() {
            station.view.stereo = Stereo::Separate;
        }
        let mut status = Status::default();
        let mut is_stale = true;
        let mut last_moved = Instant::now();
        let mut was_shown = true;
        station.view.window = self.window.desktop.size();
        self.lay_out(station, &status);
        while self.next.is_none() && !station.view.is_closed && !pacing.is_over() {
            let events = self.window.desktop.events(if is_stale { Duration::ZERO } else { IDLE });
            pacing.begin_frame();
            station.view.window = self.window.desktop.size();
            let mut has_acted = false;
            for event in thinned(&events) {
                has_acted |= self.route(event, station, &status);
            }
            if has_acted
                | self.desk.advance(station)
                | station.follow_props(self.desk.buttons, Duration::ZERO)?
            {
                is_stale = true;
                last_moved = Instant::now();
            }
            let is_moving = options.frames.is_some() || last_moved.elapsed() < REST;
            is_stale |= !events.is_empty() || !is_moving && self.window.is_reduced();
            is_stale |=
                self.window.reload_shaders() | self.collect_task(Some(station)) | station.follow_edits();
            is_stale |= station.view.has_interface() && self.interface.is_stale();
            if station.session.editor.has_news() {
                station.session.repeat_hands();
            }
            self.window.desktop.set_full_screen(station.view.is_full_screen);

            let screen = self.window.desktop.screen_size();
            let strain = options
                .setup
                .screen
                .width
                .and_then(|width| station.view.divergence(&station.session.editor, width, screen));
            let mut latest = station.status(strain, renderer.photo_progress());
            latest.work = latest.work.or(self.tasks.stage());
            latest.is_drawing =
                !is_moving && renderer.photo_progress().is_complete() && !renderer.is_settled();
            is_stale |= std::mem::replace(&mut status, latest) != status;
            if is_stale || !was_shown || (station.view.stereo.has_both_eyes() && self.window.has_moved()) {
                let has_changed = self.lay_out(station, &status);
                let frame = station.view.describe(&station.session.editor, &status, &self.helps(station));
                let painting = station.view.area.map(|_| &mut self.interface.painting);
                was_shown = self.window.show(&mut renderer, frame, painting, is_moving)?;
                if was_shown {
                    pacing.end_frame();
                }
                is_stale = options.frames.is_some() || has_changed || (was_shown && !renderer.is_settled());
            }
        }
        Ok(())
    }

    /// Gives an event to the interface, to the desk or to both, and says whether the desk had it.
    fn route(&mut self, event: &WindowEvent, station: &mut Station, status: &Status) -> bool {
        let is_typing = station.view.area.is_some() && self.interface.has_keyboard();
        if !is_typing
            && self.chord(event).is_some_and(|chord| self.interface.take_chord(&chord, Some(&station.folder)))
        {
            station.view.show_interface();
            self.lay_out(station, status);
            return false;
        }
        let view = &station.view;
        let pixel_of = |pixel: DVec2| view.stereo.eye_under(pixel, view.window, view.swap_eyes).1;
        if let WindowEvent::CursorMoved { position, .. } = event {
            self.pointer = Some(DVec2::new(position.x, position.y));
        }
        let is_covered = view.area.is_some()
            && !self.desk.is_dragging()
            && self.pointer.is_none_or(|pixel| self.interface.covers(pixel_of(pixel)));
        let is_for_desk = match event {
            WindowEvent::KeyboardInput { event, .. } => !is_typing || !event.state.is_pressed(),
            WindowEvent::CursorMoved { .. }
            | WindowEvent::MouseInput { .. }
            | WindowEvent::MouseWheel { .. } => !is_covered,
            _ => true,
        };
        // egui would take Tab and Space for itself.
        let is_for_interface = is_typing || !matches!(event, WindowEvent::KeyboardInput { .. });
        if view.area.is_some() && is_for_interface
            || matches!(event, WindowEvent::ModifiersChanged(_) | WindowEvent::Focused(_))
        {
            self.interface.take_event(event, pixel_of);
        }
        if is_covered {
            self.desk.leave(station);
        }
        // A click in the scene first ends the typing in a field.
        if is_decisive(event) && (is_typing || !is_for_desk) {
            self.lay_out(station, status);
        }
        if is_for_desk {
            if let (WindowEvent::MouseInput { .. } | WindowEvent::MouseWheel { .. }, Some(pixel)) =
                (event, self.pointer)
            {
                self.desk.enter(pixel, station);
            }
            self.desk.handle(event, station);
        }
        if station.view.has_interface() != station.view.area.is_some() {
            self.lay_out(station, status);
        }
        is_for_desk
    }

    fn helps(&self, station: &Station) -> Vec<&'static str> {
        let devices = [
            (station.is_cursor_tracked(), help::PROPS),
            (self.desk.gamepad.is_connected(), help::GAMEPAD),
            (station.view.navigator.is_flying(), help::FLYING),
            (!station.view.navigator.is_flying(), help::EDITING),
        ];
        devices
            .into_iter()
            .filter_map(|(is_there, help)| (is_there && station.view.help).then_some(help))
            .collect()
    }

    /// Lays the interface out, if it is shown, and does what was asked for in it. Says whether anything was.
    fn lay_out(&mut self, station: &mut Station, status: &Status) -> bool {
        let view = &station.view;
        let editor = &station.session.editor;
        let mut requests = vec![];
        if view.has_interface() {
            let modeling = Modeling {
                editor,
                folder: &station.folder,
                status,
                is_on: &|command| view.is_on(command, editor),
                pictures: &PICTURE_NAMES,
                picture: view.picture(),
                stereo: view.stereo,
                help: &self.helps(station),
            };
            requests = self.interface.lay_out(&Page::Modeling(modeling), view.eye_size());
        }
        station.view.area = station.view.has_interface().then_some(self.interface.painting.scene);
        let has_changed = !requests.is_empty();
        requests.into_iter().for_each(|request| self.obey(request, Some(station)));
        station.update_look();
        has_changed
    }

    fn obey(&mut self, request: Request, station: Option<&mut Station>) {
        match (request, station) {
            (Request::Open(path), _) => self.next = Some(Next::Project(path)),
            (Request::StartPage, _) => self.next = Some(Next::StartPage),
            (Request::Start(task), station) => {
                let subject = station.map(|station| Subject {
                    folder: station.folder.clone(),
                    receipt: station.session.receipt(),
                });
                self.interface.notice = self.tasks.start(task, subject).err();
            }
            (Request::Stop, Some(station)) if station.session.editor.job_stage().is_some() => {
                station.run(Command::StopRefining)
            }
            (Request::Stop, _) => self.tasks.stop(),
            (Request::Command(command), Some(station)) => self.desk.ask(command, station),
            (Request::Refuse(reason), Some(station)) => station.session.editor.refuse(&reason),
            (Request::Picture(picture), Some(station)) => station.view.picture = picture,
            (Request::Stereo(stereo), Some(station)) if !self.window.is_split() => {
                station.view.stereo = stereo
            }
            (_, Some(_)) => {}
            (_, None) => {
                self.interface.notice = Some(Notice { text: "Open a project first".into(), is_failure: true })
            }
        }
    }

    /// Takes the result of a task that has ended, and says whether there was one.
    fn collect_task(&mut self, station: Option<&mut Station>) -> bool {
        match self.tasks.poll() {
            None => return false,
            Some(Err(notice)) => self.interface.notice = Some(notice),
            Some(Ok(done)) => {
                self.interface.notice = Some(Notice { text: done.report, is_failure: false })
                    .filter(|notice| !notice.text.is_empty());
                let next = done.made.map(|path| match done.poses {
                    Some(refinement) => Next::Reposed(path, refinement),
                    None => Next::Project(path),
                });
                self.next = next.or(self.next.take());
                if let Some((station, (folder, ranking))) = station.zip(done.ranking)
                    && station.folder == folder
                {
                    station.view.trimming.set_ranking(ranking, station.session.editor.proxy());
                }
            }
        }
        true
    }
}
