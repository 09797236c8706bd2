//! Stanford PLY meshes, text and binary.

use std::io::{self, Write};

use glam::DVec3;
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{DefaultElement, Property};

use super::Malformed;
use crate::geometry::Mesh;

fn number(property: &Property) -> Option<f64> {
    Some(match *property {
        Property::Char(v) => v.into(),
        Property::UChar(v) => v.into(),
        Property::Short(v) => v.into(),
        Property::UShort(v) => v.into(),
        Property::Int(v) => v.into(),
        Property::UInt(v) => v.into(),
        Property::Float(v) => v.into(),
        Property::Double(v) => v,
        _ => return None,
    })
}

fn indices(property: &Property) -> Option<Vec<u32>> {
    fn widen<T: Copy + TryInto<u32>>(list: &[T]) -> Option<Vec<u32>> {
        list.iter().map(|&index| index.try_into().ok()).collect()
    }
    match property {
        Property::ListChar(list) => widen(list),
        Property::ListUChar(list) => widen(list),
        Property::ListShort(list) => widen(list),
        Property::ListUShort(list) => widen(list),
        Property::ListInt(list) => widen(list),
        Property::ListUInt(list) => widen(list),
        _ => None,
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<Mesh, Malformed> {
    let parser = Parser::<DefaultElement>::new();
    let mut reader = Reader::new(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    let explain = |what: &str, error: &dyn std::fmt::Display| {
        Malformed(format!("{what} ({})", error.to_string().lines().next().unwrap_or_default()))
    };
    let header =
        parser.read_header(&mut reader).map_err(|error| explain("this is not a PLY header", &error))?;
    if let Some(element) = header.elements.values().find(|element| element.count > bytes.len()) {
        return Err(Malformed(format!(
            "a count of {} for `{}` is larger than the file",
            element.count, element.name
        )));
    }
    let payload = parser
        .read_payload(&mut reader, &header)
        .map_err(|error| explain("the data is cut off or damaged", &error))?;
    let elements = |name: &str| payload.get(name).into_iter().flatten().enumerate();

    let mut mesh = Mesh::default();
    for (i, vertex) in elements("vertex") {
        let position =
            DVec3::from(["x", "y", "z"].map(|axis| vertex.get(axis).and_then(number).unwrap_or(f64::NAN)));
        if !position.is_finite() {
            return Err(Malformed(format!("vertex {i} lacks a finite x, y and z")));
        }
        mesh.vertices.push(position);
    }
    let count = mesh.vertices.len();
    for (i, face) in elements("face") {
        let corners = face.get("vertex_indices").or_else(|| face.get("vertex_index")).and_then(indices);
        let corners = corners.filter(|corners| corners.iter().all(|&corner| (corner as usize) < count));
        mesh.add_polygon(
            &corners
                .ok_or_else(|| Malformed(format!("face {i} is not made of the file's {count} vertices")))?,
        );
    }
    Ok(mesh)
}

pub(super) fn write(out: &mut dyn Write, mesh: &Mesh) -> io::Result<()> {
    writeln!(out, "ply\nformat ascii 1.0\nelement vertex {}", mesh.vertices.len())?;
    writeln!(out, "property double x\nproperty double y\nproperty double z")?;
    writeln!(out, "element face {}\nproperty list uchar int vertex_indices\nend_header", mesh.faces.len())?;
    mesh.vertices.iter().try_for_each(|DVec3 { x, y, z }| writeln!(out, "{x} {y} {z}"))?;
    mesh.faces.iter().try_for_each(|[a, b, c]| writeln!(out, "3 {a} {b} {c}"))
}
