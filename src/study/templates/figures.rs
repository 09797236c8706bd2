//! The four studies of impossible figures and their shadows, after Taylor (2020).

use glam::{DQuat, DVec3, UVec2};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::Workshop;
use crate::capture::Viewpoint;
use crate::formats::{self, file};
use crate::geometry::{Camera, Rigid};
use crate::impossible::{Design as FigureDesign, FigureModel, Pose};
use crate::offscreen::Offscreen;
use crate::project::Project;
use crate::proxy::{Figures, Proxy};
use crate::render::{Frame, Mark, Pen, Show};
use crate::study::Error;
use crate::study::definition::{Block, Design, Trial};

const SIZE: UVec2 = UVec2::new(540, 360);
/// Nine of these fit on a small screen.
const CELL: UVec2 = UVec2::new(270, 180);
/// A study has hundreds of pictures, and these figures have no fades that would need more.
const SAMPLES: u32 = 24;
const INK: [u8; 4] = [16, 16, 20, 255];
const PAPER: [u8; 4] = [255; 4];
const DOTS: &str = "Each picture has a dot on the object, and a dot on the floor. Choose the picture in which the \
                    dot on the floor looks more like the shadow of the one on the object.";

#[derive(Clone, Copy, PartialEq)]
enum Shadow {
    None,
    /// Its copycat strength, which is 0 for the true one.
    Cast(f64),
    OfTwin,
}

#[derive(Clone, Copy, PartialEq)]
enum Marks {
    None,
    PointAndShadow,
    /// A circle and a triangle on two bars that cross.
    Crossing {
        is_circle_in_front: bool,
    },
}

#[derive(Clone, Copy)]
struct Shot {
    is_twin: bool,
    shadow: Shadow,
    turn_deg: f64,
    /// The key light's azimuth from the eye, if it is moved.
    light_deg: Option<f64>,
    marks: Marks,
}

const PLAIN: Shot =
    Shot { is_twin: false, shadow: Shadow::None, turn_deg: 0.0, light_deg: None, marks: Marks::None };

fn kind_of(is_twin: bool) -> &'static str {
    if is_twin { "possible" } else { "impossible" }
}

/// One figure, ready to be drawn in many ways.
struct Stage<'a> {
    workshop: &'a Workshop<'a>,
    name: &'a str,
    project: &'a Project,
    offscreen: Offscreen<'a>,
    size: UVec2,
}

/// A dark shape on a light one, so that it shows on any colour and in any shadow. With a `ring`, a dot is a circle.
fn outlined(strokes: Vec<[DVec3; 2]>, width: f32, ring: f32) -> [Mark; 2] {
    [(PAPER, width + 3.0), (INK, width)].map(|(colour, width)| Mark {
        pen: Pen { ring, hidden_opacity: 1.0, ..Pen::new(colour, width) },
        strokes: strokes.clone(),
    })
}

