//! `vergence::tracking`, as released.

use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DQuat, DVec3};
use serde::Serialize;
use serde::de::DeserializeOwned;
use vergence::tracking::{
    Address, Assumptions, Backlog, Body, Error, Event, Frame, Grip, Layout, Lesson, Marker, Protocol,
    Recorder, Replay, Rig, Server, Solver, Source, Statistics, Stream, StreamOptions, Take, Up, learn,
};
use vergence::{calibration, formats, geometry, station};

fn has_address(it: Address) {
    implements!(Address: Send + Sync + Clone + Debug + PartialEq + Eq + std::str::FromStr + Display);
    let _: &Protocol = &it.protocol;
    let _: &String = &it.host;
    let _: &u16 = &it.port;
    let _: &Vec<String> = &it.devices;
}

fn has_protocol(_: Protocol) {
    implements!(Protocol: Send + Sync + Clone + Copy + Debug + PartialEq + Eq);
    let _ = [Protocol::ViconUdp, Protocol::DataStream, Protocol::Tarsus, Protocol::NatNet, Protocol::Vrpn];
}

fn has_source(it: Source) {
    implements!(Source: Send + Sync + Clone + Debug + PartialEq + Eq + std::str::FromStr + Display);
    let _: fn(Address) -> Source = Source::Live;
    let _: fn(PathBuf) -> Source = Source::Take;
    let (Source::Live(..) | Source::Take(..)) = it;
}

fn has_layout(it: Layout) {
    implements!(Layout: Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned);
    let _: &String = &it.name;
    let _: &f64 = &it.tolerance;
    let _: fn(&Layout) -> Vec<String> = Layout::flaws;
}

fn has_layout_markers(this: &Layout) -> impl ExactSizeIterator<Item = (&str, DVec3)> {
    Layout::markers(this)
}

fn has_lesson(it: Lesson) {
    implements!(Lesson: Send + Sync + Clone + Debug);
    let _: &Rig = &it.rig;
    let _: &Vec<f64> = &it.residuals;
    let _: &Vec<String> = &it.warnings;
}

fn has_solver(_: Solver) {
    implements!(Solver: Send + Sync + Clone + Debug);
    let _: fn(&Rig) -> Solver = Solver::new;
    let _: fn(&mut Solver, &mut Frame) = Solver::solve;
}

const _: fn(&[Frame], Option<&str>, &[String]) -> Result<Lesson, Error> = learn;

fn has_error(_: Error) {
    implements!(Error: Send + Sync + Debug + std::error::Error + Display + From<formats::Error>);
    let _: fn(formats::Error) -> Error = Error::File;
    let _ = |text: String, cause: String| Error::BadAddress { text, cause };
    let _: fn(Address) -> Error = Error::PortBusy;
    let _ = |address: Address, cause: std::io::Error| Error::Network { address, cause };
    let _ = |address: Address, cause: String| Error::Server { address, cause };
    let _: fn(String) -> Error = Error::NothingRigid;
    let _ = |address: Address, cause: String| Error::Unservable { address, cause };
    let _: fn(std::io::Error) -> Error = Error::Thread;
    implements!(calibration::Error: From<Error>);
    implements!(station::Error: From<Error>);
}

fn has_assumptions(it: Assumptions) {
    implements!(Assumptions: Send + Sync + Clone + Copy + Debug + Default + PartialEq);
    let _: &Option<f64> = &it.rate;
    let _: &Option<Up> = &it.up;
    let _: &bool = &it.euler_angles;
}

fn has_body(it: Body) {
    implements!(Body: Send + Sync + Clone + Debug + PartialEq);
    let _: &Arc<str> = &it.name;
    let _: &Option<geometry::Rigid> = &it.pose;
    let _: &Option<f64> = &it.residual;
}

fn has_body_new(name: impl Into<Arc<str>>, pose: Option<geometry::Rigid>) -> Body {
    Body::new(name, pose)
}

fn has_frame(it: Frame) {
    implements!(Frame: Send + Sync + Clone + Debug + Default + PartialEq + Serialize);
    let _: &i64 = &it.number;
    let _: &Option<f64> = &it.time;
    let _: &Option<f64> = &it.rate;
    let _: &Up = &it.up;
    let _: &Vec<Body> = &it.bodies;
    let _: &Vec<Marker> = &it.markers;
    let _: &Vec<DVec3> = &it.unlabeled;
    let _: &Vec<(Arc<str>, bool)> = &it.buttons;
    let _: &Option<String> = &it.timecode;
    let _: &Option<f64> = &it.latency;
    let _: fn(i64, Option<f64>) -> Frame = Frame::new;
    let _: fn(&Frame, &str) -> Option<geometry::Rigid> = Frame::pose;
    let _: fn(&Frame, &str) -> Option<DVec3> = Frame::position;
}

