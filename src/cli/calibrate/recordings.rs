//! The flags that `calibrate rig` and `calibrate check` share: the two recordings, and how to read them.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use vergence::calibration::{
    BoardDetections, ListFormat, Poses, RigCalibration, RigOptions, calibrate_lens, read_lens,
};
use vergence::formats::Columns;

use super::BoardFlags;
use crate::cli::source::{Assumptions, Rigs};
use crate::cli::{Console, values};

#[derive(Args)]
pub struct RecordingFlags {
    /// The rig in the tracker's frame: a take, a list of poses, or a folder with one take or pose for each still
    #[arg(long, value_name = "F")]
    pub rig_poses: PathBuf,
    /// The camera in its scene: a list of poses, a COLMAP model or a project; with --board, photos or a video
    #[arg(long, value_name = "F", num_args = 1.., required = true)]
    camera_poses: Vec<PathBuf>,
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
    pub assumptions: Assumptions,
}

#[derive(Args)]
#[command(next_help_heading = "Where a list of poses is ambiguous")]
struct Lists {
    /// The columns of the rig's list, as in "qw qx qy qz x y z" or "t x y z yaw pitch roll deg intrinsic-zyx". The
    /// words are: t ms us ns nsec name body x y z qx qy qz qw rx ry rz roll pitch yaw a1 a2 a3 r11…r33 matrix _,
    /// deg or rad, and an order
    #[arg(long, value_name = "WORDS")]
    rig_columns: Option<Columns>,
    /// The columns of the camera's list, in the words of --rig-columns
    #[arg(long, value_name = "WORDS")]
    camera_columns: Option<Columns>,
    /// The unit of length of the rig's list: mm, cm, m or in
    #[arg(long, value_name = "UNIT", value_parser = values::unit)]
    rig_unit: Option<f64>,
    /// The unit of length of the camera's list
    #[arg(long, value_name = "UNIT", value_parser = values::unit)]
    camera_unit: Option<f64>,
    /// The rig's list holds rig_from_tracker, and not the rig's pose
    #[arg(long)]
    invert_rig: bool,
    /// The camera's list holds camera_from_scene, and not the camera's pose
    #[arg(long)]
    invert_camera: bool,
}

pub struct Recordings {
    pub rig: Poses,
    pub camera: Poses,
    pub detections: Option<BoardDetections>,
    pub options: RigOptions,
}

impl RecordingFlags {
    /// A board is located with `--lens`, or else with a calibration's lens, or else with one that is found from it.
    pub fn read(&self, calibration: Option<&RigCalibration>, console: &Console) -> Result<Recordings> {
        let known_lens = calibration.and_then(|calibration| calibration.lens);
        let lists = &self.lists;
        let mut options = RigOptions::default();
        options.metric = self.metric;
        options.time_offset = self.time_offset;
        options.fps = self.fps;
        options.stills = self.stills;
        options.lens = self.lens.as_deref().map(read_lens).transpose()?;
        let mut of_rig = ListFormat::default();
        of_rig.columns.clone_from(&lists.rig_columns);
        of_rig.unit = lists.rig_unit;
        of_rig.invert = lists.invert_rig;
        of_rig.body.clone_from(&self.body);
        of_rig.usual_body = calibration.and_then(|calibration| calibration.body.clone());
        of_rig.rig = self.rigs.read()?;
        of_rig.assumed = self.assumptions.get();
        let mut of_camera = ListFormat::default();
        of_camera.columns.clone_from(&lists.camera_columns);
        of_camera.unit = lists.camera_unit;
        of_camera.invert = lists.invert_camera;

        let rig = Poses::read(&self.rig_poses, &of_rig)?;
        let find = |board| BoardDetections::find(&self.camera_poses, &board, &console.progress());
        let detections = self.target.board()?.map(find).transpose()?;
        let camera = match &detections {
            Some(detections) => {
                let found = || calibrate_lens(detections).map(|fit| fit.lens);
                Poses::of_board(detections, &options.lens.or(known_lens).map_or_else(found, Ok)?)?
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
        Ok(Recordings { rig, camera, detections, options })
    }
}

/// A line for each figure, and then the verdict.
pub fn summary(figures: &[(&str, String)], verdict: &str) -> String {
    figures.iter().map(|(label, figure)| format!("{label:19}{figure}\n")).collect::<String>() + verdict
}
