//! The figures as they are posed for one eye: all that its samples are made from.

use super::FigureResources;
use super::batch::{Batch, Batcher, Shape};
use super::lighting::{self, Mask};
use super::mirror::Reflections;
use super::shadows::ShadowLayer;
use crate::geometry::Camera;
use crate::gpu::shaders::data;
use crate::gpu::{Commands, Error};
use crate::impossible::{Piece, Pose};
use crate::proxy::Revision;
use crate::render::Frame;
use crate::render::canvas::Canvas;
use crate::render::uniforms::Space;

pub(super) struct PosedFigures {
    pub revision: Revision,
    eye: Camera,
    between_eyes: Camera,
    /// One for each piece, and then the ground's.
    pub batches: Vec<Batch>,
    /// What each layer of the covers is drawn from.
    pub covers: Vec<Vec<Shape>>,
    pub shadow_layers: Vec<ShadowLayer>,
    pub lighting: data::Lighting,
    pub reflections: Option<Reflections>,
    /// The standard deviation of the photos' blur, in radians.
    pub blur: f64,
    /// What takes the place of the picture below.
    pub backdrop: Option<[f32; 4]>,
}

impl PosedFigures {
    /// `earlier` must be of the same revision.
    pub fn new(
        commands: &mut Commands,
        space: Space,
        FigureResources { revision, model, textures }: &FigureResources,
        frame: &Frame,
        canvas: &Canvas,
        has_photos: bool,
        earlier: Option<Self>,
    ) -> Result<Self, Error> {
        let between_eyes = frame.viewpoint.middle();
        let pose_between = Pose::new(model, between_eyes.centre());
        let own = Batcher {
            space,
            eye: &canvas.camera,
            pose: &pose_between.beside(canvas.camera.centre()),
            textures,
        };
        let between = Batcher { eye: &between_eyes, pose: &pose_between, ..own };

        // What photos colour is large, and is the same from everywhere but for its cuts.
        let mut earlier = earlier.into_iter().flat_map(|posed| posed.batches);
        let batch = |piece| match earlier.next().filter(|batch| batch.is_photographed) {
            Some(batch) => Ok(Batch { shape: Shape { cuts: own.cuts(Some(piece)), ..batch.shape }, ..batch }),
            None => own.piece(commands, piece),
        };
        let mut batches = model.pieces.iter().map(batch).collect::<Result<Vec<_>, _>>()?;
        let shadow_layers = ShadowLayer::all(commands, &own, &batches, &between, frame.mask.is_some())?;
        if let Some(ground) = &model.figures.ground {
            batches.push(own.ground(commands, ground, !has_photos)?);
        }

        let shapes = |is_chosen: &dyn Fn(&Piece, &Batch) -> bool| -> Vec<Shape> {
            let chosen = model.pieces.iter().zip(&batches).filter(|(piece, batch)| is_chosen(piece, batch));
            chosen.map(|(_, batch)| batch.shape.clone()).collect()
        };
        let mut covers: Vec<_> =
            own.covers().iter().map(|name| shapes(&|piece, _| piece.name == *name)).collect();
        if !covers.is_empty() {
            covers.insert(0, shapes(&|_, batch| batch.is_photographed && batch.shape.cuts.is_empty()));
        }
        let lighting = lighting::of_model(space, model, frame.mask);
        let backdrop = match frame.mask {
            Some(_) => Some([0.0, 0.0, 0.0, 1.0]),
            None => (!has_photos).then(|| lighting::backdrop(&lighting, model)),
        };
        let reflections =
            Reflections::new(space, &pose_between, canvas.camera.centre(), frame.mask.is_some());
        let surroundings = model.figures.surroundings.filter(|_| frame.mask.is_none());
        Ok(Self {
            reflections: reflections.filter(|_| frame.mask.is_none_or(|mask| mask == Mask::Reflection)),
            blur: surroundings.map_or(0.0, |it| it.blur_deg.to_radians()),
            revision: *revision,
            eye: canvas.camera,
            between_eyes,
            batches,
            covers,
            shadow_layers,
            lighting,
            backdrop,
        })
    }

    pub fn is_for(&self, frame: &Frame, canvas: &Canvas) -> bool {
        self.eye == canvas.camera && self.between_eyes == frame.viewpoint.middle()
    }
}
