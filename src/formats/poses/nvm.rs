//! VisualSFM's NVM. The largest of its models is read.

use glam::{DMat3, DQuat, DVec2, DVec3, dvec2};

use super::listing::{Entry, Listing, pose_from_axes};
use crate::formats::remarks::Alternative;
use crate::formats::text::Words;
use crate::formats::{Malformed, Remarks};
use crate::geometry::{Lens, Rigid};

pub(super) fn parse(text: &str) -> Result<Listing, Malformed> {
    let mut words = Words::of(text);
    let header = words.ahead();
    let mut fixed = None;
    let version = header.word("NVM_V3")?.to_uppercase();
    if !version.starts_with("NVM_V3") {
        return Err(header.error("this is not an NVM file: it must begin with NVM_V3"));
    }
    if header.word("").is_ok_and(|word| word.eq_ignore_ascii_case("FixedK")) {
        let [fx, cx, fy] = header.vector("the fixed lens")?.to_array();
        let cy = header.number("the fixed lens")?;
        fixed = Some(FixedLens { aspect: fy / fx, principal: dvec2(cx, cy) });
    }
    header.rest = "";
    let mut models = Vec::new();
    let mut unposed = Vec::new();
    // A count of 0 ends the models, and what follows it is of no use.
    while !words.ahead().rest.is_empty() {
        let count = words.ahead().parse("a count of cameras")?;
        if count == 0 {
            break;
        }
        let model = read_model(&mut words, count, version.ends_with("R9T"), fixed)?;
        // The photos that could not be posed come last, as a model with no points.
        if model.points.is_empty() && !models.is_empty() {
            unposed.extend(model.entries.into_iter().map(|entry| entry.name));
        } else {
            let name = format!("model {}", models.len() + 1);
            models.push(Alternative { name, photos: model.entries.len(), content: model });
        }
    }
    let mut remarks = Remarks::default();
    let largest = remarks.take_largest("models", models).unwrap_or_default();
    Ok(Listing { unposed, remarks, ..largest })
}

/// The part of the lens that all photos share.
#[derive(Clone, Copy)]
struct FixedLens {
    aspect: f64,
    principal: DVec2,
}

fn read_model(
    words: &mut Words,
    cameras: u32,
    has_matrices: bool,
    fixed: Option<FixedLens>,
) -> Result<Listing, Malformed> {
    let mut listing = Listing::default();
    for _ in 0..cameras {
        // The format forbids spaces in names, but writers do not.
        let line = words.ahead();
        let numbers = if has_matrices { 15 } else { 10 };
        let name = (0..numbers)
            .try_fold(line.rest, |rest, _| Some(rest.rsplit_once(char::is_whitespace)?.0.trim_end()));
        let name = name.ok_or_else(|| {
            line.error(format_args!("expected a name and {numbers} numbers; the file may be cut off"))
        })?;
        line.rest = line.rest[name.len()..].trim_start();
        let line = *line;
        let [focal] = words.numbers("a focal length")?;
        let pose = if has_matrices {
            let axes = DMat3::from_cols_array(&words.numbers("a rotation")?);
            pose_from_axes(axes, axes * -DVec3::from(words.numbers("a translation")?))
        } else {
            let [w, x, y, z] = words.numbers("a quaternion")?;
            Rigid::checked(DQuat::from_xyzw(x, y, z, w).conjugate(), words.numbers("a centre")?.into())
                .ok_or("the quaternion is zero")
        };
        let [radial, _] = words.numbers("the distortion")?;
        listing.entries.push(Entry::new(
            name.trim_matches('"'),
            pose.map_err(|cause| line.error(cause))?,
            None,
            move |size| {
                let FixedLens { aspect, principal } =
                    fixed.unwrap_or(FixedLens { aspect: 1.0, principal: size.as_dvec2() / 2.0 });
                let pinhole =
                    Lens { focal: dvec2(1.0, aspect) * focal, principal, ..Lens::pinhole(size, focal) }
                        .checked()?;
                if radial == 0.0 {
                    Ok(pinhole)
                } else {
                    pinhole.imitating(|normalized| distorted(normalized, radial))
                }
            },
        ));
    }
    let slots: Vec<_> = (0..listing.entries.len()).map(Some).collect();
    let points = words.ahead().parse("a count of points")?;
    listing.read_points(words, points, &slots, DVec2::ONE)?;
    Ok(listing)
}

/// The file's model runs backwards, from the measured point to the ideal one.
fn distorted(normalized: DVec2, radial: f64) -> DVec2 {
    let cubic = radial * normalized.length_squared();
    let factor =
        (0..12).fold(1.0, |s: f64, _| s - (s + cubic * s.powi(3) - 1.0) / (1.0 + 3.0 * cubic * s * s));
    if cubic > -0.14 { normalized * factor } else { DVec2::NAN }
}
