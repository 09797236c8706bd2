//! A private X server, and a user at it.

use std::io::{BufRead, BufReader};
use std::process::Command;

use glam::DVec2;
use image::{Rgb, RgbImage};

use crate::harness::{Running, Sandbox, eventually};

pub struct Screen {
    pub display: String,
    _server: Running,
}

impl Screen {
    pub fn new() -> Self {
        let mut server = Running::start(
            Command::new("Xvfb").args("-displayfd 1 -screen 0 1400x900x24 -noreset -nolisten tcp".split(' ')),
        );
        let number = BufReader::new(server.child().stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), _server: server }
    }

    pub fn command(&self, sandbox: &Sandbox, line: &str) -> Command {
        let mut command = sandbox.command(line);
        command.arg("--json").env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1");
        command
    }

    /// Starts the program, and waits until its window has the focus.
    pub fn open(&self, sandbox: &Sandbox, line: &str) -> Running {
        self.focus(Running::start(&mut self.command(sandbox, line)))
    }

    pub fn focus(&self, mut station: Running) -> Running {
        eventually("the window", || {
            if station.child().try_wait().unwrap().is_some() {
                station.await_log("a window");
            }
            self.tool("xdotool", "search --onlyvisible --name ^Vergence windowfocus --sync")
        });
        station
    }

    fn tool(&self, program: &str, line: &str) -> Option<Vec<u8>> {
        let output = Command::new(program)
            .args(line.split_whitespace())
            .env("DISPLAY", &self.display)
            .output()
            .unwrap();
        output.status.success().then_some(output.stdout)
    }

    /// Runs a chain of xdotool commands.
    pub fn act(&self, line: &str) {
        self.tool("xdotool", line).unwrap_or_else(|| panic!("xdotool {line} failed"));
    }

    pub fn point(&self, pixel: DVec2) {
        self.act(&format!("mousemove {:.0} {:.0}", pixel.x, pixel.y));
    }

    /// The width and the height of the window with this name.
    pub fn size_of(&self, name: &str) -> [u32; 2] {
        let report = eventually(name, || {
            self.tool("xdotool", &format!("search --name {name} getwindowgeometry --shell"))
        });
        let report = String::from_utf8(report).unwrap();
        ["WIDTH=", "HEIGHT="]
            .map(|key| report.lines().find_map(|line| line.strip_prefix(key)).unwrap().parse().unwrap())
    }

    pub fn shot(&self) -> RgbImage {
        let dump = self.tool("xwd", "-root -silent").unwrap();
        let field = |index: usize| u32::from_be_bytes(dump[4 * index..][..4].try_into().unwrap());
        let pixels = &dump[(field(0) + 12 * field(19)) as usize..];
        RgbImage::from_fn(field(4), field(5), |x, y| {
            Rgb([2, 1, 0].map(|channel| pixels[(y * field(12) + 4 * x + channel) as usize]))
        })
    }
}
