//! A posed model as lists of triangles on the GPU.

use bytemuck::Zeroable;
use glam::{DVec3, Vec2, Vec3, Vec4};

use super::cuts::Cuts;
use super::lighting::light_of;
use super::textures::Textures;
use crate::geometry::Camera;
use crate::gpu::shaders::constants::{CATCHER, FAR_SIDE, GROUND};
use crate::gpu::shaders::data::Look;
use crate::gpu::{Bound, Commands, Draw, Error, Storage};
use crate::impossible::{Piece, Pose};
use crate::proxy::{Ground, Paint};
use crate::render::uniforms::Space;

/// Half an outline's width, as a share of the picture's shorter side, and how bright it is beside its paint.
const OUTLINE: f64 = 0.0011;
const INK: f32 = 0.1;

/// Triangles with one set of cuts.
#[derive(Clone)]
pub(super) struct Shape {
    pub cuts: Cuts,
    pub positions: Storage<Vec4>,
    pub triangles: usize,
}

impl Shape {
    pub fn draw(&self, inputs: impl Into<Bound>) -> Draw {
        Draw::new(inputs, self.triangles)
    }
}

/// A piece, or the ground, as an eye sees it.
pub(super) struct Batch {
    pub shape: Shape,
    pub looks: Storage<Look>,
    /// The triangles before the outline's.
    pub solid: usize,
    pub is_photographed: bool,
}

/// What turns a pose into batches.
pub(super) struct Batcher<'a> {
    pub space: Space,
    pub eye: &'a Camera,
    pub pose: &'a Pose<'a>,
    pub textures: &'a Textures,
}

