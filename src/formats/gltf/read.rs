//! Every mesh of a glTF's scene, in its place, as one mesh with a part for each node.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use base64::prelude::*;
use glam::{DMat4, Vec3};

use super::schema::{Primitive, Root};
use super::*;
use crate::formats::obj::part_name;
use crate::formats::text::{decode, excerpt};
use crate::formats::{Malformed, file};
use crate::geometry::Mesh;

/// Nodes can repeat a mesh, so a small file can describe any number.
const MOST_CORNERS: usize = 30_000_000;

fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T, Malformed> {
    list.get(index).ok_or_else(|| Malformed(format!("it refers to {what} {index}, which it lacks")))
}

/// The JSON and the binary chunk.
fn chunks(bytes: &[u8]) -> Result<[&[u8]; 2], Malformed> {
    if !bytes.starts_with(MAGIC) {
        return Ok([bytes, &[]]);
    }
    let mut found = [&[][..]; 2];
    let mut rest = bytes.get(12..).unwrap_or_default();
    while let Some((&[a, b, c, d, ref kind @ ..], after)) = rest.split_first_chunk::<8>() {
        let length = u32::from_le_bytes([a, b, c, d]) as usize;
        let (chunk, after) = after.split_at_checked(length).ok_or(Malformed::new("the file is cut off"))?;
        if let Some(slot) = [JSON_CHUNK, BINARY_CHUNK].iter().position(|known| known == kind) {
            found[slot] = chunk;
        }
        rest = after;
    }
    Ok(found)
}

