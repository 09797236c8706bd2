//! Finding out, before the work begins, whether its result could be written.

use std::path::Path;

use super::{Error, file};

/// Formats that a user may hope to get, separated by spaces.
const FORMATS: &str = "3ds 3mf abc avi bin blend bmp bvh c3d chan csv dae dng dxf e57 exr fbx gif glb gltf gz heic \
                       htm html jpeg jpg json las laz m4v mkv mov mp4 mts mxf npy npz nvm obj out pdf ply png sfm \
                       splat stl svg tar tif tiff toml trc tsv tum txt usd usda usdc usdz vsk webm webp wrl x3d \
                       xls xlsx xml xmp yaml yml zip";

/// What is to be written at a path.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Output<'a> {
    /// A file with one of these extensions.
    File(&'a [&'a str]),
    /// A file with one of these extensions, or with a name that suggests no other format.
    FileOfAnyName(&'a [&'a str]),
    /// A folder. The extensions are those of the files that could have been asked for instead.
    Folder(&'a [&'a str]),
}

impl Output<'_> {
    /// A still picture.
    pub const PICTURE: Self = Self::File(&["png", "jpg", "jpeg", "tif", "tiff", "bmp", "webp"]);

    /// Refuses a name that says another format, and a place that cannot be written. It leaves nothing behind.
    pub fn check(self, path: &Path) -> Result<(), Error> {
        let extension = file::extension(path);
        let is_format = FORMATS.split_whitespace().any(|format| format == extension);
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let refuse = |cause: String| Err(Error::content(path, cause));
        let folder = match self {
            Self::Folder(_) if path.is_file() => {
                return refuse("it is a file, and a folder is needed".into());
            }
            Self::Folder(others) if is_format && !is_folder => {
                let choices = if others.is_empty() {
                    "".into()
                } else {
                    format!(", or a file that ends in {}", either(others))
                };
                return refuse(format!("this cannot be written as .{extension}; name a folder{choices}"));
            }
            Self::Folder(_) => path.to_owned(),
            _ if is_folder => return refuse("it is a folder, and a file's name is needed".into()),
            Self::File(own) | Self::FileOfAnyName(own) => {
                if !own.contains(&extension.as_str()) && (is_format || matches!(self, Self::File(_))) {
                    return refuse(format!("the name must end in {}", either(own)));
                }
                path.with_file_name("")
            }
        };
        let folder = Path::new(".").join(folder);
        let nearest = folder.ancestors().find(|above| above.exists()).unwrap_or(&folder);
        tempfile::tempfile_in(nearest).map(drop).map_err(Error::writing(path))
    }
}

fn either(extensions: &[&str]) -> String {
    match extensions {
        [first @ .., last] if !first.is_empty() => format!(".{} or .{last}", first.join(", .")),
        _ => format!(".{}", extensions.concat()),
    }
}
