//! Turns what the hands do into edits of the proxy. It knows no device and no display.

mod catalogue;
mod command;
mod figures;
mod gesture;
mod hands;
mod helper;
mod jobs;
mod look;
mod marquee;
mod measures;
mod menu;
mod operations;
mod paths;
mod picking;
mod selection;
mod snapping;
#[cfg(test)]
mod tests;
mod tools;
mod work_plane;

use std::sync::Arc;

pub(crate) use catalogue::{Entry, Group, MENU_BAR};
pub use command::{Command, Control, SelectMode, Tool};
pub(crate) use figures::{Knob, PALETTE};
use gesture::Gesture;
use glam::{DVec3, UVec2};
pub use hands::{Buttons, Hands};
pub(crate) use helper::{Handle, Helper};
pub(crate) use look::{Look, Vantage};
pub use paths::PathCommand;
pub(crate) use picking::Element;
pub(crate) use selection::Selection;
pub(crate) use tools::Quantity;

use crate::capture::{Capture, DepthMapCache, Detail, GreyImageCache, Viewpoint};
use crate::geometry::{Camera, Lens, Plane};
use crate::progress::Job;
use crate::proxy::{Event, Proxy, Refusal, Revision, Snapshot};

/// The turn of the head that steps to the next viewpoint.
const TURN_PER_STEP: f64 = 3f64.to_radians();

/// A walker sees about 100° across.
const WALKING_FOCAL: f64 = 420.0;

/// Finished edits that are not yet on disk.
#[derive(Debug)]
pub(crate) struct Unsaved {
    pub events: Vec<Event>,
    /// As they left it.
    pub snapshot: Snapshot,
}

impl Unsaved {
    pub fn then(mut self, later: Self) -> Self {
        self.events.extend(later.events);
        Self { events: self.events, ..later }
    }
}

/// What an edit did, in words for the modeler, or why it did nothing.
type Outcome = Result<String, Refusal>;

/// Where the head was turned, and what it saw, when browsing began.
#[derive(Clone, Copy, Debug)]
struct BrowsingStart {
    yaw: f64,
    viewpoint: usize,
}

/// Counts of what the modeler has done, for what must follow it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Activity {
    pub edits: usize,
    /// Those edits that built a whole new proxy.
    pub builds: usize,
}

/// The proxy, the selection and the gesture in progress. `Project::editor` makes one.
#[derive(Debug)]
pub struct Editor {
    proxy: Proxy,
    selection: Selection,
    mode: SelectMode,
    photo_cache: GreyImageCache,
    depth_maps: DepthMapCache,
    viewpoints: Vec<Viewpoint>,
    /// What [`Command::SecondEye`] exchanges those for: the single photos, or the pairs. Empty if there are no pairs.
    other_viewpoints: Vec<Viewpoint>,
    current: usize,
    /// What the modeler sees instead, while walking, flying or zoomed in.
    elsewhere: Option<Viewpoint>,
    gesture: Option<Gesture>,
    /// The tool that a pinch starts.
    ready: Option<Tool>,
    job: Option<Job<jobs::Conclusion>>,
    work_plane: Option<Plane>,
    /// The head's yaw and the viewpoint when browsing began.
    browsing_from: Option<BrowsingStart>,
    /// The hands as last seen, with the pinch as it was when last tracked.
    hands: Hands,
    figure_mode: Option<figures::FigureMode>,
    keeps_in_range: bool,
    /// The name of the camera path that is edited.
    chosen_path: String,
    is_snapping: bool,
    snaps: usize,
    /// The proxy just after a vertex was placed.
    last_placed: Option<Revision>,
    activity: Activity,
    unsaved: Option<Unsaved>,
    controls: Vec<Control>,
    message: String,
    is_refusal: bool,
}

impl Editor {
    /// Starts at the first viewpoint, which must exist.
    pub(crate) fn new(proxy: Proxy, capture: Capture, viewpoints: Vec<Viewpoint>) -> Self {
        let mut editor = Self {
            proxy,
            selection: Selection::default(),
            mode: SelectMode::default(),
            photo_cache: GreyImageCache::new(capture.into()),
            depth_maps: DepthMapCache::default(),
            activity: Activity::default(),
            viewpoints,
            other_viewpoints: vec![],
            current: 0,
            elsewhere: None,
            gesture: None,
            ready: None,
            job: None,
            work_plane: None,
            browsing_from: None,
            hands: Hands::default(),
            figure_mode: None,
            keeps_in_range: false,
            chosen_path: String::new(),
            is_snapping: false,
            snaps: 0,
            last_placed: None,
            unsaved: None,
            controls: vec![],
            message: String::new(),
            is_refusal: false,
        };
        editor.attend();
        editor
    }

    /// Offers these in place of the pairs.
    pub(crate) fn with_single_photos(self, other_viewpoints: Vec<Viewpoint>) -> Self {
        Self { other_viewpoints, ..self }
    }

