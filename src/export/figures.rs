//! The painted parts, as plain solids with their colours.

use glam::{DVec3, Vec3};
use image::DynamicImage;

use super::creases::Creases;
use super::exported_from_scene;
use super::textured::has_no_area;
use crate::formats::scene::{Corner, Material, Part, SceneFile};
use crate::formats::{Error, Remarks};
use crate::geometry::linear_light;
use crate::impossible::paint_texture;
use crate::project::Project;
use crate::proxy::Paint;

pub(super) fn add_figures(
    file: &mut SceneFile,
    project: &Project,
    remarks: &mut Remarks,
) -> Result<(), Error> {
    let exported_from_scene = exported_from_scene(project);
    let labels = project.proxy.labels();
    let first_material = file.materials.len();
    let mut paints: Vec<&Paint> = Vec::new();
    for (figure, object) in &project.figures.objects {
        for (name, paint) in &object.parts {
            let is_own = |face: usize| labels[face] == Some(name) && !has_no_area(&project.proxy, face);
            let mesh = project.proxy.with_faces(is_own).welded();
            let Some(&origin) = mesh.vertices.first() else { continue };
            if !paints.contains(&paint) {
                paints.push(paint);
                file.materials.push(material_of(name, paint, project)?);
            }
            let normals = Creases::of_modeled(&mesh).corner_normals(&mesh);
            let corners_of = |(&face, normals): (&[u32; 3], &[DVec3; 3])| {
                let facing = mesh.normal(face).normalize();
                let positions = mesh.corners(face);
                [0, 1, 2].map(|corner| Corner {
                    position: exported_from_scene * positions[corner],
                    normal: (exported_from_scene.rotation * normals[corner]).as_vec3(),
                    place: paint.place_of(positions[corner] - origin, facing, project.capture.up),
                })
            };
            file.parts.push(Part {
                name: name.clone(),
                figure: Some(figure.clone()),
                material: first_material + paints.iter().take_while(|&&known| known != paint).count(),
                faces: mesh.faces.iter().zip(&normals).map(corners_of).collect(),
            });
        }
    }
    if !project.figures.objects.is_empty() {
        remarks.note(
            "figures are written as the solids that they are, without their anchors, cuts, bends, copycat shadows, \
             lights and ground; `vergence render` draws those",
        );
    }
    Ok(())
}

fn material_of(name: &str, paint: &Paint, project: &Project) -> Result<Material, Error> {
    let folder = project.capture.texture_folder();
    let texture = paint.texture.as_ref().map(|texture| paint_texture(texture, &folder)).transpose()?;
    Ok(Material {
        name: name.into(),
        colour: Vec3::from(paint.colour.0.map(linear_light)),
        texture: texture.map(|picture| DynamicImage::from(picture).into_rgb8()),
        is_baked: false,
    })
}
