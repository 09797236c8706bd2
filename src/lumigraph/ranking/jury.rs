//! Some windows, and what losing each photo would cost them, kept up to date as photos are dropped.

use multiversion::multiversion;

use crate::lumigraph::study::{Metric, SLOTS, Spot, Study, Window, blend};

/// Losses are whole numbers, so that their sums are exact in any order. A loss of 1 is this many.
pub(super) const WHOLE: f32 = (1 << 24) as f32;

#[derive(Clone, Copy)]
struct Seat {
    view: u32,
    merit: f32,
    slot: usize,
    /// How much worse the window would be without it.
    loss: i32,
}

struct Juror<'a> {
    spot: &'a Spot,
    window: Window,
    /// The best photos in falling order: those blended, the threshold, and the one that would come in next.
    seats: Vec<Seat>,
    /// The merits and views of the rest, the best last.
    waiting: Vec<(f32, u32)>,
    loss: i32,
}

pub(super) struct Jury<'a> {
    study: &'a Study,
    k: usize,
    /// Whether it keeps `losses`, which an order that is given has no need of.
    weighs: bool,
    jurors: Vec<Juror<'a>>,
    /// For each view, the jurors at which it has a seat; nothing once it is dropped.
    audiences: Vec<Option<Vec<u32>>>,
    /// For each view, how much dropping it would add to `total`.
    pub losses: Vec<i64>,
    pub total: i64,
}

impl<'a> Jury<'a> {
    pub fn new(
        study: &'a Study,
        spots: &[&'a Spot],
        views: &[usize],
        (k, beta): (usize, f32),
        weighs: bool,
    ) -> Self {
        let juror = |&spot: &&'a Spot| {
            let mut waiting: Vec<_> = study
                .witnesses(spot, views.iter().copied())
                .map(|witness| (witness.merit(beta), witness.view))
                .collect();
            waiting.sort_unstable_by_key(|&(merit, view)| (merit.to_bits(), view));
            Juror {
                spot,
                window: Window::new(study, spot),
                seats: Vec::with_capacity(k + 2),
                waiting,
                loss: 0,
            }
        };
        let count = study.photos.len();
        let mut this = Self {
            study,
            k,
            weighs,
            jurors: spots.iter().map(juror).collect(),
            audiences: vec![Some(vec![]); count],
            losses: vec![0; count],
            total: 0,
        };
        (0..spots.len() as u32).for_each(|index| this.reseat(index));
        this
    }

    /// Returns what that added to `total`.
    pub fn drop_view(&mut self, view: usize) -> i64 {
        let before = self.total;
        self.audiences[view].take().into_iter().flatten().for_each(|index| self.reseat(index));
        self.total - before
    }

    /// Fills a juror's empty seats, and counts its losses anew.
    fn reseat(&mut self, index: u32) {
        let (juror, room) = (&mut self.jurors[index as usize], self.k + 1 + usize::from(self.weighs));
        juror.seats.iter().for_each(|seat| self.losses[seat.view as usize] -= i64::from(seat.loss));
        self.total -= i64::from(juror.loss);
        juror.seats.retain(|seat| self.audiences[seat.view as usize].is_some());
        while juror.seats.len() < room
            && let Some((merit, view)) = juror.waiting.pop()
        {
            if let Some(audience) = &mut self.audiences[view as usize] {
                let slot = (0..SLOTS)
                    .find(|&slot| juror.seats.iter().all(|seat| seat.slot != slot))
                    .expect("there is a slot for each seat");
                juror.window.admit(self.study, juror.spot, view, [slot, room]);
                juror.seats.push(Seat { view, merit, slot, loss: 0 });
                audience.push(index);
            }
        }
        judge(juror, self.study.metric, self.k, self.weighs);
        juror.seats.iter().for_each(|seat| self.losses[seat.view as usize] += i64::from(seat.loss));
        self.total += i64::from(juror.loss);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn judge(juror: &mut Juror, metric: Metric, k: usize, weighs: bool) {
    let mut losses = [0; SLOTS + 1];
    // The first is with every photo, and each other without one.
    for (absent, loss) in
        losses.iter_mut().enumerate().take(if weighs { juror.seats.len().min(k + 1) + 1 } else { 1 })
    {
        let present = (1..).zip(&juror.seats).filter(|&(number, _)| number != absent);
        *loss = (WHOLE
            * juror.window.loss(metric, &blend(present.map(|(_, seat)| (seat.slot, seat.merit)), k)))
            as i32;
    }
    juror.loss = losses[0];
    juror
        .seats
        .iter_mut()
        .zip(&losses[1..])
        .take(if weighs { k + 1 } else { 0 })
        .for_each(|(seat, loss)| seat.loss = loss - losses[0]);
}
