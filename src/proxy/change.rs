//! The few operations that every edit is made of. Applying one returns its inverse, so no tool needs its own.

use glam::DVec3;

use crate::geometry::Mesh;

/// Insertions and removals list their indices in ascending order, as they stand in the longer of the two lists.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Change {
    MoveVertices(Vec<(u32, DVec3)>),
    InsertVertices(Vec<(u32, DVec3)>),
    /// No face may use them.
    RemoveVertices(Vec<u32>),
    InsertFaces(Vec<(u32, [u32; 3])>),
    RemoveFaces(Vec<u32>),
}

impl Change {
    pub fn is_empty(&self) -> bool {
        match self {
            Self::MoveVertices(vertices) | Self::InsertVertices(vertices) => vertices.is_empty(),
            Self::RemoveVertices(indices) | Self::RemoveFaces(indices) => indices.is_empty(),
            Self::InsertFaces(faces) => faces.is_empty(),
        }
    }

    pub fn apply(self, mesh: &mut Mesh) -> Self {
        match self {
            Self::MoveVertices(mut places) => {
                for (vertex, place) in &mut places {
                    std::mem::swap(&mut mesh.vertices[*vertex as usize], place);
                }
                Self::MoveVertices(places)
            }
            Self::InsertVertices(vertices) => {
                let inserted = insert(&mut mesh.vertices, vertices);
                let new_index: Vec<u32> = (0..mesh.vertices.len() as u32)
                    .filter(|vertex| inserted.binary_search(vertex).is_err())
                    .collect();
                mesh.faces
                    .as_flattened_mut()
                    .iter_mut()
                    .for_each(|vertex| *vertex = new_index[*vertex as usize]);
                Self::RemoveVertices(inserted)
            }
            Self::RemoveVertices(indices) => {
                for vertex in mesh.faces.as_flattened_mut() {
                    *vertex -= indices.partition_point(|removed| removed < vertex) as u32;
                }
                Self::InsertVertices(remove(&mut mesh.vertices, &indices))
            }
            Self::InsertFaces(faces) => Self::RemoveFaces(insert(&mut mesh.faces, faces)),
            Self::RemoveFaces(indices) => Self::InsertFaces(remove(&mut mesh.faces, &indices)),
        }
    }
}

fn insert<T>(list: &mut Vec<T>, items: Vec<(u32, T)>) -> Vec<u32> {
    let mut tail = list.split_off(items.first().map_or(list.len(), |&(index, _)| index as usize)).into_iter();
    let mut indices = Vec::with_capacity(items.len());
    for (index, item) in items {
        list.extend(tail.by_ref().take(index as usize - list.len()));
        list.push(item);
        indices.push(index);
    }
    list.extend(tail);
    indices
}

fn remove<T: Copy>(list: &mut Vec<T>, indices: &[u32]) -> Vec<(u32, T)> {
    let removed = indices.iter().map(|&index| (index, list[index as usize])).collect();
    let (mut doomed, mut index) = (indices.iter().peekable(), 0..);
    list.retain(|_| {
        let here = index.next();
        doomed.next_if(|&&next| Some(next) == here).is_none()
    });
    removed
}
