//! Sending one camera as FreeD, which has no way to say that it is lost.

use std::sync::Arc;
use std::time::Instant;

use super::udp::Sender;
use super::{Sending, Transport, unservable};
use crate::formats::some_of;
use crate::tracking::queue::Queue;
use crate::tracking::wire::freed::encode;
use crate::tracking::{Address, Body, Error, Frame, PanTiltRoll};

/// What is sent.
enum Subject {
    Camera,
    Named(String),
    OnlyBody,
}

impl Subject {
    fn find<'a>(&self, frame: &'a Frame) -> Result<Option<&'a Body>, String> {
        let names = || some_of(&frame.bodies.iter().map(|body| &*body.name).collect::<Vec<_>>());
        match (self, &frame.bodies[..]) {
            (Self::Camera, _) | (Self::OnlyBody, [] | [_]) => Ok(frame.bodies.last()),
            (Self::OnlyBody, _) => Err(format!("FreeD carries one camera; --body chooses among {}", names())),
            (Self::Named(name), bodies) => Ok(bodies.iter().find(|body| *body.name == **name)),
        }
    }
}

pub(super) fn open(
    address: &Address,
    known: &[Frame],
    sending: &Sending,
    queue: Arc<Queue>,
) -> Result<Transport, Error> {
    let mut subject = match (&sending.camera, &sending.body) {
        (Some(_), _) => Subject::Camera,
        (None, Some(name)) => Subject::Named(name.clone()),
        (None, None) => Subject::OnlyBody,
    };
    let is_camera = sending.camera.is_some();
    let bodies: Result<Vec<_>, _> = known.iter().map(|frame| subject.find(frame)).collect();
    let bodies = bodies.map_err(|cause| unservable(address, cause))?;
    if !known.is_empty() && bodies.iter().flatten().all(|body| body.pose.is_none()) {
        return Err(unservable(address, "the body to send never has a pose; check --body and --rig"));
    }
    if !is_camera {
        queue.notify(
            "there is no --calibration, so the body's own origin and axes are sent, and not the lens's",
        );
    }

    let mut sender = Sender::new(address, Arc::clone(&queue))?;
    let camera_id = sending.camera_id;
    let own_address = address.clone();
    let mut last_message = None;
    let mut lost_since = None;
    Ok(Transport::of_datagrams(address.port, move |frame| {
        let body = subject.find(frame).map_err(|cause| unservable(&own_address, cause))?;
        if let (Subject::OnlyBody, Some(body)) = (&subject, body) {
            subject = Subject::Named(body.name.to_string());
        }
        let message = body.and_then(|body| body.pose).and_then(|pose| {
            let heading = if is_camera { PanTiltRoll::of_camera } else { PanTiltRoll::of_body };
            encode(camera_id, heading(pose.rotation, frame.up), frame.up.to_z_up() * pose.translation)
        });
        last_message = message.or(last_message);
        last_message.iter().try_for_each(|message| sender.send(message))?;
        match (message, lost_since) {
            (None, None) => {
                lost_since = Some(Instant::now());
                let is_far = body.is_some_and(|body| body.pose.is_some());
                let state = if is_far { "beyond FreeD's 131 m" } else { "occluded" };
                let remedy =
                    last_message.map_or("nothing is sent until it is seen", |_| "holding its last pose");
                queue.notify(format!("the camera is {state} at frame {}; {remedy}", frame.number));
            }
            (Some(_), Some(since)) => {
                lost_since = None;
                queue.notify(format!("the camera is seen, after {:.2} s", since.elapsed().as_secs_f64()));
            }
            _ => {}
        }
        Ok(())
    }))
}
