//! Turns what the hands do into edits of the proxy. It knows no device and no display.

mod command;
mod gesture;
mod hands;
mod helper;
mod illusions;
mod menu;
mod operations;
mod refining;
mod selection;
mod snapping;
#[cfg(test)]
mod tests;
mod transform;

pub use command::{Command, Control, Tool};
use gesture::Gesture;
use glam::UVec2;
pub use hands::{Buttons, Hands};
pub(crate) use helper::{Handle, Helper};
pub(crate) use illusions::Knob;

use crate::capture::{Capture, GreyImageCache, Viewpoint};
use crate::geometry::{Camera, Lens, Mesh};
use crate::proxy::{Event, Figures, Proxy, Revision};

/// The turn of the head that steps to the next viewpoint.
const TURN_PER_STEP: f64 = 3f64.to_radians();

/// A walker sees about 100° across.
const WALKING_FOCAL: f64 = 420.0;

/// Finished edits that are not yet on disk.
#[derive(Debug)]
pub(crate) struct Unsaved {
    pub events: Vec<Event>,
    /// As they left it.
    pub mesh: Mesh,
    pub figures: Figures,
    /// The metres in the editor's unit, if that was set anew.
    pub scale: Option<f64>,
}

impl Unsaved {
    pub fn then(mut self, later: Self) -> Self {
        self.events.extend(later.events);
        Self { events: self.events, scale: later.scale.or(self.scale), ..later }
    }
}

/// Where the head was turned, and what it saw, when browsing began.
#[derive(Clone, Copy, Debug)]
struct BrowsingStart {
    yaw: f64,
    viewpoint: usize,
}

/// The proxy, the selection and the gesture in progress. `Project::editor` makes one.
#[derive(Debug)]
pub struct Editor {
    proxy: Proxy,
    /// In the order of selection.
    selection: Vec<u32>,
    photo_cache: GreyImageCache,
    viewpoints: Vec<Viewpoint>,
    /// What [`Command::SecondEye`] exchanges those for: the single photos, or the pairs. Empty if there are no pairs.
    other_viewpoints: Vec<Viewpoint>,
    current: usize,
    /// What the modeler sees instead, while walking.
    walking: Option<Viewpoint>,
    gesture: Option<Gesture>,
    refining: Option<refining::Refining>,
    /// The head's yaw and the viewpoint when browsing began.
    browsing_from: Option<BrowsingStart>,
    /// The hands as last seen, with the pinch as it was when last tracked.
    hands: Hands,
    illusions: Option<illusions::Illusions>,
    keeps_in_range: bool,
    is_snapping: bool,
    snaps: usize,
    /// The proxy just after a vertex was placed.
    last_placed: Option<Revision>,
    metres_per_unit: Option<f64>,
    unsaved: Option<Unsaved>,
    controls: Vec<Control>,
    message: String,
}

impl Editor {
    /// Starts at the first viewpoint, which must exist.
    pub(crate) fn new(proxy: Proxy, capture: Capture, viewpoints: Vec<Viewpoint>, is_metric: bool) -> Self {
        Self {
            proxy,
            selection: vec![],
            photo_cache: GreyImageCache::new(capture.into()),
            viewpoints,
            other_viewpoints: vec![],
            current: 0,
            walking: None,
            gesture: None,
            refining: None,
            browsing_from: None,
            hands: Hands::default(),
            illusions: None,
            keeps_in_range: false,
            is_snapping: false,
            snaps: 0,
            last_placed: None,
            metres_per_unit: is_metric.then_some(1.0),
            unsaved: None,
            controls: vec![],
            message: String::new(),
        }
    }

    /// Offers these in place of the pairs.
    pub(crate) fn with_single_photos(self, other_viewpoints: Vec<Viewpoint>) -> Self {
        Self { other_viewpoints, ..self }
    }

    /// Acts on the next state of the hands.
    pub fn update(&mut self, hands: &Hands) {
        if hands.commands.contains(&Command::StopRefining) {
            self.stop_refining();
        } else if self.has_news() || (hands.pinch && !self.hands.pinch) {
            self.finish_refining();
        }
        let before = std::mem::replace(&mut self.hands, hands.clone());
        let lens = Lens::pinhole(UVec2::splat(1000), WALKING_FOCAL);
        let depth = self.current_pair().screen_depth;
        self.walking = hands
            .walker
            .map(|scene_from_camera| Viewpoint::around(&Camera { lens, scene_from_camera }, 0.0, depth));
        self.press_buttons(before.buttons);
        match hands.cursor {
            // Lost tracking says nothing about the pinch, so the gesture holds.
            None => self.hands.pinch = before.pinch,
            Some(cursor) if hands.pinch && !before.pinch => self.press(cursor),
            Some(cursor) if hands.pinch => self.track(cursor),
            Some(_) if before.cursor.is_none() => self.release_unseen(),
            Some(cursor) => self.release(cursor),
        }
        self.browse_by_head();
        hands.commands.iter().for_each(|command| self.run(command.clone()));
    }

    /// The proxy, with any drag in progress.
    pub fn proxy(&self) -> &Proxy {
        &self.proxy
    }

