//! `proxy …`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use glam::DVec3;
use serde_json::{Value, json};
use vergence::fitting;
use vergence::formats::{read_mesh, write_mesh};
use vergence::geometry::Mesh;
use vergence::project::{Project, ProjectWriter};

use super::poses::{self, PoseCheck};
use super::{Console, detail, values};

const NO_PHOTOS: &str = "the project has no photos to fit a proxy to";
const MOST_FACES: usize = 4_000_000;

/// Make, replace or export the proxy
#[derive(Subcommand)]
pub enum Proxy {
    /// Replace the proxy with an OBJ, PLY or glTF mesh, in the project's coordinates
    #[command(after_help = "Example:\n  vergence proxy import street mesh.obj")]
    Import {
        /// The project's folder
        project: PathBuf,
        /// The file to read
        mesh: PathBuf,
        /// Add it to the proxy, in place of replacing that
        #[arg(long)]
        append: bool,
    },
    /// Write the proxy as OBJ, PLY or glTF
    #[command(after_help = "Example:\n  vergence proxy export street mesh.glb")]
    Export {
        /// The project's folder
        project: PathBuf,
        /// The file to write
        mesh: PathBuf,
    },
    /// Replace the proxy with the rectangle through most of the sparse points
    #[command(after_help = "Example:\n  vergence proxy plane street")]
    Plane {
        /// The project's folder
        project: PathBuf,
    },
    /// Replace the proxy with one that is fitted to the photos
    #[command(after_help = "Example:\n  vergence proxy auto street --faces 500")]
    Auto {
        /// The project's folder
        project: PathBuf,
        /// The most faces that it may have; a few hundred are easiest to edit
        #[arg(
            long, value_name = "N", default_value_t = fitting::DEFAULT_FACES as u32,
            value_parser = clap::value_parser!(u32).range(fitting::FEWEST_FACES as i64..),
        )]
        faces: u32,
        /// Do not go on to check the poses and to fit each photo's own depth, which takes longer than the proxy
        #[arg(long)]
        no_detail: bool,
        #[command(flatten)]
        pose_check: PoseCheck,
    },
    /// Move the proxy's vertices until the photos agree on it
    #[command(after_help = "Example:\n  vergence proxy refine street")]
    Refine {
        /// The project's folder
        project: PathBuf,
    },
    /// Cut away what is outside a box; painted parts stay whole
    #[command(after_help = "Example:\n  vergence proxy crop street --box -8,-3,-0.5,8,4,9")]
    Crop {
        /// The project's folder
        project: PathBuf,
        /// Two opposite corners, in the working frame that `vergence orient` sets
        #[arg(long = "box", value_name = "X0,Y0,Z0,X1,Y1,Z1")]
        #[arg(allow_hyphen_values = true, value_parser = values::segment)]
        corners: [DVec3; 2],
    },
    /// Remove long faces, small loose pieces and loose vertices
    #[command(after_help = "Example:\n  vergence proxy clean street")]
    Clean {
        /// The project's folder
        project: PathBuf,
    },
    /// Cut every face in four
    #[command(after_help = "Example:\n  vergence proxy subdivide street")]
    Subdivide {
        /// The project's folder
        project: PathBuf,
    },
    /// Take back the last edit of the proxy, its figures, the scale or the working frame
    #[command(after_help = "Example:\n  vergence proxy undo street")]
    Undo {
        /// The project's folder
        project: PathBuf,
    },
    /// Repeat the last edit that was undone
    #[command(after_help = "Example:\n  vergence proxy redo street")]
    Redo {
        /// The project's folder
        project: PathBuf,
    },
}

