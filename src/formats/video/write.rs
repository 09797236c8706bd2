//! Encoding pictures as a video.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use image::RgbImage;

use super::{Running, as_url, command};
use crate::formats::{Error, Program, file};

/// Writes pictures of one size as a video of 30 frames a second, of the kind that the name's extension says. A failure
/// leaves the old file.
pub fn write_video<E: From<Error>>(
    path: &Path,
    mut pictures: impl Iterator<Item = Result<RgbImage, E>>,
) -> Result<(), E> {
    let prepare = || {
        std::fs::create_dir_all(path.with_file_name(""))?;
        Ok(file::temporary_beside(path)?.into_temp_path())
    };
    let unfinished = prepare().map_err(Error::writing(path))?;
    // Players want even sides, and guess the colours unless told.
    let options = "-y -f image2pipe -c:v ppm -framerate 30 -i - -crf 16 -pix_fmt yuv420p -colorspace bt709 \
                   -vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709";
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
