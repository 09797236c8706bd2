//! The interface, which egui lays out, around each eye's picture.
//!
//! Both eyes get the same pixels, so it sits at the screen's depth. Each keeps its whole picture from frame to frame,
//! and only what has changed is drawn again: on a software GPU, drawing it all costs more than the scene does.

use std::collections::HashMap;

use egui::epaint::{ImageData, ImageDelta, Primitive};
use egui::{ClippedPrimitive, Rect, TextureId};
use glam::{UVec2, Vec2, Vec4};

use crate::gpu::shaders::textures::{PanelTexture, Picture};
use crate::gpu::shaders::{self, data};
use crate::gpu::{BlendMode, Commands, Draw, Error, Format, Image, Pass, Rows, Storage, Target, Texture};
use crate::render::COLOUR;

/// The interface of one frame. It covers all but the scene's area.
#[derive(Default)]
pub(crate) struct Painting {
    pub primitives: Vec<ClippedPrimitive>,
    /// What has become of the textures since the last one that was painted.
    pub new_texels: Vec<(TextureId, ImageDelta)>,
    pub freed: Vec<TextureId>,
    pub pixels_per_point: f32,
    /// The corners of the scene's picture, in pixels.
    pub scene: [UVec2; 2],
}

/// With a copy of its texels, since egui changes it in small blocks.
struct Sheet {
    image: PanelTexture,
    texels: Vec<egui::Color32>,
}

#[derive(Clone)]
struct Batch {
    clip: Rect,
    /// What it may cover.
    bounds: Rect,
    mesh: egui::Mesh,
    vertices: Storage<data::PanelVertex>,
    corners: Storage<u32>,
}

#[derive(Default)]
pub(crate) struct PanelPainter {
    sheets: HashMap<TextureId, Sheet>,
    batches: Vec<Batch>,
    pictures: [Target<Picture>; 2],
    /// What the batches were last drawn on: the size, the pixels in a point, and the number of eyes.
    drawn_for: Option<(UVec2, f32, usize)>,
}

impl PanelPainter {
    /// The eyes' whole pictures, with the scene's in their place if there are any.
    pub fn paint(
        &mut self,
        commands: &mut Commands,
        painting: &mut Painting,
        size: UVec2,
        scenes: &[Image],
    ) -> Result<[Image; 2], Error> {
        let _span = tracing::debug_span!("interface").entered();
        let new_texels = std::mem::take(&mut painting.new_texels);
        new_texels.iter().try_for_each(|(id, delta)| self.update_sheet(commands, *id, delta))?;
        let scale = painting.pixels_per_point;
        let eyes = scenes.len().max(1);
        let mut changed = self.update_batches(commands, &painting.primitives)?;
        if self.drawn_for.replace((size, scale, eyes)) != Some((size, scale, eyes)) || !new_texels.is_empty()
        {
            changed = Rect::EVERYTHING;
        }
        let [low, high] =
            painting.scene.map(|corner| egui::Pos2::from((corner.as_vec2() / scale).to_array()));
        let mut pictures = Vec::new();
        for eye in 0..eyes {
            let picture = self.pictures[eye].get(commands.gpu(), COLOUR, size)?.0;
            if changed == Rect::EVERYTHING {
                commands.draw(
                    Pass { colours: &[&picture], clear: Some([0.0, 0.0, 0.0, 1.0]), ..Pass::default() },
                    &[],
                )?;
            }
            self.draw(commands, &picture, changed, scale)?;
            if let Some(scene) = scenes.get(eye) {
                commands.copy_image(scene, &picture, painting.scene[0])?;
                self.draw(commands, &picture, Rect::from_min_max(low, high), scale)?;
            }
            pictures.push(picture);
        }
        painting.freed.drain(..).for_each(|id| drop(self.sheets.remove(&id)));
        Ok([pictures[0].clone(), pictures[eyes - 1].clone()])
    }

