//! Frame n is the n-th decoded, turned upright, in sRGB, and without interlacing.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Stdio};

use image::RgbImage;

use super::hdr::Transfer;
use super::{Running, as_url, command};
use crate::formats::{Error, Program};
use crate::geometry::median;

/// It only ever stretches, so that no detail is lost.
const SQUARE_PIXELS: &str = "scale=w=iw*max(sar\\,1):h=ih/min(sar\\,1):flags=lanczos,setsar=1";

pub(crate) struct Video {
    pub path: PathBuf,
    /// Each frame's time from the first. The rate may vary.
    pub times: Vec<f64>,
    /// That of its first frame, as a camera wrote it.
    pub timecode: Option<String>,
    hdr: Option<Transfer>,
    is_interlaced: bool,
    has_square_pixels: bool,
    is_stretched: bool,
    has_other_streams: bool,
}

fn start(program: Program, path: &Path, arguments: &str) -> Result<(Running, ChildStdout), Error> {
    // The whitelist keeps a playlist from naming an address.
    let mut command = command(program, path)?;
    command.args(["-protocol_whitelist", "file", "-i"]).arg(as_url(path)).args(arguments.split_whitespace());
    let mut running = Running::start(command.stdin(Stdio::null()).stdout(Stdio::piped()))?;
    let output = running.process.child.stdout.take().expect("its output is piped");
    Ok((running, output))
}

/// Some containers leave frames unstamped, and those keep the pace of the ones before.
fn stamps_in<'a>(listed: impl Iterator<Item = &'a str>) -> Vec<f64> {
    let mut stamps = Vec::new();
    for text in listed {
        let paced = stamps.last_chunk().map(|[before, last]| 2.0 * last - before);
        let Some(stamp) = text.parse().ok().or(paced) else { break };
        stamps.push(stamp);
    }
    stamps
}

impl Video {
    pub fn open(path: &Path) -> Result<Self, Error> {
        path.metadata().map_err(Error::reading(path))?;
        let arguments = "-select_streams V:0 -of default=nw=1 -show_entries \
                         frame=best_effort_timestamp_time,interlaced_frame:stream=color_transfer,sample_aspect_ratio";
        let (mut probe, output) = start(Program::Ffprobe, path, arguments)?;
        let listing = io::read_to_string(output).map_err(Error::reading(path))?;
        let values =
            |key: &'static str| listing.lines().filter_map(move |line| line.trim().strip_prefix(key));
        let stamps = stamps_in(values("best_effort_timestamp_time="));
        if stamps.len() < 2 {
            let complaint = probe.complaint();
            let cause = complaint.as_deref().and_then(|line| line.rsplit(": ").next());
            return Err(Error::content(
                path,
                format!("this is not a video ({})", cause.unwrap_or("it has no timed frames")),
            ));
        }
        let (_probe, streams) =
            start(Program::Ffprobe, path, "-select_streams V -of csv=p=0 -show_entries stream=index")?;
        let streams = io::read_to_string(streams).map_err(Error::reading(path))?;
        // A transport stream lists each one again under its program.
        let streams: HashSet<&str> =
            streams.split([',', '\r', '\n']).filter(|index| !index.is_empty()).collect();
        let (_probe, tags) = start(
            Program::Ffprobe,
            path,
            "-of default=nw=1:nk=1 -show_entries stream_tags=timecode:format_tags=timecode",
        )?;
        let tags = io::read_to_string(tags).map_err(Error::reading(path))?;
        Ok(Self {
            timecode: tags.split_whitespace().next().map(String::from),
            has_other_streams: streams.len() > 1,
            path: path.into(),
            times: stamps.iter().map(|stamp| stamp - stamps[0]).collect(),
            hdr: values("color_transfer=").find_map(Transfer::named),
            is_interlaced: values("interlaced_frame=").any(|flag| flag == "1"),
            has_square_pixels: values("sample_aspect_ratio=")
                .all(|ratio| ["1:1", "0:1", "N/A"].contains(&ratio)),
            is_stretched: false,
        })
    }

