//! The shadow maps of one sample: one for the sky, and some for each light.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec2, Vec4};

use super::batch::{Batch, Batcher, Shape, draw_shapes};
use super::sequence;
use crate::geometry::bounding_sphere;
use crate::gpu::{Binding, Commands, Depth, Error, Image, Pass, Raster, shaders};
use crate::impossible::Piece;
use crate::render::Targets;

/// Mirrors `Caster` in `shaders/figure.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Caster {
    rows: [Vec4; 3],
    light: u32,
    object: i32,
    shares: Vec2,
}

/// What is drawn into one map.
pub(super) struct Layer {
    shapes: Vec<Shape>,
    /// Around them all, in the renderer's space.
    sphere: (DVec3, f64),
    /// The light's direction and the tangent of its radius; for the sky, up and nothing.
    source: (DVec3, Option<f64>),
    caster: Caster,
}

impl Layer {
    /// The first is the sky's. An eye's own pieces shade themselves, but a figure's shadow on all else is that of
    /// `between` the eyes, so that both see the same.
    pub fn all(
        commands: &mut Commands,
        own: (&Batcher, &[Batch]),
        between: &Batcher,
        of_figures_only: bool,
    ) -> Result<Vec<Self>, Error> {
        let (pose, model, space) = (between.pose, between.pose.model, between.space);
        let (middle, radius) = model.bounds();
        let solids = |is_chosen: &dyn Fn(&Piece) -> bool| {
            let chosen = || {
                model.pieces.iter().zip(own.1).filter(|(piece, _)| piece.paint.is_some() && is_chosen(piece))
            };
            let corners = chosen().flat_map(|(piece, _)| {
                piece.mesh.vertices.iter().map(|&vertex| own.0.pose.bend(piece, vertex))
            });
            let sphere = Some(bounding_sphere(corners))
                .filter(|&(_, radius)| radius > 0.0)
                .unwrap_or((middle, radius.max(space.unit)));
            (
                chosen()
                    .map(|(_, batch)| Shape { triangles: batch.solid, ..batch.shape.clone() })
                    .collect::<Vec<_>>(),
                sphere,
            )
        };
        let layer = |(shapes, (middle, radius)): (_, (DVec3, f64)), source, caster| Self {
            shapes,
            sphere: ((middle - space.origin) / space.unit, 1.01 * radius / space.unit),
            source,
            caster,
        };
        let mut layers = vec![layer(solids(&|_| true), (model.up, None), Zeroable::zeroed())];
        let figures = model
            .objects
            .iter()
            .enumerate()
            .filter_map(|(index, object)| Some((index, object.copycat?, pose.silhouette(index))));
        let figures: Vec<_> = figures.collect();
        let scenery =
            solids(&|piece| piece.object.is_none_or(|object| model.objects[object].copycat.is_none()));
        for (number, light) in (0..).zip(&model.figures.lights).filter(|(_, light)| light.shadows) {
            let source = (light.direction.normalize(), Some(light.softness_deg.to_radians().tan()));
            let caster = |object: i32, shares: [f32; 2]| Caster {
                light: number,
                object,
                shares: shares.into(),
                ..Zeroable::zeroed()
            };
            if !of_figures_only && !scenery.0.is_empty() {
                layers.push(layer(scenery.clone(), source, caster(-1, [1.0; 2])));
            }
            for &(object, strength, ref silhouette) in &figures {
                let (flattening, mut shapes, mut corners) =
                    (silhouette.flattening(source.0, strength), vec![], vec![]);
                for piece in model.pieces.iter().filter(|piece| piece.object == Some(object)) {
                    let mesh = if strength > 0.0 { &piece.fine } else { &piece.mesh };
                    let slid: Vec<_> =
                        mesh.vertices.iter().map(|&vertex| flattening.slide(pose, piece, vertex)).collect();
                    let position =
                        |&corner: &u32| space.point(slid[corner as usize]).with_w(flattening.strength as f32);
                    shapes.push(between.shape(
                        commands,
                        Some(piece),
                        &mesh.faces.as_flattened().iter().map(position).collect::<Vec<_>>(),
                    )?);
                    corners.extend(slid);
                }
                layers.push(layer(
                    (shapes, bounding_sphere(corners.into_iter())),
                    source,
                    caster(object as i32, [0.0, 1.0]),
                ));
                // A figure that shaded itself would give its shape away.
                if strength < 1.0 && !of_figures_only {
                    layers.push(layer(
                        solids(&|piece| piece.object == Some(object)),
                        source,
                        caster(object as i32, [1.0 - strength as f32, 0.0]),
                    ));
                }
            }
        }
        Ok(layers)
    }

    /// The first sample is of a light's middle, and of the zenith.
    fn direction(&self, sample: u32) -> DVec3 {
        let ((axis, spread), [share, turn]) = (self.source, sequence(sample, 1));
        let (spoke, (u, v)) = (DVec2::from_angle(turn * std::f64::consts::TAU), axis.any_orthonormal_pair());
        match spread {
            Some(spread) => (axis + (u * spoke.x + v * spoke.y) * spread * share.sqrt()).normalize(),
            None => axis * (1.0 - share) + (u * spoke.x + v * spoke.y) * (share * (2.0 - share)).sqrt(),
        }
    }

    /// Draws the map, and returns how to look into it.
    pub fn draw(
        &self,
        commands: &mut Commands,
        targets: &mut Targets,
        sample: u32,
        (maps, layer): (&Image, u32),
        covers: &Image,
    ) -> Result<Caster, Error> {
        let (toward, (middle, radius)) = (self.direction(sample), self.sphere);
        // Turning the map from sample to sample averages its texels away.
        let (u, v) = toward.any_orthonormal_pair();
        let turn = DVec2::from_angle(sample.into());
        let row =
            |axis: DVec3, offset: f64| (axis / radius).extend(offset - axis.dot(middle) / radius).as_vec4();
        let rows =
            [row(u * turn.x + v * turn.y, 0.0), row(v * turn.x - u * turn.y, 0.0), row(toward / 2.0, 0.5)];

        let pipeline =
            targets.pipeline(&shaders::CASTER, Some(Raster { depth: Depth::Biased, ..Raster::default() }))?;
        let cuts: Vec<_> = self.shapes.iter().map(|shape| shape.cuts.at_sample(sample)).collect();
        let shapes = self.shapes.iter().zip(&cuts).map(|(shape, cuts)| {
            (
                shape,
                [
                    Binding::value(cuts),
                    Binding::Image(covers),
                    Binding::value(&rows),
                    Binding::Buffer(&shape.positions),
                ],
            )
        });
        draw_shapes(commands, Pass { depth: Some(maps), layer, ..Pass::default() }, &pipeline, shapes)?;
        Ok(Caster { rows, ..self.caster })
    }
}
