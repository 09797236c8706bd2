//! The meshes that photos are blended on.

use glam::Vec2;

use crate::capture::Capture;
use crate::geometry::Mesh;
use crate::gpu::{Commands, Error, Storage};
use crate::lumigraph::{Tuning, blending_mesh};
use crate::proxy::{Proxy, Revision};
use crate::render::mesh::{GpuMesh, MeshBuffers, SyncedBuffer};
use crate::render::uniforms::Space;

#[derive(Clone)]
pub(super) struct BlendSurface {
    pub mesh: GpuMesh,
    /// Each vertex's k and beta, if the blend needs them.
    pub tunings: Option<Storage<Vec2>>,
}

#[derive(Default)]
pub(super) struct SurfaceBuffers {
    mesh: MeshBuffers,
    tunings: SyncedBuffer<Vec2>,
}

impl SurfaceBuffers {
    pub fn update(
        &mut self,
        commands: &mut Commands,
        space: Space,
        mesh: &Mesh,
        tunings: &[Vec2],
    ) -> Result<BlendSurface, Error> {
        Ok(BlendSurface {
            mesh: self.mesh.update(commands, space, mesh)?,
            tunings: Some(self.tunings.update(commands, "the tuning", tunings)?),
        })
    }
}

/// A proxy that is cut finely enough for values at its vertices, until it or the tuning changes.
#[derive(Default)]
pub(super) struct SurfaceCache {
    buffers: SurfaceBuffers,
    made: Option<MadeSurface>,
}

struct MadeSurface {
    revision: Revision,
    tuning: Tuning,
    surface: BlendSurface,
}

impl SurfaceCache {
    pub fn get(
        &mut self,
        commands: &mut Commands,
        capture: &Capture,
        space: Space,
        revision: Revision,
        tuning: &Tuning,
        coarse: impl FnOnce() -> Mesh,
    ) -> Result<BlendSurface, Error> {
        if let Some(made) =
            self.made.as_ref().filter(|made| made.revision == revision && made.tuning == *tuning)
        {
            return Ok(made.surface.clone());
        }
        let mesh = blending_mesh(&coarse(), capture);
        let surface = self.buffers.update(commands, space, &mesh, &tuning.at_vertices(&mesh))?;
        self.made = Some(MadeSurface { revision, tuning: tuning.clone(), surface: surface.clone() });
        Ok(surface)
    }
}

/// The faces that are neither cut nor painted.
pub(super) fn without_cut_parts(proxy: &Proxy) -> Mesh {
    let labels = proxy.mesh().labels();
    let figures = proxy.figures();
    let is_gone =
        |part: &str| figures.object_of(part).is_some() || figures.cuts.iter().any(|cut| cut.part == part);
    proxy.mesh().with_faces(|face| !labels[face].is_some_and(is_gone))
}
