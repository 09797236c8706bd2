//! The `rigs` and `frames` files of newer models. COLMAP takes its poses from these, and repeats them in `images`.

use std::collections::HashMap;

use glam::{DQuat, DVec3};

use super::PathOf;
use crate::formats::bytes::Bytes;
use crate::formats::text::{Words, decode};
use crate::formats::{Error, Malformed, file};
use crate::geometry::Rigid;

/// The two encodings have the same fields in the same order.
enum Source<'a> {
    Binary(Bytes<'a>),
    Text(Words<'a>),
}

impl Source<'_> {
    fn has_more(&mut self) -> bool {
        match self {
            Self::Binary(bytes) => bytes.left() > 0,
            Self::Text(words) => !words.ahead().rest.is_empty(),
        }
    }

    /// Of so many bytes in a binary file.
    fn whole(&mut self, size: usize) -> Result<u32, Malformed> {
        match self {
            Self::Binary(bytes) => {
                Ok(bytes.take(size)?.iter().take(4).rfold(0, |sum, &byte| sum << 8 | u32::from(byte)))
            }
            Self::Text(words) => words.ahead().parse("a whole number"),
        }
    }

    /// Its id, if it is a camera.
    fn sensor(&mut self) -> Result<Option<u32>, Malformed> {
        let is_camera = match self {
            Self::Binary(bytes) => bytes.i32()? == 0,
            Self::Text(words) => words.ahead().word("a sensor's type")?.eq_ignore_ascii_case("camera"),
        };
        Ok(Some(self.whole(4)?).filter(|_| is_camera))
    }

    fn pose(&mut self) -> Result<Rigid, Malformed> {
        let mut number = || match self {
            Self::Binary(bytes) => bytes.f64(),
            Self::Text(words) => words.ahead().number("a pose"),
        };
        let w = number()?;
        let rotation = DQuat::from_xyzw(number()?, number()?, number()?, w);
        Rigid::checked(rotation, DVec3::new(number()?, number()?, number()?))
            .ok_or(Malformed::new("a pose is zero"))
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Mount {
    rig: u32,
    camera: u32,
}

/// `camera_from_rig`, for the cameras that have one.
fn mounts(source: &mut Source) -> Result<HashMap<Mount, Rigid>, Malformed> {
    let mut mounts = HashMap::new();
    while source.has_more() {
        let rig = source.whole(4)?;
        for index in 0..source.whole(4)? {
            let camera = source.sensor()?;
            let pose = match index {
                0 => Some(Rigid::IDENTITY),
                _ => (source.whole(1)? != 0).then(|| source.pose()).transpose()?,
            };
            mounts.extend(camera.zip(pose).map(|(camera, pose)| (Mount { rig, camera }, pose)));
        }
    }
    Ok(mounts)
}

fn frames(source: &mut Source, mounts: &HashMap<Mount, Rigid>) -> Result<HashMap<u32, Rigid>, Malformed> {
    let mut poses = HashMap::new();
    while source.has_more() {
        let _frame = source.whole(4)?;
        let rig = source.whole(4)?;
        let rig_from_scene = source.pose()?;
        for _ in 0..source.whole(4)? {
            let camera_from_rig = source.sensor()?.and_then(|camera| mounts.get(&Mount { rig, camera }));
            let image = source.whole(8)?;
            poses.extend(camera_from_rig.map(|&camera_from_rig| (image, camera_from_rig * rig_from_scene)));
        }
    }
    Ok(poses)
}

fn read<T>(
    path_of: PathOf,
    stem: &str,
    is_binary: bool,
    parser: impl Fn(&mut Source) -> Result<T, Malformed>,
) -> Result<T, Error> {
    file::parse(&path_of(&format!("{stem}.{}", if is_binary { "bin" } else { "txt" })), |bytes| {
        if !is_binary {
            return parser(&mut Source::Text(Words::of(&decode(bytes))));
        }
        let mut bytes = Bytes::little_endian(bytes);
        let _count = bytes.u64()?;
        parser(&mut Source::Binary(bytes))
    })
}

/// `camera_from_scene`, by the ids of images.
pub(super) fn poses(path_of: PathOf, is_binary: bool) -> Result<HashMap<u32, Rigid>, Error> {
    let mounts = read(path_of, "rigs", is_binary, mounts)?;
    read(path_of, "frames", is_binary, |source| frames(source, &mounts))
}
