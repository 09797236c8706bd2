//! `impossible …`.

mod lighting;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Subcommand};
use glam::DVec3;
use serde_json::json;
use vergence::formats::Output;
use vergence::formats::write_picture;
use vergence::impossible::{Design, Preset, RangeMap};
use vergence::project::{self, Project, ProjectWriter};
use vergence::proxy::{Anchor, Axis, Bend, Colour, Cut, Figures, Light, Paint, Stretch};

use super::Console;
use super::lumigraph::view_named;
use super::proxy::counts;
use super::values;

const SEGMENT: &str = "X,Y,Z,X,Y,Z";

/// Make, change and map impossible figures
#[derive(Subcommand)]
pub enum Impossible {
    /// Make a project with a figure, or add a figure to one
    #[command(after_help = "Examples:\n  vergence impossible new triangle penrose\n  \
                            vergence impossible new cube street --at 0,5,0 --size 2m")]
    New {
        /// The figure to make: one of those listed, or one of bent-1 to bent-20
        #[arg(ignore_case = true, value_parser = designs())]
        figure: Design,
        /// The project's folder
        project: PathBuf,
        /// Where its foot is [default: on the floor before the middle photo]
        #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
        at: Option<DVec3>,
        /// How far across it looks
        #[arg(long, value_name = "L", value_parser = values::length)]
        size: Option<f64>,
    },
    /// Make a project with only a floor and lights, to build a figure in
    #[command(after_help = "Example:\n  vergence impossible studio mine")]
    Studio {
        /// The folder to make
        project: PathBuf,
    },
    /// Make the ends of two bars look like one bar; the anchor, stretches and cut are worked out
    #[command(after_help = "Example:\n  vergence impossible join mine figure-bar-1 figure-bar-3")]
    Join(TwoParts),
    /// Change which of two overlapping parts seems to be in front
    #[command(after_help = "Example:\n  vergence impossible swap necker cube-top cube-post-3")]
    Swap(TwoParts),
    /// Cut a part where it is near an axis on the screen, or overlaps another part
    #[command(group(ArgGroup::new("where").required(true).multiple(true).args(["axis", "behind"])))]
    #[command(
        after_help = "Example:\n  vergence impossible cut necker cube-top --axis 0,0,0,0,0,1 --reach 15cm \
                      --hardness 0.5"
    )]
    Cut {
        #[command(flatten)]
        on: Part,
        /// The part that is to seem in front
        #[arg(long, value_name = "PART")]
        behind: Option<String>,
        /// The axis's ends; each further one is a gate, and only what is near them all is cut
        #[arg(
            long, value_name = SEGMENT, allow_hyphen_values = true, requires = "reach",
            value_parser = values::segment,
        )]
        axis: Vec<[DVec3; 2]>,
        /// How far it acts; once, or once for each axis
        #[arg(long, value_name = "L", requires = "axis", value_parser = values::length)]
        reach: Vec<f64>,
        /// From 0 for a linear fade to 1 for a clean cut; gates are always clean
        #[arg(long, value_name = "K", default_value_t = 1.0, value_parser = values::finite)]
        hardness: f64,
    },
    /// Slide what of a part is near an axis along the line of sight
    #[command(
        after_help = "Example:\n  vergence impossible bend necker cube-post-1 --axis 0.3,0.3,0.3,0.3,0.3,0.4 \
                      --reach 20cm --away 1m"
    )]
    #[command(group(ArgGroup::new("how").required(true).args(["away", "toward"])))]
    Bend {
        #[command(flatten)]
        on: Part,
        /// The axis's ends
        #[arg(long, value_name = SEGMENT, allow_hyphen_values = true, value_parser = values::segment)]
        axis: [DVec3; 2],
        /// How far from it the bend ends
        #[arg(long, value_name = "L", value_parser = values::length)]
        reach: f64,
        /// How far it slides from the eye
        #[arg(long, value_name = "L", value_parser = values::length)]
        away: Option<f64>,
        /// Or toward it
        #[arg(long, value_name = "L", value_parser = values::length)]
        toward: Option<f64>,
    },
    /// Keep a point of one part aligned on the screen with a point of another
    #[command(after_help = "Example:\n  vergence impossible anchor mine near far --points 1,1,1,0,0,0 \
                            --stretch 0,0,0,1,0,0 --stretch 0,0,0,0,0,1")]
    Anchor {
        #[command(flatten)]
        on: Part,
        /// The other part, of the same object
        other: String,
        /// The point of each
        #[arg(long, value_name = SEGMENT, allow_hyphen_values = true, value_parser = values::segment)]
        points: [DVec3; 2],
        /// A line straight across a slab of the object that may grow or shrink; an anchor needs two
        #[arg(long, value_name = SEGMENT, allow_hyphen_values = true, value_parser = values::segment)]
        stretch: Vec<[DVec3; 2]>,
    },
    /// Remove a part's cuts, bends and anchors, and the stretches that those leave unused
    #[command(after_help = "Example:\n  vergence impossible clear necker cube-post-1")]
    Clear(Part),
    /// Give a part a colour and a texture, in place of the photos
    #[command(
        after_help = "Example:\n  vergence impossible paint necker cube-top --colour e8603c --texture wood"
    )]
    Paint {
        #[command(flatten)]
        on: Part,
        /// The paint's colour, in sRGB
        #[arg(long, value_name = "RRGGBB")]
        colour: Option<Colour>,
        /// bricks, tiles, water, wood, none, or a picture's file
        #[arg(long)]
        texture: Option<String>,
        /// The length after which that repeats
        #[arg(long, value_name = "L", value_parser = values::length)]
        texture_size: Option<f64>,
        /// The object that it joins, whose parts cast one shadow [default: its own, or `figure`]
        #[arg(long, value_name = "NAME")]
        object: Option<String>,
    },
    #[command(flatten)]
    Lighting(lighting::Lighting),
    /// Map the directions from which the illusion holds
    #[command(after_help = "Example:\n  vergence impossible view-range penrose -o views.png")]
    ViewRange(Mapping),
    /// Map the directions of light under which the shadow copies the figure
    #[command(after_help = "Example:\n  vergence impossible light-range penrose -o lights.png")]
    LightRange(Mapping),
}

