//! Decoding photos, away from the frame loop.

use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use glam::UVec2;
use image::RgbaImage;

use super::photos::PhotoSource;
use super::previews::{self, PreviewFile, Previews};
use super::{Capture, mipmaps, resized, thumbnail};
use crate::formats::Error;

/// The mipmaps that every photo is delivered in. A smaller photo fills their top-left corner.
#[derive(Clone, Copy)]
pub(crate) struct MipChain {
    pub size: UVec2,
    pub levels: u32,
}

impl MipChain {
    /// The first that is no larger than a preview, or else the last.
    pub fn preview_level(self) -> u32 {
        (0..self.levels)
            .find(|level| self.size.max_element() >> level <= previews::SIDE)
            .unwrap_or(self.levels - 1)
    }

    pub fn bytes(self) -> f64 {
        self.size.as_dvec2().element_product() * 4.0 * 4.0 / 3.0
    }
}

pub(crate) struct Decoded {
    pub view: usize,
    /// 0 for a whole photo, and the preview level for its preview.
    pub first_level: u32,
    pub levels: Vec<RgbaImage>,
    pub thumbnail: RgbaImage,
}

#[derive(Clone)]
struct Job {
    view: usize,
    source: PhotoSource,
    /// Where its preview is kept, if it is worth one.
    preview: Option<PreviewFile>,
    wants_preview: bool,
    size: UVec2,
    chain: MipChain,
}

impl Job {
    /// Nothing for a preview that is not there.
    fn run(&self) -> Result<Option<Decoded>, Error> {
        let _span = tracing::debug_span!("decode", self.view, self.wants_preview).entered();
        if self.wants_preview {
            let preview = self.preview.as_ref().and_then(PreviewFile::read);
            return Ok(preview.map(|preview| self.decoded(preview, self.chain.preview_level())));
        }
        let photo = resized(self.source.decode()?, self.size);
        self.preview.iter().for_each(|preview| preview.write_unless_current(&photo));
        Ok(Some(self.decoded(photo, 0)))
    }

    fn decoded(&self, picture: RgbaImage, first_level: u32) -> Decoded {
        let [size, frame] = [self.size, self.chain.size].map(|size| (size >> first_level).max(UVec2::ONE));
        let own = resized(picture, size);
        let thumbnail = thumbnail(&own);
        let repeat_edges = |x: u32, y: u32| own[(x.min(size.x - 1), y.min(size.y - 1))];
        let framed = if frame == size { own } else { RgbaImage::from_fn(frame.x, frame.y, repeat_edges) };
        Decoded {
            view: self.view,
            first_level,
            levels: mipmaps(framed, self.chain.levels - first_level),
            thumbnail,
        }
    }
}

/// Decodes a list of photos on background threads, after all of their previews. Dropping it stops them.
pub(crate) struct PhotoLoader {
    /// The last job is the most urgent.
    jobs: Arc<Mutex<Vec<Job>>>,
    decoded: mpsc::Receiver<Result<Decoded, Error>>,
}

impl PhotoLoader {
    /// Starts on the given views, each to be delivered at its size. The photos that are being decoded, or wait to be
    /// taken, use about `memory` bytes at most.
    pub fn start(
        capture: &Capture,
        wanted: impl DoubleEndedIterator<Item = (usize, UVec2)>,
        chain: MipChain,
        previews: Previews,
        memory: f64,
    ) -> Self {
        let has_previews = previews == Previews::Cached && chain.preview_level() > 0;
        let job = |(view, size): (usize, UVec2)| Job {
            view,
            source: capture.source_of(view),
            preview: has_previews.then(|| PreviewFile::of(capture, view)).flatten(),
            wants_preview: false,
            size,
            chain,
        };
        let mut jobs: Vec<Job> = wanted.rev().map(job).collect();
        let previewed = jobs.iter().filter(|job| job.preview.is_some());
        jobs.extend(previewed.map(|job| Job { wants_preview: true, ..job.clone() }).collect::<Vec<_>>());
        let jobs = Arc::new(Mutex::new(jobs));

        let largest =
            capture.cameras().map(|camera| camera.lens.size.as_dvec2().element_product()).fold(1.0, f64::max);
        let bytes_per_thread = 12.0 * largest;
        let affordable = ((memory / bytes_per_thread) as usize).clamp(1, 8);
        let threads = thread::available_parallelism().map_or(1, usize::from).min(affordable);
        // A window takes photos only between frames, and the threads should not have to wait for that.
        let room = (memory - threads as f64 * bytes_per_thread) / chain.bytes();
        let most_queued = if previews == Previews::Cached { (room as usize).clamp(1, 256) } else { 1 };
        let (deliver, decoded) = mpsc::sync_channel(most_queued);
        for _ in 0..threads {
            let jobs = Arc::clone(&jobs);
            let deliver = deliver.clone();
            let next = move || jobs.lock().ok()?.pop();
            let results = std::iter::from_fn(next).filter_map(|job| job.run().transpose());
            thread::spawn(move || results.into_iter().try_for_each(|result| deliver.send(result).ok()));
        }
        Self { jobs, decoded }
    }

    /// Moves the views with the least `distance` to the front of the queue.
    pub fn prefer(&self, distance: impl Fn(usize) -> f64) {
        if let Ok(mut jobs) = self.jobs.lock() {
            let nearest_last = |a: &Job, b: &Job| distance(b.view).total_cmp(&distance(a.view));
            jobs.sort_by(|a, b| a.wants_preview.cmp(&b.wants_preview).then_with(|| nearest_last(a, b)));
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

impl Drop for PhotoLoader {
    fn drop(&mut self) {
        self.jobs.lock().into_iter().for_each(|mut jobs| jobs.clear());
    }
}
