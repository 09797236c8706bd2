//! Latency and a relay beside bare loopback, a million crowded frames at 1,000 Hz, and C3D beside ezc3d.
//!
//! `cargo bench --bench tracking [-- FRAMES]`. The million takes 17 minutes, so the default is 20,000.

mod timing;

use std::net::UdpSocket;
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use glam::{DQuat, DVec3};
use vergence::calibration::RigCalibration;
use vergence::geometry::Rigid;
use vergence::tracking::{
    Assumptions, Backlog, Body, Event, Frame, Marker, Replay, Rig, Sending, Server, Source, Stream,
    StreamOptions, Take, learn,
};

fn main() -> Result<()> {
    let frames = std::env::args().nth(1).and_then(|count| count.parse().ok()).unwrap_or(20_000);
    latency()?;
    relay()?;
    c3d()?;
    crowd(frames)
}

fn next_frame(stream: &Stream) -> Result<Frame> {
    loop {
        match stream.next(Duration::from_secs(5))? {
            Some(Event::Frame(frame)) => return Ok(frame),
            Some(Event::Notice(_)) => {}
            _ => bail!("the stream stopped"),
        }
    }
}

/// A NatNet 3.0 frame of five nameless markers and ten strays.
fn natnet_frame(number: u32, rig: &Rig) -> Vec<u8> {
    let pose = Rigid::new(DQuat::from_rotation_z(f64::from(number) * 0.01), DVec3::Z);
    let own = rig.bodies()[0].markers().map(|(_, place)| pose * place);
    let points: Vec<DVec3> =
        own.chain((1..=10).map(|i| DVec3::new(1.0, 1.7, 2.9).map(|k| (k * f64::from(i)).sin()))).collect();
    let coordinates = points.iter().flat_map(|point| point.as_vec3().to_array()).flat_map(f32::to_le_bytes);
    let payload: Vec<u8> =
        [number, 0, 15].into_iter().flat_map(u32::to_le_bytes).chain(coordinates).chain([0; 66]).collect();
    [&[7, 0], &(payload.len() as u16).to_le_bytes(), &payload[..]].concat()
}

fn latency() -> Result<()> {
    let server = UdpSocket::bind("127.0.0.1:0")?;
    let echo = UdpSocket::bind("127.0.0.1:0")?;
    let caller = UdpSocket::bind("127.0.0.1:0")?;
    caller.connect(echo.local_addr()?)?;
    thread::spawn(move || {
        let mut buffer = [0; 1024];
        while echo
            .recv_from(&mut buffer)
            .and_then(|(length, from)| echo.send_to(&buffer[..length], from))
            .is_ok()
        {}
    });
    let rig = Rig::read(Path::new("rigs/camera.toml"))?;
    let mut options = StreamOptions::default();
    options.rig = rig.clone();
    let stream = Stream::open(&format!("natnet://{}", server.local_addr()?).parse()?, options)?;
    let mut buffer = [0; 1024];
    let client = server.recv_from(&mut buffer)?.1;
    let info = [&[1, 0, 23, 1][..], &[0; 260], &[3, 0, 0, 0], &[0; 15]].concat();
    for greeting in [&info[..], &[5, 0, 4, 0, 0, 0, 0, 0]] {
        server.send_to(greeting, client)?;
    }

    let mut times = [Vec::new(), Vec::new()];
    for number in 0..5000 {
        let datagram = natnet_frame(number, &rig);
        for (case, times) in times.iter_mut().enumerate() {
            // Both start from sleep, as they would between frames.
            thread::sleep(Duration::from_micros(500));
            let start = Instant::now();
            if case == 0 {
                caller.send(&datagram).and_then(|_| caller.recv(&mut buffer))?;
            } else {
                server.send_to(&datagram, client)?;
                next_frame(&stream)?.pose("camera_rig").context("the body was not found")?;
            }
            times.push(start.elapsed().as_secs_f64());
        }
    }
    print_percentiles("Latency", &["bare loopback round trip", "datagram to solved pose"], times);
    Ok(())
}

fn print_percentiles(title: &str, cases: &[&str; 2], mut times: [Vec<f64>; 2]) {
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    for (name, percent) in [("median", 50), ("99th percentile", 99)] {
        println!("{title}, {name}");
        timing::print_ratios(cases, &times.each_ref().map(|times| times[times.len() * percent / 100]));
    }
}

