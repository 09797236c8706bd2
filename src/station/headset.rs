//! The frame loop in a headset.

use std::time::{Duration, Instant};

use glam::DVec3;

use super::{Desk, Error, Options, Pacing, Station, Tracker, help};
use crate::capture::Viewpoint;
use crate::display::{self, Headset, Moment, Staging};
use crate::editor::{Command, Hands};
use crate::geometry::{Camera, Rigid};
use crate::input::{Controllers, Hand, Registration, Room};
use crate::render::{Frame, PanelAnchor, PhotoProgress, Stereo};

/// A change of viewpoint cuts to black, and comes back in this time.
const FADE: Duration = Duration::from_millis(250);
/// Where a walker's status and help float, in metres from the head: right, down, ahead.
const STATUS_PLACE: DVec3 = DVec3::new(0.0, 0.6, 1.5);
const HELP_PLACE: DVec3 = DVec3::new(0.0, -0.55, 1.5);

struct Wearer {
    room: Room,
    controllers: Controllers,
    registration: Registration,
    /// Until the first pinch.
    is_new: bool,
    arranged: Option<Arrangement>,
}

/// What the room was last arranged for, and when.
#[derive(Clone, Copy)]
struct Arrangement {
    viewpoint: usize,
    is_walking: bool,
    since: Instant,
}

pub(super) fn run(
    headset: &mut Headset,
    station: &mut Station,
    options: &Options,
    pacing: &mut Pacing,
) -> Result<(), Error> {
    let controllers = Controllers::new(&headset.runtime.session).map_err(display::Error::from)?;
    let mut wearer = Wearer {
        room: Room::new(&options.setup, station.session.editor.up()),
        controllers,
        registration: Registration::default(),
        is_new: true,
        arranged: None,
    };
    let mut desk = Desk::default();
    station.view.stereo = Stereo::Separate;
    station.view.swap_eyes = false;
    station.view.wants_recentring = true;
    while !(station.view.is_closed || pacing.is_over() || headset.runtime.has_ended()) {
        headset.mirror_events().iter().for_each(|event| desk.handle(event, station));
        desk.advance(station);
        station.follow_edits();
        let moment = headset.wait()?;
        if !headset.runtime.has_focus() || moment.as_ref().is_none_or(|moment| moment.eyes.is_none()) {
            station.tracker.iter_mut().try_for_each(Tracker::skip)?;
        }
        let Some(moment) = moment else { continue };
        if moment.was_recentred {
            // The room's frame has moved, and the tracker's has not.
            wearer.registration = Registration::default();
            station.view.wants_recentring = true;
        }
        let Some(eyes) = moment.eyes else {
            headset.skip(&moment)?;
            continue;
        };
        pacing.begin_frame();
        wearer.act(headset, &moment, &eyes, station)?;
        let brightness = wearer.arrange(&eyes, station);
        let (frame, staging) = wearer.describe(&eyes, station, headset.renderer().photo_progress());
        headset.show(&moment, frame, &staging, brightness)?;
        pacing.end_frame();
    }
    let deadline =
        Instant::now() + if headset.runtime.leave() { Duration::from_secs(2) } else { Duration::ZERO };
    while Instant::now() < deadline && !headset.runtime.has_ended() {
        headset.wait()?.map_or(Ok(()), |moment| headset.skip(&moment))?;
    }
    Ok(())
}

