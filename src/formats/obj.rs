//! Wavefront OBJ. Read here because the usual crates renumber vertices and drop those with no face.

use std::io::{self, Write};

use glam::DVec3;

use super::Malformed;
use super::text::{Fields, excerpt, lines, records};
use crate::geometry::Mesh;

/// The group of the faces that are in no part.
const UNNAMED: &str = "default";

/// A name as a part may have it: one that a line of OBJ gives back unchanged.
pub(crate) fn part_name(wanted: &str) -> String {
    let name: String = wanted
        .trim()
        .chars()
        .take(100)
        .map(|c| if c.is_control() || "#\\".contains(c) { '_' } else { c })
        .collect();
    if ["", UNNAMED].contains(&name.trim_end()) { "part".into() } else { name.trim_end().into() }
}

/// A face or a polyline, which may name vertices that come after it.
struct Element<'a> {
    is_line: bool,
    fields: Fields<'a>,
    vertices_before: i64,
    part: Option<&'a str>,
}

/// A backslash continues a line of numbers. At the end of a comment or a name, it is that of a Windows path.
fn with_lines_joined(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    for (_, line) in lines(text) {
        let is_numbers = |start: &&str| {
            !start.contains(['#', ':']) && start.trim_end().ends_with(|c: char| c.is_ascii_digit())
        };
        match line
            .strip_suffix('\\')
            .filter(|start| is_numbers(start) || ["f", "l", "v"].contains(&start.trim()))
        {
            Some(start) => joined.extend([start, " "]),
            None => joined.extend([line, "\n"]),
        }
    }
    joined
}

pub(crate) fn parse(text: &str) -> Result<Mesh, Malformed> {
    let mut mesh = Mesh::default();
    let mut elements = Vec::new();
    let mut part = None;
    let text = with_lines_joined(text);
    for mut fields in records(&text) {
        fields.rest = fields.rest.split('#').next().unwrap_or_default().trim_end();
        match fields.word("a keyword")? {
            "v" | "V" => mesh.vertices.push(fields.vector("a coordinate")?),
            keyword @ ("f" | "F" | "l" | "L") => elements.push(Element {
                is_line: keyword.eq_ignore_ascii_case("l"),
                vertices_before: mesh.vertices.len() as i64,
                fields,
                part,
            }),
            "o" | "O" | "g" | "G" => part = Some(fields.rest).filter(|name| !["", UNNAMED].contains(name)),
            _ => {}
        }
    }
    let count = mesh.vertices.len();
    for Element { is_line, fields, vertices_before, part } in elements {
        let corner = |word: &str| {
            let number = word.split('/').next().and_then(|number| number.parse::<i64>().ok());
            let index = number.map(|number| if number < 0 { vertices_before + number } else { number - 1 });
            index
                .and_then(|index| u32::try_from(index).ok())
                .filter(|&index| (index as usize) < count)
                .ok_or_else(|| {
                    fields
                        .error(format_args!("`{}` is not one of the file's {count} vertices", excerpt(word)))
                })
        };
        let corners = fields.rest.split_whitespace().map(corner).collect::<Result<Vec<_>, _>>()?;
        if is_line {
            mesh.lines.extend(corners.array_windows().filter(|[a, b]| a != b));
            continue;
        }
        if corners.len() < 3 {
            return Err(fields.error("a face needs three corners; the file may be cut off"));
        }
        let first = mesh.faces.len();
        mesh.add_polygon(&corners);
        mesh.label_from(first, part.map(part_name).as_deref());
    }
    Ok(mesh)
}

pub(crate) fn write(out: &mut dyn Write, mesh: &Mesh) -> io::Result<()> {
    mesh.vertices.iter().try_for_each(|DVec3 { x, y, z }| writeln!(out, "v {x} {y} {z}"))?;
    let mut current = None;
    for ([a, b, c], part) in mesh.faces.iter().zip(mesh.labels()) {
        if std::mem::replace(&mut current, part) != part {
            writeln!(out, "o {}", part.map_or(UNNAMED.into(), part_name))?;
        }
        writeln!(out, "f {} {} {}", a + 1, b + 1, c + 1)?;
    }
    mesh.sound_lines().try_for_each(|[a, b]| writeln!(out, "l {} {}", a + 1, b + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_modelers_export() {
        let text = "mtllib gone.mtl\r\no wall\r\n# scan 2\\\r\nv 0 0 0\r\n\
                    v 1 0 0 1 0 0\r\nv 1 1 0\r\nv\t0 1,5 0\r\nvt 0 0\r\n\
                    f -4/1/1 -3//1 \\\r\n 3/1 4 # quad\r\nv 9 9 9\r\n";
        let mesh = parse(text).unwrap();
        assert_eq!((&mesh.faces[..], &mesh.parts["wall"][..]), (&[[0, 1, 2], [0, 2, 3]][..], &[0, 1][..]));
        assert_eq!(mesh.vertices[3..], [DVec3::new(0.0, 1.5, 0.0), DVec3::splat(9.0)]);
    }

    #[test]
    fn names_the_line_of_a_bad_index() {
        let error = parse("v 0 0 0\n\nf 1 2 3").unwrap_err();
        assert_eq!(error.0, "line 3: `2` is not one of the file's 1 vertices");
    }
}
