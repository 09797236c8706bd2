//! The self-contained HTML report.

use std::path::Path;
use std::time::SystemTime;

use glam::{DVec2, dvec2};
use maud::{Markup, html};

use super::RigSolution;
use super::figures::Figure;
use super::result::Sample;
use crate::calibration::Error;
use crate::formats::chart::{Series, chart, report_page};
use crate::formats::file;
use crate::geometry::{Distortion, Lens, median};

const MOST_POINTS: usize = 2500;

fn table(figures: Vec<Figure>) -> Markup {
    html! { table { @for (label, figure) in figures { tr { th { (label) } td { (figure) } } } } }
}

fn describe_lens(lens: &Lens) -> String {
    let Lens { size, focal, principal, distortion } = lens;
    let terms = |terms: &[f64]| {
        let used = terms.iter().rposition(|&term| term != 0.0).map_or(1, |last| last + 1);
        format!("{:.5?}", &terms[..used])
    };
    let distortion = match distortion {
        Distortion::None => "no distortion".into(),
        Distortion::Brown { radial, tangential } => {
            format!("radial {}, tangential {}", terms(radial), terms(tangential))
        }
        Distortion::Fisheye { radial } => format!("fisheye {}", terms(radial)),
        other => format!("{other:.5?}"),
    };
    format!(
        "{} × {} px, focal lengths {focal:.2}, principal point {principal:.2}, {distortion}",
        size.x, size.y
    )
}

impl RigSolution {
    /// Writes one HTML page that needs no other file: the verdict, the inputs, both trajectories, the clocks and
    /// the residuals.
    pub fn write_report(&self, path: &Path) -> Result<(), Error> {
        let page = report_page("Rig calibration", self.page());
        Ok(file::replace(path, |out| out.write_all(page.0.as_bytes()))?)
    }

    fn page(&self) -> Markup {
        html! {
            h1 { "Rig calibration" @if let Some(body) = &self.calibration.body { ": " (body) } }
            p.verdict.doubtful[self.judgement().is_err()] { strong { "Verdict: " } (self.verdict()) }
            @for warning in &self.warnings { p.warning { strong { "Warning: " } (warning) "." } }
            h2 { "Result" }
            (table(self.figures()))
            h2 { "Inputs" }
            (table(self.record()))
            h2 { "Trajectories" }
            p {
                "The camera's centre in the tracker's frame, " span.blue { "from the rig" } " and "
                span.amber { "from the camera's own poses" } ". "
                span.red { "Outliers" } " beyond a chart are drawn at its edge."
            }
            section { (self.map("Along z", [0, 1])) (self.map("Along y", [0, 2])) }
            h2 { "Residuals" }
            section {
                (self.residuals("Rotation", "degrees", |sample| sample.errors[0]))
                (self.residuals("Position", "millimetres", |sample| sample.errors[1]))
            }
            @if self.calibration.lens.is_some() {
                h2 { "Residuals in the picture" }
                p {
                    @if self.inputs.has_observations {
                        "Where the rig's pose puts each observed point, less where it was seen. "
                    } @else {
                        "How far the rig's pose shifts a subject 3 m away, against the camera's own pose. "
                    }
                    "A round cloud about 0 is noise; a streak or a ring is a wrong lens or clock."
                }
                section {
                    (self.residuals("Each picture's RMS", "pixels", |sample| sample.pixel_error.unwrap_or(f64::NAN)))
                    (self.pixel_cloud())
                }
            }
            @if let Some(clock) = &self.clock {
                h2 { "Clock correlation" }
                p { "How well the two recordings' turning agrees at each offset. One peak should stand alone." }
                section {
                    (self.correlation("Every overlap", &clock.curve, f64::INFINITY))
                    (self.correlation("Near the peak", &clock.curve, 1.5))
                }
            }
            @if !self.outliers.is_empty() {
                h2 { "Outliers" }
                details {
                    summary { (self.outliers.len()) " had next to no say" }
                    p { (self.outliers.join(", ")) }
                }
            }
        }
    }

