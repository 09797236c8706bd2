//! Joining two ends of bars that are apart in space, so that they are seen as one bar.
//!
//! Ends that face each other need an anchor, slabs to stretch, and a cut that hides the one cap which the eye could
//! see. Ends that meet at a right angle first get a mitred corner, after which they face each other.

use std::collections::HashSet;

use glam::DVec3;

use super::{FigureModel, Pose, ViewSpan};
use crate::geometry::Mesh;
use crate::proxy::{Anchor, BarEnd, Cut, Figures, Proxy, Refusal, Stretch};

/// How far the two bars overlap on the screen, so that no crack opens, and how far a bar goes on past a new
/// corner, in thicknesses.
const OVERLAP: f64 = 0.3;
const PAST_CORNER: f64 = 1.3;
/// Directions whose cosine is above this are taken for parallel.
const PARALLEL: f64 = 0.999;

/// Joins the free ends nearest to two points, as part of the step in progress, for an eye.
pub(crate) fn join(
    proxy: &mut Proxy,
    places: [DVec3; 2],
    eye: DVec3,
    up: DVec3,
) -> Result<ViewSpan, Refusal> {
    let mut ends = ends_at(proxy, places)?;
    check_fit(&ends)?;
    let is_corner = ends[0].outward().dot(ends[1].outward()) > -PARALLEL;
    if is_corner {
        ends = make_corner(proxy, &ends)?;
    }
    // A cap that faces the eye must be hidden by the other bar.
    let faces_eye = |end: &BarEnd| end.outward().dot((eye - end.centre).normalize());
    ends.sort_by(|a, b| faces_eye(a).total_cmp(&faces_eye(b)));
    let [front, back] = ends;

    let mut figures = proxy.figures().clone();
    let [name, other] =
        [&front, &back].map(|end| figures.object_of(&end.part).unwrap_or_default().to_owned());
    figures.merge(&other, &name);
    add_cuts(&mut figures, proxy.mesh(), &front.part, &back.part, is_corner);
    proxy.set_figures(figures.clone());

    let inside_back = back.centre - back.outward() * (OVERLAP * back.thickness()).min(back.length / 2.0);
    let anchor =
        Anchor { parts: [back.part, front.part.clone()], points: [inside_back, front.centre], along: None };
    let vertices = proxy.mesh_of_object(&name).vertices;
    let object = figures.objects.entry(name.clone()).or_default();
    for axis in 0..3 {
        let slab = widest_slab(&vertices, &anchor, front.axes.col(axis), front.thickness(), up);
        object.stretches.extend(slab.filter(|slab| !object.stretches.iter().any(|old| overlap(old, slab))));
    }
    object.anchors.push(anchor);
    object.copycat = object.copycat.or(Some(1.0));
    figures.check(proxy.mesh(), up)?;
    proxy.set_figures(figures);

    let model = FigureModel::new(&proxy.figures_alone(), up, false);
    let index = model.figures.objects.keys().position(|object| *object == name).unwrap_or_default();
    if !Pose::new(&model, eye).alignments[index].holds {
        return Err(
            "those ends cannot be aligned from here, even if a bar shrank to a twentieth or grew fourfold. \
                    Look from where one end is nearly before the other"
                .into(),
        );
    }
    Ok(ViewSpan::of(&model, index, eye))
}

fn ends_at(proxy: &Proxy, places: [DVec3; 2]) -> Result<[BarEnd; 2], Refusal> {
    let ends = proxy.free_ends();
    let nearest = |place: DVec3| {
        let nearest =
            ends.iter().min_by(|a, b| a.centre.distance(place).total_cmp(&b.centre.distance(place)));
        nearest.cloned().ok_or("no painted bar has a free end")
    };
    Ok([nearest(places[0])?, nearest(places[1])?])
}

