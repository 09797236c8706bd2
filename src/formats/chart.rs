//! Small SVG charts, in a page or in files of their own.

use std::path::Path;

use glam::{DVec2, dvec2};
use maud::{Markup, PreEscaped, html};

use super::{Error, file};

const STYLE: &str = include_str!("chart.css");

const SIZE: DVec2 = dvec2(520.0, 300.0);
/// The corners of the area inside the axes: bottom left, then top right.
const AREA: [DVec2; 2] = [dvec2(58.0, 258.0), dvec2(505.0, 12.0)];

pub(crate) struct Series {
    /// The CSS class: `line` or `dots`, and a colour.
    pub class: &'static str,
    /// A point that is not finite breaks a line.
    pub points: Vec<DVec2>,
}

/// Round values across a range, and the decimals that they need.
pub(crate) fn ticks(low: f64, high: f64) -> (impl Iterator<Item = f64>, usize) {
    let rough = (high - low) / 5.0;
    let decade = 10f64.powf(rough.log10().floor());
    let step =
        [1.0, 2.0, 5.0].into_iter().find(|&multiple| multiple * decade >= rough).unwrap_or(10.0) * decade;
    let values = (0..8)
        .map(move |index| ((low / step).ceil() + f64::from(index)) * step + 0.0)
        .filter(move |&value| value <= high);
    (values, (-step.log10().floor()).max(0.0) as usize)
}

/// A page that needs nothing outside itself, with the style of charts and reports.
pub(crate) fn report_page(title: &str, body: Markup) -> Markup {
    html! {
        (maud::DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("report.css"))) (PreEscaped(STYLE)) }
            }
            body { (body) }
        }
    }
}

/// The axes fit the first series, and points of the others that fall outside are drawn at the edge.
pub(crate) fn chart(title: &str, axes: [&str; 2], is_a_map: bool, series: &[Series]) -> Markup {
    html! {
        figure {
            figcaption { (title) }
            svg viewBox=(format!("0 0 {} {}", SIZE.x, SIZE.y)) role="img" aria-label=(title) {
                (plot(axes, is_a_map, &series[..1], series))
            }
        }
    }
}

/// The axes fit every series, and each is named beside them.
pub(crate) fn write_chart(
    path: &Path,
    title: &str,
    axes: [&str; 2],
    named: Vec<(Series, String)>,
) -> Result<(), Error> {
    let (series, names): (Vec<_>, Vec<_>) = named.into_iter().unzip();
    let page = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox=(format!("0 -30 {} {}", SIZE.x + 130.0, SIZE.y + 35.0))
            font-family="sans-serif" color="#222" {
            style { (PreEscaped(STYLE)) }
            rect y="-30" width="100%" height="100%" fill="white" {}
            text x=(AREA[0].x) y="-6" font-weight="bold" { (title) }
            (plot(axes, false, &series, &series))
            @for (y, (series, name)) in (1..).map(|row| 20 * row).zip(series.iter().zip(names)) {
                path class=(series.class)
                    d=(format!("M{} {y}h{}", SIZE.x, if series.class.starts_with("line") { 12 } else { 0 })) {}
                text x=(SIZE.x + 18.0) y=(y + 4) { (name) }
            }
        }
    };
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(Error::writing(path))?;
    file::replace(path, |out| out.write_all(page.0.as_bytes()))
}

fn plot([across, up]: [&str; 2], is_a_map: bool, framed: &[Series], series: &[Series]) -> Markup {
    let framed = framed.iter().flat_map(|series| &series.points).copied().filter(|point| point.is_finite());
    let (low, high) =
        framed.fold((DVec2::MAX, DVec2::MIN), |(low, high), point| (low.min(point), high.max(point)));
    let pixels = (AREA[1] - AREA[0]).abs();
    let mut extent = ((high - low) * 1.1).max(DVec2::splat(1e-6));
    if is_a_map {
        extent = pixels * (extent / pixels).max_element();
    }
    let low = low.midpoint(high) - extent / 2.0;
    let place = |point: DVec2| {
        AREA[0] + (AREA[1] - AREA[0]) * ((point - low) / extent).clamp(DVec2::ZERO, DVec2::ONE)
    };
    let path = |series: &Series| -> String {
        let before = std::iter::once(DVec2::NAN).chain(series.points.iter().copied());
        let step = |(&point, before): (&DVec2, DVec2)| match (
            place(point),
            before.is_finite() && series.class.starts_with("line"),
        ) {
            _ if !point.is_finite() => String::new(),
            (DVec2 { x, y }, true) => format!("L{x:.1} {y:.1}"),
            (DVec2 { x, y }, false) => format!("M{x:.1} {y:.1}h0"),
        };
        series.points.iter().zip(before).map(step).collect()
    };
    let [(xs, x_decimals), (ys, y_decimals)] = [0, 1].map(|axis| ticks(low[axis], low[axis] + extent[axis]));
    html! {
        @for (value, x) in xs.map(|value| (value, place(DVec2::splat(value)).x)) {
            path.grid d=(format!("M{x:.1} {}V{}", AREA[0].y, AREA[1].y)) {}
            text x=(x.round()) y=(AREA[0].y + 16.0) text-anchor="middle" { (format!("{value:.x_decimals$}")) }
        }
        @for (value, y) in ys.map(|value| (value, place(DVec2::splat(value)).y)) {
            path.grid d=(format!("M{} {y:.1}H{}", AREA[0].x, AREA[1].x)) {}
            text x=(AREA[0].x - 6.0) y=(y.round() + 4.0) text-anchor="end" { (format!("{value:.y_decimals$}")) }
        }
        text x=(AREA[0].midpoint(AREA[1]).x) y=(SIZE.y - 6.0) text-anchor="middle" { (across) }
        text transform=(format!("translate(12 {}) rotate(-90)", AREA[0].midpoint(AREA[1]).y))
            text-anchor="middle" { (up) }
        @for series in series { path class=(series.class) d=(path(series)) {} }
    }
}
