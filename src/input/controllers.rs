//! A headset's controllers and bare hands, as they are in the room.

use glam::DVec3;
use openxr as xr;

use crate::geometry::Rigid;
use crate::gpu::xr::{Session, rigid};

/// Between two thresholds a switch stays as it was, so that it does not chatter.
#[derive(Clone, Copy)]
struct Hysteresis {
    closes_at: f64,
    opens_at: f64,
}

impl Hysteresis {
    fn is_closed(self, value: f64, was_closed: bool) -> bool {
        let threshold = if was_closed { self.opens_at } else { self.closes_at };
        (value - threshold) * (self.closes_at - self.opens_at) > 0.0
    }
}

/// The travel of a trigger or a stick.
const TRAVEL: Hysteresis = Hysteresis { closes_at: 0.65, opens_at: 0.4 };
/// The Index measures force, of which a trigger's share would be a hard squeeze.
const FORCE: Hysteresis = Hysteresis { closes_at: 0.4, opens_at: 0.1 };
/// Metres between the tips of two fingers.
const FINGER_GAP: Hysteresis = Hysteresis { closes_at: 0.02, opens_at: 0.035 };
/// Metres from the palm to the ring finger's tip.
const FIST: Hysteresis = Hysteresis { closes_at: 0.045, opens_at: 0.06 };
/// How far ahead of a controller its cursor floats.
const TIP: f64 = 0.04;

/// A kind of controller, and the paths of its inputs. One that it lacks is empty.
struct Profile {
    name: &'static str,
    pinch: &'static str,
    /// The left hand's, then the right's.
    second: [&'static str; 2],
    grab: &'static str,
    grab_thresholds: Hysteresis,
    stick: &'static str,
}

/// What runtimes offer for a controller that they know no better profile for, and some for bare hands.
const SIMPLE: Profile = Profile {
    name: "/interaction_profiles/khr/simple_controller",
    pinch: "select/click",
    second: ["menu/click"; 2],
    grab: "",
    grab_thresholds: TRAVEL,
    stick: "",
};

static PROFILES: [Profile; 4] = [
    SIMPLE,
    Profile {
        name: "/interaction_profiles/oculus/touch_controller",
        pinch: "trigger/value",
        second: ["x/click", "a/click"],
        grab: "squeeze/value",
        grab_thresholds: TRAVEL,
        stick: "thumbstick/x",
    },
    Profile {
        name: "/interaction_profiles/valve/index_controller",
        pinch: "trigger/value",
        second: ["a/click"; 2],
        grab: "squeeze/force",
        grab_thresholds: FORCE,
        stick: "thumbstick/x",
    },
    Profile {
        name: "/interaction_profiles/htc/vive_controller",
        pinch: "trigger/value",
        second: ["menu/click"; 2],
        grab: "squeeze/click",
        grab_thresholds: TRAVEL,
        stick: "trackpad/x",
    },
];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hand {
    /// Where it points or pinches; nothing while it is not tracked.
    pub tip: Option<DVec3>,
    /// Only a controller has one.
    pub pose: Option<Rigid>,
    /// The trigger, or thumb to index finger.
    pub pinch: bool,
    /// The face button, or thumb to middle finger.
    pub second: bool,
    /// The grip, or a fist.
    pub grab: bool,
    /// -1, 0 or 1.
    pub stick: isize,
}

pub(crate) struct Controllers {
    /// The left, then the right.
    pub hands: [Hand; 2],
    set: xr::ActionSet,
    /// `pinch`, `second`, `grab` and `stick`.
    analogues: [xr::Action<f32>; 4],
    haptic: xr::Action<xr::Haptic>,
    sides: [xr::Path; 2],
    /// The runtime's handle for each of the profiles.
    profiles: Vec<xr::Path>,
    aims: [xr::Space; 2],
    trackers: [Option<xr::HandTracker>; 2],
}

impl Controllers {
    pub fn new(session: &Session) -> xr::Result<Self> {
        let instance = session.instance();
        let names = ["/user/hand/left", "/user/hand/right"];
        let sides = [instance.string_to_path(names[0])?, instance.string_to_path(names[1])?];
        let set = instance.create_action_set("modeling", "Modeling", 0)?;
        let analogue = |name, title| set.create_action::<f32>(name, title, &sides);
        let analogues = [
            analogue("pinch", "Pinch, or add")?,
            analogue("second", "Menu, or remove")?,
            analogue("grab", "Grab the scene")?,
            analogue("browse", "Browse")?,
        ];
        let aim = set.create_action::<xr::Posef>("aim", "Cursor", &sides)?;
        let haptic = set.create_action("tick", "Snap", &sides)?;
        let profiles = PROFILES
            .iter()
            .map(|profile| instance.string_to_path(profile.name))
            .collect::<xr::Result<Vec<_>>>()?;
        for (&handle, &Profile { pinch, second, grab, stick, .. }) in profiles.iter().zip(&PROFILES) {
            let mut bindings = Vec::new();
            for (side, second) in names.into_iter().zip(second) {
                let path = |part: &str| instance.string_to_path(&format!("{side}/{part}"));
                bindings.extend([
                    xr::Binding::new(&aim, path("input/aim/pose")?),
                    xr::Binding::new(&haptic, path("output/haptic")?),
                ]);
                for (action, part) in
                    analogues.iter().zip([pinch, second, grab, stick]).filter(|(_, part)| !part.is_empty())
                {
                    bindings.push(xr::Binding::new(action, path(&format!("input/{part}"))?));
                }
            }
            instance.suggest_interaction_profile_bindings(handle, &bindings)?;
        }
        session.attach_action_sets(&[&set])?;
        let space = |side| aim.create_space(session, side, xr::Posef::IDENTITY);
        let aims = [space(sides[0])?, space(sides[1])?];
        let trackers = [xr::Hand::LEFT, xr::Hand::RIGHT].map(|hand| session.create_hand_tracker(hand).ok());
        Ok(Self { hands: Default::default(), set, analogues, haptic, sides, profiles, aims, trackers })
    }

