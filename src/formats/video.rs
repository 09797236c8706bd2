//! Video, through the `ffprobe` and `ffmpeg` programs. Frame n is the n-th decoded, turned upright.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use image::RgbImage;

use super::{Error, Program, file};

pub(crate) struct Video {
    path: PathBuf,
    /// Each frame's time from the first. The rate may vary.
    pub times: Vec<f64>,
}

/// Whether a file is named as videos are.
pub fn is_video(path: &Path) -> bool {
    ["mp4", "m4v", "mov", "mkv", "webm", "avi"].contains(&file::extension(path).as_str())
}

/// The command that runs a program for the video at `path`.
fn command(program: Program, path: &Path) -> Result<Command, Error> {
    program.find().map(Command::new).map_err(|remedy| Error::content(path, remedy))
}

fn spawn(command: &mut Command) -> Result<Child, Error> {
    command.spawn().map_err(Error::reading(command.get_program().as_ref()))
}

/// With the prefix, no name can be taken for an option or an address.
fn as_url(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

fn start(program: Program, path: &Path, arguments: &str, log: Stdio) -> Result<Child, Error> {
    // The whitelist keeps a playlist from naming an address.
    let mut command = command(program, path)?;
    command
        .args(["-v", "error", "-protocol_whitelist", "file", "-i"])
        .arg(as_url(path))
        .args(arguments.split(' '));
    spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log))
}

/// Some containers leave frames unstamped, and those keep the pace of the ones before.
fn stamps_in(listing: &str) -> Vec<f64> {
    let mut stamps = Vec::new();
    for line in listing.lines().filter(|line| !line.trim().is_empty()) {
        let paced = stamps.last_chunk().map(|[before, last]| 2.0 * last - before);
        let Some(stamp) = line.trim().parse().ok().or(paced) else { break };
        stamps.push(stamp);
    }
    stamps
}

impl Video {
    pub fn open(path: &Path) -> Result<Self, Error> {
        path.metadata().map_err(Error::reading(path))?;
        let probe = start(
            Program::Ffprobe,
            path,
            "-select_streams v:0 -show_entries frame=best_effort_timestamp_time -of default=nw=1:nk=1",
            Stdio::piped(),
        )?;
        let output = probe.wait_with_output().map_err(Error::reading(path))?;
        let stamps = stamps_in(&String::from_utf8_lossy(&output.stdout));
        if stamps.len() < 2 {
            let log = String::from_utf8_lossy(&output.stderr);
            return Err(Error::content(
                path,
                format!(
                    "this is not a video ({})",
                    log.trim()
                        .rsplit(": ")
                        .next()
                        .filter(|cause| !cause.is_empty())
                        .unwrap_or("it has no timed frames")
                ),
            ));
        }
        Ok(Self { path: path.into(), times: stamps.iter().map(|stamp| stamp - stamps[0]).collect() })
    }

    /// One for each of `times`, ending at the first error.
    pub fn frames(&self) -> Result<impl Iterator<Item = Result<RgbImage, Error>> + Send + use<'_>, Error> {
        let mut child = start(
            Program::Ffmpeg,
            &self.path,
            "-map 0:v:0 -fps_mode passthrough -f image2pipe -pix_fmt rgb24 -c:v ppm -",
            Stdio::null(),
        )?;
        let mut decoder =
            Decoder { pictures: BufReader::new(child.stdout.take().expect("its output is piped")), child };
        let stopped = |index| {
            Error::content(
                &self.path,
                format!("ffmpeg stopped at frame {index}; the file is damaged, or ffmpeg is older than 5.1"),
            )
        };
        let frames =
            (0..self.times.len()).map(move |index| decoder.next_picture().map_err(|_| stopped(index)));
        Ok(frames.scan(false, |has_failed, frame| {
            (!std::mem::replace(has_failed, frame.is_err())).then_some(frame)
        }))
    }
}

struct Decoder {
    child: Child,
    pictures: BufReader<ChildStdout>,
}

impl Decoder {
    /// ffmpeg's PPM header is three lines: `P6`, the size, and `255`.
    fn next_picture(&mut self) -> io::Result<RgbImage> {
        let header = (&mut self.pictures).lines().take(3).collect::<io::Result<Vec<_>>>()?;
        let size = header
            .get(1)
            .and_then(|line| line.split_once(' '))
            .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
        let mut picture =
            size.map(|(width, height)| RgbImage::new(width, height)).ok_or(io::ErrorKind::UnexpectedEof)?;
        self.pictures.read_exact(&mut picture).map(|()| picture)
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Writes pictures of one size as a video of 30 frames a second, of the kind that the name's extension says.
pub fn write_video<E: From<Error>>(
    path: &Path,
    mut pictures: impl Iterator<Item = Result<RgbImage, E>>,
) -> Result<(), E> {
    let prepare = || {
        std::fs::create_dir_all(path.with_file_name(""))?;
        Ok((file::temporary_beside(path)?.into_temp_path(), tempfile::tempfile()?))
    };
    let (unfinished, mut log) = prepare().map_err(Error::writing(path))?;
    // Players want even sides, and guess the colours unless told.
    let options = "-v error -y -f image2pipe -c:v ppm -framerate 30 -i - -crf 16 -pix_fmt yuv420p -colorspace bt709 \
                   -vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709";
    let mut command = command(Program::Ffmpeg, path)?;
    command
        .args(options.split(' '))
        .arg(as_url(&unfinished))
        .stdin(Stdio::piped())
        .stderr(log.try_clone().map_err(Error::writing(path))?);
    let mut child = spawn(&mut command)?;
    let mut input = child.stdin.take().expect("its input is piped");
    // If ffmpeg has stopped reading, its log says why.
    let fed = pictures.find_map(|picture| match picture {
        Ok(picture) => write!(input, "P6\n{} {}\n255\n", picture.width(), picture.height())
            .and_then(|()| input.write_all(&picture))
            .is_err()
            .then_some(Ok(())),
        Err(error) => Some(Err(error)),
    });
    drop(input);
    let status = child.wait().map_err(Error::writing(path))?;
    fed.transpose()?;
    if !status.success() {
        let cause = log.rewind().and_then(|()| io::read_to_string(log)).unwrap_or_default();
        return Err(Error::content(
            path,
            format!("ffmpeg failed: {}", cause.lines().next().unwrap_or_default()),
        )
        .into());
    }
    Ok(file::rename(&unfinished, path).map_err(Error::writing(path))?)
}

#[test]
fn an_unstamped_frame_does_not_end_the_video() {
    assert_eq!(stamps_in("1.0\n1.5\nN/A\n2.25\n"), [1.0, 1.5, 2.0, 2.25]);
}
