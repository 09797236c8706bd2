//! Station files: the props, the screen, and how the tracked volume maps to the scene.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DMat3, DVec3};
use serde::Deserialize;

use crate::calibration;
use crate::capture::Viewpoint;
use crate::formats::{Malformed, file, text};
use crate::render::Stereo;
use crate::tracking::{self, Rig, Up};

/// The equipment that the modeler sits at. `rigs/desk.toml` is the default, and explains the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub(crate) rig: Rig,
    pub(crate) workspace: Workspace,
    pub(crate) screen: Screen,
}

/// Each station that is built in, by name.
const BUILT_IN: [(&str, &str); 3] = [
    ("desk", include_str!("../../rigs/desk.toml")),
    ("monitor", include_str!("../../rigs/monitor.toml")),
    ("wall", include_str!("../../rigs/wall.toml")),
];

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Screen {
    /// Of the picture that fills it, in metres.
    pub width: Option<f64>,
    calibration: Option<PathBuf>,
    pub stereo: Stereo,
    pub swap_eyes: bool,
    pub monitors: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StationFile {
    #[serde(default)]
    rigs: Vec<PathBuf>,
    workspace: Workspace,
    #[serde(default)]
    screen: Screen,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Workspace {
    span: f64,
    #[serde(default)]
    pub facing_deg: f64,
    pub centre: Option<DVec3>,
    /// Into a calibrated screen, along the tracker's axes.
    #[serde(skip)]
    ahead: Option<DVec3>,
}

impl StationFile {
    fn parse(text: &str) -> Result<Self, Malformed> {
        let station: Self = text::from_toml(text)?;
        let Workspace { span, facing_deg, centre, .. } = station.workspace;
        if !(0.01..=20.0).contains(&span)
            || !facing_deg.is_finite()
            || centre.is_some_and(|centre| !centre.is_finite())
        {
            return Err(Malformed::new(
                "the workspace needs a span of 0.01 to 20 metres, and finite numbers",
            ));
        }
        if station.screen.width.is_some_and(|width| !(0.05..=50.0).contains(&width)) {
            return Err(Malformed::new("the screen's width must be 0.05 to 50 metres"));
        }
        Ok(station)
    }
}

impl Default for Setup {
    fn default() -> Self {
        let desk = StationFile::parse(BUILT_IN[0].1).expect("the built-in station is valid");
        Self { rig: Rig::built_in(), workspace: desk.workspace, screen: desk.screen }
    }
}

impl Setup {
    /// Reads a station file, and the rig files that it names. `desk`, `monitor` and `wall` need no file.
    pub fn read(path: &Path) -> Result<Self, tracking::Error> {
        let station = match BUILT_IN.iter().find(|(name, _)| path == Path::new(name) && !path.is_file()) {
            Some((_, text)) => StationFile::parse(text).expect("the built-in stations are valid"),
            None => file::parse_text(path, StationFile::parse)?,
        };
        let mut setup = Self { rig: Rig::built_in(), workspace: station.workspace, screen: station.screen };
        if let Some(name) = &setup.screen.calibration {
            let screen = file::parse_text(&path.with_file_name(name), calibration::Screen::parse)?;
            setup.screen.width = Some(screen.width);
            setup.workspace.ahead = Some(screen.tracker_from_screen.rotation * DVec3::Z);
        }
        for rig in station.rigs {
            setup = setup.with_rig(Rig::read(&path.with_file_name(rig))?);
        }
        Ok(setup)
    }

    /// All that its rig files describe.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// The same station with the props of `rig` in place of its own.
    pub fn with_rig(self, rig: Rig) -> Self {
        Self { rig: self.rig.with(rig), ..self }
    }
}

impl Workspace {
    /// Takes the hand's offset from its seat, along the tracker's axes, to a point in the scene. The seat is the
    /// middle of the screen, and right, up and away are the same for the hand as for the eyes.
    pub fn scene_from_offset(&self, viewpoint: &Viewpoint, up: Up) -> DAffine3 {
        let eye = &viewpoint.eyes[0];
        let picture_side = (eye.lens.size.as_dvec2() / eye.lens.focal).max_element() * viewpoint.screen_depth;
        let scene_from_modeler = DMat3::from_cols(eye.right(), eye.forward(), -eye.down());
        let ahead = self.ahead.map(|ahead| up.to_z_up() * ahead);
        let facing = ahead.map_or(self.facing_deg.to_radians(), |ahead| ahead.x.atan2(ahead.y));
        let modeler_from_tracker = DMat3::from_rotation_z(facing) * DMat3::from_quat(up.to_z_up());
        DAffine3::from_mat3_translation(
            scene_from_modeler * modeler_from_tracker * (picture_side / self.span),
            viewpoint.focus(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_calibrated_screen_sets_the_width_and_the_way_ahead() {
        let folder = tempfile::tempdir().unwrap();
        let tracker_from_screen = crate::geometry::Rigid::looking_at(DVec3::ZERO, DVec3::X, DVec3::Z);
        let screen = calibration::Screen { width: 2.0, height: 1.0, tracker_from_screen };
        screen.write(&folder.path().join("screen.toml")).unwrap();
        let path = folder.path().join("station.toml");
        std::fs::write(&path, "workspace.span = 0.5\nscreen.calibration = 'screen.toml'").unwrap();
        let setup = Setup::read(&path).unwrap();
        let viewpoint = Viewpoint::of_photo(&crate::testing::capture_from([DVec3::ZERO]), 0, 0.064);
        let pushed = setup.workspace.scene_from_offset(&viewpoint, Up::Z).transform_vector3(DVec3::X);
        assert_eq!(setup.screen.width, Some(2.0));
        assert!(pushed.normalize().distance(viewpoint.eyes[0].forward()) < 1e-9);
    }
}
