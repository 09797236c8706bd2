//! The four plain designs, over the user's own pictures and clips.
//!
//! Each folder inside theirs is a scene, and each file in that is a condition. Files that lie in no such folder are one
//! scene together.

use std::collections::BTreeMap;
use std::path::Path;

use glam::UVec2;

use super::{StudyBuilder, Template};
use crate::capture::decode_photo;
use crate::formats::video::Video;
use crate::formats::{self, file, is_video, some_of};
use crate::impossible::Preset;
use crate::offscreen::Offscreen;
use crate::project::Project;
use crate::render::{Frame, Show};
use crate::study::Error;
use crate::study::definition::{Block, Design, Ladder, StaircaseRule, Task, Trial};
use crate::study::stimulus::{frames_of, is_picture};

const REFERENCE: &str = "reference";
const SAMPLE_SIZE: UVec2 = UVec2::new(420, 280);

struct Scene {
    name: String,
    /// Each condition's stimulus.
    stimuli: BTreeMap<String, String>,
}

impl Scene {
    fn reference(&self) -> Result<&String, Error> {
        let missing = || {
            Error::Refused(format!(
                "this design needs a picture or a clip named `reference` in {}",
                self.name
            ))
        };
        self.stimuli
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(REFERENCE))
            .map(|(_, it)| it)
            .ok_or_else(missing)
    }

    fn tests(&self) -> impl Iterator<Item = (&String, &String)> {
        self.stimuli.iter().filter(|(name, _)| !name.eq_ignore_ascii_case(REFERENCE))
    }

    fn trial(&self, condition: &str) -> Trial {
        Trial { scene: self.name.clone(), condition: condition.into(), ..Trial::default() }
    }

    fn ratings(&self) -> Vec<Trial> {
        self.stimuli
            .iter()
            .map(|(name, stimulus)| Trial { show: Some(stimulus.clone()), ..self.trial(name) })
            .collect()
    }

    fn pairs(&self) -> Vec<Trial> {
        let all = || self.stimuli.iter();
        let pairs = all().flat_map(|first| {
            all().filter(move |second| first.0 < second.0).map(move |second| [first, second])
        });
        let trial = |pair: [(&String, &String); 2]| Trial {
            conditions: pair.map(|(name, _)| name.clone()).into(),
            options: pair.map(|(_, stimulus)| stimulus.clone()).into(),
            ..self.trial("")
        };
        pairs.map(trial).collect()
    }

    fn choices(&self) -> Result<Vec<Trial>, Error> {
        let reference = self.reference()?;
        let trial = |(name, test): (&String, &String)| Trial {
            show: Some(reference.clone()),
            options: vec![test.clone(), reference.clone()],
            right: Some(test.clone()),
            ..self.trial(name)
        };
        Ok(self.tests().map(trial).collect())
    }

    /// A name such as `blur-1.5` is a condition and a level.
    fn ladders(&self) -> Result<Vec<Ladder>, Error> {
        let mut by_condition: BTreeMap<&str, Vec<(f64, &String)>> = BTreeMap::new();
        for (name, stimulus) in self.tests() {
            let condition = name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
            let unnumbered = |_| {
                Error::Refused(format!("`{name}` in {} must end in its level, as `blur-1.5` does", self.name))
            };
            let level = name[condition.len()..].parse().map_err(unnumbered)?;
            by_condition
                .entry(condition.trim_end_matches(['-', '_', ' ']))
                .or_default()
                .push((level, stimulus));
        }
        let ladder = |(condition, mut steps): (&str, Vec<(f64, &String)>)| {
            steps.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (levels, stimuli) =
                steps.into_iter().map(|(level, stimulus)| (level, stimulus.clone())).unzip();
            Ok(Ladder {
                scene: self.name.clone(),
                condition: condition.into(),
                reference: self.reference()?.clone(),
                levels,
                stimuli,
            })
        };
        by_condition.into_iter().map(ladder).collect()
    }
}

