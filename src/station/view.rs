//! How the modeler is looking at the project, and the frame that follows from it.

use glam::{DVec3, UVec2};

use super::trimming::Trimming;
use super::{Options, editing_frame, help};
use crate::capture::{EYE_DISTANCE, Viewpoint};
use crate::editor::{Control, Editor};
use crate::input::{Flight, Prompt};
use crate::project::Project;
use crate::render::{Frame, Panel, PanelAnchor, Show, Stereo};

/// The pictures that the modeler steps through, with their names.
const PICTURES: [(Show, &str); 4] = [
    (Show::Photos, "photos"),
    (Show::Lumigraph, "lumigraph"),
    (Show::HeatMap, "heat map: red is where the photos disagree"),
    (Show::Shaded, "shaded"),
];
/// The wireframe of a finer proxy would bury the photos, so it starts hidden, as it does over figures.
const MOST_FACES_SHOWN: usize = 3000;
/// One step of convergence, as a share of the picture's width.
const CONVERGENCE_STEP: f64 = 0.002;

pub(super) struct ViewState {
    pub stereo: Stereo,
    pub swap_eyes: bool,
    pub flight: Option<Flight>,
    pub prompt: Option<Prompt>,
    /// The window's size in pixels.
    pub window: UVec2,
    pub is_full_screen: bool,
    pub is_closed: bool,
    pub is_in_headset: bool,
    pub is_walking: bool,
    pub wants_recentring: bool,
    picture: usize,
    convergence: i8,
    wireframe: bool,
    points: bool,
    loupe: bool,
    pub help: bool,
    test_card: bool,
    pub up: DVec3,
    has_photos: bool,
    pub trimming: Trimming,
    discarded: bool,
}

impl ViewState {
    pub fn new(project: &Project, options: &Options, trimming: Trimming) -> Self {
        Self {
            trimming,
            discarded: false,
            stereo: options.stereo.unwrap_or(options.setup.screen.stereo),
            swap_eyes: options.swap_eyes != options.setup.screen.swap_eyes,
            flight: None,
            prompt: None,
            window: UVec2::ONE,
            is_full_screen: !options.monitors().is_empty(),
            is_closed: false,
            is_in_headset: options.headset,
            is_walking: false,
            wants_recentring: false,
            picture: 0,
            convergence: 0,
            wireframe: project.proxy.faces.len() <= MOST_FACES_SHOWN && project.figures.objects.is_empty(),
            // With no proxy yet, the points are all that tells of depth.
            points: project.proxy.vertices.is_empty(),
            loupe: false,
            help: true,
            test_card: false,
            up: project.capture.up,
            has_photos: project.capture.has_photos(),
        }
    }

    pub fn control(&mut self, control: Control, editor: &Editor) {
        match control {
            Control::NextPicture => self.picture = (self.picture() + 1) % PICTURES.len(),
            Control::KeepLess | Control::KeepMore => {
                self.trimming.step(control == Control::KeepMore);
                self.picture = self.picture.max(1);
            }
            Control::Discarded => self.discarded ^= true,
            Control::Wireframe => self.wireframe ^= true,
            Control::Points => self.points ^= true,
            Control::Loupe => self.loupe ^= true,
            Control::Help => self.help ^= true,
            Control::TestCard => self.test_card ^= true,
            Control::NextStereo | Control::SwapEyes if self.is_in_headset => {}
            Control::NextStereo => self.stereo = self.stereo.next(),
            Control::SwapEyes => self.swap_eyes ^= true,
            Control::Converge(steps) => self.convergence = self.convergence.saturating_add(steps),
            Control::FullScreen => self.is_full_screen ^= true,
            Control::Fly if self.is_in_headset => self.is_walking ^= true,
            Control::Recentre if self.is_in_headset => self.wants_recentring = true,
            Control::Fly if self.flight.is_some() => self.flight = None,
            Control::Recentre if self.flight.is_none() => {}
            Control::Fly | Control::Recentre => {
                self.flight = Some(Flight::from(editor.viewpoint(), self.up, !self.has_photos))
            }
            Control::Quit => self.is_closed = true,
        }
    }

    /// No photo was taken from where the modeler flies.
    fn picture(&self) -> usize {
        self.picture.max((self.flight.is_some() || self.is_walking).into())
    }

