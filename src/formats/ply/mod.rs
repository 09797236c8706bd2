//! Stanford PLY meshes and clouds, text and binary.
//!
//! Read here because the usual crates keep every property, and a Gaussian splat has some sixty that are of no use to
//! us.

mod header;
mod values;

use std::io::{self, Write};

use glam::DVec3;
use header::{Element, Encoding, Header, Property};
use values::{TextValues, Values};

use super::Malformed;
use super::bytes::Bytes;
use super::text::{Fields, decode, records};
use crate::geometry::Mesh;

const LONGEST_HEADER: usize = 1 << 20;

pub(super) fn parse(bytes: &[u8]) -> Result<Mesh, Malformed> {
    let start = &bytes[..bytes.len().min(LONGEST_HEADER)];
    let header = Header::read(&mut records(&decode(start)))?;
    if let Some(Element { name, count, .. }) =
        header.elements.iter().find(|element| element.count > bytes.len())
    {
        return Err(Malformed(format!("a count of {count} for `{name}` is larger than the file")));
    }
    if header.encoding == Encoding::Text {
        let text = decode(bytes);
        let mut later = records(&text);
        Header::read(&mut later)?;
        return read_mesh(&header, &mut TextValues { line: Fields { line: 1, rest: "" }, later });
    }
    let data = &bytes[end_of_header(start).ok_or(Malformed::new("the data is cut off"))?..];
    let values =
        if header.encoding == Encoding::BigEndian { Bytes::big_endian } else { Bytes::little_endian };
    read_mesh(&header, &mut values(data))
}

/// The data may begin with any byte, so the first line shows how lines end.
fn end_of_header(bytes: &[u8]) -> Option<usize> {
    let is_break = |byte: &u8| b"\r\n".contains(byte);
    let after_first = &bytes[bytes.iter().position(is_break)?..];
    let mut end = 0;
    let mut lines = bytes.split_inclusive(is_break).inspect(|line| end += line.len());
    lines.find(|line| line.trim_ascii().eq_ignore_ascii_case(b"end_header"))?;
    Some(end + usize::from(after_first.starts_with(b"\r\n") && bytes[end - 1..].starts_with(b"\r\n")))
}

fn read_mesh(header: &Header, values: &mut impl Values) -> Result<Mesh, Malformed> {
    let mut mesh = Mesh::default();
    let mut polygons = Vec::new();
    for element in
        header.elements.iter().filter(|element| element.count > 0 && !element.properties.is_empty())
    {
        match element.name.as_str() {
            "vertex" => mesh.vertices = read_vertices(element, values)?,
            "face" | "tristrips" => polygons.push((element, read_corners(element, values)?)),
            _ => (0..element.count).try_for_each(|_| {
                values.begin_item()?;
                element.properties.iter().try_for_each(|property| skip(property, values))
            })?,
        }
    }
    let count = mesh.vertices.len();
    for (element, corners) in polygons {
        reserve(&mut mesh.faces, if element.name == "face" { element.count } else { corners.len() })?;
        for (index, polygon) in corners.split(|&corner| corner == BREAK).enumerate() {
            if polygon.iter().any(|&corner| corner as usize >= count) {
                return Err(Malformed(format!("face {index} is not made of the file's {count} vertices")));
            }
            if element.name == "face" {
                mesh.add_polygon(polygon);
            } else {
                let triangles = polygon.array_windows().enumerate();
                let wound =
                    triangles.map(|(place, &[a, b, c])| if place % 2 == 0 { [a, b, c] } else { [b, a, c] });
                mesh.faces.extend(wound.filter(|[a, b, c]| a != b && b != c && a != c));
            }
        }
    }
    Ok(mesh)
}

fn reserve<T>(list: &mut Vec<T>, more: usize) -> Result<(), Malformed> {
    list.try_reserve(more).map_err(|_| Malformed::new("there is too little memory for it"))
}

fn length_of(property: &Property, values: &mut impl Values) -> Result<usize, Malformed> {
    property.count.map_or(Ok(1), |kind| values.number(kind).map(|count| count as usize))
}

fn skip(property: &Property, values: &mut impl Values) -> Result<(), Malformed> {
    (0..length_of(property, values)?).try_for_each(|_| values.skip(property.kind))
}

