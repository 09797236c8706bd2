//! LLFF's `poses_bounds.npy`. It has no names: its rows go with a folder's photos, in plain order.

use std::path::PathBuf;

use glam::{DMat3, DVec3, dvec2};

use super::listing::{Entry, Listing, pose_from_axes};
use crate::formats::Malformed;
use crate::formats::bytes::Bytes;
use crate::formats::photo_folder::photos_in;
use crate::geometry::Lens;

const COLUMNS: usize = 17;

/// The rows of a NumPy array.
fn rows(file: &[u8]) -> Result<Vec<[f64; COLUMNS]>, Malformed> {
    let mut bytes = Bytes::little_endian(file);
    let length = match bytes.take(8)? {
        [0x93, b'N', b'U', b'M', b'P', b'Y', 1, _] => bytes.u16()?.into(),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => bytes.u32()?,
        _ => return Err(Malformed::new("this is not a NumPy file")),
    };
    let header = String::from_utf8_lossy(bytes.take(length as usize)?).replace(' ', "");
    let shape =
        header.split_once("'shape':(").and_then(|(_, rest)| rest.split_once(",17)")?.0.parse::<u32>().ok());
    let count =
        shape.ok_or_else(|| Malformed::new("this is not LLFF's array, whose rows have 17 numbers"))? as usize;
    let values = match (header.contains("'<f8'"), header.contains("'<f4'")) {
        (true, _) => bytes.items((count * COLUMNS) as u64, 8, Bytes::f64)?,
        (_, true) => bytes.items((count * COLUMNS) as u64, 4, |bytes| bytes.f32().map(f64::from))?,
        _ => return Err(Malformed::new("its numbers are not little-endian floats")),
    };
    let (down, across) = if header.contains("'fortran_order':True") { (1, count) } else { (COLUMNS, 1) };
    Ok((0..count).map(|row| std::array::from_fn(|column| values[row * down + column * across])).collect())
}

pub(super) fn parse(file: &[u8], folders: &[PathBuf]) -> Result<Listing, Malformed> {
    let rows = rows(file)?;
    let albums: Vec<_> = folders.iter().map(|folder| photos_in(folder)).collect();
    let has_own_folder = |&(folder, names): &(&PathBuf, &Vec<String>)| {
        !names.is_empty()
            && (folders.len() == 1
                || folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with("images")))
    };
    let names = match (
        albums.iter().find(|names| names.len() == rows.len()),
        folders.iter().zip(&albums).find(has_own_folder),
    ) {
        (Some(names), _) => names.clone(),
        (None, None) => (0..rows.len()).map(|row| format!("{row:04}")).collect(),
        (None, Some((folder, names))) => {
            return Err(Malformed(format!(
                "it has {} poses and no names, but {} has {} photos, so they cannot be paired",
                rows.len(),
                folder.display(),
                names.len()
            )));
        }
    };
    let entry = |(row, name): ([f64; COLUMNS], String)| {
        let [down, right, back, centre, optics] =
            std::array::from_fn(|column| DVec3::new(row[column], row[5 + column], row[10 + column]));
        let pose = pose_from_axes(DMat3::from_cols(right, down, -back), centre)
            .map_err(|cause| Malformed(format!("{name}: {cause}")))?;
        Ok(Entry::new(&name, pose, Some(dvec2(optics.y, optics.x).round().as_uvec2()), move |size| {
            Ok(Lens::pinhole(size, optics.z))
        }))
    };
    Ok(Listing {
        entries: rows.into_iter().zip(names).map(entry).collect::<Result<_, Malformed>>()?,
        ..Listing::default()
    })
}
