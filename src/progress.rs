use std::sync::atomic::{AtomicUsize, Ordering};

/// Hears how long work is going: what is being done, how many steps are finished, and how many there are.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

/// A function to call, from any thread, after each of `total` steps.
pub(crate) fn steps<'a>(progress: Progress<'a>, task: &'a str, total: usize) -> impl Fn() + Sync + 'a {
    let done = AtomicUsize::new(0);
    progress(task, 0, total);
    move || progress(task, done.fetch_add(1, Ordering::Relaxed) + 1, total)
}