fn load(uri: &str, beside: &Path) -> Result<Vec<u8>, Malformed> {
    if let Some((_, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
        return BASE64_STANDARD.decode(data).map_err(|_| Malformed::new("a buffer's base64 is damaged"));
    }
    let path =
        beside.with_file_name("").join(&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
    if !path.is_file() {
        return Err(Malformed(format!("its buffer `{}` is not beside it", excerpt(uri))));
    }
    file::parse(&path, |bytes| Ok(bytes.to_vec())).map_err(Malformed::new)
}

pub(in crate::formats) fn parse(bytes: &[u8], path: &Path) -> Result<Mesh, Malformed> {
    let [json, binary] = chunks(bytes)?;
    let root: Root = serde_json::from_str(&decode(json))
        .map_err(|error| Malformed(format!("this is not glTF 2.0 ({error})")))?;
    if let Some(name) = root.extensions_required.iter().find(|name| name.contains("mesh")) {
        return Err(Malformed(format!("it needs {}; export it without compression", excerpt(name))));
    }
    let buffers = root
        .buffers
        .iter()
        .map(|buffer| buffer.uri.as_ref().map_or(Ok(binary.into()), |uri| load(uri, path).map(Cow::from)));
    let mut reader = Reader {
        root: &root,
        buffers: buffers.collect::<Result<_, _>>()?,
        mesh: Mesh::default(),
        placed: HashMap::new(),
        corners: 0,
    };

    let mut waiting: Vec<_> = item(&root.scenes, root.scene, "scene")?
        .nodes
        .iter()
        .rev()
        .map(|&node| (node, DMat4::IDENTITY))
        .collect();
    let mut is_visited = vec![false; root.nodes.len()];
    while let Some((index, scene_from_parent)) = waiting.pop() {
        let node = item(&root.nodes, index, "node")?;
        if std::mem::replace(&mut is_visited[index], true) {
            return Err(Malformed(format!("node {index} has two parents")));
        }
        let scene_from_node = scene_from_parent * node.parent_from_node();
        waiting.extend(node.children.iter().rev().map(|&child| (child, scene_from_node)));
        if let Some(shape) = node.mesh.map(|mesh| item(&root.meshes, mesh, "mesh")).transpose()? {
            let first = reader.mesh.faces.len();
            shape.primitives.iter().try_for_each(|primitive| reader.add(primitive, scene_from_node))?;
            reader.mesh.label_from(
                first,
                node.name.as_ref().or(shape.name.as_ref()).map(|name| part_name(name)).as_deref(),
            );
        }
    }
    Ok(reader.mesh)
}

struct Reader<'a> {
    root: &'a Root,
    buffers: Vec<Cow<'a, [u8]>>,
    mesh: Mesh,
    /// The vertices that an accessor became under a transform. Primitives that share both share those.
    placed: HashMap<(usize, [u64; 16]), Vec<u32>>,
    corners: usize,
}

impl Reader<'_> {
    /// An accessor's elements, if its components are of a type for which `size_of` gives their size.
    fn elements<T>(
        &mut self,
        index: usize,
        size_of: fn(u32) -> Option<usize>,
        decode: fn(&[u8]) -> T,
    ) -> Result<Vec<T>, Malformed> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let (view, size) = (accessor
            .buffer_view
            .filter(|_| accessor.sparse.is_none())
            .zip(size_of(accessor.component_type)))
        .ok_or_else(|| Malformed(format!("accessor {index} is sparse or quantized; export it plainly")))?;
        let view = item(&self.root.buffer_views, view, "buffer view")?;
        let bytes = item(&self.buffers, view.buffer, "buffer")?
            .get(view.byte_offset.saturating_add(accessor.byte_offset)..);
        let elements =
            bytes.unwrap_or_default().windows(size).step_by(view.byte_stride.unwrap_or(size).max(size));
        let elements: Vec<T> = elements.take(accessor.count).map(decode).collect();
        self.count(elements.len())?;
        match elements.len() < accessor.count {
            true => Err(Malformed(format!("accessor {index} runs past its buffer"))),
            false => Ok(elements),
        }
    }

    fn count(&mut self, corners: usize) -> Result<(), Malformed> {
        self.corners += corners;
        match self.corners > MOST_CORNERS {
            true => Err(Malformed(format!("it passes the limit of {MOST_CORNERS} corners"))),
            false => Ok(()),
        }
    }

    fn place(&mut self, accessor: usize, scene_from_node: DMat4, welds: bool) -> Result<Vec<u32>, Malformed> {
        let positions: Vec<[u32; 3]> =
            self.elements(accessor, |kind| (kind == FLOAT).then_some(12), bytemuck::pod_read_unaligned)?;
        let mut known = HashMap::new();
        let vertices = &mut self.mesh.vertices;
        let vertex = |bits: [u32; 3]| {
            let position = scene_from_node.transform_point3(Vec3::from(bits.map(f32::from_bits)).as_dvec3());
            let fresh = vertices.len() as u32;
            let index = if welds { *known.entry(bits).or_insert(fresh) } else { fresh };
            vertices.extend((index == fresh).then_some(position));
            position.is_finite().then_some(index).ok_or(Malformed::new("a vertex is not finite"))
        };
        positions.into_iter().map(vertex).collect()
    }

    fn add(&mut self, primitive: &Primitive, scene_from_node: DMat4) -> Result<(), Malformed> {
        let Some(&accessor) = primitive.attributes.get("POSITION") else { return Ok(()) };
        let key = (accessor, scene_from_node.to_cols_array().map(f64::to_bits));
        // Exporters split a vertex wherever its normal or its texture coordinates differ.
        let vertices = self
            .placed
            .remove(&key)
            .map_or_else(|| self.place(accessor, scene_from_node, primitive.attributes.len() > 1), Ok)?;
        let size_of = |kind| {
            [UNSIGNED_BYTE, UNSIGNED_SHORT, UNSIGNED_INT]
                .iter()
                .position(|&known| known == kind)
                .map(|rank| 1 << rank)
        };
        let corners: Vec<u32> = match primitive.indices {
            Some(indices) => (self.elements(indices, size_of, |bytes| {
                bytes.iter().rfold(0, |sum, &byte| sum << 8 | usize::from(byte))
            })?)
            .into_iter()
            .map(|index| item(&vertices, index, "vertex").copied())
            .collect::<Result<_, _>>()?,
            None => self.count(vertices.len()).map(|()| vertices.clone())?,
        };
        self.placed.insert(key, vertices);
        let faces: Vec<[u32; 3]> = match primitive.mode.unwrap_or(TRIANGLES) {
            TRIANGLES => corners.as_chunks().0.to_vec(),
            TRIANGLE_STRIP => (corners.array_windows().enumerate())
                .map(|(i, &[a, b, c])| if i % 2 == 0 { [a, b, c] } else { [a, c, b] })
                .collect(),
            TRIANGLE_FAN => corners.array_windows().skip(1).map(|&[b, c]| [corners[0], b, c]).collect(),
            _ => vec![],
        };
        let is_mirrored = scene_from_node.determinant() < 0.0;
        let sound = faces.into_iter().filter(|[a, b, c]| a != b && b != c && c != a);
        self.mesh.faces.extend(sound.map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }));
        Ok(())
    }
}
