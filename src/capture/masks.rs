//! The parts of photos that are left out, and the photos that are switched off.
//!
//! A photo is decoded with its mask as alpha, and with the background's colour in place of what is masked. So nothing
//! that is hidden can bleed into a picture, however that is filtered.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::{UVec2, Vec2};
use image::imageops::{self, FilterType};
use image::{GrayImage, Luma, RgbaImage};

use super::{Capture, decode_photo};
use crate::formats::Error;
use crate::formats::masks::{MaskStroke, PhotoEdits};
use crate::geometry::{Grid, cells_of};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Masks {
    /// The views that have a file, and its length.
    pub files: BTreeMap<String, u64>,
    pub edits: PhotoEdits,
    /// Whether they outline an object. What is masked is then empty space, and not something that other photos show.
    pub are_cut_outs: bool,
}

impl Masks {
    pub fn path(project: &Path, view_name: &str) -> PathBuf {
        project.join("masks").join(format!("{view_name}.png"))
    }
}

/// What makes one view's mask.
#[derive(Clone)]
pub(super) struct MaskSource {
    file: Option<PathBuf>,
    strokes: Vec<MaskStroke>,
    background: [u8; 3],
}

impl MaskSource {
    fn decode(&self, size: UVec2) -> Result<GrayImage, Error> {
        let mut mask = match &self.file {
            Some(path) => decode_photo(path)?.into_luma8(),
            None => GrayImage::from_pixel(size.x, size.y, Luma([255])),
        };
        if UVec2::from(mask.dimensions()) != size {
            mask = imageops::resize(&mask, size.x, size.y, FilterType::Triangle);
        }
        self.strokes.iter().for_each(|stroke| paint(&mut mask, stroke));
        Ok(mask)
    }

    pub fn apply(&self, photo: &mut RgbaImage) -> Result<(), Error> {
        let mask = self.decode(photo.dimensions().into())?;
        for (pixel, &kept) in photo.pixels_mut().zip(mask.iter()).filter(|(_, kept)| **kept < 255) {
            let over = |channel: usize| {
                let sum = u32::from(pixel[channel]) * u32::from(kept)
                    + u32::from(self.background[channel]) * u32::from(255 - kept);
                ((sum + 127) / 255) as u8
            };
            pixel.0 = [over(0), over(1), over(2), kept];
        }
        Ok(())
    }
}

fn paint(mask: &mut GrayImage, stroke: &MaskStroke) {
    let size = UVec2::from(mask.dimensions());
    let radius = stroke.radius * size.x as f32;
    let ends = stroke.path.iter().zip(stroke.path.iter().skip(1).chain(stroke.path.last()));
    for [from, to] in ends.map(|(&from, &to)| [from, to].map(|end| end * size.x as f32)) {
        let low = (from.min(to) - radius).as_uvec2().min(size);
        let high = (from.max(to) + radius + 1.0).as_uvec2().min(size);
        for pixel in cells_of(high.saturating_sub(low)).map(|cell| cell + low) {
            let offset: Vec2 = pixel.as_vec2() + 0.5 - from;
            let along = (offset.dot(to - from) / from.distance_squared(to).max(1e-9)).clamp(0.0, 1.0);
            if offset.distance((to - from) * along) <= radius {
                mask[pixel.into()] = Luma([if stroke.restores { 255 } else { 0 }]);
            }
        }
    }
}

/// A decoded photo's alpha, unless nothing of it is masked.
pub(crate) fn mask_in(photo: &RgbaImage) -> Option<Grid<u8>> {
    let levels = || photo.pixels().map(|pixel| pixel[3]);
    levels()
        .any(|level| level < 255)
        .then(|| Grid { size: photo.dimensions().into(), cells: levels().collect() })
}

impl Capture {
    /// Whether a view's photo is blended, matched and baked. One that is switched off is only shown.
    pub fn is_on(&self, view: usize) -> bool {
        self.masks.edits.get(&self.views[view].name).is_none_or(|edit| !edit.off)
    }

    /// Whether some of a view's photo may be left out.
    pub fn has_mask(&self, view: usize) -> bool {
        let name = &self.views[view].name;
        self.masks.files.contains_key(name)
            || self.masks.edits.get(name).is_some_and(|edit| !edit.strokes.is_empty())
    }

    /// Whether the masks outline an object, so that what they leave out is empty space. Otherwise other photos fill in.
    pub fn has_cut_outs(&self) -> bool {
        self.masks.are_cut_outs
    }

    /// Whether any view has a mask.
    pub fn has_masks(&self) -> bool {
        !self.masks.files.is_empty() || self.masks.edits.values().any(|edit| !edit.strokes.is_empty())
    }

    pub(super) fn mask_source(&self, view: usize) -> Option<MaskSource> {
        let name = &self.views[view].name;
        self.has_mask(view).then(|| MaskSource {
            file: self
                .masks
                .files
                .get(name)
                .map(|_| Masks::path(&self.photo_folder.with_file_name(""), name)),
            strokes: self.masks.edits.get(name).map(|edit| edit.strokes.clone()).unwrap_or_default(),
            background: self.background,
        })
    }

    /// A view's mask at its photo's size, if it has one.
    pub(crate) fn mask(&self, view: usize) -> Result<Option<Grid<u8>>, Error> {
        let size = self.views[view].camera.lens.size;
        self.mask_source(view)
            .map(|source| Ok(Grid { size, cells: source.decode(size)?.into_raw() }))
            .transpose()
    }

    /// The same capture, as these edits leave it.
    pub(crate) fn with_edits(&self, edits: &PhotoEdits) -> Self {
        let mut edited = self.clone();
        edited.masks.edits = edits.clone();
        edited
    }
}
