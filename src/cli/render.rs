//! `render`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use glam::UVec2;
use image::{DynamicImage, RgbImage};
use serde_json::json;
use vergence::capture::Viewpoint;
use vergence::display::Offscreen;
use vergence::formats::{
    Output, Reconstruction, Remarks, VideoOptions, is_video, series_output, write_clear_picture,
    write_picture, write_video_with,
};
use vergence::geometry::Camera;
use vergence::project::Project;
use vergence::proxy::Colour;
use vergence::render::{Frame, Show, Stereo};

use super::eyes::{Eyes, SecondEye};
use super::lumigraph::{Blending, Keep, Loaded, view_named};
use super::staging::Staging;
use super::{Console, values};

/// Draw pictures with no window
#[derive(Args)]
#[command(
    after_help = "Examples:\n  vergence render street --pair 12 --stereo anaglyph --wireframe -o pair.png\n  \
                        vergence render street --cameras held-out/sparse -o views\n  \
                        vergence render street --orbit 240 -o street.mp4\n  \
                        vergence render street --path tour --fps 25 --size 1920x1080 -o tour.mp4"
)]
pub struct Render {
    #[command(flatten)]
    project: Loaded,
    /// The picture to write; with --cameras, --orbit or --path, a folder or a video
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Look from a photo's pose, through its lens
    #[arg(long, value_name = "NAME", group = "viewpoint")]
    view: Option<String>,
    /// Look from a stereo pair, counted from 0 [default: the middle one]
    #[arg(long, value_name = "N", group = "viewpoint")]
    pair: Option<usize>,
    /// Look at the subject from this azimuth and elevation, in degrees
    #[arg(
        long, value_name = "AZ,EL", group = "viewpoint", allow_hyphen_values = true,
        value_parser = values::numbers::<2>,
    )]
    look: Option<[f64; 2]>,
    /// Write OUT/<stem>.png for each camera of a pose file, at its size and through its lens
    #[arg(long, value_name = "POSES", group = "viewpoint")]
    cameras: Option<PathBuf>,
    /// Film a loop of so many frames around the subject, or to and fro before it
    #[arg(long, value_name = "FRAMES", group = "viewpoint", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    orbit: Option<u32>,
    /// Film one of the project's camera paths
    #[arg(long, value_name = "NAME", group = "viewpoint")]
    path: Option<String>,
    /// The frames in a second of a video or a path, such as 25 or 29.97 [default: 30]
    #[arg(long, value_name = "N", value_parser = values::frame_rate)]
    fps: Option<f64>,
    /// Keep every pixel of a video exactly, for an editing program
    #[arg(long)]
    lossless: bool,
    /// What to draw [default: photos for a pair, else the lumigraph]
    #[arg(long)]
    show: Option<Picture>,
    #[command(flatten)]
    blending: Blending,
    #[command(flatten)]
    keep: Keep,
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
    /// What shows where every photo is masked; a PNG is then opaque [default: the project's, and clear in a PNG]
    #[arg(long, value_name = "RRGGBB")]
    background: Option<Colour>,
    #[command(flatten)]
    staging: Staging,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Picture {
    Photos,
    Lumigraph,
    Field,
    Discarded,
    Shaded,
    HeatMap,
    TestCard,
}

