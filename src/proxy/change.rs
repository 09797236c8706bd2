//! The few operations that every edit is made of. Applying one returns its inverse, so no tool needs its own.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Figures, Proxy, WorkingFrame};
use crate::formats::masks::PhotoEdit;
use crate::geometry::{CameraPath, Mesh};

/// Insertions and removals list their indices in ascending order, as they stand in the longer of the two lists.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Change {
    MoveVertices(Vec<(u32, DVec3)>),
    InsertVertices(Vec<(u32, DVec3)>),
    /// No face or line may use them.
    RemoveVertices(Vec<u32>),
    SetFaces(Vec<(u32, [u32; 3])>),
    InsertFaces(Vec<(u32, [u32; 3])>),
    /// No part may hold them.
    RemoveFaces(Vec<u32>),
    /// The faces must be in no part.
    JoinPart(String, Vec<u32>),
    LeavePart(String, Vec<u32>),
    SetLines(Vec<[u32; 2]>),
    SetFigures(Box<Figures>),
    SetFrame(WorkingFrame),
    /// By the name of its view.
    EditPhoto(String, PhotoEdit),
    /// By its name. With nothing, it is removed.
    SetPath(String, Option<CameraPath>),
    /// Makes the unit so many times longer. The coordinates in memory stay; those on disk are multiplied.
    Rescale {
        factor: f64,
        is_metric: bool,
    },
}

