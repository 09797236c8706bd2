//! How the modeler is looking at the project, and the frame that follows from it.

mod status;

use glam::{DVec3, UVec2};
use status::status_text;

use super::memory::LastView;
use super::playback::{Playback, path_marks};
use super::trimming::Trimming;
use super::{Options, editing_frame};
use crate::capture::Viewpoint;
use crate::editor::{Command, Control, Editor, SelectMode};
use crate::geometry::Rigid;
use crate::input::{Navigator, Prompt};
use crate::panels::Status;
use crate::render::{Frame, Panel, PanelAnchor, Show, Stereo};

/// The pictures that the modeler steps through, and their names.
const PICTURES: [Show; 4] = [Show::Photos, Show::Lumigraph, Show::HeatMap, Show::Shaded];
pub(super) const PICTURE_NAMES: [&str; 4] = ["photos", "lumigraph", "heat map", "clay"];
/// A screen this many metres wide is a wall, at which nobody sits with a mouse.
const WALL: f64 = 1.5;
/// The wireframe of a finer proxy would bury the photos, so it starts hidden, as it does over figures.
const MOST_FACES_SHOWN: usize = 3000;
/// One step of convergence, as a share of the picture's width.
const CONVERGENCE_STEP: f64 = 0.002;

pub(super) struct ViewState {
    pub stereo: Stereo,
    pub swap_eyes: bool,
    pub navigator: Navigator,
    pub prompt: Option<Prompt>,
    /// The window's size in pixels.
    pub window: UVec2,
    /// The corners of what the interface leaves for the scene, in an eye's picture.
    pub area: Option<[UVec2; 2]>,
    pub is_full_screen: bool,
    pub is_closed: bool,
    pub is_in_headset: bool,
    pub is_walking: bool,
    pub wants_recentring: bool,
    pub picture: usize,
    convergence: i8,
    /// These two go by the proxy until they are switched.
    wireframe: Option<bool>,
    points: Option<bool>,
    began_empty: bool,
    loupe: bool,
    interface: bool,
    pub help: bool,
    test_card: bool,
    pub trimming: Trimming,
    discarded: bool,
    pub playback: Option<Playback>,
}

impl ViewState {
    pub fn new(editor: &Editor, options: &Options, trimming: Trimming) -> Self {
        let is_far_from_desk =
            options.headset || options.setup.screen.width.is_some_and(|width| width >= WALL);
        Self {
            trimming,
            discarded: false,
            playback: None,
            stereo: options.stereo.unwrap_or(options.setup.screen.stereo),
            swap_eyes: options.swap_eyes != options.setup.screen.swap_eyes,
            navigator: Navigator::new(editor.current_pair(), editor.up()),
            prompt: None,
            window: editor.current_pair().eyes[0].lens.size,
            area: None,
            is_full_screen: !options.monitors().is_empty(),
            is_closed: false,
            is_in_headset: options.headset,
            is_walking: false,
            wants_recentring: false,
            picture: 0,
            convergence: 0,
            wireframe: None,
            points: None,
            began_empty: editor.proxy().mesh().vertices.is_empty(),
            loupe: false,
            interface: !is_far_from_desk && !options.hides_interface,
            help: is_far_from_desk,
            test_card: false,
        }
    }

    pub fn last_view(&self, editor: &Editor) -> LastView {
        LastView {
            photo: editor.current_pair().photos[0].map(|view| editor.capture().views[view].name.clone()),
            viewpoint: editor.position().0,
            has_switched_eye: editor.has_switched_eye(),
            look: self.navigator.look,
            work_plane: editor.work_plane().map(|plane| [plane.origin, plane.normal]),
            mode: editor.mode(),
            picture: self.picture,
            wireframe: self.wireframe,
            points: self.points,
        }
    }

    pub fn restore(&mut self, last: &LastView) {
        self.navigator.look = last.look.filter(|_| !self.is_in_headset);
        self.picture = last.picture % PICTURES.len();
        self.wireframe = last.wireframe;
        self.points = last.points;
    }

    fn has_wireframe(&self, editor: &Editor) -> bool {
        let proxy = editor.proxy();
        self.wireframe
            .unwrap_or(proxy.mesh().faces.len() <= MOST_FACES_SHOWN && proxy.figures().objects.is_empty())
    }

    /// With no proxy yet, the points are all that tells of depth.
    fn has_points(&self, editor: &Editor) -> bool {
        self.points.unwrap_or(self.began_empty && editor.proxy().mesh().faces.is_empty())
    }

    pub fn show_interface(&mut self) {
        self.interface = true;
    }

    /// The test card needs the whole screen.
    pub fn has_interface(&self) -> bool {
        self.interface && !self.test_card && !self.is_in_headset
    }