fn has_marker(it: Marker) {
    implements!(Marker: Send + Sync + Clone + Debug + PartialEq);
    let _: &Arc<str> = &it.name;
    let _: &Option<DVec3> = &it.position;
}

fn has_marker_new(name: impl Into<Arc<str>>, position: Option<DVec3>) -> Marker {
    Marker::new(name, position)
}

fn has_up(it: Up) {
    implements!(Up: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Eq + Serialize);
    implements!(Up: DeserializeOwned);
    let _ = [Up::Y, Up::Z];
    let (Up::Y | Up::Z) = it;
    let _: fn(Up) -> DQuat = Up::to_z_up;
}

fn has_grip(_: Grip) {
    implements!(Grip: Send + Sync + Clone + Debug);
    let _: fn(&Rig) -> Option<Grip> = Grip::new;
    let _: fn(&Grip) -> bool = Grip::is_closed;
    let _: fn(&mut Grip, &Frame) -> Option<DVec3> = Grip::follow;
}

fn has_backlog(_: Backlog) {
    implements!(Backlog: Send + Sync + Clone + Copy + Debug + PartialEq + Eq);
    let _: fn(usize) -> Backlog = Backlog::Newest;
    let _ = [Backlog::All];
}

fn has_event(_: Event) {
    implements!(Event: Send + Sync + Clone + Debug + PartialEq);
    let _: fn(Frame) -> Event = Event::Frame;
    let _: fn(String) -> Event = Event::Notice;
    let _ = [Event::End];
}

fn has_statistics(it: Statistics) {
    implements!(Statistics: Send + Sync + Clone + Copy + Debug + Default + PartialEq);
    let _: &u64 = &it.frames;
    let _: &u64 = &it.dropped;
    let _: &u64 = &it.overtaken;
    let _: &u64 = &it.strays;
    let _: &u64 = &it.reconnections;
    let _: &Option<Instant> = &it.last_arrival;
}

fn has_rig(_: Rig) {
    implements!(Rig: Send + Sync + Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned);
    let _: fn(&Path) -> Result<Rig, Error> = Rig::read;
    let _: fn(&Rig, &Path) -> Result<(), Error> = Rig::write;
    let _: fn() -> Rig = Rig::built_in;
    let _: fn(Rig, Rig) -> Rig = Rig::with;
    let _: fn(&Rig) -> &[Layout] = Rig::bodies;
}

fn has_replay(it: Replay) {
    implements!(Replay: Send + Sync + Clone + Copy + Debug + Default);
    let _: &bool = &it.looping;
    let _: &f64 = &it.speed;
}

fn has_server(_: Server) {
    implements!(Server: Send + Sync);
    let _: fn(Take, &Address, Replay) -> Result<Server, Error> = Server::start;
    let _: fn(&Server) -> &Address = Server::address;
    let _: fn(&Server) -> bool = Server::is_finished;
    let _: fn(Server) -> Result<(), Error> = Server::wait;
}

fn has_stream(_: Stream) {
    implements!(Stream: Send + Sync);
    let _: fn(&Source, StreamOptions) -> Result<Stream, Error> = Stream::open;
    let _: fn(&Stream, Duration) -> Result<Option<Event>, Error> = Stream::next;
    let _: fn(&Stream) -> Statistics = Stream::statistics;
    let _: fn(&Stream) -> &Source = Stream::source;
}

fn has_stream_options(it: StreamOptions) {
    implements!(StreamOptions: Send + Sync + Clone + Debug + Default);
    let _: &Assumptions = &it.assumed;
    let _: &Rig = &it.rig;
    let _: &Backlog = &it.backlog;
    let _: &bool = &it.real_time;
}

fn has_recorder(_: Recorder) {
    implements!(Recorder: Send + Sync + Debug);
    let _: fn(&Path) -> Result<Recorder, Error> = Recorder::new;
    let _: fn(&Recorder) -> Option<&Path> = Recorder::earlier;
    let _: fn(&mut Recorder, &Frame) -> Result<(), Error> = Recorder::write;
}

fn has_take(it: Take) {
    implements!(Take: Send + Sync + Clone + Debug + Default + PartialEq);
    let _: &Vec<Frame> = &it.frames;
    let _: &Vec<String> = &it.warnings;
    let _: fn(Vec<Frame>) -> Take = Take::new;
    let _: fn(&Path, Assumptions) -> Result<Take, Error> = Take::read;
    let _: fn(&mut Take, &Rig) = Take::solve;
}