/// From a datagram of Vicon's to the calibrated camera as FreeD, beside a thread that only passes the datagram on.
fn relay() -> Result<()> {
    let stage = UdpSocket::bind("127.0.0.1:0")?;
    let stage_address = stage.local_addr()?;
    let hop = UdpSocket::bind("127.0.0.1:0")?;
    let hop_address = hop.local_addr()?;
    thread::spawn(move || {
        let mut buffer = [0; 1024];
        while hop.recv(&mut buffer).and_then(|length| hop.send_to(&buffer[..length], stage_address)).is_ok() {
        }
    });
    let mut sending = Sending::default();
    sending.camera = Some(RigCalibration::read(Path::new("calibration/rig.toml"))?.camera(Some("rig")));
    let freed = format!("freed://{stage_address}").parse()?;
    let relay = Server::relay(&"vicon-udp://127.0.0.1:0".parse()?, Assumptions::default(), &freed, &sending)?;
    let relay_address = (hop_address.ip(), relay.source().context("a relay has a source")?.port).into();

    let tracker = UdpSocket::bind("127.0.0.1:0")?;
    let mut times = [Vec::new(), Vec::new()];
    for number in 1..=10_000_u32 {
        let mut datagram = [&number.to_le_bytes()[..], &[1, 0, 72, 0], b"rig", &[0; 21]].concat();
        datagram.extend([number.into(), 200.0, 1500.0, 0.1, 0.2, 0.3].into_iter().flat_map(f64::to_le_bytes));
        datagram.resize(256, 0);
        for (address, times) in [hop_address, relay_address].into_iter().zip(&mut times) {
            thread::sleep(Duration::from_micros(500));
            let start = Instant::now();
            tracker.send_to(&datagram, address).and_then(|_| stage.recv(&mut [0; 1024]))?;
            times.push(start.elapsed().as_secs_f64());
        }
    }
    print_percentiles("Relay", &["bare loopback hop", "Vicon's datagram to FreeD"], times);
    Ok(())
}

fn c3d() -> Result<()> {
    for name in ["nexus29_walking", "markers_analogs", "Eb015vi"] {
        let path = format!("../shared/data/tracking/c3d/{name}.c3d");
        let peer = Command::new("target/peers/bin/python")
            .args(["tests/peers/c3d_points.py", "--time", &path])
            .output();
        let Some(theirs) =
            peer.ok().and_then(|output| String::from_utf8_lossy(&output.stdout).trim().parse().ok())
        else {
            println!("C3D: skipped; it needs ../shared/data, and the peers that scripts/test installs");
            break;
        };
        let ours =
            timing::medians(15, 1, |_| Ok(Take::read(Path::new(&path), Assumptions::default()).map(drop)?))?
                [0];
        println!("Reading {name}.c3d");
        timing::print_ratios(&["ezc3d", "Take::read"], &[theirs, ours]);
    }
    Ok(())
}

/// Fifty bodies of ten markers each, served over DataStream and solved from their markers.
fn crowd(count: u64) -> Result<()> {
    let frame = |number: i64| {
        let mut frame = Frame::new(number, Some(1000.0));
        for body in 0..50 {
            let pose = Rigid::new(
                DQuat::from_rotation_x(number as f64 * 0.003),
                DVec3::new(f64::from(body), 0.0, 1.0),
            );
            let place =
                |marker: i32| DVec3::new(1.3, 2.9, 4.7).map(|k| 0.1 * (k * f64::from(marker + body)).sin());
            frame.bodies.push(Body::new(format!("body{body}"), Some(pose)));
            frame.markers.extend(
                (0..10)
                    .map(|marker| Marker::new(format!("body{body}:m{marker}"), Some(pose * place(marker)))),
            );
        }
        frame
    };
    let take = Take::new((1..=500).map(frame).collect());
    let mut replay = Replay::default();
    let mut options = StreamOptions::default();
    for body in &take.frames[0].bodies {
        options.rig = options.rig.with(learn(&take.frames[..50], Some(&body.name), &[])?.rig);
    }
    replay.looping = true;
    options.backlog = Backlog::All;
    let server = Server::start(take, &"vicon://127.0.0.1:0".parse()?, replay)?;
    let stream = Stream::open(&Source::Live(server.address().clone()), options)?;
    let start = Instant::now();
    let mut memory = Vec::new();
    for index in 1..=count {
        next_frame(&stream)?.bodies[49].residual.context("a body was not solved")?;
        memory.extend(
            index
                .is_multiple_of(count / 10)
                .then(|| timing::resident_bytes().map(|bytes| bytes >> 20))
                .flatten(),
        );
    }
    let rate = count as f64 / start.elapsed().as_secs_f64();
    let dropped = stream.statistics().dropped;
    println!(
        "50 bodies and 500 markers: {count} frames at {rate:.0} Hz, {dropped} lost\n  MiB resident \
         at each tenth: {memory:?}"
    );
    Ok(())
}
