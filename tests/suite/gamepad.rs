//! An Xbox 360 pad, as umockdev makes the kernel seem to have one.

use std::process::Command;

use crate::harness::{Running, Sandbox, json_lines};
use crate::screen::Screen;
use crate::wall::Wall;
use crate::window::saved;

const NODE: &str = "/dev/input/event9";
const KEY: u8 = 1;
const AXIS: u8 = 3;
const A: u16 = 304;
const Y: u16 = 308;
const X: u16 = 307;

fn hex(bytes: impl IntoIterator<Item = u8>) -> String {
    bytes.into_iter().map(|byte| format!("{byte:02X}")).collect()
}

fn bits(bytes: u16, set: &[u16]) -> String {
    hex((0..bytes).map(|byte| set.iter().filter(|&bit| bit / 8 == byte).map(|bit| 1 << (bit % 8)).sum()))
}

/// The same command, on a machine whose pad sends `events`: each a time, a type, a code and a value.
fn with_pad(sandbox: &Sandbox, command: &Command, events: &[(f64, u8, u16, i32)]) -> Command {
    let facts =
        "SUBSYSTEM=input\nE: ID_INPUT=1\nE: ID_INPUT_JOYSTICK=1\nE: MAJOR=13\nE: MINOR=73\nA: dev=13:73";
    sandbox.write(
        "pad.umockdev",
        format!("P: /devices/virtual/input/input9/event9\nN: input/event9\nE: DEVNAME={NODE}\nE: {facts}\n"),
    );
    let axes = [0, 1, 2, 3, 4, 5, 16, 17];
    let mut answers = vec![
        format!("@DEV {NODE}"),
        format!("EVIOCGID 0 {}", hex([3u16, 0x45e, 0x28e, 0x114].into_iter().flat_map(u16::to_le_bytes))),
        format!("EVIOCGNAME 24 {}", hex(format!("{:\0<128}", "Microsoft X-Box 360 pad").bytes())),
        format!("EVIOCGBIT(1) 96 {}", bits(96, &[A, 305, X, Y, 310, 311, 314, 315, 316, 317, 318])),
        format!("EVIOCGBIT(3) 8 {}", bits(8, &axes)),
        format!("EVIOCGBIT(21) 16 {}\nEVIOCGKEY 96 {}", bits(16, &[]), bits(96, &[])),
    ];
    answers.extend(axes.map(|axis| {
        let [low, high]: [i32; 2] = match axis {
            2 | 5 => [0, 255],
            16 | 17 => [-1, 1],
            _ => [-32768, 32767],
        };
        format!("EVIOCGABS({axis}) 0 {}", hex([0, low, high, 0, 0, 0].into_iter().flat_map(i32::to_le_bytes)))
    }));
    sandbox.write("pad.ioctl", answers.join("\n") + "\n");
    let event = |(time, kind, code, value): &(f64, u8, u16, i32)| {
        format!("E: {time:.6} {kind:04x} {code:04x} {value}\nE: {time:.6} 0000 0000 0\n")
    };
    sandbox.write("pad.events", [(0.0, 0, 0, 0)].iter().chain(events).map(event).collect::<String>());

    let mut mocked = Command::new("umockdev-run");
    mocked.args([
        "-d",
        "pad.umockdev",
        "-i",
        &format!("{NODE}=pad.ioctl"),
        "-e",
        &format!("{NODE}=pad.events"),
        "--",
    ]);
    mocked.arg(command.get_program()).args(command.get_args()).current_dir(sandbox.path(""));
    mocked.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    mocked
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_gamepad_is_listed_and_adds_a_shape_from_the_menu() {
    let sandbox = Wall::default().project_with("v 9 9 9\n");
    let screen = Screen::new();
    let report = json_lines(&with_pad(&sandbox, &sandbox.command("doctor --json"), &[]).output().unwrap());
    assert!(report[0]["gamepads"]["found"][0].as_str().unwrap().contains("360"));

    // Open the menu, run the pointer to the top edge for "Add…", and then to the bottom edge for "Box". It is
    // played several times over, since a slow machine may open its window late.
    let round = [
        (0.0, KEY, X, 1),
        (0.1, KEY, X, 0),
        (0.2, AXIS, 1, -32768),
        (2.0, KEY, A, 1),
        (2.1, KEY, A, 0),
        (2.2, AXIS, 1, 32767),
        (5.0, KEY, A, 1),
        (5.1, KEY, A, 0),
        (5.2, AXIS, 1, 0),
        (5.3, KEY, 305, 1),
        (5.4, KEY, 305, 0),
    ];
    let events: Vec<_> = (0..12)
        .flat_map(|n| {
            round.map(|(time, kind, code, value)| (2.0 + 6.0 * f64::from(n) + time, kind, code, value))
        })
        .collect();
    screen.point(glam::dvec2(640.0, 360.0));
    let station =
        screen.focus(Running::start(&mut with_pad(&sandbox, &screen.command(&sandbox, "open p"), &events)));
    saved(&sandbox, "the box", |mesh| mesh.parts.contains_key("box"));
    screen.act("key ctrl+q");
    json_lines(&station.finish());
}