impl Stage<'_> {
    fn figures(&self, shot: Shot, toward_eye: DVec3) -> Figures {
        let mut figures =
            if shot.is_twin { self.project.figures.twin() } else { self.project.figures.clone() };
        for object in figures.objects.values_mut().filter(|object| object.copycat.is_some()) {
            object.copycat = Some(if let Shadow::Cast(strength) = shot.shadow { strength } else { 0.0 });
            object.twin_shadow = shot.shadow == Shadow::OfTwin;
        }
        figures.lights.iter_mut().for_each(|light| light.shadows &= shot.shadow != Shadow::None);
        let up = self.project.capture.up;
        for (light, degrees) in figures.lights.iter_mut().zip(shot.light_deg) {
            let level =
                DQuat::from_axis_angle(up, -degrees.to_radians()) * toward_eye.reject_from(up).normalize();
            light.direction = level + up;
        }
        // Turning the lights with the camera is turning the figure.
        let turn = DQuat::from_axis_angle(up, shot.turn_deg.to_radians());
        figures.lights.iter_mut().for_each(|light| light.direction = turn * light.direction);
        figures
    }

    fn marks(&self, shot: Shot, pose: &Pose, camera: &Camera) -> Option<Vec<Mark>> {
        let is_circle_in_front = match shot.marks {
            Marks::None => return Some(vec![]),
            Marks::PointAndShadow => {
                let marks = pose.shadow_marks()?;
                return Some(outlined(vec![[marks.on_figure; 2], [marks.on_floor; 2]], 8.0, 0.0).into());
            }
            Marks::Crossing { is_circle_in_front } => is_circle_in_front,
        };
        let bend = self.project.figures.bends.first()?;
        let marks = pose.crossing_marks(
            &bend.part,
            bend.axis.ends[0].midpoint(bend.axis.ends[1]),
            (bend.axis.hardness + 0.15) * bend.axis.reach,
        )?;
        let is_circle_on_bent_bar = is_circle_in_front != shot.is_twin;
        let [circle, triangle] = if is_circle_on_bent_bar {
            [marks.on_bent_bar, marks.on_other_bar]
        } else {
            [marks.on_other_bar, marks.on_bent_bar]
        };
        let corner = |index: u32| {
            let (across, upward) = (f64::from(index) * std::f64::consts::TAU / 3.0).sin_cos();
            let pixel = camera.depth(triangle) / camera.lens.focal.y;
            triangle + (camera.right() * across - camera.down() * upward) * 8.0 * pixel
        };
        let sides = (0..3).map(|side| [corner(side), corner(side + 1)]).collect();
        Some(outlined(sides, 2.0, 0.0).into_iter().chain(outlined(vec![[circle; 2]], 2.0, 6.0)).collect())
    }

    fn shoot(&mut self, name: &str, shot: Shot) -> Result<String, Error> {
        let project = self.project;
        let up = project.capture.up;
        let has_photos = project.capture.has_photos();
        let mut proxy = Proxy::new(project.proxy.clone());
        proxy.set_figures(project.figures.clone());
        let middle = FigureModel::new(&proxy.figures_alone(), up, false).bounds().0;
        let mut camera = project.own_viewpoint(Some(self.size)).middle();
        proxy.set_figures(self.figures(shot, camera.centre() - middle));
        let turn = DQuat::from_axis_angle(up, shot.turn_deg.to_radians());
        let Rigid { rotation, translation } = camera.scene_from_camera;
        camera.scene_from_camera =
            Rigid { rotation: turn * rotation, translation: middle + turn * (translation - middle) };
        camera.lens = camera.lens.fitted(self.size);

        let model = FigureModel::new(&proxy.figures_alone(), up, false);
        let unmarkable =
            || Error::Refused(format!("{} has no figure with a light, or no bend to mark", self.name));
        let marks = self.marks(shot, &Pose::new(&model, camera.centre()), &camera).ok_or_else(unmarkable)?;
        let stereo = self.workshop.options.stereo;
        let baseline = if stereo.has_both_eyes() { project.default_baseline() } else { 0.0 };
        let viewpoint = Viewpoint::around(&camera, baseline, camera.depth(middle));
        let plain = Frame::new(viewpoint, &proxy, if has_photos { Show::Lumigraph } else { Show::Shaded });
        let picture = self
            .offscreen
            .picture(&Frame { stereo, marks, figure_samples: Some(SAMPLES), ..plain }, self.size)?;
        self.workshop.store(&format!("{}/{name}", self.name), &picture)
    }

    fn trial(&self, condition: &str) -> Trial {
        Trial { scene: self.name.into(), condition: condition.into(), ..Trial::default() }
    }

    /// A choice between two pictures, of which the first is expected.
    fn pair(&self, condition: &str, kind: &str, options: [String; 2]) -> Trial {
        Trial {
            kind: kind.into(),
            right: Some(options[0].clone()),
            options: options.into(),
            ..self.trial(condition)
        }
    }
}

