use std::ops::Mul;

use glam::{DMat3, DMat4, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::nearest_rotation;

/// A rotation followed by a translation. It serializes as a 4×4 matrix, by rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "[[f64; 4]; 4]", try_from = "[[f64; 4]; 4]")]
pub struct Rigid {
    /// A unit quaternion.
    pub rotation: DQuat,
    /// Where the source frame's origin lies in the destination frame.
    pub translation: DVec3,
}

impl Rigid {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self { rotation: DQuat::IDENTITY, translation: DVec3::ZERO };

    /// Joins a unit quaternion and a translation.
    pub fn new(rotation: DQuat, translation: DVec3) -> Self {
        Self { rotation, translation }
    }

    /// Accepts numbers from a file or a stream: normalizes the quaternion, and refuses what is no pose at all.
    pub(crate) fn checked(rotation: DQuat, translation: DVec3) -> Option<Self> {
        let length = rotation.length();
        (length.is_finite() && length > 1e-6 && translation.is_finite()).then(|| {
            let rotation = if (length - 1.0).abs() < 1e-14 { rotation } else { rotation / length };
            Self::new(rotation, translation)
        })
    }

    /// The pose of an upright camera at `eye` that faces `target`.
    pub fn looking_at(eye: DVec3, target: DVec3, up: DVec3) -> Self {
        let forward = (target - eye).normalize_or(DVec3::Z);
        let right = forward.cross(up).normalize_or(forward.any_orthonormal_vector());
        Self::new(DQuat::from_mat3(&DMat3::from_cols(right, forward.cross(right), forward)), eye)
    }

    /// `b_from_a`, given `a_from_b`.
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self::new(rotation, -(rotation * self.translation))
    }

    /// The pose a share `t` of the way to `other`, along the shorter arc.
    pub fn interpolate(self, other: Self, t: f64) -> Self {
        Self::new(
            self.rotation.slerp(other.rotation, t).normalize(),
            self.translation.lerp(other.translation, t),
        )
    }

    /// The 4×4 matrix, by rows.
    pub fn rows(self) -> [[f64; 4]; 4] {
        DMat4::from_rotation_translation(self.rotation, self.translation).transpose().to_cols_array_2d()
    }
}

impl From<Rigid> for [[f64; 4]; 4] {
    fn from(pose: Rigid) -> Self {
        pose.rows()
    }
}

impl TryFrom<[[f64; 4]; 4]> for Rigid {
    type Error = &'static str;

    /// Allows for entries that were rounded to a few decimals.
    fn try_from(rows: [[f64; 4]; 4]) -> Result<Self, Self::Error> {
        let matrix = DMat4::from_cols_array_2d(&rows).transpose();
        let pose = nearest_rotation(DMat3::from_mat4(matrix))
            .and_then(|rotation| Self::checked(rotation, matrix.w_axis.truncate()));
        let is_same = |pose: &Self| {
            DMat4::from_rotation_translation(pose.rotation, pose.translation).abs_diff_eq(matrix, 0.01)
        };
        pose.filter(is_same).ok_or("this is not a rigid transform's matrix, row by row")
    }
}

impl Mul for Rigid {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self::new(self.rotation * inner.rotation, self * inner.translation)
    }
}

impl Mul<DVec3> for Rigid {
    type Output = DVec3;

    fn mul(self, point: DVec3) -> DVec3 {
        self.rotation * point + self.translation
    }
}