    pub fn update(&mut self, session: &Session, room: &xr::Space, time: xr::Time) -> xr::Result<()> {
        session.sync_actions(&[(&self.set).into()])?;
        for side in 0..2 {
            let before = self.hands[side];
            let handle = session.current_interaction_profile(self.sides[side])?;
            let profile = self
                .profiles
                .iter()
                .position(|&known| known == handle)
                .map_or(&SIMPLE, |index| &PROFILES[index]);
            let controller = self.controller(session, side, profile, self.aims[side].locate(room, time)?)?;
            // Runtimes make up a hand around each real controller, so only the simple one leaves room for doubt.
            let may_be_bare = controller.is_none() || profile.name == SIMPLE.name;
            let joints = match &self.trackers[side] {
                Some(tracker) if may_be_bare => room.locate_hand_joints(tracker, time)?,
                _ => None,
            };
            let hand = either(joints.and_then(|joints| bare_hand(&joints, before)), controller);
            self.hands[side] = hand.unwrap_or(Hand { tip: None, pose: None, ..before });
        }
        Ok(())
    }

    fn controller(
        &self,
        session: &Session,
        side: usize,
        profile: &Profile,
        aim: xr::SpaceLocation,
    ) -> xr::Result<Option<Hand>> {
        let [pinch, second, grab, stick] =
            self.analogues.each_ref().map(|action| action.state(session, self.sides[side]));
        let [pinch, second, grab, stick] = [pinch?, second?, grab?, stick?];
        let before = self.hands[side];
        let is_flicked = TRAVEL.is_closed(stick.current_state.abs().into(), before.stick != 0);
        let pose = (is_tracked(aim.location_flags) && pinch.is_active).then(|| rigid(aim.pose));
        Ok(pose.map(|pose| Hand {
            tip: Some(pose * (DVec3::NEG_Z * TIP)),
            pose: Some(pose),
            pinch: TRAVEL.is_closed(pinch.current_state.into(), before.pinch),
            second: TRAVEL.is_closed(second.current_state.into(), before.second),
            grab: profile.grab_thresholds.is_closed(grab.current_state.into(), before.grab),
            stick: if is_flicked { stick.current_state.signum() as isize } else { 0 },
        }))
    }

