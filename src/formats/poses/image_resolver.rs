//! Finding the photos that a pose file names. They have often been moved since, or were named on another system.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use glam::UVec2;

use crate::formats::photo_folder::{photos_below, photos_in, preference};
use crate::formats::{Remarks, file, some_of};

const USUAL: [&str; 7] = ["images", "images_2", "images_4", "images_8", "input", "photos", "rgb"];

/// Where photos are usually kept, the likeliest first.
pub(super) fn folders_near(poses: &Path) -> Vec<PathBuf> {
    let absolute = file::resolved(poses);
    let within = |folder: &Path| {
        let inner = file::subfolders(folder);
        let named = |usual: &&str| {
            inner.iter().find(|inner| file::own_name(inner).eq_ignore_ascii_case(usual)).cloned()
        };
        USUAL.iter().filter_map(named).chain([folder.into()]).collect::<Vec<_>>()
    };
    absolute.ancestors().filter(|folder| folder.is_dir()).take(4).flat_map(within).collect()
}

/// A photo as a pose file has it.
pub(super) struct Wanted<'a> {
    pub name: &'a str,
    pub size: Option<UVec2>,
}

/// The folder that has a pose file's photos.
pub(super) struct Found {
    pub folder: PathBuf,
    /// The name that each has there.
    pub names: Vec<Option<String>>,
    remarks: Remarks,
}

impl Found {
    fn count(&self) -> usize {
        self.names.iter().flatten().collect::<HashSet<_>>().len()
    }
}

/// Looks in the first of the folders that hold most of the photos.
pub(super) fn find_photos(wanted: &[Wanted], folders: &[PathBuf], remarks: &mut Remarks) -> Option<Found> {
    // A folder far above the poses may be a whole disk, and is not searched in depth.
    let is_for_photos =
        |folder: &Path| folders.len() == 1 || USUAL.contains(&file::own_name(folder).to_lowercase().as_str());
    let mut searches: Vec<Found> =
        folders.iter().map(|folder| search(folder, wanted, is_for_photos(folder))).collect();
    let most = searches.iter().map(Found::count).max().filter(|&most| most > 0)?;
    // A few missing photos are no reason to prefer a reduced copy of them all.
    searches.retain(|found| 4 * found.count() >= 3 * most);
    let mut found = searches.remove(0);
    let first_file = |found: &Found| found.names.iter().flatten().next().map(|name| found.folder.join(name));
    let rivals = searches.iter().filter(|other| first_file(other) != first_file(&found));
    let rivals: Vec<String> = rivals.map(|other| other.folder.display().to_string()).collect();
    if !rivals.is_empty() {
        remarks
            .note(format!("photos of the same names are also in {}; --images takes those", some_of(&rivals)));
    }
    remarks.append(std::mem::take(&mut found.remarks));
    Some(found)
}

fn search(folder: &Path, wanted: &[Wanted], looks_below: bool) -> Found {
    let mut resolver = ImageResolver { folder, listings: HashMap::new(), below: None, choices: vec![] };
    let mut find =
        |wanted: &Wanted| resolver.by_tail(wanted).or_else(|| resolver.in_any_subfolder(wanted, looks_below));
    let names = wanted.iter().map(&mut find).collect();
    let mut remarks = Remarks::default();
    if !resolver.choices.is_empty() {
        remarks.note(format!("took {}", some_of(&resolver.choices)));
    }
    Found { folder: folder.into(), names, remarks }
}

/// Photos by their stems in lower case.
type Listing = HashMap<String, Vec<String>>;

fn by_stem(names: Vec<String>) -> Listing {
    let mut listing = Listing::new();
    names
        .into_iter()
        .for_each(|name| listing.entry(file::stem(&name).to_lowercase()).or_default().push(name));
    listing
}

/// The photos that may be meant by a name, which may have lost its extension or have another.
fn candidates<'a>(listing: &'a Listing, own: &str) -> &'a [String] {
    let own = own.to_lowercase();
    listing.get(&own).or_else(|| listing.get(file::stem(&own))).map_or(&[], Vec::as_slice)
}

struct ImageResolver<'a> {
    folder: &'a Path,
    /// For each subfolder that has been looked into.
    listings: HashMap<String, Listing>,
    /// For all subfolders together.
    below: Option<Listing>,
    /// Each file that was taken in place of another.
    choices: Vec<String>,
}

impl ImageResolver<'_> {
    /// The longest tail of a path that leads to a photo, and never out of the folder.
    fn by_tail(&mut self, wanted: &Wanted) -> Option<String> {
        let parts: Vec<&str> = wanted.name.split('/').filter(|part| !["", "."].contains(part)).collect();
        let (own, folders) = parts.split_last()?;
        let is_plain =
            |part: &&str| Path::new(part).components().all(|part| matches!(part, Component::Normal(_)));
        let outermost = folders.iter().rposition(|part| !is_plain(part)).map_or(0, |last| last + 1);
        (outermost..=folders.len()).find_map(|first| {
            let subfolder: String = folders[first..].iter().map(|part| format!("{part}/")).collect();
            let folder = self.folder.join(&subfolder);
            if is_plain(own) && folder.join(own).is_file() {
                return Some(subfolder + own);
            }
            let listing =
                self.listings.entry(subfolder.clone()).or_insert_with(|| by_stem(photos_in(&folder)));
            let candidates = candidates(listing, own);
            if let Some(same) = candidates.iter().find(|name| name.to_lowercase() == own.to_lowercase()) {
                return Some(subfolder + same);
            }
            let has_other_size = |name: &str| {
                candidates.len() > 1
                    && image::image_dimensions(folder.join(name)).ok() != wanted.size.map(Into::into)
            };
            let best = candidates.iter().min_by_key(|name| (has_other_size(name), preference(name)))?;
            if let Some(other) = candidates.iter().find(|other| *other != best) {
                self.choices.push(format!("{best} and not {other}"));
            } else if file::stem(best).to_lowercase() != own.to_lowercase() {
                self.choices.push(format!("{best} for {own}"));
            }
            Some(subfolder + best)
        })
    }

    /// The one photo of its name, wherever that is.
    fn in_any_subfolder(&mut self, wanted: &Wanted, is_allowed: bool) -> Option<String> {
        let own = wanted.name.rsplit('/').next().filter(|_| is_allowed)?;
        match candidates(self.below.get_or_insert_with(|| by_stem(photos_below(self.folder))), own) {
            [only] => Some(only.clone()),
            _ => None,
        }
    }
}
