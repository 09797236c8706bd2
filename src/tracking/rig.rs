//! Rig files: what the tracked things are.

use std::path::Path;

use serde::Deserialize;

use super::Error;
use super::pincers::Pincers;
use crate::formats::{Malformed, file, text};

/// The props that a rig file describes. `rigs/` has commented examples.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rig {
    pub(crate) pincers: Option<Pincers>,
    pub(crate) glasses: Option<Glasses>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Glasses {
    pub body: String,
}

impl Rig {
    /// Reads a rig file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Ok(file::parse_text(path, Self::parse)?)
    }

    /// The pincers and glasses of `rigs/pincers.toml` and `rigs/glasses.toml`.
    pub fn built_in() -> Self {
        let files = [include_str!("../../rigs/pincers.toml"), include_str!("../../rigs/glasses.toml")];
        files
            .into_iter()
            .map(|file| Self::parse(file).expect("the built-in rigs are valid"))
            .fold(Self::default(), Self::with)
    }

    /// Both rigs in one. Where both describe a prop, `other` wins.
    pub fn with(self, other: Self) -> Self {
        Self { pincers: other.pincers.or(self.pincers), glasses: other.glasses.or(self.glasses) }
    }

    fn parse(text: &str) -> Result<Self, Malformed> {
        let rig: Self = text::from_toml(text)?;
        rig.pincers.iter().try_for_each(Pincers::check)?;
        Ok(rig)
    }
}
