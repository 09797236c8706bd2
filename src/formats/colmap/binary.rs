use glam::{DQuat, DVec2};

use super::models::CameraModel;
use super::{Image, ListedLens};
use crate::formats::bytes::Bytes;
use crate::formats::{Malformed, Point};
use crate::geometry::Rigid;

type Item<T> = fn(&mut Bytes) -> Result<T, Malformed>;

fn list<T>(bytes: &mut Bytes, least_size: usize, item: Item<T>) -> Result<Vec<T>, Malformed> {
    let count = bytes.u64()?;
    bytes.items(count, least_size, item)
}

fn whole_file<T>(file: &[u8], least_size: usize, item: Item<T>) -> Result<Vec<T>, Malformed> {
    let mut bytes = Bytes::little_endian(file);
    let items = list(&mut bytes, least_size, item)?;
    bytes.finish().map(|()| items)
}

pub(super) fn cameras(file: &[u8]) -> Result<Vec<ListedLens>, Malformed> {
    whole_file(file, 40, |bytes| {
        let id = bytes.u32()?;
        let model = CameraModel::with_id(bytes.i32()?).map_err(|cause| bytes.error(cause))?;
        let size = [bytes.u64()?, bytes.u64()?];
        let parameters = bytes.items(model.parameter_count() as u64, 8, Bytes::f64)?;
        Ok(ListedLens { id, lens: model.lens(size, &parameters).map_err(|cause| bytes.error(cause)) })
    })
}

pub(super) fn images(file: &[u8]) -> Result<Vec<Image>, Malformed> {
    whole_file(file, 73, |bytes| {
        let id = bytes.u32()?;
        let w = bytes.f64()?;
        let xyz = bytes.vector()?;
        let translation = bytes.vector()?;
        Ok(Image {
            id,
            camera_from_scene: Rigid::checked(DQuat::from_vec4(xyz.extend(w)), translation)
                .ok_or_else(|| bytes.error("the pose is zero or not finite"))?,
            camera_id: bytes.u32()?,
            name: bytes.nul_terminated()?,
            observations: list(bytes, 24, |bytes| {
                Ok((DVec2::new(bytes.f64()?, bytes.f64()?), bytes.u64()?))
            })?,
        })
    })
}

pub(super) fn points(file: &[u8]) -> Result<Vec<Point>, Malformed> {
    whole_file(file, 51, |bytes| {
        let id = bytes.u64()?;
        let position = bytes.vector()?;
        if !position.is_finite() {
            return Err(bytes.error("a point is not finite"));
        }
        let colour = [bytes.u8()?, bytes.u8()?, bytes.u8()?];
        let _error = bytes.f64()?;
        let _track = list(bytes, 8, |bytes| bytes.u64().map(drop))?;
        Ok(Point { id, position, colour })
    })
}
