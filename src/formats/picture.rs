//! Writing pictures.

use std::io::{self, Cursor};
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::{
    EncodableLayout, ImageBuffer, ImageEncoder, ImageFormat, PixelWithColorType, RgbImage, RgbaImage,
};

use super::{Error, file};

const JPEG_QUALITY: u8 = 95;

/// Writes a PNG, JPEG, TIFF, BMP or WebP file atomically, making its folder if need be.
pub fn write_picture(path: &Path, picture: &RgbImage) -> Result<(), Error> {
    write_pixels(path, picture, None)
}

/// Writes a picture with alpha atomically. A JPEG cannot have that.
pub fn write_clear_picture(path: &Path, picture: &RgbaImage) -> Result<(), Error> {
    write_pixels(path, picture, None)
}

/// Only a JPEG keeps the EXIF data.
pub(crate) fn write_pixels<P: PixelWithColorType>(
    path: &Path,
    picture: &ImageBuffer<P, Vec<P::Subpixel>>,
    exif: Option<&[u8]>,
) -> Result<(), Error>
where
    [P::Subpixel]: EncodableLayout,
{
    let format = ImageFormat::from_path(path).ok().filter(ImageFormat::writing_enabled);
    let format = format.ok_or_else(|| {
        Error::content(path, "a picture's name must end in .png, .jpg, .tif, .bmp or .webp")
    })?;
    file::replace(path, |out| {
        let mut bytes = Cursor::new(Vec::new());
        let encoded = match format {
            ImageFormat::Jpeg => {
                let mut encoder = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
                exif.map_or(Ok(()), |exif| encoder.set_exif_metadata(exif.into()))
                    .map_err(io::Error::other)?;
                picture.write_with_encoder(encoder)
            }
            _ => picture.write_to(&mut bytes, format),
        };
        encoded.map_err(io::Error::other).and_then(|()| out.write_all(bytes.get_ref()))
    })
}
