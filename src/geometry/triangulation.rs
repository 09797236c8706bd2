//! Filling flat outlines with triangles.

use std::collections::HashSet;

use glam::DVec2;
use indexmap::IndexSet;
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::undirected;

/// Twice the area inside some directed edges. It is negative if they run clockwise.
pub(crate) fn signed_area(edges: &[[u32; 2]], place: impl Fn(u32) -> DVec2) -> f64 {
    edges.iter().map(|&[a, b]| place(a).perp_dot(place(b))).sum()
}

/// Whether a point is inside the outline through some corners, by the even-odd rule.
pub(crate) fn encloses(corners: &[DVec2], point: DVec2) -> bool {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    let is_passed = |(a, b): &(&DVec2, &DVec2)| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
    };
    edges.filter(is_passed).count() % 2 == 1
}

/// The constrained Delaunay triangulation of what lies to the left of the `outline`'s edges, so holes run clockwise.
/// The `inner` edges are kept too. Nothing if edges cross, two vertices are in one place, or the outline leaks.
pub(crate) fn triangulate(
    outline: &[[u32; 2]],
    inner: &[[u32; 2]],
    place: impl Fn(u32) -> DVec2,
) -> Option<Vec<[u32; 3]>> {
    let vertices: IndexSet<u32> = outline.iter().chain(inner).flatten().copied().collect();
    let mut delaunay = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let mut handles: Vec<FixedVertexHandle> = Vec::new();
    for &vertex in &vertices {
        let DVec2 { x, y } = place(vertex);
        handles.push(delaunay.insert(spade::mitigate_underflow(Point2::new(x, y))).ok()?);
    }
    (delaunay.num_vertices() == vertices.len()).then_some(())?;
    let handle = |vertex: u32| vertices.get_index_of(&vertex).map(|index| handles[index]);
    for &[a, b] in outline.iter().chain(inner).filter(|[a, b]| a != b) {
        delaunay.can_add_constraint(handle(a)?, handle(b)?).then_some(())?;
        delaunay.add_constraint(handle(a)?, handle(b)?);
    }

    let directed: HashSet<[u32; 2]> = outline.iter().copied().collect();
    let walls: HashSet<[u32; 2]> = outline.iter().copied().map(undirected).collect();
    let mut inside = IndexSet::new();
    for &[a, b] in outline {
        inside.insert(delaunay.get_edge_from_neighbors(handle(a)?, handle(b)?)?.face().as_inner()?.fix());
    }
    let mut triangles = Vec::new();
    while let Some(&face) = inside.get_index(triangles.len()) {
        let face = delaunay.face(face);
        for edge in face.adjacent_edges() {
            let ends = edge.vertices().map(|end| vertices[end.fix().index()]);
            if !walls.contains(&undirected(ends)) {
                inside.insert(edge.rev().face().as_inner()?.fix());
            } else if !directed.contains(&ends) {
                return None;
            }
        }
        triangles.push(face.vertices().map(|corner| vertices[corner.fix().index()]));
    }
    Some(triangles)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hole_stays_open_and_a_bow_tie_is_refused() {
        let corners = [(0, 0), (3, 0), (3, 3), (0, 3), (1, 1), (1, 2), (2, 2), (2, 1)];
        let place = |vertex: u32| glam::IVec2::from(corners[vertex as usize]).as_dvec2();
        let frame = [[0, 1], [1, 2], [2, 3], [3, 0], [4, 5], [5, 6], [6, 7], [7, 4]];
        let faces = triangulate(&frame, &[], place).unwrap();
        let areas: Vec<f64> =
            faces.iter().map(|&face| signed_area(&crate::geometry::sides(face), place) / 2.0).collect();
        assert!(areas.iter().all(|&area| area > 0.0) && areas.iter().sum::<f64>() == 8.0);
        assert_eq!(triangulate(&[[0, 1], [1, 3], [3, 2], [2, 0]], &[], place), None);
    }
}
