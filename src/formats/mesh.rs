//! Mesh files, chosen by extension.

use std::path::Path;

use super::{Error, file, gltf, obj, ply};
use crate::geometry::Mesh;

fn unknown_kind(path: &Path) -> Error {
    Error::content(path, "a mesh file's name must end in .obj, .ply, .glb or .gltf")
}

/// Reads an OBJ, PLY or glTF file. Polygons become triangles; vertices keep their order, used or not.
pub fn read_mesh(path: &Path) -> Result<Mesh, Error> {
    let mesh = match file::extension(path).as_str() {
        "obj" => file::parse_text(path, obj::parse)?,
        "ply" => file::parse(path, ply::parse)?,
        "glb" | "gltf" => file::parse(path, |bytes| gltf::parse(bytes, path))?,
        _ => return Err(unknown_kind(path)),
    };
    if mesh.vertices.is_empty() {
        return Err(Error::content(path, "it holds no vertices"));
    }
    Ok(mesh)
}

/// Writes an OBJ, PLY or glTF file atomically. Only glTF loses precision, and only PLY the parts. Only OBJ
/// keeps curves.
pub fn write_mesh(path: &Path, mesh: &Mesh) -> Result<(), Error> {
    match file::extension(path).as_str() {
        "obj" => file::replace(path, |out| obj::write(out, mesh)),
        "ply" => file::replace(path, |out| ply::write(out, mesh)),
        "glb" => file::replace(path, |out| gltf::Document::of(mesh).write_binary(out)),
        "gltf" => file::replace(path, |out| gltf::Document::of(mesh).write_text(out)),
        _ => Err(unknown_kind(path)),
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, seeded};

    fn meshes() -> impl Strategy<Value = Mesh> {
        let vertices = prop::collection::vec(prop::array::uniform3(-1e7..1e7).prop_map(DVec3::from), 6..12);
        let face = prop::sample::subsequence(vec![0, 1, 2, 3, 4, 5], 3).prop_map(|f| [f[1], f[0], f[2]]);
        (vertices, prop::collection::vec(face, 0..8)).prop_map(|(vertices, faces)| Mesh::new(vertices, faces))
    }

    proptest! {
            #![proptest_config(seeded())]

            #[test]
            fn meshes_come_back_exactly_and_damage_never_yields_a_bad_index(mesh in meshes(), seed: u64) {
    let mut as_obj = Vec::new();
    let mut as_ply = Vec::new();
                obj::write(&mut as_obj, &mesh)?;
                ply::write(&mut as_ply, &mesh)?;
                prop_assert_eq!(&obj::parse(str::from_utf8(&as_obj)?)?, &mesh);
                prop_assert_eq!(&ply::parse(&as_ply)?, &mesh);
                let mut as_gltf = Vec::new();
                gltf::Document::of(&mesh).write_binary(&mut as_gltf)?;
                let rounded = gltf::parse(&as_gltf, Path::new(""))?;
                prop_assert!(rounded.faces == mesh.faces && rounded.vertices.len() == mesh.vertices.len());
                prop_assert!(rounded.vertices.iter().zip(&mesh.vertices).all(|(a, b)| a.distance(*b) < 2.0));
                let reread = [
                    gltf::parse(&damaged(&as_gltf, seed), Path::new("")),
                    obj::parse(&String::from_utf8_lossy(&damaged(&as_obj, seed))),
                    ply::parse(&damaged(&as_ply, seed))
                ];
                for mesh in reread.into_iter().flatten() {
                    prop_assert!(mesh.faces.as_flattened().iter().all(|&v| mesh.vertices[v as usize].is_finite()));
                }
            }
        }
}