#[derive(Args)]
pub struct Part {
    /// The project's folder
    project: PathBuf,
    /// The part; `vergence info` lists them
    part: String,
}

impl Part {
    fn check(&self, project: &Project) -> Result<()> {
        let part = &self.part;
        ensure!(
            project.proxy.parts.contains_key(part),
            "no part is named {part}; `vergence info` lists them"
        );
        Ok(())
    }
}

#[derive(Args)]
pub struct TwoParts {
    /// The project's folder
    project: PathBuf,
    /// The two parts
    #[arg(num_args = 2, required = true, value_names = ["PART", "PART"])]
    parts: Vec<String>,
    /// The photo from which they are seen [default: the middle of the photos, or the project's viewpoint]
    #[arg(long, value_name = "NAME")]
    view: Option<String>,
}

#[derive(Args)]
pub struct Mapping {
    /// The project's folder
    project: PathBuf,
    /// The picture to write
    #[arg(short, long, value_name = "MAP.png")]
    output: PathBuf,
}

/// The bent figures are too many to list in the help.
fn designs() -> impl TypedValueParser<Value = Design> {
    let presets = Preset::NAMED.iter().map(|&(name, _)| PossibleValue::new(name));
    let bent = Design::bent().map(|design| PossibleValue::new(design.to_string()).hide(true));
    PossibleValuesParser::new(presets.chain(bent)).try_map(|name| name.parse::<Design>())
}

impl Impossible {
    pub fn run(self, console: &Console) -> Result<()> {
        let axis = |ends, reach, hardness| {
            let mut axis = Axis::default();
            axis.ends = ends;
            axis.reach = reach;
            axis.hardness = hardness;
            axis
        };
        match self {
            Self::New { figure, project, at, size } => {
                let made = match ProjectWriter::open(&project) {
                    Err(project::Error::NotAProject(_)) => Project::of_figure(&project, figure, at, size)?,
                    opened => add_figure(console, opened?, figure, at, size)?,
                };
                report(console, &project, &made, &counts(&made.proxy).1)
            }
            Self::Studio { project } => {
                let made = Project::empty_studio(&project)?;
                let text = format_args!(
                    "Made {}. In the station, Figure > Draw bars begins a figure",
                    project.display()
                );
                console.report(counts(&made.proxy).0, text)?;
                console.suggest("open", &project, "");
                Ok(())
            }
            Self::Join(TwoParts { project, parts, view }) => {
                let mut writer = ProjectWriter::open(&project)?;
                let view = view.map(|name| view_named(&writer, &name)).transpose()?;
                let span = writer.join([&parts[0], &parts[1]], view)?;
                report(console, &project, &writer, &format!("a join that holds {span}"))
            }
            Self::Swap(TwoParts { project, parts, view }) => {
                let mut writer = ProjectWriter::open(&project)?;
                let view = view.map(|name| view_named(&writer, &name)).transpose()?;
                let in_front = writer.swap_in_view([&parts[0], &parts[1]], view)?;
                report(console, &project, &writer, &format!("{in_front} in front"))
            }
            Self::Cut { on, behind, axis: segments, reach, hardness } => {
                change(console, &on.project, |_, figures| {
                    ensure!(
                        [1, segments.len()].contains(&reach.len()),
                        "give --reach once, or once for each --axis"
                    );
                    let mut cut = Cut::default();
                    let hardnesses = [hardness].into_iter().chain(std::iter::repeat(1.0));
                    let axes = segments.iter().zip(reach.iter().cycle()).zip(hardnesses);
                    cut.part = on.part;
                    cut.behind = behind;
                    cut.axes = axes.map(|((&ends, &reach), hardness)| axis(ends, reach, hardness)).collect();
                    figures.cuts.push(cut);
                    Ok(())
                })
            }
            Self::Bend { on, axis: ends, reach, away, toward } => {
                change(console, &on.project, |_, figures| {
                    let mut bend = Bend::default();
                    bend.part = on.part;
                    bend.axis = axis(ends, reach, 0.3);
                    bend.depth = away.unwrap_or(0.0) - toward.unwrap_or(0.0);
                    figures.bends.push(bend);
                    Ok(())
                })
            }
            Self::Anchor { on, other, points, stretch } => change(console, &on.project, |_, figures| {
                let object = figures.objects.values_mut().find(|object| object.parts.contains_key(&on.part));
                let object = object.with_context(|| {
                    format!("no painted part is named {}; `vergence info` lists the parts", on.part)
                })?;
                let mut anchor = Anchor::default();
                anchor.parts = [on.part, other];
                anchor.points = points;
                object.anchors.push(anchor);
                for ends in stretch {
                    if object.stretches.iter().all(|old| old.ends != ends) {
                        object.stretches.push_mut(Stretch::default()).ends = ends;
                    }
                }
                Ok(())
            }),
            Self::Clear(on) => change(console, &on.project, |project, figures| {
                on.check(project)?;
                figures.clear(&on.part);
                Ok(())
            }),
            Self::Paint { on, colour, texture, texture_size, object } => {
                change(console, &on.project, |writer, figures| {
                    on.check(writer)?;
                    let own = figures.object_of(&on.part).map(String::from);
                    let mut paint = own
                        .as_ref()
                        .map_or_else(Paint::default, |own| figures.objects[own].parts[&on.part].clone());
                    paint.colour = colour.unwrap_or(paint.colour);
                    paint.texture_size = texture_size.unwrap_or(paint.texture_size);
                    paint.texture = match texture.as_deref() {
                        None => paint.texture,
                        Some("none") => None,
                        Some(name) if Paint::PATTERNS.contains(&name) => texture,
                        Some(file) => Some(writer.add_texture(Path::new(file))?),
                    };
                    figures.paint(&on.part, object.or(own).as_deref().unwrap_or("figure"), paint);
                    if figures.lights.is_empty() {
                        figures.lights.push_mut(Light::default()).direction =
                            direction(writer, [-50.0, 45.0]);
                    }
                    Ok(())
                })
            }
            Self::Lighting(lighting) => lighting.run(console),
            Self::ViewRange(mapping) => mapping.write(console, Project::view_range),
            Self::LightRange(mapping) => mapping.write(console, Project::light_range),
        }
    }
}

