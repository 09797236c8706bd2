//! What is drawn over the picture in three dimensions: the wireframe, the sparse points, what is selected,
//! and the editor's marks.

use std::sync::Arc;

use glam::{UVec2, Vec4};

use crate::capture::Capture;
use crate::geometry::{Polygons, indices_where, sides, undirected};
use crate::gpu::shaders::{self, data, textures::ProxyDepth};
use crate::gpu::{Commands, Draw, Error, Image, Storage, Target};
use crate::proxy::Proxy;
use crate::render::canvas::Canvas;
use crate::render::mesh::{GpuMesh, SyncedBuffer};
use crate::render::uniforms::{Space, linear};
use crate::render::{Frame, Highlight, Pen};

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

/// Many strokes are drawn lighter, or they would bury the photo.
fn lightness(count: usize) -> f32 {
    (300.0 / count as f32).powf(0.3).clamp(0.3, 1.0)
}

struct Wireframe {
    /// What it was made from. Any edit that could change it makes new polygons.
    polygons: Arc<Polygons>,
    hides_background: bool,
    edges: Storage<UVec2>,
    vertices: Storage<UVec2>,
}

impl Wireframe {
    /// A polygon's diagonals are left out, but for those that hold a vertex inside it.
    fn of(commands: &mut Commands, proxy: &Proxy, hides_background: bool) -> Result<Self, Error> {
        let mesh = proxy.mesh();
        let mut faces = indices_where(&proxy.shown().faces);
        let mut is_drawn = proxy.shown().vertices.clone();
        for face in faces.extract_if(.., |&mut face| hides_background && proxy.is_background(face)) {
            mesh.faces[face as usize].into_iter().for_each(|corner| is_drawn[corner as usize] = false);
        }
        let mut edges: Vec<[u32; 2]> =
            faces.iter().flat_map(|&face| proxy.edges_of(face)).chain(mesh.sound_lines()).collect();
        let is_on_edge = proxy.membership(edges.as_flattened());
        let all_sides = faces.iter().flat_map(|&face| sides(mesh.faces[face as usize]));
        edges.extend(all_sides.filter(|side| side.iter().any(|&end| !is_on_edge[end as usize])));
        edges.retain(|edge| edge.iter().all(|&end| is_drawn[end as usize]));
        edges.iter_mut().for_each(|edge| *edge = undirected(*edge));
        edges.sort_unstable();
        edges.dedup();
        Ok(Self {
            polygons: proxy.polygons().clone(),
            hides_background,
            edges: upload_ends(commands, edges.into_iter().map(UVec2::from))?,
            vertices: upload_ends(commands, indices_where(&is_drawn).into_iter().map(UVec2::splat))?,
        })
    }
}

#[derive(Default)]
struct HighlightBuffers {
    vertices: SyncedBuffer<UVec2>,
    edges: SyncedBuffer<UVec2>,
    corners: SyncedBuffer<u32>,
}

struct Tint {
    colour: [u8; 4],
    faces: GpuMesh,
}

pub(in crate::render) struct Strokes<'a> {
    capture: &'a Capture,
    space: Space,
    depth: Target<ProxyDepth>,
    wireframe: Option<Wireframe>,
    points: Option<Batch>,
    highlights: Vec<HighlightBuffers>,
    /// This frame's, from the bottom up.
    tints: Vec<Tint>,
    batches: Vec<Batch>,
}

impl<'a> Strokes<'a> {
    pub fn new(capture: &'a Capture, space: Space) -> Self {
        Self {
            capture,
            space,
            depth: Target::default(),
            wireframe: None,
            points: None,
            highlights: vec![],
            tints: vec![],
            batches: vec![],
        }
    }

    pub fn prepare(&mut self, commands: &mut Commands, frame: &Frame, mesh: &GpuMesh) -> Result<(), Error> {
        self.batches.clear();
        self.tints.clear();
        if frame.points {
            self.add_points(commands)?;
        }
        if frame.wireframe {
            self.add_wireframe(commands, frame, mesh)?;
        }
        self.highlights.resize_with(frame.highlights.len(), Default::default);
        for (index, highlight) in frame.highlights.iter().enumerate() {
            self.add_highlight(commands, index, highlight, frame.proxy, mesh)?;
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

    fn add_highlight(
        &mut self,
        commands: &mut Commands,
        index: usize,
        highlight: &Highlight,
        proxy: &Proxy,
        mesh: &GpuMesh,
    ) -> Result<(), Error> {
        let buffers = &mut self.highlights[index];
        let [red, green, blue, _] = highlight.colour;
        let edges: Vec<UVec2> = highlight.edges.iter().copied().map(UVec2::from).collect();
        let dots: Vec<UVec2> = highlight.vertices.iter().copied().map(UVec2::splat).collect();
        for (ends, buffer, width) in [(edges, &mut buffers.edges, 2.6), (dots, &mut buffers.vertices, 8.0)] {
            if !ends.is_empty() {
                let pen = Pen::new([red, green, blue, 255], width * lightness(ends.len()));
                self.batches.push(Batch {
                    pen,
                    positions: mesh.positions.clone(),
                    ends: buffer.update(commands, "a selection", &ends)?,
                });
            }
        }
        if !highlight.faces.is_empty() {
            let corners: Vec<u32> =
                highlight.faces.iter().flat_map(|&face| proxy.mesh().faces[face as usize]).collect();
            let corners = buffers.corners.update(commands, "a selection", &corners)?;
            self.tints.push(Tint { colour: highlight.colour, faces: GpuMesh { corners, ..mesh.clone() } });
        }
        Ok(())
    }

    fn add_wireframe(&mut self, commands: &mut Commands, frame: &Frame, mesh: &GpuMesh) -> Result<(), Error> {
        let is_current = |old: &Wireframe| {
            Arc::ptr_eq(&old.polygons, frame.proxy.polygons())
                && old.hides_background == frame.hides_background
        };
        let wireframe = match self.wireframe.take().filter(is_current) {
            Some(wireframe) => wireframe,
            None => Wireframe::of(commands, frame.proxy, frame.hides_background)?,
        };
        let weight = lightness(mesh.positions.len());
        for (mut pen, ends) in [(EDGE, &wireframe.edges), (VERTEX, &wireframe.vertices)]
            .into_iter()
            .take(1 + usize::from(frame.vertices))
        {
            pen.width *= weight;
            pen.colour[3] = (f32::from(pen.colour[3]) * weight.sqrt()) as u8;
            self.batches.push(Batch { pen, positions: mesh.positions.clone(), ends: ends.clone() });
        }
        self.wireframe = Some(wireframe);
        Ok(())
    }

    /// What lies behind the `mesh` is dimmed.
    pub fn draw(&mut self, commands: &mut Commands, canvas: &Canvas, mesh: &GpuMesh) -> Result<(), Error> {
        if self.batches.is_empty() && self.tints.is_empty() {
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
        let tint = |Tint { colour, faces }: &Tint| {
            let settings = &data::TintSettings { eye: canvas.camera_data, colour: linear(*colour) };
            faces.draw(shaders::Tint {
                settings,
                mesh: shaders::Mesh { positions: &faces.positions },
                proxy_depth,
            })
        };
        canvas.overlay(
            commands,
            &self.tints.iter().map(tint).chain(self.batches.iter().map(draw)).collect::<Vec<_>>(),
        )
    }
}