    /// When it was made, and from what.
    fn record(&self) -> Vec<Figure> {
        let inputs = &self.inputs;
        let now = humantime::format_rfc3339_seconds(SystemTime::now())
            .to_string()
            .replace('T', " ")
            .replace('Z', " UTC");
        let markers = self.calibration.layout.as_ref().map(|layout| {
            let places = layout.markers().map(|(name, place)| format!("{name} {:.1}", place * 1e3));
            places.collect::<Vec<_>>().join(", ") + " mm"
        });
        let unchecked = "none came with its poses, so a later change of its axes cannot be noticed";
        let rows = [
            ("made", Some(format!("{now}, by Vergence {}", env!("CARGO_PKG_VERSION")))),
            ("rig poses", inputs.rig_poses.clone()),
            ("rig markers", markers.or(Some(unchecked.into()))),
            ("camera poses", inputs.camera_poses.clone()),
            ("board square", inputs.square.map(|side| format!("{:.2} mm", side * 1e3))),
            ("lens", Some(self.calibration.lens.as_ref().map_or("unknown".into(), describe_lens))),
        ];
        rows.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
    }

    fn dots(&self, of_outliers: bool, class: [&'static str; 2], point: impl Fn(&Sample) -> DVec2) -> Series {
        let chosen = self.samples.iter().filter(|sample| sample.is_outlier == of_outliers);
        let points = chosen.step_by(self.samples.len().div_ceil(MOST_POINTS)).map(point).collect();
        Series { class: class[usize::from(self.samples.len() < 100)], points }
    }

    fn map(&self, title: &str, axes: [usize; 2]) -> Markup {
        let place = |account: usize| {
            move |sample: &Sample| DVec2::from(axes.map(|axis| sample.centres[account][axis]))
        };
        let shown: Vec<&Sample> =
            self.samples.iter().step_by(self.samples.len().div_ceil(MOST_POINTS)).collect();
        let gap = 5.0 * median(shown.array_windows().map(|[a, b]| b.time - a.time)).unwrap_or_default();
        let stretches = shown.chunk_by(|a, b| b.time - a.time < gap);
        let points =
            stretches.flat_map(|stretch| stretch.iter().copied().map(place(0)).chain([DVec2::NAN])).collect();
        let tracked = Series { class: if self.is_timed { "line blue" } else { "dots large blue" }, points };
        let series = [
            tracked,
            self.dots(false, ["dots amber"; 2], place(1)),
            self.dots(true, ["dots red", "dots large red"], place(1)),
        ];
        chart(title, axes.map(|axis| ["x, metres", "y, metres", "z, metres"][axis]), true, &series)
    }

    fn pixel_cloud(&self) -> Markup {
        let sound = self.samples.iter().filter(|sample| !sample.is_outlier);
        let points =
            sound.flat_map(|sample| &sample.pixel_residuals).map(|miss| dvec2(miss.x, -miss.y)).collect();
        chart(
            "Single points",
            ["pixels to the right", "pixels up"],
            true,
            &[Series { class: "dots blue", points }],
        )
    }

    fn residuals(&self, title: &str, unit: &str, error: fn(&Sample) -> f64) -> Markup {
        let point = |sample: &Sample| dvec2(sample.time, error(sample));
        let series = [
            self.dots(false, ["dots blue", "dots large blue"], point),
            self.dots(true, ["dots red", "dots large red"], point),
        ];
        chart(title, [if self.is_timed { "seconds" } else { "pose, from 0" }, unit], false, &series)
    }

    fn correlation(&self, title: &str, curve: &[(f64, f64)], within: f64) -> Markup {
        let from_found =
            curve.iter().map(|&(offset, score)| dvec2(offset - self.calibration.time_offset_s, score));
        let near: Vec<DVec2> = from_found.filter(|point| point.x.abs() < within).collect();
        let highest = |run: &[DVec2]| run.iter().copied().max_by(|a, b| a.y.total_cmp(&b.y));
        let points = near.chunks(near.len().div_ceil(MOST_POINTS).max(1)).filter_map(highest).collect();
        chart(
            title,
            ["seconds from the offset found", "agreement above chance"],
            false,
            &[Series { class: "line blue", points }],
        )
    }
}
