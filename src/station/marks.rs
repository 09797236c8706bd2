//! What the editor's state looks like.

use glam::DVec3;

use crate::editor::{Editor, Element, Handle, Helper, Knob, SelectMode, Tool};
use crate::render::{Frame, Highlight, Mark, Panel, PanelAnchor, Pen, Show};

const AMBER: [u8; 4] = [255, 176, 46, 255];
const WHITE: [u8; 4] = [255; 4];
const GREY: [u8; 4] = [200, 205, 215, 130];
const GRID: [u8; 4] = [150, 190, 255, 120];
const RED: [u8; 4] = [255, 84, 84, 255];
const GREEN: [u8; 4] = [130, 235, 110, 255];
const BLUE: [u8; 4] = [90, 150, 255, 255];

/// The frame that the station shows of an editor: photos, wireframe, selection, helper, menu and cursor.
#[doc(hidden)]
pub fn editing_frame(editor: &Editor) -> Frame<'_> {
    let preview = editor.preview();
    let mut marks =
        vec![Mark { pen: Pen { hidden_opacity: 0.15, ..Pen::new(GRID, 0.8) }, strokes: editor.grid() }];
    marks.extend(origin(editor));
    marks.extend(helper(editor));
    marks.extend(knobs(editor));
    let in_front = |pen| Pen { hidden_opacity: 0.85, ..pen };
    marks.push(Mark {
        pen: in_front(Pen::new(AMBER, 1.6)),
        strokes: preview.strokes.into_iter().chain(editor.span()).collect(),
    });
    marks.push(Mark::dots(in_front(Pen::new(AMBER, 10.0)), preview.dots));
    marks.push(Mark::dots(
        Pen { ring: 5.0, ..in_front(Pen::new(GREEN, 2.0)) },
        preview.snap.map(|snap| snap.point),
    ));
    marks.extend(editor.hands().cursor.into_iter().flat_map(|place| cursor(editor, place)));

    let snap = preview.snap.filter(|_| editor.tool().is_some()).map(|snap| format!("on {}", snap.target));
    let text = preview.readout.into_iter().chain(snap).collect::<Vec<_>>().join("\n");
    let readout = editor
        .hands()
        .cursor
        .filter(|_| !text.is_empty())
        .map(|cursor| Panel { text, anchor: PanelAnchor::Under(cursor) });
    Frame {
        wireframe: true,
        photo_edits: Some(editor.proxy().photo_edits()),
        detail: editor.capture().detail.clone(),
        highlights: vec![hovered(editor), selected(editor)],
        marks,
        panels: readout.or_else(|| measurement(editor)).into_iter().chain(menu(editor)).collect(),
        ..Frame::new(*editor.viewpoint(), editor.proxy(), Show::Photos)
    }
}

fn selected(editor: &Editor) -> Highlight<'_> {
    /// The outlines of more faces take too long to find in every frame, and their tint shows them well enough.
    const MOST_OUTLINED: usize = 2000;
    let selection = editor.selected();
    let has_outlines = editor.mode() == SelectMode::Faces && selection.faces.len() <= MOST_OUTLINED;
    let outlines = || selection.faces.iter().flat_map(|&face| editor.proxy().edges_of(face)).collect();
    Highlight {
        colour: [AMBER[0], AMBER[1], AMBER[2], 28],
        vertices: if editor.mode() == SelectMode::Vertices { &selection.vertices } else { &[] },
        edges: if has_outlines { outlines() } else { selection.edges[..].into() },
        faces: &selection.faces,
    }
}

/// What a pinch would take.
fn in_reach(editor: &Editor) -> Option<Element> {
    let is_free =
        !editor.hands().pinch && !editor.is_busy() && editor.tool().is_none_or(Tool::drags_selection);
    editor.element_in_reach(editor.hands().cursor.filter(|_| is_free)?)
}

fn hovered(editor: &Editor) -> Highlight<'_> {
    let mut highlight = Highlight { colour: [255, 255, 255, 14], ..Highlight::default() };
    match in_reach(editor) {
        Some(Element::Edge(edge)) => highlight.edges = vec![edge].into(),
        Some(Element::Face(face)) => highlight.faces = editor.proxy().polygons().around(face),
        _ => {}
    }
    highlight
}

/// The working frame's axes.
fn origin(editor: &Editor) -> Vec<Mark> {
    let frame = editor.proxy().frame();
    let Some(placement) = frame.placement else { return vec![] };
    let axes = frame.axes(DVec3::Y) * 0.08 * editor.current_pair().screen_depth;
    let axis = |(axis, colour)| Mark {
        pen: Pen::new(colour, 1.2),
        strokes: vec![[placement.origin, placement.origin + axes.col(axis)]],
    };
    [RED, GREEN, BLUE].into_iter().enumerate().map(axis).collect()
}

fn cursor(editor: &Editor, place: DVec3) -> [Mark; 3] {
    let vertex = if let Some(Element::Vertex(vertex)) = in_reach(editor) { Some(vertex) } else { None };
    let colour = match editor.warning() {
        Some(_) => RED,
        // A pointer that snaps has no depth of its own.
        None if editor.is_cursor_hidden()
            && !(editor.hands().flat && (editor.is_snapping() || editor.tool().is_some())) =>
        {
            GREY
        }
        None => WHITE,
    };
    let ring = |colour, ring| Pen { ring, ..Pen::new(colour, 2.0) };
    [
        Mark::dots(ring(AMBER, 7.0), editor.proxy().positions(vertex.as_slice())),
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
    let Some(helper) = (!editor.is_busy() && editor.tool().is_none()).then(|| editor.helper()).flatten()
    else {
        return vec![];
    };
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
    let text = editor.length_text(a.distance(b));
    Some(Panel { text, anchor: PanelAnchor::Under(a.midpoint(b)) })
}

pub(super) fn menu(editor: &Editor) -> impl Iterator<Item = Panel> {
    let labels = editor.menu().map(|menu| menu.labels(editor.hands().cursor));
    labels.into_iter().flatten().map(|label| Panel {
        text: format!("{}{}", label.text, if label.is_chosen { "\t" } else { "" }),
        anchor: PanelAnchor::At(label.place),
    })
}
