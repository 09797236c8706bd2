//! A private Monado, with a head and hands that the test moves through its remote driver.

use std::io::Write;
use std::process::{Command, Stdio};

use glam::{Quat, Vec3, vec3};

use crate::harness::{Running, Sandbox, eventually, repository};
use crate::screen::Screen;

#[derive(Clone, Copy, Default)]
pub struct Hand {
    pub place: Vec3,
    pub trigger: f32,
    pub button: bool,
    /// For a bare hand, how far its fingers are curled, from the little one to the thumb.
    pub curls: Option<[f32; 5]>,
}

pub const HEAD: Vec3 = vec3(0.0, 1.6, 0.0);

pub struct Monado<'a> {
    service: Running,
    sandbox: &'a Sandbox,
    pub screen: Screen,
    /// Whether the eyes see as a Quest 3's do, from the next pose on: 54° outward and 40° inward, 44° up and 55° down.
    pub is_quest_3: bool,
}

impl<'a> Monado<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Self {
        let screen = Screen::new();
        let service = Running::start(script(sandbox, &screen).arg("serve").stdin(Stdio::piped()));
        eventually("Monado", || sandbox.path("monado_comp_ipc").exists().then_some(()));
        let mut monado = Self { service, sandbox, screen, is_quest_3: false };
        monado.pose(0.0, Hand::default());
        monado
    }

    /// The program as Monado's client, with both validation layers on.
    pub fn command(&self, line: &str) -> Command {
        let mut command = script(self.sandbox, &self.screen);
        command.args(["run", env!("CARGO_BIN_EXE_vergence"), "--json"]).args(line.split(' '));
        command
            .env("XR_ENABLE_API_LAYERS", "XR_APILAYER_LUNARG_core_validation")
            .env("XR_CORE_VALIDATION_EXPORT_TYPE", "text")
            .env("VERGENCE_VALIDATE", "1");
        command
    }

    /// Turns the head to the left, and puts the right hand somewhere.
    pub fn pose(&mut self, yaw: f32, right: Hand) {
        let floats = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
        let pose = |turn: Quat, place: Vec3| [floats(&turn.to_array()), floats(&place.to_array())].concat();
        let hand = |hand: Hand| {
            let flags = [hand.curls.is_some(), hand.curls.is_none(), false, false, hand.button].map(u8::from);
            [
                pose(Quat::IDENTITY, hand.place),
                vec![0; 24],
                floats(&hand.curls.unwrap_or_default()),
                floats(&[hand.trigger]),
                vec![0; 28],
                flags.into(),
                vec![0; 11],
            ]
            .concat()
        };
        let view = |[left, right]: [f32; 2], x: f32| {
            let angles = [left, right, 44.0, -55.0].map(f32::to_radians);
            [floats(&angles), pose(Quat::IDENTITY, Vec3::X * x), vec![0; 4]].concat()
        };
        let packet = [
            b"mndrmt3\0".into(),
            view([-54.0, 40.0], -0.0315),
            view([-40.0, 54.0], 0.0315),
            pose(Quat::from_rotation_y(yaw), HEAD),
            vec![self.is_quest_3.into(), 0, 0, 0],
            hand(Hand::default()),
            hand(right),
        ]
        .concat();
        self.service.child().stdin.as_mut().unwrap().write_all(&packet).unwrap();
    }

    pub fn kill(&mut self) {
        self.service.child().wait().unwrap();
    }
}

impl Drop for Monado<'_> {
    /// Waiting closes the script's input, at which it ends the service.
    fn drop(&mut self) {
        self.kill();
    }
}

fn script(sandbox: &Sandbox, screen: &Screen) -> Command {
    let mut command = Command::new(repository("scripts/monado"));
    command.current_dir(sandbox.path("")).env("DISPLAY", &screen.display);
    command.envs(["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"].map(|name| (name, sandbox.path(""))));
    command
}
