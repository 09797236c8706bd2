//! A take as C3D and TRC hold one: named points at a steady rate.

use glam::DVec3;

use super::Take;
use crate::formats::Remarks;
use crate::tracking::wire::Roster;
use crate::tracking::{Frame, Up};

/// A body is written as its origin and as a point this far along each of its axes.
const AXIS_LENGTH: f64 = 0.1;
const BODY_POINTS: [(&str, DVec3); 4] =
    [("origin", DVec3::ZERO), ("x", DVec3::X), ("y", DVec3::Y), ("z", DVec3::Z)];

pub(super) struct PointTable<'a> {
    pub names: Vec<String>,
    pub rate: f64,
    pub up: Up,
    /// Nothing where a frame never came.
    pub rows: Vec<Option<&'a Frame>>,
    roster: Roster,
}

impl<'a> PointTable<'a> {
    /// The take must have been numbered by time, and have a frame.
    pub fn of(take: &'a Take, remarks: &mut Remarks) -> Result<Self, String> {
        let roster = Roster::of(&take.frames);
        let rate = roster.rate;
        let most_rows = 100 * take.frames.len() + 100_000;
        let mut rows = vec![Some(&take.frames[0])];
        let mut restarts = 0;
        let mut unsteadiness = 0.0_f64;
        for [before, frame] in take.frames.array_windows() {
            let step = frame.number.saturating_sub(before.number);
            restarts += usize::from(step < 1);
            let length = rows.len().saturating_add(step.max(1) as usize);
            if length > most_rows {
                return Err(format!(
                    "frame {} follows frame {}, which is too long a gap",
                    frame.number, before.number
                ));
            }
            rows.resize(length - 1, None);
            let elapsed = frame.time.zip(take.frames[0].time).map(|(time, start)| time - start);
            unsteadiness =
                unsteadiness.max(elapsed.map_or(0.0, |elapsed| (elapsed - rows.len() as f64 / rate).abs()));
            rows.push(Some(frame));
        }
        if restarts > 0 {
            remarks.warn(format!("the frame numbers start afresh in {restarts} places, which were joined"));
        } else if unsteadiness > 0.1 / rate {
            let milliseconds = unsteadiness * 1e3;
            remarks.warn(format!(
                "its frames were put at a steady {rate:.3} Hz, which moves some by {milliseconds:.1} ms"
            ));
        }
        if let Some(body) = roster.bodies.first() {
            remarks.note(format!(
                "this format holds only points, so each body is four: {body}_origin, and {body}_x, _y and _z at 100 mm \
                 along its axes"
            ));
        }
        let unlabeled = take.frames.iter().map(|frame| frame.unlabeled.len()).max().unwrap_or(0);
        let names: Vec<String> = (roster.markers.iter().map(|name| name.to_string()))
            .chain(
                roster.bodies.iter().flat_map(|body| BODY_POINTS.map(|(point, _)| format!("{body}_{point}"))),
            )
            .chain((1..=unlabeled).map(|number| format!("*{number}")))
            .collect();
        Ok(Self { names, rate, up: roster.up, rows, roster })
    }

    /// In metres, in the order of the names.
    pub fn points(&self, row: Option<&Frame>) -> Vec<Option<DVec3>> {
        let mut points = vec![None; self.roster.markers.len()];
        if let Some(frame) = row {
            for marker in &frame.markers {
                self.roster
                    .markers
                    .get_index_of(&marker.name)
                    .into_iter()
                    .for_each(|at| points[at] = marker.position);
            }
            for pose in self.roster.bodies.iter().map(|name| frame.pose(name)) {
                points.extend(BODY_POINTS.map(|(_, place)| pose.map(|pose| pose * (AXIS_LENGTH * place))));
            }
            points.extend(frame.unlabeled.iter().copied().map(Some));
        }
        points.resize(self.names.len(), None);
        points
    }

    pub fn first(&self) -> &Frame {
        self.rows[0].expect("the first row is the first frame")
    }
}
