//! What is drawn over the picture in three dimensions: the wireframe, the sparse points and the editor's marks.

use glam::{UVec2, Vec4};

use crate::capture::Capture;
use crate::gpu::shaders::{self, data, textures::ProxyDepth};
use crate::gpu::{Commands, Draw, Error, Image, Storage, Target};
use crate::proxy::Proxy;
use crate::render::canvas::Canvas;
use crate::render::mesh::GpuMesh;
use crate::render::uniforms::{Space, linear};
use crate::render::{Frame, Pen};

const EDGE: Pen = Pen { hidden_opacity: 0.2, ..Pen::new([90, 230, 255, 255], 1.7) };
const VERTEX: Pen = Pen { hidden_opacity: 0.3, ..Pen::new([235, 251, 255, 255], 6.5) };
const POINT: Pen = Pen::new([150, 255, 160, 190], 1.8);
const MOST_POINTS: usize = 50_000;

/// Strokes in one pen.
#[derive(Clone)]
struct Batch {
    pen: Pen,
    positions: Storage<Vec4>,
    /// Two indices into `positions` for each stroke.
    ends: Storage<UVec2>,
}

fn upload_ends(commands: &mut Commands, ends: impl Iterator<Item = UVec2>) -> Result<Storage<UVec2>, Error> {
    commands.upload("strokes", &ends.collect::<Vec<_>>())
}

fn upload_dots(commands: &mut Commands, count: usize) -> Result<Storage<UVec2>, Error> {
    upload_ends(commands, (0..count as u32).map(UVec2::splat))
}

struct Wireframe {
    /// As in the revision of the proxy that it was made for.
    topology: u64,
    edges: Storage<UVec2>,
    vertices: Storage<UVec2>,
}

pub(in crate::render) struct Strokes<'a> {
    capture: &'a Capture,
    space: Space,
    depth: Target<ProxyDepth>,
    wireframe: Option<Wireframe>,
    points: Option<Batch>,
    /// This frame's, from the bottom up.
    batches: Vec<Batch>,
}

impl<'a> Strokes<'a> {
    pub fn new(capture: &'a Capture, space: Space) -> Self {
        Self { capture, space, depth: Target::default(), wireframe: None, points: None, batches: vec![] }
    }

    pub fn prepare(&mut self, commands: &mut Commands, frame: &Frame, mesh: &GpuMesh) -> Result<(), Error> {
        self.batches.clear();
        if frame.points {
            self.add_points(commands)?;
        }
        if frame.wireframe {
            self.add_wireframe(commands, frame.proxy, mesh)?;
        }
        for mark in frame.marks.iter().filter(|mark| !mark.strokes.is_empty()) {
            let positions = commands.upload("marks", &self.space.points(mark.strokes.as_flattened()))?;
            let ends =
                upload_ends(commands, (0..mark.strokes.len() as u32).map(|i| UVec2::new(2 * i, 2 * i + 1)))?;
            self.batches.push(Batch { pen: mark.pen, positions, ends });
        }
        Ok(())
    }

    fn add_points(&mut self, commands: &mut Commands) -> Result<(), Error> {
        if self.points.is_none() {
            let points: Vec<_> =
                self.capture.some_points(MOST_POINTS).map(|point| self.space.point(point)).collect();
            let positions = commands.upload("sparse points", &points)?;
            self.points = Some(Batch { pen: POINT, positions, ends: upload_dots(commands, points.len())? });
        }
        self.batches.extend(self.points.clone());
        Ok(())
    }

    fn add_wireframe(&mut self, commands: &mut Commands, proxy: &Proxy, mesh: &GpuMesh) -> Result<(), Error> {
        let topology = proxy.revision().topology;
        let wireframe = match self.wireframe.take().filter(|wireframe| wireframe.topology == topology) {
            Some(wireframe) => wireframe,
            None => Wireframe {
                topology,
                edges: upload_ends(commands, proxy.mesh().edges().into_iter().map(UVec2::from))?,
                vertices: upload_dots(commands, mesh.positions.len())?,
            },
        };
        // A dense mesh is drawn lighter, or it would bury the photo.
        let weight = (300.0 / mesh.positions.len() as f32).powf(0.3).clamp(0.3, 1.0);
        for (mut pen, ends) in [(EDGE, &wireframe.edges), (VERTEX, &wireframe.vertices)] {
            pen.width *= weight;
            pen.colour[3] = (f32::from(pen.colour[3]) * weight.sqrt()) as u8;
            self.batches.push(Batch { pen, positions: mesh.positions.clone(), ends: ends.clone() });
        }
        self.wireframe = Some(wireframe);
        Ok(())
    }

    /// What lies behind the `mesh` is dimmed.
    pub fn draw(&mut self, commands: &mut Commands, canvas: &Canvas, mesh: &GpuMesh) -> Result<(), Error> {
        if self.batches.is_empty() {
            return Ok(());
        }
        let proxy_depth = &self.depth.get(commands.gpu(), Image::DEPTH, canvas.size())?;
        mesh.draw_depth(commands, &canvas.camera_data, proxy_depth, 0)?;
        let draw = |Batch { pen, positions, ends }: &Batch| {
            let settings = &data::StrokeSettings {
                eye: canvas.camera_data,
                colour: linear(pen.colour),
                half_width: pen.width / 2.0 * canvas.zoom,
                ring: pen.ring * canvas.zoom,
                rim: pen.width.min(1.0) * canvas.zoom,
                hidden_opacity: pen.hidden_opacity,
            };
            Draw::new(shaders::Strokes { settings, positions, ends, proxy_depth }, 2 * ends.len())
        };
        canvas.overlay(commands, &self.batches.iter().map(draw).collect::<Vec<_>>())
    }
}
