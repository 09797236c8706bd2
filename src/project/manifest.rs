//! `project.toml`.

use std::io::{self, Write};
use std::path::Path;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Error, Project};
use crate::capture::{Capture, Pair};
use crate::formats::{self, file};

/// The newest format that this version reads, and the one that it writes.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    format: u32,
    pub metric: bool,
    pub up: DVec3,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pairs: Vec<NamedPair>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct NamedPair {
    left: String,
    right: String,
    grade: f64,
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        // Read alone first: a newer format is refused by its number, not by the first key that is new in it.
        let Version { format } = file::parse_toml(path)?;
        if format > FORMAT {
            return Err(Error::NewerFormat { path: path.into(), found: format, supported: FORMAT });
        }
        let manifest: Self = file::parse_toml(path)?;
        let up = manifest
            .up
            .try_normalize()
            .ok_or_else(|| formats::Error::content(path, "`up` has no direction"))?;
        Ok(Self { up, ..manifest })
    }

    pub fn pairs(&self, capture: &Capture) -> Result<Vec<Pair>, String> {
        let view = |name: &str| {
            capture.find_view(name).ok_or_else(|| format!("a pair names {name}, which is not a view"))
        };
        self.pairs
            .iter()
            .map(|pair| Ok(Pair { left: view(&pair.left)?, right: view(&pair.right)?, grade: pair.grade }))
            .collect()
    }

    pub fn write(out: &mut dyn Write, project: &Project) -> io::Result<()> {
        let name = |view: usize| project.capture.views[view].name.clone();
        let named =
            |pair: &Pair| NamedPair { left: name(pair.left), right: name(pair.right), grade: pair.grade };
        let pairs = project.pairs.iter().map(named).collect();
        let manifest = Self { format: FORMAT, metric: project.is_metric, up: project.capture.up, pairs };
        out.write_all(toml::to_string(&manifest).map_err(io::Error::other)?.as_bytes())
    }
}
