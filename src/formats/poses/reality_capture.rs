//! RealityCapture's, and RealityScan's, two exports: an XMP file beside each photo, and one CSV of camera parameters.
//!
//! Neither has the photos' sizes. Lengths in a picture are shares of its longer side, which counts as 36 mm.

use std::path::Path;

use glam::{DMat3, DVec2, DVec3, UVec2, dvec2};
use roxmltree::Document;

use super::listing::{Entry, Listing, pose_from_axes};
use super::photogrammetric_lens::PhotogrammetricLens;
use crate::formats::table::{Row, rows};
use crate::formats::text::Words;
use crate::formats::{Error, Malformed, file, xml};
use crate::geometry::{Distortion, Lens};

const NAMESPACE: &str = "capturingreality.com";

#[derive(Clone, Copy)]
struct Calibration {
    /// The focal length, in millimetres.
    focal: f64,
    aspect: f64,
    skew: f64,
    /// From the picture's middle.
    principal: DVec2,
    /// Four radial terms, and two tangential ones.
    terms: [f64; 6],
}

impl Calibration {
    fn lens(self, size: UVec2) -> Result<Lens, String> {
        let side = f64::from(size.max_element());
        let [k1, k2, k3, k4, t1, t2] = self.terms;
        let pinhole = Lens {
            size,
            focal: dvec2(1.0, self.aspect) * self.focal / 36.0 * side,
            principal: size.as_dvec2() / 2.0 + self.principal * side,
            distortion: Distortion::None,
        };
        let skew = self.skew * side;
        PhotogrammetricLens { pinhole, radial: [k1, k2, k3, k4], tangential: [t1, t2, 0.0, 0.0], skew }
            .to_lens()
    }
}

/// Photo editors leave XMP files too.
pub(super) fn is_its_xmp(path: &Path) -> bool {
    file::extension(path) == "xmp"
        && file::parse_text(path, |text| Ok(text.contains(NAMESPACE))).is_ok_and(|is| is)
}

/// Reads all that are in the folder of this one.
pub(super) fn read_xmp_files(one: &Path) -> Result<Listing, Error> {
    let mut listing = Listing::default();
    for path in file::listed(&file::folder_of(one))?.iter().filter(|path| is_its_xmp(path)) {
        let own = file::own_name(path);
        let name = file::stem(&own);
        match file::parse_text(path, |text| parse_xmp(text, name))? {
            Some(entry) => listing.entries.push(entry),
            None => listing.unposed.push(name.into()),
        }
    }
    Ok(listing)
}

/// Versions differ in which values are attributes and which are elements.
fn value<'a>(document: &'a Document, key: &str) -> Option<&'a str> {
    let is_key = |name: &str, namespace: Option<&str>| {
        name == key && namespace.is_some_and(|it| it.contains(NAMESPACE))
    };
    document.descendants().find_map(|node| {
        let attribute = node.attributes().find(|attribute| is_key(attribute.name(), attribute.namespace()));
        let text = node.text().filter(|_| is_key(node.tag_name().name(), node.tag_name().namespace()));
        attribute.map(|attribute| attribute.value()).or(text)
    })
}

fn numbers<const N: usize>(document: &Document, key: &str) -> Result<Option<[f64; N]>, Malformed> {
    let read =
        |text| Words::of(text).numbers("").map_err(|_| Malformed(format!("`{key}` must hold {N} numbers")));
    value(document, key).map(read).transpose()
}

/// Nothing for a photo with no pose.
pub(super) fn parse_xmp(text: &str, name: &str) -> Result<Option<Entry>, Malformed> {
    let document = &xml::parse(text)?;
    let Some((rows, centre)) = numbers(document, "Rotation")?.zip(numbers(document, "Position")?) else {
        return Ok(None);
    };
    let pose = pose_from_axes(DMat3::from_cols_array(&rows), centre.into()).map_err(Malformed::new)?;
    let number = |key: &str| numbers(document, key).map(|found| found.map(|[number]| number));
    let calibration = Calibration {
        focal: number("FocalLength35mm")?.ok_or(Malformed::new("it has no `FocalLength35mm`"))?,
        aspect: number("AspectRatio")?.unwrap_or(1.0),
        skew: number("Skew")?.unwrap_or(0.0),
        principal: dvec2(
            number("PrincipalPointU")?.unwrap_or(0.0),
            number("PrincipalPointV")?.unwrap_or(0.0),
        ),
        // The misspelling is the format's.
        terms: numbers(document, "DistortionCoeficients")?.unwrap_or_default(),
    };
    if value(document, "DistortionModel") == Some("division") && calibration.terms != [0.0; 6] {
        return Err(Malformed::new(
            "the division model is not supported; align with a Brown model, or export undistorted photos",
        ));
    }
    Ok(Some(Entry::new(name, pose, None, move |size| calibration.lens(size))))
}

fn is_header(row: &Row) -> bool {
    let has = |names: &[&str]| (0..row.width()).any(|column| row.is(column, names));
    has(&["#name", "name"]) && has(&["pitch"]) && has(&["roll"])
}

pub(super) fn is_its_csv(path: &Path) -> bool {
    const LARGEST: u64 = 16 << 20;
    let has_header = |text: &str| Ok(rows(text).iter().take(20).any(is_header));
    file::extension(path) == "csv"
        && path.metadata().is_ok_and(|about| about.len() < LARGEST)
        && file::parse_text(path, has_header).is_ok_and(|has| has)
}

pub(super) fn parse_csv(text: &str) -> Result<Listing, Malformed> {
    let rows = rows(text);
    let start = rows.iter().position(is_header).ok_or(Malformed::new(
        "this is not RealityCapture's Internal/External camera parameters: no row begins with #name,x,y,alt",
    ))?;
    let header = &rows[start];
    let column = |names: &str| {
        let names: Vec<&str> = names.split(' ').collect();
        let missing = || header.error(format_args!("there is no column `{}`", names[0]));
        (0..header.width()).find(|&column| header.is(column, &names)).ok_or_else(missing)
    };
    let entry = |row: &Row| {
        let needed = |names: &str| row.number(column(names)?);
        let optional = |names: &str| column(names).map_or(Ok(0.0), |column| row.number(column));
        let turns = DMat3::from_rotation_z(-needed("heading yaw")?.to_radians())
            * DMat3::from_rotation_x(needed("pitch")?.to_radians())
            * DMat3::from_rotation_y(needed("roll")?.to_radians());
        // With no turns, a camera looks straight down and has north at its top.
        let axes = turns * DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0));
        let centre = DVec3::new(needed("x")?, needed("y")?, needed("alt z")?);
        let pose = pose_from_axes(axes, centre).map_err(|cause| row.error(cause))?;
        let mut terms = [0.0; 6];
        for (term, name) in terms.iter_mut().zip(["k1", "k2", "k3", "k4", "t1", "t2"]) {
            *term = optional(name)?;
        }
        let principal = dvec2(optional("px px_norm")?, optional("py py_norm")?);
        let calibration =
            Calibration { focal: needed("f f_35mm")?, aspect: 1.0, skew: 0.0, principal, terms };
        Ok(Entry::new(row.cell(column("#name name")?), pose, None, move |size| calibration.lens(size)))
    };
    let data = rows[start + 1..].iter().filter(|row| !row.cell(0).starts_with('#'));
    Ok(Listing { entries: data.map(entry).collect::<Result<_, Malformed>>()?, ..Listing::default() })
}
