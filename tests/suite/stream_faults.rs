//! Servers that misbehave.

use std::io::{Read, Write};
use std::net::{TcpListener, UdpSocket};
use std::thread;
use std::time::Duration;

use glam::DVec3;
use vergence::geometry::Rigid;
use vergence::tracking::{Body, Frame, Replay, Server, Take};

use crate::harness::{Sandbox, assert_refused};
use crate::mock;

/// Tarsus messages, written from the protocol's description and not by our server.
fn channels(body: &str) -> Vec<u8> {
    let names = ["T-Z", "T-Y", "T-X", "A-X", "A-Y", "A-Z"].map(|code| format!("{body}:{body} <{code}>"));
    let names = names.iter().map(String::as_str).chain(["Time 50.0 fps <F>"]);
    let header = [1u32, 1, 7].map(u32::to_le_bytes).concat();
    header
        .into_iter()
        .chain(names.flat_map(|name| [&(name.len() as u32).to_le_bytes(), name.as_bytes()].concat()))
        .collect()
}

fn data(number: f64, x: f64) -> Vec<u8> {
    [
        [2u32, 1, 7].map(u32::to_le_bytes).concat(),
        [0.0, 0.0, x, 0.0, 0.0, 0.0, number].map(f64::to_le_bytes).concat(),
    ]
    .concat()
}

#[test]
fn a_silent_foreign_or_absent_server_is_named() {
    let sandbox = Sandbox::new();
    let silent = mock::recording(vec![]);
    let foreign = mock::recording(b"HTTP/1.1 400 Bad Request\r\n\r\n".to_vec());
    let absent = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let deaf = UdpSocket::bind("127.0.0.1:0").unwrap();
    let huge = mock::recording([[1, 0, 0x2b, 0x1a], [0xff; 4]].concat());
    let mut cases = vec![
        (format!("natnet://{}", deaf.local_addr().unwrap()), "no NatNet server answers"),
        (format!("vicon://{huge}"), "over the limit"),
    ];
    for scheme in ["vicon://", "tarsus://", "vrpn://Wand@"] {
        cases.extend(
            [(&silent, "stays silent"), (&foreign, "does not speak"), (&absent, "cannot connect")]
                .map(|(at, message)| (format!("{scheme}{at}"), message)),
        );
    }
    let watchers: Vec<_> =
        cases.iter().map(|(url, _)| sandbox.spawn(&format!("track watch {url}"))).collect();
    for (watcher, (url, message)) in watchers.into_iter().zip(cases) {
        let output = watcher.finish();
        assert_refused(&output, message);
        assert_refused(&output, &url);
    }
}

#[test]
fn a_stall_a_reset_counter_and_new_subjects_are_picked_up() {
    let server = mock::tcp(|connection, socket| match connection {
        0 => mock::say(
            socket,
            &[channels("Wand"), data(900.0, 1000.0), data(901.0, 0.0), data(902.0, 1.0)[..20].to_vec()]
                .concat(),
        ),
        _ => mock::say(
            socket,
            &[channels("Wand"), data(1.0, 2000.0), channels("Head"), data(2.0, 3000.0)].concat(),
        ),
    });
    let summary = |frame: Frame| {
        (
            frame.time.unwrap(),
            frame.bodies[0].name.to_string(),
            frame.bodies[0].pose.map(|pose| pose.translation.x),
        )
    };
    let seen: Vec<_> = mock::frames(&format!("tarsus://{server}"), 4).into_iter().map(summary).collect();
    assert_eq!(
        seen,
        [
            (18.0, "Wand".into(), Some(1.0)),
            (18.02, "Wand".into(), None),
            (0.02, "Wand".into(), Some(2.0)),
            (0.04, "Head".into(), Some(3.0))
        ]
    );
}

fn take(name: &str, seen: impl Iterator<Item = (i64, bool)>) -> Take {
    let frame = |(number, is_seen): (i64, bool)| {
        let mut frame = Frame::new(number, Some(100.0));
        frame
            .bodies
            .push(Body::new(name, is_seen.then_some(Rigid { translation: DVec3::ONE, ..Rigid::IDENTITY })));
        frame
    };
    Take::new(seen.map(frame).collect())
}

#[test]
fn a_restarted_server_is_picked_up_but_occlusion_and_pauses_never_reconnect() {
    let check = |scheme: &'static str| {
        // Four seconds of occlusion, and then four with no frames at all.
        let first = take("Wand", (1..=400).map(|number| (number, number == 1)).chain([(800, true)]));
        let server =
            Server::start(first, &format!("{scheme}://127.0.0.1:0").parse().unwrap(), Replay::default())
                .unwrap();
        let address = server.address().clone();
        let stream = mock::open(&server.address().to_string());
        let seen = (0..401).filter(|_| mock::next_frame(&stream).unwrap().pose("Wand").is_some()).count();
        assert_eq!((seen, stream.statistics().reconnections), (2, 0));
        server.wait().unwrap();

        let _restarted =
            Server::start(take("Head", [(1, true)].into_iter()), &address, Replay::default()).unwrap();
        assert!(mock::next_frame(&stream).unwrap().pose("Head").is_some());
        assert_eq!(stream.statistics().reconnections, 1);
    };
    thread::scope(|scope| drop(["vicon", "tarsus"].map(|scheme| scope.spawn(move || check(scheme)))));
}

#[test]
fn a_vrpn_server_is_given_up_only_when_it_stops_answering_pings() {
    fn message(sender: i32, kind: i32, name: &str) -> Vec<u8> {
        let header =
            [28 + name.len() as i32, 0, 0, sender, kind, 0, name.len() as i32].map(i32::to_be_bytes).concat();
        let mut bytes = [&header, name.as_bytes()].concat();
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        bytes
    }
    let (pongs, counted) = std::sync::mpsc::channel();
    let server = mock::tcp(move |connection, mut socket| {
        let greeting = [
            b"vrpn: ver. 07.38  0\0\0\0\0\0".to_vec(),
            message(1, -1, "Wand"),
            message(4, -2, "vrpn_Base pong_message"),
        ];
        socket.write_all(&greeting.concat()).unwrap();
        for _ in 0..7 {
            pongs.send(connection).ok().and_then(|()| {
                socket.read(&mut [0; 512]).and_then(|_| socket.write_all(&message(1, 4, ""))).ok()
            });
        }
        mock::say(socket, &[]);
    });
    let _stream = mock::open(&format!("vrpn://Wand@{server}"));
    let connections: Vec<usize> =
        (0..8).map(|_| counted.recv_timeout(Duration::from_secs(60)).unwrap()).collect();
    assert_eq!(connections, [0, 0, 0, 0, 0, 0, 0, 1]);
}

#[test]
fn serving_refuses_a_busy_port_and_a_take_with_no_rate() {
    let sandbox = Sandbox::new();
    let busy = TcpListener::bind("127.0.0.1:0").unwrap();
    sandbox.write("in.take", r#"{"frame": 1, "markers": {"a": [1, 2, 3]}}"#);
    let serve = |rest: &str| format!("track serve in.take --as {rest}");
    sandbox.refuses(&serve("vicon://127.0.0.1:0"), "--rate");
    sandbox
        .refuses(&serve(&format!("tarsus://{} --rate 50", busy.local_addr().unwrap())), "the port is busy");
    sandbox.refuses(&serve("vicon-udp://127.0.0.1:9 --rate 50"), "no rigid bodies");
    assert_eq!(sandbox.run("track watch in.take")["time_s"], serde_json::Value::Null);
}
