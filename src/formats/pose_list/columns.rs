//! What each column of a pose list holds, in the words that `--rig-columns` takes.

use std::fmt;
use std::str::FromStr;

use glam::{DQuat, DVec3};

/// What each column of a pose list holds.
///
/// It is written as one word a column:
/// - a time in `t` (seconds, with `nsec` for a second column of nanoseconds), `ms`, `us` or `ns`;
/// - a `name`, a `body` that must be the same in all rows, and `_` for a column to skip;
/// - `x y z`, with a rotation: the quaternion `qx qy qz qw`, the rotation vector `rx ry rz`, the matrix `r11` to
///   `r33`, the Euler angles `roll pitch yaw` about x, y and z, or `a1 a2 a3` in the order of their turns;
/// - or else `matrix`, last, for a 3×4 or 4×4 matrix.
///
/// Two more words stand for no column. One is `deg` or `rad`. The other is the order of the turns, such as
/// `intrinsic-zyx` for axes that turn along or `extrinsic-xyz` for fixed ones. It makes Euler angles of `rx ry rz`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns {
    pub(super) words: Vec<&'static str>,
    pub(super) angle_unit: Option<AngleUnit>,
    pub(super) order: Option<EulerOrder>,
}

pub(super) const POSITION: [&str; 3] = ["x", "y", "z"];
pub(super) const QUATERNION: [&str; 4] = ["qx", "qy", "qz", "qw"];
pub(super) const ROTATION_VECTOR: [&str; 3] = ["rx", "ry", "rz"];
pub(super) const ROLL_PITCH_YAW: [&str; 3] = ["roll", "pitch", "yaw"];
pub(super) const TURNS: [&str; 3] = ["a1", "a2", "a3"];
pub(super) const ROTATION_MATRIX: [&str; 9] = ["r11", "r12", "r13", "r21", "r22", "r23", "r31", "r32", "r33"];
/// With how many of each make a second.
pub(super) const TIMES: [(&str, f64); 4] = [("t", 1.0), ("ms", 1e3), ("us", 1e6), ("ns", 1e9)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AngleUnit {
    Degrees,
    Radians,
}

impl AngleUnit {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "deg" | "degree" | "degrees" | "°" => Some(Self::Degrees),
            "rad" | "radian" | "radians" => Some(Self::Radians),
            _ => None,
        }
    }

    pub fn radians(self) -> f64 {
        if self == Self::Degrees { 1f64.to_radians() } else { 1.0 }
    }
}

/// One of the 24 conventions of Euler angles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct EulerOrder {
    /// The axis of each turn, with 0 for x.
    pub axes: [usize; 3],
    /// Whether each turn takes the later axes along.
    pub is_intrinsic: bool,
}

impl EulerOrder {
    /// That of ROS, of aircraft and of most robots.
    pub const ROLL_PITCH_YAW: Self = Self { axes: [0, 1, 2], is_intrinsic: false };
    pub const VICON: Self = Self { axes: [0, 1, 2], is_intrinsic: true };

    fn named(word: &str) -> Option<Self> {
        let (kind, axes) = word.split_once('-')?;
        let is_intrinsic = ["extrinsic", "intrinsic"].iter().position(|&known| known == kind)? == 1;
        let axes: Vec<usize> = axes.chars().map(|axis| "xyz".find(axis)).collect::<Option<_>>()?;
        let axes: [usize; 3] = axes.try_into().ok()?;
        (axes[0] != axes[1] && axes[1] != axes[2]).then_some(Self { axes, is_intrinsic })
    }

    /// The angles are in radians, in the order of the turns.
    pub fn rotation(self, angles: DVec3) -> DQuat {
        let [first, second, third] =
            [0, 1, 2].map(|turn| DQuat::from_axis_angle(DVec3::AXES[self.axes[turn]], angles[turn]));
        if self.is_intrinsic { first * second * third } else { third * second * first }
    }
}

/// The columns that hold a rotation.
#[derive(Clone, Copy)]
pub(super) enum Rotation {
    /// x, y, z, w.
    Quaternion([usize; 4]),
    /// A matrix, row by row.
    Matrix([usize; 9]),
    Vector([usize; 3]),
    /// With the columns in the order of the turns.
    Euler(EulerOrder, [usize; 3]),
}

impl Columns {
    pub(super) fn find<const N: usize>(&self, words: [&str; N]) -> Option<[usize; N]> {
        let found: Option<Vec<_>> =
            words.iter().map(|word| self.words.iter().position(|known| known == word)).collect();
        found?.try_into().ok()
    }

    pub(super) fn rotation(&self) -> Option<Rotation> {
        let by_axis = |words, order: EulerOrder| {
            let columns: [usize; 3] = self.find(words)?;
            (order.axes[0] != order.axes[2])
                .then(|| Rotation::Euler(order, order.axes.map(|axis| columns[axis])))
        };
        let vector = || match self.order {
            Some(order) => by_axis(ROTATION_VECTOR, order),
            None => self.find(ROTATION_VECTOR).map(Rotation::Vector),
        };
        self.find(QUATERNION)
            .map(Rotation::Quaternion)
            .or_else(|| self.find(ROTATION_MATRIX).map(Rotation::Matrix))
            .or_else(vector)
            .or_else(|| by_axis(ROLL_PITCH_YAW, self.order.unwrap_or(EulerOrder::ROLL_PITCH_YAW)))
            .or_else(|| Some(Rotation::Euler(self.order?, self.find(TURNS)?)))
    }

    pub(super) fn holds_a_pose(&self) -> bool {
        self.words.last() == Some(&"matrix") || (self.rotation().is_some() && self.find(POSITION).is_some())
    }

    pub(crate) fn is_timed(&self) -> bool {
        TIMES.iter().any(|(word, _)| self.words.contains(word))
    }
}

impl FromStr for Columns {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known: Vec<&'static str> = [
            &TIMES.map(|(word, _)| word)[..],
            &["nsec", "name", "body", "_", "matrix"],
            &POSITION,
            &QUATERNION,
            &ROTATION_VECTOR,
            &ROLL_PITCH_YAW,
            &TURNS,
            &ROTATION_MATRIX,
        ]
        .concat();
        let mut columns = Self::default();
        for word in text.to_lowercase().split([' ', ',']).filter(|word| !word.is_empty()) {
            if let Some(word) = known.iter().find(|&&known| known == word) {
                columns.words.push(word);
            } else if let Some(unit) = AngleUnit::named(word) {
                columns.angle_unit = Some(unit);
            } else if let Some(order) = EulerOrder::named(word) {
                columns.order = Some(order);
            } else {
                let known = known.join(" ");
                return Err(format!(
                    "`{word}` is not one of {known} deg rad, or an order such as intrinsic-zyx"
                ));
            }
        }
        let incomplete = "a pose needs x y z with qx qy qz qw, rx ry rz, r11 to r33, roll pitch yaw, or a1 a2 a3 \
                          and an order such as intrinsic-zyz; or else `matrix` last";
        Some(columns).filter(Self::holds_a_pose).ok_or(incomplete.into())
    }
}

impl fmt::Display for Columns {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.words.join(" "))?;
        if let Some(unit) = self.angle_unit {
            out.write_str(if unit == AngleUnit::Degrees { " deg" } else { " rad" })?;
        }
        if let Some(EulerOrder { axes, is_intrinsic }) = self.order {
            let kind = if is_intrinsic { "intrinsic" } else { "extrinsic" };
            write!(out, " {kind}-{}", axes.map(|axis| POSITION[axis]).concat())?;
        }
        Ok(())
    }
}
