//! Decoding photos, away from the frame loop.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use glam::UVec2;
use image::imageops::FilterType;
use image::{DynamicImage, RgbaImage};

use super::Capture;
use crate::formats::{Error, Malformed, file};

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

struct Job {
    view: usize,
    path: PathBuf,
    size: UVec2,
}

impl Job {
    fn run(&self) -> Result<(usize, RgbaImage), Error> {
        let mut photo = decode_photo(&self.path)?;
        if UVec2::new(photo.width(), photo.height()) != self.size {
            photo = photo.resize_exact(self.size.x, self.size.y, FilterType::CatmullRom);
        }
        Ok((self.view, photo.into_rgba8()))
    }
}

/// Decodes a list of photos on background threads. Dropping it stops them.
pub(crate) struct PhotoLoader {
    /// The last job is the most urgent.
    jobs: Arc<Mutex<Vec<Job>>>,
    decoded: mpsc::Receiver<Result<(usize, RgbaImage), Error>>,
}

impl PhotoLoader {
    /// Starts on the given views, each to be delivered at the given size.
    pub fn start(capture: &Capture, wanted: impl DoubleEndedIterator<Item = (usize, UVec2)>) -> Self {
        let job = |(view, size): (usize, UVec2)| Job {
            view,
            path: capture.photo_folder.join(&capture.views[view].name),
            size,
        };
        let jobs = Arc::new(Mutex::new(wanted.rev().map(job).collect::<Vec<_>>()));
        // Bounded, so that decoded photos never pile up ahead of the GPU.
        let (deliver, decoded) = mpsc::sync_channel(4);
        for _ in 0..thread::available_parallelism().map_or(1, usize::from).min(8) {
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
    pub fn poll(&self) -> Result<Option<(usize, RgbaImage)>, Error> {
        self.decoded.try_recv().ok().transpose()
    }

    /// The next photo, or nothing once all are delivered.
    pub fn wait(&self) -> Result<Option<(usize, RgbaImage)>, Error> {
        self.decoded.recv().ok().transpose()
    }
}
