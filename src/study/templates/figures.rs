//! The four studies of impossible figures and their shadows, after Taylor (2020).

use glam::UVec2;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::StudyBuilder;
use super::figure_stimuli::{Marks, PLAIN, Shadow, Shot};
use crate::study::Error;
use crate::study::definition::{Block, Design, Trial};

const SIZE: UVec2 = UVec2::new(540, 360);
/// Nine of these fit on a small screen.
const CELL: UVec2 = UVec2::new(270, 180);
const DOTS: &str = "Each picture has a dot on the object, and a dot on the floor. Choose the picture in which the \
                    dot on the floor looks more like the shadow of the one on the object.";

fn kind_of(is_twin: bool) -> &'static str {
    if is_twin { "possible" } else { "impossible" }
}

impl StudyBuilder<'_> {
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
