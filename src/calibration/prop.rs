//! Calibrating pincers: where the tip is, and what counts as a pinch.

use glam::{DMat3, DVec3};
use nalgebra::{Matrix3, SymmetricEigen, U3};

use super::Error;
use super::trajectory::choose_body;
use crate::geometry::{Rigid, median, quantile, solve_linear};
use crate::tracking::{Frame, Pincers, Rig, Spot};

/// A point of a body that stayed in one place while the body turned.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pivot {
    /// In the body's frame.
    pub tip: DVec3,
    /// In the tracker's frame.
    pub rest: DVec3,
    /// The root mean square of the tip's distance from there.
    pub residual: f64,
}

/// Solves `R tip + t = rest` over all the poses.
pub(super) fn fixed_point(poses: impl Iterator<Item = Rigid> + Clone) -> Option<Pivot> {
    let origin = poses.clone().next()?.translation;
    let equations = poses.clone().flat_map(|pose| {
        let rotation = DMat3::from_quat(pose.rotation);
        [0, 1, 2].map(|axis| {
            let mut row = [0.0; 6];
            rotation.row(axis).write_to_slice(&mut row);
            row[3 + axis] = -1.0;
            (row, (origin - pose.translation)[axis])
        })
    });
    let unknowns = solve_linear(equations)?;
    let tip = DVec3::from_slice(&unknowns);
    let rest = origin + DVec3::from_slice(&unknowns[3..]);
    let squares: f64 = poses.clone().map(|pose| (pose * tip).distance_squared(rest)).sum();
    Some(Pivot { tip, rest, residual: (squares / poses.count() as f64).sqrt() })
}

/// The eigenvalues are how far each axis of a body swings about its mean direction, squared.
pub(super) fn swings(poses: impl ExactSizeIterator<Item = Rigid>) -> SymmetricEigen<f64, U3> {
    let count = poses.len() as f64;
    let mean = poses.map(|pose| DMat3::from_quat(pose.rotation)).sum::<DMat3>() / count;
    Matrix3::from(DMat3::IDENTITY - mean.transpose() * mean).symmetric_eigen()
}

/// Finds a body's tip from frames in which it is swivelled about that tip, and makes it the cursor of `rig`.
pub fn pivot(frames: &[Frame], body: Option<&str>, rig: &mut Rig) -> Result<Pivot, Error> {
    const LEAST_SWING: f64 = 4f64.to_radians();
    const WORST_RESIDUAL: f64 = 0.005;
    let body = choose_body(frames, body)?;
    let all: Vec<Rigid> = frames.iter().filter_map(|frame| frame.pose(&body)).collect();
    let too_little = || {
        Error::TooLittle(format!(
            "{body} was not swivelled enough to find its tip; hold the tip in a dimple, and tilt it 30° every way"
        ))
    };
    // The prop is brought to its dimple and taken away again, so the frames that miss most are dropped.
    let mut kept = all.clone();
    let mut found = None;
    for round in 0..12 {
        let fit = found
            .insert(fixed_point(kept.iter().copied()).filter(|_| kept.len() >= 10).ok_or_else(too_little)?);
        let residual = |pose: &Rigid| (*pose * fit.tip).distance(fit.rest);
        let limit = median(all.iter().map(residual)).unwrap_or_default() * if round < 8 { 1.0 } else { 3.0 };
        kept = all.iter().copied().filter(|pose| residual(pose) <= limit + 1e-9).collect();
    }
    let found = found.ok_or_else(too_little)?;
    if swings(kept.iter().copied()).eigenvalues.min() < LEAST_SWING.powi(2) {
        return Err(too_little());
    }
    if found.residual > WORST_RESIDUAL {
        return Err(Error::Misfit(format!(
            "no point of {body} stays still: the best wanders {:.0} mm; hold the tip in a dimple",
            found.residual * 1e3
        )));
    }
    rig.pincers.get_or_insert_default().tip =
        Some(Spot { body: Some(body), offset: Some(found.tip), marker: None });
    Ok(found)
}

/// The distance between the jaws.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pinch {
    /// The distance in metres when the pincers are pinched shut.
    pub closed: f64,
    /// The distance in metres when they are let go.
    pub open: f64,
}

/// Learns the pinch from frames in which two bodies or markers are closed and opened a few times, and makes them
/// the jaws of `rig`. The thresholds stand a third and a half of the way from closed to open.
pub fn learn_pinch(frames: &[Frame], jaws: [&str; 2], rig: &mut Rig) -> Result<Pinch, Error> {
    const LEAST_TRAVEL: f64 = 0.005;
    let Pincers { jaws: known, .. } = rig.pincers.clone().unwrap_or_default();
    let spot = |name: &str| {
        let is_body = frames.iter().any(|frame| frame.pose(name).is_some());
        let described = known.iter().flatten().find(|jaw| jaw.body.as_deref() == Some(name)).cloned();
        described.unwrap_or(Spot {
            body: is_body.then(|| name.into()),
            offset: None,
            marker: (!is_body).then(|| name.into()),
        })
    };
    let spots = jaws.map(spot);
    let gaps: Vec<f64> = frames
        .iter()
        .filter_map(|frame| Some(spots[0].find(frame)?.distance(spots[1].find(frame)?)))
        .collect();
    let unseen = || {
        Error::TooLittle(format!(
            "{} and {} are never seen together; `vergence track watch` shows the names",
            jaws[0], jaws[1]
        ))
    };
    let (least, most) =
        quantile(gaps.iter().copied(), 0.02).zip(quantile(gaps.iter().copied(), 0.98)).ok_or_else(unseen)?;
    let level =
        |is_open: bool| median(gaps.iter().copied().filter(|&gap| (gap > least.midpoint(most)) == is_open));
    let (closed, open) = level(false)
        .zip(level(true))
        .filter(|(closed, open)| open - closed > LEAST_TRAVEL && *open < 1.0)
        .ok_or_else(|| {
            Error::TooLittle(
                "the jaws keep their distance; close and open the pincers fully, several times".into(),
            )
        })?;
    let pincers = rig.pincers.get_or_insert_default();
    pincers.jaws = Some(spots);
    pincers.closed_below = Some(closed + (open - closed) / 3.0);
    pincers.open_above = Some(closed.midpoint(open));
    Ok(Pinch { closed, open })
}
