//! What of a carved surface is worth keeping, and what stands behind it.

use glam::DVec3;
use rayon::prelude::*;

use super::pyramid::ImagePyramid;
use crate::geometry::{Mesh, centroid};

/// A loose piece that fills less than this share of all the photos is a mismatch.
const SPECK: f64 = 1e-4;

/// The surface without its specks, and how much each face's place matters to the photos.
pub(super) fn seen_part(surface: &Mesh, pyramids: &[ImagePyramid]) -> (Mesh, Vec<f64>) {
    let distance = |face: [u32; 3]| {
        let middle = surface.corners(face).iter().sum::<DVec3>() / 3.0;
        pyramids.iter().map(|pyramid| pyramid.camera().centre().distance(middle)).fold(f64::MAX, f64::min)
    };
    let count = |mut pixels: Vec<u32>, pyramid: &ImagePyramid| {
        surface
            .rasterize(&pyramid.level(1).camera)
            .cells
            .iter()
            .filter_map(|fragment| fragment.face())
            .for_each(|face| pixels[face] += 1);
        pixels
    };
    let none = || vec![0; surface.faces.len()];
    let pixels = pyramids
        .par_iter()
        .with_min_len(6)
        .fold(none, count)
        .reduce(none, |a, b| a.iter().zip(b).map(|(a, b)| a + b).collect());

    let piece_of_vertex = surface.pieces(0..surface.faces.len() as u32);
    let pieces: Vec<usize> =
        surface.faces.iter().map(|face| piece_of_vertex[face[0] as usize] as usize).collect();
    let mut shown = vec![0.0; surface.vertices.len()];
    pieces.iter().zip(&pixels).for_each(|(&piece, &pixels)| shown[piece] += f64::from(pixels));
    let least = SPECK * shown.iter().sum::<f64>();
    let is_kept = |face: usize| shown[pieces[face]] > least;
    // An error of depth shows as parallax, which falls with the square of the distance. A face that no pixel hit
    // still counts a little, so that the back of a thing does not come through its front.
    let weight = |index: usize| {
        let face = surface.faces[index];
        let focal = pyramids[0].level(1).camera.lens.focal.x;
        let distance = distance(face);
        let unseen = (0.1 * surface.normal(face).length() * (focal / distance).powi(2)).min(2.0);
        (f64::from(pixels[index]) + unseen) / distance.powi(3)
    };
    (
        surface.with_faces(is_kept),
        (0..surface.faces.len()).filter(|&face| is_kept(face)).map(weight).collect(),
    )
}

/// How many of a proxy's faces its background takes.
pub(super) fn background_faces(faces: usize) -> usize {
    if faces < 2000 { 8 } else { 128 }
}

/// Adds a shell, facing inward, around the mesh and the cameras.
pub(super) fn close_background(mesh: &mut Mesh, eyes: &[DVec3], faces: usize) {
    let corners = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Y, DVec3::NEG_Z];
    let eighths =
        vec![[0, 2, 1], [1, 2, 3], [3, 2, 4], [4, 2, 0], [0, 1, 5], [1, 3, 5], [3, 4, 5], [4, 0, 5]];
    let mut shell = Mesh::new(corners.to_vec(), eighths);
    while shell.faces.len() < background_faces(faces) {
        shell = shell.subdivided();
        shell.vertices.iter_mut().for_each(|vertex| *vertex = vertex.normalize());
    }
    let inner = shell
        .faces
        .iter()
        .map(|&face| -shell.normal(face).normalize().dot(shell.corners(face)[0]))
        .fold(1.0, f64::min);
    let centre = centroid(eyes.iter().copied()).unwrap_or_default();
    let radius = 1.05
        * mesh.vertices.iter().chain(eyes).map(|point| point.distance(centre)).fold(0.0, f64::max)
        / inner;
    let first_vertex = mesh.vertices.len() as u32;
    let first_face = mesh.faces.len();
    mesh.vertices.extend(shell.vertices.iter().map(|&vertex| centre + vertex * radius));
    mesh.faces.extend(shell.faces.iter().map(|face| face.map(|corner| first_vertex + corner)));
    mesh.label_from(first_face, Some(crate::proxy::BACKGROUND));
}