    /// Acts on the next state of the hands.
    pub fn update(&mut self, hands: &Hands) {
        if hands.commands.contains(&Command::StopRefining) {
            self.stop_job();
        } else if self.has_news() || (hands.pinch && !self.hands.pinch) {
            self.finish_job();
        }
        let before = std::mem::replace(&mut self.hands, hands.clone());
        self.update_viewpoint();
        self.press_buttons(before.buttons);
        match hands.cursor {
            // Lost tracking says nothing about the pinch, so the gesture holds.
            None => self.hands.pinch = before.pinch,
            Some(cursor) if hands.pinch && !before.pinch => self.press(cursor),
            Some(cursor) if hands.pinch => self.track(cursor),
            Some(cursor) if !before.pinch => self.track(cursor),
            Some(_) if before.cursor.is_none() => self.release_unseen(),
            Some(cursor) => self.release(cursor),
        }
        self.browse_by_head();
        hands.commands.iter().for_each(|command| self.run(command.clone()));
    }

    fn update_viewpoint(&mut self) {
        let pair = self.current_pair();
        let lens = Lens::pinhole(UVec2::splat(1000), WALKING_FOCAL);
        let walking = |scene_from_camera| {
            Viewpoint::around(&Camera { lens, scene_from_camera }, 0.0, pair.screen_depth)
        };
        self.elsewhere = self.hands.walker.map(walking).or(self.hands.look.map(|look| look.viewpoint(pair)));
    }

    /// The proxy, with any drag in progress.
    pub fn proxy(&self) -> &Proxy {
        &self.proxy
    }

    /// The selected vertices, in the order of selection.
    pub fn selection(&self) -> &[u32] {
        &self.selection.vertices
    }

    pub(crate) fn selected(&self) -> &Selection {
        &self.selection
    }

    pub(crate) fn mode(&self) -> SelectMode {
        self.mode
    }

    pub(crate) fn capture(&self) -> &Capture {
        &self.photo_cache.capture
    }

    pub(crate) fn shared_capture(&self) -> Arc<Capture> {
        self.photo_cache.capture.clone()
    }

    pub(crate) fn up(&self) -> DVec3 {
        self.proxy.frame().up
    }

    /// The pairs or photos that are browsed.
    pub(crate) fn viewpoints(&self) -> &[Viewpoint] {
        &self.viewpoints
    }

    /// Whether those are single photos although there are pairs.
    pub(crate) fn has_switched_eye(&self) -> bool {
        self.other_viewpoints.iter().any(|viewpoint| viewpoint.photos[1].is_some())
    }

    /// Where the modeler is looking from.
    pub fn viewpoint(&self) -> &Viewpoint {
        self.elsewhere.as_ref().unwrap_or(self.current_pair())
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

    /// Whether the message says why something was not done.
    pub(crate) fn is_refusal(&self) -> bool {
        self.is_refusal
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
        let is_pinching = self.gesture.as_ref().is_some_and(Gesture::ends_at_release);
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
            self.update_viewpoint();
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
            return self.refuse("There are no stereo pairs to switch to");
        };
        std::mem::swap(&mut self.viewpoints, &mut self.other_viewpoints);
        self.current = index;
        self.update_viewpoint();
        self.attend();
        self.say(match self.current_pair().photos[1] {
            Some(_) => "The right eye sees its own photo",
            None => "The right eye sees the lumigraph, which is only as true as the proxy",
        });
    }

    pub(crate) fn activity(&self) -> Activity {
        self.activity
    }

    /// Takes a detail that was fitted since the project was opened.
    pub(crate) fn set_detail(&mut self, detail: Detail) {
        Arc::make_mut(&mut self.photo_cache.capture).detail = Some(detail.into());
        self.depth_maps = DepthMapCache::default();
        self.attend();
    }

    pub(crate) fn say(&mut self, message: &str) {
        let mut letters = message.chars();
        self.message = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        self.is_refusal = false;
    }

    pub(crate) fn refuse(&mut self, reason: &str) {
        self.say(reason);
        self.is_refusal = true;
    }

    /// Closes the edit in progress.
    fn finish(&mut self, done: &str, refused: &str) {
        match self.proxy.commit() {
            Some(event) => self.changed(event, done),
            None => self.refuse(refused),
        }
    }

    /// Makes an edit one undo step or, if it is refused, leaves all as it was.
    fn attempt(&mut self, edit: impl FnOnce(&mut Self) -> Outcome) {
        let selected_before = self.selection.clone();
        let outcome = edit(self);
        self.conclude(outcome, selected_before);
    }

    fn conclude(&mut self, outcome: Outcome, selected_before: Selection) {
        match outcome {
            Ok(done) => match self.proxy.commit() {
                Some(event) => self.changed(event, &done),
                None => self.say(&done),
            },
            Err(reason) => {
                self.proxy.cancel();
                self.selection = selected_before;
                self.refuse(&reason);
            }
        }
    }

    fn changed(&mut self, event: Event, message: &str) {
        self.say(message);
        self.activity.edits += 1;
        if *self.proxy.photo_edits() != self.capture().masks.edits {
            self.photo_cache =
                GreyImageCache::new(self.capture().with_edits(self.proxy.photo_edits()).into());
            self.attend();
        }
        let latest = Unsaved { events: vec![event], snapshot: self.proxy.snapshot() };
        self.unsaved = self.unsaved.take().into_iter().chain([latest]).reduce(Unsaved::then);
    }
}
