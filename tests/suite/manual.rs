//! The manual's commands. Those that need no tracker, headset or board are run, on a short clip; the rest are parsed.

use crate::harness::{Sandbox, json_lines, repository};
use crate::posing::shoot;
use crate::screen::Screen;

/// In an order in which each finds what the earlier ones made.
const PAGES: [&str; 15] = [
    "README.md",
    "docs/tutorial.md",
    "docs/capture.md",
    "docs/detail.md",
    "docs/lumigraph.md",
    "docs/export.md",
    "docs/publishing.md",
    "docs/impossible.md",
    "docs/studies.md",
    "docs/station.md",
    "docs/stereo.md",
    "docs/modeling.md",
    "docs/headset.md",
    "docs/tracking.md",
    "docs/calibration.md",
];

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn the_manuals_commands_work() {
    let sandbox = Sandbox::new();
    let screen = Screen::new();
    shoot(&sandbox);
    sandbox.ffmpeg("-i 'shots/é %d.png' -vf scale=480:-2 -crf 12 -pix_fmt yuv420p walk.mp4");
    let mut count = 0;
    for name in PAGES {
        let page = std::fs::read_to_string(repository(name)).unwrap().replace("\\\n", "");
        // `scripts/pictures` goes through the tutorial, on the demo's own video.
        let is_run = name != "docs/tutorial.md";
        for line in page.lines().filter_map(|line| line.strip_prefix("    vergence ")) {
            let line = line.split(" # ").next().unwrap().trim();
            if !is_run
                || ["://", "--headset", ".c3d", "board.mp4", "demo", "study "]
                    .iter()
                    .any(|need| line.contains(need))
            {
                // Every flag is checked before the help is printed.
                assert!(sandbox.command(line).arg("--help").output().unwrap().status.success(), "{line}");
                continue;
            }
            let line = line.replace("--size 2048x2048", "--size 64x64");
            let brief = match line.split(' ').next() {
                Some("open") => "--frames 2",
                Some("render") if !line.contains("--size") => "--size 32x24 --samples 1",
                Some("export") if line.contains(".glb") && !line.contains("--texture") => "--texture 256",
                _ => "",
            };
            let output = screen.command(&sandbox, &format!("{line} {brief}")).output().unwrap();
            assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
            count += json_lines(&output).len();
        }
    }
    assert!(count > 30);
}
