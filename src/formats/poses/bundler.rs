//! Bundler's `.out`, version 0.3, with the list that names its photos.

use std::path::Path;

use glam::{DMat3, DVec3, dvec2};

use super::listing::{Entry, Listing, pose_from_axes};
use crate::formats::text::{Words, records};
use crate::formats::{Error, Malformed, file};
use crate::geometry::{Distortion, Lens};

pub(super) fn read(path: &Path) -> Result<Listing, Error> {
    let own = path.with_extension("");
    let usual = [
        own.with_extension("list.txt"),
        path.with_extension("list.txt"),
        path.with_extension("lst"),
        path.with_file_name("list.txt"),
        path.with_file_name("../list.txt"),
    ];
    // RealityCapture lets the user name its list.
    let beside = file::listed(&file::folder_of(path))?;
    let others = beside.into_iter().filter(|other| {
        file::extension(other) == "lst" || file::own_name(other).to_lowercase().ends_with("list.txt")
    });
    let mut lists: Vec<_> = usual.into_iter().filter(|list| list.is_file()).chain(others).collect();
    let mut seen = std::collections::HashSet::new();
    lists.retain(|list| seen.insert(dunce::canonicalize(list).ok()));
    let missing =
        || Error::content(path, "its photos' names are missing; put list.txt or a .lst file beside it");
    let list = lists.first().ok_or_else(missing)?;
    let names = file::parse_text(list, |text| Ok(text.to_owned()))?;
    let mut listing = file::parse_text(path, |text| parse(text, &names))?;
    if let Some(other) = lists.get(1) {
        listing.remarks.note(format!(
            "took the photos' names from {}, and not {}",
            list.display(),
            other.display()
        ));
    }
    Ok(listing)
}

/// Bundler's own lists may have a 0 and a focal length after each name.
fn name_in(line: &str) -> &str {
    line.rsplit_once(" 0 ")
        .filter(|(_, focal)| focal.trim().parse::<f64>().is_ok())
        .map_or(line, |(name, _)| name.trim_end())
}

pub(super) fn parse(text: &str, list: &str) -> Result<Listing, Malformed> {
    let names: Vec<&str> = records(list).map(|line| name_in(line.rest)).collect();
    let mut words = Words::of(text);
    let mut listing = Listing::default();
    let mut slots = Vec::new();
    let cameras: usize = words.ahead().parse("a count of cameras")?;
    let points = words.ahead().parse("a count of points")?;
    if cameras != names.len() {
        return Err(Malformed(format!("it has {cameras} cameras, but its list has {} names", names.len())));
    }
    for name in names {
        let [focal, k1, k2] = words.numbers("a lens")?;
        let scene_from_camera = DMat3::from_cols_array(&words.numbers("a rotation")?);
        let translation = DVec3::from(words.numbers("a translation")?);
        slots.push((focal != 0.0).then_some(listing.entries.len()));
        if focal == 0.0 {
            listing.unposed.push(name.into());
            continue;
        }
        let axes = scene_from_camera * DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0));
        let pose = pose_from_axes(axes, scene_from_camera * -translation)
            .map_err(|cause| words.ahead().error(cause))?;
        let distortion = Distortion::brown([k1, k2, 0.0], [0.0; 2]);
        listing.entries.push(Entry::new(name, pose, None, move |size| {
            Ok(Lens { distortion, ..Lens::pinhole(size, focal) })
        }));
    }
    listing.read_points(&mut words, points, &slots, dvec2(1.0, -1.0))?;
    Ok(listing)
}