impl Render {
    pub fn run(self, console: &Console) -> Result<()> {
        let is_series = self.orbit.is_some() || self.cameras.is_some() || self.path.is_some();
        let is_film = is_series && is_video(&self.output);
        ensure!(
            is_series || (self.fps.is_none() && !self.lossless),
            "--fps and --lossless are for a film; add --path, --orbit or --cameras"
        );
        let output = if is_series { series_output(&self.output) } else { Output::PICTURE };
        output.check(&self.output)?;
        self.staging.masks.iter().try_for_each(|folder| Output::Folder(&[]).check(folder))?;
        let mut project = self.project.open()?;
        self.staging.apply(&mut project)?;
        if let Some(Colour(colour)) = self.background {
            ensure!(!project.is_packed(), "a packed project keeps the background that it was packed with");
            project.capture.background = colour;
        }
        let shots = self.shots(&project, console)?;
        let size_of = |viewpoint: &Viewpoint| self.size.unwrap_or(viewpoint.eyes[0].lens.size);
        ensure!(
            !is_film || shots.iter().all(|(viewpoint, _)| size_of(viewpoint) == size_of(&shots[0].0)),
            "the cameras differ in size, and a video has only one; give it with --size"
        );
        let trim = self.keep.trim(&project)?;
        let show = self.show(&project, shots[0].0.photos[0].is_some(), console)?;
        let proxy = project.to_proxy();
        let progress = console.progress();
        let mut offscreen = Offscreen::new(&project, &progress)?;
        let mut frame = Frame::new(shots[0].0, &proxy, show);
        frame.stereo = self.eyes.stereo.unwrap_or_default();
        frame.swap_eyes = self.eyes.swap_eyes;
        frame.wireframe = self.wireframe;
        frame.points = self.points;
        frame.blend = Some(self.blending.blend);
        frame.figure_samples = self.staging.samples;
        frame.trim = trim.map(Into::into);
        let mut draw = |done: usize, viewpoint: &Viewpoint, is_clear: bool| -> Result<DynamicImage> {
            frame.viewpoint = *viewpoint;
            let picture = match is_clear {
                true => offscreen.clear_picture(&frame, size_of(viewpoint))?.into(),
                false => offscreen.picture(&frame, size_of(viewpoint))?.into(),
            };
            progress("Rendering", done, shots.len());
            Ok(picture)
        };
        let files: Vec<_> = if is_film {
            let pictures = (1..).zip(&shots).map(|(done, (viewpoint, _))| draw(done, viewpoint, false));
            let pictures = pictures.map(|picture| picture.map(DynamicImage::into_rgb8));
            write_video_with(&self.output, self.video_options(), pictures)?;
            vec![self.output.to_string_lossy()]
        } else {
            for (done, (viewpoint, path)) in (1..).zip(&shots) {
                let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
                match draw(
                    done,
                    viewpoint,
                    is_png && project.capture.has_masks() && self.background.is_none(),
                )? {
                    DynamicImage::ImageRgba8(picture) => write_clear_picture(path, &picture)?,
                    picture => write_picture(path, &picture.into_rgb8())?,
                }
            }
            shots.iter().map(|(_, path)| path.to_string_lossy()).collect()
        };
        if let Some(folder) = &self.staging.masks {
            let size = size_of(&frame.viewpoint);
            let [object, shadow] = offscreen.masks(&frame, size)?;
            write_picture(&folder.join("object.png"), &object)?;
            write_picture(&folder.join("shadow.png"), &shadow)?;
            let reflection = match project.figures.mirror {
                Some(_) => offscreen.reflection_mask(&frame, size)?,
                None => RgbImage::new(object.width(), object.height()),
            };
            write_picture(&folder.join("reflection.png"), &reflection)?;
        }
        let count = if files.len() > 1 { format!("{} pictures to ", files.len()) } else { String::new() };
        console.report(
            json!({"files": files, "device": offscreen.device_name()}),
            format_args!("Wrote {count}{}", self.output.display()),
        )?;
        console.suggest("open", &self.project.project, "--stereo anaglyph");
        Ok(())
    }

    fn video_options(&self) -> VideoOptions {
        let mut options = VideoOptions::default();
        options.frames_per_second = self.fps.unwrap_or(options.frames_per_second);
        options.is_lossless = self.lossless;
        options
    }

    /// The cameras of an orbit or a path, if one is asked for.
    fn flight(&self, project: &Project, console: &Console) -> Result<Option<Vec<Camera>>> {
        let Some(name) = &self.path else {
            return Ok(self.orbit.map(|frames| project.orbit(frames as usize, self.size)));
        };
        let cameras = project.path_cameras(name, self.video_options().frames_per_second, self.size)?;
        project
            .path_warning(name, self.size)
            .iter()
            .for_each(|it| console.log(format_args!("warning: {it}")));
        Ok(Some(cameras))
    }

