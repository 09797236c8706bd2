//! The two numbers that shape a blend.

mod search;

use glam::Vec2;
pub(crate) use search::search;
use serde::{Deserialize, Serialize};

use super::fingerprint;
use crate::geometry::Mesh;

/// How many photos are blended, and how they are judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Tuning {
    /// The count of photos, from 1 to 8.
    pub k: u32,
    /// The weight of lost resolution against angle.
    pub beta: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) per_vertex: Option<PerVertex>,
}

/// A k and a beta for each vertex of one blending mesh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PerVertex {
    pub mesh: u32,
    pub values: Vec<Vec2>,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { k: 6, beta: 0.1, per_vertex: None }
    }
}

impl Tuning {
    pub(crate) const MOST_PHOTOS: u32 = crate::gpu::shaders::constants::MOST_BLENDED;

    /// A file may hold any numbers.
    fn sound(value: &Vec2) -> Vec2 {
        value.max(Vec2::X).min(Vec2::new(Self::MOST_PHOTOS as f32, 100.0))
    }

    /// Whether each vertex has its own.
    pub fn is_per_vertex(&self) -> bool {
        self.per_vertex.is_some()
    }

    pub(crate) fn overall(&self) -> Vec2 {
        Self::sound(&Vec2::new(self.k as f32, self.beta as f32))
    }

    /// Those of each vertex, if they were found for this mesh, and otherwise the overall ones.
    pub(crate) fn at_vertices(&self, mesh: &Mesh) -> Vec<Vec2> {
        let own = self
            .per_vertex
            .as_ref()
            .filter(|own| own.values.len() == mesh.vertices.len() && own.mesh == fingerprint(mesh));

        own.map_or_else(
            || vec![self.overall(); mesh.vertices.len()],
            |own| own.values.iter().map(Self::sound).collect(),
        )
    }
}
