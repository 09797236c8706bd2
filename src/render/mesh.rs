//! Meshes on the GPU, of which only what has moved is uploaded again.

use std::ops::Range;

use bytemuck::NoUninit;
use glam::Vec4;

use super::uniforms::Space;
use crate::geometry::Mesh;
use crate::gpu::shaders::{self, data};
use crate::gpu::{Bound, Commands, Draw, Error, Image, Pass, Storage};

#[derive(Clone)]
pub(super) struct GpuMesh {
    pub positions: Storage<Vec4>,
    /// Three vertices for each face.
    pub corners: Storage<u32>,
}

impl GpuMesh {
    pub fn draw(&self, inputs: impl Into<Bound>) -> Draw {
        Draw::indexed(inputs, &self.corners)
    }

    /// Draws the depth alone, pushed back so that the mesh never hides itself.
    pub fn draw_depth(
        &self,
        commands: &mut Commands,
        camera: &data::Camera,
        target: &Image,
        layer: u32,
    ) -> Result<(), Error> {
        let pass = Pass { depth: Some(target), is_biased: true, layer, ..Pass::default() };
        commands.draw(pass, &[self.draw(shaders::Depth { camera, positions: &self.positions })])
    }
}

/// The buffers of a mesh that changes.
#[derive(Default)]
pub(super) struct MeshBuffers {
    positions: SyncedBuffer<Vec4>,
    corners: SyncedBuffer<u32>,
}

impl MeshBuffers {
    pub fn update(&mut self, commands: &mut Commands, space: Space, mesh: &Mesh) -> Result<GpuMesh, Error> {
        Ok(GpuMesh {
            positions: self.positions.update(commands, "a mesh's vertices", &space.points(&mesh.vertices))?,
            corners: self.corners.update(commands, "a mesh's faces", mesh.faces.as_flattened())?,
        })
    }
}

/// A buffer, and a copy of what it holds, by which changes are found.
pub(super) struct SyncedBuffer<T> {
    storage: Option<Storage<T>>,
    values: Vec<T>,
}

impl<T> Default for SyncedBuffer<T> {
    fn default() -> Self {
        Self { storage: None, values: vec![] }
    }
}

impl<T: NoUninit + PartialEq> SyncedBuffer<T> {
    pub fn update(
        &mut self,
        commands: &mut Commands,
        name: &'static str,
        values: &[T],
    ) -> Result<Storage<T>, Error> {
        let Some(storage) = self.storage.as_ref().filter(|storage| storage.len() == values.len()) else {
            let storage = commands.upload(name, values)?;
            self.values = values.into();
            return Ok(self.storage.insert(storage).clone());
        };
        let runs = changed_runs(&self.values, values);
        if !runs.is_empty() {
            commands.write_buffer(storage, runs.iter().map(|run| (run.start, &values[run.clone()])))?;
        }
        runs.into_iter().for_each(|run| self.values[run.clone()].copy_from_slice(&values[run]));
        Ok(storage.clone())
    }
}

/// Where two lists of one length differ, in whole blocks, since each run costs a copy command.
fn changed_runs<T: PartialEq>(old: &[T], new: &[T]) -> Vec<Range<usize>> {
    const BLOCK: usize = 64;
    let mut runs: Vec<Range<usize>> = Vec::new();
    let blocks = (0..new.len()).step_by(BLOCK).map(|start| start..new.len().min(start + BLOCK));
    for block in blocks.filter(|block| old[block.clone()] != new[block.clone()]) {
        match runs.last_mut() {
            Some(run) if run.end == block.start => run.end = block.end,
            _ => runs.push(block),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drag_uploads_only_the_blocks_that_moved() {
        let old = vec![0; 100_010];
        let mut new = old.clone();
        assert_eq!(changed_runs(&old, &new), []);
        for moved in [3, 70, 5000, 100_009] {
            new[moved] = 1;
        }
        assert_eq!(changed_runs(&old, &new), [0..128, 4992..5056, 99_968..100_010]);
    }
}
