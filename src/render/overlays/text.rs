//! Panels of text, set in a fixed-width font from a sheet of glyphs drawn at the size needed.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use glam::{UVec2, Vec2, vec2};

use crate::geometry::Camera;
use crate::gpu::shaders::{self, data::Sprite, textures::Glyphs};
use crate::gpu::{Commands, Draw, Error, Format, Rows, Texture};
use crate::render::canvas::Canvas;
use crate::render::mesh::SyncedBuffer;
use crate::render::uniforms::linear;
use crate::render::{Panel, PanelAnchor};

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

/// A character, and its place in a panel.
struct Letter {
    character: char,
    column: usize,
    row: usize,
    colour: [u8; 4],
}

/// Breaks a panel's lines so that they fit into so many columns.
fn lay_out(text: &str, room: usize) -> Vec<Letter> {
    let lines = || text.lines().map(|line| line.split_once('\t').unwrap_or(("", line)));
    let indent = lines().map(|(key, _)| key.chars().count() + 2).max().unwrap_or(0);
    let mut letters = Vec::new();
    let mut write = |word: &str, start: usize, row: usize, colour: [u8; 4]| {
        letters.extend((start..).zip(word.chars()).map(|(column, character)| Letter {
            character,
            column,
            row,
            colour,
        }));
    };
    let mut row = 0;
    for (key, rest) in lines() {
        write(key, 0, row, HIGHLIGHT);
        let first = if key.is_empty() { 0 } else { indent };
        let mut column = first;
        for word in rest.split(' ') {
            let length = word.chars().count();
            if column > first && column + length > room {
                column = first;
                row += 1;
            }
            write(word, column, row, INK);
            column += length + 1;
        }
        row += 1;
    }
    letters
}

struct Sheet {
    image: Glyphs,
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
        let image = Glyphs::new(commands.gpu(), Format::R8_UNORM, size, None)?;
        commands.write_image(&image, Rows::of_layer(0, size), &texels)?;
        Ok(Self { image, type_size, cell })
    }

    fn corner(cell: UVec2, index: u32) -> UVec2 {
        cell * UVec2::new(index % SHEET_COLUMNS, index / SHEET_COLUMNS)
    }

    /// Lays a panel out in a picture, wrapping the lines that are too long for it.
    fn set(&self, panel: &Panel, camera: &Camera, sprites: &mut Vec<Sprite>) {
        let cell = self.cell.as_vec2();
        let picture = camera.lens.size.as_vec2();
        let padding = (cell.y * 0.45).round();
        let room = (((picture.x - 4.0 * padding) / cell.x) as usize).max(8);
        let letters = lay_out(&panel.text, room);
        let place = |letter: &Letter| vec2(letter.column as f32, letter.row as f32);
        let cells = letters.iter().map(|letter| place(letter) + 1.0).fold(Vec2::ZERO, Vec2::max);
        let size = cells.max(Vec2::Y * panel.text.lines().count() as f32) * cell + 2.0 * padding;
        let corner = match panel.anchor {
            PanelAnchor::TopLeft => Vec2::splat(padding),
            PanelAnchor::BottomLeft => vec2(padding, picture.y - size.y - padding),
            PanelAnchor::At(point) | PanelAnchor::Under(point) => {
                let Some(pixel) = camera.project(point) else { return };
                let drop = if panel.anchor == PanelAnchor::At(point) { 0.0 } else { size.y };
                (pixel.as_vec2() - size / 2.0 + Vec2::Y * drop).round()
            }
        };
        sprites.push(Sprite {
            corner,
            size,
            colour: linear(if panel.text.ends_with('\t') { CHOSEN_PAPER } else { PAPER }),
            source: Vec2::ZERO,
            rounding: padding,
            ..bytemuck::Zeroable::zeroed()
        });
        sprites.extend(letters.iter().filter(|letter| letter.character != ' ').map(|letter| {
            let index = repertoire().position(|known| known == letter.character).unwrap_or(0);
            Sprite {
                corner: corner + padding + place(letter) * cell,
                size: cell,
                colour: linear(letter.colour),
                source: Self::corner(self.cell, index as u32).as_vec2(),
                ..bytemuck::Zeroable::zeroed()
            }
        }));
    }
}

#[derive(Default)]
pub(in crate::render) struct Text {
    sheet: Option<Sheet>,
    /// For each eye.
    sprites: [SyncedBuffer<Sprite>; 2],
}

impl Text {
    pub fn draw(&mut self, commands: &mut Commands, canvas: &Canvas, panels: &[Panel]) -> Result<(), Error> {
        if panels.is_empty() {
            return Ok(());
        }
        let type_size = (TYPE_SIZE * canvas.zoom).round();
        let sheet = match self.sheet.take().filter(|sheet| sheet.type_size == type_size) {
            Some(sheet) => sheet,
            None => Sheet::draw(commands, type_size)?,
        };
        let sheet = self.sheet.insert(sheet);
        let mut sprites = Vec::new();
        panels.iter().for_each(|panel| sheet.set(panel, &canvas.camera, &mut sprites));
        let sprites = &self.sprites[canvas.id.eye].update(commands, "text", &sprites)?;
        let inputs = shaders::Text { target_size: &canvas.size().as_vec2(), sprites, glyphs: &sheet.image };
        canvas.overlay(commands, &[Draw::new(inputs, 2 * sprites.len())])
    }
}
