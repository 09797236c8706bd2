//! Changing impossible figures with the hands and from the command line.

use glam::{DVec2, DVec3};
use serde_json::json;
use vergence::editor::{Command, Hands};

use crate::harness::{Sandbox, eventually, json_lines, keep};
use crate::impossible::{figure, middle_of, open};
use crate::screen::Screen;

/// Replays pinches, each from one place to another, among the illusions.
fn pinch(sandbox: &Sandbox, drags: &[[DVec3; 2]]) {
    let steps = drags.iter().flat_map(|&[from, to]| [(from, false), (from, true), (to, true), (to, false)]);
    let lines: String =
        steps.map(|(cursor, pinch)| format!("{}\n", json!({"cursor": cursor, "pinch": pinch}))).collect();
    sandbox.write("hands.jsonl", format!("{}\n{lines}", json!({"t": 0, "commands": ["illusions"]})));
    sandbox.run("edit p --replay hands.jsonl");
}

#[test]
fn pinching_two_parts_swaps_them_and_can_be_undone() {
    let sandbox = figure("cube");
    let before = open(&sandbox);
    let [front, far_post] = [
        middle_of(&before, "cube-top") + DVec3::X * 0.2,
        middle_of(&before, "cube-post-3") - DVec3::Z * 0.12,
    ];
    let rim = before
        .proxy
        .vertices
        .iter()
        .filter(|vertex| vertex.z > 0.3)
        .map(|vertex| vertex.x)
        .fold(f64::MIN, f64::max);
    pinch(&sandbox, &[[front.with_x(rim); 2], [far_post; 2]]);
    let cut = open(&sandbox).figures.cuts.pop().unwrap();
    assert_eq!((cut.part.as_str(), cut.behind.as_deref()), ("cube-top", Some("cube-post-3")));
    sandbox.run("proxy undo p");
    assert_eq!(open(&sandbox).figures, before.figures);
}

#[test]
fn an_axis_its_reach_an_anchor_and_the_light_can_be_dragged() {
    let sandbox = figure("trident");
    let project = open(&sandbox);
    let step = DVec3::Z * 0.04;
    let viewpoint = project.viewpoints()[0];
    let figures = &project.figures;
    let eye = viewpoint.middle();
    let focus = viewpoint.focus();
    let on_base = middle_of(&project, "trident-base");
    let height = viewpoint.screen_depth * f64::from(eye.lens.size.y) / eye.lens.focal.y;
    let anchor = figures.objects["trident"].anchors[0].points[0];
    let lamp = focus + figures.lights[0].direction * 0.42 * height;
    let ends = [on_base, on_base + DVec3::Y * 0.25];
    let reach =
        ends[0].midpoint(ends[1]) + DVec3::Y.cross(on_base - eye.centre()).normalize() * 0.04 * height;
    pinch(
        &sandbox,
        &[
            ends,
            [reach, reach + step],
            [ends[1], ends[1] + step],
            [anchor, anchor + step],
            [lamp, focus + DVec3::Z * 0.2],
        ],
    );

    let after = open(&sandbox).figures;
    let axis = after.cuts.last().unwrap().axes[0];
    assert!(
        axis.ends[0] == ends[0] && axis.ends[1].distance(ends[1] + step) < 1e-9 && axis.reach > 0.05 * height,
        "{axis:?}"
    );
    assert!(after.objects["trident"].anchors[0].points[0].distance(anchor + step) < 1e-9);
    assert!(after.lights[0].direction.distance(DVec3::Z) < 1e-6);
    (0..5).for_each(|_| drop(sandbox.run("proxy undo p")));
    assert_eq!(open(&sandbox).figures, *figures);
}

