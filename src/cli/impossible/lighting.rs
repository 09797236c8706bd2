//! The `impossible` commands for lights, shadows and the mirror.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use serde_json::json;
use vergence::project::ProjectWriter;
use vergence::proxy::{Colour, Light, Mirror};

use super::{change, direction};
use crate::cli::lumigraph::view_named;
use crate::cli::staging::CopycatPlane;
use crate::cli::{Console, values};

#[derive(Subcommand)]
pub enum Lighting {
    /// Set how far an object's shadow copies its outline
    #[command(after_help = "Example:\n  vergence impossible shadow necker cube 0.5")]
    Shadow {
        /// The project's folder
        project: PathBuf,
        /// The object whose shadow is to change
        object: String,
        /// From 0 for the true shadow to 1
        #[arg(value_parser = values::finite)]
        strength: f64,
        /// The azimuth and elevation that the plane faces onto which it is flattened [default: as it is]
        #[arg(long, value_name = "auto|AZ,EL", allow_hyphen_values = true)]
        copycat_plane: Option<CopycatPlane>,
    },
    /// Move a light, or add one
    #[command(after_help = "Example:\n  vergence impossible light necker 120,30 --number 3 --colour ffd0a0")]
    Light {
        /// The project's folder
        project: PathBuf,
        /// Its azimuth and elevation, in degrees
        #[arg(value_name = "AZ,EL", allow_hyphen_values = true, value_parser = values::numbers::<2>)]
        direction: [f64; 2],
        /// Which, from 1; one more than there are adds one
        #[arg(long, value_name = "N", default_value = "1")]
        number: NonZeroUsize,
        /// The light's colour, in sRGB
        #[arg(long, value_name = "RRGGBB")]
        colour: Option<Colour>,
        /// At 1, white that faces it is fully bright
        #[arg(long, value_name = "S", value_parser = values::finite)]
        strength: Option<f64>,
        /// Its radius in the sky, in degrees, which softens its shadows
        #[arg(long, value_name = "DEG", value_parser = values::finite)]
        softness: Option<f64>,
        /// Take the nearest direction under which the shadows copy the figures
        #[arg(long)]
        keep_in_range: bool,
    },
    /// Replace the lights with those that the photos show
    #[command(after_help = "Examples:\n  vergence impossible match-light street\n  \
                            vergence impossible match-light street --view 012.jpg --thing 410,220 --shadow 530,395")]
    MatchLight {
        /// The project's folder
        project: PathBuf,
        /// The photo in which a thing and its shadow give the sun's direction [default: it is searched for]
        #[arg(long, value_name = "NAME", requires_all = ["thing", "shadow"])]
        view: Option<String>,
        /// The pixel of a corner of the thing
        #[arg(long, value_name = "X,Y", requires = "view", value_parser = values::numbers::<2>)]
        thing: Option<[f64; 2]>,
        /// The pixel of that corner's shadow
        #[arg(long, value_name = "X,Y", requires = "view", value_parser = values::numbers::<2>)]
        shadow: Option<[f64; 2]>,
    },
    /// Make the floor, or a flat part, reflect the figures
    #[command(after_help = "Example:\n  vergence impossible mirror penrose --reflectance 0.6")]
    Mirror {
        /// The project's folder
        project: PathBuf,
        /// The part that is a mirror [default: the floor]
        part: Option<String>,
        /// The share of the light that it reflects; 0 takes the mirror away [default: 0.45 for the floor, else 0.9]
        #[arg(long, value_name = "R", value_parser = values::finite)]
        reflectance: Option<f64>,
        /// How far it scatters that, in degrees [default: 0.8 for the floor, else 0]
        #[arg(long, value_name = "DEG", value_parser = values::finite)]
        roughness: Option<f64>,
    },
}

impl Lighting {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Shadow { project, object, strength, copycat_plane } => {
                change(console, &project, |project, figures| {
                    let known = figures.objects.keys().cloned().collect::<Vec<_>>().join(", ");
                    let unknown = || format!("no object is named {object}; there are: {known}");
                    let object = figures.objects.get_mut(&object).with_context(unknown)?;
                    object.copycat = Some(strength);
                    object.copycat_plane =
                        copycat_plane.map_or(object.copycat_plane, |plane| plane.normal(project));
                    Ok(())
                })
            }
            Self::Light {
                project,
                direction: degrees,
                number,
                colour,
                strength,
                softness,
                keep_in_range,
            } => change(console, &project, |project, figures| {
                let lights = &mut figures.lights;
                let index = number.get() - 1;
                lights.extend((index == lights.len()).then(Light::default));
                let light = lights
                    .get_mut(index)
                    .with_context(|| format!("there is no light {index}, so none can be number {number}"))?;
                light.colour = colour.unwrap_or(light.colour);
                light.strength = strength.unwrap_or(light.strength);
                light.softness_deg = softness.unwrap_or(light.softness_deg);
                light.direction = direction(project, degrees);
                if keep_in_range && degrees[1] > 0.0 {
                    let nearest = project.nearest_light_in_range(light.direction);
                    let nearest = nearest.context("under no light does every shadow copy its figure")?;
                    let turn = nearest.angle_between(light.direction).to_degrees();
                    console.note(format!("the light was moved by {turn:.0}° to be in its range"));
                    light.direction = nearest;
                }
                Ok(())
            }),
            Self::MatchLight { project, view, thing, shadow } => {
                let mut writer = ProjectWriter::open(&project)?;
                ensure!(writer.capture.has_photos(), "the project has no photos to take the light from");
                let toward_sun = match (view, thing, shadow) {
                    (Some(view), Some(thing), Some(shadow)) => Some(writer.sun_from_shadow(
                        view_named(&writer, &view)?,
                        thing.into(),
                        shadow.into(),
                    )?),
                    _ => None,
                };
                let light = writer.match_light(toward_sun, &console.progress())?;
                let json = json!({"sunny": light.is_sunny, "key": light.lights[0], "surroundings": light.surroundings});
                console.report(json, format_args!("Replaced the lights: {light}"))?;
                console.suggest("render", &project, "-o figure.png");
                Ok(())
            }
            Self::Mirror { project, part, reflectance, roughness } => {
                change(console, &project, |project, figures| {
                    let mut mirror = part.as_deref().map_or_else(Mirror::default, Mirror::on);
                    mirror.reflectance = reflectance.unwrap_or(mirror.reflectance);
                    mirror.roughness_deg = roughness.unwrap_or(mirror.roughness_deg);
                    let mut mirrored = project.clone();
                    mirrored.figures.mirror = Some(mirror).filter(|mirror| mirror.reflectance != 0.0);
                    mirrored.check_figures()?;
                    mirrored.frame_figures();
                    *figures = mirrored.figures;
                    Ok(())
                })
            }
        }
    }
}
