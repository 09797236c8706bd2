//! Writing a take for other programs.

use std::io::{self, Write};
use std::path::Path;

use glam::DQuat;

use super::points::PointTable;
use super::recorder::move_aside;
use super::{Take, c3d, trc, wide_csv};
use crate::formats::gltf::{Document, Motion, MovingThing};
use crate::formats::scene::TimedPose;
use crate::formats::{self, Output, Remarks, file, some_of};
use crate::geometry::Rigid;
use crate::tracking::wire::Roster;
use crate::tracking::{Error, Frame, TrackedCamera, Up};

impl Take {
    /// The extensions that [`Self::export`] knows.
    pub const EXPORTED: &[&str] = &["c3d", "trc", "csv", "tum", "glb", "gltf"];

    /// Writes C3D, TRC, CSV, TUM or a glTF animation, by the name's extension. A file of that name is moved aside.
    ///
    /// `camera` is the one whose pose was added to the frames. TUM holds one body: that camera, or else the one
    /// named `body`, or else the only one.
    pub fn export(
        mut self,
        path: &Path,
        camera: Option<&TrackedCamera>,
        body: Option<&str>,
    ) -> Result<Remarks, Error> {
        Output::File(Self::EXPORTED).check(path)?;
        let refuse = |cause: String| formats::Error::content(path, cause);
        let extension = file::extension(path);
        let is_empty = |frame: &Frame| frame.bodies.len() + frame.markers.len() + frame.unlabeled.len() == 0;
        if self.frames.iter().all(is_empty) {
            return Err(refuse("the take has no markers and no bodies".into()).into());
        }
        let is_timed = match extension.as_str() {
            "c3d" | "trc" => self.number_by_time().is_some(),
            other => other == "csv" || self.frames.iter().all(|frame| frame.time.is_some()),
        };
        if !is_timed {
            return Err(refuse("the take states no rate; give one with --rate".into()).into());
        }
        let mut remarks = Remarks::default();
        let frames = &self.frames[..];
        let camera_name = camera.and(frames[0].bodies.last()).map(|body| &*body.name);
        let written = match extension.as_str() {
            "c3d" | "trc" => {
                let table = PointTable::of(&self, &mut remarks).map_err(refuse)?;
                file::write_beside(path, |out| match extension.as_str() {
                    "c3d" => c3d::encode(&table, out),
                    _ => trc::encode(&table, &file::own_name(path), out),
                })
            }
            "csv" => file::write_beside(path, |out| wide_csv::encode(frames, out)),
            "tum" => {
                let name = choose_for_tum(frames, camera_name.or(body), &mut remarks).map_err(refuse)?;
                file::write_beside(path, |out| encode_tum(frames, &name, out))
            }
            _ => {
                let document = Document::of_motion(&motions(frames, camera.zip(camera_name), &mut remarks));
                let write = if extension == "glb" { Document::write_binary } else { Document::write_text };
                file::write_beside(path, |out| write(document, out))
            }
        };
        if ["trc", "csv", "tum"].contains(&extension.as_str()) {
            let up = if frames[0].up == Up::Y { "y" } else { "z" };
            remarks.note(format!("{up} is up, which this format does not record"));
        }
        if frames.iter().any(|frame| frame.timecode.is_some() || !frame.buttons.is_empty()) {
            remarks.note("timecode and buttons were left out; a .take keeps them");
        }
        let put_in_place = |new: tempfile::NamedTempFile| {
            let earlier = move_aside(path)?;
            file::rename(new.path(), path).map(|()| earlier)
        };
        if let Some(earlier) = written.and_then(put_in_place).map_err(formats::Error::writing(path))? {
            remarks.note(format!("the earlier file of that name is now {}", earlier.display()));
        }
        Ok(remarks)
    }
}

