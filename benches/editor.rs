//! What editing a proxy of 100,000 faces adds to a frame, and what its history costs.

mod timing;

use std::alloc::System;

use anyhow::Result;
use glam::UVec2;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use vergence::display::Offscreen;
use vergence::editor::{Command, Editor, Hands};
use vergence::render::{Frame, Show};
use vergence::station::editing_frame;

/// Resident memory would not show the history, which fits in what making the demo has freed.
#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const SIZE: UVec2 = UVec2::new(1280, 720);

/// Drags the first vertex a little, and lets go of it if asked.
fn nudge(editor: &mut Editor, releases: bool) {
    let mut hands = Hands::default();
    let start = editor.proxy().mesh().vertices[0];
    let step = (editor.viewpoint().focus() - start).normalize() * 0.1;
    for (cursor, pinch) in [(start, true), (start + step, true), (start + step, !releases)] {
        hands.cursor = Some(cursor);
        hands.pinch = pinch;
        editor.update(&hands);
    }
}

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let quiet = |_: &str, _, _| {};
    let demo = vergence::demo::create(&scratch.path().join("demo"), &quiet)?;
    let mut project = demo.project;
    for doublings in [2, 4] {
        project.proxy = (0..doublings).fold(project.proxy, |mesh, _| mesh.subdivided());
        let mut editor = project.editor();
        (0..10).for_each(|_| nudge(&mut editor, true));
        let region = Region::new(HEAP);
        (0..1000).for_each(|_| nudge(&mut editor, true));
        let heap = region.change();
        let growth = heap.bytes_allocated.saturating_sub(heap.bytes_deallocated) >> 10;
        println!("1,000 undo steps on {} faces: {growth} KiB", project.proxy.faces.len());
    }
    let more = project.proxy.faces[..100_000 - project.proxy.faces.len()].to_vec();
    project.proxy.faces.extend(more);

    let mut offscreen = Offscreen::new(&project, &quiet)?;
    let mut editors = [(); 5].map(|()| project.editor());
    // As in the window, every photo is on the GPU.
    offscreen.draw(&Frame::new(*editors[0].viewpoint(), editors[0].proxy(), Show::Lumigraph), SIZE)?;
    println!("{}: one eye of {SIZE}, {} faces", offscreen.device_name(), project.proxy.faces.len());
    let mut direction = 1;
    let times = timing::medians(20, editors.len(), |case| {
        let editor = &mut editors[case];
        let mut hands = Hands::default();
        direction *= -1;
        match case {
            0 => {}
            1 | 4 => {
                hands.cursor = Some(editor.viewpoint().focus());
                hands.commands.extend((case == 4).then_some(Command::Browse(direction)));
                editor.update(&hands);
            }
            _ => nudge(editor, case == 3),
        }
        Ok(offscreen.draw(&editing_frame(editor), SIZE)?)
    })?;
    timing::print_ratios(
        &["at rest", "hovering", "dragging", "finishing an edit, to be saved", "stepping to the next pair"],
        &times,
    );
    Ok(())
}
