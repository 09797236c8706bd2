//! The live protocols, against the vendors' software and bytes that real systems sent.

use glam::{DMat3, DQuat, DVec3, dvec3};
use serde_json::{Value, json};
use vergence::geometry::Rigid;
use vergence::tracking::Up;

use crate::harness::{Sandbox, json_lines, parse, shared, shared_bytes};
use crate::mock;
use crate::tracking::assert_pose;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn vicons_own_client_reads_our_server() {
    let sandbox = Sandbox::new();
    let turn = [0.0342708, -0.1060205, 0.1435722, 0.9833474];
    let line = |n: u32| {
        let head = json!({"position": [f64::from(n) / 100.0, -0.2, 1.5], "rotation": turn});
        format!(
            "{}\n",
            json!({
                "frame": n, "rate_hz": 100, "bodies": {"Head": head, "Lost": null},
                "markers": {"Head:a": [1, 2, 3], "bare": [3, 2, 1]},
            })
        )
    };
    sandbox.write("in.take", (1..=200).map(line).collect::<String>());
    let mut server = sandbox.spawn("track serve in.take --as vicon://127.0.0.1:0 --loop");
    let address = server.await_log("Serving").split("://").nth(1).unwrap().to_owned();
    let frames: Vec<Value> = parse(&sandbox.ask_peer(&format!("vicon_client.py {address}")));
    let seen: Vec<_> = frames.iter().filter_map(|frame| frame.get("Head")).collect();
    assert!(seen.len() > 25 && seen[0] != seen[25] && frames.iter().all(|frame| frame.get("Lost").is_none()));
    for head in seen {
        assert_pose(
            head,
            dvec3((head["position"][0].as_f64().unwrap() * 100.0).round() / 100.0, -0.2, 1.5),
            turn,
        );
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn recorded_datastream_conversations_give_what_vicons_client_reported() {
    for name in ["push", "pull", "prefetch", "minimal", "y-up"] {
        let file = |part: &str| shared_bytes(&format!("tracking/vicon-datastream/{name}.{part}"));
        let readout: Vec<Value> = serde_json::from_slice(&file("client-readout.json")).unwrap();
        let stream = mock::open(&format!("vicon://{}", mock::recording(file("server-to-client.bin"))));
        for expected in readout {
            let frame = std::iter::repeat_with(|| mock::next_frame(&stream).unwrap())
                .find(|frame| expected["frame_number"] == frame.number)
                .unwrap();
            assert_eq!(
                (frame.rate, frame.up, frame.unlabeled.len()),
                (Some(100.0), if name == "y-up" { Up::Y } else { Up::Z }, 2)
            );
            assert_eq!(frame.timecode.is_some() && frame.latency.is_some(), name != "minimal");
            let turn = frame.up.to_z_up();
            let agree = |ours: Option<DVec3>, theirs: &Value| match (ours, parse::<Option<DVec3>>(theirs)) {
                (Some(ours), Some(theirs)) => (turn * ours * 1000.0).distance(theirs) < 1e-9,
                (ours, theirs) => ours == theirs,
            };
            for (subject, reported) in expected["subjects"].as_object().unwrap() {
                assert!(
                    agree(frame.pose(subject).map(|pose| pose.translation), &reported["translation_mm"]),
                    "{name}: {subject}"
                );
                if let Some(pose) = frame.pose(subject) {
                    let rows = DMat3::from_cols_array_2d(&parse(&reported["matrix"]));
                    assert!(
                        DMat3::from_quat(turn * pose.rotation * turn.inverse())
                            .abs_diff_eq(rows.transpose(), 1e-9)
                    );
                }
                for (marker, position) in reported["markers"].as_object().unwrap() {
                    assert!(
                        agree(frame.position(&format!("{subject}:{marker}")), position),
                        "{name}: {marker}"
                    );
                }
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_real_take_arrives_whole_over_datastream_and_tarsus() {
    let sandbox = Sandbox::new();
    let take = shared("tracking/motive-csv/V4_throw_003.csv");
    let expected = sandbox.run_lines(&format!("track watch {take} --frames 150"));
    for scheme in ["vicon", "tarsus"] {
        let mut server = sandbox.spawn(&format!("track serve {take} --as {scheme}://127.0.0.1:0"));
        let url = server.await_log("Serving").rsplit(' ').next().unwrap().to_owned();
        assert_eq!(sandbox.run(&format!("track record {url} --up y --frames 150 -o out.take"))["dropped"], 0);
        for (ours, theirs) in sandbox.run_lines("track watch out.take").iter().zip(&expected) {
            assert!(["frame", "up", "rate_hz"].iter().all(|key| ours[key] == theirs[key]), "{ours}");
            match &theirs["bodies"]["V4Glider"] {
                Value::Null => assert_eq!(ours["bodies"].get("V4Glider"), Some(&Value::Null)),
                body => assert_pose(
                    &ours["bodies"]["V4Glider"],
                    parse(&body["position"]),
                    parse(&body["rotation"]),
                ),
            }
            for (name, position) in theirs["markers"].as_object().unwrap() {
                let [a, b] =
                    [&ours["markers"][name], position].map(|p| parse::<Option<DVec3>>(p).unwrap_or_default());
                assert!(a.distance(b) < 1e-12);
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_reference_vrpn_servers_poses_and_buttons_are_read() {
    let frames = mock::frames(
        &format!("vrpn://Wand@{}", mock::recording(shared_bytes("tracking/vrpn/server-to-client.bin"))),
        10,
    );
    for (n, frame) in frames.iter().enumerate() {
        let pose = frame.pose(["Wand", "Wand:1"][n % 2]).unwrap();
        assert!(
            pose.translation.distance(dvec3(0.1 * n as f64, -0.25, 1.5)) < 1e-12
                && pose.rotation == DQuat::from_xyzw(0.0, 0.0, 0.6, 0.8)
        );
        assert!((frame.time.unwrap() - 1.7e9 - 0.01 * n as f64).abs() < 1e-6);
        assert_eq!(frame.buttons.contains(&("Wand:1".into(), true)), (4..=6).contains(&n));
    }
}

fn natnet(name: &str) -> Vec<u8> {
    shared_bytes(&format!("tracking/natnet/{name}"))
}

fn server_info(major: u8, minor: u8) -> Vec<u8> {
    let mut info = natnet("serverinfo_packet_v3.bin");
    info[264..266].copy_from_slice(&[major, minor]);
    info
}

/// The NatNet frames in a pcapng capture of Ethernet and IPv4.
fn captured_frames(mut capture: &[u8]) -> Vec<Vec<u8>> {
    let mut frames = Vec::new();
    while !capture.is_empty() {
        let word = |at: usize| u32::from_le_bytes(capture[at..at + 4].try_into().unwrap()) as usize;
        frames.extend(
            (word(0) == 6)
                .then(|| capture[28..][..word(20)][42..].to_vec())
                .filter(|payload| payload.starts_with(&[7, 0])),
        );
        capture = &capture[word(4)..];
    }
    frames
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_capture_of_motive_gives_what_its_own_client_printed_by_unicast_and_multicast() {
    let log = String::from_utf8_lossy(&natnet("SampleClient_output.txt")).into_owned();
    let lines: Vec<&str> = log.lines().collect();
    let printed = lines
        .windows(2)
        .filter(|pair| pair[0].contains("qx"))
        .map(|pair| pair[1].split_whitespace().map(|v| v.parse().unwrap()).collect());
    let printed: Vec<Vec<f64>> = printed.collect();
    assert_eq!(printed.len(), 251);
    for multicast in [false, true] {
        let url = mock::natnet(
            server_info(3, 0),
            natnet("modeldef_packet_v3.bin"),
            captured_frames(&natnet("traffic.pcapng")),
            multicast,
        );
        for ((number, frame), expected) in (162_734..).zip(mock::frames(&url, 251)).zip(&printed) {
            let Rigid { rotation, translation } = frame.pose("RaceQuad").unwrap();
            assert!(
                translation
                    .to_array()
                    .iter()
                    .chain(&rotation.to_array())
                    .zip(expected)
                    .all(|(a, b)| (a - b).abs() < 0.00501)
            );
            assert_eq!(
                (frame.number, frame.up, frame.markers.len(), frame.unlabeled.len()),
                (number, Up::Y, 5, 1)
            );
            assert!(frame.position("RaceQuad:Marker5").is_some() && frame.time > Some(1356.0));
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn natnet_is_read_from_2_5_to_4_2_and_another_versions_frame_is_an_error() {
    let unicast = |major, minor, models: &[u8], frame: &[u8]| {
        mock::natnet(server_info(major, minor), models.to_vec(), vec![frame.to_vec()], false)
    };
    let no_models = [5, 0, 4, 0, 0, 0, 0, 0];
    let old = [
        ("1.5.0", 5, "Body1", dvec3(-0.263158, 0.039127, 1.123518)),
        ("1.9.0", 9, "Body2", dvec3(0.245339, 0.016960, 0.220160)),
    ];
    for (motive, minor, body, position) in old {
        let frame = mock::frames(
            &unicast(2, minor, &no_models, &natnet(&format!("frame-motive-{motive}-001.bin"))),
            1,
        )
        .remove(0);
        assert!(
            frame.pose(body).unwrap().translation.distance(position) < 1e-6
                && frame.markers.len() == 3
                && frame.time.is_some()
        );
    }
    for minor in 0..=2 {
        let [models, frame] =
            ["modeldef", "frame"].map(|kind| natnet(&format!("constructed/{kind}-4.{minor}.bin")));
        let frame = mock::frames(&unicast(4, minor, &models, &frame), 1).remove(0);
        assert_eq!(
            (frame.number, frame.time, frame.bodies.len(), frame.pose("Wand")),
            (4242, Some(35.35), 2, None)
        );
        assert!(
            frame.pose("Head").unwrap().translation == dvec3(0.5, 1.5, -0.25)
                && frame.position("Head:M1").is_some()
        );
    }
    let mismatches = [
        (4, 1, "mocapframe_packet_v3.bin"),
        (3, 0, "constructed/frame-4.2.bin"),
        (3, 0, "frame-motive-1.9.0-001.bin"),
        (2, 9, "frame-motive-1.5.0-001.bin"),
    ];
    for stream in
        mismatches.map(|(major, minor, frame)| mock::open(&unicast(major, minor, &no_models, &natnet(frame))))
    {
        assert!(mock::next_frame(&stream).unwrap_err().to_string().contains("the version that it announced"));
    }
}

/// A frame of NatNet 4.x, built from the vendor's layout: one body at (500, 250, 1500), and then `later_sections`.
fn natnet_4_frame(later_sections: &[u8], has_precision_time: bool) -> Vec<u8> {
    let section = |count: u32, entries: &[u8]| {
        [&count.to_le_bytes(), &(entries.len() as u32).to_le_bytes(), entries].concat()
    };
    let pose_and_error = [500f32, 250.0, 1500.0, 0.0, 0.0, 0.0, 1.0, 0.5].map(f32::to_le_bytes).concat();
    let body = [&7u32.to_le_bytes(), &pose_and_error[..], &[1, 0]].concat();
    let payload = [
        9u32.to_le_bytes().into(),
        section(0, &[]).repeat(2),
        section(1, &body),
        section(0, &[]).repeat(5),
        later_sections.into(),
        vec![0; 8],
        2.5f64.to_le_bytes().into(),
        vec![1; if has_precision_time { 32 } else { 24 }],
        vec![0; 6],
    ]
    .concat();
    [&[7, 0], &(payload.len() as u16).to_le_bytes(), &payload[..]].concat()
}

/// What `track watch` prints of a Motive 4.4 that sends one frame, and what it says about that.
fn watch_motive(frame: Vec<u8>, settings: Vec<(&'static str, [u8; 4])>, flags: &str) -> (Value, String) {
    let info = [&[1, 0, 23, 1][..], &[0; 260], &[4, 4, 0, 0], &[0; 15]].concat();
    let url = mock::natnet_with_settings(info, vec![5, 0, 4, 0, 0, 0, 0, 0], vec![frame], false, settings);
    let output =
        Sandbox::new().command(&format!("track watch {url} --frames 1 --json {flags}")).output().unwrap();
    (json_lines(&output).remove(0), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn motive_is_asked_for_its_up_axis_and_its_units() {
    let frame = || natnet_4_frame(&[], true);
    let settings = || {
        vec![
            ("FrameRate", 240f32.to_le_bytes()),
            ("UpAxis", 2u32.to_le_bytes()),
            ("UnitsToMillimeters", 1f32.to_le_bytes()),
        ]
    };
    let (seen, notes) = watch_motive(frame(), settings(), "");
    assert_eq!(seen["bodies"]["Body7"]["position"], json!([0.5, 0.25, 1.5]));
    assert!(seen["up"] == "z" && seen["rate_hz"] == 240.0 && !notes.contains("taking"), "{seen} {notes}");

    let (seen, notes) = watch_motive(frame(), settings(), "--up y");
    assert!(seen["up"] == "y" && notes.contains("says that Z is up"), "{seen} {notes}");
    let (seen, notes) = watch_motive(frame(), vec![], "");
    assert!(
        seen["up"] == "y" && notes.contains("taking y") && notes.contains("taking metres"),
        "{seen} {notes}"
    );
}

#[test]
fn the_sections_of_a_later_natnet_are_skipped() {
    let full = [&[3, 0, 0, 0, 30, 0, 0, 0][..], &[0xab; 30]].concat();
    let empty = vec![0; 8];
    for sections in [full.clone(), empty.clone(), [full, empty].concat()] {
        for has_precision_time in [false, true] {
            let (seen, notes) = watch_motive(natnet_4_frame(&sections, has_precision_time), vec![], "");
            assert!(seen["time_s"] == 2.5 && seen["bodies"]["Body7"]["position"][2] == 1500.0, "{seen}");
            assert_eq!(notes.contains("those are skipped"), sections.len() > 8);
        }
    }
}
