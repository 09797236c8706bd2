//! Some windows, and what losing each photo would cost them, kept up to date as photos are dropped.

use multiversion::multiversion;

use crate::lumigraph::scoring::{Metric, SLOTS, SampleSite, Scorer, SsimWindow, blend};

/// Losses are whole numbers, so that their sums are exact in any order. A loss of 1 is this many.
pub(super) const WHOLE: f32 = (1 << 24) as f32;

#[derive(Clone, Copy)]
struct ActiveView {
    view: u32,
    score: f32,
    slot: usize,
    /// How much worse the window would be without it.
    loss: i32,
}

struct WindowState<'a> {
    site: &'a SampleSite,
    window: SsimWindow,
    /// The best photos in falling order: those blended, the threshold, and the one that would come in next.
    active: Vec<ActiveView>,
    /// The scores and views of the rest, the best last.
    waiting: Vec<(f32, u32)>,
    loss: i32,
}

pub(super) struct RemovalCosts<'a> {
    scorer: &'a Scorer,
    k: usize,
    /// Whether it keeps `losses`, which an order that is given has no need of.
    weighs: bool,
    windows: Vec<WindowState<'a>>,
    /// For each view, the windows in which it is active; nothing once it is dropped.
    windows_of_view: Vec<Option<Vec<u32>>>,
    /// For each view, how much dropping it would add to `total`.
    pub losses: Vec<i64>,
    pub total: i64,
}

impl<'a> RemovalCosts<'a> {
    pub fn new(
        scorer: &'a Scorer,
        sites: &[&'a SampleSite],
        views: &[usize],
        k: usize,
        beta: f32,
        weighs: bool,
    ) -> Self {
        let state = |&site: &&'a SampleSite| {
            let mut waiting: Vec<_> = scorer
                .sources(site, views.iter().copied())
                .map(|source| (source.score(beta), source.view))
                .collect();
            waiting.sort_unstable_by_key(|&(score, view)| (score.to_bits(), view));
            WindowState {
                site,
                window: SsimWindow::new(scorer, site),
                active: Vec::with_capacity(k + 2),
                waiting,
                loss: 0,
            }
        };
        let count = scorer.photos.len();
        let mut this = Self {
            scorer,
            k,
            weighs,
            windows: sites.iter().map(state).collect(),
            windows_of_view: vec![Some(vec![]); count],
            losses: vec![0; count],
            total: 0,
        };
        (0..sites.len() as u32).for_each(|index| this.refill(index));
        this
    }

    /// Returns what that added to `total`.
    pub fn drop_view(&mut self, view: usize) -> i64 {
        let before = self.total;
        self.windows_of_view[view].take().into_iter().flatten().for_each(|index| self.refill(index));
        self.total - before
    }

    /// Fills a window's list of active views, and counts its losses anew.
    fn refill(&mut self, index: u32) {
        let state = &mut self.windows[index as usize];
        let room = self.k + 1 + usize::from(self.weighs);
        state
            .active
            .iter()
            .for_each(|active_view| self.losses[active_view.view as usize] -= i64::from(active_view.loss));
        self.total -= i64::from(state.loss);
        state.active.retain(|active_view| self.windows_of_view[active_view.view as usize].is_some());
        while state.active.len() < room
            && let Some((score, view)) = state.waiting.pop()
        {
            if let Some(audience) = &mut self.windows_of_view[view as usize] {
                let slot = (0..SLOTS)
                    .find(|&slot| state.active.iter().all(|active_view| active_view.slot != slot))
                    .expect("there is a slot for each seat");
                state.window.admit(self.scorer, state.site, view, [slot, room]);
                state.active.push(ActiveView { view, score, slot, loss: 0 });
                audience.push(index);
            }
        }
        count_losses(state, self.scorer.metric, self.k, self.weighs);
        state
            .active
            .iter()
            .for_each(|active_view| self.losses[active_view.view as usize] += i64::from(active_view.loss));
        self.total += i64::from(state.loss);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn count_losses(state: &mut WindowState, metric: Metric, k: usize, weighs: bool) {
    let mut losses = [0; SLOTS + 1];
    // The first is with every photo, and each other without one.
    for (absent, loss) in
        losses.iter_mut().enumerate().take(if weighs { state.active.len().min(k + 1) + 1 } else { 1 })
    {
        let present = (1..).zip(&state.active).filter(|&(number, _)| number != absent);
        *loss = (WHOLE
            * state.window.loss(
                metric,
                &blend(present.map(|(_, active_view)| (active_view.slot, active_view.score)), k),
            )) as i32;
    }
    state.loss = losses[0];
    state
        .active
        .iter_mut()
        .zip(&losses[1..])
        .take(if weighs { k + 1 } else { 0 })
        .for_each(|(active_view, loss)| active_view.loss = loss - losses[0]);
}
