//! Filling the photos' array as they are decoded: every photo's small mipmaps first, and the large ones as time allows.

use std::time::{Duration, Instant};

use glam::UVec2;
use image::RgbaImage;

use super::budget::MemoryBudget;
use super::photos::PhotoArray;
use crate::capture::{Capture, Decoded, MipChain, PhotoLoader, Previews, mipmaps};
use crate::gpu::{self, Commands, Rows};
use crate::lumigraph::{Atlas, Settings};
use crate::render::Error;
use crate::render::uniforms::Space;

/// The bytes that are uploaded between two looks at the clock.
const BAND: usize = 512 << 10;

/// The large mipmaps of a photo that are still to be uploaded.
struct Waiting {
    view: usize,
    /// From level 0 up. The last is uploaded first, and this is its next row.
    levels: Vec<RgbaImage>,
    next_row: u32,
}

pub(super) struct PhotoUpload {
    pub photos: PhotoArray,
    chain: MipChain,
    loader: PhotoLoader,
    loader_memory: f64,
    /// The last is the most urgent.
    waiting: Vec<Waiting>,
    most_waiting: usize,
}

impl PhotoUpload {
    pub fn start(
        commands: &mut Commands,
        capture: &Capture,
        settings: &Settings,
        space: Space,
        views: &[usize],
        previews: Previews,
    ) -> Result<Self, Error> {
        let atlas = settings.atlas.as_ref();
        let mut budget = MemoryBudget::new(settings, commands.gpu().memory);
        let photos = loop {
            // Other programs may be using much of the card.
            match (PhotoArray::new(commands.gpu(), capture, atlas, space, views, budget), budget.halved()) {
                (Err(gpu::Error::OutOfMemory(_)), Some(less)) => budget = less,
                (outcome, _) => break outcome?,
            }
        };
        let chain = MipChain { size: photos.array.size(), levels: photos.array.levels() };
        let wanted =
            photos.layers.iter().filter(|_| atlas.is_none()).map(|layer| (layer.view, layer.stored_size));
        // Of the memory for decoding, the loader takes three quarters, and the rest is for what waits here.
        let loader_memory = 0.75 * budget.decoding;
        let loader = PhotoLoader::start(capture, wanted, chain, previews, loader_memory);
        let most_waiting = ((0.25 * budget.decoding / chain.bytes()) as usize).max(1);
        let mut this = Self { photos, chain, loader, loader_memory, waiting: vec![], most_waiting };
        atlas.map_or(Ok(()), |atlas| this.load_atlas(commands, atlas))?;
        Ok(this)
    }

    /// Starts afresh on some views, and on those that have not arrived. The old pictures stay until then.
    pub fn reload(&mut self, capture: &Capture, has_changed: impl Fn(usize) -> bool) {
        self.waiting.clear();
        self.photos.layers.iter_mut().for_each(|layer| layer.is_stale |= has_changed(layer.view));
        let due = self.photos.layers.iter().filter(|layer| layer.is_stale || layer.finest_level > 0);
        let wanted = due.map(|layer| (layer.view, layer.stored_size));
        self.loader = PhotoLoader::start(capture, wanted, self.chain, Previews::None, self.loader_memory);
    }

    fn load_atlas(&mut self, commands: &mut Commands, atlas: &Atlas) -> Result<(), Error> {
        let pages = &self.photos.array;
        for page in 0..pages.layers() {
            commands.write_image(pages, Rows::of_layer(page, pages.size()), &atlas.page(page)?)?;
            commands.finish()?;
        }
        let mut thumbnails = atlas.thumbnails()?;
        for index in 0..self.photos.layers.len() {
            let thumbnail = std::mem::take(&mut thumbnails[self.photos.layers[index].view]);
            self.store_thumbnail(commands, index as u32, thumbnail)?;
            self.photos.layers[index].finest_level = 0;
        }
        Ok(())
    }

