//! The flags that change how figures are drawn.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, ensure};
use clap::Args;
use glam::DVec3;
use vergence::project::Project;

use super::impossible::direction;
use super::values::{self, one_of};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Shadow {
    Copycat,
    True,
    Twin,
    None,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Reflection {
    Copycat,
    True,
    None,
}

/// The azimuth and the elevation that a copycat plane faces, or none for the automatic one.
#[derive(Clone, Copy)]
pub struct CopycatPlane(Option<[f64; 2]>);

impl FromStr for CopycatPlane {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let degrees = (!text.eq_ignore_ascii_case("auto")).then(|| values::numbers::<2>(text));
        degrees
            .transpose()
            .map(Self)
            .map_err(|_| "expected auto, or an azimuth and an elevation such as 45,0")
    }
}

impl CopycatPlane {
    pub fn normal(self, project: &Project) -> Option<DVec3> {
        self.0.map(|degrees| direction(project, degrees))
    }
}

/// What changes the figures for one picture.
#[derive(Args)]
#[command(next_help_heading = "Figures")]
pub struct Staging {
    /// The figures' shadows [default: as stored]
    #[arg(long)]
    shadow: Option<Shadow>,
    /// From 0 for the true shadow to 1
    #[arg(long, value_name = "S", value_parser = values::finite)]
    copycat_strength: Option<f64>,
    /// The azimuth and elevation that the plane faces onto which figures are flattened [default: as stored]
    #[arg(long, value_name = "auto|AZ,EL", allow_hyphen_values = true)]
    copycat_plane: Option<CopycatPlane>,
    /// Draw each figure's possible counterpart, with no cut, bend or stretch
    #[arg(long)]
    twin: bool,
    /// What the mirror shows; with no mirror stored, the floor is glossy [default: as stored]
    #[arg(long)]
    reflection: Option<Reflection>,
    /// How many samples a picture is the mean of; fewer make a quick, grainy draft [default: 64]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=64))]
    pub samples: Option<u32>,
    /// The key light's azimuth and elevation, in degrees
    #[arg(long, value_name = "AZ,EL", allow_hyphen_values = true, value_parser = values::numbers::<2>)]
    light: Option<[f64; 2]>,
    /// Whether creases and silhouettes are drawn [default: as stored]
    #[arg(long, value_parser = one_of(&[("on", true), ("off", false)]))]
    outlines: Option<bool>,
    /// For a project with no photos [default: as stored]
    #[arg(long, value_parser = one_of(&[("perspective", false), ("orthographic", true)]))]
    projection: Option<bool>,
    /// Also write object.png, shadow.png and reflection.png: the figures' pixels, their shadows on all else, and
    /// their images in the mirror
    #[arg(long, value_name = "DIR", conflicts_with_all = ["cameras", "orbit"])]
    pub masks: Option<PathBuf>,
}

impl Staging {
    pub fn apply(&self, project: &mut Project) -> Result<()> {
        let key = self.light.map(|degrees| direction(project, degrees));
        let plane = self.copycat_plane.map(|plane| plane.normal(project));
        self.apply_reflection(project);
        let figures = &mut project.figures;
        let needs_figure =
            self.twin || plane.is_some() || self.reflection.is_some_and(|it| it != Reflection::None);
        ensure!(
            !needs_figure || !figures.objects.is_empty() || !figures.cuts.is_empty(),
            "there is no figure to change; `vergence impossible new` adds one"
        );
        if self.twin {
            *figures = figures.twin();
        }
        for object in figures.objects.values_mut() {
            object.copycat_plane = plane.unwrap_or(object.copycat_plane);
            object.twin_shadow = self.shadow.map_or(object.twin_shadow, |shadow| shadow == Shadow::Twin);
        }
        ensure!(
            self.masks.is_none() || !figures.objects.is_empty(),
            "there is no figure to mask; `vergence impossible new` adds one"
        );
        for strength in figures.objects.values_mut().filter_map(|object| object.copycat.as_mut()) {
            let stored =
                if self.shadow == Some(Shadow::Copycat) && *strength == 0.0 { 1.0 } else { *strength };
            *strength =
                if self.shadow == Some(Shadow::True) { 0.0 } else { self.copycat_strength.unwrap_or(stored) };
        }
        figures.lights.iter_mut().for_each(|light| light.shadows &= self.shadow != Some(Shadow::None));
        figures.lights.iter_mut().zip(key).for_each(|(light, key)| light.direction = key);
        figures.outlines = self.outlines.unwrap_or(figures.outlines);
        figures
            .viewpoint
            .iter_mut()
            .zip(self.projection)
            .for_each(|(home, is_parallel)| home.orthographic = is_parallel);
        Ok(project.check_figures()?)
    }

    fn apply_reflection(&self, project: &mut Project) {
        let had_mirror = project.figures.mirror.is_some();
        match self.reflection {
            None => {}
            Some(Reflection::None) => project.figures.mirror = None,
            Some(kind) => {
                project.figures.mirror.get_or_insert_default().copycat = kind == Reflection::Copycat;
                if !had_mirror {
                    project.frame_figures();
                }
            }
        }
    }
}
