//! `info`, `scale` and `orient`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{ArgAction, ArgGroup, Args};
use glam::DVec3;
use serde_json::{Value, json};
use vergence::capture::Capture;
use vergence::project::{DetailState, Project, ProjectWriter};
use vergence::proxy::Landmarks;

use super::pairs::pairs_as_json;
use super::proxy::counts;
use super::{Console, values};

/// Describe a project
#[derive(Args)]
#[command(after_help = "Example:\n  vergence info street --json")]
pub struct Info {
    /// The project's folder
    project: PathBuf,
}

impl Info {
    pub fn run(self, console: &Console) -> Result<()> {
        let project = Project::open(&self.project)?;
        let Capture { views, points, up, .. } = &project.capture;
        let listed = views.iter().map(|view| {
            let size = view.camera.lens.size;
            let pose = view.camera.scene_from_camera;
            json!({"name": view.name, "width": size.x, "height": size.y, "scene_from_camera": pose.rows()})
        });
        let first = views.first().map(|view| {
            format!(" (the first is {}, {}×{})", view.name, view.camera.lens.size.x, view.camera.lens.size.y)
        });
        let parts: Vec<&str> = project.proxy.parts.keys().map(String::as_str).collect();
        let detail = match project.detail_state()? {
            DetailState::Current => "current",
            DetailState::Stale => "stale",
            _ => "none",
        };
        console.report(
            json!({
                "views": listed.collect::<Value>(),
                "points": points.len(),
                "pairs": pairs_as_json(&project),
                "proxy": counts(&project.proxy).0,
                "parts": parts,
                "detail": detail,
                "up": up,
                "metric": project.is_metric,
                "world_from_scene": project.world_from_scene(),
            }),
            [
                format!("views   {}{}", views.len(), first.unwrap_or_default()),
                format!("points  {}", points.len()),
                format!("pairs   {}", project.pairs.len()),
                format!("proxy   {}", counts(&project.proxy).1),
                format!("parts   {}", if parts.is_empty() { "none".into() } else { parts.join(", ") }),
                format!("detail  {detail}"),
                format!("up      {up:.3}"),
                format!(
                    "units   {}",
                    if project.is_metric {
                        "metres"
                    } else {
                        "the source's own; `vergence scale` makes them metres"
                    }
                ),
            ]
            .join("\n"),
        )?;
        console.suggest(
            if project.proxy.faces.is_empty() && !views.is_empty() { "proxy auto" } else { "open" },
            &self.project,
            "",
        );
        Ok(())
    }
}

/// Set the metric scale
#[derive(Args)]
#[command(group(ArgGroup::new("how").required(true).args(["factor", "between"])))]
#[command(
    after_help = "Example:\n  vergence scale street --between frame_0000.jpg frame_0040.jpg --distance 1.3m"
)]
pub struct Scale {
    /// The project's folder
    project: PathBuf,
    /// Metres in one of the project's present units; 1 says that they are metres already
    #[arg(long, value_name = "F", value_parser = values::positive)]
    factor: Option<f64>,
    /// Two places, each a view's name, a sparse point's id, or X,Y,Z
    #[arg(long, num_args = 2, value_names = ["A", "B"], requires = "distance", allow_hyphen_values = true)]
    between: Vec<String>,
    /// The true distance between those two
    #[arg(long, value_name = "L", requires = "between", conflicts_with = "factor", value_parser = values::length)]
    distance: Option<f64>,
}

fn place_named(capture: &Capture, name: &str) -> Result<DVec3> {
    let view = capture.find_view(name).map(|view| capture.views[view].camera.centre());
    let point = || Some(capture.points.iter().find(|point| Ok(point.id) == name.parse())?.position);
    let place = view.or_else(point).or_else(|| values::numbers(name).ok().map(DVec3::from));
    place.with_context(|| {
        format!(
            "`{name}` is not a view, a sparse point's id or X,Y,Z; `vergence info --json` lists the views"
        )
    })
}

impl Scale {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut project = ProjectWriter::open(&self.project)?;
        let factor = match (&self.between[..], self.distance) {
            ([a, b], Some(distance)) => {
                let measured = place_named(&project.capture, a)?.distance(place_named(&project.capture, b)?);
                ensure!(measured > 0.0, "{a} and {b} are in the same place; choose two that are far apart");
                distance / measured
            }
            _ => self.factor.context("give --factor, or --between once with --distance")?,
        };
        project.scale(factor)?;
        console.report(
            json!({"factor": factor}),
            format_args!("Scaled by {factor:.6}; lengths are now metres"),
        )?;
        console.suggest("pairs", &self.project, "");
        Ok(())
    }
}

/// Set the floor, the origin and the heading; with no flag, find the floor and the main wall
#[derive(Args)]
#[command(
    after_help = "Each place is a view's name, a sparse point's id, or X,Y,Z in stored coordinates, which stay \
                        as they are.\n\nExamples:\n  vergence orient street\n  \
                        vergence orient street --floor 412 1207 88 --origin 412 --heading 412 1207"
)]
pub struct Orient {
    /// The project's folder
    project: PathBuf,
    /// Three places on the floor
    #[arg(long, num_args = 3, value_names = ["A", "B", "C"], allow_hyphen_values = true, action = ArgAction::Set)]
    floor: Vec<String>,
    /// The place that becomes 0,0,0
    #[arg(long, value_name = "A", allow_hyphen_values = true)]
    origin: Option<String>,
    /// Two places; seen from above, x runs from the first to the second
    #[arg(long, num_args = 2, value_names = ["A", "B"], allow_hyphen_values = true, action = ArgAction::Set)]
    heading: Vec<String>,
}

impl Orient {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut project = ProjectWriter::open(&self.project)?;
        let places = |names: &[String]| -> Result<Vec<DVec3>> {
            names.iter().map(|name| place_named(&project.capture, name)).collect()
        };
        let mut landmarks = Landmarks::default();
        landmarks.floor = places(&self.floor)?.try_into().ok();
        landmarks.origin = places(self.origin.as_slice())?.pop();
        landmarks.heading = places(&self.heading)?.try_into().ok();
        let text = match landmarks == Landmarks::default() {
            true => project.orient_by_itself()?.to_string(),
            false => project.orient(&landmarks).map(|()| "Set the working frame".to_owned())?,
        };
        console.report(json!({"world_from_scene": project.world_from_scene()}), text)?;
        console.suggest("open", &self.project, "");
        Ok(())
    }
}