impl Workshop<'_> {
    /// Gathers the trials of the user's own project, or else of so many of the bent figures.
    fn with_each_figure(
        &self,
        published: usize,
        size: UVec2,
        mut trials_of: impl FnMut(&mut Stage) -> Result<Vec<Trial>, Error>,
    ) -> Result<Vec<Trial>, Error> {
        let scratch = tempfile::tempdir_in(self.folder).map_err(formats::Error::writing(self.folder))?;
        let mut projects = Vec::new();
        if let Some(path) = &self.options.from {
            let project = Project::open(path)?;
            if project.figures.objects.values().all(|object| object.copycat.is_none()) {
                return Err(Error::Refused(format!(
                    "{} has no figure; leave --from out for the built-in ones",
                    path.display()
                )));
            }
            projects.push((file::own_name(&file::resolved(path)), project));
        } else {
            for design in FigureDesign::bent().take(self.options.scenes.unwrap_or(published)) {
                let name = design.to_string();
                let mut project = Project::of_figure(&scratch.path().join(&name), design, None, None)?;
                // There must be room for shadows that fall elsewhere, and stereo needs perspective.
                if let Some(home) = &mut project.figures.viewpoint {
                    home.field_of_view_deg *= 1.12;
                    home.orthographic = !self.options.stereo.has_both_eyes();
                }
                projects.push((name, project));
            }
        }
        let mut trials = Vec::new();
        for (done, (name, project)) in projects.iter().enumerate() {
            (self.progress)("Rendering figures", done, projects.len());
            let offscreen = Offscreen::new(project, self.progress)?;
            let size = self.options.size.unwrap_or(size);
            trials.extend(trials_of(&mut Stage { workshop: self, name, project, offscreen, size })?);
        }
        Ok(trials)
    }

    pub(super) fn odd_one_out(&mut self) -> Result<Block, Error> {
        let mut random = SmallRng::seed_from_u64(self.seed.into());
        let trials = self.with_each_figure(10, CELL, |stage| {
            // A figure works from one side only, so the twins' turns are centred elsewhere, where it does not
            // stand out.
            let centre = random.random_range(-10.0..10.0);
            let turns: [f64; 8] = std::array::from_fn(|_| centre + random.random_range(-14.0..14.0));
            let mut trials = Vec::new();
            for (group, shadow, turns) in [
                ("alike", Shadow::None, &[0.0][..]),
                ("turned", Shadow::None, &turns),
                ("true-shadow", Shadow::Cast(0.0), &turns),
                ("twin-shadow", Shadow::OfTwin, &turns),
            ] {
                let figure = stage.shoot(&format!("{group}-figure"), Shot { shadow, ..PLAIN })?;
                let twin = |(number, &turn_deg): (u32, &f64)| {
                    stage.shoot(
                        &format!("{group}-twin-{number}"),
                        Shot { is_twin: true, shadow, turn_deg, ..PLAIN },
                    )
                };
                let twins = (1..).zip(turns).map(twin).collect::<Result<Vec<_>, _>>()?;
                let options = twins.into_iter().cycle().take(8).chain([figure.clone()]).collect();
                trials.push(Trial {
                    group: group.into(),
                    options,
                    right: Some(figure),
                    ..stage.trial(group)
                });
            }
            Ok(trials)
        })?;
        Ok(Block {
            design: Design::ForcedChoice,
            instructions:
                "You will see nine objects, which may be turned differently. If one is not the same object as the \
                 others, click it. Take as long as you like."
                    .into(),
            question: "Which object differs from the others?".into(),
            answers: vec!["None differs".into()],
            practice: 1,
            trials,
            ..Block::default()
        })
    }

    pub(super) fn depth_order(&mut self) -> Result<Vec<Block>, Error> {
        let answers = ["Circle", "Triangle"];
        let shadows = [
            ("no shadow", Shadow::None),
            ("true shadow", Shadow::Cast(0.0)),
            ("copycat shadow", Shadow::Cast(1.0)),
        ];
        let mut preferences = Vec::new();
        let trials = self.with_each_figure(15, SIZE, |stage| {
            let mut trials = Vec::new();
            for is_twin in [false, true] {
                let kind = kind_of(is_twin);
                for (condition, shadow) in shadows {
                    for (nearer, is_circle_in_front) in answers.into_iter().zip([true, false]) {
                        let name = format!("{kind} {condition} {nearer}").replace(' ', "-").to_lowercase();
                        let shot =
                            Shot { is_twin, shadow, marks: Marks::Crossing { is_circle_in_front }, ..PLAIN };
                        let show = Some(stage.shoot(&name, shot)?);
                        trials.push(Trial {
                            kind: kind.into(),
                            show,
                            right: Some(nearer.into()),
                            ..stage.trial(condition)
                        });
                    }
                }
                if preferences.len() < 10 {
                    let copycat = stage.shoot(
                        &format!("{kind}-copycat"),
                        Shot { is_twin, shadow: Shadow::Cast(1.0), ..PLAIN },
                    )?;
                    let truth = stage.shoot(
                        &format!("{kind}-true"),
                        Shot { is_twin, shadow: Shadow::Cast(0.0), ..PLAIN },
                    )?;
                    preferences.push(stage.pair("copycat chosen", kind, [copycat, truth]));
                }
            }
            Ok(trials)
        })?;
        let depth = Block {
            design: Design::ForcedChoice,
            instructions: "Look at the cross. An object then appears, with a circle and a triangle on it. Say \
                           which of the two is nearer to you, as quickly and as well as you can. ← is the circle, \
                           and → the triangle."
                .into(),
            question: "Which is nearer?".into(),
            answers: answers.map(String::from).into(),
            practice: 5,
            trials_per_scene: Some(6),
            fixation_ms: 1000,
            mask_ms: 500,
            trials,
            ..Block::default()
        };
        let preference = Block {
            design: Design::ForcedChoice,
            instructions:
                "Last, you will see each of a few objects twice. Choose the picture whose shadow looks right."
                    .into(),
            question: "Which shadow looks right?".into(),
            practice: 0,
            trials: preferences,
            ..Block::default()
        };
        Ok(vec![depth, preference])
    }

    pub(super) fn copycat_strength(&mut self) -> Result<Block, Error> {
        let trials = self.with_each_figure(10, SIZE, |stage| {
            let mut trials = Vec::new();
            for is_twin in [false, true] {
                let kind = kind_of(is_twin);
                let shot = |strength: f64| Shot {
                    is_twin,
                    shadow: Shadow::Cast(strength),
                    marks: Marks::PointAndShadow,
                    ..PLAIN
                };
                let full = stage.shoot(&format!("{kind}-1.0"), shot(1.0))?;
                for strength in [0.0, 0.2, 0.4, 0.6, 0.8] {
                    let weaker = stage.shoot(&format!("{kind}-{strength:.1}"), shot(strength))?;
                    trials.push(stage.pair(&format!("1 over {strength:.1}"), kind, [full.clone(), weaker]));
                }
            }
            Ok(trials)
        })?;
        Ok(dotted(trials))
    }

    pub(super) fn light_direction(&mut self) -> Result<Block, Error> {
        let trials = self.with_each_figure(10, SIZE, |stage| {
            let trial = |degrees: u32| {
                let shot = |strength: f64| Shot {
                    shadow: Shadow::Cast(strength),
                    light_deg: Some(degrees.into()),
                    marks: Marks::PointAndShadow,
                    ..PLAIN
                };
                let copycat = stage.shoot(&format!("copycat-{degrees:02}"), shot(1.0))?;
                let truth = stage.shoot(&format!("true-{degrees:02}"), shot(0.0))?;
                Ok(stage.pair(&format!("copycat chosen at {degrees:02}°"), "", [copycat, truth]))
            };
            (0..=90).step_by(10).map(trial).collect()
        })?;
        Ok(dotted(trials))
    }
}

/// With ten figures, everyone meets each figure once and each condition once. With fewer they meet each more often.
fn dotted(trials: Vec<Trial>) -> Block {
    let scenes = trials.chunk_by(|a, b| a.scene == b.scene).count();
    Block {
        design: Design::ForcedChoice,
        instructions: DOTS.into(),
        question: "In which picture do the dots belong together?".into(),
        practice: 1,
        trials_per_scene: Some(10usize.div_ceil(scenes)),
        trials,
        ..Block::default()
    }
}
