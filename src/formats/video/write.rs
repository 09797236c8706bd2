//! Encoding pictures as a video.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Stdio;

use image::RgbImage;

use super::{Running, as_url, command, is_video};
use crate::formats::{Error, Output, Program, file};

/// The kinds of video that are written.
const VIDEOS: [&str; 6] = ["mp4", "m4v", "mov", "mkv", "webm", "avi"];

/// What a series of pictures is written as at a path: a video, or a folder of stills.
pub fn series_output(path: &Path) -> Output<'static> {
    if is_video(path) { Output::File(&VIDEOS) } else { Output::Folder(&VIDEOS) }
}

/// How a video is encoded.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VideoOptions {
    /// 23.976, 29.97 and 59.94 stand for the exact rates of NTSC.
    pub frames_per_second: f64,
    /// Whether every pixel is kept exactly. Editing programs read such a file, but few players do.
    pub is_lossless: bool,
}

impl Default for VideoOptions {
    fn default() -> Self {
        Self { frames_per_second: 30.0, is_lossless: false }
    }
}

impl VideoOptions {
    /// The frame rates that can be asked for.
    pub const RATES: RangeInclusive<f64> = 0.01..=1000.0;

    /// As ffmpeg takes it.
    fn rate(&self) -> String {
        let whole = self.frames_per_second.round();
        let is_ntsc = whole % 6.0 == 0.0 && (self.frames_per_second - whole / 1.001).abs() < 0.005;
        if is_ntsc && whole > 6.0 { format!("{whole}000/1001") } else { self.frames_per_second.to_string() }
    }

    /// ffmpeg's options for a file with this extension.
    fn encoding(&self, extension: &str) -> &'static str {
        match extension {
            // Players want even sides, and guess the colours unless told.
            _ if !self.is_lossless => {
                "-crf 16 -pix_fmt yuv420p -colorspace bt709 \
                 -vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709"
            }
            "mov" => "-c:v png",
            "mkv" | "avi" => "-c:v ffv1 -pix_fmt bgr0",
            "webm" => "-c:v libvpx-vp9 -lossless 1 -pix_fmt gbrp",
            _ => "-c:v libx264rgb -crf 0",
        }
    }
}

/// Writes pictures of one size as a video of 30 frames a second, of the kind that the name's extension says. A failure
/// leaves the old file.
pub fn write_video<E: From<Error>>(
    path: &Path,
    pictures: impl Iterator<Item = Result<RgbImage, E>>,
) -> Result<(), E> {
    write_video_with(path, VideoOptions::default(), pictures)
}

/// Like [`write_video`], but at any rate, and lossless if asked.
pub fn write_video_with<E: From<Error>>(
    path: &Path,
    options: VideoOptions,
    mut pictures: impl Iterator<Item = Result<RgbImage, E>>,
) -> Result<(), E> {
    let prepare = || {
        std::fs::create_dir_all(path.with_file_name(""))?;
        Ok(file::temporary_beside(path)?.into_temp_path())
    };
    let unfinished = prepare().map_err(Error::writing(path))?;
    let encoding = options.encoding(&file::extension(path));
    let options = format!("-y -f image2pipe -c:v ppm -framerate {} -i - {encoding}", options.rate());
    let mut command = command(Program::Ffmpeg, path)?;
    let mut encoder =
        Running::start(command.args(options.split(' ')).arg(as_url(&unfinished)).stdin(Stdio::piped()))?;
    let mut input = encoder.process.child.stdin.take().expect("its input is piped");
    // If ffmpeg has stopped reading, its log says why.
    let fed = pictures.find_map(|picture| match picture {
        Ok(picture) => write!(input, "P6\n{} {}\n255\n", picture.width(), picture.height())
            .and_then(|()| input.write_all(&picture))
            .is_err()
            .then_some(Ok(())),
        Err(error) => Some(Err(error)),
    });
    drop(input);
    let status = encoder.process.child.wait().map_err(Error::writing(path))?;
    fed.transpose()?;
    // Some versions end with status 0 on a full disk, and only log it.
    if let Some(cause) = encoder.complaint().or((!status.success()).then(|| status.to_string())) {
        return Err(Error::content(path, format!("ffmpeg failed: {cause}")).into());
    }
    let keep = || {
        std::fs::File::options().write(true).open(&unfinished)?.sync_all()?;
        file::rename(&unfinished, path)
    };
    Ok(keep().map_err(Error::writing(path))?)
}
