//! The mouse, the keyboard and gamepads, routed to the editor or to the view.

use std::time::Instant;

use glam::DVec2;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{ModifiersState, PhysicalKey};

use super::Station;
use crate::editor::{Buttons, Command, Hands};
use crate::geometry::Camera;
use crate::input::{Aim, Gamepad, Pointer, Prompt, Typed, chord_of, command_for};

/// A touchpad's pixels that count as one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 40.0;
/// A button that is let go within this many pixels of where it went down was clicked.
const CLICK: f64 = 4.0;
/// What a second of a full stick is worth: picture heights for the left one, notches for the right.
const STICK_SPEEDS: [f64; 2] = [0.7, 20.0];

#[derive(Clone, Copy, PartialEq)]
enum Motion {
    Pan,
    Orbit,
    LookAround,
}

/// A button that moves the view if it is dragged.
#[derive(Clone, Copy)]
struct ViewDrag {
    button: MouseButton,
    motion: Motion,
    start: DVec2,
    has_moved: bool,
}

#[derive(Default)]
pub(super) struct Desk {
    /// The mouse's buttons. Beside tracked pincers they are the other hand's; otherwise the left one pinches.
    pub buttons: Buttons,
    pub gamepad: Gamepad,
    pub modifiers: ModifiersState,
    /// In the window. Nothing while the pointer is on the interface.
    pixel: Option<DVec2>,
    pointer: Pointer,
    drag: Option<ViewDrag>,
    last_advanced: Option<Instant>,
}

impl Desk {
    /// Whether a button that went down in the scene still is.
    pub fn is_dragging(&self) -> bool {
        self.buttons != Buttons::default() || self.drag.is_some()
    }

    pub fn handle(&mut self, event: &WindowEvent, station: &mut Station) {
        match event {
            WindowEvent::CursorMoved { position, .. } => {
                self.move_to(DVec2::new(position.x, position.y), station)
            }
            WindowEvent::MouseInput { state, button, .. } => self.click(*button, state.is_pressed(), station),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(across, lines), .. } => {
                // Some systems turn the wheel sideways while Shift is held.
                self.scroll((lines + across * f32::from(self.modifiers.shift_key())).into(), station)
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
            _ => return,
        }
        station.update_look();
        self.point(station);
    }

    /// The pointer has gone onto the interface, which holds a tool as lost tracking does.
    pub fn leave(&mut self, station: &mut Station) {
        if self.pixel.take().is_some() && !station.is_cursor_tracked() {
            station.session.feed(Hands { flat: true, ..Hands::default() });
        }
    }

    /// A menu that closes can leave the pointer in the scene without its having moved.
    pub fn enter(&mut self, pixel: DVec2, station: &mut Station) {
        if self.pixel.is_none() {
            self.pixel = Some(pixel);
            self.point(station);
        }
    }

    /// Lets held keys, gamepads and a path that plays act, and says whether they did.
    pub fn advance(&mut self, station: &mut Station) -> bool {
        let elapsed = self
            .last_advanced
            .replace(Instant::now())
            .map_or(0.0, |last| last.elapsed().as_secs_f64().min(0.25));
        station.view.navigator.advance(elapsed);
        let has_acted = self.follow_gamepad(elapsed, station) || station.view.navigator.is_moving();
        if has_acted {
            station.update_look();
            self.point(station);
        }
        let is_playing = station.view.playback.is_some();
        station.view.playback.take_if(|playback| playback.advance());
        has_acted || is_playing
    }

    fn follow_gamepad(&mut self, elapsed: f64, station: &mut Station) -> bool {
        let size = station.view.window.as_dvec2();
        let mut is_used = false;
        let middle =
            station.view.area.map_or(station.view.eye_size(), |[low, high]| low + high).as_dvec2() / 2.0;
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
        let navigator = &mut station.view.navigator;
        if navigator.is_flying() {
            navigator.steer(left / elapsed, elapsed);
            navigator.look_around(-right * STICK_SPEEDS[0] * size.y);
        } else {
            self.pixel =
                self.pixel.map(|pixel| (pixel + left * STICK_SPEEDS[0] * size.y).clamp(DVec2::ZERO, size));
            self.pointer.scroll(-right.y * STICK_SPEEDS[1]);
        }
        true
    }

    fn move_to(&mut self, pixel: DVec2, station: &mut Station) {
        let before = self.pixel.replace(pixel);
        let Some((drag, before)) = self.drag.as_mut().zip(before) else { return };
        let from = if drag.has_moved { before } else { drag.start };
        drag.has_moved |= pixel.distance(drag.start) > CLICK;
        let editor = &station.session.editor;
        let navigator = &mut station.view.navigator;
        match drag.motion {
            _ if !drag.has_moved => {}
            Motion::Pan => navigator.pan(pixel - from),
            // With no photos there is nothing around to look at.
            Motion::LookAround if editor.capture().has_photos() => navigator.look_around(pixel - from),
            _ => navigator.orbit(
                pixel - from,
                editor.helper().map(|helper| helper.centre).filter(|&centre| editor.viewpoint().sees(centre)),
            ),
        }
    }