#[test]
fn cuts_go_with_a_figure_that_is_moved_and_with_a_part_that_is_deleted() {
    let project = open(&figure("fence"));
    let mut editor = project.editor();
    let mut hands = Hands::default();
    let mut act = |cursor: DVec3, pinch: bool, commands: &[Command]| {
        hands.cursor = Some(cursor);
        hands.pinch = pinch;
        hands.commands = commands.into();
        editor.update(&hands);
        editor.proxy().figures().clone()
    };
    act(DVec3::ZERO, false, &[Command::SelectAll, Command::Begin(vergence::editor::Tool::Move)]);
    act(DVec3::Y * 0.1, false, &[]);
    let moved = act(DVec3::Y * 0.1, false, &[Command::Confirm]).cuts[0].axes[0];
    assert!(moved.ends[0].distance(project.figures.cuts[0].axes[0].ends[0] + DVec3::Y * 0.1) < 1e-6);

    let tip = project.proxy.parts["fence-picket-1"]
        .iter()
        .flat_map(|&face| project.proxy.corners(project.proxy.faces[face as usize]));
    let tip = tip.max_by(|a, b| a.z.total_cmp(&b.z)).unwrap();
    act(tip, false, &[Command::Undo, Command::Cancel]);
    act(tip, true, &[]);
    let left = act(tip, false, &[Command::SelectLinked, Command::Delete]);
    assert!(left.cuts.len() == project.figures.cuts.len() - 1 && left.object_of("fence-picket-1").is_none());
    assert_eq!(act(tip, false, &[Command::Undo]), project.figures);
}

#[test]
fn the_view_can_be_kept_where_the_illusion_holds() {
    let mut editor = open(&figure("triangle")).editor();
    let mut hands = Hands::default();
    let mut browse = |first: Command| {
        hands.commands = [vec![first], vec![Command::Browse(-1); 40]].concat();
        editor.update(&hands);
        editor.position().0
    };
    let limit = browse(Command::KeepInRange);
    assert!((105..116).contains(&limit), "the octant ends 15 steps away: {limit}");
    assert_eq!(browse(Command::KeepInRange), limit - 40);
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    let sandbox = figure("cube");
    let before = sandbox.read("p/impossible.toml");
    sandbox
        .refuses("impossible cut p lid --behind cube-top", "no part is named lid; the proxy has cube-back");
    sandbox.refuses("impossible cut p cube-top --axis 1,1,1,1,1,1 --reach 1cm", "has no length");
    sandbox.refuses("impossible light p 30,-5", "below the ground");
    sandbox.refuses("render p --light 30,-5 -o a.png", "below the ground");
    sandbox.refuses("render p --copycat-strength 2 -o a.png", "between 0 and 1");
    sandbox.refuses("impossible swap p cube-ball cube-post-4", "do not overlap");
    for line in ["proxy auto p", "export p -o poses", "render p --show lumigraph -o a.png"] {
        sandbox.refuses(line, "no photos");
    }
    assert_eq!(sandbox.read("p/impossible.toml"), before);
    sandbox.write("p/impossible.toml", before.replace("copycat", "copycot"));
    sandbox.refuses("info p", "copycot");
}

#[test]
fn a_picture_becomes_a_texture_and_a_second_figure_stands_beside_the_first() {
    let sandbox = figure("triangle");
    image::RgbImage::from_pixel(3, 3, image::Rgb([0, 255, 0])).save(sandbox.path("my moss.jpg")).unwrap();
    sandbox.run("impossible paint p triangle-beam --colour ffffff --texture 'my moss.jpg'");
    std::fs::remove_file(sandbox.path("my moss.jpg")).unwrap();
    assert_eq!(
        sandbox.run("impossible new triangle p")["objects"],
        json!(["triangle", "triangle-scenery", "triangle2", "triangle2-scenery"])
    );
    let picture = sandbox.render("p --size 300x200");
    keep("two-triangles", &picture);
    assert!(picture.pixels().filter(|pixel| pixel[1] > 100 && pixel[0] < 30).count() > 200);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn the_mouse_cuts_a_figure_in_the_station() {
    let sandbox = figure("staircase");
    let screen = Screen::new();
    let project = open(&sandbox);
    let station = screen.open(&sandbox, "open p");
    let pixel = project.viewpoints()[0].eyes[0].project(middle_of(&project, "staircase-steps")).unwrap()
        + DVec2::X * 120.0;
    screen.point(pixel);
    screen.act("key h i mousemove_relative 1 0 mousedown 1");
    screen.point(pixel + DVec2::Y * 90.0);
    screen.act("mouseup 1");
    eventually("the cut", || (open(&sandbox).figures.cuts.len() > project.figures.cuts.len()).then_some(()));
    keep("illusions", &screen.shot());
    screen.act("key ctrl+q");
    json_lines(&station.finish());
}
