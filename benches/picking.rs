//! Picking and selecting on a million faces, beside one frame that shows them.

mod timing;

use anyhow::Result;
use glam::{DVec2, DVec3, UVec2, dvec2};
use vergence::display::Offscreen;
use vergence::editor::{Command, Editor, Hands, SelectMode};
use vergence::geometry::Mesh;
use vergence::render::Show;
use vergence::station::editing_frame;

const SIZE: UVec2 = UVec2::new(1280, 720);
/// The squares along each side of a sheet, of two faces each.
const SQUARES: u32 = 708;

/// A rough sheet before the street.
fn sheet() -> Mesh {
    let all =
        |count: u32| (0..count).flat_map(move |row| (0..count).map(move |column| UVec2::new(column, row)));
    let vertex = |cell: UVec2| {
        let place = cell.as_dvec2() / f64::from(SQUARES) * dvec2(16.0, 8.0) - dvec2(8.0, 0.0);
        DVec3::new(place.x, 10.0 + 0.1 * (9.0 * place.x).sin() * (11.0 * place.y).sin(), place.y)
    };
    let faces = |cell: UVec2| {
        let first = cell.y * (SQUARES + 1) + cell.x;
        [[first, first + 1, first + SQUARES + 2], [first, first + SQUARES + 2, first + SQUARES + 1]]
    };
    Mesh::new(all(SQUARES + 1).map(vertex).collect(), all(SQUARES).flat_map(faces).collect())
}

/// Drags a mouse between two places, given as shares of the picture.
fn drag(editor: &mut Editor, from: DVec2, to: DVec2) {
    let eye = editor.viewpoint().eyes[0];
    let mut hands = Hands::default();
    hands.flat = true;
    for (place, pinch) in [(from, true), (to, true), (to, false)] {
        hands.cursor = Some(eye.ray(place * eye.lens.size.as_dvec2()).at(10.0));
        hands.pinch = pinch;
        editor.update(&hands);
    }
}

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let quiet = |_: &str, _, _| {};
    let mut project = vergence::demo::create(&scratch.path().join("demo"), &quiet)?.project;
    project.proxy = sheet();
    let mut offscreen = Offscreen::new(&project, &quiet)?;
    println!("{}: one eye of {SIZE}, {} faces", offscreen.device_name(), project.proxy.faces.len());
    for mode in [SelectMode::Vertices, SelectMode::Edges, SelectMode::Faces] {
        let mut editor = project.editor();
        let mut hands = Hands::default();
        hands.commands = vec![Command::Mode(mode)];
        editor.update(&hands);
        let start = std::time::Instant::now();
        drag(&mut editor, DVec2::splat(0.5), DVec2::splat(0.5));
        println!(
            "{mode:?}, after {:.0} ms for the first click, which builds the tree",
            start.elapsed().as_secs_f64() * 1e3
        );
        let resting = project.editor();
        let times = timing::medians(5, 4, |case| {
            hands.commands = vec![Command::SelectNone];
            editor.update(&hands);
            match case {
                0 => {
                    let mut frame = editing_frame(&resting);
                    frame.wireframe = false;
                    frame.show = Show::Shaded;
                    offscreen.draw(&frame, SIZE)?
                }
                1 => drag(&mut editor, DVec2::splat(0.5), DVec2::splat(0.5)),
                2 => drag(&mut editor, DVec2::splat(0.4), DVec2::splat(0.6)),
                _ => drag(&mut editor, DVec2::ZERO, DVec2::ONE),
            }
            Ok(())
        })?;
        timing::print_ratios(
            &["a frame", "a click", "a box a fifth as wide as the picture", "a box over the whole picture"],
            &times,
        );
    }
    Ok(())
}
