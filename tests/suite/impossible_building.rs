//! Building a figure from nothing, with a mouse or a hand.

use glam::{DVec2, DVec3, dvec2};
use image::RgbImage;
use serde_json::{Value, json};
use vergence::geometry::Camera;

use crate::exact_modeling::{click, commands, replay};
use crate::harness::{Sandbox, keep};
use crate::impossible::open;

fn studio() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("impossible studio p");
    sandbox
}

fn eye(sandbox: &Sandbox) -> Camera {
    open(sandbox).viewpoints()[0].eyes[0]
}

/// Clicks at places on the screen, given from its middle in picture heights.
fn clicks(sandbox: &Sandbox, places: &[DVec2]) -> Vec<Value> {
    let eye = eye(sandbox);
    let size = eye.lens.size.as_dvec2();
    places.iter().flat_map(|&place| click(eye.ray(size / 2.0 + place * size.y).at(6.0))).collect()
}

fn with_tool(sandbox: &Sandbox, tool: &str, actions: Vec<Value>) {
    replay(sandbox, &[commands(json!([{"begin": tool}])).to_vec(), actions].concat());
}

/// A triangle on the screen, as inexactly as anybody clicks one.
const CORNERS: [DVec2; 3] = [dvec2(-0.2, 0.26), dvec2(-0.21, -0.25), dvec2(0.24, 0.01)];

/// How many regions of a mask are black. A closed figure has one inside it, and one around it.
fn black_regions(mask: &RgbImage) -> usize {
    let mut mask = mask.clone();
    let mut regions = 0;
    while let Some((x, y, _)) = mask.enumerate_pixels().find(|(.., pixel)| pixel[0] == 0) {
        let mut open = vec![[x, y]];
        while let Some([x, y]) = open.pop() {
            if let Some(pixel) = mask.get_pixel_mut_checked(x, y).filter(|pixel| pixel[0] == 0) {
                pixel[0] = 255;
                open.extend([[x + 1, y], [x.wrapping_sub(1), y], [x, y + 1], [x, y.wrapping_sub(1)]]);
            }
        }
        regions += 1;
    }
    regions
}

fn is_closed(sandbox: &Sandbox, flags: &str) -> bool {
    sandbox.render(&format!("p --size 150x100 --shadow none --samples 1 --masks masks {flags}"));
    black_regions(&sandbox.picture("masks/object.png")) == 2
}

#[test]
fn a_key_and_four_clicks_make_a_penrose_triangle_that_holds_as_the_view_turns() {
    let sandbox = studio();
    with_tool(&sandbox, "bars", clicks(&sandbox, &[CORNERS[0], CORNERS[1], CORNERS[2], CORNERS[0] + 0.01]));
    let project = open(&sandbox);
    let figure = &project.figures.objects["figure"];
    assert_eq!([figure.parts.len(), figure.anchors.len(), figure.stretches.len()], [3, 1, 3]);
    let [near, far] = figure.anchors[0].points;
    assert!(near.distance(far) > 0.5, "the ends are not apart in space");
    let lowest = project.proxy.vertices.iter().map(|vertex| vertex.z).fold(f64::MAX, f64::min);
    assert!(lowest.abs() < 0.01, "it does not stand on the floor, but at {lowest}");
    keep("own-triangle", &sandbox.render("p --size 300x200"));
    assert!(is_closed(&sandbox, "--look 33,42") && !is_closed(&sandbox, "--look 33,42 --twin"));

    sandbox.run("proxy undo p");
    assert!(open(&sandbox).proxy.faces.is_empty() && open(&sandbox).figures.objects.is_empty());
}