    /// The selected vertices, in the order of selection.
    pub fn selection(&self) -> &[u32] {
        &self.selection
    }

    /// Where the modeler is looking from.
    pub fn viewpoint(&self) -> &Viewpoint {
        self.walking.as_ref().unwrap_or(self.current_pair())
    }

    /// The current pair or photo, even while the modeler has walked away from it.
    pub(crate) fn current_pair(&self) -> &Viewpoint {
        &self.viewpoints[self.current]
    }

    /// The index of the current viewpoint, and how many there are.
    pub fn position(&self) -> (usize, usize) {
        (self.current, self.viewpoints.len())
    }

    /// What the last edit did, or why it did nothing.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn hands(&self) -> &Hands {
        &self.hands
    }

    /// Whether a gesture is in progress.
    pub(crate) fn is_busy(&self) -> bool {
        self.gesture.is_some()
    }

    /// How many times something has snapped.
    pub(crate) fn snaps(&self) -> usize {
        self.snaps
    }

    pub(crate) fn metres_per_unit(&self) -> Option<f64> {
        self.metres_per_unit
    }

    pub(crate) fn take_unsaved(&mut self) -> Option<Unsaved> {
        self.unsaved.take()
    }

    /// What has been asked of the station since the last call.
    pub(crate) fn take_controls(&mut self) -> Vec<Control> {
        std::mem::take(&mut self.controls)
    }

    fn press_buttons(&mut self, before: Buttons) {
        let begins = |chord: fn(Buttons) -> bool| chord(self.hands.buttons) && !chord(before);
        let is_pinching = matches!(self.gesture, Some(Gesture::Pinch(_)));
        if begins(|buttons| buttons.middle && buttons.right) && self.gesture.is_none() {
            self.run(Command::CreateFaces);
        } else if begins(|buttons| buttons.left && buttons.right) && !is_pinching {
            self.run(Command::Menu);
        } else if begins(|buttons| buttons.middle) && !is_pinching {
            self.hold_to_next_axis();
        }
    }

    fn browse_by_head(&mut self) {
        let Hands { buttons, head_yaw, .. } = self.hands;
        if !buttons.right || buttons.middle || self.menu().is_some() {
            self.browsing_from = None;
            return;
        }
        let BrowsingStart { yaw, viewpoint } =
            *self.browsing_from.get_or_insert(BrowsingStart { yaw: head_yaw, viewpoint: self.current });
        let turn = (head_yaw - yaw).sin().atan2((head_yaw - yaw).cos());
        self.browse(viewpoint, (turn / TURN_PER_STEP) as isize);
    }

    /// With no photos, the viewpoints are a ring.
    fn browse(&mut self, start: usize, steps: isize) {
        let around = (start as isize).wrapping_add(steps).rem_euclid(self.viewpoints.len() as isize) as usize;
        self.go_to(if self.photo_cache.capture.has_photos() {
            start.saturating_add_signed(steps)
        } else {
            around
        });
    }

    fn go_to(&mut self, viewpoint: usize) {
        let viewpoint = viewpoint.min(self.viewpoints.len() - 1);
        let [from, to] = [self.current, viewpoint].map(|index| self.viewpoints[index].middle().centre());
        if !self.may_look(from, to) {
            self.say("The view range ends here");
        } else if viewpoint != self.current {
            self.carry_gesture_along();
            self.current = viewpoint;
            self.attend();
        }
    }

    /// Goes from the pairs to the single photos or back, and stays as nearly in place as it can.
    fn switch_second_eye(&mut self) {
        let here = *self.current_pair();
        let gap =
            |index: usize| self.other_viewpoints[index].eyes[0].unlikeness(&here.eyes[0], here.screen_depth);
        let same_photo = self.other_viewpoints.iter().position(|other| other.photos[0] == here.photos[0]);
        let nearest = || (0..self.other_viewpoints.len()).min_by(|&a, &b| gap(a).total_cmp(&gap(b)));
        let Some(index) = same_photo.or_else(nearest) else {
            return self.say("There are no stereo pairs to switch to");
        };
        std::mem::swap(&mut self.viewpoints, &mut self.other_viewpoints);
        self.current = index;
        self.attend();
        self.say(match self.current_pair().photos[1] {
            Some(_) => "The right eye sees its own photo",
            None => "The right eye sees the lumigraph, which is only as true as the proxy",
        });
    }

    fn say(&mut self, message: &str) {
        self.message = message.into();
    }

    /// Closes the edit in progress.
    fn finish(&mut self, done: &str, refused: &str) {
        match self.proxy.commit() {
            Some(event) => _ = self.changed(Some(event), done),
            None => self.say(refused),
        }
    }

    fn changed(&mut self, event: Option<Event>, message: &str) -> &mut Unsaved {
        self.say(message);
        let latest = Unsaved {
            events: event.into_iter().collect(),
            mesh: self.proxy.mesh().clone(),
            figures: self.proxy.figures().clone(),
            scale: None,
        };
        let all = match self.unsaved.take() {
            Some(earlier) => earlier.then(latest),
            None => latest,
        };
        self.unsaved.insert(all)
    }
}
