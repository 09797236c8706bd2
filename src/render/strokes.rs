//! What is drawn over the picture in three dimensions: the wireframe, the sparse points and the editor's marks.

use bytemuck::NoUninit;
use glam::Vec4;

use super::mesh::{DepthPass, GpuMesh};
use super::uniforms::{CameraData, Space, linear};
use super::{COLOUR, Canvas, Frame, Pen};
use crate::capture::Capture;
use crate::gpu::{Binding, Buffer, Commands, Draw, Error, Gpu, Mix, Pipeline, Raster, shaders};

const EDGE: Pen = Pen { hidden_opacity: 0.2, ..Pen::new([90, 230, 255, 255], 1.7) };
const VERTEX: Pen = Pen { hidden_opacity: 0.3, ..Pen::new([235, 251, 255, 255], 6.5) };
const POINT: Pen = Pen::new([150, 255, 160, 190], 1.8);
const MOST_POINTS: usize = 50_000;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Settings {
    eye: CameraData,
    colour: Vec4,
    half_width: f32,
    ring: f32,
    rim: f32,
    hidden_opacity: f32,
}

/// Strokes in one pen, each a pair of indices into `positions`.
#[derive(Clone)]
pub(super) struct Batch {
    pen: Pen,
    positions: Buffer,
    ends: Ends,
}

#[derive(Clone)]
struct Ends(Buffer, usize);

impl Ends {
    fn upload(commands: &mut Commands, ends: &[[u32; 2]]) -> Result<Self, Error> {
        Ok(Self(commands.upload("lines", ends)?, ends.len()))
    }

    fn dots(commands: &mut Commands, count: usize) -> Result<Self, Error> {
        Self::upload(commands, &(0..count as u32).map(|index| [index; 2]).collect::<Vec<_>>())
    }
}

pub(super) struct Strokes {
    pipeline: Pipeline,
    depth: DepthPass,
    space: Space,
    /// The edges and the vertices of the topology with this number.
    wireframe: Option<(u64, [Ends; 2])>,
    points: Option<Batch>,
}

impl Strokes {
    pub fn new(gpu: &Gpu, space: Space) -> Result<Self, Error> {
        let raster = Raster { colours: &[COLOUR], mix: Mix::Over, ..Raster::default() };
        let pipeline = Pipeline::graphics(gpu, &shaders::STROKES, raster)?;
        Ok(Self { pipeline, depth: DepthPass::new(gpu, space)?, space, wireframe: None, points: None })
    }

    /// The frame's strokes, from the bottom up.
    pub fn prepare(
        &mut self,
        commands: &mut Commands,
        capture: &Capture,
        frame: &Frame,
        mesh: &GpuMesh,
    ) -> Result<Vec<Batch>, Error> {
        let mut batches = Vec::new();
        if frame.points && self.points.is_none() {
            let points: Vec<_> =
                capture.some_points(MOST_POINTS).map(|point| self.space.point(point)).collect();
            let (positions, ends) =
                (commands.upload("sparse points", &points)?, Ends::dots(commands, points.len())?);
            self.points = Some(Batch { pen: POINT, positions, ends });
        }
        batches.extend(self.points.clone().filter(|_| frame.points));
        if frame.wireframe {
            let topology = frame.proxy.revision().topology;
            let ends = match self.wireframe.take().filter(|(made_for, _)| *made_for == topology) {
                Some((_, ends)) => ends,
                None => [
                    Ends::upload(commands, &frame.proxy.mesh().edges())?,
                    Ends::dots(commands, mesh.vertex_count)?,
                ],
            };
            self.wireframe = Some((topology, ends.clone()));
            // A dense mesh is drawn lighter, or it would bury the photo.
            let weight = (300.0 / mesh.vertex_count as f32).powf(0.3).clamp(0.3, 1.0);
            let lighter = |pen: Pen| {
                let [r, g, b, a] = pen.colour;
                Pen {
                    width: pen.width * weight,
                    colour: [r, g, b, (f32::from(a) * weight.sqrt()) as u8],
                    ..pen
                }
            };
            let batch = |(pen, ends)| Batch { pen: lighter(pen), positions: mesh.positions.clone(), ends };
            batches.extend([EDGE, VERTEX].into_iter().zip(ends).map(batch));
        }
        for mark in frame.marks.iter().filter(|mark| !mark.strokes.is_empty()) {
            let ends: Vec<_> = (0..mark.strokes.len() as u32).map(|i| [2 * i, 2 * i + 1]).collect();
            let positions = commands.upload("marks", &self.space.points(mark.strokes.as_flattened()))?;
            batches.push(Batch { pen: mark.pen, positions, ends: Ends::upload(commands, &ends)? });
        }
        Ok(batches)
    }

    pub fn draw(
        &self,
        commands: &mut Commands,
        canvas: &Canvas,
        mesh: &GpuMesh,
        batches: &[Batch],
    ) -> Result<(), Error> {
        if batches.is_empty() {
            return Ok(());
        }
        self.depth.draw(commands, mesh, &canvas.camera, &canvas.depth, 0)?;
        let zoom = canvas.zoom;
        let settings = |Batch { pen, .. }: &Batch| Settings {
            eye: canvas.data,
            colour: linear(pen.colour),
            half_width: pen.width / 2.0 * zoom,
            ring: pen.ring * zoom,
            rim: pen.width.min(1.0) * zoom,
            hidden_opacity: pen.hidden_opacity,
        };
        let settings: Vec<Settings> = batches.iter().map(settings).collect();
        let bindings: Vec<_> = (batches.iter().zip(&settings))
            .map(|(batch, settings)| {
                [
                    Binding::value(settings),
                    Binding::Buffer(&batch.positions),
                    Binding::Buffer(&batch.ends.0),
                    Binding::Image(&canvas.depth),
                ]
            })
            .collect();
        let draws: Vec<_> = batches
            .iter()
            .zip(&bindings)
            .map(|(batch, bindings)| Draw::new(&self.pipeline, bindings, 2 * batch.ends.1))
            .collect();
        canvas.overlay(commands, &draws)
    }
}
