//! `poses …`, and the check of the poses that comes before the detail is fitted.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use serde_json::json;
use vergence::fitting::{PoseRefinement, refine_poses};
use vergence::lumigraph::Error;
use vergence::project::{Project, ProjectWriter};

use super::Console;
use super::detail::note_if_stale;

/// Refine the cameras on the photos, or go back to the imported ones
#[derive(Subcommand)]
pub enum Poses {
    /// Move the cameras, and adjust their lenses, if the photos then agree much better
    #[command(after_help = "Example:\n  vergence poses refine street")]
    Refine {
        /// The project's folder
        project: PathBuf,
    },
    /// Go back to the poses and lenses that were imported
    #[command(after_help = "Example:\n  vergence poses restore street")]
    Restore {
        /// The project's folder
        project: PathBuf,
    },
}

impl Poses {
    pub fn run(self, console: &Console) -> Result<()> {
        let (Self::Refine { project: path } | Self::Restore { project: path }) = &self;
        let mut project = ProjectWriter::open(path)?;
        if let Self::Refine { .. } = self {
            let refinement = refinement_of(&project, console)?;
            project.adopt_poses(&refinement)?;
            let json = json!({
                "refined": refinement.helps(), "lenses": refinement.changes_lenses,
                "error_before": refinement.error_before, "error_after": refinement.error_after,
            });
            console.report(json, &refinement)?;
            if refinement.helps() {
                console.suggest("proxy auto", path, "");
            }
        } else {
            let was_refined = project.restore_poses()?;
            let text =
                if was_refined { "Restored the imported poses" } else { "The poses are the imported ones" };
            console.report(json!({"restored": was_refined}), text)?;
        }
        note_if_stale(console, &project)
    }
}

fn refinement_of(project: &Project, console: &Console) -> Result<PoseRefinement> {
    let proxy = project.photographed();
    ensure!(!project.is_packed(), Error::Packed);
    ensure!(!proxy.faces.is_empty(), Error::NoProxy);
    Ok(refine_poses(&project.capture, &proxy, &console.progress())?)
}

#[derive(Args)]
pub struct PoseCheck {
    /// Leave the poses and lenses as they are, even if the photos would agree much better with others
    #[arg(long)]
    keep_poses: bool,
}

impl PoseCheck {
    /// Better poses, if there are any. The command goes on if they cannot be checked.
    pub fn run(&self, project: &Project, console: &Console) -> Option<PoseRefinement> {
        if self.keep_poses {
            return None;
        }
        let outcome = refinement_of(project, console);
        outcome
            .inspect_err(|error| console.note(format_args!("the poses are kept: {error}")))
            .ok()
            .filter(PoseRefinement::helps)
    }
}

/// Stores refined poses in the course of another command, which goes on with the old ones if that fails.
pub fn adopt(project: &mut ProjectWriter, refinement: &PoseRefinement, console: &Console) -> bool {
    let outcome = project.adopt_poses(refinement);
    match &outcome {
        Ok(()) => console.note(format_args!("{refinement}. `vergence poses restore` undoes that")),
        Err(error) => console.note(format_args!("better poses were found, but are not stored: {error}")),
    }
    outcome.is_ok()
}
