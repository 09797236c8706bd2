//! Two clocks that run at different rates, and the mistaken frame rate that explains it.

/// Those of trackers and cameras, with the most often mistaken first.
const USUAL: [f64; 19] = [
    100.0,
    120.0,
    24.0,
    24.0 / 1.001,
    25.0,
    30.0,
    30.0 / 1.001,
    50.0,
    60.0,
    60.0 / 1.001,
    120.0 / 1.001,
    48.0,
    90.0,
    150.0,
    180.0,
    200.0,
    240.0,
    250.0,
    360.0,
];
/// Two crystals differ by less than this. More means that a rate is misstated.
pub(super) const LARGEST_DRIFT: f64 = 3e-4;

/// Camera stamp + `offset` + `drift` × (stamp − `epoch`) = tracker time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clock {
    pub offset: f64,
    pub drift: f64,
    /// The camera's first stamp.
    pub epoch: f64,
}

impl Clock {
    pub fn tracker_time(&self, stamp: f64) -> f64 {
        stamp + self.offset + self.drift * (stamp - self.epoch)
    }
}

/// The ratios that a tracker's or a camera's stated rate has to the usual ones.
pub(super) fn likely_ratios(rig_rate: f64, camera_rate: f64) -> Vec<f64> {
    let mut ratios: Vec<f64> =
        USUAL.iter().flat_map(|usual| [usual / rig_rate, camera_rate / usual]).collect();
    ratios.retain(|ratio| (0.39..2.6).contains(ratio) && (ratio - 1.0).abs() > 0.01);
    ratios.sort_by(f64::total_cmp);
    ratios.dedup_by(|one, other| *one / *other < 1.002);
    ratios
}

fn hertz(rate: f64) -> String {
    format!("{rate:.3}").trim_end_matches('0').trim_end_matches('.').into()
}

/// Names the rates under which clocks with this drift would agree. `deviation` is the drift's.
pub(super) fn explain_drift(drift: f64, deviation: f64, rig_rate: f64, camera_rate: Option<f64>) -> String {
    let ratio = 1.0 + drift;
    let tolerance = (3.0 * deviation / ratio).clamp(LARGEST_DRIFT, 0.005);
    let usual_near = |rate: f64| {
        let misses = USUAL.into_iter().map(|usual| ((rate / usual).ln().abs(), usual));
        misses
            .filter(|(miss, _)| *miss < tolerance)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, usual)| usual)
    };
    let mut denominators = usual_near(rig_rate).into_iter().chain(USUAL);
    let fraction = denominators.find_map(|stated| Some((usual_near(stated * ratio)?, stated)));
    let fraction =
        fraction.map_or(String::new(), |(truly, stated)| format!(" ({}/{})", hertz(truly), hertz(stated)));
    let correction = |stated: f64, truly: f64| {
        let [stated, truly] = [stated, truly].map(|rate| hertz(usual_near(rate).unwrap_or(rate)));
        format!("{truly} Hz and not {stated}")
    };
    let of_camera = camera_rate.map_or("the camera's frame rate is misstated".into(), |stated| {
        format!("the camera ran at {}", correction(stated, stated / ratio))
    });
    format!(
        "the rig's clock runs at {ratio:.4}{fraction} of the camera's rate: either the rig was tracked at {}, or \
         {of_camera}",
        correction(rig_rate, rig_rate * ratio)
    )
}
