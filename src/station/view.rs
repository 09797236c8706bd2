//! How the modeler is looking at the project, and the frame that follows from it.

use glam::{DVec3, UVec2};

use super::{Options, Session, Tracker, editing_frame};
use crate::editor::Editor;
use crate::input::{Control, Flight};
use crate::project::Project;
use crate::render::{Anchor, Frame, Panel, Show, Stereo};

const EDITING_HELP: &str = "\
Click\tselect; Shift adds, Ctrl removes
Drag\tmove; with Shift, a copy
Wheel\tnearer or farther
Shift+click\tadd a vertex, in empty space
F  X\tcreate faces, delete
Ctrl+Z\tundo; with Shift, redo
←  →\tbrowse the pairs
L\tphotos, lumigraph, shaded
W  P\twireframe, points
Tab\tfly through the lumigraph
F2  F3\tstereo mode, swap eyes
H\thide this help";

const FLYING_HELP: &str = "\
W A S D\tfly
Q  E\tdown, up
Drag\tlook around
Tab\tback to the pair
H\thide this help";

pub(super) struct View {
    pub stereo: Stereo,
    pub swap_eyes: bool,
    pub flight: Option<Flight>,
    pub is_closed: bool,
    show: Show,
    wireframe: bool,
    points: bool,
    help: bool,
    status: String,
    up: DVec3,
    has_pairs: bool,
}

impl View {
    pub fn new(project: &Project, options: &Options) -> Self {
        Self {
            stereo: options.stereo,
            swap_eyes: options.swap_eyes,
            flight: None,
            is_closed: false,
            show: Show::Photos,
            wireframe: true,
            // With no proxy yet, the points are all that tells of depth.
            points: project.proxy.vertices.is_empty(),
            help: true,
            status: String::new(),
            up: project.capture.up,
            has_pairs: !project.pairs.is_empty(),
        }
    }

    pub fn control(&mut self, control: Control, editor: &Editor) {
        match control {
            Control::NextPicture => {
                self.show = match self.showing() {
                    Show::Photos => Show::Lumigraph,
                    Show::Lumigraph => Show::Shaded,
                    _ => Show::Photos,
                }
            }
            Control::Wireframe => self.wireframe ^= true,
            Control::Points => self.points ^= true,
            Control::NextStereo => self.stereo = self.stereo.next(),
            Control::SwapEyes => self.swap_eyes ^= true,
            Control::Fly if self.flight.is_some() => self.flight = None,
            Control::Recentre if self.flight.is_none() => {}
            Control::Fly | Control::Recentre => self.flight = Some(Flight::from(editor.viewpoint(), self.up)),
            Control::Help => self.help ^= true,
            Control::Quit => self.is_closed = true,
        }
    }

    /// No photo was taken from where the modeler flies.
    fn showing(&self) -> Show {
        if self.flight.is_some() && self.show == Show::Photos { Show::Lumigraph } else { self.show }
    }

    /// Rewrites the status lines, and says whether they changed.
    pub fn refresh_status(
        &mut self,
        session: &Session,
        tracker: Option<&Tracker>,
        (loaded, photos): (usize, usize),
    ) -> bool {
        let (editor, mesh) = (&session.editor, session.editor.proxy().mesh());
        let (index, count) = editor.position();
        let place = match (&self.flight, self.has_pairs) {
            (Some(_), _) => "flying".to_owned(),
            (None, true) => format!("pair {index} of 0-{}", count - 1),
            (None, false) => format!("photo {index} of 0-{}", count - 1),
        };
        let picture = match self.showing() {
            Show::Photos => "photos",
            Show::Lumigraph => "lumigraph",
            _ => "shaded",
        };
        let swapped = if self.swap_eyes { ", swapped" } else { "" };
        let (vertices, faces) = (mesh.vertices.len(), mesh.faces.len());
        let lines = [
            session.trouble().map(|trouble| format!("NOT SAVED\t{trouble}")),
            tracker.and_then(Tracker::status),
            (loaded < photos).then(|| format!("Loading photos: {loaded} of {photos}")),
            Some(editor.warning().unwrap_or(editor.message()).to_owned())
                .filter(|message| !message.is_empty()),
            Some(format!(
                "{place} · {picture} · {}{swapped} · {vertices} vertices, {faces} faces",
                self.stereo
            )),
        ];
        let status = lines.into_iter().flatten().collect::<Vec<_>>().join("\n");
        std::mem::replace(&mut self.status, status) != self.status
    }

    pub fn describe<'a>(&self, editor: &'a Editor, window_size: UVec2) -> Frame<'a> {
        let (frame, help) = match &self.flight {
            Some(flight) => (
                Frame::new(flight.viewpoint(self.stereo.eye_size(window_size)), editor.proxy(), self.show),
                FLYING_HELP,
            ),
            None => (
                Frame { wireframe: self.wireframe, points: self.points, ..editing_frame(editor) },
                EDITING_HELP,
            ),
        };
        let mut panels = vec![Panel { text: self.status.clone(), anchor: Anchor::BottomLeft }];
        panels.extend(self.help.then(|| Panel { text: help.into(), anchor: Anchor::TopLeft }));
        Frame { show: self.showing(), stereo: self.stereo, swap_eyes: self.swap_eyes, panels, ..frame }
    }
}
