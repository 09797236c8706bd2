//! What the editor's state looks like.

use glam::{BVec3, DVec3};

use crate::editor::{Editor, Handle, Helper, Knob};
use crate::geometry::Camera;
use crate::render::{Frame, Mark, Panel, PanelAnchor, Pen, Show};

const AMBER: [u8; 4] = [255, 176, 46, 255];
const WHITE: [u8; 4] = [255; 4];
const GREY: [u8; 4] = [200, 205, 215, 130];
const RED: [u8; 4] = [255, 84, 84, 255];
const GREEN: [u8; 4] = [130, 235, 110, 255];
const BLUE: [u8; 4] = [90, 150, 255, 255];

/// The frame that the station shows of an editor: photos, wireframe, selection, helper, menu and cursor.
#[doc(hidden)]
pub fn editing_frame(editor: &Editor) -> Frame<'_> {
    let mut marks = helper(editor);
    marks.extend(knobs(editor));
    marks.push(Mark::dots(Pen::new(AMBER, 8.0), editor.proxy().positions(editor.selection())));
    let edges = editor.selection_box().map(|corners| box_edges(&editor.viewpoint().middle(), corners));
    let strokes = edges.into_iter().flatten().chain(editor.guide()).chain(editor.span()).collect();
    marks.push(Mark { pen: Pen::new(AMBER, 1.3), strokes });
    marks.extend(editor.hands().cursor.into_iter().flat_map(|place| cursor(editor, place)));
    let panels = measurement(editor).into_iter().chain(menu(editor)).collect();
    Frame { wireframe: true, marks, panels, ..Frame::new(*editor.viewpoint(), editor.proxy(), Show::Photos) }
}

fn cursor(editor: &Editor, place: DVec3) -> [Mark; 4] {
    let is_free = !editor.hands().pinch && !editor.is_busy();
    let vertex = is_free.then(|| editor.vertex_in_reach(place)).flatten();
    let sparse_point = (is_free && vertex.is_none()).then(|| editor.sparse_point_in_reach(place)).flatten();
    let colour = match editor.warning() {
        Some(_) => RED,
        // A pointer that snaps has no depth of its own.
        None if editor.is_cursor_hidden() && !(editor.hands().flat && editor.is_snapping()) => GREY,
        None => WHITE,
    };
    let ring = |colour, ring| Pen { ring, ..Pen::new(colour, 2.0) };
    [
        Mark::dots(ring(AMBER, 7.0), editor.proxy().positions(vertex.as_slice())),
        Mark::dots(ring(GREEN, 5.0), sparse_point),
        Mark::dots(ring(colour, if editor.hands().pinch { 7.0 } else { 13.0 }), [place]),
        Mark::dots(Pen::new(colour, 3.0), [place]),
    ]
}

fn knobs(editor: &Editor) -> impl Iterator<Item = Mark> {
    let hovered = editor.hands().cursor.and_then(|cursor| editor.knob_in_reach(cursor)).map(|(knob, _)| knob);
    editor.knobs().into_iter().flat_map(move |(knob, line)| {
        let colour = match knob {
            _ if hovered == Some(knob) => WHITE,
            Knob::End { .. } => RED,
            Knob::Reach(_) => GREEN,
            Knob::Anchor { .. } => BLUE,
            Knob::Light(_) => AMBER,
        };
        let pen = |width| Pen { hidden_opacity: 0.85, ..Pen::new(colour, width) };
        [Mark { pen: pen(1.5), strokes: vec![line] }, Mark::dots(pen(12.0), [line[0]])]
    })
}

fn helper(editor: &Editor) -> Vec<Mark> {
    let Some(helper) = (!editor.is_busy()).then(|| editor.helper()).flatten() else { return vec![] };
    let hovered = editor.hands().cursor.and_then(|cursor| editor.handle_in_reach(&helper, cursor));
    let mark = |handle: Handle| {
        let pen = if hovered == Some(handle) {
            Pen::new(WHITE, 3.5)
        } else {
            Pen::new([RED, GREEN, BLUE][handle.axis], if handle.is_plane { 1.5 } else { 3.0 })
        };
        let outline = helper.outline(handle);
        let strokes = if handle.is_plane {
            outline.array_windows().copied().collect()
        } else {
            vec![[outline[0], outline[outline.len() - 1]]]
        };
        Mark { pen: Pen { hidden_opacity: 0.85, ..pen }, strokes }
    };
    Helper::handles().map(mark).collect()
}

fn measurement(editor: &Editor) -> Option<Panel> {
    let [a, b] = editor.span()?;
    let text = match (editor.dialled_length(), editor.metres_per_unit()) {
        (Some(metres), _) => format!("{metres} m\t"),
        (None, Some(factor)) => format!("{:.3} m", a.distance(b) * factor),
        (None, None) => format!("{:.4} units", a.distance(b)),
    };
    Some(Panel { text, anchor: PanelAnchor::Under(a.midpoint(b)) })
}

pub(super) fn menu(editor: &Editor) -> impl Iterator<Item = Panel> {
    let labels = editor.menu().map(|menu| menu.labels(editor.hands().cursor));
    labels.into_iter().flatten().map(|label| Panel {
        text: format!("{}{}", label.text, if label.is_chosen { "\t" } else { "" }),
        anchor: PanelAnchor::At(label.place),
    })
}

/// The twelve edges of a box that is square to a camera.
fn box_edges(camera: &Camera, corners: [DVec3; 2]) -> Vec<[DVec3; 2]> {
    let [a, b] = corners.map(|corner| camera.local(corner));
    let corner = |bits: u8| {
        camera.scene_from_camera * DVec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), a, b)
    };
    (0..8)
        .flat_map(|from| {
            [1, 2, 4]
                .into_iter()
                .filter(move |bit| from & bit == 0)
                .map(move |bit| [from, from | bit].map(corner))
        })
        .collect()
}
