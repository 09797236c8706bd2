//! The window's mouse and keyboard, routed to the editor, the flight or the view.

use std::time::Instant;

use glam::{DVec2, UVec2};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{ModifiersState, PhysicalKey};

use super::{Session, Tracker, View};
use crate::editor::{Buttons, Command, Hands};
use crate::geometry::Camera;
use crate::input::{Action, Aim, Control, Pointer, action_for};

/// A touchpad's pixels that count as one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 40.0;

#[derive(Default)]
pub(super) struct Desk {
    /// The mouse's buttons. Beside tracked pincers they are the other hand's; otherwise the left one pinches.
    pub buttons: Buttons,
    modifiers: ModifiersState,
    pixel: Option<DVec2>,
    pointer: Pointer,
    last_handled: Option<Instant>,
}

impl Desk {
    /// Says whether the picture may have changed.
    pub fn handle(
        &mut self,
        events: &[WindowEvent],
        size: UVec2,
        view: &mut View,
        session: &mut Session,
        mut tracker: Option<&mut Tracker>,
    ) -> bool {
        let elapsed =
            self.last_handled.replace(Instant::now()).map_or(0.0, |last| last.elapsed().as_secs_f64());
        view.flight.iter_mut().for_each(|flight| flight.advance(elapsed.min(0.25)));
        for (index, event) in events.iter().enumerate() {
            match event {
                // Of a run of moves, the last tells all.
                WindowEvent::CursorMoved { .. }
                    if matches!(events.get(index + 1), Some(WindowEvent::CursorMoved { .. })) =>
                {
                    continue;
                }
                WindowEvent::CursorMoved { position, .. } => {
                    self.move_to(DVec2::new(position.x, position.y), size, view)
                }
                WindowEvent::MouseInput { state, button, .. } => match button {
                    MouseButton::Left => self.buttons.left = state.is_pressed(),
                    MouseButton::Middle => self.buttons.middle = state.is_pressed(),
                    MouseButton::Right => self.buttons.right = state.is_pressed(),
                    _ => {}
                },
                WindowEvent::MouseWheel { delta, .. } => self.scroll(*delta, view),
                WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
                WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                    // Keys that were already down when the window got the focus were meant for another.
                    if !(*is_synthetic && event.state.is_pressed()) {
                        self.key(event, view, session, tracker.as_deref_mut());
                    }
                    continue;
                }
                WindowEvent::CloseRequested | WindowEvent::Destroyed => view.is_closed = true,
                _ => continue,
            }
            if view.flight.is_none() && !tracker.as_ref().is_some_and(|tracker| tracker.has_cursor()) {
                self.point(size, view, session);
            }
        }
        !events.is_empty() || view.flight.as_ref().is_some_and(|flight| flight.is_moving())
    }

    fn move_to(&mut self, pixel: DVec2, size: UVec2, view: &mut View) {
        if let (Some(before), Some(flight)) = (self.pixel.replace(pixel), &mut view.flight)
            && self.buttons != Buttons::default()
        {
            flight.drag(pixel - before, view.stereo.eye_size(size));
        }
    }

    fn scroll(&mut self, delta: MouseScrollDelta, view: &mut View) {
        let notches = match delta {
            MouseScrollDelta::LineDelta(_, lines) => lines.into(),
            MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
        };
        match &mut view.flight {
            Some(flight) => flight.scroll(notches),
            None => self.pointer.scroll(notches),
        }
    }

    fn key(
        &mut self,
        event: &KeyEvent,
        view: &mut View,
        session: &mut Session,
        tracker: Option<&mut Tracker>,
    ) {
        let is_down = event.state.is_pressed();
        let flies = match (&mut view.flight, event.physical_key) {
            (Some(flight), PhysicalKey::Code(code)) => {
                !(is_down && self.modifiers.control_key()) && flight.key(code, is_down)
            }
            _ => false,
        };
        let Some(action) = action_for(&event.logical_key, self.modifiers).filter(|_| is_down && !flies)
        else {
            return;
        };
        match action {
            Action::Edit(Command::Cancel | Command::Browse(_)) if view.flight.is_some() => view.flight = None,
            Action::Edit(command @ (Command::Browse(_) | Command::Undo | Command::Redo)) => {
                session.command(command)
            }
            _ if event.repeat => {}
            Action::Edit(command) => session.command(command),
            Action::Control(control) => view.control(control, &session.editor),
        }
        if let Some(tracker) = tracker {
            tracker.is_paused = view.flight.is_some();
            match action {
                Action::Edit(Command::Cancel) => tracker.give_up_if_lost(),
                Action::Control(Control::Recentre) => tracker.props.recentre(),
                _ => {}
            }
        }
    }

    /// Gives the editor the hands that the mouse stands for. Shift and Ctrl are the left and middle buttons.
    fn point(&mut self, size: UVec2, view: &View, session: &mut Session) {
        let Some(pixel) = self.pixel else { return };
        let (editor, viewpoint) = (&session.editor, session.editor.viewpoint());
        let (eye, pixel) = view.stereo.eye_under(pixel, size, view.swap_eyes);
        let eye = viewpoint.eyes[eye];
        let aim = Aim { eye: Camera { lens: eye.lens.fitted(view.stereo.eye_size(size)), ..eye }, pixel };
        let cursor = if editor.hands().pinch {
            self.pointer.drag(aim, viewpoint.screen_depth)
        } else {
            self.pointer.hover(aim, editor.proxy().mesh(), viewpoint.screen_depth)
        };
        let buttons =
            Buttons { left: self.modifiers.shift_key(), middle: self.modifiers.control_key(), right: false };
        session.feed(Hands {
            cursor: Some(cursor),
            flat: true,
            pinch: self.buttons.left,
            buttons,
            ..Hands::default()
        });
    }
}