#[test]
fn a_hand_draws_the_bars_in_space_and_two_pinches_join_them() {
    let sandbox = studio();
    let start = DVec3::new(0.0, 0.0, 0.1);
    // The joint is in the middle of a bar, and its ends are not quite in line.
    let steps = [DVec3::Y * 0.25, DVec3::Z * 0.5, DVec3::X * 0.7, DVec3::Y * 0.2, DVec3::ZERO];
    let mut path = vec![start];
    steps.into_iter().for_each(|step| path.push(path[path.len() - 1] + step));
    let pinches = |places: &[DVec3]| {
        places
            .iter()
            .flat_map(|place| [json!({"cursor": place, "pinch": true}), json!({"pinch": false})])
            .collect()
    };
    with_tool(&sandbox, "bars", pinches(&path));
    assert!(open(&sandbox).figures.objects["figure"].anchors.is_empty());
    with_tool(&sandbox, "join", pinches(&[path[0], path[4]]));
    assert_eq!(open(&sandbox).figures.objects["figure"].anchors.len(), 1);
    keep("own-joint", &sandbox.render("p --size 300x200"));
    assert!(is_closed(&sandbox, "--look 35,28"));
}

#[test]
fn a_join_that_cannot_be_made_says_why_and_changes_nothing() {
    let sandbox = studio();
    // The last bar leads away from the first.
    let astray = dvec2(0.45, -0.12);
    with_tool(&sandbox, "bars", clicks(&sandbox, &[CORNERS[0], CORNERS[1], CORNERS[2], astray, astray]));
    let before = open(&sandbox);
    sandbox.refuses("impossible join p figure-bar-1 figure-bar-3", "cannot be aligned from here");
    sandbox.refuses("impossible join p figure-bar-1 figure-bar-2", "figure-bar-2 is not a painted bar");
    let after = open(&sandbox);
    assert!(after.proxy == before.proxy && after.figures == before.figures);
}

#[test]
fn a_figure_is_painted_dropped_and_duplicated_up_to_the_limit() {
    let sandbox = studio();
    with_tool(&sandbox, "bars", clicks(&sandbox, &[CORNERS[0], CORNERS[1], CORNERS[2], CORNERS[0]]));
    let lift =
        json!(["select_all", {"begin": "move"}, {"axis": 2}, {"amount": 0.3}, "confirm", "select_none"]);
    let lifted = replay(&sandbox, &commands(lift));
    let anchor = |object: &str| open(&sandbox).figures.objects[object].anchors[0].points[0];
    let before = anchor("figure");
    let dropped = replay(&sandbox, &commands(json!([{"paint": "#102030"}, "drop_to_floor"])));
    assert!(dropped.vertices.iter().map(|vertex| vertex.z).fold(f64::MAX, f64::min).abs() < 1e-9);
    assert!((anchor("figure") - before).distance(dropped.vertices[0] - lifted.vertices[0]) < 1e-6);

    let doubled = replay(&sandbox, &commands(json!(["select_all", {"begin": "duplicate"}])));
    let figures = open(&sandbox).figures;
    assert_eq!(figures.objects["figure2"].parts["figure2-bar-2"].colour.0, [0x10, 0x20, 0x30]);
    assert_eq!(doubled.faces.len(), 2 * dropped.faces.len());
    assert!(
        figures.cuts[1].part.starts_with("figure2-") && anchor("figure2").distance(anchor("figure")) > 0.3
    );

    let mut many = vec![json!({"select_parts": ["figure2-bar-1"]})];
    many.extend(vec![json!("duplicate_figure"); 9]);
    assert_eq!(replay(&sandbox, &commands(many.into())).faces.len(), 7 * dropped.faces.len());
}

#[test]
fn clearing_an_anchor_takes_its_stretches_and_the_message_counts_both() {
    let sandbox = crate::impossible::figure("triangle");
    assert!(sandbox.says("impossible clear p triangle-near-end").contains("anchors: 0, stretches: 0"));
    let anchor = "impossible anchor p triangle-near-end triangle-far-end --points 1,1,1,0,0,0 \
                  --stretch 0,0,0,1,0,0 --stretch 0,0,0,0,0,1";
    assert!(sandbox.says(anchor).contains("anchors: 1, stretches: 2"));
    sandbox.refuses("impossible swap p triangle-pedestal triangle-beam", "from the project's viewpoint");
}