    pub fn tick(&self, session: &Session) -> xr::Result<()> {
        let pulse = xr::HapticVibration::new().amplitude(0.6).duration(xr::Duration::from_nanos(15_000_000));
        self.haptic.apply_feedback(session, self.sides[1], &pulse)
    }
}

/// The joints win, since they have the fingertips and every gesture. But they may have been made up around a real
/// controller, so its buttons count too, unless a gesture explains them.
fn either(bare: Option<Hand>, controller: Option<Hand>) -> Option<Hand> {
    match (bare, controller) {
        (Some(bare), Some(controller)) if !bare.pinch && !bare.second && !bare.grab => {
            Some(Hand { tip: bare.tip, ..controller })
        }
        _ => bare.or(controller),
    }
}

fn is_tracked(flags: xr::SpaceLocationFlags) -> bool {
    use xr::SpaceLocationFlags as Flags;
    flags.contains(Flags::POSITION_VALID | Flags::POSITION_TRACKED | Flags::ORIENTATION_VALID)
}

fn bare_hand(joints: &xr::HandJointLocations, before: Hand) -> Option<Hand> {
    use xr::HandJoint as Joint;
    let [thumb, index, middle, ring, palm] =
        [Joint::THUMB_TIP, Joint::INDEX_TIP, Joint::MIDDLE_TIP, Joint::RING_TIP, Joint::PALM].map(|joint| {
            is_tracked(joints[joint].location_flags).then(|| rigid(joints[joint].pose).translation)
        });
    let thumb = thumb?;
    let index = index?;
    let middle = middle?;
    // A fist brings the thumb near every finger, and a pinch near its neighbour, so what began first lasts.
    let grab = !before.pinch && FIST.is_closed(palm?.distance(ring?), before.grab);
    let pinch = !grab && !before.second && FINGER_GAP.is_closed(thumb.distance(index), before.pinch);
    let second = !grab && !pinch && FINGER_GAP.is_closed(thumb.distance(middle), before.second);
    Some(Hand { tip: Some(thumb.midpoint(index)), pose: None, pinch, second, grab, stick: 0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_light_squeeze_of_the_index_grabs_and_a_resting_hand_holds() {
        let follow = |thresholds: Hysteresis, values: [f64; 5]| {
            let mut is_closed = false;
            values.map(|value| {
                is_closed = thresholds.is_closed(value, is_closed);
                is_closed
            })
        };
        assert_eq!(follow(FORCE, [0.3, 0.45, 0.15, 0.05, 0.3]), [false, true, true, false, false]);
        assert_eq!(follow(FINGER_GAP, [0.03, 0.01, 0.03, 0.04, 0.03]), [false, true, true, false, false]);
    }

    #[test]
    fn a_hand_that_also_poses_as_a_simple_controller_keeps_its_fingertips_and_its_fist() {
        let bare = Hand { tip: Some(DVec3::X), ..Hand::default() };
        let pressed = Hand { tip: Some(DVec3::Y), pinch: true, ..Hand::default() };
        let fist = either(Some(Hand { grab: true, ..bare }), Some(pressed)).unwrap();
        assert!(fist.tip == bare.tip && fist.grab && !fist.pinch);
        let open = either(Some(bare), Some(pressed)).unwrap();
        assert!(open.tip == bare.tip && open.pinch);
    }
}
