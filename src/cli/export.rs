//! `export`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::{Value, json};
use vergence::capture::Capture;
use vergence::export::{SceneOptions, TextureReport, export_scene};
use vergence::formats::{Output, export_warning, is_scene_file, write_poses};
use vergence::project::Project;

use super::Console;
use super::detail::note_if_stale;

/// Write the whole scene, or only the poses, for other programs
#[derive(Args)]
#[command(after_help = "Examples:\n  vergence export street -o street.glb --photos undistorted\n  \
                        vergence export street -o street/transforms.json\n  vergence export street -o model")]
pub struct Export {
    /// The project's folder
    project: PathBuf,
    /// A .glb, .gltf or .obj file, for the scene; a .json file, for a transforms.json; or a folder, for a COLMAP text
    /// model
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The scene's texture has at most so many pixels a side [default: 4096]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(64..=8192))]
    texture: Option<u32>,
    /// Also write the photos here, undistorted to match the scene's cameras
    #[arg(long, value_name = "DIR")]
    photos: Option<PathBuf>,
    /// Keep the part that closes a fitted proxy's background
    #[arg(long)]
    with_background: bool,
}

/// The keys that describe a baked texture.
pub fn texture_as_json(TextureReport { size, islands, filled, .. }: TextureReport, json: &mut Value) {
    json["texture"] = json!(size);
    json["islands"] = islands.into();
    json["filled"] = filled.into();
}

impl Export {
    pub fn run(self, console: &Console) -> Result<()> {
        if is_scene_file(&self.output) {
            return self.write_scene(console);
        }
        if !self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
            Output::Folder(&["glb", "gltf", "obj", "json"]).check(&self.output)?;
        }
        ensure!(
            self.texture.is_none() && self.photos.is_none() && !self.with_background,
            "--texture, --photos and --with-background are for a scene, whose name ends in .glb, .gltf or .obj"
        );
        let Capture { views, points, photo_folder, .. } = Project::open(&self.project)?.capture;
        ensure!(!views.is_empty(), "the project has no photos; `-o FILE.glb` writes its figures");
        write_poses(&self.output, &views, &points, &photo_folder)?;
        let warning = export_warning(&self.output, &views);
        warning.iter().for_each(|warning| console.log(format_args!("warning: {warning}")));
        console.report(
            json!({"views": views.len(), "points": points.len(), "warnings": warning.as_slice()}),
            format_args!("Wrote {}: {} views, {} points", self.output.display(), views.len(), points.len()),
        )?;
        console.suggest("proxy export", &self.project, "mesh.ply");
        Ok(())
    }

    fn write_scene(self, console: &Console) -> Result<()> {
        let project = Project::open(&self.project)?;
        note_if_stale(console, &project)?;
        let mut options = SceneOptions::default();
        options.texture_side = self.texture.unwrap_or(options.texture_side);
        options.with_background = self.with_background;
        options.photos = self.photos;
        let report = export_scene(&project, &self.output, &options, &console.progress())?;
        console.remark(&report.remarks);
        let names = |paths: &[PathBuf]| {
            paths.iter().map(|path| Value::from(path.to_string_lossy())).collect::<Value>()
        };
        let mut json = json!({
            "files": names(&report.files), "photos": names(&report.photos), "faces": report.faces,
            "cameras": report.cameras, "paths": report.paths, "notes": report.remarks.notes,
            "warnings": report.remarks.warnings,
        });
        report.texture.into_iter().for_each(|texture| texture_as_json(texture, &mut json));
        console.report(json, &report)?;
        if project.capture.has_photos() {
            console.suggest("publish", &self.project, "-o page.html");
        }
        Ok(())
    }
}
