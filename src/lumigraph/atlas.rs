//! The kept tiles of all photos, copied side by side onto pages with no resampling.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::UVec2;
use image::{DynamicImage, GenericImage, GenericImageView, RgbaImage};
use serde::{Deserialize, Serialize};

use super::trim::{TILE, Trim, tiles_in};
use crate::capture::{Capture, THUMBNAIL_SIDE, decode_photo, thumbnail};
use crate::formats::{Error, file, write_clear_picture, write_picture};
use crate::geometry::{Grid, cells_of};
use crate::progress::{Progress, steps};

/// A tile's side on a page.
const PITCH: u32 = TILE + 1;
/// The most tiles along a page's side. The shaders have a byte for a column, and one for a row.
const WIDEST: u32 = 256;
const INDEX: &str = "index.json";
const THUMBNAILS: &str = "thumbnails.png";

/// Tiles fill the pages in reading order, photo after photo along the camera's path, so neighbours share a page.
#[derive(Clone, Debug)]
pub(crate) struct Atlas {
    folder: PathBuf,
    pub trim: Arc<Trim>,
    /// The views, in the order of their tiles.
    order: Vec<usize>,
    /// For each view, the number of its first tile.
    starts: Vec<u32>,
    /// The tiles across and down a page, and the count of pages.
    pages: (UVec2, u32),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Index {
    views: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    /// A row of `#` and `.` for each row of tiles.
    tiles: Vec<String>,
}

impl Atlas {
    fn new(folder: &Path, trim: Arc<Trim>, order: Vec<usize>) -> Self {
        let mut starts = vec![0; order.len()];
        let mut total = 0;
        for &view in &order {
            starts[view] = total;
            total += trim.count(view);
        }
        let count = total.div_ceil(WIDEST * WIDEST).max(1);
        let each = total.div_ceil(count);
        let across = (total.div_ceil(count).isqrt() + 1).min(WIDEST);
        Self {
            folder: folder.into(),
            trim,
            order,
            starts,
            pages: (UVec2::new(across, each.div_ceil(across).max(1)), count),
        }
    }

    pub fn page_size_and_count(&self) -> (UVec2, u32) {
        (self.pages.0 * PITCH, self.pages.1)
    }

    /// What the pages and thumbnails take on the GPU.
    pub fn bytes(&self) -> u64 {
        let (size, count) = self.page_size_and_count();
        4 * (u64::from(size.element_product()) * u64::from(count)
            + u64::from(THUMBNAIL_SIDE.pow(2)) * self.order.len() as u64)
    }

    /// The page of a tile with this number, and its column and row there.
    fn slot(&self, number: u32) -> (u32, UVec2) {
        let across = self.pages.0.x;
        let each = self.pages.0.element_product();
        (number / each, UVec2::new(number % across, number % each / across))
    }

    pub fn entries(&self, view: usize) -> Grid<u32> {
        let mut slots = (self.starts[view]..).map(|number| self.slot(number));
        self.trim.entries(view, |_| slots.next().map_or(0, |(page, slot)| page << 16 | slot.y << 8 | slot.x))
    }

    fn picture(&self, name: &str, size: UVec2) -> Result<RgbaImage, Error> {
        let path = self.folder.join(name);
        let picture = Some(decode_photo(&path)?.into_rgba8())
            .filter(|picture| UVec2::from(picture.dimensions()) == size);
        picture.ok_or_else(|| {
            Error::content(&path, format!("it should be {}×{}; pack the lumigraph again", size.x, size.y))
        })
    }

    pub fn page(&self, page: u32) -> Result<RgbaImage, Error> {
        self.picture(&format!("page-{page}.png"), self.page_size_and_count().0)
    }

    /// For each view.
    pub fn thumbnails(&self) -> Result<Vec<RgbaImage>, Error> {
        let side = THUMBNAIL_SIDE;
        let count = self.order.len() as u32;
        let strip = self.picture(THUMBNAILS, UVec2::new(side, side * count))?;
        Ok((0..count).map(|view| strip.view(0, view * side, side, side).to_image()).collect())
    }

