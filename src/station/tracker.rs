//! Tracked props at the station: when they have the cursor, and what to tell the modeler about them.

use std::time::{Duration, Instant};

use glam::DVec3;

use super::EditingSession;
use crate::editor::{Buttons, Editor, Hands};
use crate::input::{Navigator, Props};
use crate::tracking::{Error, Event, Frame, Stream};

/// Pincers unseen for this long give the cursor back to the mouse, unless they are holding something.
const ABSENCE: Duration = Duration::from_secs(1);

const NOTICE: Duration = Duration::from_secs(8);

pub(super) struct Tracker {
    pub stream: Stream,
    pub props: Props,
    /// Whether the props must not edit: the modeler is flying, or another device is in mid-pinch.
    is_paused: bool,
    /// Where the pincers last held the scene in flight.
    held: Option<DVec3>,
    last_seen: Option<Instant>,
    notice: Option<String>,
    has_ended: bool,
}

impl Tracker {
    pub fn new(stream: Stream, props: Props) -> Self {
        Self { stream, props, is_paused: false, held: None, last_seen: None, notice: None, has_ended: false }
    }

    pub fn into_stream(self) -> Stream {
        self.stream
    }

    fn is_in_sight(&self) -> bool {
        self.last_seen.is_some_and(|seen| seen.elapsed() < ABSENCE)
    }

    pub fn has_cursor(&self) -> bool {
        !self.is_paused && (self.is_in_sight() || self.props.grip.is_closed)
    }

    /// Whether they were closed when they were lost from sight.
    pub fn holds_unseen(&self) -> bool {
        self.has_cursor() && !self.is_in_sight()
    }

    /// Keeps pincers that come into sight from ending another device's pinch.
    pub fn wait_for_others(&mut self, editor: &Editor) {
        self.is_paused = editor.is_busy() && editor.hands().pinch && !self.has_cursor();
    }

    /// Drops the frames that are waiting, which would otherwise edit long after they happened.
    pub fn skip(&mut self) -> Result<(), Error> {
        while self.next_frame(Duration::ZERO)?.is_some() {}
        Ok(())
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Lets go of a pinch that was lost from sight, so that the mouse can take over.
    pub fn give_up_if_lost(&mut self) {
        self.props.grip.is_closed &= self.is_in_sight();
    }

    /// The next frame, if one comes within `patience`.
    pub fn next_frame(&mut self, mut patience: Duration) -> Result<Option<Frame>, Error> {
        while !self.has_ended
            && let Some(event) = self.stream.next(std::mem::take(&mut patience))?
        {
            match event {
                Event::Frame(frame) => {
                    self.notice = None;
                    return Ok(Some(frame));
                }
                Event::Notice(notice) => self.notice = Some(notice),
                Event::End => self.has_ended = true,
            }
        }
        Ok(None)
    }

    /// The pincers' tip in the tracker's frame, and whether they are closed.
    pub fn pincers(&mut self, frame: &Frame) -> (Option<DVec3>, bool) {
        let tip = self.props.follow(frame);
        self.last_seen = tip.map(|_| Instant::now()).or(self.last_seen);
        (tip, self.props.grip.is_closed)
    }

    /// Gives every frame that is waiting to the flight or the editor, and says whether one was used.
    pub fn drive(
        &mut self,
        session: &mut EditingSession,
        mut flight: Option<&mut Navigator>,
        buttons: Buttons,
        mut patience: Duration,
    ) -> Result<bool, Error> {
        self.wait_for_others(&session.editor);
        self.is_paused |= flight.is_some();
        let mut used_any = false;
        while let Some(frame) = self.next_frame(std::mem::take(&mut patience))? {
            let hands = self.props.read(&frame, session.editor.viewpoint(), buttons);
            self.last_seen = hands.cursor.map(|_| Instant::now()).or(self.last_seen);
            let held = hands.cursor.filter(|_| hands.pinch && self.is_paused);
            if let (Some(flight), Some(before), Some(now)) =
                (&mut flight, std::mem::replace(&mut self.held, held), held)
            {
                flight.pull(now - before);
                used_any = true;
            } else if self.has_cursor() {
                session.feed(hands);
                used_any = true;
            }
        }
        // A stream that stops is lost tracking too.
        if self.holds_unseen() && session.editor.hands().cursor.is_some() {
            session.feed(Hands { buttons, ..Hands::default() });
            used_any = true;
        }
        Ok(used_any)
    }

    /// What is amiss, if anything.
    pub fn status(&self) -> Option<String> {
        let statistics = self.stream.statistics();
        let is_arriving = statistics.last_arrival.is_some_and(|arrival| arrival.elapsed() < ABSENCE);
        if self.is_in_sight() || self.is_paused {
            None
        } else if self.props.grip.is_closed {
            Some("Tracking is lost, and the drag is held. Esc gives it up".into())
        } else if is_arriving {
            Some(format!("The pincers are not in sight: looking for {}", self.props.grip.needs()))
        } else if let Some(arrival) = statistics.last_arrival {
            // A take that has played to its end is no fault, so this is not left up.
            (arrival.elapsed() < NOTICE)
                .then(|| "No more frames are coming, so the mouse has the cursor".into())
        } else {
            self.notice.clone().or_else(|| Some(format!("Waiting for {}", self.stream.source())))
        }
    }
}