    fn shown(&self) -> (Show, &'static str) {
        match self.discarded {
            _ if !self.has_photos => (Show::Shaded, "figures"),
            true => (Show::Discarded, "photos: red is discarded"),
            false => PICTURES[self.picture()],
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

    fn viewpoint(&self, editor: &Editor) -> Viewpoint {
        self.converged(
            &self.flight.as_ref().map_or(*editor.viewpoint(), |flight| flight.viewpoint(self.eye_size())),
        )
    }

    /// A warning if the eyes would have to diverge, on a screen that is `width` metres and `pixels` across.
    pub fn divergence(&self, editor: &Editor, width: f64, pixels: UVec2) -> Option<String> {
        let [left, right] =
            self.viewpoint(editor).eyes.map(|eye| eye.lens.fitted(self.eye_size()).principal.x);
        let parallax = (right - left) * width / f64::from(self.stereo.eye_size(pixels).x);
        (self.stereo.has_both_eyes() && parallax > EYE_DISTANCE).then(|| {
            format!(
                "EYE STRAIN\tfar things are {:.0} mm apart on this screen, wider than the eyes; [ pulls \
                 them in",
                parallax * 1e3
            )
        })
    }

    /// A warning if both eyes see photos that were taken too far apart.
    pub fn wide_pair(&self, editor: &Editor) -> Option<String> {
        let is_at_pair = self.flight.is_none() && !self.is_walking;
        let remedy = if self.is_in_headset { "ViewState, Screen, Eyes, Second eye" } else { "B" };
        (is_at_pair && self.stereo.has_both_eyes() && editor.current_pair().is_too_wide).then(|| {
            format!("WIDE PAIR\thard to fuse in comfort; {remedy} takes the right eye from the lumigraph")
        })
    }

    /// The line that says where the modeler is.
    pub fn summary(&self, editor: &Editor) -> String {
        let (index, count) = editor.position();
        let mesh = editor.proxy().mesh();
        let place = match (&self.flight, editor.current_pair().photos[1].is_some()) {
            (Some(_), _) => "flying".to_owned(),
            _ if self.is_walking => "walking".to_owned(),
            _ if !self.has_photos => format!("view {index} of 0-{}", count - 1),
            (None, true) => format!("pair {index} of 0-{}", count - 1),
            (None, false) => format!("photo {index} of 0-{}", count - 1),
        };
        let facts = [
            Some(place),
            Some(self.shown().1.into()),
            (!self.is_in_headset)
                .then(|| format!("{}{}", self.stereo, if self.swap_eyes { ", swapped" } else { "" })),
            (self.convergence != 0).then(|| format!("convergence {:+}", self.convergence)),
            editor.edits_illusions().then(|| "illusions".into()),
            editor.is_snapping().then(|| "snapping".into()),
            Some(format!("{} vertices, {} faces", mesh.vertices.len(), mesh.faces.len())),
            editor.selected_part().map(|name| format!("part {name}")),
        ];
        facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    /// The frame, with a status and with help for the devices at hand.
    pub fn describe<'a>(&self, editor: &'a Editor, status: &str, device_help: &[&str]) -> Frame<'a> {
        let (mut frame, help) = match &self.flight {
            Some(_) => {
                (Frame::new(*editor.viewpoint(), editor.proxy(), Show::Lumigraph), help::FLYING.into())
            }
            None => (
                Frame {
                    wireframe: self.wireframe,
                    points: self.points,
                    loupe: editor.hands().cursor.filter(|_| self.loupe),
                    ..editing_frame(editor)
                },
                device_help.join("\n\n"),
            ),
        };
        if self.test_card {
            frame = Frame::new(frame.viewpoint, editor.proxy(), Show::TestCard);
            frame.panels.extend(super::marks::menu(editor));
        } else {
            frame.show = self.shown().0;
            frame.trim = self.trimming.trim();
            frame
                .panels
                .splice(0..0, self.help.then_some(Panel { text: help, anchor: PanelAnchor::TopLeft }));
        }
        frame.panels.insert(0, Panel { text: status.into(), anchor: PanelAnchor::BottomLeft });
        Frame { viewpoint: self.viewpoint(editor), stereo: self.stereo, swap_eyes: self.swap_eyes, ..frame }
    }
}