    fn show(&self, project: &Project, has_photo: bool, console: &Console) -> Result<Show> {
        if !project.capture.has_photos() {
            let needs_photos = !matches!(self.show, None | Some(Picture::Shaded | Picture::TestCard));
            ensure!(!needs_photos, "the project has figures and no photos, so it can only be shown shaded");
            return Ok(if self.show == Some(Picture::TestCard) { Show::TestCard } else { Show::Shaded });
        }
        let has_proxy = !project.photographed().faces.is_empty();
        let prefers_photos = has_photo && self.keep.keep.is_none() && (self.view.is_none() || !has_proxy);
        Ok(match self.show.unwrap_or(if prefers_photos { Picture::Photos } else { Picture::Lumigraph }) {
            Picture::Photos => {
                ensure!(
                    has_photo,
                    "no photo was taken from there; use --view or --pair, or --show lumigraph"
                );
                if !has_proxy && self.eyes.second_eye == SecondEye::Lumigraph {
                    console.note(
                        "there is no proxy, so the second eye sees a flat scene; run `vergence proxy auto`",
                    );
                }
                Show::Photos
            }
            Picture::Lumigraph => {
                super::detail::note_if_stale(console, project)?;
                if !has_proxy {
                    console.note(
                        "there is no proxy, so the photos are blended on one plane; `vergence proxy \
                         --help` lists ways to make one",
                    );
                }
                Show::Lumigraph
            }
            Picture::HeatMap => Show::HeatMap,
            Picture::Discarded => Show::Discarded,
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
    fn shots(&self, project: &Project, console: &Console) -> Result<Vec<(Viewpoint, PathBuf)>> {
        let capture = &project.capture;
        let baseline = if self.eyes.stereo.unwrap_or_default() == Stereo::Mono {
            0.0
        } else {
            project.default_baseline()
        };
        let viewpoint = if let Some(poses) = &self.cameras {
            let mut stems = HashSet::new();
            let distance = project.distance();
            let shot = |view: &vergence::formats::View| {
                let stem =
                    Path::new(&view.name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
                // On Windows and macOS, names that differ only in case are one file.
                ensure!(
                    stems.insert(stem.to_lowercase()),
                    "two cameras of {} would both be written to {stem}.png",
                    poses.display()
                );
                Ok((Viewpoint::around(&view.camera, baseline, distance), self.output.join(stem + ".png")))
            };
            let mut remarks = Remarks::default();
            let size = capture.views.first().map(|view| view.camera.lens.size);
            let model = Reconstruction::read_remarking(poses, size, &mut remarks)?;
            console.remark(&remarks);
            return model.views.iter().map(shot).collect();
        } else if let Some(cameras) = self.flight(project, console)? {
            let distance = project.distance();
            let shot = |(index, camera)| {
                (Viewpoint::around(&camera, baseline, distance), self.output.join(format!("{index:05}.png")))
            };
            return Ok(cameras.into_iter().enumerate().map(shot).collect());
        } else if let Some(name) = &self.view {
            Viewpoint::of_view(capture, view_named(project, name)?, baseline)
        } else if let Some(degrees) = self.look {
            let [azimuth, elevation] = degrees.map(f64::to_radians);
            Viewpoint::around(
                &project.camera_facing_subject(azimuth, elevation, self.size),
                baseline,
                project.distance(),
            )
        } else if let Some(pair) = self.pair {
            let count = project.pairs.len();
            ensure!(
                pair < count,
                "there is no pair {pair}: the project has {count}, counted from 0; see `vergence pairs`"
            );
            project.viewpoints()[pair]
        } else if capture.has_photos() {
            project.own_viewpoint(None)
        } else {
            Viewpoint::around(&project.own_viewpoint(self.size).middle(), baseline, project.distance())
        };
        let viewpoint = match (viewpoint.photos, self.eyes.second_eye) {
            ([Some(left), Some(_)], SecondEye::Lumigraph) => project.with_lumigraph_eye(left),
            _ => viewpoint,
        };
        Ok(vec![(viewpoint, self.output.clone())])
    }
}
