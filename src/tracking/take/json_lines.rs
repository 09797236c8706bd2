//! Our own take format: a line that gives the version, then one JSON object a frame.
//!
//! The objects are those of `track watch --json`, so its output is a take too.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize, Serializer};

use super::Sink;
use crate::formats::Malformed;
use crate::formats::text::{from_json, records};
use crate::geometry::Rigid;
use crate::tracking::{Assumptions, Body, Frame, Marker, Up};

pub(super) const HEADER: &str = r#"{"vergence_take":1}"#;

#[derive(Deserialize)]
struct Header {
    vergence_take: u32,
}

#[derive(Serialize, Deserialize)]
struct Line {
    frame: i64,
    time_s: Option<f64>,
    #[serde(default)]
    bodies: IndexMap<Arc<str>, Option<Pose>>,
    #[serde(default)]
    markers: IndexMap<Arc<str>, Option<DVec3>>,
    #[serde(default)]
    unlabeled: Vec<DVec3>,
    rate_hz: Option<f64>,
    #[serde(default)]
    up: Up,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    buttons: IndexMap<Arc<str>, bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timecode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    latency_s: Option<f64>,
}

#[derive(Serialize, Deserialize)]
struct Pose {
    position: DVec3,
    rotation: DQuat,
    #[serde(skip_serializing_if = "Option::is_none")]
    residual: Option<f64>,
}

impl Serialize for Frame {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pose = |body: &Body| {
            body.pose.map(|pose| Pose {
                position: pose.translation,
                rotation: pose.rotation,
                residual: body.residual,
            })
        };
        let line = Line {
            frame: self.number,
            time_s: self.time,
            bodies: self.bodies.iter().map(|body| (body.name.clone(), pose(body))).collect(),
            markers: self.markers.iter().map(|marker| (marker.name.clone(), marker.position)).collect(),
            unlabeled: self.unlabeled.clone(),
            rate_hz: self.rate,
            up: self.up,
            buttons: self.buttons.iter().cloned().collect(),
            timecode: self.timecode.clone(),
            latency_s: self.latency,
        };
        line.serialize(serializer)
    }
}

impl From<Line> for Frame {
    fn from(line: Line) -> Self {
        let body = |(name, pose): (_, Option<Pose>)| Body {
            name,
            residual: pose.as_ref().and_then(|pose| pose.residual),
            pose: pose.and_then(|pose| Rigid::checked(pose.rotation, pose.position)),
        };
        Self {
            number: line.frame,
            time: line.time_s,
            rate: line.rate_hz.filter(|&rate| rate > 0.0),
            up: line.up,
            bodies: line.bodies.into_iter().map(body).collect(),
            markers: line.markers.into_iter().map(|(name, position)| Marker { name, position }).collect(),
            unlabeled: line.unlabeled,
            buttons: line.buttons.into_iter().collect(),
            timecode: line.timecode,
            latency: line.latency_s,
        }
    }
}

/// A recording holds what was guessed of its stream, so what the user now says wins.
fn corrected(mut frame: Frame, assumed: Assumptions) -> Frame {
    frame.up = assumed.up.unwrap_or(frame.up);
    if assumed.rate.is_some() && frame.time == Frame::new(frame.number, frame.rate).time {
        frame.rate = assumed.rate;
        frame.time = None;
    }
    frame
}

pub(super) fn parse(text: &str, assumed: Assumptions, sink: &mut Sink) -> Result<(), Malformed> {
    let mut lines = records(text).peekable();
    if let Some(Ok(Header { vergence_take: format })) = lines.peek().map(from_json) {
        if format > 1 {
            return Err(Malformed(format!(
                "this take has format {format}, but this Vergence reads up to 1; install a newer one"
            )));
        }
        lines.next();
    }
    while let Some(line) = lines.next() {
        match from_json::<Line>(&line) {
            Ok(frame) => sink.push(corrected(frame.into(), assumed))?,
            Err(_) if lines.peek().is_none() && !text.ends_with('\n') && sink.count > 0 => {
                sink.warnings.push(format!("line {} is cut off, and was left out", line.line));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_take_cut_at_any_byte_keeps_its_whole_frames_exactly() {
        let pose = Rigid::new(DQuat::from_rotation_y(0.3), DVec3::new(0.1, 1.0 / 3.0, -7e-9));
        let frame = Frame {
            bodies: vec![
                Body { residual: Some(2e-4), ..Body::new("zed \"1\"", Some(pose)) },
                Body::new("lost", None),
            ],
            markers: vec![Marker { name: "m".into(), position: None }],
            unlabeled: vec![DVec3::ONE],
            up: Up::Y,
            buttons: vec![("Wand:0".into(), true)],
            timecode: Some("01:02:03:04.0".into()),
            latency: Some(0.0035),
            ..Frame::new(12, Some(119.88))
        };
        let line = serde_json::to_string(&frame).unwrap() + "\n";
        let start = format!("{HEADER}\n{line}");
        for cut in 0..line.len() - 1 {
            assert_eq!(
                crate::tracking::Take::parse(
                    format!("{start}{}", &line[..cut]).as_bytes(),
                    Assumptions::default()
                )
                .unwrap()
                .frames,
                std::slice::from_ref(&frame)
            );
        }
    }
}
