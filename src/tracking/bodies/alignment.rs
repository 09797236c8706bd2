//! The same markers in other axes: comparing two layouts of a body, and choosing a layout's axes.

use glam::{DMat3, DQuat, DVec3};

use super::Layout;
use super::layout::to_microns;
use super::matching::Shape;
use crate::geometry::{Rigid, centroid, fit_rigid};

/// Two measurements of markers that have not moved agree better than this.
pub(crate) const SAME_PLACE: f64 = 0.0015;

impl Layout {
    /// Returns `self_from_earlier`, or else how the markers differ. Markers may have been added or taken off.
    pub(crate) fn align_with(&self, earlier: &Self, tolerance: f64) -> Result<Rigid, String> {
        let shape = Shape::new(earlier.markers.values().copied().collect(), tolerance);
        let cloud: Vec<DVec3> = self.markers.values().copied().collect();
        let shared = shape.places.len().min(cloud.len());
        let named: Vec<(usize, usize)> = (earlier.markers.keys().enumerate())
            .filter_map(|(marker, name)| Some((marker, self.markers.get_index_of(name)?)))
            .collect();
        // `learn` numbers nameless markers in the order in which it meets them.
        let is_numbered =
            |name: &String| name.strip_prefix('m').is_some_and(|rest| rest.parse::<u8>().is_ok());
        let by_name = shape.fit(named.clone(), &cloud, tolerance).filter(|found| found.pairs.len() == shared);
        if let Some(found) = by_name.filter(|_| self == earlier || !earlier.markers.keys().all(is_numbered)) {
            return Ok(found.pose);
        }

        let mut matches = shape.search(&cloud);
        matches.retain(|found| found.pairs.len() == shared);
        let is_unmoved = |pose: Rigid| earlier.largest_shift(pose) < tolerance;
        match (&matches[..], matches.iter().find(|found| is_unmoved(found.pose))) {
            ([found], _) | (_, Some(found)) => Ok(found.pose),
            ([_, ..], None) => Err("its markers are symmetric, so that they fit in several ways".into()),
            ([], None) => {
                let pairs = named.iter().map(|&(marker, point)| (shape.places[marker], cloud[point]));
                let steady = shape.fit(named.clone(), &cloud, tolerance).map(|found| found.pose);
                let pose = steady.or_else(|| fit_rigid(pairs.clone())).filter(|_| named.len() == shared);
                let shifts = pairs.zip(&named).filter_map(|((was, is), &(marker, _))| {
                    Some((earlier.markers.get_index(marker)?.0, (pose? * was).distance(is)))
                });
                Err(match shifts.max_by(|a, b| a.1.total_cmp(&b.1)) {
                    Some((name, shift)) => format!("its markers have moved, {name} by {:.1} mm", shift * 1e3),
                    None => "its markers have moved, or are other ones".into(),
                })
            }
        }
    }

    /// How far a transform moves the marker that it moves most.
    pub(crate) fn largest_shift(&self, transform: Rigid) -> f64 {
        self.markers.values().map(|&place| (transform * place).distance(place)).fold(0.0, f64::max)
    }

    pub(super) fn transform(&mut self, new_from_old: Rigid) {
        self.markers.values_mut().for_each(|place| *place = to_microns(new_from_old * *place));
    }

    fn place_of(&self, name: &str) -> Result<DVec3, String> {
        let own = name.strip_prefix(&format!("{}:", self.name)).unwrap_or(name);
        self.markers.get(own).copied().ok_or_else(|| {
            let names: Vec<&str> = self.markers.keys().map(String::as_str).collect();
            format!("{} has no marker named {name}; it has {}", self.name, names.join(", "))
        })
    }

    /// Puts the origin amid these markers.
    pub(super) fn set_origin(&mut self, names: &[String]) -> Result<(), String> {
        let places: Vec<DVec3> = names.iter().map(|name| self.place_of(name)).collect::<Result<_, _>>()?;
        let origin = centroid(places).unwrap_or_default();
        self.transform(Rigid::new(DQuat::IDENTITY, -origin));
        Ok(())
    }

    /// Points x from the first marker to the second, and y to the side of the third.
    pub(super) fn set_axes(&mut self, [start, along_x, toward_y]: &[String; 3]) -> Result<(), String> {
        let start = self.place_of(start)?;
        let x = (self.place_of(along_x)? - start).normalize_or_zero();
        let normal = x.cross(self.place_of(toward_y)? - start);
        if normal.length() < 0.005 {
            return Err("the three markers for the axes are in a line, or nearly".into());
        }
        let z = normal.normalize();
        let old_from_new = DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z));
        self.transform(Rigid::new(old_from_new.inverse(), DVec3::ZERO));
        Ok(())
    }
}
