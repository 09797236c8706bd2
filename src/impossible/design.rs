//! Which figure is to be made.

use std::fmt;
use std::str::FromStr;

use super::kit::Kit;
use super::{Preset, bent};

/// A figure that Vergence can make. Its text is its name on the command line, such as `cube` or `bent-7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Design(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Preset(Preset),
    /// Counted from 0.
    Bent(usize),
}

impl Design {
    /// The twenty frames that are made impossible by one bend, as perception studies use them.
    pub fn bent() -> impl Iterator<Item = Self> {
        (0..bent::COUNT).map(|index| Self(Kind::Bent(index)))
    }

    pub(super) fn build(self, name: &str) -> Kit {
        match self.0 {
            Kind::Preset(preset) => preset.build(name),
            Kind::Bent(index) => bent::build(index, name),
        }
    }
}

impl From<Preset> for Design {
    fn from(preset: Preset) -> Self {
        Self(Kind::Preset(preset))
    }
}

impl fmt::Display for Design {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Kind::Preset(preset) => out.write_str(Preset::NAMED[preset as usize].0),
            Kind::Bent(index) => write!(out, "bent-{}", index + 1),
        }
    }
}

impl FromStr for Design {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut all = Preset::NAMED.iter().map(|&(_, preset)| preset.into()).chain(Self::bent());
        all.find(|design: &Self| design.to_string().eq_ignore_ascii_case(text)).ok_or_else(|| {
            let names: Vec<&str> = Preset::NAMED.iter().map(|&(name, _)| name).collect();
            format!("possible values: {}, and bent-1 to bent-{}", names.join(", "), bent::COUNT)
        })
    }
}
