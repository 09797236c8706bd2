//! The time of an editing frame and of a lumigraph frame, each beside the same mesh with one plain texture.
//!
//! `cargo bench --bench frames [-- PROJECT]`; with no project, it uses the demo's.

mod timing;

use std::path::PathBuf;

use anyhow::Result;
use glam::{DQuat, UVec2};
use vergence::capture::{Capture, Viewpoint};
use vergence::display::Offscreen;
use vergence::editor::{Command, Hands};
use vergence::formats::View;
use vergence::geometry::{Camera, Lens};
use vergence::project::Project;
use vergence::render::{Blend, Frame, Show};
use vergence::station::editing_frame;

const SIZE: UVec2 = UVec2::new(1280, 720);

fn without_detail(project: &Project) -> Result<Project> {
    let capture = &project.capture;
    let with_photo =
        |view: &View| Ok((view.clone(), image::open(capture.photo_folder.join(&view.name))?.into_rgb8()));
    let photos = capture.views.iter().map(with_photo).collect::<Result<Vec<_>>>()?;
    let mut bare =
        Project::in_memory(Capture::in_memory(photos, capture.points.clone())?, project.proxy.clone());
    bare.pairs = project.pairs.clone();
    Ok(bare)
}

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let quiet = |_: &str, _, _| {};
    let project = match std::env::args().nth(1).filter(|argument| argument != "--bench") {
        Some(path) => Project::open(&PathBuf::from(path))?,
        None => {
            let mut demo = vergence::demo::create(&scratch.path().join("demo"), &quiet)?;
            demo.project.proxy = demo.truth.subdivided().subdivided();
            demo.project.fit_detail(&quiet)?;
            demo.project
        }
    };
    let mut with_detail = Offscreen::new(&project, &quiet)?;
    let project = without_detail(&project)?;
    let mut offscreen = Offscreen::new(&project, &quiet)?;
    let mut editor = project.editor();
    let mut hands = Hands::default();
    hands.commands = vec![Command::GoTo(editor.position().1 / 2)];
    editor.update(&hands);
    let pair = *editor.viewpoint();
    let mut between = pair.middle();
    between.scene_from_camera.translation += between.forward() * 0.05 * pair.screen_depth;
    let photo = pair.photos[0].unwrap_or_default();
    let faces = project.proxy.faces.len();
    let photos = project.capture.views.len();
    println!("{}: one eye of {SIZE}, {faces} faces, {photos} photos", offscreen.device_name());

    let start = project.proxy.vertices[0];
    let still = editor.proxy().clone();
    hands.commands = vec![];
    hands.pinch = true;
    let mut nudge = 0.0;
    let times = timing::medians(30, 7, |case| {
        // The viewer never holds still, and a driver may well notice.
        between.scene_from_camera.rotation *= DQuat::from_rotation_y(1e-4);
        let free = Viewpoint::around(&between, 0.0, pair.screen_depth);
        let with_field_of_view = |degrees: f64| {
            let lens = Lens::pinhole(SIZE, f64::from(SIZE.x) / 2.0 / (degrees / 2.0).to_radians().tan());
            Viewpoint::around(&Camera { lens, ..between }, 0.0, pair.screen_depth)
        };
        let lumigraph = |viewpoint: Viewpoint, blend: Blend| {
            let mut frame = Frame::new(viewpoint, &still, Show::Lumigraph);
            frame.blend = Some(blend);
            frame
        };
        match case {
            0 => offscreen.draw(&Frame::new(free, &still, Show::Textured(photo)), SIZE)?,
            1 => offscreen.draw(&lumigraph(free, Blend::Vertex), SIZE)?,
            2 => offscreen.draw(&lumigraph(free, Blend::Pixel), SIZE)?,
            3 => offscreen.draw(&lumigraph(with_field_of_view(50.0), Blend::Pixel), SIZE)?,
            4 => offscreen.draw(&lumigraph(with_field_of_view(100.0), Blend::Pixel), SIZE)?,
            5 => with_detail.draw(&lumigraph(free, Blend::Pixel), SIZE)?,
            _ => {
                hands.cursor = Some(start + between.right() * nudge * pair.screen_depth);
                nudge += 0.001;
                editor.update(&hands);
                offscreen.draw(&editing_frame(&editor), SIZE)?;
            }
        }
        Ok(())
    })?;
    timing::print_ratios(
        &[
            "one plain texture",
            "lumigraph, at vertices",
            "lumigraph, at pixels",
            "  through an eye 50° wide",
            "  through an eye 100° wide",
            "  with the project's detail",
            "editing, in mid-drag",
        ],
        &times,
    );
    Ok(())
}