    /// Its usual frames a second. Stamps are often rounded, so it is a mean over the frames that follow each other.
    pub fn rate(&self) -> f64 {
        let steps = || self.times.array_windows().map(|[before, after]| after - before);
        let usual = median(steps()).unwrap_or_default();
        let regular: Vec<f64> = steps().filter(|step| *step < 1.5 * usual).collect();
        regular.len() as f64 / regular.iter().sum::<f64>()
    }

    /// A calibrated lens describes the pixels as they are stored, but COLMAP's has one focal length.
    pub fn with_square_pixels(self) -> Self {
        Self { is_stretched: !self.has_square_pixels, ..self }
    }

    /// A sentence for each thing that is done to its frames.
    pub fn conversions(&self) -> impl Iterator<Item = &'static str> {
        let all = [
            (self.has_other_streams, "the file holds several videos; took the first, and left out the rest"),
            (self.hdr.is_some(), "the video is HDR, and was converted to sRGB"),
            (self.is_interlaced, "the video is interlaced, so each frame was rebuilt from its first field"),
            (self.is_stretched, "the video's pixels are not square, so its frames were stretched"),
        ];
        all.into_iter().filter_map(|(is_done, sentence)| is_done.then_some(sentence))
    }

    /// The option that keeps every frame was renamed in ffmpeg 5.1, and its old name has since been dropped.
    fn passthrough_option(&self) -> Result<&'static str, Error> {
        const NEW: &str = "-fps_mode passthrough";
        let (mut trial, _) =
            start(Program::Ffmpeg, &self.path, &format!("-map 0:V:0 {NEW} -frames:v 1 -f null -"))?;
        trial.process.child.wait().map_err(Error::reading(&self.path))?;
        Ok(if trial.complaint().is_some_and(|line| line.contains("fps_mode")) { "-vsync 0" } else { NEW })
    }

    /// One for each of `times`, ending at the first error.
    pub fn frames(&self) -> Result<impl Iterator<Item = Result<RgbImage, Error>> + Send + use<'_>, Error> {
        let arguments = format!(
            "-map 0:V:0 {} -vf {},{} -f image2pipe -pix_fmt {} -c:v ppm -",
            self.passthrough_option()?,
            if self.is_interlaced { "bwdif=mode=send_frame:deint=interlaced" } else { "null" },
            if self.is_stretched { SQUARE_PIXELS } else { "null" },
            if self.hdr.is_some() { "rgb48be" } else { "rgb24" },
        );
        let (mut decoder, pictures) = start(Program::Ffmpeg, &self.path, &arguments)?;
        let mut pictures = BufReader::new(pictures);
        let frames = (0..self.times.len()).map(move |index| {
            next_picture(&mut pictures, self.hdr).map_err(|_| {
                let cause = decoder.complaint().unwrap_or("the file may be damaged".into());
                Error::content(&self.path, format!("ffmpeg stopped at frame {index}: {cause}"))
            })
        });
        Ok(frames.scan(false, |has_failed, frame| {
            (!std::mem::replace(has_failed, frame.is_err())).then_some(frame)
        }))
    }
}

/// ffmpeg's PPM header is three lines: `P6`, the size, and the largest level.
fn next_picture(pictures: &mut impl BufRead, hdr: Option<Transfer>) -> io::Result<RgbImage> {
    let header = pictures.lines().take(3).collect::<io::Result<Vec<_>>>()?;
    let (width, height): (u32, u32) = header
        .get(1)
        .and_then(|line| line.split_once(' '))
        .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()))
        .ok_or(io::ErrorKind::UnexpectedEof)?;
    let mut bytes = vec![0; width as usize * height as usize * if hdr.is_some() { 6 } else { 3 }];
    Read::read_exact(pictures, &mut bytes)?;
    let levels = hdr.map(|transfer| transfer.to_srgb(&bytes)).unwrap_or(bytes);
    Ok(RgbImage::from_raw(width, height, levels).expect("every pixel was read"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unstamped_frame_does_not_end_the_video() {
        assert_eq!(stamps_in(["1.0", "1.5", "N/A", "2.25"].into_iter()), [1.0, 1.5, 2.0, 2.25]);
    }
}
