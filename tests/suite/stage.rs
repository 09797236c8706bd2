//! Sending a camera on: FreeD, relays, and Qualisys's protocol.

use std::net::UdpSocket;
use std::time::Duration;

use glam::{DQuat, DVec3, dvec3};
use serde_json::{Value, json};
use vergence::geometry::Rigid;

use crate::harness::{Running, Sandbox, parse};
use crate::mock;
use crate::waved_rig::mount;

/// As Vinten Radamec's manual has message D1, in degrees and millimetres.
#[derive(Debug, PartialEq)]
struct FreeD {
    camera: u8,
    pan_tilt_roll: DVec3,
    position: DVec3,
}

struct Stage(UdpSocket);

impl Stage {
    fn new() -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Self(socket)
    }

    fn url(&self) -> String {
        format!("freed://{}", self.0.local_addr().unwrap())
    }

    fn receive(&self) -> FreeD {
        let mut bytes = [0; 64];
        assert_eq!((self.0.recv(&mut bytes).unwrap(), bytes[0]), (29, 0xd1));
        assert_eq!(bytes.iter().map(|&byte| u32::from(byte)).sum::<u32>() % 256, 0x40);
        let value =
            |at: usize| f64::from(i32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], 0]) >> 8);
        let three = |at: usize| dvec3(value(at), value(at + 3), value(at + 6));
        FreeD { camera: bytes[1], pan_tilt_roll: three(2) / 32_768.0, position: three(11) / 64.0 }
    }
}

/// A take of 40 frames, in which the camera moves a millimetre a frame along x and is hidden in frames 21 to 30. It
/// is panned 90° to the right, tilted 30° up, and rolled 10° clockwise.
fn staged(up: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let forward = dvec3(30f64.to_radians().cos(), 0.0, 0.5);
    let level = Rigid::looking_at(DVec3::ZERO, forward, DVec3::Z).rotation;
    let rolled = DQuat::from_axis_angle(forward, 10f64.to_radians()) * level;
    let tracker_from_stage =
        Rigid::new(DQuat::from_rotation_x(if up == "y" { -90f64.to_radians() } else { 0.0 }), DVec3::ZERO);
    let line = |number: u32| {
        let camera = Rigid::new(rolled, dvec3(f64::from(number) / 1000.0, -2.0, 1.5));
        let rig = tracker_from_stage * camera * mount().inverse();
        let pose = json!({"position": rig.translation, "rotation": rig.rotation, "residual": 0.0005});
        let bodies = json!({"rig": Some(pose).filter(|_| !(21..=30).contains(&number)), "lost <one>": null});
        let markers = json!({"rig:a": [1, 2, 3], "rig:b": null});
        let frame = json!({
            "frame": number, "rate_hz": 100, "up": up, "bodies": bodies, "markers": markers,
            "unlabeled": [[0.5, 0.25, 2]], "timecode": "13:45:59:24.0",
        });
        format!("{frame}\n")
    };
    sandbox.write("in.take", (1..=40).map(line).collect::<String>());
    let calibration = json!({
        "body": "rig", "rig_from_camera": mount(), "tracker_from_scene": Rigid::IDENTITY, "scale": 1,
        "time_offset_s": 0,
    });
    sandbox.write("rig.json", calibration.to_string());
    sandbox
}

fn served_url(server: &mut Running, word: &str) -> String {
    server.await_log(word).rsplit(' ').next().unwrap().into()
}

#[test]
fn freed_has_the_lens_whichever_axis_is_up_and_holds_it_through_an_occlusion() {
    for up in ["y", "z"] {
        let sandbox = staged(up);
        let stage = Stage::new();
        let said = sandbox
            .says(&format!("track serve in.take --calibration rig.json --camera-id 7 --as {}", stage.url()));
        assert!(
            said.contains("occluded at frame 21; holding its last pose") && said.contains("is seen"),
            "{said}"
        );
        for number in 1..=40 {
            let sent = stage.receive();
            let x = if (21..=30).contains(&number) { 20 } else { number };
            assert_eq!((sent.camera, sent.position), (7, dvec3(x.into(), -2000.0, 1500.0)));
            assert!(sent.pan_tilt_roll.distance(dvec3(90.0, 30.0, 10.0)) < 1e-4, "{sent:?}");
        }
        sandbox.refuses(&format!("track serve in.take --as {}", stage.url()), "--body");
    }
}

#[test]
fn a_live_source_is_relayed_whole_and_at_a_rate_of_its_own() {
    let sandbox = staged("z");
    let mut source = sandbox.spawn("track serve in.take --as vicon://127.0.0.1:0 --loop");
    let source_url = served_url(&mut source, "Serving");
    let mut relay =
        sandbox.spawn(&format!("track serve {source_url} --calibration rig.json --as qtm://127.0.0.1:0"));
    let relay_url = served_url(&mut relay, "Relaying");
    let frames = mock::frames(&relay_url, 50);
    let seen: Vec<_> =
        frames.iter().filter_map(|frame| Some((frame.number, frame.pose("camera")?))).collect();
    assert!(seen.len() >= 30 && frames.array_windows().all(|[a, b]| b.number == a.number + 1));
    for (number, camera) in seen {
        assert!(
            camera.translation.distance(dvec3(((number - 1) % 40 + 1) as f64 / 1000.0, -2.0, 1.5)) < 1e-5
        );
    }

    let stage = Stage::new();
    let _sender = sandbox.spawn(&format!(
        "track serve {relay_url} --body camera --send-rate 250 --delay 300ms --as {}",
        stage.url()
    ));
    let is_between_frames = |sent: FreeD| (0.1..0.9).contains(&sent.position.x.fract());
    assert!((0..5000).any(|_| is_between_frames(stage.receive())), "poses are interpolated");
    sandbox.refuses(&format!("track serve {relay_url} --as {relay_url}"), "the source itself");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn qualisyss_own_client_and_ours_read_the_same_stream() {
    let sandbox = staged("y");
    let mut server = sandbox.spawn("track serve in.take --as qtm://127.0.0.1:0 --loop");
    let url = served_url(&mut server, "Serving");
    let theirs = sandbox.ask_peer(&format!("qualisys_client.py {}", url.trim_start_matches("qtm://")));
    let ours = sandbox.run_lines(&format!("track watch {url} --frames 40"));
    let truth = sandbox.run_lines("track watch in.take");
    let frames: Vec<Value> = parse(&theirs);
    assert_eq!(frames.len(), 40);
    for frame in frames.iter().chain(&ours) {
        let known = &truth[(parse::<usize>(&frame["frame"]) - 1) % 40];
        for key in ["markers", "unlabeled", "timecode", "up", "rate_hz"] {
            assert_eq!(frame[key], known[key]);
        }
        let [body, known] = [frame, known].map(|frame| &frame["bodies"]["rig"]);
        assert!(body.is_null() == known.is_null() && frame["bodies"].get("lost <one>") == Some(&Value::Null));
        if !known.is_null() {
            assert!(parse::<DVec3>(&body["position"]).distance(parse(&known["position"])) < 1e-6);
            assert!(parse::<DQuat>(&body["rotation"]).dot(parse(&known["rotation"])).abs() > 1.0 - 1e-6);
            assert!((parse::<f64>(&body["residual"]) - 0.0005).abs() < 1e-9);
        }
    }
}
