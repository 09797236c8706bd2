//! Scripts that were written for a released version keep working: its commands, flags and JSON keys all remain.
//!
//! The lists in `tests/fixtures/released` were made by the released program, and lose no line. Each test leaves
//! today's list in `target/tmp`, to be taken over at the next release.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use glam::{DQuat, DVec3, dvec3};
use serde_json::Value;
use vergence::geometry::Rigid;

use crate::harness::{Sandbox, free_udp_port, json_lines, quoted, repository};
use crate::props::{swivel_and_pinch, touch_the_corners};
use crate::screen::Screen;
use crate::wall::Wall;

#[track_caller]
fn assert_nothing_is_lost(list: &str, today: &BTreeSet<String>) {
    let text: String = today.iter().map(|line| format!("{line}\n")).collect();
    fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join(list), text).unwrap();
    let released = fs::read_to_string(repository("tests/fixtures/released").join(list)).unwrap();
    let lost: Vec<&str> = released.lines().filter(|&line| !today.contains(line)).collect();
    assert!(released.lines().count() > 100 && lost.is_empty(), "these are gone: {lost:#?}");
}

/// Adds a line for a command, and for each of its arguments, flags, defaults and named values, as its help has them.
fn list_usage(sandbox: &Sandbox, command: &str, lines: &mut BTreeSet<String>) {
    let output = sandbox.command(command).arg("-h").env("COLUMNS", "10000").output().unwrap();
    let help = String::from_utf8(output.stdout).unwrap();
    let name = format!("vergence {command}");
    let name = name.trim_end();
    lines.insert(name.into());
    let mut heading = "";
    let mut position = 0;
    for line in help.lines() {
        let Some(entry) = line.strip_prefix("  ").map(str::trim) else {
            heading = line;
            continue;
        };
        let (form, description) = entry.split_once("  ").unwrap_or((entry, ""));
        let subject = match heading {
            "Commands:" if form != "help" => {
                list_usage(sandbox, format!("{command} {form}").trim_start(), lines);
                continue;
            }
            "Arguments:" => {
                position += 1;
                format!("{name}: argument {position}")
            }
            _ if form.starts_with('-') => {
                let flags: Vec<&str> = form.split([' ', ',']).filter(|word| word.starts_with('-')).collect();
                lines.extend(flags.iter().map(|flag| format!("{name}: {flag}")));
                let subject = format!("{name}: {}", flags[flags.len() - 1]);
                lines.insert(format!("{subject} takes {}", form.matches('<').count()));
                subject
            }
            _ => continue,
        };
        let bracketed = |label: &str| Some(description.split_once(label)?.1.split_once(']')?.0);
        let values = bracketed("[possible values: ").into_iter().flat_map(|values| values.split(", "));
        lines.extend(values.map(|value| format!("{subject} may be {value}")));
        // A default of several words is a description, which may be reworded.
        let default = bracketed("[default: ").filter(|default| !default.contains(' '));
        lines.extend(default.map(|value| format!("{subject} defaults to {value}")));
        lines.insert(subject);
    }
}

#[test]
fn every_released_command_and_flag_remains() {
    let mut lines = BTreeSet::new();
    list_usage(&Sandbox::new(), "", &mut lines);
    assert_nothing_is_lost("commands.txt", &lines);
}

/// Adds a line for each key, with the type of what it holds.
fn list_keys(path: &str, value: &Value, lines: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| list_keys(&format!("{path}.{key}"), field, lines));
            "an object"
        }
        Value::Array(items) => {
            items.iter().for_each(|item| list_keys(&format!("{path}[]"), item, lines));
            "a list"
        }
        Value::String(_) => "text",
        Value::Number(_) => "a number",
        Value::Bool(_) => "true or false",
        Value::Null => return,
    };
    lines.insert(format!("{path} is {kind}"));
}

/// Half a minute of a waved rig, and of the camera on it, as TUM lists.
fn wave_a_camera(sandbox: &Sandbox) {
    let rig = |t: f64| {
        let wave = |rates: DVec3| rates.map(|rate| (rate * t).sin() + 0.4 * (2.71 * rate * t).sin());
        Rigid::new(
            DQuat::from_scaled_axis(wave(dvec3(0.8, 1.1, 0.6)) * 0.4),
            wave(dvec3(0.5, 0.7, 1.0)) * 0.3,
        )
    };
    let list = |rig_from_body: Rigid| -> String {
        let line = |t: f64| {
            let Rigid { rotation: q, translation: p } = rig(t) * rig_from_body;
            format!("{t} {:.4} {:.4} {:.4} {:.4} {:.4} {:.4} {:.4}\n", p.x, p.y, p.z, q.x, q.y, q.z, q.w)
        };
        (0..1500).map(|tick| line(f64::from(tick) / 50.0)).collect()
    };
    sandbox.write("rig.txt", list(Rigid::IDENTITY));
    sandbox.write("camera.txt", list(Rigid::new(DQuat::from_rotation_x(1.0), DVec3::X * 0.1)));
}

