//! `views.toml` and the folder `masks`: which photos, and which parts of them, are used.

use std::io::{self, Cursor, Write};
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::folder::Entry;
use super::intake::{Intake, find_masks};
use super::{Error, Folder, ProjectWriter};
use crate::capture::{Capture, Masks, decode_photo};
use crate::formats::masks::PhotoEdits;
use crate::formats::{self, Remarks, View, file};
use crate::geometry::Distortion;
use crate::progress::{Progress, steps};
use crate::proxy::Colour;

pub(super) const VIEWS: &str = "views.toml";

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ViewsFile {
    pub background: Colour,
    pub cut_out: bool,
    #[serde(skip_serializing_if = "PhotoEdits::is_empty")]
    pub photos: PhotoEdits,
}

impl Default for ViewsFile {
    fn default() -> Self {
        Self { background: Colour(Capture::WHITE), cut_out: false, photos: PhotoEdits::new() }
    }
}

impl ViewsFile {
    pub fn of(capture: &Capture) -> Self {
        Self {
            background: Colour(capture.background),
            cut_out: capture.has_cut_outs(),
            photos: capture.masks.edits.clone(),
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(toml::to_string(self).map_err(io::Error::other)?.as_bytes())
    }
}

/// Gives a capture what its folder says of its photos.
pub(super) fn read(folder: &Folder, capture: &mut Capture) -> Result<(), formats::Error> {
    let path = folder.locate(VIEWS);
    let stored: ViewsFile = if path.exists() { file::parse_toml(&path)? } else { ViewsFile::default() };
    capture.background = stored.background.0;
    capture.masks = Masks {
        edits: stored.photos,
        are_cut_outs: stored.cut_out,
        ..mask_files(folder.path(), &capture.views)
    };
    Ok(())
}

fn mask_files(project: &Path, views: &[View]) -> Masks {
    let listed =
        |view: &View| Some((view.name.clone(), Masks::path(project, &view.name).metadata().ok()?.len()));
    Masks { files: views.iter().filter_map(listed).collect(), ..Masks::default() }
}

/// Finds the masks that have been stored in a project, and what kind they are.
pub(super) fn survey_masks(
    project: &Path,
    views: &[View],
    remarks: &mut Remarks,
) -> Result<Masks, formats::Error> {
    let masks = mask_files(project, views);
    let outlines_an_object = |view: &View| -> Result<bool, formats::Error> {
        let mask = decode_photo(&Masks::path(project, &view.name))?.into_luma8();
        let is_on_border =
            |x: u32, y: u32| x == 0 || y == 0 || x + 1 == mask.width() || y + 1 == mask.height();
        let masked = || mask.enumerate_pixels().filter(|(.., level)| level[0] < 128);
        let area = masked().count() as f64 / mask.len() as f64;
        let border = masked().filter(|&(x, y, _)| is_on_border(x, y)).count() as f64
            / f64::from(2 * (mask.width() + mask.height()));
        // A fisheye's circle of light has a masked border too.
        Ok(area > 0.35 && border > 0.7 && !matches!(view.camera.lens.distortion, Distortion::Fisheye { .. }))
    };
    let masked = views.par_iter().filter(|view| masks.files.contains_key(&view.name));
    let verdicts = masked.map(outlines_an_object).collect::<Result<Vec<bool>, _>>()?;
    let are_cut_outs =
        verdicts.len() == views.len() && 2 * verdicts.iter().filter(|&&is| is).count() > views.len();
    if are_cut_outs {
        remarks.note(
            "the masks outline an object, so all around it is background; \
             `vergence views --cut-out false` lets other photos fill that in",
        );
    }
    Ok(Masks { are_cut_outs, ..masks })
}

impl ProjectWriter {
    /// Switches some views' photos off, and others on. That is one undo step.
    pub fn switch_photos(&mut self, off: &[usize], on: &[usize]) -> Result<(), Error> {
        let capture = &self.capture;
        let is_on = |view: &usize| on.contains(view) || capture.is_on(*view) && !off.contains(view);
        if capture.has_photos() && !(0..capture.views.len()).any(|view| is_on(&view)) {
            return Err(Error::Refused("at least one photo must stay on".into()));
        }
        let wanted: Vec<(String, bool)> = capture
            .views
            .iter()
            .enumerate()
            .map(|(index, view)| (view.name.clone(), is_on(&index)))
            .collect();
        self.edit(|proxy| {
            wanted.iter().for_each(|(name, is_on)| proxy.edit_photo(name, |edit| edit.off = !is_on))
        })
    }

    /// Takes masks from a folder, in place of those that their photos had. What was painted stays.
    pub fn set_masks(&mut self, folder: &Path, progress: Progress) -> Result<Remarks, Error> {
        self.needs_whole_photos()?;
        let mut remarks = Remarks::default();
        let names: Vec<String> = self.capture.views.iter().map(|view| view.name.clone()).collect();
        let photos = &self.capture.photo_folder;
        let found = find_masks(&names, photos, Some(folder), Default::default(), &mut remarks)?;
        let step = steps(progress, "Reading masks", found.len());
        let encode = |(name, path): (&String, &std::path::PathBuf)| -> Result<_, formats::Error> {
            let refused = |cause: String| formats::Error::content(path, cause);
            let mask =
                Intake::read(&photos.join(name), false).map_err(refused)?.mask_from(path).map_err(refused)?;
            let mut bytes = Cursor::new(Vec::new());
            mask.write_to(&mut bytes, image::ImageFormat::Png).map_err(|error| refused(error.to_string()))?;
            step();
            Ok((format!("masks/{name}.png"), bytes.into_inner()))
        };
        let files = found.par_iter().map(encode).collect::<Result<Vec<_>, _>>()?;
        let fills: Vec<_> =
            files.iter().map(|(_, bytes)| |out: &mut dyn Write| out.write_all(bytes)).collect();
        let entries: Vec<Entry> =
            files.iter().zip(&fills).map(|((name, _), fill)| (name.as_str(), fill as _)).collect();
        self.folder.write(&entries)?;
        let masks = survey_masks(self.folder.path(), &self.capture.views, &mut remarks)?;
        self.change_views(|capture| {
            capture.masks = Masks { edits: std::mem::take(&mut capture.masks.edits), ..masks }
        })?;
        Ok(remarks)
    }

    /// Sets the colour that shows where every photo is masked.
    pub fn set_background(&mut self, colour: Colour) -> Result<(), Error> {
        self.needs_whole_photos()?;
        self.change_views(|capture| capture.background = colour.0)
    }

    /// Says whether the masks outline an object, or hide things that are in the way.
    pub fn set_cut_out(&mut self, are_cut_outs: bool) -> Result<(), Error> {
        self.change_views(|capture| capture.masks.are_cut_outs = are_cut_outs)
    }

    fn needs_whole_photos(&self) -> Result<(), Error> {
        if self.is_packed() { Err(crate::lumigraph::Error::Packed.into()) } else { Ok(()) }
    }

    fn change_views(&mut self, change: impl FnOnce(&mut Capture)) -> Result<(), Error> {
        let mut capture = self.capture.clone();
        change(&mut capture);
        self.folder.write(&[(VIEWS, &|out| ViewsFile::of(&capture).write(out))])?;
        self.project.capture = capture;
        Ok(())
    }
}
