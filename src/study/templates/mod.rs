//! Making a study from a template: its file, and its stimuli.

mod figure_stimuli;
mod figures;
mod lumigraph;
mod plain;

use std::path::{Path, PathBuf};

use glam::UVec2;
use image::RgbImage;
pub(super) use lumigraph::DROPPED;

use super::Error;
use super::definition::{Block, STIMULI, Study};
use crate::formats::{self, Remarks, file, write_picture};
use crate::progress::Progress;
use crate::render::Stereo;

const CONSENT: &str = "You will look at pictures and answer a question about each. You may pause or stop at any \
                       time.\n\n\
                       Your answers and their timing are stored under a number, with nothing that says who you \
                       are.";

/// A kind of study. The first six repeat published ones, and the rest take any pictures or clips.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Template {
    /// Does the perceptual ranking of whole views beat clustering?
    DropViews,
    /// How much can each order of sub-views drop unnoticed?
    DropSubViews,
    /// Does a true shadow give a figure away?
    OddOneOut,
    /// Do shadows help to judge depth within a figure?
    DepthOrder,
    /// Which strength of copycat shadow seems to belong to its object?
    CopycatStrength,
    /// Under which lights does the copycat shadow win?
    LightDirection,
    /// Each stimulus is rated on a scale.
    Rating,
    /// The better of each two is chosen.
    Pairwise,
    /// Each is told from its reference.
    ForcedChoice,
    /// The least level that can be told from the reference is sought.
    Staircase,
}

impl Template {
    /// Every template, with its name on the command line.
    pub const NAMED: &[(&str, Self)] = &[
        ("drop-views", Self::DropViews),
        ("drop-sub-views", Self::DropSubViews),
        ("odd-one-out", Self::OddOneOut),
        ("depth-order", Self::DepthOrder),
        ("copycat-strength", Self::CopycatStrength),
        ("light-direction", Self::LightDirection),
        ("rating", Self::Rating),
        ("pairwise", Self::Pairwise),
        ("forced-choice", Self::ForcedChoice),
        ("staircase", Self::Staircase),
    ];
}

/// What the stimuli are made from, and how.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StimulusOptions {
    /// A project or, for a plain template, a folder of pictures and clips.
    pub from: Option<PathBuf>,
    /// Of one eye's picture, if not the template's own.
    pub size: Option<UVec2>,
    /// How the two eyes share a rendered picture.
    pub stereo: Stereo,
    /// At most so many figures or regions, if not as many as were published.
    pub scenes: Option<usize>,
    /// The frames of a rendered clip, if not 50.
    pub frames: Option<usize>,
    /// The study's seed, if not a random one.
    pub seed: Option<u32>,
}

/// What a new study has.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Created {
    /// The path of `study.toml`, which the researcher may edit.
    pub file: PathBuf,
    /// How many pictures and clips were made or copied.
    pub stimuli: usize,
    /// What was taken, and what was left.
    pub remarks: Remarks,
}

/// Renders and stores the stimuli of a template, and lays out its blocks.
struct StudyBuilder<'a> {
    options: &'a StimulusOptions,
    /// The study in the making.
    folder: &'a Path,
    seed: u32,
    remarks: Remarks,
    progress: Progress<'a>,
}

impl StudyBuilder<'_> {
    /// Stores a picture without loss, and returns its name as a stimulus.
    fn store(&self, name: &str, picture: &RgbImage) -> Result<String, Error> {
        let name = format!("{name}.png");
        write_picture(&self.folder.join(STIMULI).join(&name), picture)?;
        Ok(name)
    }

    /// Stores a clip as a folder of frames, and returns its name as a stimulus.
    fn store_clip(
        &self,
        name: &str,
        frames: impl Iterator<Item = Result<RgbImage, Error>>,
    ) -> Result<String, Error> {
        let mut bytes = 0;
        for (number, frame) in frames.enumerate() {
            let frame = frame?;
            bytes += frame.len() as u64;
            if bytes > super::stimulus::MOST_BYTES {
                return Err(Error::Refused(format!(
                    "{name} is larger than the limit of 256 MiB as pixels; crop or shorten it"
                )));
            }
            self.store(&format!("{name}/{number:04}"), &frame)?;
        }
        Ok(name.into())
    }

    fn blocks(&mut self, template: Template) -> Result<Vec<Block>, Error> {
        match template {
            Template::DropViews => Ok(vec![self.drop_views()?]),
            Template::DropSubViews => Ok(vec![self.drop_sub_views()?]),
            Template::OddOneOut => Ok(vec![self.odd_one_out()?]),
            Template::DepthOrder => self.depth_order(),
            Template::CopycatStrength => Ok(vec![self.copycat_strength()?]),
            Template::LightDirection => Ok(vec![self.light_direction()?]),
            plain => Ok(vec![self.plain(plain)?]),
        }
    }
}

/// Makes a study in a folder that is new or empty. A failure leaves nothing behind.
pub fn create(
    template: Template,
    destination: &Path,
    options: &StimulusOptions,
    progress: Progress,
) -> Result<Created, Error> {
    if destination.exists() && !destination.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Error::Refused(format!("{} exists already; name a new folder", destination.display())));
    }
    let is_within = |count: Option<usize>| count.is_none_or(|count| (1..=1000).contains(&count));
    if !is_within(options.scenes)
        || !is_within(options.frames)
        || options.size.is_some_and(|size| size.max_element() > 4096)
    {
        return Err(Error::Refused(
            "there are 1 to 1,000 scenes and frames, of at most 4,096 pixels a side".into(),
        ));
    }
    let parent = file::folder_of(destination);
    let draft = std::fs::create_dir_all(&parent)
        .and_then(|()| tempfile::Builder::new().prefix(".study-").tempdir_in(&parent));
    let draft = draft.map_err(formats::Error::writing(destination))?;
    let seed =
        options.seed.map_or_else(getrandom::u32, Ok).map_err(|cause| Error::Refused(cause.to_string()))?;
    let mut builder =
        StudyBuilder { options, folder: draft.path(), seed, remarks: Remarks::default(), progress };
    // The title says nothing of the purpose, which participants should not know.
    let study = Study {
        title: "A study of pictures".into(),
        seed,
        consent: CONSENT.into(),
        blocks: builder.blocks(template)?,
    };
    study.check().map_err(Error::Refused)?;
    study.write(draft.path())?;
    let move_out = || {
        std::fs::create_dir_all(destination)?;
        file::rename(&draft.path().join(STIMULI), &destination.join(STIMULI))?;
        file::rename(&Study::path_in(draft.path()), &Study::path_in(destination))
    };
    move_out().map_err(formats::Error::writing(destination))?;
    let stimuli =
        study.blocks.iter().flat_map(Block::stimuli).collect::<std::collections::BTreeSet<_>>().len();
    Ok(Created { file: Study::path_in(destination), stimuli, remarks: builder.remarks })
}