    /// Writes the atlas of a trim into a folder.
    pub fn write(
        folder: &Path,
        capture: &Capture,
        trim: Arc<Trim>,
        progress: Progress,
    ) -> Result<Self, Error> {
        if !trim
            .tiles
            .iter()
            .map(|tiles| tiles.size)
            .eq(capture.cameras().map(|camera| tiles_in(camera.lens.size)))
        {
            return Err(Error::content(folder, "the trim is of another project"));
        }
        let this = Self::new(folder, trim, along_the_path(capture));
        let step = steps(progress, "Packing photos", this.order.len());
        let side = THUMBNAIL_SIDE;
        let save = |name: &str, picture: RgbaImage| match capture.has_masks() {
            true => write_clear_picture(&folder.join(name), &picture),
            false => write_picture(&folder.join(name), &DynamicImage::from(picture).into_rgb8()),
        };
        let blank = || RgbaImage::new(this.pages.0.x * PITCH, this.pages.0.y * PITCH);
        let mut current = 0;
        let mut page = blank();
        let mut strip = RgbaImage::new(side, side * this.order.len() as u32);
        for &view in &this.order {
            let size = capture.views[view].camera.lens.size;
            let kept = &this.trim.tiles[view];
            let photo = capture.photo(view, size)?;
            strip.copy_from(&thumbnail(&photo), 0, view as u32 * side).expect("the strip has room");
            for (number, tile) in (this.starts[view]..).zip(cells_of(kept.size).filter(|&tile| kept[tile])) {
                let (its_page, slot) = this.slot(number);
                if its_page != current {
                    save(
                        &format!("page-{}.png", std::mem::replace(&mut current, its_page)),
                        std::mem::replace(&mut page, blank()),
                    )?;
                }
                cells_of(UVec2::splat(PITCH)).for_each(|texel| {
                    page[(slot * PITCH + texel).into()] = photo[(tile * TILE + texel).min(size - 1).into()]
                });
            }
            step();
        }
        save(&format!("page-{current}.png"), page)?;
        save(THUMBNAILS, strip)?;
        file::replace(&folder.join(INDEX), |out| this.write_index(out, capture)).map(|()| this)
    }

    fn write_index(&self, out: &mut dyn Write, capture: &Capture) -> io::Result<()> {
        let entry = |&view: &usize| {
            let kept = &self.trim.tiles[view];
            let rows = kept
                .cells
                .chunks(kept.size.x as usize)
                .map(|row| row.iter().map(|&is_kept| if is_kept { '#' } else { '.' }).collect());
            Entry { name: capture.views[view].name.clone(), tiles: rows.collect() }
        };
        Ok(serde_json::to_writer(out, &Index { views: self.order.iter().map(entry).collect() })?)
    }

    pub fn read(folder: &Path, capture: &Capture) -> Result<Self, Error> {
        let path = folder.join(INDEX);
        let count = capture.views.len();
        let index: Index = file::parse_json(&path)?;
        let tiles =
            capture.cameras().map(|camera| Grid::from_fn(tiles_in(camera.lens.size), |_| false)).collect();
        let mut trim = Trim { tiles };
        let mut order = Vec::new();
        for Entry { name, tiles } in index.views {
            let cells: Vec<bool> = tiles.concat().bytes().map(|tile| tile == b'#').collect();
            let fits = |view: &usize| !order.contains(view) && trim.tiles[*view].cells.len() == cells.len();
            let view = capture
                .find_view(&name)
                .filter(fits)
                .ok_or_else(|| Error::content(&path, format!("{name} does not fit the project's views")))?;
            trim.tiles[view].cells = cells;
            order.push(view);
        }
        if order.len() != count {
            return Err(Error::content(&path, "it lacks some of the project's views"));
        }
        Ok(Self::new(folder, trim.into(), order))
    }
}

/// The views, each followed by the nearest of those that are left.
fn along_the_path(capture: &Capture) -> Vec<usize> {
    let mut path: Vec<usize> = (0..capture.views.len()).collect();
    let unit = capture.subject().1;
    for next in 1..path.len() {
        let gap =
            |view: usize| capture.views[view].camera.unlikeness(&capture.views[path[next - 1]].camera, unit);
        let nearest =
            (next..path.len()).min_by(|&a, &b| gap(path[a]).total_cmp(&gap(path[b]))).unwrap_or(next);
        path.swap(next, nearest);
    }
    path
}