fn check_fit([first, second]: &[BarEnd; 2]) -> Result<(), Refusal> {
    let cosines = first.axes.transpose() * second.axes;
    let is_squared = (0..3).all(|axis| cosines.col(axis).abs().max_element() > PARALLEL);
    let thinnest = first.widths.into_iter().chain(second.widths).fold(f64::MAX, f64::min);
    let thickest = first.thickness().max(second.thickness());
    let refusal = if first.part == second.part {
        "both ends are in one part, which cannot pass behind itself. Name one of the bars as a part of its own"
    } else if first.centre.distance(second.centre) < 1.5 * thickest {
        "those ends meet in space already, so nothing about them is impossible"
    } else if !is_squared {
        "those bars do not run along the same three axes"
    } else if cosines.z_axis.z > PARALLEL {
        "those ends point the same way. Draw one more bar, so that they face each other or meet at a corner"
    } else if thickest > 1.05 * thinnest {
        "those ends are not squares of one size"
    } else {
        return Ok(());
    };
    Err(refusal.into())
}

/// Turns the first bar toward the second, and shortens that by as much.
fn make_corner(proxy: &mut Proxy, [first, second]: &[BarEnd; 2]) -> Result<[BarEnd; 2], Refusal> {
    let thickness = first.thickness();
    if first.length < 1.05 * thickness {
        return Err("the first bar is too short to be given a corner".into());
    }
    let retreat = -second.outward() * ((PAST_CORNER - OVERLAP) * thickness).min(second.length / 3.0);
    proxy.move_each(&second.corners, |corner| corner + retreat);
    let turned = proxy.turn_end(first, -second.outward(), PAST_CORNER * thickness);
    ends_at(proxy, [turned, second.centre + retreat])
}

/// In the middle of a straight bar, the joint may also reach the corners on either side of it.
fn add_cuts(figures: &mut Figures, mesh: &Mesh, front: &str, back: &str, is_corner: bool) {
    let corners = |part: &str| mesh.vertices_of(&mesh.parts[part]).into_iter().collect::<HashSet<u32>>();
    let touch = |a: &str, b: &str| !corners(a).is_disjoint(&corners(b));
    let mut pairs = vec![[back, front]];
    for part in mesh.parts.keys().filter(|part| !is_corner && figures.object_of(part).is_some()) {
        match [touch(part, front), touch(part, back)] {
            [true, false] if part != front => pairs.push([back, part]),
            [false, true] if part != back => pairs.push([part, front]),
            _ => {}
        }
    }
    for [part, behind] in pairs {
        let cut = Cut { part: part.into(), behind: Some(behind.into()), axes: vec![] };
        if !figures.cuts.contains(&cut) {
            figures.cuts.push(cut);
        }
    }
}

/// The widest slab across a direction that lies between an anchor's points and holds no vertex, so that only the
/// bars which run through it are stretched. The side that has the figure's foot stays.
fn widest_slab(
    vertices: &[DVec3],
    anchor: &Anchor,
    direction: DVec3,
    thickness: f64,
    up: DVec3,
) -> Option<Stretch> {
    let [a, b] = anchor.points.map(|point| point.dot(direction));
    let inner = vertices
        .iter()
        .map(|vertex| vertex.dot(direction))
        .filter(|level| (a.min(b)..a.max(b)).contains(level));
    let mut levels: Vec<f64> = inner.chain([a, b]).collect();
    levels.sort_by(f64::total_cmp);
    let mut slab = *levels.array_windows::<2>().max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))?;
    // A slab as thin as a bar may be that bar's own thickness.
    if slab[1] - slab[0] < 1.05 * thickness {
        return None;
    }
    let foot = vertices.iter().min_by(|a, b| a.dot(up).total_cmp(&b.dot(up)))?;
    if foot.dot(direction) > slab[0].midpoint(slab[1]) {
        slab.reverse();
    }
    let through = anchor.points[0].reject_from_normalized(direction);
    Some(Stretch { ends: slab.map(|level| through + direction * level), parts: vec![] })
}

fn overlap(first: &Stretch, second: &Stretch) -> bool {
    let (direction, width) = (first.ends[1] - first.ends[0]).normalize_and_length();
    let [a, b] = second.ends.map(|end| (end - first.ends[0]).dot(direction) / width);
    let is_parallel = (second.ends[1] - second.ends[0]).normalize().dot(direction).abs() > PARALLEL;
    is_parallel && a.max(b) > 0.01 && a.min(b) < 0.99
}
