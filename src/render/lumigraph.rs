//! The lumigraph's passes: the photos' depth maps, weights at the vertices, the blending field, and the gather.

use bytemuck::NoUninit;
use glam::{DVec3, Vec4};

use super::mesh::{DepthPass, GpuMesh};
use super::photos::Photos;
use super::uniforms::{CameraData, Space, pinhole_in_pixels};
use super::{COLOUR, Canvas, Pace, Targets};
use crate::capture::{Capture, Viewpoint};
use crate::geometry::{Camera, Distortion};
use crate::gpu::{
    Binding, Buffer, Commands, Depth, Draw, Error, Format, Gpu, Image, Pass, Pipeline, Raster, shaders,
};
use crate::lumigraph::{backdrop, blending_mesh};
use crate::proxy::{Proxy, Revision};

const FIELD: [Format; 2] = [Format::R32G32B32A32_UINT, Format::R32_SFLOAT];
const WORKGROUP: usize = 64;
/// How many stale depth maps a live frame redraws, nearest first.
const DEPTH_MAPS_PER_FRAME: usize = 6;
const MOST_LANDMARKS: usize = 4000;

/// A photo's centre and layer, as `shaders/weights.wgsl` takes them.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Candidate([f32; 3], u32);

/// What the two eyes of a frame share.
pub(super) struct Stage<'a> {
    pub photos: &'a Photos,
    pub depth_maps: Image,
    candidates: Vec<Candidate>,
    backdrop: GpuMesh,
    surface: GpuMesh,
}

pub(super) struct Lumigraph {
    weights: Pipeline,
    backdrop_field: Pipeline,
    surface_field: Pipeline,
    gather: Pipeline,
    depth: DepthPass,
    space: Space,
    surface: Option<(Revision, GpuMesh)>,
    /// With the revision of the proxy that each layer shows.
    depth_maps: Option<(Image, Vec<Option<Revision>>)>,
    is_catching_up: bool,
}

impl Lumigraph {
    pub fn new(gpu: &Gpu, space: Space) -> Result<Self, Error> {
        let field = |depth| {
            Pipeline::graphics(gpu, &shaders::FIELD, Raster { colours: &FIELD, depth, blends: false })
        };
        Ok(Self {
            weights: Pipeline::compute(gpu, &shaders::WEIGHTS)?,
            backdrop_field: field(Depth::Ignored)?,
            surface_field: field(Depth::Tested)?,
            gather: Pipeline::graphics(
                gpu,
                &shaders::GATHER,
                Raster { colours: &[COLOUR], ..Raster::default() },
            )?,
            depth: DepthPass::new(gpu, space)?,
            space,
            surface: None,
            depth_maps: None,

            is_catching_up: false,
        })
    }

    /// Whether the last frame left depth maps stale.
    pub fn is_catching_up(&self) -> bool {
        self.is_catching_up
    }

    /// Must be called when the layers come to hold other photos.
    pub fn forget_photos(&mut self) {
        self.depth_maps = None;
    }

    /// Brings all that derives from the proxy up to date.
    pub fn prepare<'a>(
        &mut self,
        commands: &mut Commands,
        (capture, photos): (&Capture, &'a Photos),
        (proxy, coarse): (&Proxy, &GpuMesh),
        viewpoint: &Viewpoint,
        pace: Pace,
    ) -> Result<Stage<'a>, Error> {
        let (revision, middle) = (proxy.revision(), viewpoint.middle());
        let surface = match self.surface.take().filter(|(made_for, _)| *made_for == revision) {
            Some((_, surface)) => surface,
            None => GpuMesh::upload(commands, self.space, &blending_mesh(proxy.mesh(), capture))?,
        };
        self.surface = Some((revision, surface.clone()));

        let layers = &photos.layers;
        let (depth_maps, shown) = match &mut self.depth_maps {
            Some(maps) => maps,
            empty => {
                let size = layers[0].depth_camera.lens.size;
                let image =
                    Image::new(commands.gpu(), "depth maps", Image::DEPTH, size, Some(layers.len() as u32))?;
                empty.insert((image, vec![None; layers.len()]))
            }
        };
        // Nearest first, which also lets the weights pass reject most candidates by their angle alone.
        let distance = |&layer: &usize| layers[layer].depth_camera.centre().distance(middle.centre());
        let mut loaded: Vec<usize> = (0..layers.len()).filter(|&layer| layers[layer].is_loaded).collect();
        loaded.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let stale: Vec<usize> =
            loaded.iter().copied().filter(|&layer| shown[layer] != Some(revision)).collect();
        let allowance = if pace == Pace::Still { usize::MAX } else { DEPTH_MAPS_PER_FRAME };
        self.is_catching_up = stale.len() > allowance;
        for layer in stale.into_iter().take(allowance) {
            self.depth.draw(commands, coarse, &layers[layer].depth_camera, depth_maps, layer as u32)?;
            shown[layer] = Some(revision);
        }
        let candidate = |layer: usize| {
            Candidate(self.space.point(layers[layer].depth_camera.centre()).truncate().into(), layer as u32)
        };
        let candidates = loaded.into_iter().filter(|&layer| shown[layer].is_some()).map(candidate).collect();

