//! Rendering a figure in the many ways that its studies ask for.

use glam::{DQuat, DVec3, UVec2};

use super::StudyBuilder;
use crate::capture::Viewpoint;
use crate::formats::{self, file};
use crate::geometry::{Camera, Rigid};
use crate::impossible::{Design, FigureModel, Pose};
use crate::offscreen::Offscreen;
use crate::project::Project;
use crate::proxy::{Figures, Proxy};
use crate::render::{Frame, Mark, Pen, Show};
use crate::study::Error;
use crate::study::definition::Trial;

/// A study has hundreds of pictures, and these figures have no fades that would need more.
const SAMPLES: u32 = 24;
const INK: [u8; 4] = [16, 16, 20, 255];
const PAPER: [u8; 4] = [255; 4];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shadow {
    None,
    /// Its copycat strength, which is 0 for the true one.
    Cast(f64),
    OfTwin,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Marks {
    None,
    PointAndShadow,
    /// A circle and a triangle on two bars that cross.
    Crossing {
        is_circle_in_front: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Shot {
    pub is_twin: bool,
    pub shadow: Shadow,
    pub turn_deg: f64,
    /// The key light's azimuth from the eye, if it is moved.
    pub light_deg: Option<f64>,
    pub marks: Marks,
}

pub(super) const PLAIN: Shot =
    Shot { is_twin: false, shadow: Shadow::None, turn_deg: 0.0, light_deg: None, marks: Marks::None };

/// One figure, ready to be drawn in many ways.
pub(super) struct Stage<'a> {
    builder: &'a StudyBuilder<'a>,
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

    pub fn shoot(&mut self, name: &str, shot: Shot) -> Result<String, Error> {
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
        let stereo = self.builder.options.stereo;
        let baseline = if stereo.has_both_eyes() { project.default_baseline() } else { 0.0 };
        let viewpoint = Viewpoint::around(&camera, baseline, camera.depth(middle));
        let plain = Frame::new(viewpoint, &proxy, if has_photos { Show::Lumigraph } else { Show::Shaded });
        let picture = self
            .offscreen
            .picture(&Frame { stereo, marks, figure_samples: Some(SAMPLES), ..plain }, self.size)?;
        self.builder.store(&format!("{}/{name}", self.name), &picture)
    }

    pub fn trial(&self, condition: &str) -> Trial {
        Trial { scene: self.name.into(), condition: condition.into(), ..Trial::default() }
    }

    /// A choice between two pictures, of which the first is expected.
    pub fn pair(&self, condition: &str, kind: &str, options: [String; 2]) -> Trial {
        Trial {
            kind: kind.into(),
            right: Some(options[0].clone()),
            options: options.into(),
            ..self.trial(condition)
        }
    }
}

impl StudyBuilder<'_> {
    /// Gathers the trials of the user's own project, or else of so many of the bent figures.
    pub(super) fn with_each_figure(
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
            for design in Design::bent().take(self.options.scenes.unwrap_or(published)) {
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
            trials.extend(trials_of(&mut Stage { builder: self, name, project, offscreen, size })?);
        }
        Ok(trials)
    }
}