impl Proxy {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Import { project, mesh, append: true } => {
                change(console, &project, |project| Ok(project.append(&read_mesh(&mesh)?)?))
            }
            Self::Crop { project, corners } => change(console, &project, |project| {
                ensure!(
                    corners[0].cmpne(corners[1]).all(),
                    "the box is flat; its corners must differ in X, Y and Z"
                );
                if project.world_from_scene().is_none() {
                    console
                        .note("the project has not been oriented, so the box is in its stored coordinates");
                }
                Ok(project.crop(corners)?)
            }),
            Self::Clean { project } => change(console, &project, |project| {
                console.note(format_args!("removed {}", project.clean()?));
                Ok(())
            }),
            Self::Import { project, mesh, append: false } => {
                change(console, &project, |project| Ok(project.set_proxy(read_mesh(&mesh)?)?))
            }
            Self::Plane { project } => {
                fit(console, &project, |project| Ok(project.fitted_plane().unwrap_or_default()))
            }
            Self::Auto { project, faces, no_detail, pose_check } => change(console, &project, |project| {
                build(console, project, faces as usize)?;
                if project.remove_detail()? && no_detail {
                    console.note("the detail of the earlier proxy is removed");
                }
                if no_detail {
                    return Ok(());
                }
                if pose_check
                    .run(project, console)
                    .is_some_and(|better| poses::adopt(project, &better, console))
                {
                    build(console, project, faces as usize)?;
                }
                detail::remark_on(console, &project.fit_detail(&console.progress())?);
                Ok(())
            }),
            Self::Refine { project } => fit(console, &project, |project| {
                let mut mesh = project.photographed();
                ensure!(!mesh.faces.is_empty(), "the proxy has no faces; `vergence proxy auto` makes some");
                let all: Vec<u32> = (0..mesh.vertices.len() as u32).collect();
                mesh.vertices = fitting::refine(&project.capture, &mesh, &all, &console.progress())?;
                Ok(mesh)
            }),
            Self::Undo { project } => change(console, &project, |project| {
                project.undo()?.then_some(()).context("there is nothing to undo")
            }),
            Self::Redo { project } => change(console, &project, |project| {
                project.redo()?.then_some(()).context("there is nothing to redo")
            }),
            Self::Subdivide { project } => change(console, &project, |project| {
                let proxy = &project.proxy;
                ensure!(!proxy.faces.is_empty(), "the proxy has no faces; `vergence proxy plane` makes two");
                ensure!(
                    4 * proxy.faces.len() <= MOST_FACES,
                    "that would pass the limit of {MOST_FACES} faces"
                );
                Ok(project.set_proxy(proxy.subdivided())?)
            }),
            Self::Export { project, mesh } => {
                let proxy = Project::open(&project)?.proxy;
                write_mesh(&mesh, &proxy)?;
                let (json, text) = counts(&proxy);
                console.report(json, format_args!("Wrote {}: {text}", mesh.display()))?;
                console.suggest("proxy import", &project, "EDITED-MESH");
                Ok(())
            }
        }
    }
}

fn build(console: &Console, project: &mut ProjectWriter, faces: usize) -> Result<()> {
    ensure!(project.capture.has_photos(), NO_PHOTOS);
    ensure!(!project.is_packed(), vergence::lumigraph::Error::Packed);
    Ok(project.set_photographed(fitting::build(&project.capture, faces, &console.progress())?)?)
}

/// Replaces all but the painted parts.
fn fit(console: &Console, path: &Path, make: impl FnOnce(&Project) -> Result<Mesh>) -> Result<()> {
    change(console, path, |project| {
        ensure!(project.capture.has_photos(), NO_PHOTOS);
        Ok(project.set_photographed(make(project)?)?)
    })
}

fn change(console: &Console, path: &Path, edit: impl FnOnce(&mut ProjectWriter) -> Result<()>) -> Result<()> {
    let mut project = ProjectWriter::open(path)?;
    edit(&mut project)?;
    detail::note_if_stale(console, &project)?;
    let (json, text) = counts(&project.proxy);
    console.report(json, format_args!("The proxy has {text}"))?;
    console.suggest("open", path, "");
    Ok(())
}

/// A mesh's size, for programs and for people.
pub fn counts(mesh: &Mesh) -> (Value, String) {
    let vertices = mesh.vertices.len();
    let faces = mesh.faces.len();
    (json!({"vertices": vertices, "faces": faces}), format!("{vertices} vertices, {faces} faces"))
}
