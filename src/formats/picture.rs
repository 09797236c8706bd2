use std::io::{self, Cursor};
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::{ImageFormat, RgbImage};

use super::{Error, file};

const JPEG_QUALITY: u8 = 95;

/// Writes a PNG, JPEG, TIFF or BMP file atomically, making its folder if need be.
pub fn write_picture(path: &Path, picture: &RgbImage) -> Result<(), Error> {
    let format = ImageFormat::from_path(path).ok().filter(ImageFormat::writing_enabled);
    let format = format
        .ok_or_else(|| Error::content(path, "a picture's name must end in .png, .jpg, .tif or .bmp"))?;
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(Error::writing(path))?;
    file::replace(path, |out| {
        let mut bytes = Cursor::new(Vec::new());
        let encoded = match format {
            ImageFormat::Jpeg => {
                picture.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))
            }
            _ => picture.write_to(&mut bytes, format),
        };
        encoded.map_err(io::Error::other).and_then(|()| out.write_all(bytes.get_ref()))
    })
}
