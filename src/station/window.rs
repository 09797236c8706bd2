//! The frame loop at a screen.

use std::time::{Duration, Instant};

use super::{Desk, Error, IDLE, Options, Pacing, Station, help};
use crate::display::Window;
use crate::editor::Hands;
use crate::render::Stereo;

/// After this long with no input, the lumigraph is drawn again at full size.
const REST: Duration = Duration::from_millis(250);

pub(super) fn run(
    window: &mut Window,
    station: &mut Station,
    options: &Options,
    pacing: &mut Pacing,
) -> Result<(), Error> {
    if window.is_split() {
        station.view.stereo = Stereo::Separate;
    }
    let mut desk = Desk::default();
    let mut status = String::new();
    let mut is_stale = true;
    let mut last_moved = Instant::now();
    let mut was_shown = true;
    while !station.view.is_closed && !pacing.is_over() {
        let events = window.desktop.events(if is_stale { Duration::ZERO } else { IDLE });
        pacing.begin_frame();
        station.view.window = window.desktop.size();
        let earlier = station.view.flight.clone();
        if desk.handle(&events, station) | station.follow_props(desk.buttons, Duration::ZERO)? {
            is_stale = true;
            last_moved = Instant::now();
        }
        if let Some((flight, earlier)) = station.view.flight.as_mut().zip(earlier)
            && !station.session.editor.may_look(earlier.place(), flight.place())
        {
            flight.return_to(&earlier);
        }
        let is_moving = options.frames.is_some() || last_moved.elapsed() < REST;
        is_stale |= !is_moving && window.is_reduced();
        is_stale |= window.reload_shaders();
        if station.session.editor.has_news() {
            station.session.feed(Hands { commands: vec![], ..station.session.editor.hands().clone() });
        }
        window.desktop.set_full_screen(station.view.is_full_screen);

        let view = &station.view;
        let editor = &station.session.editor;
        let strain = options
            .setup
            .screen
            .width
            .and_then(|width| view.divergence(editor, width, window.desktop.screen_size()));
        is_stale |=
            std::mem::replace(&mut status, station.status(strain, window.renderer().photo_progress()))
                != status;
        if is_stale || !was_shown || (view.stereo.has_both_eyes() && window.has_moved()) {
            let devices = [
                (station.is_cursor_tracked(), help::PROPS),
                (desk.gamepad.is_connected(), help::GAMEPAD),
                (true, help::EDITING),
            ];
            let helps: Vec<&str> =
                devices.into_iter().filter_map(|(is_there, help)| is_there.then_some(help)).collect();
            was_shown = window.show(view.describe(editor, &status, &helps), is_moving)?;
            if was_shown {
                pacing.end_frame();
            }
            is_stale = options.frames.is_some() || (was_shown && !window.renderer().is_settled());
        }
    }
    Ok(())
}
