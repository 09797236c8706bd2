//! What is worked out for a project's lumigraph, in its folder `lumigraph`.
//!
//! Each file there is replaced atomically and knows what it was made for, so none needs the project's lock: a
//! lumigraph can be ranked while the station has it open.

use std::path::{Path, PathBuf};

use super::{Draft, Error, PHOTOS, Project};
use crate::capture::{Capture, Masks};
use crate::formats::{self, file};
use crate::geometry::Mesh;
use crate::lumigraph::{self, Atlas, Level, Metric, RankOptions, Ranking, Scene, Settings, Trim, Tuning};
use crate::progress::Progress;

pub(super) const FOLDER: &str = "lumigraph";
const TUNING: &str = "tuning.json";
/// It has a folder for each metric and level that has been ranked by.
const RANKINGS: &str = "rankings";
const ATLAS: &str = "atlas";

pub(super) fn read_settings(project: &Path, capture: &Capture) -> Result<Settings, formats::Error> {
    let [tuning, atlas] = [project.join(FOLDER).join(TUNING), project.join(ATLAS)]
        .map(|path| Some(path).filter(|path| path.exists()));
    Ok(Settings {
        tuning: tuning.map(|path| file::parse_json(&path)).transpose()?.unwrap_or_default(),
        atlas: atlas.map(|folder| Atlas::read(&folder, capture)).transpose()?,
        ..Settings::default()
    })
}

fn write_tuning(project: &Path, tuning: &Tuning) -> Result<(), formats::Error> {
    std::fs::create_dir_all(project.join(FOLDER)).map_err(formats::Error::writing(project))?;
    file::replace(&project.join(FOLDER).join(TUNING), |out| Ok(serde_json::to_writer(out, tuning)?))
}

impl Project {
    pub(crate) fn scene<'a>(&'a self, photographed: &'a Mesh) -> Scene<'a> {
        Scene { capture: &self.capture, proxy: photographed, settings: &self.lumigraph }
    }

    pub(crate) fn on_disk(&self) -> Result<&Path, lumigraph::Error> {
        if self.is_in_memory { Err(lumigraph::Error::NotOnDisk) } else { Ok(&self.folder) }
    }

    /// Whether it has an atlas in place of its photos.
    pub fn is_packed(&self) -> bool {
        self.lumigraph.atlas.is_some()
    }

    /// What its photos, or its atlas, take on the GPU at full size and without mipmaps.
    pub fn texture_bytes(&self) -> u64 {
        let whole =
            || self.capture.cameras().map(|camera| 4 * camera.lens.size.as_u64vec2().element_product()).sum();
        self.lumigraph.atlas.as_ref().map_or_else(whole, Atlas::bytes)
    }

    /// Ranks the lumigraph, and stores the ranking as the one in use. Those by other metrics or levels are kept. A call
    /// that was interrupted is taken up where it stopped.
    pub fn rank(&self, options: &RankOptions, progress: Progress) -> Result<Ranking, lumigraph::Error> {
        self.keep_ranking_in_use()?;
        lumigraph::rank(self.scene(&self.photographed()), options, &self.on_disk()?.join(FOLDER), progress)
    }

    fn kept_ranking_folder(&self, name: &str) -> Result<PathBuf, lumigraph::Error> {
        Ok(self.on_disk()?.join(FOLDER).join(RANKINGS).join(name))
    }

    fn keep_ranking_in_use(&self) -> Result<(), lumigraph::Error> {
        let Ok(ranking) = self.ranking() else { return Ok(()) };
        Ok(ranking.write(&self.kept_ranking_folder(&ranking.name())?)?)
    }

    /// Every stored ranking that is not stale, with the one in use first.
    pub fn rankings(&self) -> Result<Vec<Ranking>, lumigraph::Error> {
        let photographed = self.photographed();
        let mut rankings: Vec<Ranking> = self.ranking().into_iter().collect();
        for folder in file::subfolders(&self.kept_ranking_folder("")?) {
            let kept = Ranking::read(&folder, self.scene(&photographed)).ok();
            rankings.extend(kept.filter(|kept| rankings.iter().all(|known| known.name() != kept.name())));
        }
        Ok(rankings)
    }

    /// Makes one of [`Self::rankings`] the one that trims.
    pub fn use_ranking(&self, ranking: &Ranking) -> Result<(), lumigraph::Error> {
        self.keep_ranking_in_use()?;
        Ok(ranking.write(&self.on_disk()?.join(FOLDER))?)
    }

    /// The stored ranking of a kind, or else a new one, which is kept but not put in use.
    pub(crate) fn ranking_by(
        &self,
        metric: Metric,
        level: Level,
        progress: Progress,
    ) -> Result<Ranking, lumigraph::Error> {
        let name = Ranking::name_of(metric, level);
        if let Some(stored) = self.rankings()?.into_iter().find(|stored| stored.name() == name) {
            return Ok(stored);
        }
        let options = RankOptions { metric, level, ..RankOptions::default() };
        lumigraph::rank(
            self.scene(&self.photographed()),
            &options,
            &self.kept_ranking_folder(&name)?,
            progress,
        )
    }

    /// The stored ranking, unless it is stale.
    pub fn ranking(&self) -> Result<Ranking, lumigraph::Error> {
        Ranking::read(&self.on_disk()?.join(FOLDER), self.scene(&self.photographed()))
    }

    /// Where ranking and tuning leave their plots.
    pub fn plots(&self) -> [PathBuf; 2] {
        [Ranking::PLOT, "tuning.svg"].map(|name| self.folder.join(FOLDER).join(name))
    }

    /// Stores a tuning, and uses it from now on.
    pub fn set_tuning(&mut self, tuning: Tuning) -> Result<(), Error> {
        write_tuning(self.on_disk()?, &tuning)?;
        self.lumigraph.tuning = tuning;
        Ok(())
    }

    /// Makes a new project that has only the pixels of a trim, in an atlas.
    pub fn pack(&self, trim: Trim, destination: &Path, progress: Progress) -> Result<Self, Error> {
        self.scene(&self.photographed()).checked(1)?;
        let draft = Draft::begin(destination)?;
        Atlas::write(&draft.path().join(ATLAS), &self.capture, trim.into(), progress)?;
        self.copy_textures(draft.path())?;
        for name in self.capture.masks.files.keys() {
            let mask = file::read(&Masks::path(&self.folder, name))?;
            file::replace(&Masks::path(draft.path(), name), |out| out.write_all(&mask))?;
        }
        write_tuning(draft.path(), &self.lumigraph.tuning)?;
        if let Some(detail) = &self.capture.detail {
            detail.copy_to(&super::detail::folder_in(draft.path()))?;
        }
        let _ = std::fs::remove_dir(draft.path().join(PHOTOS));
        draft.store(self)?;
        Self::open(destination)
    }
}