    /// Moves the views with the least `distance` to the front of both queues.
    pub fn prefer(&mut self, distance: impl Fn(usize) -> f64) {
        self.waiting.sort_by(|a, b| distance(b.view).total_cmp(&distance(a.view)));
        self.loader.prefer(distance);
    }

    /// Takes in what is ready, for about so long, and never waits.
    pub fn receive(&mut self, commands: &mut Commands, time: Duration) -> Result<(), Error> {
        let _span = tracing::debug_span!("upload photos").entered();
        let deadline = Instant::now() + time;
        loop {
            let decoded = if self.waiting.len() < self.most_waiting { self.loader.poll()? } else { None };
            match decoded {
                Some(decoded) => self.store_small_levels(commands, decoded)?,
                None if self.waiting.is_empty() => return Ok(()),
                None => self.store_band(commands, BAND)?,
            }
            if Instant::now() > deadline {
                return Ok(());
            }
        }
    }

    /// Waits for every photo.
    pub fn receive_all(&mut self, commands: &mut Commands, step: impl Fn()) -> Result<(), Error> {
        loop {
            while !self.waiting.is_empty() {
                self.store_band(commands, usize::MAX)?;
            }
            commands.finish()?;
            let Some(decoded) = self.loader.wait()? else { return Ok(()) };
            self.store_small_levels(commands, decoded)?;
            step();
        }
    }

    fn store_small_levels(&mut self, commands: &mut Commands, mut decoded: Decoded) -> Result<(), Error> {
        let layer = self.photos.layer_of[&decoded.view];
        let first_small = self.chain.preview_level();
        // On another thread, a whole photo can overtake its own preview.
        if decoded.first_level > 0 && self.photos.layers[layer as usize].thumbnail.is_some() {
            return Ok(());
        }
        let small = decoded.levels.split_off((first_small - decoded.first_level) as usize);
        for (level, picture) in (first_small..).zip(&small) {
            let rows = Rows { layer, level, top: 0, size: picture.dimensions().into() };
            commands.write_image(&self.photos.array, rows, picture)?;
        }
        self.store_thumbnail(commands, layer, decoded.thumbnail)?;
        let stored = &mut self.photos.layers[layer as usize];
        stored.finest_level = first_small;
        stored.is_stale = false;
        stored.revision += 1;
        if !decoded.levels.is_empty() {
            self.waiting.insert(0, Waiting { view: decoded.view, levels: decoded.levels, next_row: 0 });
        }
        Ok(())
    }

    fn store_thumbnail(
        &mut self,
        commands: &mut Commands,
        layer: u32,
        thumbnail: RgbaImage,
    ) -> Result<(), Error> {
        let target = &self.photos.thumbnails;
        for (level, picture) in (0..).zip(mipmaps(thumbnail.clone(), target.levels())) {
            commands.write_image(
                target,
                Rows { layer, level, top: 0, size: picture.dimensions().into() },
                &picture,
            )?;
        }
        self.photos.layers[layer as usize].thumbnail = Some(thumbnail);
        Ok(())
    }

    /// Uploads about so many bytes of the most urgent mipmap.
    fn store_band(&mut self, commands: &mut Commands, bytes: usize) -> Result<(), Error> {
        let Some(photo) = self.waiting.last_mut() else { return Ok(()) };
        let layer = self.photos.layer_of[&photo.view];
        let level = photo.levels.len() as u32 - 1;
        let picture = &photo.levels[level as usize];
        let top = photo.next_row;
        let stride = 4 * picture.width() as usize;
        let height = bytes.div_ceil(stride).min((picture.height() - top) as usize);
        let rows = Rows { layer, level, top, size: UVec2::new(picture.width(), height as u32) };
        commands.write_image(
            &self.photos.array,
            rows,
            &picture.as_raw()[top as usize * stride..][..height * stride],
        )?;
        photo.next_row += height as u32;
        if photo.next_row == picture.height() {
            self.photos.layers[layer as usize].finest_level = level;
            photo.levels.pop();
            photo.next_row = 0;
        }
        self.waiting.pop_if(|photo| photo.levels.is_empty());
        Ok(())
    }
}
