//! `calibrate rig`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use vergence::calibration::{
    BoardDetections, ListFormat, Poses, RigOptions, calibrate_lens, calibrate_rig, read_lens,
};
use vergence::formats::Columns;
use vergence::formats::Output;

use super::calibrate::BoardFlags;
use super::source::{Assumptions, Rigs};
use super::{Console, values};

/// Find where a camera sits on its tracked rig, with the scene's scale and the clocks' offset
#[derive(Args)]
#[command(after_help = "Examples:\n  vergence calibrate rig --rig-poses walk.c3d --rig camera.toml \
                        --camera-poses scene --fps 25 -o rig.toml --report rig.html\n  \
                        vergence calibrate rig --rig-poses arm.txt --camera-poses photos --board 9x6 \
                        --square 25mm -o rig.toml")]
pub struct CalibrateRig {
    /// The rig in the tracker's frame: a take, a list of poses, or a folder with one take for each still
    #[arg(long, value_name = "F")]
    rig_poses: PathBuf,
    /// The camera in its scene: a list of poses, a COLMAP model or a project; with --board, photos or a video
    #[arg(long, value_name = "F", num_args = 1.., required = true)]
    camera_poses: Vec<PathBuf>,
    /// The calibration to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also write an HTML page with plots and a verdict
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// The camera's poses are in metres, which fixes the scale at 1
    #[arg(long)]
    metric: bool,
    /// Which of the take's bodies is the rig
    #[arg(long, value_name = "NAME")]
    body: Option<String>,
    #[command(flatten)]
    rigs: Rigs,
    /// The camera's lens [default: the model's, or found from the board]
    #[arg(long, value_name = "FILE")]
    lens: Option<PathBuf>,
    /// Time each photo by the frame number that ends its name
    #[arg(long, value_name = "HZ", value_parser = values::positive)]
    fps: Option<f64>,
    /// Camera stamp + S = tracker time [default: found]
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = values::finite)]
    time_offset: Option<f64>,
    /// Pair by name or order, even if the poses have times
    #[arg(long)]
    stills: bool,
    #[command(flatten)]
    lists: Lists,
    #[command(flatten)]
    target: BoardFlags,
    #[command(flatten)]
    assumptions: Assumptions,
}

#[derive(Args)]
#[command(next_help_heading = "Where a list of poses is ambiguous")]
struct Lists {
    /// Its columns, from: t ns name x y z qx qy qz qw rx ry rz matrix _ (as in "qw qx qy qz x y z")
    #[arg(long, value_name = "WORDS")]
    rig_columns: Option<Columns>,
    /// Likewise
    #[arg(long, value_name = "WORDS")]
    camera_columns: Option<Columns>,
    /// Its unit of length: mm, cm, m or in
    #[arg(long, value_name = "UNIT", value_parser = values::unit)]
    rig_unit: Option<f64>,
    /// Likewise
    #[arg(long, value_name = "UNIT", value_parser = values::unit)]
    camera_unit: Option<f64>,
    /// It holds rig_from_tracker
    #[arg(long)]
    invert_rig: bool,
    /// It holds camera_from_scene
    #[arg(long)]
    invert_camera: bool,
}

impl CalibrateRig {
    pub fn run(self, console: &Console) -> Result<()> {
        Output::FileOfAnyName(&["toml"]).check(&self.output)?;
        self.report.iter().try_for_each(|path| Output::FileOfAnyName(&["html", "htm"]).check(path))?;
        let lists = self.lists;
        let mut options = RigOptions::default();
        options.metric = self.metric;
        options.time_offset = self.time_offset;
        options.fps = self.fps;
        options.stills = self.stills;
        options.lens = self.lens.as_deref().map(read_lens).transpose()?;
        let mut of_rig = ListFormat::default();
        let mut of_camera = ListFormat::default();
        of_rig.columns = lists.rig_columns;
        of_rig.unit = lists.rig_unit;
        of_rig.invert = lists.invert_rig;
        of_rig.body = self.body;
        of_rig.rig = self.rigs.read()?;
        of_rig.assumed = self.assumptions.get();
        of_camera.columns = lists.camera_columns;
        of_camera.unit = lists.camera_unit;
        of_camera.invert = lists.invert_camera;

        let rig = Poses::read(&self.rig_poses, &of_rig)?;
        let camera = match self.target.board()? {
            Some(board) => {
                let detections = BoardDetections::find(&self.camera_poses, &board, &console.progress())?;
                Poses::of_board(
                    &detections,
                    &options.lens.map_or_else(|| calibrate_lens(&detections).map(|fit| fit.lens), Ok)?,
                )?
            }
            None => {
                ensure!(
                    self.camera_poses.len() == 1,
                    "--camera-poses takes one file, unless they are photos of a --board"
                );
                Poses::read(&self.camera_poses[0], &of_camera)?
            }
        };
        rig.warnings().iter().chain(camera.warnings()).for_each(|warning| console.note(warning));
        let solution = calibrate_rig(&rig, &camera, &options)?;
        self.report.iter().try_for_each(|path| solution.write_report(path))?;
        solution.calibration.write(&self.output)?;

        solution.warnings.iter().for_each(|warning| console.log(format_args!("warning: {warning}")));
        let figures: String =
            solution.figures().iter().map(|(label, figure)| format!("{label:19}{figure}\n")).collect();
        console.report(serde_json::to_value(&solution)?, figures + &solution.verdict())?;
        console.suggest("import VIDEO PROJECT --track TAKE --calibration", &self.output, "");
        Ok(())
    }
}