/// Four markers that move as one.
fn wave_some_markers(sandbox: &Sandbox) {
    let line = |frame: u32| {
        let t = f64::from(frame) / 100.0;
        let marker = |x, y, z| DQuat::from_rotation_y(t) * dvec3(x, y, z) + DVec3::X * t;
        let markers = serde_json::json!({
            "a": marker(0.0, 0.0, 0.0), "b": marker(0.11, 0.0, 0.0),
            "c": marker(0.02, 0.07, 0.0), "d": marker(0.05, 0.01, 0.16),
        });
        format!(r#"{{"frame":{frame},"time_s":{t},"bodies":{{}},"markers":{markers},"unlabeled":[]}}"#) + "\n"
    };
    sandbox.write("markers.take", (0..200).map(line).collect::<String>());
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn every_released_json_key_remains() {
    let sandbox = Wall::default().project();
    wave_a_camera(&sandbox);
    wave_some_markers(&sandbox);
    swivel_and_pinch(&sandbox, "pivot.take");
    touch_the_corners(&sandbox, "corners.take");
    sandbox.ask_peer("boards.py film chessboard boards");
    sandbox.ffmpeg("-i boards/%02d.png -frames:v 4 -c:v ffv1 clip.mkv");
    let fixture = |name: &str| quoted(&repository("tests/fixtures/format-1").join(name));
    let script = format!(
        "doctor
         completions bash
         import scene copy
         info p
         export p -o model
         scale p --factor 1
         pairs p --baseline 12.5cm
         pairs p --baseline 100m
         render p --size 32x24 -o picture.png
         open p --frames 2
         edit copy --replay {hands}
         proxy plane copy
         proxy subdivide copy
         proxy undo copy
         proxy redo copy
         proxy auto copy --faces 200
         proxy refine p
         proxy export p mesh.ply
         proxy import p mesh.ply
         lumigraph evaluate p --every 4 --blend vertex
         lumigraph tune p
         lumigraph rank p
         lumigraph pack p --keep 50% -o small
         lumigraph bake p --texture 64 -o baked.glb
         impossible new cube necker
         impossible swap necker cube-top cube-post-3
         impossible cut necker cube-post-2 --axis -1,0.3,0.4,1,0.3,0.4 --reach 8cm
         impossible clear necker cube-post-2
         impossible bend necker cube-post-1 --axis 0.3,0.3,0.3,0.3,0.3,0.4 --reach 15cm --toward 50cm
         impossible paint necker cube-top --colour e8603c
         impossible light necker -30,55
         impossible shadow necker cube 0.8
         impossible view-range necker -o views.png
         track watch {take}
         track watch pivot.take --frames 1 --rig {pincers}
         track record {take} -o again.take
         track serve {take} --as vicon-udp://127.0.0.1:{port}
         track learn markers.take -o learnt.toml
         calibrate plan
         calibrate target --board 9x6 --square 25mm -o board.svg
         calibrate lens boards --board 9x6 --square 25mm -o lens.toml
         calibrate rig --rig-poses rig.txt --camera-poses camera.txt --lens lens.toml -o rig.toml
         calibrate prop pivot.take -o stick.toml
         calibrate prop pivot.take --rig stick.toml --jaws thumb finger -o stick.toml
         calibrate screen corners.take --rig stick.toml -o screen.toml
         import clip.mkv tracked --track rig.txt --calibration rig.toml --time-offset 2",
        hands = fixture("hands.jsonl"),
        take = fixture("walk.take"),
        pincers = quoted(&repository("rigs/pincers.toml")),
        port = free_udp_port(),
    );
    let screen = Screen::new();
    let mut lines = BTreeSet::new();
    for line in script.lines().map(str::trim) {
        let has_verbs =
            ["proxy", "lumigraph", "impossible", "track", "calibrate"].map(|group| line.starts_with(group));
        let words: Vec<&str> = line.split(' ').take(if has_verbs.contains(&true) { 2 } else { 1 }).collect();
        for result in json_lines(&screen.command(&sandbox, line).output().unwrap()) {
            list_keys(&format!("{}: ", words.join(" ")), &result, &mut lines);
        }
    }
    // What these hold depends on what is plugged in.
    lines.retain(|line| !line.starts_with("doctor") || !(line.contains(".remedy") || line.contains("[]")));
    assert_nothing_is_lost("json-keys.txt", &lines);
}
