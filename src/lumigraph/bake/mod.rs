//! One texture for the proxy, which looks the same from everywhere.
//!
//! Every texel is a blend whose weights depend on its place in the scene alone, so no seam shows between faces.

mod layout;

use std::path::Path;

use glam::{DVec3, UVec2, Vec3, Vec4};
use image::imageops::interpolate_bilinear;
use image::{Rgb, RgbImage};
use layout::{Chart, lay_out};
use rayon::prelude::*;

use super::exposure::{exposures, landmarks};
use super::visibility::{Obstructions, ViewVisibility};
use super::{Error, Scene};
use crate::capture::thumbnail;
use crate::formats::{self, file, gltf};
use crate::geometry::{Grid, Mesh, cells_of};
use crate::progress::{Progress, steps};
use crate::proxy::BACKGROUND;

const MOST_PHOTOS: usize = 48;

/// Writes a `.glb` of the faces that photos show, without the background, and returns them and the texture's size.
pub(crate) fn bake(scene: Scene, path: &Path, side: u32, progress: Progress) -> Result<(Mesh, UVec2), Error> {
    let Scene { capture, proxy, .. } = scene.checked(1)?;
    formats::Output::File(&["glb"]).check(path)?;
    let views = capture.spread(0..capture.views.len(), MOST_PHOTOS);
    let unit = capture.subject().1;
    let visibility_of = |&view: &usize| {
        ViewVisibility::new(capture.views[view].camera, proxy, 768).with_detail(
            capture,
            view,
            Obstructions::All,
        )
    };
    let visibilities = views.par_iter().map(visibility_of).collect::<Result<Vec<_>, _>>()?;
    let mut densities = vec![0.0f64; proxy.faces.len()];
    for visibility in &visibilities {
        let mut is_shown: Vec<bool> = proxy
            .faces
            .iter()
            .map(|&face| visibility.project_visible(middle(proxy, face)).is_some())
            .collect();
        visibility.faces().for_each(|face| is_shown[face] = true);
        for face in (0..proxy.faces.len()).filter(|&face| is_shown[face]) {
            let distance =
                visibility.camera.centre().distance(middle(proxy, proxy.faces[face])).max(0.5 * unit);
            densities[face] = densities[face].max(visibility.camera.lens.focal.x / distance);
        }
    }
    proxy.parts.get(BACKGROUND).into_iter().flatten().for_each(|&face| densities[face as usize] = 0.0);
    let mesh = Some(proxy.with_faces(|face| densities[face] > 0.0))
        .filter(|mesh| !mesh.faces.is_empty())
        .ok_or(Error::NothingToScore)?;
    densities.retain(|&density| density > 0.0);
    let too_many = || {
        formats::Error::content(
            path,
            format!("{} faces do not fit a texture of {side} pixels; ask for a larger one", mesh.faces.len()),
        )
    };
    let (charts, size) = lay_out(&mesh, &densities, side).ok_or_else(too_many)?;

    let photo = |view: usize| capture.photo(view, capture.views[view].camera.lens.size);
    let thumbnails = views
        .par_iter()
        .map(|&view| photo(view).map(|photo| thumbnail(&photo)))
        .collect::<Result<Vec<_>, _>>()?;
    let cameras = visibilities.iter().map(|visibility| &visibility.camera);
    let exposures =
        exposures(&cameras.zip(&thumbnails).collect::<Vec<_>>(), &landmarks(capture, proxy), unit);
    let mut normals = vec![DVec3::ZERO; mesh.vertices.len()];
    let mut sums: Vec<_> = charts.iter().map(|chart| Grid::from_fn(chart.size, |_| Vec4::ZERO)).collect();
    mesh.faces
        .iter()
        .for_each(|&face| face.iter().for_each(|&corner| normals[corner as usize] += mesh.normal(face)));
    let step = steps(progress, "Baking", views.len());
    for (rank, (visibility, exposure)) in visibilities.iter().zip(exposures).enumerate() {
        let photo = photo(views[rank])?;
        let gain = (-exposure / 2.4).exp();
        // An average of photos that are alike would be blurred, so the first, which are far apart, are favoured.
        let score = |point: DVec3, normal: DVec3| {
            let (toward, distance) = (visibility.camera.centre() - point).normalize_and_length();
            ((0.1 + toward.dot(normal).abs()) * unit / distance.max(0.5 * unit)).powi(8) as f32
                / (rank as f32 + 2.0).powi(4)
        };
        sums.par_iter_mut().zip(&charts).zip(&mesh.faces).for_each(|((sums, chart), &face)| {
            let corners = mesh.corners(face);
            let normals = face.map(|corner| normals[corner as usize].normalize_or_zero());
            for (texel, shares) in
                cells_of(chart.size).filter_map(|texel| Some((texel, chart.shares(texel)?)))
            {
                let [point, normal] =
                    [corners, normals].map(|[a, b, c]| a * shares.x + b * shares.y + c * shares.z);
                let score = score(point, normal.normalize_or_zero());
                if score > 0.01 * sums[texel].w
                    && let Some((pixel, clarity)) = visibility.project_visible(point)
                    && let Some(colour) =
                        interpolate_bilinear(&photo, pixel.x as f32 - 0.5, pixel.y as f32 - 0.5)
                    && colour[3] > 250
                {
                    sums[texel] += ((Vec4::from(colour.0.map(f32::from)).truncate() + 14.0) * gain - 14.0)
                        .extend(1.0)
                        * (score * clarity * clarity);
                }
            }
        });
        step();
    }

    let places = charts.iter().flat_map(|chart| {
        chart.places.map(|place| ((place + chart.corner.as_dvec2()) / size.as_dvec2()).as_vec2())
    });
    let document = gltf::Document::textured(
        &mesh,
        &places.collect::<Vec<_>>(),
        &paint(&charts, &sums, size),
        capture.up,
    );
    file::replace(path, |out| document?.write_binary(out))?;
    Ok((mesh, size))
}

fn middle(mesh: &Mesh, face: [u32; 3]) -> DVec3 {
    mesh.corners(face).iter().sum::<DVec3>() / 3.0
}

/// What no photo shows gets the mean colour of its face or, failing that, of all.
fn paint(charts: &[Chart], sums: &[Grid<Vec4>], size: UVec2) -> RgbImage {
    let colour = |sum: &Vec4| (sum.w > 0.0).then(|| sum.truncate() / sum.w);
    let total = |sums: &Grid<Vec4>| {
        sums.cells.iter().filter_map(colour).map(|colour| colour.extend(1.0)).sum::<Vec4>()
    };
    let overall = colour(&sums.iter().map(total).sum()).unwrap_or_default();
    let rgb = |colour: Vec3| Rgb(colour.round().as_u8vec3().into());
    let mut texture = RgbImage::from_pixel(size.x, size.y, rgb(overall));
    for (chart, sums) in charts.iter().zip(sums) {
        let mean = colour(&total(sums)).unwrap_or(overall);
        cells_of(chart.size).for_each(|texel| {
            texture[(chart.corner + texel).into()] = rgb(colour(&sums[texel]).unwrap_or(mean))
        });
    }
    texture
}