/// The first figure among photos is lit as they are.
fn add_figure(
    console: &Console,
    mut writer: ProjectWriter,
    figure: Design,
    at: Option<DVec3>,
    size: Option<f64>,
) -> Result<Project> {
    if writer.capture.has_photos() && writer.figures.lights.is_empty() {
        match writer.add_figure_lit_by_photos(figure, at, size, &console.progress())? {
            Ok(light) => console.note(light),
            Err(cause) => console.note(format!("the figure is lit as in a studio: {cause}")),
        }
    } else {
        writer.add_figure(figure, at, size)?;
    }
    Ok(writer.clone())
}

pub fn direction(project: &Project, [azimuth, elevation]: [f64; 2]) -> DVec3 {
    project.capture.direction(azimuth.to_radians(), elevation.to_radians())
}

fn change(
    console: &Console,
    path: &Path,
    edit: impl FnOnce(&mut ProjectWriter, &mut Figures) -> Result<()>,
) -> Result<()> {
    let mut writer = ProjectWriter::open(path)?;
    let mut figures = writer.figures.clone();
    edit(&mut writer, &mut figures)?;
    writer.set_figures(figures)?;
    let Figures { cuts, bends, lights, objects, .. } = &writer.figures;
    let anchors: usize = objects.values().map(|object| object.anchors.len()).sum();
    let stretches: usize = objects.values().map(|object| object.stretches.len()).sum();
    let counts = format!(
        "cuts: {}, bends: {}, anchors: {anchors}, stretches: {stretches}, lights: {}",
        cuts.len(),
        bends.len(),
        lights.len()
    );
    report(console, path, &writer, &counts)
}

fn report(console: &Console, path: &Path, project: &Project, what: &str) -> Result<()> {
    let figures = &project.figures;
    let mut json = counts(&project.proxy).0;
    json["objects"] = figures.objects.keys().cloned().collect();
    json["cuts"] = figures.cuts.len().into();
    console.report(json, format_args!("{} now has {what}", path.display()))?;
    console.suggest("render", path, "-o figure.png");
    Ok(())
}

impl Mapping {
    fn write(
        self,
        console: &Console,
        make: fn(&Project, vergence::Progress) -> Result<RangeMap, project::Error>,
    ) -> Result<()> {
        Output::PICTURE.check(&self.output)?;
        let map = make(&Project::open(&self.project)?, &console.progress())?;
        write_picture(&self.output, &map.picture())?;
        console.report(
            json!({"directions": map.directions(), "share": map.share()}),
            format_args!(
                "Wrote {}: it holds for {:.1} % of {} directions",
                self.output.display(),
                100.0 * map.share(),
                map.directions()
            ),
        )?;
        console.suggest("open", &self.project, "");
        Ok(())
    }
}
