//! What a pose file says before its photos are found. Several formats leave the photos to tell their own size.

use std::collections::HashMap;
use std::path::PathBuf;

use glam::{DMat3, DVec2, DVec3, UVec2};

use super::Posed;
use super::image_resolver::{Wanted, find_photos};
use crate::formats::text::Words;
use crate::formats::{Malformed, Observation, Point, Reconstruction, Remarks, View};
use crate::geometry::{Camera, Lens, Rigid, median, nearest_rotation};

pub(super) struct Entry {
    pub name: String,
    pub scene_from_camera: Rigid,
    pub size: Option<UVec2>,
    pub lens: Box<dyn Fn(UVec2) -> Result<Lens, String>>,
    pub observations: Vec<Observation>,
    pub mask: Option<PathBuf>,
}

impl Entry {
    pub fn new(
        name: &str,
        scene_from_camera: Rigid,
        size: Option<UVec2>,
        lens: impl Fn(UVec2) -> Result<Lens, String> + 'static,
    ) -> Self {
        Self {
            name: name.replace('\\', "/"),
            scene_from_camera,
            size,
            lens: Box::new(lens),
            observations: vec![],
            mask: None,
        }
    }
}

#[derive(Default)]
pub(super) struct Listing {
    pub entries: Vec<Entry>,
    pub unposed: Vec<String>,
    pub points: Vec<Point>,
    pub remarks: Remarks,
}

/// The pose of a camera with these axes, which may be scaled, but not mirrored or sheared.
pub(super) fn pose_from_axes(axes: DMat3, centre: DVec3) -> Result<Rigid, &'static str> {
    let unit = axes / axes.determinant().abs().cbrt();
    let rotation =
        nearest_rotation(unit).filter(|&rotation| DMat3::from_quat(rotation).abs_diff_eq(unit, 0.02));
    rotation
        .and_then(|rotation| Rigid::checked(rotation, centre))
        .ok_or("the pose is no rotation: it is mirrored, sheared or zero")
}

impl From<Reconstruction> for Listing {
    fn from(model: Reconstruction) -> Self {
        let entry = |View { name, camera, observations }| Entry {
            observations,
            ..Entry::new(&name, camera.scene_from_camera, Some(camera.lens.size), move |_| Ok(camera.lens))
        };
        Self {
            entries: model.views.into_iter().map(entry).collect(),
            points: model.points,
            ..Self::default()
        }
    }
}

impl Listing {
    /// Points as Bundler and NVM list them. `slots` has the entry, if any, of each of the file's cameras.
    pub fn read_points(
        &mut self,
        words: &mut Words,
        count: u32,
        slots: &[Option<usize>],
        axes: DVec2,
    ) -> Result<(), Malformed> {
        for point in 0..count {
            let position = words.numbers("a coordinate")?.into();
            let colour = words.numbers("a colour")?.map(|level| level as u8);
            self.points.push(Point { id: point.into(), position, colour });
            for _ in 0..words.ahead().parse::<u32>("a count of observations")? {
                let camera: usize = words.ahead().parse("a camera's number")?;
                let slot = slots
                    .get(camera)
                    .ok_or_else(|| words.ahead().error(format_args!("there is no camera {camera}")))?;
                let [_feature, x, y] = words.numbers("an observation")?;
                slot.iter().for_each(|&entry| {
                    self.entries[entry]
                        .observations
                        .push(Observation { point, pixel: DVec2::new(x, y) * axes })
                });
            }
        }
        Ok(())
    }

    pub fn resolve(mut self, folders: &[PathBuf], assumed: Option<UVec2>) -> Result<Posed, String> {
        let wanted: Vec<Wanted> =
            self.entries.iter().map(|entry| Wanted { name: &entry.name, size: entry.size }).collect();
        let found = find_photos(&wanted, folders, &mut self.remarks);
        let (photo_folder, found) = found.map(|found| (found.folder, found.names)).unzip();
        let mut found = found.into_iter().flatten();
        let mut views = Vec::new();
        let mut sizeless = Vec::new();
        let mut masks = HashMap::new();
        for Entry { name, scene_from_camera, size, lens, mut observations, mask } in self.entries {
            let name = found.next().flatten().unwrap_or(name);
            masks.extend(mask.map(|mask| (name.clone(), mask)));
            let measured =
                || image::image_dimensions(photo_folder.as_ref()?.join(&name)).ok().map(UVec2::from);
            let Some(its_size) = size.or_else(measured).or(assumed) else {
                sizeless.push((name, "the photo is missing or damaged".into()));
                continue;
            };
            let lens = lens(its_size).and_then(Lens::checked).map_err(|cause| format!("{name}: {cause}"))?;
            let camera = Camera { lens, scene_from_camera };
            if size.is_none() {
                measure_from_corner(&mut observations, &camera, &self.points)
                    .map_err(|cause| format!("{name}: {cause}"))?;
            }
            views.push(View { name, camera, observations });
        }
        if let (true, Some((name, _))) = (views.is_empty(), sizeless.first()) {
            return Err(format!(
                "it gives no sizes, and its photos, such as {name}, were not found; name their folder with --images"
            ));
        }
        let left_out =
            self.unposed.into_iter().map(|name| (name, "it was not posed".into())).chain(sizeless).collect();
        let model = Reconstruction::new(views, self.points)?;
        Ok(Posed { model, photo_folder, masks, left_out, remarks: self.remarks })
    }
}

/// Programs disagree on whether observations count from the picture's middle or its corner. The points tell.
fn measure_from_corner(
    observations: &mut [Observation],
    camera: &Camera,
    points: &[Point],
) -> Result<(), &'static str> {
    let size = camera.lens.size.as_dvec2();
    let residual = |origin: DVec2| {
        let residuals = observations.iter().filter_map(|seen| {
            Some(camera.project(points[seen.point as usize].position)?.distance(seen.pixel + origin))
        });
        median(residuals).unwrap_or(0.0)
    };
    let origin = if residual(DVec2::ZERO) < residual(size / 2.0) { DVec2::ZERO } else { size / 2.0 };
    let outside = observations
        .iter()
        .filter(|seen| ((seen.pixel + origin) / size - 0.5).abs().max_element() > 0.55)
        .count();
    if residual(origin) > 0.05 * size.max_element() || 5 * outside > observations.len() {
        return Err("its points do not fit a photo of this size; this format needs the photos at the size \
             at which they were posed");
    }
    observations.iter_mut().for_each(|seen| seen.pixel += origin);
    Ok(())
}
