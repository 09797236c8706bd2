use std::io::{self, Write};

use glam::{DQuat, DVec2, DVec3};

use super::models::{CameraModel, describe};
use super::{Image, ListedLens};
use crate::formats::text::{Fields, records};
use crate::formats::{Malformed, Point, View};
use crate::geometry::{Lens, Rigid};

pub(super) fn cameras(text: &str) -> Result<Vec<ListedLens>, Malformed> {
    let lens = |mut fields: Fields| {
        let model =
            CameraModel::named(fields.word("the camera model")?).map_err(|cause| fields.error(cause))?;
        let size = [fields.parse("a width")?, fields.parse("a height")?];
        let mut parameters = Vec::new();
        while !fields.rest.is_empty() && !fields.rest.starts_with('#') {
            parameters.push(fields.number("a lens parameter")?);
        }
        model.lens(size, &parameters).map_err(|cause| fields.error(cause))
    };
    let camera = |mut fields: Fields| Ok(ListedLens { id: fields.parse("a camera id")?, lens: lens(fields) });
    records(text).map(camera).collect()
}

pub(super) fn images(text: &str) -> Result<Vec<Image>, Malformed> {
    // An image's second line may be empty, and editors add and drop empty lines. So the two kinds are told
    // apart by content: the first ends in a name, the second is triples of numbers.
    let is_observations = |fields: &Fields| {
        let mut tail = fields.rest.split_whitespace();
        tail.clone().count() != 10 && tail.next_back().is_some_and(|last| last.parse::<f64>().is_ok())
    };
    let mut lines = records(text).peekable();
    let mut images = Vec::new();
    while let Some(mut fields) = lines.next() {
        let id = fields.parse("an image id")?;
        let w = fields.number("a quaternion")?;
        let xyz = fields.vector("a quaternion")?;
        let camera_from_scene =
            Rigid::checked(DQuat::from_vec4(xyz.extend(w)), fields.vector("a translation")?)
                .ok_or_else(|| fields.error("the quaternion is zero"))?;
        let camera_id = fields.parse("a camera id")?;
        let name = fields.rest.to_owned();
        fields.word("the photo's name")?;
        let mut observations = Vec::new();
        if let Some(mut fields) = lines.next_if(is_observations) {
            while !fields.rest.is_empty() {
                // A keypoint with no point is of no use, so its place is not judged.
                let mut place = fields;
                fields.word("a keypoint's x").and(fields.word("a keypoint's y"))?;
                if let Ok(id) = u64::try_from(fields.parse::<i128>("a point id")?) {
                    observations.push((
                        DVec2::new(place.number("a keypoint's x")?, place.number("a keypoint's y")?),
                        id,
                    ));
                }
            }
        }
        images.push(Image { id, name, camera_id, camera_from_scene, observations });
    }
    Ok(images)
}

pub(super) fn points(text: &str) -> Result<Vec<Point>, Malformed> {
    let point = |mut fields: Fields| {
        let id = fields.parse("a point id")?;
        let position = fields.vector("a coordinate")?;
        let mut channel = || fields.number("a colour from 0 to 255").map(|level| level as u8);
        Ok(Point { id, position, colour: [channel()?, channel()?, channel()?] })
    };
    records(text).map(point).collect()
}

/// The distinct lenses, and each view's index among them.
fn distinct_lenses(views: &[View]) -> (Vec<Lens>, Vec<usize>) {
    let mut lenses = Vec::new();
    let index = |view: &View| {
        lenses.iter().position(|lens| *lens == view.camera.lens).unwrap_or_else(|| {
            lenses.push(view.camera.lens);
            lenses.len() - 1
        })
    };
    let indices = views.iter().map(index).collect();
    (lenses, indices)
}

pub(crate) fn write_cameras(out: &mut dyn Write, views: &[View]) -> io::Result<()> {
    writeln!(out, "# CAMERA_ID MODEL WIDTH HEIGHT PARAMS[]")?;
    for (id, lens) in (1..).zip(distinct_lenses(views).0) {
        let (model, parameters) = describe(&lens);
        write!(out, "{id} {model} {} {}", lens.size.x, lens.size.y)?;
        parameters.iter().try_for_each(|parameter| write!(out, " {parameter}"))?;
        writeln!(out)?;
    }
    Ok(())
}

pub(crate) fn write_images(out: &mut dyn Write, views: &[View], points: &[Point]) -> io::Result<()> {
    writeln!(out, "# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME\n# POINTS2D[] as (X Y POINT3D_ID)")?;
    for ((id, view), lens) in (1..).zip(views).zip(distinct_lenses(views).1) {
        let Rigid { rotation: q, translation: t } = view.camera.scene_from_camera.inverse();
        writeln!(
            out,
            "{id} {} {} {} {} {} {} {} {} {}",
            q.w,
            q.x,
            q.y,
            q.z,
            t.x,
            t.y,
            t.z,
            lens + 1,
            view.name
        )?;
        for (i, seen) in view.observations.iter().enumerate() {
            // Detectors give keypoints in single precision; more digits would only double the file.
            let pixel = seen.pixel.as_vec2();
            write!(
                out,
                "{}{} {} {}",
                if i == 0 { "" } else { " " },
                pixel.x,
                pixel.y,
                points[seen.point as usize].id
            )?;
        }
        writeln!(out)?;
    }
    Ok(())
}

pub(crate) fn write_points(out: &mut dyn Write, views: &[View], points: &[Point]) -> io::Result<()> {
    let mut tracks = vec![Vec::new(); points.len()];
    for (id, view) in (1..).zip(views) {
        for (index, seen) in view.observations.iter().enumerate() {
            let projected = view.camera.project(points[seen.point as usize].position);
            tracks[seen.point as usize].push((id, index, projected.map_or(0.0, |p| p.distance(seen.pixel))));
        }
    }
    writeln!(out, "# POINT3D_ID X Y Z R G B ERROR TRACK[] as (IMAGE_ID POINT2D_IDX)")?;
    for (point, track) in points.iter().zip(tracks) {
        let Point { id, position: DVec3 { x, y, z }, colour: [r, g, b] } = point;
        let error = track.iter().map(|(.., error)| error).sum::<f64>() / track.len().max(1) as f64;
        write!(out, "{id} {x} {y} {z} {r} {g} {b} {error:.3}")?;
        track.iter().try_for_each(|(image, index, _)| write!(out, " {image} {index}"))?;
        writeln!(out)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_observation_lines_and_odd_names_survive_any_line_end() {
        let clean =
            "1 1 0 0 0 0 0 0 1 été 1.jpg\n\n2 1 0 0 0 1 0 0 1 007\n1 2 -1 3 4 5\n3 1 0 0 0 2 0 0 1 c.jpg\n\n";
        for text in [
            clean.into(),
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace("\n\n", "\n"),
        ] {
            let read: Vec<_> = images(&text).unwrap().into_iter().map(|i| (i.name, i.observations)).collect();
            let seen = vec![(DVec2::new(3.0, 4.0), 5)];
            assert_eq!(
                read,
                [("été 1.jpg".into(), vec![]), ("007".into(), seen), ("c.jpg".to_owned(), vec![])]
            );
        }
    }
}
