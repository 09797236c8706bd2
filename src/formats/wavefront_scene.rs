//! A scene as an OBJ file, with its materials and textures in files beside it.

use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use glam::{DVec3, Vec2, Vec3};
use image::{ImageFormat, RgbImage};
use indexmap::IndexSet;

use super::Error;
use super::file::{self, Fill};
use super::obj::part_name;
use super::scene::{Corner, Material, SceneFile};
use crate::geometry::{linear_light, srgb_level};

/// A material's texture, as a PNG file.
struct Texture {
    name: String,
    bytes: Vec<u8>,
}

/// Returns the files that were written.
pub(super) fn write(path: &Path, scene: &SceneFile) -> Result<Vec<PathBuf>, Error> {
    let stem = one_word(file::stem(&file::own_name(path)));
    let library = format!("{stem}.mtl");
    // The number keeps apart names that differ only in what `one_word` takes away.
    let name_of = |(index, material): (usize, &Material)| match material.is_baked {
        true => one_word(&material.name),
        false => format!("{}-{index}", one_word(&material.name)),
    };
    let names: Vec<String> = scene.materials.iter().enumerate().map(name_of).collect();
    let texture_of = |(material, name): (&Material, &String)| {
        let Some(picture) = &material.texture else { return Ok(None) };
        let mut bytes = Cursor::new(Vec::new());
        tinted(picture, material.colour).write_to(&mut bytes, ImageFormat::Png).map_err(io::Error::other)?;
        Ok(Some(Texture { name: format!("{stem}-{name}.png"), bytes: bytes.into_inner() }))
    };
    let textures: io::Result<Vec<_>> = scene.materials.iter().zip(&names).map(texture_of).collect();
    let textures = textures.map_err(Error::writing(path))?;

    let write_faces = |out: &mut dyn Write| write_parts(out, scene, &library, &names);
    let write_library = |out: &mut dyn Write| {
        for ((material, name), texture) in scene.materials.iter().zip(&names).zip(&textures) {
            let Vec3 { x, y, z } = if texture.is_some() { Vec3::ONE } else { material.colour };
            writeln!(out, "newmtl {name}\nKd {x} {y} {z}\nKs 0 0 0\nillum 1")?;
            texture.iter().try_for_each(|texture| writeln!(out, "map_Kd {}", texture.name))?;
        }
        Ok(())
    };
    let pictures: Vec<_> = textures
        .iter()
        .flatten()
        .map(|texture| {
            (path.with_file_name(&texture.name), |out: &mut dyn Write| out.write_all(&texture.bytes))
        })
        .collect();
    let mut files: Vec<(PathBuf, Fill)> =
        vec![(path.into(), &write_faces), (path.with_file_name(&library), &write_library)];
    files.extend(pictures.iter().map(|(path, fill)| (path.clone(), fill as Fill)));
    file::replace_together(&files)?;
    Ok(files.into_iter().map(|(path, _)| path).collect())
}

/// Readers disagree about a name with spaces or signs in it.
fn one_word(name: &str) -> String {
    name.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_")
}

/// Most readers ignore a material's colour where it has a texture.
fn tinted(picture: &RgbImage, colour: Vec3) -> RgbImage {
    let table_for = |factor: f32| -> Vec<u8> {
        (0..=255).map(|level| srgb_level(linear_light(level) * factor)).collect()
    };
    let table = colour.to_array().map(table_for);
    let mut tinted = picture.clone();
    tinted
        .iter_mut()
        .zip(table.iter().cycle())
        .for_each(|(level, table)| *level = table[usize::from(*level)]);
    tinted
}

fn write_parts(
    out: &mut dyn Write,
    scene: &SceneFile,
    library: &str,
    materials: &[String],
) -> io::Result<()> {
    writeln!(out, "mtllib {library}")?;
    let mut positions = IndexSet::new();
    let mut places = IndexSet::new();
    let mut normals = IndexSet::new();
    // Each value is written when it is first met, and is counted from 1.
    let mut indices_of = |corner: &Corner, out: &mut dyn Write| {
        let (position, is_new) = positions.insert_full(corner.position.to_array().map(f64::to_bits));
        if is_new {
            let DVec3 { x, y, z } = corner.position;
            writeln!(out, "v {x} {y} {z}")?;
        }
        let (place, is_new) = places.insert_full(corner.place.to_array().map(f32::to_bits));
        if is_new {
            let Vec2 { x, y } = corner.place;
            writeln!(out, "vt {x} {}", 1.0 - y)?;
        }
        let (normal, is_new) = normals.insert_full(corner.normal.to_array().map(f32::to_bits));
        if is_new {
            let Vec3 { x, y, z } = corner.normal;
            writeln!(out, "vn {x:.5} {y:.5} {z:.5}")?;
        }
        io::Result::Ok(format!("{}/{}/{}", position + 1, place + 1, normal + 1))
    };
    for part in &scene.parts {
        writeln!(out, "o {}", part_name(&part.name))?;
        let corners = part.faces.as_flattened().iter().map(|corner| indices_of(corner, out));
        let corners = corners.collect::<io::Result<Vec<String>>>()?;
        writeln!(out, "usemtl {}", materials[part.material])?;
        corners.chunks(3).try_for_each(|face| writeln!(out, "f {}", face.join(" ")))?;
    }
    Ok(())
}
