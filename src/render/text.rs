//! Panels of text, set in a fixed-width font from a sheet of glyphs drawn at the size needed.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use bytemuck::NoUninit;
use glam::{UVec2, Vec2, Vec4, vec2};

use super::uniforms::linear;
use super::{Anchor, COLOUR, Canvas, Panel};
use crate::geometry::Camera;
use crate::gpu::{Binding, Commands, Draw, Error, Format, Gpu, Image, Mix, Pipeline, Raster, Rows, shaders};

const INK: [u8; 4] = [236, 239, 244, 255];
const HIGHLIGHT: [u8; 4] = [255, 200, 87, 255];
const PAPER: [u8; 4] = [14, 17, 22, 240];
const CHOSEN_PAPER: [u8; 4] = [84, 56, 8, 250];
/// The height of the type in a picture 720 high.
const TYPE_SIZE: f32 = 15.0;
const SHEET_COLUMNS: u32 = 16;

/// The characters on the sheet. Any other is shown as the first.
fn repertoire() -> impl Iterator<Item = char> {
    "?←→↑↓…−".chars().chain('!'..='~').chain('¡'..='ÿ')
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Sprite {
    corner: Vec2,
    size: Vec2,
    colour: Vec4,
    source: Vec2,
    rounding: f32,
    padding: f32,
}

struct Sheet {
    image: Image,
    type_size: f32,
    cell: UVec2,
}

impl Sheet {
    fn draw(commands: &mut Commands, type_size: f32) -> Result<Self, Error> {
        let font =
            FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the built-in font is whole");
        let font = font.as_scaled(type_size);
        let cell = vec2(font.h_advance(font.glyph_id('m')), 1.25 * type_size).ceil().as_uvec2();
        let size = cell * UVec2::new(SHEET_COLUMNS, (repertoire().count() as u32).div_ceil(SHEET_COLUMNS));
        let mut texels = vec![0; size.element_product() as usize];
        for (index, character) in (0..).zip(repertoire()) {
            let mut glyph = font.scaled_glyph(character);
            glyph.position = point(0.0, (font.ascent() + 0.12 * type_size).round());
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let start = outline.px_bounds().min;
            outline.draw(|x, y, coverage| {
                let inside = UVec2::new(x, y).wrapping_add_signed(vec2(start.x, start.y).as_ivec2());
                if inside.cmplt(cell).all() {
                    let texel = Self::corner(cell, index) + inside;
                    texels[(texel.y * size.x + texel.x) as usize] = (coverage * 255.0) as u8;
                }
            });
        }
        let image = Image::new(commands.gpu(), "glyphs", Format::R8_UNORM, size, None)?;
        commands.write_image(&image, Rows::of_layer(0, size), &texels)?;
        Ok(Self { image, type_size, cell })
    }

    fn corner(cell: UVec2, index: u32) -> UVec2 {
        cell * UVec2::new(index % SHEET_COLUMNS, index / SHEET_COLUMNS)
    }

    /// Lays a panel out in a picture, wrapping the lines that are too long for it.
    fn set(&self, panel: &Panel, camera: &Camera, sprites: &mut Vec<Sprite>) {
        let (cell, picture) = (self.cell.as_vec2(), camera.lens.size.as_vec2());
        let padding = (cell.y * 0.45).round();
        let room = (((picture.x - 4.0 * padding) / cell.x) as usize).max(8);
        let lines = || panel.text.lines().map(|line| line.split_once('\t').unwrap_or(("", line)));
        let indent = lines().map(|(key, _)| key.chars().count() + 2).max().unwrap_or(0);

        let (mut glyphs, mut row) = (Vec::new(), 0);
        for (key, rest) in lines() {
            glyphs.extend(
                key.chars().enumerate().map(|(column, character)| (column, row, character, HIGHLIGHT)),
            );
            let first = if key.is_empty() { 0 } else { indent };
            let mut column = first;
            for word in rest.split(' ') {
                let length = word.chars().count();
                if column > first && column + length > room {
                    (column, row) = (first, row + 1);
                }
                glyphs.extend(
                    (column..).zip(word.chars()).map(|(column, character)| (column, row, character, INK)),
                );
                column += length + 1;
            }
            row += 1;
        }
        let columns = glyphs.iter().map(|&(column, ..)| column + 1).max().unwrap_or(0);
        let size = vec2(columns as f32, row as f32) * cell + 2.0 * padding;
        let corner = match panel.anchor {
            Anchor::TopLeft => Vec2::splat(padding),
            Anchor::BottomLeft => vec2(padding, picture.y - size.y - padding),
            Anchor::At(point) | Anchor::Under(point) => {
                let Some(pixel) = camera.project(point) else { return };
                let drop = if panel.anchor == Anchor::At(point) { 0.0 } else { size.y };
                (pixel.as_vec2() - size / 2.0 + Vec2::Y * drop).round()
            }
        };
        sprites.push(Sprite {
            corner,
            size,
            colour: linear(if panel.text.ends_with('\t') { CHOSEN_PAPER } else { PAPER }),
            source: Vec2::ZERO,
            rounding: padding,
            padding: 0.0,
        });
        sprites.extend(glyphs.into_iter().filter(|&(_, _, character, _)| character != ' ').map(
            |(column, row, character, colour)| {
                Sprite {
                    corner: corner + padding + vec2(column as f32, row as f32) * cell,
                    size: cell,
                    colour: linear(colour),
                    source: Self::corner(
                        self.cell,
                        repertoire().position(|known| known == character).unwrap_or(0) as u32,
                    )
                    .as_vec2(),
                    rounding: 0.0,
                    padding: 0.0,
                }
            },
        ));
    }
}

pub(super) struct Text {
    pipeline: Pipeline,
    sheet: Option<Sheet>,
}

impl Text {
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        let raster = Raster { colours: &[COLOUR], mix: Mix::Over, ..Raster::default() };
        Ok(Self { pipeline: Pipeline::graphics(gpu, &shaders::TEXT, raster)?, sheet: None })
    }

    pub fn draw(&mut self, commands: &mut Commands, canvas: &Canvas, panels: &[Panel]) -> Result<(), Error> {
        if panels.is_empty() {
            return Ok(());
        }
        let type_size = (TYPE_SIZE * canvas.zoom).round();
        let sheet = match self.sheet.take().filter(|sheet| sheet.type_size == type_size) {
            Some(sheet) => sheet,
            None => Sheet::draw(commands, type_size)?,
        };
        let (sheet, picture, mut sprites) =
            (self.sheet.insert(sheet), canvas.colour.size().as_vec2(), Vec::new());
        panels.iter().for_each(|panel| sheet.set(panel, &canvas.camera, &mut sprites));
        let bindings = [Binding::value(&picture), Binding::slice(&sprites), Binding::Image(&sheet.image)];
        canvas.overlay(commands, &[Draw::new(&self.pipeline, &bindings, 2 * sprites.len())])
    }
}
