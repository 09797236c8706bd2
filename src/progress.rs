//! Long work: how it reports itself, and how it runs beside the frame loop.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

/// Hears how long work is going: what is being done, how many steps are finished, and how many there are.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

/// A function to call, from any thread, after each of `total` steps.
pub(crate) fn steps<'a>(progress: Progress<'a>, task: &'a str, total: usize) -> impl Fn() + Sync + 'a {
    let done = AtomicUsize::new(0);
    progress(task, 0, total);
    move || progress(task, done.fetch_add(1, Ordering::Relaxed) + 1, total)
}

/// What a job last reported.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stage {
    pub task: String,
    pub done: usize,
    pub total: usize,
}

#[derive(Debug, Default)]
struct Shared {
    stage: Mutex<Stage>,
    is_cancelled: AtomicBool,
}

/// What unwinds a cancelled job.
struct Cancelled;

/// Long work on threads of its own, so that it holds up neither the frame loop nor that loop's parallel work.
///
/// Dropping it cancels it. The work then unwinds from its next report of progress, so that no solver needs a way out of
/// its own, and what it had begun on disk is removed as after any error.
#[derive(Debug)]
pub(crate) struct Job<T> {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<T>>,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(task: &str, work: impl FnOnce(Progress) -> T + Send + 'static) -> Self {
        Self::with_threads(rayon::current_num_threads(), task, work)
    }

    /// For work that nobody waits for, and that must leave cores to the picture.
    pub fn start_in_background(task: &str, work: impl FnOnce(Progress) -> T + Send + 'static) -> Self {
        Self::with_threads(rayon::current_num_threads().div_ceil(2), task, work)
    }

    fn with_threads(threads: usize, task: &str, work: impl FnOnce(Progress) -> T + Send + 'static) -> Self {
        let shared = Arc::new(Shared {
            stage: Stage { task: task.into(), ..Stage::default() }.into(),
            ..Shared::default()
        });
        let own = Arc::clone(&shared);
        let report = move |task: &str, done: usize, total: usize| {
            if own.is_cancelled.load(Ordering::Relaxed) {
                resume_unwind(Box::new(Cancelled));
            }
            *own.stage.lock().unwrap_or_else(PoisonError::into_inner) =
                Stage { task: task.into(), done, total };
        };
        let thread = thread::spawn(move || {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .expect("the system can start threads");
            pool.install(|| work(&report))
        });
        Self { shared, thread: Some(thread) }
    }

    pub fn stage(&self) -> Stage {
        self.shared.stage.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    pub fn cancel(&self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Cancels it, and waits until it has cleaned up.
    pub fn stop(self) {
        self.cancel();
        self.finish();
    }

    /// Waits for its result. There is none if it stopped because it was cancelled.
    pub fn finish(mut self) -> Option<T> {
        match self.thread.take()?.join() {
            Ok(result) => Some(result),
            Err(cause) if cause.is::<Cancelled>() => None,
            Err(panic) => resume_unwind(panic),
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cancelled_job_stops_in_the_middle_of_parallel_work_and_cleans_up() {
        use rayon::prelude::*;
        let (name, named) = std::sync::mpsc::channel();
        let job = Job::start("Counting", move |progress| {
            let folder = tempfile::tempdir().unwrap();
            name.send(folder.path().to_owned()).unwrap();
            let step = steps(progress, "Counting", 100);
            (0..100).into_par_iter().for_each(|_| {
                loop {
                    step();
                }
            });
        });
        let folder = named.recv().unwrap();
        job.cancel();
        assert!(job.finish().is_none() && !folder.exists());
    }
}