    /// Says why if it cannot be done.
    pub fn control(&mut self, control: Control, editor: &Editor) -> Result<(), String> {
        match control {
            Control::NextPicture => self.picture = (self.picture() + 1) % PICTURES.len(),
            Control::KeepLess | Control::KeepMore => {
                self.trimming.check()?;
                self.trimming.step(control == Control::KeepMore);
                self.picture = self.picture.max(1);
            }
            Control::Discarded => self.discarded ^= true,
            Control::Wireframe => self.wireframe = Some(!self.has_wireframe(editor)),
            Control::Points => self.points = Some(!self.has_points(editor)),
            Control::Loupe => self.loupe ^= true,
            Control::Help => self.help ^= true,
            Control::Interface if self.is_in_headset || self.help && !self.interface => self.help ^= true,
            Control::Interface => {
                self.interface ^= true;
                self.help = false;
            }
            Control::TestCard => self.test_card ^= true,
            Control::NextStereo | Control::SwapEyes if self.is_in_headset => {}
            Control::NextStereo => self.stereo = self.stereo.next(),
            Control::SwapEyes => self.swap_eyes ^= true,
            Control::Converge(steps) => self.convergence = self.convergence.saturating_add(steps),
            Control::FullScreen => self.is_full_screen ^= true,
            Control::Fly if self.is_in_headset => self.is_walking ^= true,
            Control::Recentre if self.is_in_headset => self.wants_recentring = true,
            Control::Fly if self.navigator.is_flying() => self.navigator.return_to_photo(),
            Control::Fly => self.navigator.begin_flight(),
            Control::Recentre if self.navigator.is_flying() => {
                self.navigator.return_to_photo();
                self.navigator.begin_flight();
            }
            Control::Recentre | Control::FitDetail => {}
            Control::WholePhoto => self.navigator.return_to_photo(),
            Control::Zoom(steps) => {
                self.navigator.zoom(steps.into(), self.picture_size(editor).as_dvec2() / 2.0, None)
            }
            Control::FrameSelection => self.navigator.frame(&subject_of(editor)),
            Control::Top | Control::Front | Control::Side => self.look_along_axis(control, editor),
            Control::PlayPath | Control::GoToKey(_) if self.is_in_headset => {
                return Err("A path is played at a screen, since it would make you sick in a headset".into());
            }
            Control::PlayPath if self.playback.is_some() => self.playback = None,
            Control::PlayPath => self.playback = Some(Playback::start(editor)?),
            Control::GoToKey(index) => {
                let key = editor.current_path().and_then(|(_, path)| path.keys.get(usize::from(index)));
                let key = key.ok_or("The path has no such key")?;
                self.playback = None;
                self.navigator.fly_from(
                    Rigid::looking_at(key.eye, key.target, editor.up()),
                    key.eye.distance(key.target),
                );
            }
            Control::Quit => self.is_closed = true,
        }
        Ok(())
    }

    fn look_along_axis(&mut self, control: Control, editor: &Editor) {
        let axes = editor.proxy().frame().axes(editor.current_pair().middle().forward());
        let was_orthographic = self.navigator.is_orthographic();
        match control {
            Control::Top => self.navigator.look_along(-axes.z_axis, axes.y_axis),
            Control::Front => self.navigator.look_along(axes.y_axis, axes.z_axis),
            _ => self.navigator.look_along(-axes.x_axis, axes.z_axis),
        }
        if !was_orthographic {
            self.navigator.frame(&whole_of(editor));
        }
    }

    /// Whether a command that switches something would find it on.
    pub fn is_on(&self, command: &Command, editor: &Editor) -> Option<bool> {
        let axes = editor.proxy().frame().axes(editor.current_pair().middle().forward());
        let looks_along = |axis: DVec3| {
            self.navigator.is_orthographic() && editor.viewpoint().middle().forward().dot(axis) > 0.999
        };
        Some(match *command {
            Command::Begin(tool) | Command::Ready(tool) => editor.tool() == Some(tool),
            Command::PutDown => editor.tool().is_none(),
            Command::Mode(mode) => editor.mode() == mode,
            Command::Snapping => editor.is_snapping(),
            Command::Illusions => editor.edits_figures(),
            Command::SecondEye => editor.has_switched_eye(),
            Command::View(Control::Wireframe) => self.has_wireframe(editor),
            Command::View(Control::Points) => self.has_points(editor),
            Command::View(Control::Loupe) => self.loupe,
            Command::View(Control::Discarded) => self.discarded,
            Command::View(Control::SwapEyes) => self.swap_eyes,
            Command::View(Control::PlayPath) => self.playback.is_some(),
            Command::View(Control::Fly) => self.navigator.is_flying(),
            Command::View(Control::WholePhoto) => self.navigator.look.is_none(),
            Command::View(Control::Top) => looks_along(-axes.z_axis),
            Command::View(Control::Front) => looks_along(axes.y_axis),
            Command::View(Control::Side) => looks_along(-axes.x_axis),
            _ => return None,
        })
    }