        let vertices = &proxy.mesh().vertices;
        let landmarks: Vec<DVec3> = if capture.points.is_empty() {
            vertices.iter().copied().step_by(vertices.len().div_ceil(MOST_LANDMARKS).max(1)).collect()
        } else {
            capture.some_points(MOST_LANDMARKS).collect()
        };
        let backdrop =
            GpuMesh::upload(commands, self.space, &backdrop(&middle, &landmarks, self.space.unit))?;
        Ok(Stage { photos, depth_maps: depth_maps.clone(), candidates, backdrop, surface })
    }

    pub fn draw(
        &self,
        commands: &mut Commands,
        targets: &mut Targets,
        stage: &Stage,
        canvas: &Canvas,
    ) -> Result<(), Error> {
        #[derive(Clone, Copy, NoUninit)]
        #[repr(C)]
        struct Gather {
            eye: CameraData,
            field_pinhole: Vec4,
        }
        if stage.candidates.is_empty() {
            return canvas.fill(commands, None, &[]);
        }
        let eye = &canvas.camera;
        let is_pinhole = eye.lens.distortion == Distortion::None;
        let lens = if is_pinhole {
            eye.lens
        } else {
            eye.lens.covering_pinhole(eye.lens.size.max_element() * 5 / 4)
        };
        let mut image = |name, format| targets.image((0, canvas.slot.1), name, format, lens.size);
        let (blends, depths, nearest) = (
            image("the blending field", FIELD[0])?,
            image("the field's distances", FIELD[1])?,
            image("the field's depth", Image::DEPTH)?,
        );

        let meshes = [&stage.backdrop, &stage.surface];
        let weights =
            [self.weigh(commands, stage, meshes[0], eye)?, self.weigh(commands, stage, meshes[1], eye)?];
        let camera = self.space.camera(&Camera { lens, ..*eye });
        let bindings = [0, 1].map(|i| {
            let buffers = [&meshes[i].positions, &meshes[i].corners, &weights[i]].map(Binding::Buffer);
            [Binding::value(&camera), buffers[0], buffers[1], buffers[2]]
        });
        let window = is_pinhole.then_some(canvas.window);
        commands.draw(
            Pass {
                colours: &[&blends, &depths],
                depth: Some(&nearest),
                clear: Some([0.0; 4]),
                window,
                layer: 0,
            },
            &[
                Draw::new(&self.backdrop_field, &bindings[0], meshes[0].face_count),
                Draw::new(&self.surface_field, &bindings[1], meshes[1].face_count),
            ],
        )?;

        let settings = Gather { eye: canvas.data, field_pinhole: pinhole_in_pixels(&lens) };
        let images = [&blends, &depths, &stage.photos.table, &stage.depth_maps, &stage.photos.array]
            .map(Binding::Image);
        canvas.fill(
            commands,
            None,
            &[Draw::new(&self.gather, &[&[Binding::value(&settings)], &images[..]].concat(), 1)],
        )
    }

    /// Each vertex's blend of photos, for one eye.
    fn weigh(
        &self,
        commands: &mut Commands,
        stage: &Stage,
        mesh: &GpuMesh,
        eye: &Camera,
    ) -> Result<Buffer, Error> {
        #[derive(Clone, Copy, NoUninit)]
        #[repr(C)]
        struct Settings {
            eye: [f32; 3],
            vertex_count: u32,
            candidate_count: u32,
        }
        let settings = Settings {
            eye: self.space.point(eye.centre()).truncate().into(),
            vertex_count: mesh.vertex_count as u32,
            candidate_count: stage.candidates.len() as u32,
        };
        let blends = Buffer::new(commands.gpu(), "blending weights", 16 * mesh.vertex_count)?;
        let bindings = [
            Binding::value(&settings),
            Binding::Buffer(&mesh.positions),
            Binding::slice(&stage.candidates),
            Binding::Buffer(&blends),
            Binding::Image(&stage.photos.table),
            Binding::Image(&stage.depth_maps),
        ];
        commands.dispatch(&self.weights, &bindings, mesh.vertex_count.div_ceil(WORKGROUP))?;
        Ok(blends)
    }
}
