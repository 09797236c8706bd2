//! A headset's controllers and bare hands, as they are in the room.

use glam::DVec3;
use openxr as xr;

use crate::geometry::Rigid;
use crate::gpu::xr::{Session, rigid};

/// Below the first a pinch closes, and above the second it opens: the trigger's slack, and metres between fingers.
const TRIGGER_SLACK: [f64; 2] = [0.35, 0.6];
const FINGER_GAP: [f64; 2] = [0.02, 0.035];
/// Likewise a fist: from the palm to the ring finger's tip.
const FIST: [f64; 2] = [0.045, 0.06];
/// How far ahead of a controller its cursor floats.
const TIP: f64 = 0.04;

/// For each profile, the paths of `pinch`, `second`, `grab` and `stick`. `second` is the left hand's, then the right's.
const PROFILES: [(&str, &str, [&str; 2], &str, &str); 4] = [
    ("khr/simple_controller", "select/click", ["menu/click"; 2], "", ""),
    ("oculus/touch_controller", "trigger/value", ["x/click", "a/click"], "squeeze/value", "thumbstick/x"),
    ("valve/index_controller", "trigger/value", ["a/click"; 2], "squeeze/force", "thumbstick/x"),
    ("htc/vive_controller", "trigger/value", ["menu/click"; 2], "squeeze/click", "trackpad/x"),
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

fn is_closed(gap: f64, [closes, opens]: [f64; 2], was_closed: bool) -> bool {
    gap < if was_closed { opens } else { closes }
}

pub(crate) struct Controllers {
    /// The left, then the right.
    pub hands: [Hand; 2],
    set: xr::ActionSet,
    /// `pinch`, `second`, `grab` and `stick`.
    analogues: [xr::Action<f32>; 4],
    haptic: xr::Action<xr::Haptic>,
    sides: [xr::Path; 2],
    aims: [xr::Space; 2],
    trackers: [Option<xr::HandTracker>; 2],
}

impl Controllers {
    pub fn new(session: &Session) -> xr::Result<Self> {
        let (instance, names) = (session.instance(), ["/user/hand/left", "/user/hand/right"]);
        let sides = [instance.string_to_path(names[0])?, instance.string_to_path(names[1])?];
        let set = instance.create_action_set("modeling", "Modeling", 0)?;
        let analogue = |name, title| set.create_action::<f32>(name, title, &sides);
        let analogues = [
            analogue("pinch", "Pinch, or add")?,
            analogue("second", "Menu, or remove")?,
            analogue("grab", "Grab the scene")?,
            analogue("browse", "Browse")?,
        ];
        let (aim, haptic) = (
            set.create_action::<xr::Posef>("aim", "Cursor", &sides)?,
            set.create_action("tick", "Snap", &sides)?,
        );
        for (profile, pinch, second, grab, stick) in PROFILES {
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
            instance.suggest_interaction_profile_bindings(
                instance.string_to_path(&format!("/interaction_profiles/{profile}"))?,
                &bindings,
            )?;
        }
        session.attach_action_sets(&[&set])?;
        let space = |side| aim.create_space(session, side, xr::Posef::IDENTITY);
        let aims = [space(sides[0])?, space(sides[1])?];
        let trackers = [xr::Hand::LEFT, xr::Hand::RIGHT].map(|hand| session.create_hand_tracker(hand).ok());
        Ok(Self { hands: Default::default(), set, analogues, haptic, sides, aims, trackers })
    }

    /// A controller wins over a bare hand, since runtimes also make up a hand around each controller.
    pub fn update(&mut self, session: &Session, room: &xr::Space, time: xr::Time) -> xr::Result<()> {
        session.sync_actions(&[(&self.set).into()])?;
        for side in 0..2 {
            let before = self.hands[side];
            let hand = match self.controller(session, side, self.aims[side].locate(room, time)?)? {
                None if let Some(tracker) = &self.trackers[side] => {
                    room.locate_hand_joints(tracker, time)?.and_then(|joints| bare_hand(&joints, before))
                }
                held => held,
            };
            self.hands[side] = hand.unwrap_or(Hand { tip: None, pose: None, ..before });
        }
        Ok(())
    }

    fn controller(&self, session: &Session, side: usize, aim: xr::SpaceLocation) -> xr::Result<Option<Hand>> {
        let [pinch, second, grab, stick] =
            self.analogues.each_ref().map(|action| action.state(session, self.sides[side]));
        let ([pinch, second, grab, stick], before) = ([pinch?, second?, grab?, stick?], self.hands[side]);
        let pressed = |value: f32, was: bool| is_closed(1.0 - f64::from(value), TRIGGER_SLACK, was);
        Ok(is_tracked(aim.location_flags).then(|| rigid(aim.pose)).filter(|_| pinch.is_active).map(|pose| {
            Hand {
                tip: Some(pose * (DVec3::NEG_Z * TIP)),
                pose: Some(pose),
                pinch: pressed(pinch.current_state, before.pinch),
                second: pressed(second.current_state, before.second),
                grab: pressed(grab.current_state, before.grab),
                stick: if pressed(stick.current_state.abs(), before.stick != 0) {
                    stick.current_state.signum() as isize
                } else {
                    0
                },
            }
        }))
    }

    pub fn tick(&self, session: &Session) -> xr::Result<()> {
        let pulse = xr::HapticVibration::new().amplitude(0.6).duration(xr::Duration::from_nanos(15_000_000));
        self.haptic.apply_feedback(session, self.sides[1], &pulse)
    }
}

fn is_tracked(flags: xr::SpaceLocationFlags) -> bool {
    flags.contains(xr::SpaceLocationFlags::POSITION_VALID | xr::SpaceLocationFlags::POSITION_TRACKED)
}

fn bare_hand(joints: &xr::HandJointLocations, before: Hand) -> Option<Hand> {
    use xr::HandJoint as Joint;
    let [thumb, index, middle, ring, palm] =
        [Joint::THUMB_TIP, Joint::INDEX_TIP, Joint::MIDDLE_TIP, Joint::RING_TIP, Joint::PALM].map(|joint| {
            is_tracked(joints[joint].location_flags).then(|| rigid(joints[joint].pose).translation)
        });
    let (thumb, index, middle) = (thumb?, index?, middle?);
    // A fist brings the thumb near every finger, and a pinch near its neighbour, so what began first lasts.
    let grab = !before.pinch && is_closed(palm?.distance(ring?), FIST, before.grab);
    let pinch = !grab && !before.second && is_closed(thumb.distance(index), FINGER_GAP, before.pinch);
    let second = !grab && !pinch && is_closed(thumb.distance(middle), FINGER_GAP, before.second);
    Some(Hand { tip: Some(thumb.midpoint(index)), pose: None, pinch, second, grab, stick: 0 })
}
