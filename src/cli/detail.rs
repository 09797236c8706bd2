//! `lumigraph detail`, and what other commands say of the detail.

use anyhow::Result;
use clap::Args;
use serde_json::json;
use vergence::project::{DetailReport, DetailState, Project, ProjectWriter};

use super::Console;
use super::lumigraph::Loaded;
use super::poses::{self, PoseCheck};

/// Fit each photo's own depth, for sharp outlines and thin things
#[derive(Args)]
#[command(after_help = "Example:\n  vergence lumigraph detail street")]
pub struct Detail {
    #[command(flatten)]
    project: Loaded,
    /// Fit all of it anew, and forget what edits have taken away; otherwise only what is stale is fitted
    #[arg(long)]
    afresh: bool,
    /// Remove it, so that the lumigraph is drawn on the proxy alone
    #[arg(long, conflicts_with = "afresh")]
    remove: bool,
    #[command(flatten)]
    pose_check: PoseCheck,
}

impl Detail {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut project = self.project.open()?;
        if self.remove {
            let was_there = project.remove_detail()?;
            let text = if was_there { "Removed the detail" } else { "The project has no detail" };
            return console.report(json!({"removed": was_there}), text);
        }
        if self.afresh && !project.is_packed() {
            project.remove_detail()?;
        }
        let is_first_fit = project.detail_state()? == DetailState::Missing;
        let can_be_fitted = !project.is_packed() && !project.photographed().faces.is_empty();
        if is_first_fit
            && can_be_fitted
            && let Some(better) = self.pose_check.run(&project, console)
        {
            poses::adopt(&mut ProjectWriter::open(&self.project.project)?, &better, console);
            project = self.project.open()?;
        }
        let report = project.fit_detail(&console.progress())?;
        remark_on(console, &report);
        let DetailReport { photos, fitted, with_movers, bytes, .. } = report;
        console.report(
            json!({"photos": photos, "fitted": fitted, "with_movers": with_movers, "bytes": bytes}),
            match fitted {
                0 => format!("The detail of all {photos} photos is up to date"),
                _ => format!(
                    "Fitted the detail of {fitted} of {photos} photos; it takes {:.1} MB",
                    bytes as f64 / 1e6
                ),
            },
        )?;
        console.suggest("lumigraph evaluate", &self.project.project, "--every 8");
        Ok(())
    }
}

/// Says what a fit decided by itself.
pub fn remark_on(console: &Console, report: &DetailReport) {
    report.remarks().iter().for_each(|remark| console.note(remark));
}

/// For commands that draw the lumigraph, or change what the detail was fitted to.
pub fn note_if_stale(console: &Console, project: &Project) -> Result<()> {
    if project.detail_state()? == DetailState::Stale {
        console.note(
            "the detail is stale, so what has changed is drawn on the proxy alone; \
             `vergence lumigraph detail` refits it",
        );
    }
    Ok(())
}