    fn motion_of(&self, button: MouseButton, station: &Station) -> Option<Motion> {
        let is_flying = station.view.navigator.is_flying();
        match button {
            _ if station.is_cursor_tracked() => None,
            MouseButton::Left if self.modifiers.alt_key() => Some(Motion::Orbit),
            MouseButton::Left
                if is_flying
                    && station.session.editor.tool().is_none()
                    && !station.session.editor.is_busy() =>
            {
                Some(Motion::LookAround)
            }
            MouseButton::Middle if self.modifiers.shift_key() => Some(Motion::Pan),
            MouseButton::Middle => Some(Motion::Orbit),
            MouseButton::Right => Some(if is_flying { Motion::LookAround } else { Motion::Pan }),
            _ => None,
        }
    }

    fn click(&mut self, button: MouseButton, is_down: bool, station: &mut Station) {
        // While a path plays, the picture is not the one that a click would pick in.
        if station.view.playback.take_if(|_| is_down).is_some() {
            return;
        }
        if let Some(drag) = self.drag.take_if(|drag| drag.button == button) {
            match button {
                _ if drag.has_moved => {}
                MouseButton::Right => self.run(Command::Menu, station),
                _ => [true, false].into_iter().for_each(|is_down| self.set_button(button, is_down, station)),
            }
        } else if let Some((motion, start)) =
            self.motion_of(button, station).zip(self.pixel).filter(|_| is_down)
        {
            self.drag = Some(ViewDrag { button, motion, start, has_moved: false });
        } else {
            self.set_button(button, is_down, station);
        }
    }

    fn set_button(&mut self, button: MouseButton, is_down: bool, station: &mut Station) {
        match button {
            MouseButton::Left => self.buttons.left = is_down,
            MouseButton::Middle => self.buttons.middle = is_down,
            MouseButton::Right => self.buttons.right = is_down,
            _ => {}
        }
        station.view.prompt.take_if(|prompt| is_down && prompt.is_for_amount());
        self.point(station);
    }

    fn scroll(&mut self, notches: f64, station: &mut Station) {
        if self.buttons.left || self.modifiers.shift_key() {
            return self.pointer.scroll(notches);
        }
        let Some((_, aim)) = self.aim(station) else { return };
        let surface = station.session.editor.depth_along(&aim.eye.ray(aim.pixel));
        station.view.navigator.zoom(notches, aim.pixel, surface);
    }

    fn key(&mut self, event: &KeyEvent, station: &mut Station) {
        let is_down = event.state.is_pressed();
        let is_chord = self.modifiers.control_key() || self.modifiers.super_key();
        let is_plain = self.modifiers.is_empty() && station.view.prompt.is_none();
        if let PhysicalKey::Code(code) = event.physical_key
            && (is_plain || !is_down)
            && station.view.navigator.key(code, is_down)
        {
            return;
        }
        if !is_down {
            return;
        }
        let editor = &station.session.editor;
        if let Some(quantity) =
            editor.quantity().filter(|_| editor.has_tool() || !editor.selection().is_empty())
        {
            station.view.prompt = station
                .view
                .prompt
                .take()
                .or_else(|| Prompt::for_amount(&event.logical_key, quantity, editor.is_metric()));
        }
        // Windows reports AltGr, which many signs are typed with, as Ctrl and Alt.
        if let Some(prompt) = station.view.prompt.as_mut().filter(|_| !is_chord || self.modifiers.alt_key()) {
            let Typed { command, is_closed } = prompt.key(&event.logical_key);
            station.view.prompt.take_if(|_| is_closed);
            return command.into_iter().for_each(|command| self.run(command, station));
        }
        let chord = chord_of(&event.logical_key, self.modifiers).unwrap_or_default();
        if let Some(command) = command_for(&chord, event.location, editor.has_tool())
            .filter(|command| !event.repeat || command.repeats())
        {
            station.view.prompt = None;
            self.ask(command, station);
        }
    }

    /// Runs a command from a key or a menu, after asking for what a keyboard can add to it.
    pub fn ask(&mut self, command: Command, station: &mut Station) {
        match command {
            Command::NamePart(name)
                if name.is_empty() && !station.session.editor.selected().faces.is_empty() =>
            {
                station.view.prompt = Some(Prompt::for_name())
            }
            _ => self.run(command, station),
        }
    }

    fn run(&mut self, command: Command, station: &mut Station) {
        self.gamepad.state.pinch &= command != Command::Cancel;
        station.run(command);
        self.point(station);
    }

    /// The eye whose picture the pointer is in, and where.
    fn aim(&self, station: &Station) -> Option<(usize, Aim)> {
        let view = &station.view;
        let editor = &station.session.editor;
        let (side, pixel) = view.stereo.eye_under(self.pixel?, view.window, view.swap_eyes);
        let eye = view.converged(editor.viewpoint()).eyes[side];
        let corner = view.area.map_or(DVec2::ZERO, |[low, _]| low.as_dvec2());
        Some((
            side,
            Aim {
                eye: Camera { lens: eye.lens.fitted(view.picture_size(editor)), ..eye },
                pixel: pixel - corner,
            },
        ))
    }

    /// Gives the editor the hands that the pointer stands for. Shift and Ctrl are the left and middle buttons.
    fn point(&mut self, station: &mut Station) {
        let Some((side, aim)) = self.aim(station).filter(|_| !station.is_cursor_tracked()) else { return };
        let editor = &station.session.editor;
        let pad = self.gamepad.state;
        let cursor = match editor.hands().pinch
            || editor.is_busy() && editor.tool().is_none_or(|tool| tool.drags_selection())
        {
            true => self.pointer.drag(aim, editor.viewpoint().screen_depth),
            false => self.pointer.hover(aim, editor),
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