impl Wearer {
    fn act(
        &mut self,
        headset: &Headset,
        moment: &Moment,
        eyes: &[Camera; 2],
        station: &mut Station,
    ) -> Result<(), Error> {
        let runtime = &headset.runtime;
        let snaps = station.session.editor.snaps();
        if !runtime.has_focus() || self.arranged.is_none() {
            // This is lost tracking, which holds a drag.
            station.session.feed(Hands { walker: station.session.editor.hands().walker, ..Hands::default() });
            return Ok(());
        }
        self.controllers
            .update(&runtime.session, &runtime.room, moment.time)
            .map_err(display::Error::from)?;
        let [left, right] = self.controllers.hands;
        let mut rights = Vec::new();
        if right.second && station.tracker.as_ref().is_some_and(Tracker::holds_unseen) {
            station.run(Command::Cancel);
        }
        if let Some(tracker) = &mut station.tracker {
            tracker.wait_for_others(&station.session.editor);
            self.registration.note_controllers(moment.time.as_nanos() as f64 * 1e-9, [left.pose, right.pose]);
            while let Some(frame) = tracker.next_frame(Duration::ZERO)? {
                self.registration.note_props(&frame);
                if let Some(room_from_tracker) = self.registration.room_from_tracker {
                    let (tip, pinch) = tracker.pincers(&frame);
                    tracker
                        .props
                        .take_news()
                        .into_iter()
                        .for_each(|command| station.session.command(command));
                    let rotation = tracker.props.grip.rotation(&frame);
                    rights.extend(tracker.has_cursor().then(|| Hand {
                        tip: tip.map(|tip| room_from_tracker * tip),
                        pose: rotation.map(|rotation| room_from_tracker * Rigid::new(rotation, DVec3::ZERO)),
                        pinch,
                        second: right.second,
                        ..Hand::default()
                    }));
                }
            }
            // A stream that stops is lost tracking too.
            rights.extend(tracker.holds_unseen().then(Hand::default));
        }
        rights
            .extend((!station.tracker.as_ref().is_some_and(|tracker| tracker.has_cursor())).then_some(right));
        for right in rights {
            let hanging = (!station.view.is_walking).then(|| station.view.navigator.viewpoint());
            let hands = self.room.read([left, right], &eyes[0], hanging.as_ref());
            // The help would stay in the way of a head that cannot look past it.
            if hands.pinch && std::mem::take(&mut self.is_new) {
                station.view.help = false;
            }
            station.session.feed(hands);
        }
        station.obey_controls();
        if station.session.editor.snaps() > snaps {
            self.controllers.tick(&runtime.session).map_err(display::Error::from)?;
        }
        Ok(())
    }

    /// Moves the scene if the viewpoint has changed, and returns how far the picture has come back since.
    fn arrange(&mut self, eyes: &[Camera; 2], station: &mut Station) -> f32 {
        let editor = &station.session.editor;
        let viewpoint = editor.position().0;
        let is_walking = station.view.is_walking;
        self.room.up = editor.up();
        if std::mem::take(&mut station.view.wants_recentring)
            || self.arranged.is_some_and(|old| old.is_walking && !is_walking)
        {
            self.room.recentre(eyes);
            self.arranged = None;
        }
        if self.arranged.is_none_or(|old| old.viewpoint != viewpoint || old.is_walking != is_walking) {
            self.room.enter(editor.current_pair(), eyes);
            self.arranged = Some(Arrangement { viewpoint, is_walking, since: Instant::now() });
        }
        self.arranged.map_or(1.0, |arranged| arranged.since.elapsed().div_duration_f32(FADE).min(1.0).powi(2))
    }

    fn describe<'a>(
        &self,
        eyes: &[Camera; 2],
        station: &'a Station,
        photos: PhotoProgress,
    ) -> (Frame<'a>, Staging) {
        let editor = &station.session.editor;
        let is_unregistered = station.tracker.is_some() && self.registration.room_from_tracker.is_none();
        let remark = match station.tracker.as_ref().is_some_and(Tracker::holds_unseen) {
            true => Some("The pincers are lost, and the drag is held. The menu button gives it up"),
            false => is_unregistered
                .then_some("To bring the props in, hold one against a controller, and wave and turn them"),
        };
        let remark = remark.map(String::from);
        let mut frame = station.view.describe(editor, &station.status(remark, photos), &[help::HEADSET]);
        if !station.view.is_walking {
            frame.viewpoint = station.view.converged(&station.view.navigator.viewpoint());
            return (frame, Staging::Window(self.room.screen(editor.current_pair())));
        }
        let eyes = eyes.map(|eye| self.room.camera_in_scene(&eye));
        frame.viewpoint = Viewpoint::around(&eyes[0], 0.0, editor.current_pair().screen_depth);
        frame.viewpoint.eyes = eyes;
        frame.loupe = None;
        // The corners of a headset's picture cannot be read, and are not the same place for both eyes.
        for panel in &mut frame.panels {
            panel.anchor = match panel.anchor {
                PanelAnchor::BottomLeft => {
                    PanelAnchor::At(eyes[0].scene_from_camera * (STATUS_PLACE * self.room.scale))
                }
                PanelAnchor::TopLeft => {
                    PanelAnchor::At(eyes[0].scene_from_camera * (HELP_PLACE * self.room.scale))
                }
                in_scene => in_scene,
            };
        }
        (frame, Staging::Walk(self.room.scale))
    }
}
