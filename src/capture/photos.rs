//! Decoding photos, away from the frame loop.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use glam::UVec2;
use image::{DynamicImage, RgbaImage};

use super::Capture;
use crate::formats::{Error, Malformed, file};
use crate::geometry::Grid;

pub(crate) fn decode_photo(path: &Path) -> Result<DynamicImage, Error> {
    file::parse(path, |bytes| {
        if is_cut_off_jpeg(bytes) {
            return Err(Malformed::new("the photo is cut off"));
        }
        image::load_from_memory(bytes).map_err(|error| Malformed(format!("cannot decode the photo: {error}")))
    })
}

/// The decoder would silently pad such a file with grey. The end marker is sought after the header's segments,
/// because a thumbnail among them has one too.
fn is_cut_off_jpeg(bytes: &[u8]) -> bool {
    let Some(mut rest) = bytes.strip_prefix(&[0xff, 0xd8]) else { return false };
    while let [0xff, marker, high, low, ..] = *rest
        && marker != 0xda
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    !rest.windows(2).rev().any(|pair| pair == [0xff, 0xd9])
}

/// The brightness of an sRGB colour, as video has it.
#[inline]
pub(crate) fn luma([red, green, blue]: [u8; 3]) -> f32 {
    0.299 * f32::from(red) + 0.587 * f32::from(green) + 0.114 * f32::from(blue)
}

pub(crate) fn greyed(photo: &RgbaImage) -> Grid<u8> {
    let levels = photo.pixels().map(|pixel| (luma([pixel[0], pixel[1], pixel[2]]) + 0.5) as u8);
    Grid { size: photo.dimensions().into(), cells: levels.collect() }
}

pub(crate) fn resized(photo: RgbaImage, size: UVec2) -> RgbaImage {
    if UVec2::from(photo.dimensions()) == size {
        photo
    } else {
        resampled(&photo, size, FilterType::CatmullRom)
    }
}

pub(super) fn resampled(photo: &RgbaImage, size: UVec2, filter: FilterType) -> RgbaImage {
    let mut result = RgbaImage::new(size.x, size.y);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter)).use_alpha(false);
    let source =
        ImageRef::new(photo.width(), photo.height(), photo, PixelType::U8x4).expect("the sizes agree");
    let mut target =
        Image::from_slice_u8(size.x, size.y, &mut result, PixelType::U8x4).expect("the sizes agree");
    Resizer::new().resize(&source, &mut target, &options).expect("the pixels are alike");
    result
}

/// A photo squeezed into a small square: enough for its exposure, and for a wash of its colours.
pub(crate) fn thumbnail(photo: &RgbaImage) -> RgbaImage {
    resampled(photo, UVec2::splat(Decoded::THUMBNAIL), FilterType::Bilinear)
}

pub(crate) struct Decoded {
    pub view: usize,
    pub photo: RgbaImage,
    pub thumbnail: RgbaImage,
}

impl Decoded {
    pub const THUMBNAIL: u32 = 48;
}

struct Job {
    view: usize,
    path: PathBuf,
    size: UVec2,
    frame: UVec2,
}

impl Job {
    fn run(&self) -> Result<Decoded, Error> {
        let own = resized(decode_photo(&self.path)?.into_rgba8(), self.size);
        let (thumbnail, last) = (thumbnail(&own), self.size - 1);
        let repeat_edges = |x: u32, y: u32| own[(x.min(last.x), y.min(last.y))];
        let photo = if self.frame == self.size {
            own
        } else {
            RgbaImage::from_fn(self.frame.x, self.frame.y, repeat_edges)
        };
        Ok(Decoded { view: self.view, photo, thumbnail })
    }
}

/// Decodes a list of photos on background threads. Dropping it stops them.
pub(crate) struct PhotoLoader {
    /// The last job is the most urgent.
    jobs: Arc<Mutex<Vec<Job>>>,
    decoded: mpsc::Receiver<Result<Decoded, Error>>,
}

impl PhotoLoader {
    /// Starts on the given views, each to be delivered at its size in the corner of a `frame`. The photos that are
    /// being decoded take about `memory` bytes at most.
    pub fn start(
        capture: &Capture,
        wanted: impl DoubleEndedIterator<Item = (usize, UVec2)>,
        frame: UVec2,
        memory: f64,
    ) -> Self {
        let job = |(view, size): (usize, UVec2)| Job {
            view,
            path: capture.photo_folder.join(&capture.views[view].name),
            size,
            frame,
        };
        let jobs = Arc::new(Mutex::new(wanted.rev().map(job).collect::<Vec<_>>()));
        // Bounded, so that decoded photos never pile up ahead of the GPU.
        let (deliver, decoded) = mpsc::sync_channel(1);
        let largest =
            capture.cameras().map(|camera| camera.lens.size.as_dvec2().element_product()).fold(1.0, f64::max);
        let affordable = (memory / (12.0 * largest)) as usize;
        for _ in 0..thread::available_parallelism().map_or(1, usize::from).min(affordable.clamp(1, 8)) {
            let (jobs, deliver) = (Arc::clone(&jobs), deliver.clone());
            let next = move || jobs.lock().ok()?.pop();
            thread::spawn(move || std::iter::from_fn(next).try_for_each(|job| deliver.send(job.run()).ok()));
        }
        Self { jobs, decoded }
    }

    /// Moves the views with the least `distance` to the front of the queue.
    pub fn prefer(&self, distance: impl Fn(usize) -> f64) {
        if let Ok(mut jobs) = self.jobs.lock() {
            jobs.sort_by(|a, b| distance(b.view).total_cmp(&distance(a.view)));
        }
    }

    /// A photo that is ready now.
    pub fn poll(&self) -> Result<Option<Decoded>, Error> {
        self.decoded.try_recv().ok().transpose()
    }

    /// The next photo, or nothing once all are delivered.
    pub fn wait(&self) -> Result<Option<Decoded>, Error> {
        self.decoded.recv().ok().transpose()
    }
}
