//! `track watch`, `record` and `serve`, over loopback.

use std::fs;
use std::net::UdpSocket;

use glam::{DQuat, DVec3, dvec3};
use serde_json::{Value, json};

use crate::harness::{Sandbox, eventually, free_udp_port, json_lines, parse, shared_path};

/// A take in which the built-in pincers pass through the given places, holding still at each.
pub fn pincers_take(path: &[(DVec3, bool)]) -> String {
    let held = path.iter().flat_map(|&key| [key; 40]);
    let line = |(number, (tip, is_closed)): (i32, (DVec3, bool))| {
        let jaw = |side: f64| {
            json!({
                "position": tip + DVec3::X * side * if is_closed { 0.004 } else { 0.03 },
                "rotation": DQuat::IDENTITY,
            })
        };
        let bodies = json!({"pincer_thumb": jaw(-1.0), "pincer_finger": jaw(1.0), "glasses": null});
        format!(
            "{}\n",
            json!({"frame": number, "time_s": f64::from(number) / 200.0, "rate_hz": 200.0, "bodies": bodies})
        )
    };
    (1..).zip(held).map(line).collect()
}

#[track_caller]
pub fn assert_pose(body: &Value, position: DVec3, rotation: [f64; 4]) {
    let found: DVec3 = parse(&body["position"]);
    let turn: DQuat = parse(&body["rotation"]);
    assert!(
        found.distance(position) < 2e-6
            && turn.normalize().dot(DQuat::from_array(rotation).normalize()).abs() > 1.0 - 1e-10,
        "{body}"
    );
}

#[test]
fn a_served_take_is_recorded_whole_even_if_the_recorder_is_killed() {
    let sandbox = Sandbox::new();
    let url = format!("vicon-udp://127.0.0.1:{}", free_udp_port());
    sandbox.write("in.take", pincers_take(&[(dvec3(0.1, 0.2, 1.3), false)]));
    let mut recorder = sandbox.spawn(&format!("track record {url} -o out.take"));
    recorder.await_log("does not state its rate");
    sandbox.refuses(&format!("track watch {url}"), "the port is busy");
    assert_eq!(sandbox.run(&format!("track serve in.take --as {url}"))["frames"], 40);
    eventually("the last frame", || {
        fs::read_to_string(sandbox.path("out.take")).ok().filter(|take| take.lines().count() == 41)
    });
    drop(recorder);

    let frames = sandbox.run_lines("track watch out.take");
    assert!(frames.iter().map(|frame| frame["frame"].as_i64().unwrap()).eq(1..=40));
    assert_pose(&frames[39]["bodies"]["pincer_finger"], dvec3(0.13, 0.2, 1.3), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(
        (&frames[39]["bodies"].get("glasses"), &frames[39]["time_s"]),
        (&Some(&Value::Null), &json!(0.4))
    );
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_vendors_datagram_is_read_and_strays_are_counted() {
    let sandbox = Sandbox::new();
    let port = free_udp_port();
    let mut watcher = sandbox.spawn(&format!("track watch vicon-udp://127.0.0.1:{port} --frames 1"));
    watcher.await_log("does not state its rate");
    let datagram = fs::read(shared_path("tracking/vicon-udp/constructed-two-objects-256.bin")).unwrap();
    for bytes in [&b"hello there"[..], &datagram[..100], &[0; 256], &datagram] {
        UdpSocket::bind("127.0.0.1:0").unwrap().send_to(bytes, ("127.0.0.1", port)).unwrap();
    }
    let output = watcher.finish();
    let frame = &json_lines(&output)[0];
    assert_eq!(frame["frame"], 123_456);
    assert_pose(
        &frame["bodies"]["Head"],
        dvec3(0.1, -0.2005, 1.50025),
        [0.0342708, -0.1060205, 0.1435722, 0.9833474],
    );
    assert_pose(
        &frame["bodies"]["Wand"],
        dvec3(-0.0125, 0.04, 0.9),
        [0.0682840, 0.5081903, -0.6514171, 0.5592278],
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("stray datagrams skipped: 3"));
}
