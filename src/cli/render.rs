//! `render`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use glam::UVec2;
use serde_json::json;
use vergence::capture::Viewpoint;
use vergence::display::Offscreen;
use vergence::formats::{Reconstruction, write_picture};
use vergence::project::Project;
use vergence::proxy::Proxy;
use vergence::render::{Blend, Frame, Show, Stereo};

use super::{Console, values};

/// Draw pictures with no window
#[derive(Args)]
#[command(
    after_help = "Examples:\n  vergence render street --pair 12 --stereo anaglyph --wireframe -o pair.png\n  \
                        vergence render street --cameras held-out/sparse -o views"
)]
pub struct Render {
    /// The project's folder
    project: PathBuf,
    /// The picture to write or, with --cameras, the folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Look from a photo's pose, through its lens
    #[arg(long, value_name = "NAME", group = "viewpoint")]
    view: Option<String>,
    /// Look from a stereo pair, counted from 0 [default: the middle one]
    #[arg(long, value_name = "N", group = "viewpoint")]
    pair: Option<usize>,
    /// Look at the subject from this azimuth and elevation, in degrees
    #[arg(long, value_name = "AZ,EL", group = "viewpoint", allow_hyphen_values = true, value_parser = values::numbers::<2>)]
    look: Option<[f64; 2]>,
    /// Write OUT/<stem>.png for each camera of a pose file, at its size and through its lens
    #[arg(long, value_name = "POSES", group = "viewpoint")]
    cameras: Option<PathBuf>,
    /// What to draw [default: photos for a pair, else the lumigraph]
    #[arg(long)]
    show: Option<Picture>,
    /// How the lumigraph weighs its photos
    #[arg(long, default_value = "focused")]
    blend: Blending,
    /// Draw the proxy's edges and vertices over it
    #[arg(long)]
    wireframe: bool,
    /// Draw the sparse points over it
    #[arg(long)]
    points: bool,
    #[command(flatten)]
    eyes: Eyes,
    /// The size of one eye's picture [default: the photo's]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<UVec2>,
}

#[derive(Args)]
pub struct Eyes {
    /// How the two eyes share the picture [default: mono]
    #[arg(long, value_name = "MODE", value_parser = values::stereo())]
    pub stereo: Option<Stereo>,
    /// Put each eye's picture where the other's would be
    #[arg(long)]
    pub swap_eyes: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Picture {
    Photos,
    Lumigraph,
    Field,
    Shaded,
    HeatMap,
    TestCard,
}

/// From the fastest to the best.
#[derive(Clone, Copy, ValueEnum)]
pub enum Blending {
    Vertex,
    Pixel,
    Focused,
}

impl From<Blending> for Blend {
    fn from(blending: Blending) -> Self {
        [Self::Vertex, Self::Pixel, Self::Focused][blending as usize]
    }
}

impl Render {
    pub fn run(self, console: &Console) -> Result<()> {
        let project = Project::open(&self.project)?;
        let shots = self.shots(&project)?;
        let show = self.show(&project, shots[0].0.photos[0].is_some(), console)?;
        let (proxy, progress) = (Proxy::new(project.proxy.clone()), console.progress());
        let mut offscreen = Offscreen::new(&project, &progress)?;
        for (done, (viewpoint, path)) in (1..).zip(&shots) {
            let mut frame = Frame::new(*viewpoint, &proxy, show);
            (frame.stereo, frame.swap_eyes) = (self.eyes.stereo.unwrap_or_default(), self.eyes.swap_eyes);
            (frame.wireframe, frame.points, frame.blend) =
                (self.wireframe, self.points, Some(self.blend.into()));
            write_picture(
                path,
                &offscreen.picture(&frame, self.size.unwrap_or(viewpoint.eyes[0].lens.size))?,
            )?;
            progress("Rendering", done, shots.len());
        }
        let files: Vec<_> = shots.iter().map(|(_, path)| path.to_string_lossy()).collect();
        let count =
            if self.cameras.is_some() { format!("{} pictures to ", files.len()) } else { String::new() };
        console.report(
            json!({"files": files, "device": offscreen.device_name()}),
            format_args!("Wrote {count}{}", self.output.display()),
        )
    }

    fn show(&self, project: &Project, has_photo: bool, console: &Console) -> Result<Show> {
        let has_proxy = !project.proxy.faces.is_empty();
        let prefers_photos = has_photo && (self.view.is_none() || !has_proxy);
        Ok(match self.show.unwrap_or(if prefers_photos { Picture::Photos } else { Picture::Lumigraph }) {
            Picture::Photos => {
                ensure!(
                    has_photo,
                    "no photo was taken from there; use --view or --pair, or --show lumigraph"
                );
                Show::Photos
            }
            Picture::Lumigraph => {
                if !has_proxy {
                    console.note("there is no proxy, so the photos are blended on one plane; `vergence proxy --help` lists ways to make one");
                }
                Show::Lumigraph
            }
            Picture::HeatMap => Show::HeatMap,
            Picture::Field => Show::BlendingField,
            Picture::TestCard => Show::TestCard,
            Picture::Shaded => {
                ensure!(
                    has_proxy,
                    "there is no proxy to shade; `vergence proxy --help` lists ways to make one"
                );
                Show::Shaded
            }
        })
    }

    /// Each viewpoint, and the file for its picture.
    fn shots(&self, project: &Project) -> Result<Vec<(Viewpoint, PathBuf)>> {
        let capture = &project.capture;
        let baseline = if self.eyes.stereo.unwrap_or_default() == Stereo::Mono {
            0.0
        } else {
            project.default_baseline()
        };
        let viewpoint = if let Some(poses) = &self.cameras {
            let (mut stems, distance) = (HashSet::new(), capture.subject().1);
            let shot = |view: &vergence::formats::View| {
                let stem =
                    Path::new(&view.name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
                ensure!(
                    stems.insert(stem.clone()),
                    "two cameras of {} would both be written to {stem}.png",
                    poses.display()
                );
                Ok((Viewpoint::around(&view.camera, baseline, distance), self.output.join(stem + ".png")))
            };
            return Reconstruction::read(poses)?.views.iter().map(shot).collect();
        } else if let Some(name) = &self.view {
            let view = capture
                .find_view(name)
                .with_context(|| format!("no view is named {name}; `vergence info --json` lists them"))?;
            Viewpoint::of_view(capture, view, baseline)
        } else if let Some(degrees) = self.look {
            let [azimuth, elevation] = degrees.map(f64::to_radians);
            Viewpoint::around(
                &capture.camera_facing_subject(azimuth, elevation, self.size),
                baseline,
                capture.subject().1,
            )
        } else {
            let (viewpoints, count) = (project.viewpoints(), project.pairs.len());
            if let Some(pair) = self.pair {
                ensure!(
                    pair < count,
                    "there is no pair {pair}: the project has {count}, counted from 0; see `vergence pairs`"
                );
            }
            viewpoints[self.pair.unwrap_or(viewpoints.len() / 2)]
        };
        Ok(vec![(viewpoint, self.output.clone())])
    }
}
