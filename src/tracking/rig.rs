//! Rig files: what the tracked things are.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::pincers::Pincers;
use super::{Error, Layout, vsk};
use crate::formats::{Malformed, file, text};

/// The rigid bodies and props that a rig file describes. `rigs/` has commented examples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rig {
    pub(crate) pincers: Option<Pincers>,
    pub(crate) glasses: Option<Glasses>,
    pub(crate) board: Option<Board>,
    /// More pincers, each of which stands for a tool.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) tools: Vec<Pincers>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) bodies: Vec<Layout>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Glasses {
    pub body: String,
}

/// A flat prop, which lies in its body's xy plane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Board {
    pub body: String,
}

impl Rig {
    /// Reads a rig file, or a Vicon VSK file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let parse = |text: &str| match text.trim_start().starts_with('<') {
            true => Self { bodies: vsk::parse(text, &stem)?, ..Self::default() }.checked(),
            false => text::from_toml::<Self>(text)?.checked(),
        };
        Ok(file::parse_text(path, parse)?)
    }

    /// Writes a rig file atomically.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        Ok(file::replace_toml(
            path,
            "A rig for Vergence. Lengths are metres; offsets and markers are in their body's frame.",
            self,
        )?)
    }

    /// The pincers and glasses of `rigs/pincers.toml` and `rigs/glasses.toml`.
    pub fn built_in() -> Self {
        let files = [include_str!("../../rigs/pincers.toml"), include_str!("../../rigs/glasses.toml")];
        files
            .into_iter()
            .map(|file| text::from_toml(file).expect("the built-in rigs are valid"))
            .fold(Self::default(), Self::with)
    }

    /// Both rigs in one. Where both describe a prop or a body, `other` wins.
    pub fn with(mut self, other: Self) -> Self {
        self.bodies.retain(|body| other.bodies.iter().all(|newer| newer.name != body.name));
        self.bodies.extend(other.bodies);
        self.tools.retain(|prop| other.tools.iter().all(|newer| newer.tool != prop.tool));
        self.tools.extend(other.tools);
        Self {
            board: other.board.or(self.board),
            tools: self.tools,
            pincers: other.pincers.or(self.pincers),
            glasses: other.glasses.or(self.glasses),
            bodies: self.bodies,
        }
    }

    /// The bodies that are to be found among markers.
    pub fn bodies(&self) -> &[Layout] {
        &self.bodies
    }

    fn checked(self) -> Result<Self, Malformed> {
        if self == Self::default() {
            return Err(Malformed::new("it describes no prop, no glasses and no body of three markers"));
        }
        if self.tools.iter().any(|prop| prop.tool.is_none()) {
            return Err(Malformed::new("each of the `tools` needs the name of its `tool`"));
        }
        self.pincers.iter().chain(&self.tools).try_for_each(Pincers::check)?;
        self.bodies.iter().try_for_each(Layout::check)?;
        Ok(self)
    }
}