impl StudyBuilder<'_> {
    /// Two figures, blurred more and more, so that a template can be tried at once.
    fn samples(&mut self, blurs: &[f32]) -> Result<Vec<Scene>, Error> {
        self.remarks
            .notes
            .push("with no --from, the stimuli are samples: figures, blurred more and more".into());
        let scratch = tempfile::tempdir_in(self.folder).map_err(formats::Error::writing(self.folder))?;
        let scene = |&(name, figure): &(&str, Preset)| {
            let project = Project::of_figure(&scratch.path().join(name), figure, None, None)?;
            let size = self.options.size.unwrap_or(SAMPLE_SIZE);
            let proxy = project.to_proxy();
            let frame = Frame {
                stereo: self.options.stereo,
                ..Frame::new(project.own_viewpoint(Some(size)), &proxy, Show::Shaded)
            };
            let sharp = Offscreen::new(&project, self.progress)?.picture(&frame, size)?;
            let mut stimuli =
                BTreeMap::from([(REFERENCE.into(), self.store(&format!("{name}/{REFERENCE}"), &sharp)?)]);
            for &blur in blurs {
                let condition = format!("blur-{blur:.2}");
                stimuli.insert(
                    condition.clone(),
                    self.store(&format!("{name}/{condition}"), &image::imageops::blur(&sharp, blur))?,
                );
            }
            Ok(Scene { name: name.into(), stimuli })
        };
        Preset::NAMED.iter().take(self.options.scenes.unwrap_or(2)).map(scene).collect()
    }

    /// Copies a picture, a video or a folder of frames into the study without loss. `rates` gathers the videos'.
    fn take_in(&self, path: &Path, name: &str, rates: &mut Vec<f64>) -> Result<String, Error> {
        if is_picture(path) {
            return self.store(name, &decode_photo(path)?.into_rgb8());
        }
        if path.is_dir() {
            return self
                .store_clip(name, frames_of(path)?.iter().map(|frame| Ok(decode_photo(frame)?.into_rgb8())));
        }
        let video = Video::open(path)?.with_square_pixels();
        rates.push(video.rate());
        self.store_clip(name, video.frames()?.map(|frame| Ok(frame?)))
    }

    fn own_scenes(&mut self, folder: &Path, rates: &mut Vec<f64>) -> Result<Vec<Scene>, Error> {
        if folder.join("project.toml").exists() {
            return Err(Error::Refused(
                "this template takes a folder of pictures or clips; `vergence render` makes them".into(),
            ));
        }
        if self.options.size.is_some() || self.options.frames.is_some() || self.options.stereo.has_both_eyes()
        {
            return Err(Error::Refused(
                "your own pictures are shown as they are; leave out --size, --frames and --stereo".into(),
            ));
        }
        let mut listings = vec![(file::own_name(&file::resolved(folder)), file::listed(folder)?)];
        for scene in file::subfolders(folder) {
            listings
                .push((file::own_name(&scene), [file::listed(&scene)?, file::subfolders(&scene)].concat()));
        }
        let mut scenes = Vec::new();
        let mut left = Vec::new();
        for (name, paths) in listings {
            let mut stimuli = BTreeMap::new();
            for path in paths {
                let own_name = file::own_name(&path);
                let is_wanted = self.options.scenes.is_none_or(|most| scenes.len() < most);
                if !(is_wanted && (path.is_dir() || is_picture(&path) || is_video(&path))) {
                    left.push(own_name);
                    continue;
                }
                let condition = if path.is_dir() { &own_name } else { file::stem(&own_name) };
                if stimuli.keys().any(|known: &String| known.eq_ignore_ascii_case(condition)) {
                    return Err(Error::Refused(format!("two files of {name} are both named {condition}")));
                }
                stimuli.insert(condition.into(), self.take_in(&path, &format!("{name}/{condition}"), rates)?);
            }
            scenes.extend((!stimuli.is_empty()).then_some(Scene { name, stimuli }));
        }
        if !left.is_empty() {
            self.remarks.notes.push(format!("these were not taken: {}", some_of(&left)));
        }
        if scenes.is_empty() {
            Err(Error::Refused(format!("{} has no picture or clip", folder.display())))
        } else {
            Ok(scenes)
        }
    }

    pub(super) fn plain(&mut self, template: Template) -> Result<Block, Error> {
        let mut rates = Vec::new();
        let scenes = match &self.options.from {
            Some(folder) => self.own_scenes(folder, &mut rates)?,
            None if template == Template::Staircase => {
                self.samples(&(0..12u8).map(|step| 0.25 + 0.05 * f32::from(step)).collect::<Vec<_>>())?
            }
            None => self.samples(&[0.5, 0.8, 1.5])?,
        };
        if rates.iter().any(|rate| (rate - rates[0]).abs() > 0.01) {
            return Err(Error::Refused(
                "the clips differ in their frame rate, and a study has only one".into(),
            ));
        }
        let usual = Block::default();
        let usual =
            Block { frames_per_second: rates.first().copied().unwrap_or(usual.frames_per_second), ..usual };
        let which_differs = Block {
            instructions:
                "One of the two lower pictures is the same as the one above them. Choose the one that differs. If \
                 you cannot tell, guess."
                    .into(),
            question: "Which differs from the one above?".into(),
            ..usual.clone()
        };
        Ok(match template {
            Template::Rating => Block {
                design: Design::Rating,
                instructions: "Rate the quality of each picture. There is no right answer.".into(),
                question: "How is its quality?".into(),
                answers: ["Bad", "Poor", "Fair", "Good", "Excellent"].map(String::from).into(),
                trials: scenes.iter().flat_map(Scene::ratings).collect(),
                ..usual
            },
            Template::Pairwise => Block {
                design: Design::Pairwise,
                instructions:
                    "You will see two pictures at a time. Choose the better one. If you cannot tell, guess."
                        .into(),
                question: "Which is better?".into(),
                trials: scenes.iter().flat_map(Scene::pairs).collect(),
                ..usual
            },
            Template::Staircase => Block {
                design: Design::Staircase,
                rule: Some(StaircaseRule {
                    task: Task::WhichDiffers,
                    down: 3,
                    steps: vec![2, 2, 1],
                    catch_share: 0.0,
                    ..StaircaseRule::default()
                }),
                staircases: scenes.iter().map(Scene::ladders).collect::<Result<Vec<_>, _>>()?.concat(),
                ..which_differs
            },
            _ => Block {
                design: Design::ForcedChoice,
                repeats: 4,
                trials: scenes.iter().map(Scene::choices).collect::<Result<Vec<_>, _>>()?.concat(),
                ..which_differs
            },
        })
    }
}
