//! Recorded hands: one JSON object a line, in which a key left out keeps its last value.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use glam::{DQuat, DVec3};
use serde::{Deserialize, Deserializer, Serialize};

use crate::editor::{Buttons, Command, Hands, Look};
use crate::formats::text::{from_json, records};
use crate::formats::{Error, Malformed, file};
use crate::geometry::Rigid;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Button {
    Left,
    Middle,
    Right,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    t: Option<f64>,
    /// `null` is lost tracking, which is not the same as a key left out.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    cursor: Option<Option<DVec3>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flat: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    right_eye: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pinch: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    buttons: Option<Vec<Button>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    head_yaw_deg: Option<f64>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    walker: Option<Option<Rigid>>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    turn: Option<Option<DQuat>>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    look: Option<Option<Look>>,
    /// These happen once, and are not kept for the next line.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    commands: Vec<Command>,
}

fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(value: D) -> Result<Option<T>, D::Error> {
    Deserialize::deserialize(value).map(Some)
}

impl Line {
    /// What has changed since `before`, or everything if there was nothing before.
    fn between(before: Option<&Hands>, hands: &Hands) -> Self {
        fn changed<T: PartialEq>(before: Option<&Hands>, hands: &Hands, key: fn(&Hands) -> T) -> Option<T> {
            Some(key(hands)).filter(|now| before.map(key).as_ref() != Some(now))
        }
        let held = |Buttons { left, middle, right }| {
            [(left, Button::Left), (middle, Button::Middle), (right, Button::Right)]
                .into_iter()
                .filter_map(|(down, button)| down.then_some(button))
                .collect()
        };
        Self {
            t: Some(hands.time),
            cursor: changed(before, hands, |hands| hands.cursor),
            flat: Some(hands.flat).filter(|&flat| flat != before.is_some_and(|before| before.flat)),
            right_eye: Some(hands.right_eye)
                .filter(|&right| right != before.is_some_and(|before| before.right_eye)),
            pinch: changed(before, hands, |hands| hands.pinch),
            buttons: changed(before, hands, |hands| hands.buttons).map(held),
            head_yaw_deg: changed(before, hands, |hands| hands.head_yaw.to_degrees()),
            walker: Some(hands.walker).filter(|&walker| walker != before.and_then(|before| before.walker)),
            turn: Some(hands.turn).filter(|&turn| turn != before.and_then(|before| before.turn)),
            look: Some(hands.look).filter(|&look| look != before.and_then(|before| before.look)),
            commands: hands.commands.clone(),
        }
    }

    fn after(self, before: &Hands) -> Hands {
        let buttons = |held: Vec<Button>| Buttons {
            left: held.contains(&Button::Left),
            middle: held.contains(&Button::Middle),
            right: held.contains(&Button::Right),
        };
        Hands {
            time: self.t.unwrap_or(before.time),
            cursor: self.cursor.unwrap_or(before.cursor),
            flat: self.flat.unwrap_or(before.flat),
            right_eye: self.right_eye.unwrap_or(before.right_eye),
            pinch: self.pinch.unwrap_or(before.pinch),
            buttons: self.buttons.map_or(before.buttons, buttons),
            head_yaw: self.head_yaw_deg.map_or(before.head_yaw, f64::to_radians),
            walker: self.walker.unwrap_or(before.walker),
            turn: self.turn.map_or(before.turn, |turn| turn.map(DQuat::normalize)),
            look: self.look.unwrap_or(before.look),
            commands: self.commands,
        }
    }
}

fn parse(text: &str) -> Result<Vec<Hands>, Malformed> {
    let mut recording: Vec<Hands> = Vec::new();
    for line in records(text) {
        let hands = from_json::<Line>(&line)?.after(recording.last().unwrap_or(&Hands::default()));
        if hands.cursor.is_some_and(|cursor| cursor.abs().max_element() > 1e12) {
            return Err(line.error("the cursor is beyond the limit of 1e12"));
        }
        if hands.turn.is_some_and(|turn| !turn.is_normalized())
            || hands.look.is_some_and(|look| !look.is_sound())
        {
            return Err(line.error("`turn` is no rotation, or `look` is no view"));
        }
        recording.push(hands);
    }
    Ok(recording)
}

pub(crate) fn read_hands(path: &Path) -> Result<Vec<Hands>, Error> {
    file::parse_text(path, parse)
}

/// Writes hands on a thread of its own, a whole line at a time.
pub(crate) struct HandsRecorder {
    inbox: mpsc::Sender<Hands>,
    thread: JoinHandle<Result<(), Error>>,
}

impl HandsRecorder {
    pub fn create(path: &Path) -> Result<Self, Error> {
        let mut file = File::create(path).map_err(Error::writing(path))?;
        let path = path.to_owned();
        let (inbox, received) = mpsc::channel();
        let thread = thread::spawn(move || {
            let mut before = None;
            let write = |hands| {
                let line = serde_json::to_string(&Line::between(before.as_ref(), &hands))? + "\n";
                before = Some(hands);
                file.write_all(line.as_bytes())
            };
            received.into_iter().try_for_each(write).map_err(Error::writing(&path))
        });
        Ok(Self { inbox, thread })
    }

    pub fn record(&self, hands: &Hands) {
        // If the thread has stopped, `finish` says why.
        let _ = self.inbox.send(hands.clone());
    }

    pub fn finish(self) -> Result<(), Error> {
        drop(self.inbox);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn a_misspelt_key_is_named_with_its_line() {
        let error = parse("{\"t\": 0}\r\n\r\n{\"pinched\": true}").unwrap_err();
        assert!(error.0.starts_with("line 3: unknown field `pinched`"), "{error}");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn recordings_come_back_exactly(
            states in prop::collection::vec((prop::option::of(-9.0..9.0), any::<[bool; 4]>()), 0..9)
        ) {
            let hands = |(x, [flat, pinch, right, undo]): (Option<f64>, [bool; 4])| Hands {
                cursor: x.map(DVec3::splat),
                flat,
                pinch,
                buttons: Buttons { right, ..Buttons::default() },
                commands: if undo { vec![Command::Undo, Command::Browse(-1)] } else { vec![] },
                ..Hands::default()
            };
            let recording: Vec<Hands> = states.into_iter().map(hands).collect();
            let line = |i: usize|
                serde_json::to_string(&Line::between(recording[..i].last(), &recording[i])).unwrap() + "\n";
            prop_assert_eq!(parse(&(0..recording.len()).map(line).collect::<String>())?, recording);
        }
    }
}
