//! The flags that change how figures are drawn.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use vergence::project::Project;

use super::impossible::direction;
use super::values::{self, one_of};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Shadow {
    Copycat,
    True,
    None,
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
    /// The key light's azimuth and elevation, in degrees
    #[arg(long, value_name = "AZ,EL", allow_hyphen_values = true, value_parser = values::numbers::<2>)]
    light: Option<[f64; 2]>,
    /// Whether creases and silhouettes are drawn [default: as stored]
    #[arg(long, value_parser = one_of(&[("on", true), ("off", false)]))]
    outlines: Option<bool>,
    /// For a project with no photos [default: as stored]
    #[arg(long, value_parser = one_of(&[("perspective", false), ("orthographic", true)]))]
    projection: Option<bool>,
    /// Also write object.png and shadow.png: the figures' pixels, and their shadows on all else
    #[arg(long, value_name = "DIR", conflicts_with_all = ["cameras", "orbit"])]
    pub masks: Option<PathBuf>,
}

impl Staging {
    pub fn apply(&self, project: &mut Project) -> Result<()> {
        let key = self.light.map(|degrees| direction(project, degrees));
        let figures = &mut project.figures;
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
}
