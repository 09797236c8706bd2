//! Cubic Hermite splines through values at uneven knots.

use glam::DVec4;

/// How the slope at a knot follows from the slopes of the chords on its two sides.
#[derive(Clone, Copy)]
pub(super) enum Slopes {
    /// That of the parabola through the knot and its neighbours, as Catmull and Rom's spline has it.
    CatmullRom,
    /// Their harmonic mean, or 0 where they differ in sign, so that no component overshoots (Fritsch and Butland).
    Monotone,
}

pub(super) struct Spline {
    /// Ascending from 0.
    pub knots: Vec<f64>,
    values: Vec<DVec4>,
    slopes: Vec<DVec4>,
}

impl Spline {
    /// `spans` are the distances from each knot to the next, and must be above 0. A loop ends with the slope that it
    /// begins with.
    pub fn new(values: Vec<DVec4>, spans: &[f64], rule: Slopes, is_loop: bool) -> Self {
        let chord = |span: usize| (values[span + 1] - values[span]) / spans[span];
        let between = |before: usize, after: usize| match rule {
            Slopes::CatmullRom => {
                (chord(before) * spans[after] + chord(after) * spans[before]) / (spans[before] + spans[after])
            }
            Slopes::Monotone => {
                let product = chord(before) * chord(after);
                DVec4::select(
                    product.cmpgt(DVec4::ZERO),
                    2.0 * product / (chord(before) + chord(after)),
                    DVec4::ZERO,
                )
            }
        };
        let last = spans.len() - 1;
        let at_end = |span: usize, neighbour: usize| match rule {
            _ if is_loop => between(last, 0),
            // The end then does not curve.
            Slopes::CatmullRom => (3.0 * chord(span) - between(span, neighbour)) / 2.0,
            Slopes::Monotone => chord(span),
        };
        let inner = (0..last).map(|span| between(span, span + 1));
        let slopes =
            [at_end(0, last.min(1))].into_iter().chain(inner).chain([at_end(last, last.saturating_sub(1))]);
        Self { slopes: slopes.collect(), knots: running_sums(spans.iter().copied()), values }
    }

    /// Outside the knots, the value at the nearer end.
    pub fn at(&self, parameter: f64) -> DVec4 {
        let (span, t) = locate(&self.knots, parameter);
        let width = self.knots[span + 1] - self.knots[span];
        let bulge = self.slopes[span] * (1.0 - t) - self.slopes[span + 1] * t;
        self.values[span].lerp(self.values[span + 1], t * t * (3.0 - 2.0 * t))
            + bulge * (width * t * (1.0 - t))
    }
}

/// 0, the first, the first two together, and so on.
pub(super) fn running_sums(steps: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0];
    steps.for_each(|step| sums.push(sums[sums.len() - 1] + step));
    sums
}

/// The interval of an ascending list that a value is in, and how far through it.
pub(super) fn locate(ascending: &[f64], value: f64) -> (usize, f64) {
    let index = ascending.partition_point(|&other| other <= value).clamp(1, ascending.len() - 1) - 1;
    let width = (ascending[index + 1] - ascending[index]).max(f64::MIN_POSITIVE);
    (index, ((value - ascending[index]) / width).clamp(0.0, 1.0))
}
