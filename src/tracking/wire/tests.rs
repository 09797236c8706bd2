//! Our clients against our servers, with no socket between them.

use glam::{DQuat, DVec3};
use proptest::prelude::*;

use super::datastream::{DataStreamClient, DataStreamHost};
use super::natnet::{Models, RawFrame};
use super::qtm::{QtmClient, QtmHost};
use super::tarsus::{TarsusClient, TarsusHost};
use super::vrpn::VrpnClient;
use super::*;
use crate::formats::bytes::Bytes;
use crate::geometry::Rigid;
use crate::testing::{damaged, seeded};
use crate::tracking::{Assumptions, Body, Marker};

fn sample() -> Frame {
    let pose = Rigid::new(DQuat::from_scaled_axis(DVec3::new(2.0, -1.0, 0.5)), DVec3::new(0.125, -0.25, 1.5));
    Frame {
        bodies: vec![Body::new("Wand", Some(pose)), Body::new("Lost one", None)],
        markers: vec![
            Marker::new("Wand:Tip", Some(DVec3::X)),
            Marker::new("Wand:Hidden", None),
            Marker::new("LFHD", Some(DVec3::Y)),
        ],
        ..Frame::new(12, Some(120.0))
    }
}

/// Feeds a client `step` bytes at a time.
fn hear(client: &mut impl Client, bytes: &[u8], step: usize) -> Result<Output, Malformed> {
    let mut output = Output::default();
    let mut received = Vec::new();
    for chunk in bytes.chunks(step) {
        received.extend(chunk);
        while let Some(length) = client.receive(&received, &mut output)? {
            received.drain(..length);
        }
    }
    client.rest(Duration::ZERO, &mut output);
    Ok(output)
}

/// All that a server says to a client, up to the sample frame.
fn transcript<H: Host>(mut client: impl Client) -> Vec<u8> {
    let mut said = Vec::new();
    let mut heard = 0;
    let mut requests = client.greeting();
    let mut host = H::accept(Arc::new(Roster::of(&[sample()])), &mut said);
    while host.demand() != Demand::Every {
        requests
            .extend(hear(&mut client, &said[std::mem::replace(&mut heard, said.len())..], 1).unwrap().bytes);
        while let Some(length) = host.receive(&requests, &mut said).unwrap() {
            requests.drain(..length);
        }
    }
    host.send(&sample(), &mut said);
    said
}

fn check<H: Host, C: Client>(new: fn(Assumptions) -> C, step: usize, seed: u64) {
    let said = transcript::<H>(new(Assumptions::default()));
    let expected = sample();
    let mut frame = hear(&mut new(Assumptions::default()), &said, step).unwrap().frames.remove(0);
    assert!(
        frame.bodies[0].pose.unwrap().rotation.angle_between(expected.bodies[0].pose.unwrap().rotation)
            < 1e-6
    );
    frame.bodies[0].pose.as_mut().unwrap().rotation = expected.bodies[0].pose.unwrap().rotation;
    assert_eq!(frame, expected);
    assert_sound(hear(&mut new(Assumptions::default()), &damaged(&said, seed), step));
}

fn assert_sound(heard: Result<Output, Malformed>) {
    for frame in heard.into_iter().flat_map(|output| output.frames) {
        assert!(
            frame
                .bodies
                .iter()
                .filter_map(|body| body.pose)
                .all(|pose| pose.rotation.is_normalized() && pose.translation.is_finite())
        );
        assert!(
            frame
                .markers
                .iter()
                .filter_map(|marker| marker.position)
                .chain(frame.unlabeled)
                .all(DVec3::is_finite)
        );
    }
}

fn vrpn_transcript() -> Vec<u8> {
    let message = |sender: i32, kind: i32, payload: &[u8]| {
        let mut bytes: Vec<u8> = [24 + payload.len() as i32, 5, 0, sender, kind, 0]
            .iter()
            .flat_map(|word| word.to_be_bytes())
            .chain(payload.iter().copied())
            .collect();
        bytes.resize(bytes.len().next_multiple_of(8), 0xaa);
        bytes
    };
    let name = |sender, kind, name: &str| {
        message(sender, kind, &[&(name.len() as u32).to_be_bytes(), name.as_bytes()].concat())
    };
    let pose: Vec<u8> =
        [0.0, 1.0, 2.0, 3.0, 0.0, 0.0, 0.6, 0.8].into_iter().flat_map(f64::to_be_bytes).collect();
    let click = |state| message(9, 3, &[0, 0, 0, 2, 0, 0, 0, state]);
    let names = [
        name(9, -1, "Wand"),
        name(8, -1, "Other"),
        name(7, -2, "vrpn_Tracker Pos_Quat"),
        name(3, -2, "vrpn_Button Change"),
    ];
    [
        b"vrpn: ver. 07.35  0\0\0\0\0\0".to_vec(),
        names.concat(),
        message(8, 7, &pose),
        message(9, 7, &pose),
        click(1),
        click(0),
    ]
    .concat()
}

#[test]
fn vrpn_keeps_a_quick_click_and_times_a_silent_pose_out() {
    let mut client = VrpnClient::new(&["Wand".into()], Assumptions::default(), 0);
    let mut output = hear(&mut client, &vrpn_transcript(), 5).unwrap();
    client.rest(Duration::from_secs(1), &mut output);
    let summary = |frame: &Frame| {
        (frame.bodies.len(), frame.pose("Wand").is_some(), frame.buttons.first().map(|button| button.1))
    };
    assert_eq!(
        output.frames.iter().map(summary).collect::<Vec<_>>(),
        [(1, true, None), (1, true, Some(true)), (1, false, Some(false))]
    );
    assert!(!client.expects_answers(), "a server that has not answered a ping may just have nothing in view");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_frame_survives_any_fragmenting_and_damage_never_gives_a_broken_one(step in 1..200usize, seed: u64) {
        check::<DataStreamHost, _>(DataStreamClient::new, step, seed);
        check::<QtmHost, _>(QtmClient::new, step, seed);
        check::<TarsusHost, _>(TarsusClient::new, step, seed);
        assert_sound(
            hear(&mut VrpnClient::new(&[], Assumptions::default(), 0), &damaged(&vrpn_transcript(), seed), step)
        );
    }

    #[test]
    fn natnet_reads_no_payload_as_two_versions(
        words in prop::collection::vec(prop_oneof![20 => Just(0u16), 1 => 0..3u16, 1 => any::<u16>()], 0..70)
    ) {
        let payload: Vec<u8> = words.into_iter().flat_map(u16::to_le_bytes).collect();
        let fits = |&version: &(u8, u8)| {
            let _ = Models::decode(Bytes::little_endian(&payload), version);
            RawFrame::decode(Bytes::little_endian(&payload), version).is_ok()
        };
        prop_assert!([(2, 5), (2, 9), (3, 0), (4, 2)].into_iter().filter(fits).count() <= 1);
    }
}