fn read_vertices(element: &Element, values: &mut impl Values) -> Result<Vec<DVec3>, Malformed> {
    let axis_of = |property: &Property| {
        ["x", "y", "z"].iter().position(|axis| property.name == *axis && property.count.is_none())
    };
    let axes: Vec<Option<usize>> = element.properties.iter().map(axis_of).collect();
    let mut vertices = Vec::new();
    reserve(&mut vertices, element.count)?;
    for index in 0..element.count {
        let mut position = DVec3::ZERO;
        values.begin_item()?;
        for (property, axis) in element.properties.iter().zip(&axes) {
            match *axis {
                Some(axis) => position[axis] = values.number(property.kind)?,
                None => skip(property, values)?,
            }
        }
        if !position.is_finite() {
            return Err(Malformed(format!("vertex {index} lacks a finite x, y and z")));
        }
        vertices.push(position);
    }
    if !(0..3).all(|axis| axes.contains(&Some(axis))) {
        return Err(Malformed::new(
            "its vertices have no x, y and z; if it is a compressed splat, export it uncompressed",
        ));
    }
    Ok(vertices)
}

/// Ends a polygon or a strip.
const BREAK: u32 = u32::MAX;

/// The corners of all polygons or strips. They may come before their vertices, so they are not yet checked.
fn read_corners(element: &Element, values: &mut impl Values) -> Result<Vec<u32>, Malformed> {
    let is_corners =
        |property: &Property| ["vertex_indices", "vertex_index"].contains(&property.name.as_str());
    if !element.properties.iter().any(is_corners) {
        return Err(Malformed::new("its faces have no `vertex_indices`"));
    }
    let mut corners = Vec::new();
    for _ in 0..element.count {
        values.begin_item()?;
        for property in &element.properties {
            if !is_corners(property) {
                skip(property, values)?;
                continue;
            }
            for _ in 0..length_of(property, values)? {
                reserve(&mut corners, 2)?;
                corners.push(match values.number(property.kind)? {
                    -1.0 if element.name == "tristrips" => BREAK,
                    index if index >= 0.0 && index.fract() == 0.0 => (index as u32).min(BREAK - 1),
                    _ => BREAK - 1,
                });
            }
            corners.push(BREAK);
        }
    }
    Ok(corners)
}

pub(super) fn write(out: &mut dyn Write, mesh: &Mesh) -> io::Result<()> {
    writeln!(out, "ply\nformat ascii 1.0\nelement vertex {}", mesh.vertices.len())?;
    writeln!(out, "property double x\nproperty double y\nproperty double z")?;
    writeln!(out, "element face {}\nproperty list uchar int vertex_indices\nend_header", mesh.faces.len())?;
    mesh.vertices.iter().try_for_each(|DVec3 { x, y, z }| writeln!(out, "{x} {y} {z}"))?;
    mesh.faces.iter().try_for_each(|[a, b, c]| writeln!(out, "3 {a} {b} {c}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.5]];

    fn header(format: &str, faces: &str) -> Vec<u8> {
        let elements = format!(
            "element vertex 4\nproperty float nx\nproperty float x\nproperty float y\nproperty float z\n\
             element {faces}\nproperty list int int vertex_indices\nproperty uchar flags\nend_header\n"
        );
        [
            format!("ply\nformat {format} 1.0\n").as_bytes(),
            b"comment \xe9t\xe9 end_header\n",
            elements.as_bytes(),
        ]
        .concat()
    }

    #[test]
    fn what_is_not_used_changes_nothing_however_lines_end() {
        let expected = Mesh::new(
            SQUARE.map(|[x, y, z]| DVec3::new(x.into(), y.into(), z.into())).into(),
            vec![[0, 1, 2], [2, 1, 3]],
        );
        let vertices = "nan 0 0 0\n-1.#IND 1 0 0\n\n0 0 1 0\ninf 1 1 0,5\n";
        let mut binary: Vec<u8> =
            SQUARE.iter().flat_map(|&[x, y, z]| [f32::NAN, x, y, z]).flat_map(f32::to_be_bytes).collect();
        binary.extend([5, 0, 1, 2, 3, -1].into_iter().flat_map(i32::to_be_bytes).chain([7]));
        for ending in ["\n", "\r\n", "\r"] {
            let saved =
                |text: Vec<u8>| text.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(ending.as_bytes());
            for file in [
                saved([&header("ascii", "face 2"), vertices.as_bytes(), b"3 0 1 2 0\n3 2 1 3 0\n"].concat()),
                saved([&header("ascii", "tristrips 1"), vertices.as_bytes(), b"5 0 1 2 3 -1 0\n"].concat()),
                [saved(header("binary_big_endian", "tristrips 1")), binary.clone()].concat(),
            ] {
                assert_eq!(parse(&file), Ok(expected.clone()), "{}", String::from_utf8_lossy(&file));
                assert!(parse(&file[..file.len() - 6]).is_err());
            }
        }
    }
}
