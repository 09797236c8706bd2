//! Running the program as a user does.

use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use image::RgbImage;
use serde_json::Value;
use tempfile::TempDir;

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path under `../shared/data`, quoted for a command line.
pub fn shared(path: &str) -> String {
    quoted(&shared_path(path))
}

pub fn shared_path(path: &str) -> PathBuf {
    repository("../shared/data").join(path)
}

pub fn shared_bytes(path: &str) -> Vec<u8> {
    fs::read(shared_path(path)).unwrap()
}

pub fn quoted(path: &Path) -> String {
    shlex::try_quote(path.to_str().unwrap()).unwrap().into_owned()
}

/// A folder to work in. Under Linux there is no display, and the validation layer is on.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Copies a folder, with all that is in it.
    pub fn copy_in(&self, folder: &Path, name: impl AsRef<Path>) {
        let name = name.as_ref();
        fs::create_dir_all(self.0.path().join(name)).unwrap();
        for entry in folder.read_dir().unwrap().map(Result::unwrap) {
            let inner = name.join(entry.file_name());
            match entry.path().is_dir() {
                true => self.copy_in(&entry.path(), inner),
                false => _ = fs::copy(entry.path(), self.0.path().join(inner)).unwrap(),
            }
        }
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vergence"));
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        // The list of recent projects goes there.
        command.env("XDG_CONFIG_HOME", self.path(".config"));
        if cfg!(target_os = "linux") {
            command.env("VERGENCE_VALIDATE", "1").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        }
        command
    }

    /// The JSON of a command that must succeed.
    pub fn run(&self, line: &str) -> Value {
        let mut lines = self.run_lines(line);
        assert_eq!(lines.len(), 1, "`{line}` must print one object");
        lines.remove(0)
    }

    pub fn run_lines(&self, line: &str) -> Vec<Value> {
        json_lines(&self.command(line).arg("--json").output().unwrap())
    }

    /// All that a command that must succeed prints for people.
    #[track_caller]
    pub fn says(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        let said = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        assert!(output.status.success(), "`{line}`: {said}");
        said
    }

    /// Checks that a command exits with 1 and one message that holds `expected`.
    #[track_caller]
    pub fn refuses(&self, line: &str, expected: &str) {
        assert_refused(&self.command(line).output().unwrap(), expected);
    }

    /// Renders with these flags, and returns the picture.
    pub fn render(&self, flags: &str) -> RgbImage {
        self.run(&format!("render {flags} -o rendered.png"));
        self.picture("rendered.png")
    }

    pub fn ffmpeg(&self, line: &str) {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-v", "error", "-nostdin"]).args(shlex::split(line).unwrap()).current_dir(self.0.path());
        assert!(ffmpeg.status().unwrap().success(), "ffmpeg {line}");
    }

    pub fn spawn(&self, line: &str) -> Running {
        Running::start(self.command(line).arg("--json"))
    }

    /// The JSON that a script of `tests/peers` prints.
    pub fn ask_peer(&self, line: &str) -> Value {
        let words = shlex::split(line).unwrap();
        let is_python = words[0].ends_with(".py");
        let mut peer =
            Command::new(if is_python { repository("target/peers/bin/python") } else { "node".into() });
        peer.arg(repository("tests/peers").join(&words[0])).args(&words[1..]).current_dir(self.0.path());
        json_lines(&peer.output().expect("scripts/test installs the peers")).remove(0)
    }

    /// What `tests/peers/blender.py` finds in a scene file.
    pub fn ask_blender(&self, line: &str) -> Value {
        let mut blender = Command::new("blender");
        blender.args(["--background", "--factory-startup", "--python-exit-code", "1", "--python"]);
        blender.arg(repository("tests/peers/blender.py")).arg("--").args(shlex::split(line).unwrap());
        // Blender takes its library from the first Python on the path, which must be the system's.
        let output = blender
            .env("PATH", "/usr/bin:/bin")
            .current_dir(self.0.path())
            .output()
            .expect("scripts/test installs it");
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
        );
        serde_json::from_str(&self.read("blender.json")).unwrap()
    }

    /// What `web/tests/visit.ts` sees of a page, which must log no error and ask for nothing outside itself.
    pub fn visit(&self, line: &str) -> Value {
        let seen = self.visit_with_complaints(line);
        assert_eq!(seen["complaints"], serde_json::json!([]));
        seen
    }

    /// The bytes that a published folder's first picture needs: the page, its manifest and one preview.
    pub fn bytes_of_first_picture(&self, folder: &str) -> u64 {
        let manifest: Value = serde_json::from_str(&self.read(&format!("{folder}/manifest.json"))).unwrap();
        let views = manifest["scenes"][0]["lumigraphs"][0]["views"].as_array().unwrap();
        let preview = views.iter().find_map(|view| view["photo"]["preview"].as_str()).unwrap();
        let length = |name: &str| self.path(folder).join(name).metadata().unwrap().len();
        ["index.html", "manifest.json", preview].map(length).iter().sum()
    }

    pub fn visit_with_complaints(&self, line: &str) -> Value {
        self.drive_browser("visit.ts", line)
    }

    /// The JSON that a script in `web/tests` prints.
    pub fn drive_browser(&self, script: &str, line: &str) -> Value {
        let mut visitor = Command::new(repository("web/node_modules/.bin/tsx"));
        visitor
            .arg(repository("web/tests").join(script))
            .args(shlex::split(line).unwrap())
            .current_dir(self.0.path());
        json_lines(&visitor.output().expect("scripts/test installs the peers")).remove(0)
    }
}

#[track_caller]
pub fn json_lines(output: &Output) -> Vec<Value> {
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
}

#[track_caller]
pub fn assert_refused(output: &Output, expected: &str) {
    let log = String::from_utf8_lossy(&output.stderr);
    let errors: Vec<_> = log.lines().filter(|line| line.starts_with("error: ")).collect();
    assert!(
        output.status.code() == Some(1) && errors.len() == 1 && errors[0].contains(expected),
        "{}: {log}",
        output.status
    );
}

/// A child process, which is killed if the test ends first.
pub struct Running(Option<Child>);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(Some(
            command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("scripts/test installs it"),
        ))
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    /// Reads its log up to a line that holds `expected`, and returns that line.
    pub fn await_log(&mut self, expected: &str) -> String {
        let log = BufReader::with_capacity(1, self.child().stderr.as_mut().unwrap());
        let mut seen = Vec::new();
        let found = log
            .lines()
            .map(Result::unwrap)
            .inspect(|line| seen.push(line.clone()))
            .find(|line| line.contains(expected));
        found.unwrap_or_else(|| panic!("it ended without saying `{expected}`: {seen:?}"))
    }

    pub fn finish(mut self) -> Output {
        self.0.take().unwrap().wait_with_output().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

/// Polls until there is an answer. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = attempt() {
            return answer;
        }
        assert!(start.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

pub fn free_udp_port() -> u16 {
    UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

pub fn psnr(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let squares: f64 = a.iter().zip(b.iter()).map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2)).sum();
    10.0 * (255f64.powi(2) * a.len() as f64 / squares).log10()
}

pub fn parse<T: serde::de::DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap_or_else(|error| panic!("{value}: {error}"))
}

/// Leaves a picture in `target/tmp`, for people to look at.
pub fn keep(name: &str, picture: &RgbImage) {
    picture.save(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("png")).unwrap();
}
