//! The mouse, the keyboard and gamepads, routed to the editor, the flight or the view.

use std::time::Instant;

use glam::{DVec2, UVec2};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{ModifiersState, PhysicalKey};

use super::Station;
use crate::editor::{Buttons, Command, Hands};
use crate::geometry::Camera;
use crate::input::{Aim, Gamepad, Pointer, Prompt, command_for};

/// A touchpad's pixels that count as one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 40.0;
/// What a second of a full stick is worth: picture heights for the left one, notches for the right.
const STICK_SPEEDS: [f64; 2] = [0.7, 20.0];

#[derive(Default)]
pub(super) struct Desk {
    /// The mouse's buttons. Beside tracked pincers they are the other hand's; otherwise the left one pinches.
    pub buttons: Buttons,
    pub gamepad: Gamepad,
    modifiers: ModifiersState,
    pixel: Option<DVec2>,
    pointer: Pointer,
    last_handled: Option<Instant>,
}

impl Desk {
    /// Says whether the picture may have changed.
    pub fn handle(&mut self, events: &[WindowEvent], station: &mut Station) -> bool {
        let elapsed = self
            .last_handled
            .replace(Instant::now())
            .map_or(0.0, |last| last.elapsed().as_secs_f64().min(0.25));
        station.view.flight.iter_mut().for_each(|flight| flight.advance(elapsed));
        for (index, event) in events.iter().enumerate() {
            match event {
                // Of a run of moves, the last tells all.
                WindowEvent::CursorMoved { .. }
                    if matches!(events.get(index + 1), Some(WindowEvent::CursorMoved { .. })) =>
                {
                    continue;
                }
                WindowEvent::CursorMoved { position, .. } => {
                    self.move_to(DVec2::new(position.x, position.y), station)
                }
                WindowEvent::MouseInput { state, button, .. } => {
                    self.click(*button, state.is_pressed(), station)
                }
                WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                    self.scroll((*lines).into(), station)
                }
                WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                    self.scroll(pixels.y / PIXELS_PER_NOTCH, station)
                }
                WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
                // Keys that were already down when the window got the focus were meant for another.
                WindowEvent::KeyboardInput { event, is_synthetic, .. }
                    if !(*is_synthetic && event.state.is_pressed()) =>
                {
                    self.key(event, station)
                }
                WindowEvent::CloseRequested | WindowEvent::Destroyed => station.view.is_closed = true,
                _ => continue,
            }
            self.point(station);
        }
        self.follow_gamepad(elapsed, station)
            || !events.is_empty()
            || station.view.flight.as_ref().is_some_and(|flight| flight.is_moving())
    }

    fn follow_gamepad(&mut self, elapsed: f64, station: &mut Station) -> bool {
        let size = station.view.window.as_dvec2();
        let mut is_used = false;
        let middle = station.view.eye_size().as_dvec2() / 2.0;
        while let Some(command) = self.gamepad.poll() {
            self.pixel.get_or_insert(middle);
            self.point(station);
            command.into_iter().for_each(|command| self.run(command, station));
            is_used = true;
        }
        let [left, right] = self.gamepad.state.sticks().map(|stick| stick * elapsed);
        if [left, right] == [DVec2::ZERO; 2] {
            return is_used;
        }
        if let Some(flight) = &mut station.view.flight {
            flight.steer(left / elapsed, elapsed);
            flight.drag(-right * STICK_SPEEDS[0] * size.y, size.as_uvec2());
        } else {
            self.pixel = self.pixel.map(|pixel| {
                (pixel + left * STICK_SPEEDS[0] * size.y).clamp(DVec2::splat(-20.0), size + 20.0)
            });
            self.pointer.scroll(-right.y * STICK_SPEEDS[1]);
            self.point(station);
        }
        true
    }

    fn move_to(&mut self, pixel: DVec2, station: &mut Station) {
        let size: UVec2 = station.view.eye_size();
        if let (Some(before), Some(flight)) = (self.pixel.replace(pixel), &mut station.view.flight)
            && self.buttons != Buttons::default()
        {
            flight.drag(pixel - before, size);
        }
    }

    fn click(&mut self, button: MouseButton, is_down: bool, station: &mut Station) {
        match button {
            MouseButton::Left => self.buttons.left = is_down,
            MouseButton::Middle => self.buttons.middle = is_down,
            MouseButton::Right => self.buttons.right = is_down,
            _ => {}
        }
        if button == MouseButton::Right && is_down && !station.is_cursor_tracked() {
            self.run(Command::Menu, station);
        }
    }

    fn scroll(&mut self, notches: f64, station: &mut Station) {
        match &mut station.view.flight {
            Some(flight) => flight.scroll(notches),
            None => self.pointer.scroll(notches),
        }
    }

    fn key(&mut self, event: &KeyEvent, station: &mut Station) {
        let is_down = event.state.is_pressed();
        if let (Some(flight), PhysicalKey::Code(code)) = (&mut station.view.flight, event.physical_key)
            && !(is_down && self.modifiers.control_key())
            && flight.key(code, is_down)
        {
            return;
        }
        if let Some(prompt) = station.view.prompt.take_if(|_| is_down) {
            return match prompt.key(&event.logical_key) {
                Ok(prompt) => station.view.prompt = Some(prompt),
                Err(command) => command.into_iter().for_each(|command| station.run(command)),
            };
        }
        let editor = &station.session.editor;
        match command_for(&event.logical_key, self.modifiers, editor.has_tool()).filter(|_| is_down) {
            Some(command) if event.repeat && !command.repeats() => {}
            Some(command)
                if !editor.selection().is_empty()
                    && let Some(prompt) = Prompt::for_command(&command) =>
            {
                station.view.prompt = Some(prompt)
            }
            command => command.into_iter().for_each(|command| self.run(command, station)),
        }
    }

    fn run(&mut self, command: Command, station: &mut Station) {
        self.gamepad.state.pinch &= command != Command::Cancel;
        station.run(command);
        self.point(station);
    }

    /// Gives the editor the hands that the pointer stands for. Shift and Ctrl are the left and middle buttons.
    fn point(&mut self, station: &mut Station) {
        let view = &station.view;
        let editor = &station.session.editor;
        let pad = self.gamepad.state;
        let Some(pixel) = self.pixel.filter(|_| view.flight.is_none() && !station.is_cursor_tracked()) else {
            return;
        };
        let (side, pixel) = view.stereo.eye_under(pixel, view.window, view.swap_eyes);
        let eye = view.converged(editor.viewpoint()).eyes[side];
        let depth = editor.viewpoint().screen_depth;
        let aim = Aim { eye: Camera { lens: eye.lens.fitted(view.eye_size()), ..eye }, pixel };
        let cursor = match editor.hands().pinch || editor.is_busy() {
            true => self.pointer.drag(aim, depth),
            false if editor.edits_illusions() => self.pointer.hover(
                aim,
                &editor.knobs().iter().map(|(_, [place, _])| *place).collect::<Vec<_>>(),
                depth,
            ),
            false => self.pointer.hover(aim, &editor.proxy().mesh().vertices, depth),
        };
        let buttons = Buttons {
            left: self.modifiers.shift_key() || pad.buttons.left,
            middle: self.modifiers.control_key() || self.buttons.middle || pad.buttons.middle,
            right: false,
        };
        let hands = Hands {
            cursor: Some(cursor),
            flat: true,
            right_eye: side == 1,
            pinch: self.buttons.left || pad.pinch,
            buttons,
            ..Hands::default()
        };
        station.session.feed(hands);
        station.obey_controls();
    }
}
