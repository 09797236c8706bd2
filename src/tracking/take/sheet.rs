//! What the text formats share: which columns hold which marker or body, and a row as a frame.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3, EulerRot};

use crate::formats::Malformed;
use crate::formats::table::Row;
use crate::geometry::Rigid;
use crate::tracking::{Body, Frame, Marker};

/// Gives each point of a take its part: a label of its own, or none.
#[derive(Default)]
pub(super) struct Labels(HashSet<Arc<str>>);

impl Labels {
    /// Nothing for what Nexus (`*39`), Tracker or Motive calls unlabelled. A repeated name is numbered.
    pub fn admit(&mut self, name: &str) -> Option<Arc<str>> {
        let own = name.rsplit(':').next().unwrap_or_default().to_lowercase();
        if own.is_empty()
            || own.starts_with('*')
            || own.starts_with("unlabeled")
            || own.starts_with("unlabelled")
            || name.to_lowercase().starts_with("unlabeled:")
        {
            return None;
        }
        let numbered = [2, self.0.len() + 1].map(|number| format!("{name}#{number}"));
        std::iter::once(name)
            .chain(numbered.iter().map(String::as_str))
            .map(Arc::from)
            .find(|name| self.0.insert(Arc::clone(name)))
    }
}

impl Frame {
    pub(super) fn add_point(&mut self, label: &Option<Arc<str>>, position: Option<DVec3>) {
        match label {
            Some(name) => self.markers.push(Marker::new(name.clone(), position)),
            None => self.unlabeled.extend(position),
        }
    }
}

/// Three columns, and the factor that makes them metres or radians.
#[derive(Clone, Copy)]
pub(super) struct Triple(pub [usize; 3], pub f64);

impl Triple {
    fn read(self, row: &Row) -> Result<Option<DVec3>, Malformed> {
        Ok(row.all(self.0)?.map(|values| DVec3::from(values) * self.1))
    }
}

pub(super) enum Rotation {
    /// x, y, z, w.
    Quaternion([usize; 4]),
    Vector(Triple),
    /// With the columns in the order of the turns.
    Euler(EulerRot, Triple),
    /// A matrix, column by column.
    Matrix([usize; 9]),
}

pub(super) struct BodyColumns {
    pub name: Arc<str>,
    pub position: Triple,
    pub rotation: Rotation,
    pub residual: Option<usize>,
}

#[derive(Default)]
pub(super) struct Sheet {
    labels: Labels,
    markers: Vec<(Option<Arc<str>>, Triple)>,
    pub bodies: Vec<BodyColumns>,
    /// Whether the origin is a place like any other, as it is in our own files.
    pub keeps_origin: bool,
}

impl Sheet {
    pub fn add_marker(&mut self, name: &str, columns: Triple) {
        self.markers.push((self.labels.admit(name), columns));
    }

    pub fn is_empty(&self) -> bool {
        self.markers.is_empty() && self.bodies.is_empty()
    }

    /// Adds a row's markers and bodies to a frame. Exporters write what they have lost as empty cells, or as
    /// sitting exactly at the origin.
    pub fn fill(&self, frame: &mut Frame, row: &Row) -> Result<(), Malformed> {
        frame.markers.reserve_exact(self.markers.iter().filter(|(label, _)| label.is_some()).count());
        for (label, columns) in &self.markers {
            frame.add_point(
                label,
                columns.read(row)?.filter(|&position| self.keeps_origin || position != DVec3::ZERO),
            );
        }
        for body in &self.bodies {
            let rotation = match body.rotation {
                Rotation::Quaternion(columns) => row.all(columns)?.map(DQuat::from_array),
                Rotation::Matrix(columns) => row
                    .all(columns)?
                    .map(|values| DMat3::from_cols_array(&values))
                    .filter(|matrix| (matrix.determinant() - 1.0).abs() < 0.01)
                    .map(|matrix| DQuat::from_mat3(&matrix)),
                Rotation::Vector(columns) => columns.read(row)?.map(DQuat::from_scaled_axis),
                Rotation::Euler(order, columns) => {
                    columns.read(row)?.map(|turn| DQuat::from_euler(order, turn.x, turn.y, turn.z))
                }
            };
            let pose = rotation
                .zip(body.position.read(row)?)
                .and_then(|(rotation, position)| Rigid::checked(rotation, position));
            let pose = pose.filter(|&pose| self.keeps_origin || pose != Rigid::IDENTITY);
            let residual = body.residual.map(|column| row.optional(column)).transpose()?.flatten();
            frame.bodies.push(Body {
                name: body.name.clone(),
                pose,
                residual: pose.and(residual).map(|r| r * body.position.1),
            });
        }
        Ok(())
    }
}

/// The frame number in a row's first cell.
pub(super) fn frame_number(row: &Row, column: usize) -> Result<i64, Malformed> {
    let number = row.number(column)?;
    if number.fract() == 0.0 {
        Ok(number as i64)
    } else {
        Err(row.error(format_args!("the frame number {number} is not whole")))
    }
}

/// A rate that a header states, if it is one.
pub(super) fn rate(row: &Row, column: usize) -> Option<f64> {
    crate::formats::table::as_number(row.cell(column)).filter(|rate| rate.is_normal() && *rate > 0.0)
}
