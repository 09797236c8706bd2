//! Something of each of a few views, which is read in the background and waited for only when it is needed.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::Capture;

/// Nothing if it cannot be read.
type Load<T> = fn(&Capture, usize) -> Option<T>;

#[derive(Debug)]
pub(super) struct ViewCache<T> {
    load: Load<T>,
    values: HashMap<usize, Arc<OnceLock<Option<T>>>>,
}

impl<T: Send + Sync + 'static> ViewCache<T> {
    pub fn new(load: Load<T>) -> Self {
        Self { load, values: HashMap::new() }
    }

    /// Starts to read what these views need, and forgets the rest.
    pub fn attend(&mut self, capture: &Arc<Capture>, views: impl Iterator<Item = usize>) {
        let mut before = std::mem::take(&mut self.values);
        for view in views {
            let value = Arc::downgrade(
                self.values.entry(view).or_insert_with(|| before.remove(&view).unwrap_or_default()),
            );
            let capture = Arc::clone(capture);
            let load = self.load;
            // A modeler who browses on has dropped the value before its turn comes.
            rayon::spawn(move || {
                value.upgrade().iter().for_each(|value| _ = value.get_or_init(|| load(&capture, view)))
            });
        }
    }

    /// Waits for an attended view's value.
    pub fn get(&self, capture: &Capture, view: usize) -> Option<&T> {
        self.values.get(&view)?.get_or_init(|| (self.load)(capture, view)).as_ref()
    }

    pub fn has_arrived(&self, view: usize) -> bool {
        self.values.get(&view).is_some_and(|value| value.get().is_some())
    }
}
