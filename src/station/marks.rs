//! What the editor's state looks like.

use glam::{BVec3, DVec3};

use crate::editor::Editor;
use crate::geometry::Camera;
use crate::render::{Frame, Mark, Pen, Show};

const AMBER: [u8; 4] = [255, 176, 46, 255];
const WHITE: [u8; 4] = [255; 4];
const RED: [u8; 4] = [255, 84, 84, 255];

/// The frame that the station shows of an editor: photos, wireframe, selection and cursor.
pub fn editing_frame(editor: &Editor) -> Frame<'_> {
    let (hands, vertices) = (editor.hands(), &editor.proxy().mesh().vertices);
    let position = |vertex: u32| vertices[vertex as usize];
    let mut marks = vec![Mark::dots(Pen::new(AMBER, 8.0), editor.selection().iter().copied().map(position))];
    if let Some(corners) = editor.selection_box() {
        marks.push(Mark {
            pen: Pen::new(AMBER, 1.3),
            strokes: box_edges(&editor.viewpoint().middle(), corners),
        });
    }
    if let Some(cursor) = hands.cursor {
        let hovered = (!hands.pinch).then(|| editor.vertex_in_reach(cursor)).flatten();
        marks.push(Mark::dots(Pen { ring: 7.0, ..Pen::new(AMBER, 2.0) }, hovered.map(position)));
        let colour = if editor.warning().is_some() { RED } else { WHITE };
        marks.push(Mark::dots(
            Pen { ring: if hands.pinch { 7.0 } else { 13.0 }, ..Pen::new(colour, 2.0) },
            [cursor],
        ));
        marks.push(Mark::dots(Pen::new(colour, 3.0), [cursor]));
    }
    Frame { wireframe: true, marks, ..Frame::new(*editor.viewpoint(), editor.proxy(), Show::Photos) }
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