    fn update_sheet(
        &mut self,
        commands: &mut Commands,
        id: TextureId,
        delta: &ImageDelta,
    ) -> Result<(), Error> {
        let ImageData::Color(block) = &delta.image;
        let [width, height] = [block.width(), block.height()];
        if delta.pos.is_none() {
            let size = UVec2::new(width as u32, height as u32);
            let image = PanelTexture::new(commands.gpu(), Format::R8G8B8A8_UNORM, size, None)?;
            self.sheets.insert(id, Sheet { image, texels: vec![egui::Color32::TRANSPARENT; width * height] });
        }
        let Some(Sheet { image, texels }) = self.sheets.get_mut(&id) else { return Ok(()) };
        let [left, top] = delta.pos.unwrap_or_default();
        let stride = image.size().x as usize;
        let band = &mut texels[top * stride..(top + height) * stride];
        for (row, new) in band.chunks_mut(stride).zip(block.pixels().chunks(width)) {
            row[left..left + width].copy_from_slice(new);
        }
        let rows = Rows { top: top as u32, ..Rows::of_layer(0, image.size().with_y(height as u32)) };
        commands.write_image(image, rows, bytemuck::cast_slice(band))
    }

    /// Returns the rectangle around what has come or gone.
    fn update_batches(
        &mut self,
        commands: &mut Commands,
        primitives: &[ClippedPrimitive],
    ) -> Result<Rect, Error> {
        let mut old = std::mem::take(&mut self.batches);
        let mut changed = Rect::NOTHING;
        for ClippedPrimitive { clip_rect: clip, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            if let Some(index) = old.iter().position(|batch| batch.clip == *clip && batch.mesh == *mesh) {
                self.batches.push(old.remove(index));
                continue;
            }
            let vertex = |vertex: &egui::epaint::Vertex| data::PanelVertex {
                place: Vec2::new(vertex.pos.x, vertex.pos.y),
                texel: Vec2::new(vertex.uv.x, vertex.uv.y),
                colour: Vec4::from(vertex.color.to_normalized_gamma_f32()),
            };
            let bounds = mesh.calc_bounds().intersect(*clip);
            changed |= bounds;
            self.batches.push(Batch {
                clip: *clip,
                bounds,
                mesh: mesh.clone(),
                vertices: commands
                    .upload("the interface", &mesh.vertices.iter().map(vertex).collect::<Vec<_>>())?,
                corners: commands.upload("the interface", &mesh.indices)?,
            });
        }
        Ok(old.iter().fold(changed, |changed, gone| changed | gone.bounds))
    }

    /// Draws what lies in a rectangle.
    fn draw(&self, commands: &mut Commands, picture: &Image, area: Rect, scale: f32) -> Result<(), Error> {
        let size = picture.size().as_vec2();
        let draw = |batch: &Batch| {
            let Rect { min, max } = batch.clip;
            let settings = &data::PanelSettings {
                clip: Vec4::new(min.x, min.y, max.x, max.y),
                size: size / scale,
                ..bytemuck::Zeroable::zeroed()
            };
            let panel_texture = &self.sheets.get(&batch.mesh.texture_id)?.image;
            Some(Draw::indexed(
                shaders::Panels { settings, vertices: &batch.vertices, panel_texture },
                &batch.corners,
            ))
        };
        let draws: Vec<Draw> = self
            .batches
            .iter()
            .filter(|batch| batch.bounds.intersects(area.shrink(0.6)))
            .filter_map(draw)
            .collect();
        if draws.is_empty() || !area.is_positive() {
            return Ok(());
        }
        let window = [area.min, area.max]
            .map(|corner| (Vec2::new(corner.x, corner.y) * scale).round().clamp(Vec2::ZERO, size).as_uvec2());
        commands.draw(
            Pass { colours: &[picture], blend: BlendMode::Over, window: Some(window), ..Pass::default() },
            &draws,
        )
    }
}
