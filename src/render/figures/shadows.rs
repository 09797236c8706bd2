//! The shadow maps of one sample: one for the sky, and some for each light.

use glam::{DVec2, DVec3, Vec2};

use super::batch::{Batch, Batcher, Shape};
use super::sequence;
use crate::geometry::bounding_sphere;
use crate::gpu::shaders::textures::{Covers, ShadowMaps};
use crate::gpu::shaders::{self, data::Caster};
use crate::gpu::{Commands, Error, Pass};
use crate::impossible::{Piece, Pose};

/// A caster's `object` for what is no figure.
const SCENERY: i32 = -1;

/// Shapes, and a sphere around them in the scene.
#[derive(Clone)]
struct Occluders {
    shapes: Vec<Shape>,
    middle: DVec3,
    radius: f64,
}

#[derive(Clone, Copy)]
enum LightSource {
    Sky {
        up: DVec3,
    },
    /// `spread` is the tangent of its angular radius.
    Distant {
        direction: DVec3,
        spread: f64,
    },
}

impl LightSource {
    /// The first sample is of a light's middle, and of the zenith.
    fn direction(self, sample: u32) -> DVec3 {
        let [share, turn] = sequence(sample, 1);
        let spoke_around = |axis: DVec3| {
            let (u, v) = axis.any_orthonormal_pair();
            let spoke = DVec2::from_angle(turn * std::f64::consts::TAU);
            u * spoke.x + v * spoke.y
        };
        match self {
            Self::Distant { direction, spread } => {
                (direction + spoke_around(direction) * spread * share.sqrt()).normalize()
            }
            Self::Sky { up } => up * (1.0 - share) + spoke_around(up) * (share * (2.0 - share)).sqrt(),
        }
    }
}

/// What is drawn into one map.
pub(super) struct ShadowLayer {
    /// With their sphere in the renderer's space.
    occluders: Occluders,
    source: LightSource,
    caster: Caster,
}

impl ShadowLayer {
    /// The first is the sky's. An eye's `own` pieces shade themselves, but a figure's shadow on all else is that of
    /// `between` the eyes, so that both see the same.
    pub fn all(
        commands: &mut Commands,
        own: &Batcher,
        batches: &[Batch],
        between: &Batcher,
        of_figures_only: bool,
    ) -> Result<Vec<Self>, Error> {
        let Batcher { pose, space, .. } = *between;
        let model = pose.model;
        let layer = |Occluders { shapes, middle, radius }, source, caster| Self {
            occluders: Occluders {
                shapes,
                middle: (middle - space.origin) / space.unit,
                radius: 1.01 * radius / space.unit,
            },
            source,
            caster,
        };
        let sky = LightSource::Sky { up: model.up };
        let mut layers = vec![layer(solids(own, batches, |_| true), sky, bytemuck::Zeroable::zeroed())];
        let figures = model.objects.iter().enumerate();
        let figures: Vec<_> = figures
            .filter_map(|(index, object)| Some((index, object.copycat?, pose.silhouette(index))))
            .collect();
        let is_scenery =
            |piece: &Piece| piece.object.is_none_or(|object| model.objects[object].copycat.is_none());
        let scenery = solids(own, batches, is_scenery);

        let twins = Pose::of_twins(model, pose.eye);
        for (number, light) in (0..).zip(&model.figures.lights).filter(|(_, light)| light.shadows) {
            let direction = light.direction.normalize();
            let source = LightSource::Distant { direction, spread: light.softness_deg.to_radians().tan() };
            let caster = |object: i32, on_itself: f32, on_others: f32| Caster {
                rows: Default::default(),
                light: number,
                object,
                shares: Vec2::new(on_itself, on_others),
            };
            if !of_figures_only && !scenery.shapes.is_empty() {
                layers.push(layer(scenery.clone(), source, caster(SCENERY, 1.0, 1.0)));
            }
            for &(object, strength, ref silhouette) in &figures {
                let is_twins = model.objects[object].twin_shadow;
                let pose = if is_twins { &twins } else { pose };
                let flattening = silhouette.flattening(direction, if is_twins { 0.0 } else { strength });
                let mut shapes = vec![];
                let mut corners = vec![];
                for piece in model.pieces.iter().filter(|piece| piece.object == Some(object)) {
                    let mesh = if strength > 0.0 { &piece.fine } else { &piece.mesh };
                    let slid: Vec<_> =
                        mesh.vertices.iter().map(|&vertex| flattening.slide(pose, piece, vertex)).collect();
                    let position =
                        |&corner: &u32| space.point(slid[corner as usize]).with_w(flattening.strength as f32);
                    let positions: Vec<_> = mesh.faces.as_flattened().iter().map(position).collect();
                    shapes.push(between.shape(commands, Some(piece), &positions)?);
                    corners.extend(slid);
                }
                let (middle, radius) = bounding_sphere(corners.into_iter());
                layers.push(layer(
                    Occluders { shapes, middle, radius },
                    source,
                    caster(object as i32, 0.0, 1.0),
                ));
                // A figure that shaded itself would give its shape away.
                if strength < 1.0 && !is_twins && !of_figures_only {
                    let itself = solids(own, batches, |piece| piece.object == Some(object));
                    layers.push(layer(itself, source, caster(object as i32, 1.0 - strength as f32, 0.0)));
                }
            }
        }
        Ok(layers)
    }

    /// Draws the map, and returns how to look into it.
    pub fn draw(
        &self,
        commands: &mut Commands,
        sample: u32,
        maps: &ShadowMaps,
        layer: u32,
        covers: &Covers,
    ) -> Result<Caster, Error> {
        let Occluders { ref shapes, middle, radius } = self.occluders;
        let toward = self.source.direction(sample);
        // Turning the map from sample to sample averages its texels away.
        let (u, v) = toward.any_orthonormal_pair();
        let turn = DVec2::from_angle(sample.into());
        let row =
            |axis: DVec3, offset: f64| (axis / radius).extend(offset - axis.dot(middle) / radius).as_vec4();
        let rows =
            [row(u * turn.x + v * turn.y, 0.0), row(v * turn.x - u * turn.y, 0.0), row(toward / 2.0, 0.5)];

        let draw = |shape: &Shape| {
            let cutting = shaders::Cutting { cuts: &shape.cuts.at_sample(sample), covers };
            shape.draw(shaders::ShadowMap { rows: &rows, positions: &shape.positions, cutting })
        };
        let pass = Pass { depth: Some(maps), is_biased: true, layer, ..Pass::default() };
        commands.draw(pass, &shapes.iter().map(draw).collect::<Vec<_>>())?;
        Ok(Caster { rows, ..self.caster })
    }
}

/// Some of the painted pieces, without their outlines.
fn solids(batcher: &Batcher, batches: &[Batch], is_chosen: impl Fn(&Piece) -> bool) -> Occluders {
    let pose = batcher.pose;
    let chosen = || {
        pose.model.pieces.iter().zip(batches).filter(|(piece, _)| piece.paint.is_some() && is_chosen(piece))
    };
    let corners =
        chosen().flat_map(|(piece, _)| piece.mesh.vertices.iter().map(|&vertex| pose.bend(piece, vertex)));
    let (middle, radius) =
        Some(bounding_sphere(corners)).filter(|&(_, radius)| radius > 0.0).unwrap_or_else(|| {
            let (middle, radius) = pose.model.bounds();
            (middle, radius.max(batcher.space.unit))
        });
    let shapes = chosen().map(|(_, batch)| Shape { triangles: batch.solid, ..batch.shape.clone() });
    Occluders { shapes: shapes.collect(), middle, radius }
}