impl Change {
    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::MoveVertices(vertices) | Self::InsertVertices(vertices) => vertices.is_empty(),
            Self::SetFaces(faces) | Self::InsertFaces(faces) => faces.is_empty(),
            Self::RemoveVertices(indices)
            | Self::RemoveFaces(indices)
            | Self::JoinPart(_, indices)
            | Self::LeavePart(_, indices) => indices.is_empty(),
            Self::SetLines(_)
            | Self::SetFigures(_)
            | Self::SetFrame(_)
            | Self::EditPhoto(..)
            | Self::SetPath(..)
            | Self::Rescale { .. } => false,
        }
    }

    pub(super) fn scale(&mut self, factor: f64) {
        match self {
            Self::MoveVertices(vertices) | Self::InsertVertices(vertices) => {
                vertices.iter_mut().for_each(|(_, position)| *position *= factor)
            }
            Self::SetFigures(figures) => figures.scale(factor),
            Self::SetFrame(frame) => frame.scale(factor),
            Self::SetPath(_, Some(path)) => path.scale(factor),
            _ => {}
        }
    }

    /// Whether it would leave the mesh sound. One that was read from a file might not.
    pub(super) fn fits(&self, mesh: &Mesh) -> bool {
        fn ascend(mut indices: impl Iterator<Item = u32> + Clone, count: usize) -> bool {
            indices.clone().is_sorted_by(|a, b| a < b) && indices.all(|index| (index as usize) < count)
        }
        let vertices = mesh.vertices.len();
        let faces = mesh.faces.len();
        let are_faces = |new: &[(u32, [u32; 3])]| {
            new.iter().flat_map(|(_, face)| face).all(|&corner| (corner as usize) < vertices)
        };
        let are_free =
            |free: &[u32]| mesh.parts.values().flatten().all(|face| free.binary_search(face).is_err());
        match self {
            Self::MoveVertices(places) => places.iter().all(|&(vertex, _)| (vertex as usize) < vertices),
            Self::InsertVertices(new) => ascend(new.iter().map(|new| new.0), vertices + new.len()),
            Self::RemoveVertices(old) => {
                let mut used = mesh.faces.as_flattened().iter().chain(mesh.lines.as_flattened());
                ascend(old.iter().copied(), vertices) && used.all(|vertex| old.binary_search(vertex).is_err())
            }
            Self::SetFaces(new) => ascend(new.iter().map(|new| new.0), faces) && are_faces(new),
            Self::InsertFaces(new) => {
                ascend(new.iter().map(|new| new.0), faces + new.len()) && are_faces(new)
            }
            Self::RemoveFaces(old) | Self::JoinPart(_, old) => {
                ascend(old.iter().copied(), faces) && are_free(old)
            }
            Self::SetLines(lines) => lines.as_flattened().iter().all(|&end| (end as usize) < vertices),
            Self::SetFigures(_) | Self::EditPhoto(..) => true,
            Self::SetFrame(frame) => frame.is_sound(),
            Self::SetPath(name, path) => path.iter().all(|path| path.check(name).is_ok()),
            Self::Rescale { factor, .. } => factor.is_normal() && *factor > 0.0,
            Self::LeavePart(name, old) => {
                old.is_sorted()
                    && mesh
                        .parts
                        .get(name)
                        .is_some_and(|part| old.iter().all(|face| part.binary_search(face).is_ok()))
            }
        }
    }

    pub(super) fn apply(self, proxy: &mut Proxy) -> Self {
        let Proxy { mesh, figures, frame, scale, hidden, photo_edits, paths, .. } = proxy;
        let used_vertices = mesh.faces.as_flattened_mut().iter_mut().chain(mesh.lines.as_flattened_mut());
        match self {
            Self::SetFigures(new) => Self::SetFigures(std::mem::replace(figures, *new).into()),
            Self::SetFrame(new) => Self::SetFrame(std::mem::replace(frame, new)),
            Self::EditPhoto(name, new) => {
                let old = photo_edits.remove(&name).unwrap_or_default();
                photo_edits.extend((new != PhotoEdit::default()).then(|| (name.clone(), new)));
                Self::EditPhoto(name, old)
            }
            Self::SetPath(name, new) => {
                let old = paths.remove(&name);
                paths.extend(new.map(|path| (name.clone(), path)));
                Self::SetPath(name, old)
            }
            Self::SetLines(new) => Self::SetLines(std::mem::replace(&mut mesh.lines, new)),
            Self::Rescale { factor, is_metric } => {
                scale.factor *= factor;
                let is_metric = std::mem::replace(&mut scale.is_metric, is_metric);
                Self::Rescale { factor: factor.recip(), is_metric }
            }
            Self::MoveVertices(places) => Self::MoveVertices(exchange(&mut mesh.vertices, places)),
            Self::SetFaces(faces) => Self::SetFaces(exchange(&mut mesh.faces, faces)),
            Self::InsertVertices(new) => Self::RemoveVertices(insert(&mut mesh.vertices, new, used_vertices)),
            Self::RemoveVertices(old) => {
                Self::InsertVertices(remove(&mut mesh.vertices, &old, used_vertices))
            }
            Self::InsertFaces(new) => Self::RemoveFaces(insert(
                &mut mesh.faces,
                new,
                mesh.parts.values_mut().flatten().chain(hidden),
            )),
            Self::RemoveFaces(old) => {
                hidden.retain(|face| old.binary_search(face).is_err());
                Self::InsertFaces(remove(
                    &mut mesh.faces,
                    &old,
                    mesh.parts.values_mut().flatten().chain(hidden),
                ))
            }
            Self::JoinPart(name, faces) => {
                let part = mesh.parts.entry(name.clone()).or_default();
                part.extend(&faces);
                part.sort();
                Self::LeavePart(name, faces)
            }
            Self::LeavePart(name, faces) => {
                mesh.parts.entry(name.clone()).or_default().retain(|face| faces.binary_search(face).is_err());
                mesh.parts.retain(|_, part| !part.is_empty());
                Self::JoinPart(name, faces)
            }
        }
    }
}

fn exchange<T>(list: &mut [T], mut items: Vec<(u32, T)>) -> Vec<(u32, T)> {
    items.iter_mut().for_each(|(index, item)| std::mem::swap(&mut list[*index as usize], item));
    items
}

/// `references` are indices into the list, and follow their items.
fn insert<'a, T>(
    list: &mut Vec<T>,
    items: Vec<(u32, T)>,
    references: impl IntoIterator<Item = &'a mut u32>,
) -> Vec<u32> {
    let older_before: Vec<u32> = (0..).zip(&items).map(|(rank, (index, _))| index - rank).collect();
    references
        .into_iter()
        .for_each(|index| *index += older_before.partition_point(|count| count <= index) as u32);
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

fn remove<'a, T: Copy>(
    list: &mut Vec<T>,
    indices: &[u32],
    references: impl IntoIterator<Item = &'a mut u32>,
) -> Vec<(u32, T)> {
    references
        .into_iter()
        .for_each(|index| *index -= indices.partition_point(|removed| removed < index) as u32);
    let removed = indices.iter().map(|&index| (index, list[index as usize])).collect();
    let mut doomed = indices.iter().peekable();
    let mut index = 0..;
    list.retain(|_| {
        let here = index.next();
        doomed.next_if(|&&next| Some(next) == here).is_none()
    });
    removed
}
