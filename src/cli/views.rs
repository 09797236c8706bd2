//! `views`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;
use vergence::formats::Remarks;
use vergence::project::{Project, ProjectWriter};
use vergence::proxy::Colour;

use super::Console;
use super::lumigraph::view_named;

/// Switch photos off or on, or give them masks; with no flag, list those that are
#[derive(Args)]
#[command(after_help = "Examples:\n  vergence views street --off frame_00012.jpg frame_00013.jpg\n  \
                        vergence views statue --masks statue-masks --background 202020")]
pub struct Views {
    /// The project's folder
    project: PathBuf,
    /// Photos that are no longer blended, matched, ranked or baked
    #[arg(long, value_name = "NAME", num_args = 1..)]
    off: Vec<String>,
    /// Photos that are used again
    #[arg(long, value_name = "NAME", num_args = 1..)]
    on: Vec<String>,
    /// Pictures with the photos' names, in which what is black is left out
    #[arg(long, value_name = "DIR")]
    masks: Option<PathBuf>,
    /// What shows where every photo is masked [at first: ffffff]
    #[arg(long, value_name = "RRGGBB")]
    background: Option<Colour>,
    /// Whether the masks outline an object, and do not hide things in the way [default: judged by their shape]
    #[arg(long, value_name = "BOOL")]
    cut_out: Option<bool>,
}

impl Views {
    fn change(&self, console: &Console) -> Result<Remarks> {
        let mut project = ProjectWriter::open(&self.project)?;
        let views = |names: &[String]| {
            names.iter().map(|name| view_named(&project, name)).collect::<Result<Vec<_>>>()
        };
        let off = views(&self.off)?;
        let on = views(&self.on)?;
        ensure!(!off.iter().any(|view| on.contains(view)), "a photo is named in both --off and --on");
        let masks =
            self.masks.as_ref().map(|folder| project.set_masks(folder, &console.progress())).transpose()?;
        project.switch_photos(&off, &on)?;
        self.background.map(|colour| project.set_background(colour)).transpose()?;
        self.cut_out.map(|are_cut_outs| project.set_cut_out(are_cut_outs)).transpose()?;
        Ok(masks.unwrap_or_default())
    }

    pub fn run(self, console: &Console) -> Result<()> {
        let only_lists = self.off.is_empty()
            && self.on.is_empty()
            && self.masks.is_none()
            && self.background.is_none()
            && self.cut_out.is_none();
        let remarks = if only_lists { Remarks::default() } else { self.change(console)? };
        console.remark(&remarks);
        let capture = Project::open(&self.project)?.capture;
        let named = |test: &dyn Fn(usize) -> bool| -> Vec<&str> {
            (0..capture.views.len())
                .filter(|&view| test(view))
                .map(|view| capture.views[view].name.as_str())
                .collect()
        };
        let off = named(&|view| !capture.is_on(view));
        let masked = named(&|view| capture.has_mask(view));
        let background = String::from(Colour(capture.background));
        let kind = if capture.has_cut_outs() { "they outline an object" } else { "other photos fill in" };
        let text = [
            format!("views       {}", capture.views.len()),
            format!("off         {}", if off.is_empty() { "none".into() } else { off.join(", ") }),
            format!(
                "masked      {}",
                if masked.is_empty() { "none".into() } else { format!("{}; {kind}", masked.len()) }
            ),
            format!("background  {background}"),
        ];
        let json = json!({
            "views": capture.views.len(), "off": off, "masked": masked, "cut_out": capture.has_cut_outs(),
            "background": background, "notes": remarks.notes, "warnings": remarks.warnings,
        });
        console.report(json, text.join("\n"))?;
        console.suggest("open", &self.project, "");
        Ok(())
    }
}