fn choose_for_tum(frames: &[Frame], wanted: Option<&str>, remarks: &mut Remarks) -> Result<String, String> {
    let Roster { bodies, markers, .. } = Roster::of(frames);
    let names: Vec<&str> = bodies.iter().map(|name| &**name).collect();
    let name = match (wanted, &names[..]) {
        (_, []) => {
            return Err("TUM holds a body, and the take has none; `track learn` and --rig make one".into());
        }
        (Some(name), _) | (None, &[name]) if names.contains(&name) => name,
        _ => return Err(format!("TUM holds one body; --body chooses among {}", some_of(&names))),
    };
    if names.len() + markers.len() > 1 {
        remarks.note(format!("TUM holds one body, so only {name} was written"));
    }
    let lost = frames.iter().filter(|frame| frame.pose(name).is_none()).count();
    if lost == frames.len() {
        return Err(format!("{name} never has a pose"));
    }
    if lost > 0 {
        remarks.note(format!("frames left out because {name} is occluded: {lost}"));
    }
    Ok(name.into())
}

fn encode_tum(frames: &[Frame], name: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# timestamp tx ty tz qx qy qz qw")?;
    for (time, pose) in frames.iter().filter_map(|frame| frame.time.zip(frame.pose(name))) {
        write!(out, "{time:.6}")?;
        let mut values = pose.translation.to_array().into_iter().chain(pose.rotation.to_array());
        values.try_for_each(|value| write!(out, " {value:.8}"))?;
        writeln!(out)?;
    }
    Ok(())
}

/// Each body and labelled marker with y up, from time 0.
fn motions(frames: &[Frame], camera: Option<(&TrackedCamera, &str)>, remarks: &mut Remarks) -> Vec<Motion> {
    let Roster { bodies, markers, up, .. } = Roster::of(frames);
    let y_up_from_tracker = Rigid::new(Up::Y.to_z_up().inverse() * up.to_z_up(), glam::DVec3::ZERO);
    let start = frames[0].time.unwrap_or(0.0);
    // A glTF's times must rise, in single precision.
    let mut latest = f32::NEG_INFINITY;
    let seconds = |frame: &Frame| frame.time.unwrap_or(0.0) - start;
    let is_later = |frame: &&Frame| {
        let before = latest;
        latest = latest.max(seconds(frame) as f32);
        latest > before
    };
    let rising: Vec<&Frame> = frames.iter().filter(is_later).collect();
    if rising.len() < frames.len() {
        remarks.warn(format!(
            "frames left out because their times do not rise: {}",
            frames.len() - rising.len()
        ));
    }
    let motion = |name: &str, thing, pose_in: &dyn Fn(&Frame) -> Option<Rigid>| {
        let timed = |frame: &&Frame| {
            Some(TimedPose {
                seconds: seconds(frame),
                scene_from_camera: y_up_from_tracker * pose_in(frame)?,
            })
        };
        Motion { name: name.into(), thing, poses: rising.iter().filter_map(timed).collect() }
    };
    // A body's own axes are turned too, so that a program with z up shows the tracker's own numbers.
    let own_axes = y_up_from_tracker.inverse();
    let bodies = bodies.iter().map(|name| match camera.filter(|&(_, camera_name)| camera_name == &**name) {
        Some((camera, _)) => motion(name, MovingThing::Camera(camera.lens), &|frame| frame.pose(name)),
        None => motion(name, MovingThing::Body, &|frame| Some(frame.pose(name)? * own_axes)),
    });
    let markers = markers.iter().map(|name| {
        motion(name, MovingThing::Body, &|frame| {
            Some(Rigid::new(DQuat::IDENTITY, frame.position(name)?) * own_axes)
        })
    });
    let mut motions: Vec<Motion> = bodies.chain(markers).collect();

    let names_with = |wanted: &dyn Fn(usize) -> bool| -> Vec<&str> {
        motions.iter().filter(|motion| wanted(motion.poses.len())).map(|motion| &*motion.name).collect()
    };
    let never_seen = names_with(&|count| count == 0);
    if !never_seen.is_empty() {
        remarks.warn(format!("left out, as they are never seen: {}", some_of(&never_seen)));
    }
    let with_gaps = names_with(&|count| (1..rising.len()).contains(&count));
    if !with_gaps.is_empty() {
        remarks.note(format!("these move in a straight line through their gaps: {}", some_of(&with_gaps)));
    }
    if frames.iter().any(|frame| !frame.unlabeled.is_empty()) {
        remarks.note("unlabelled markers were left out");
    }
    if camera.is_some_and(|(camera, _)| camera.lens.is_none()) {
        remarks.warn("the calibration has no lens, so the camera's field of view is a placeholder");
    }
    motions.retain(|motion| !motion.poses.is_empty());
    motions
}
