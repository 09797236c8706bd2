//! Meshes on the GPU.

use super::uniforms::Space;
use crate::geometry::{Camera, Mesh};
use crate::gpu::{
    Binding, Buffer, Commands, Depth, Draw, Error, Gpu, Image, Pass, Pipeline, Raster, shaders,
};
use crate::proxy::{Proxy, Revision};

#[derive(Clone)]
pub(super) struct GpuMesh {
    pub positions: Buffer,
    pub corners: Buffer,
    pub vertex_count: usize,
    pub face_count: usize,
}

impl GpuMesh {
    pub fn upload(commands: &mut Commands, space: Space, mesh: &Mesh) -> Result<Self, Error> {
        Ok(Self {
            positions: commands.upload("a mesh's vertices", &space.points(&mesh.vertices))?,
            corners: commands.upload("a mesh's faces", &mesh.faces)?,
            vertex_count: mesh.vertices.len(),
            face_count: mesh.faces.len(),
        })
    }

    pub fn draw<'a>(&'a self, pipeline: &'a Pipeline, bindings: &'a [Binding<'a>]) -> Draw<'a> {
        Draw { indices: Some(&self.corners), ..Draw::new(pipeline, bindings, self.face_count) }
    }
}

/// The proxy as it was last uploaded.
#[derive(Default)]
pub(super) struct ProxyCache(Option<(Revision, GpuMesh)>);

impl ProxyCache {
    /// Uploads only what has changed.
    pub fn current(
        &mut self,
        commands: &mut Commands,
        space: Space,
        proxy: &Proxy,
    ) -> Result<GpuMesh, Error> {
        let mesh = match self.0.take() {
            Some((revision, mesh)) if revision == proxy.revision() => mesh,
            Some((revision, mesh)) if revision.topology == proxy.revision().topology => GpuMesh {
                positions: commands.upload("the proxy", &space.points(&proxy.mesh().vertices))?,
                ..mesh
            },
            _ => GpuMesh::upload(commands, space, proxy.mesh())?,
        };
        Ok(self.0.insert((proxy.revision(), mesh)).1.clone())
    }
}

/// A proxy without its painted parts. It stays the same proxy while only those are edited.
#[derive(Default)]
pub(super) struct Photographed(Option<(Revision, Proxy)>);

impl Photographed {
    pub fn of<'a>(&'a mut self, whole: &'a Proxy) -> &'a Proxy {
        if whole.figures().objects.is_empty() {
            return whole;
        }
        let proxy = match self.0.take() {
            Some((revision, proxy)) if revision == whole.revision() => proxy,
            old => {
                let mesh = whole.figures().share_of(whole.mesh(), false);
                old.map(|(_, proxy)| proxy)
                    .filter(|proxy| *proxy.mesh() == mesh)
                    .unwrap_or_else(|| Proxy::new(mesh))
            }
        };
        &self.0.insert((whole.revision(), proxy)).1
    }
}

/// The pass that draws a mesh's depth alone.
pub(super) struct DepthPass {
    pipeline: Pipeline,
    space: Space,
}

impl DepthPass {
    pub fn new(gpu: &Gpu, space: Space) -> Result<Self, Error> {
        let pipeline =
            Pipeline::graphics(gpu, &shaders::DEPTH, Raster { depth: Depth::Biased, ..Raster::default() })?;
        Ok(Self { pipeline, space })
    }

    pub fn draw(
        &self,
        commands: &mut Commands,
        mesh: &GpuMesh,
        camera: &Camera,
        target: &Image,
        layer: u32,
    ) -> Result<(), Error> {
        let camera = self.space.camera(camera);
        let bindings = [Binding::value(&camera), Binding::Buffer(&mesh.positions)];
        commands.draw(
            Pass { depth: Some(target), layer, ..Pass::default() },
            &[mesh.draw(&self.pipeline, &bindings)],
        )
    }
}