    /// No photo was taken from where the modeler flies, and none from so far that its rays are parallel.
    pub fn picture(&self) -> usize {
        match self.navigator.is_orthographic() && !self.is_walking {
            true => PICTURES.len() - 1,
            false => self.picture.max((self.navigator.is_free() || self.is_walking).into()),
        }
    }

    fn shown(&self, editor: &Editor) -> (Show, &'static str) {
        match PICTURES[self.picture()] {
            _ if !editor.capture().has_photos() => (Show::Shaded, "figures"),
            _ if self.discarded && !self.navigator.is_orthographic() => {
                (Show::Discarded, "photos: red is discarded")
            }
            Show::HeatMap => (Show::HeatMap, "heat map: red is where the photos disagree"),
            show => (show, PICTURE_NAMES[self.picture()]),
        }
    }

    /// The size of the scene's picture. In a headset that hangs in the room, and has its photo's shape.
    pub fn picture_size(&self, editor: &Editor) -> UVec2 {
        match self.area {
            _ if self.is_in_headset => editor.current_pair().eyes[0].lens.size,
            Some([low, high]) => high - low,
            None => self.eye_size(),
        }
    }

    pub fn eye_size(&self) -> UVec2 {
        self.stereo.eye_size(self.window)
    }

    /// A viewpoint with its two pictures slid apart, which pushes all that they show into the screen.
    pub fn converged(&self, viewpoint: &Viewpoint) -> Viewpoint {
        let mut shifted = *viewpoint;
        for (eye, side) in shifted.eyes.iter_mut().zip([-0.5, 0.5]) {
            eye.lens.principal.x +=
                side * f64::from(self.convergence) * CONVERGENCE_STEP * f64::from(eye.lens.size.x);
        }
        shifted
    }

    /// The frame. Where there is no interface, the status and the help for the devices at hand are written over it.
    pub fn describe<'a>(&self, editor: &'a Editor, status: &Status, device_help: &[&str]) -> Frame<'a> {
        let mut frame = Frame {
            show: self.shown(editor).0,
            trim: self.trimming.trim(),
            wireframe: self.has_wireframe(editor),
            vertices: editor.mode() == SelectMode::Vertices,
            points: self.has_points(editor),
            loupe: editor.hands().cursor.filter(|_| self.loupe),
            hides_background: self.navigator.is_free() && self.shown(editor).0 == Show::Shaded,
            ..editing_frame(editor)
        };
        frame.viewpoint = self.converged(editor.viewpoint());
        if let Some(playback) = &self.playback {
            let viewpoint =
                self.converged(&playback.viewpoint(editor.current_pair(), self.picture_size(editor)));
            let show = if editor.capture().has_photos() { Show::Lumigraph } else { Show::Shaded };
            let Frame { trim, photo_edits, detail, .. } = frame;
            frame = Frame { trim, photo_edits, detail, ..Frame::new(viewpoint, editor.proxy(), show) };
        } else if self.navigator.is_free() {
            frame.marks.extend(path_marks(editor));
        }
        if self.test_card {
            frame = Frame::new(frame.viewpoint, editor.proxy(), Show::TestCard);
            frame.panels.extend(super::marks::menu(editor));
        }
        if !self.has_interface() {
            let help = Panel { text: device_help.join("\n\n"), anchor: PanelAnchor::TopLeft };
            let status = Panel { text: status_text(status), anchor: PanelAnchor::BottomLeft };
            frame
                .panels
                .splice(0..0, [status].into_iter().chain((self.help && !self.test_card).then_some(help)));
        }
        Frame { stereo: self.stereo, swap_eyes: self.swap_eyes, ..frame }
    }
}

/// The selection or, with none, all that there is to see.
fn subject_of(editor: &Editor) -> Vec<DVec3> {
    Some(editor.proxy().positions(editor.selection()))
        .filter(|selected| !selected.is_empty())
        .unwrap_or_else(|| whole_of(editor))
}

/// The proxy or else the sparse points, without the background and the few strays that are far from the rest.
fn whole_of(editor: &Editor) -> Vec<DVec3> {
    let shown = editor.proxy().shown_mesh(true);
    let mut points = shown.with_faces(|_| true).vertices;
    if points.is_empty() {
        points = editor.capture().some_points(5000).collect();
    }
    if points.len() > 1000 {
        let focus = editor.current_pair().focus();
        points.sort_by(|a, b| a.distance_squared(focus).total_cmp(&b.distance_squared(focus)));
        points.truncate(points.len() * 19 / 20);
    }
    points
}
