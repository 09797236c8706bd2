//! Input that is too large, and names that would do harm if they were taken for more than text.

use std::process::Command;

use crate::harness::{Sandbox, assert_refused};
use crate::wall::Wall;

/// With 1 GiB of address space and 20 seconds of processor time.
fn refuses_under_a_cap(sandbox: &Sandbox, line: &str, expected: &str) {
    let mut capped = Command::new("sh");
    capped.args([
        "-c",
        "ulimit -v 1048576; ulimit -t 20; exec \"$0\" \"$@\"",
        env!("CARGO_BIN_EXE_vergence"),
    ]);
    capped.args(line.split(' ')).current_dir(sandbox.path("")).env("RAYON_NUM_THREADS", "2");
    assert_refused(&capped.output().unwrap(), expected);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs ulimit")]
fn what_is_past_a_limit_is_refused_in_little_memory() {
    let sandbox = Wall::default().project();
    std::fs::File::create(sandbox.path("huge.obj")).unwrap().set_len(5 << 30).unwrap();
    refuses_under_a_cap(&sandbox, "proxy import p huge.obj", "limit of 4 GiB");
    refuses_under_a_cap(&sandbox, "track watch huge.obj", "limit of 4 GiB");
    for (name, opening) in [("deep.json", "["), ("deep.xml", "<a>")] {
        sandbox.write(name, opening.repeat(1_000_000));
        refuses_under_a_cap(&sandbox, &format!("import {name} q"), name);
    }
    sandbox.write("deep.toml", format!("a = {}", "[".repeat(1_000_000)));
    refuses_under_a_cap(&sandbox, "open p --station deep.toml", "deep.toml");
    sandbox.write("ragged.csv", format!("{}1\n{}", ",".repeat(300_000), "1,2\n".repeat(300_000)));
    refuses_under_a_cap(&sandbox, "track watch ragged.csv", "not a take");
    let views: String = (0..30_001).map(|view| format!("{view} 1 0 0 0 0 0 0 7 {view}.png\n\n")).collect();
    sandbox.write("scene/sparse/0/images.txt", views);
    refuses_under_a_cap(&sandbox, "import scene q", "limit of 30000");
}

#[test]
fn a_cameras_name_cannot_lead_out_of_the_output_folder() {
    let sandbox = Wall::default().project();
    Wall::default().write_model(&sandbox, "novel", &[glam::DVec3::ZERO]);
    sandbox
        .write("novel/images.txt", sandbox.read("novel/images.txt").replace("0.png", r"..\../escaped.png"));
    let report = sandbox.run("render p --cameras novel --blend vertex -o a/b/out");
    let written = std::path::Path::new(report["files"][0].as_str().unwrap());
    assert_eq!(written, std::path::Path::new("a/b/out/escaped.png"));
}