impl Batcher<'_> {
    /// The parts that others are behind, in the order of their layers.
    pub fn covers(&self) -> Vec<&str> {
        let mut covers: Vec<&str> =
            self.pose.model.figures.cuts.iter().filter_map(|cut| cut.behind.as_deref()).collect();
        covers.sort_unstable();
        covers.dedup();
        covers
    }

    pub fn cuts(&self, piece: Option<&Piece>) -> Cuts {
        let cuts = piece.map(|piece| self.pose.cuts(piece)).unwrap_or_default();
        let is_cut = |other: &&Piece| self.pose.model.figures.cuts.iter().any(|cut| cut.part == other.name);
        let number = self
            .pose
            .model
            .pieces
            .iter()
            .filter(is_cut)
            .position(|other| piece.is_some_and(|piece| piece.name == other.name));
        Cuts::new(self.space, self.eye, number.unwrap_or(0), &cuts, &self.covers())
    }

    pub fn shape(
        &self,
        commands: &mut Commands,
        piece: Option<&Piece>,
        positions: &[Vec4],
    ) -> Result<Shape, Error> {
        Ok(Shape {
            cuts: self.cuts(piece),
            positions: commands.upload("a figure", positions)?,
            triangles: positions.len() / 3,
        })
    }

    fn look(&self, paint: Option<&Paint>) -> Look {
        let plain =
            Look { normal: self.pose.model.up.as_vec3(), kind: CATCHER, object: -1.0, ..Zeroable::zeroed() };
        paint.map_or(plain, |paint| Look {
            kind: 0.0,
            colour: light_of(paint.colour),
            texture: self.textures.layer(paint) as f32,
            ..plain
        })
    }

    fn place(&self, point: DVec3, normal: DVec3, paint: &Paint) -> Vec2 {
        paint.place_of(point - self.space.origin, normal, self.pose.model.up)
    }

    pub fn piece(&self, commands: &mut Commands, piece: &Piece) -> Result<Batch, Error> {
        let Self { pose, space, .. } = self;
        let mesh = &piece.mesh;
        let figure = piece.object.filter(|&object| pose.model.objects[object].copycat.is_some());
        let look =
            Look { object: figure.map_or(-1.0, |object| object as f32), ..self.look(piece.paint.as_ref()) };
        let bent: Vec<DVec3> = mesh.vertices.iter().map(|&vertex| pose.bend(piece, vertex)).collect();
        let mut corners: Vec<DVec3> =
            mesh.faces.as_flattened().iter().map(|&corner| bent[corner as usize]).collect();
        let mut looks = vec![look; corners.len()];
        let is_bent = pose.model.figures.bends.iter().any(|bend| bend.part == piece.name);
        if let Some(paint) = &piece.paint {
            for ((&face, normals), looks) in mesh.faces.iter().zip(&piece.normals).zip(looks.chunks_mut(3)) {
                let rest = mesh.corners(face);
                let flat = mesh.normal(face).normalize_or(DVec3::Z);
                // An open surface is shaded on whichever side is seen.
                let [a, b, c] = face.map(|corner| bent[corner as usize]);
                let side = (b - a).cross(c - a).dot(pose.eye - a).signum();
                if is_bent && piece.is_closed && side < 0.0 {
                    looks.iter_mut().for_each(|look| look.kind = FAR_SIDE);
                }
                for corner in 0..3 {
                    looks[corner].normal = (normals[corner] * side).as_vec3();
                    looks[corner].place = self.place(rest[corner], flat, paint);
                }
            }
            corners.extend(
                pose.outline(piece)
                    .filter(|_| pose.model.figures.outlines)
                    .flat_map(|edge| self.ribbon(edge, is_bent)),
            );
            looks.resize(
                corners.len(),
                Look { normal: Vec3::ZERO, texture: 0.0, colour: look.colour * INK, ..look },
            );
        }
        let positions: Vec<Vec4> =
            corners.into_iter().map(|corner| space.point(corner).with_w(1.0)).collect();
        let shape = self.shape(commands, Some(piece), &positions)?;
        let looks = commands.upload("a figure's looks", &looks)?;
        Ok(Batch { shape, looks, solid: mesh.faces.len(), is_photographed: piece.paint.is_none() })
    }

    /// Two triangles of even width on the screen, a little before an edge. A bend makes faces steep, and there they
    /// must be farther before it.
    fn ribbon(&self, [a, b]: [DVec3; 2], is_bent: bool) -> [DVec3; 6] {
        let lens = &self.eye.lens;
        let eye = self.pose.eye;
        let angle = (OUTLINE * f64::from(lens.size.min_element())).max(0.4) / lens.focal.y;
        let corner = |end: DVec3, other: DVec3, side: f64| {
            let (sight, distance) = (end - eye).normalize_and_length();
            let outward = (end - other).reject_from_normalized(sight).normalize_or_zero();
            let slope = (end - other).dot(sight).abs() / (end - other).dot(outward).max(1e-30);
            let lift = if is_bent { 5.0 + 3.0 * slope.min(20.0) } else { 5.0 };
            end + (0.6 * outward + sight.cross(outward) * side - lift * sight) * angle * distance
        };
        let [p, q, r, s] = [corner(a, b, 1.0), corner(a, b, -1.0), corner(b, a, 1.0), corner(b, a, -1.0)];
        [p, q, r, r, s, p]
    }

    /// A square that is wide enough to have faded away at its edges.
    pub fn ground(&self, commands: &mut Commands, ground: &Ground, is_seen: bool) -> Result<Batch, Error> {
        let up = self.pose.model.up;
        let (middle, radius) = self.pose.model.bounds();
        // It lies a hair low, so that it never shows through what stands on it.
        let foot = middle - up * ((middle - ground.point).dot(up) + 1e-3 * radius);
        let (u, v) = up.any_orthonormal_pair();
        let corners = [u, v, -u, -u, -v, u].map(|spoke| foot + spoke * 16.0 * radius);
        let look =
            if is_seen { Look { kind: GROUND, ..self.look(Some(&ground.paint)) } } else { self.look(None) };
        let looks = corners.map(|corner| Look { place: self.place(corner, up, &ground.paint), ..look });
        let shape = self.shape(commands, None, &self.space.points(&corners))?;
        Ok(Batch { shape, looks: commands.upload("the ground", &looks)?, solid: 0, is_photographed: false })
    }
}
