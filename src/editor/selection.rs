//! Finding and choosing vertices.

use glam::DVec3;

use super::{Buttons, Editor};

/// How far from the cursor a vertex can be pinched, as a share of its distance from the eyes.
const REACH: f64 = 0.02;
/// Depth is harder to judge than direction, so the reach is this much longer along the line of sight.
const DEPTH_LENIENCY: f64 = 3.0;

impl Editor {
    /// Where the modeler's line of sight begins: at the eye that aims, or between two that both have photos.
    pub(super) fn sight_origin(&self) -> DVec3 {
        let viewpoint = self.viewpoint();
        let [left, right] = viewpoint.eyes.map(|eye| eye.centre());
        match viewpoint.photos {
            _ if self.hands.flat && self.hands.right_eye => right,
            [Some(_), None] => left,
            _ if self.hands.flat => left,
            _ => left.midpoint(right),
        }
    }

    /// How far a point is from the cursor, as a share of the cursor's distance. With `is_flat`, depth does not count.
    pub(super) fn residual(&self, cursor: DVec3, is_flat: bool) -> impl Fn(DVec3) -> f64 + use<> {
        let eye = self.sight_origin();
        let (sight, distance) = (cursor - eye).normalize_and_length();
        move |point| {
            let along = (point - eye).dot(sight);
            let across = ((point - eye).length_squared() - along * along).max(0.0);
            match is_flat {
                true => across.sqrt() / along.max(0.0),
                false => (across + ((along - distance) / DEPTH_LENIENCY).powi(2)).sqrt() / distance,
            }
        }
    }

    /// The vertex that a pinch at `cursor` would take.
    pub(crate) fn vertex_in_reach(&self, cursor: DVec3) -> Option<u32> {
        let reach = match self.hands.walker {
            _ if self.edits_illusions() => return None,
            // The hand itself is the cursor, at arm's length.
            Some(_) => 3.0 * REACH,
            // A pointer that is meant for a vertex has been put exactly on it.
            None if self.hands.flat => REACH / 20.0,
            None => REACH,
        };
        let residual = self.residual(cursor, false);
        let near = (0..)
            .zip(&self.proxy.mesh().vertices)
            .map(|(index, &vertex)| (index, residual(vertex)))
            .filter(|&(_, residual)| residual <= reach);
        // Of vertices in one place, a selected one wins, so that a fresh copy can be pulled off its original.
        near.min_by_key(|&(index, residual)| (residual.to_bits(), !self.selection.contains(&index)))
            .map(|(index, _)| index)
    }

    pub(super) fn vertices_in_box(&self, corners: [DVec3; 2]) -> Vec<u32> {
        let camera = if self.hands.flat {
            self.viewpoint().eyes[usize::from(self.hands.right_eye)]
        } else {
            self.viewpoint().middle()
        };
        let place = |point: DVec3| {
            let local = camera.local(point);
            if self.hands.flat { (local.truncate() / local.z).extend(local.z.signum()) } else { local }
        };
        let [a, b] = corners.map(place);
        let inside = |point: DVec3| point.cmpge(a.min(b)).all() && point.cmple(a.max(b)).all();
        (0..)
            .zip(&self.proxy.mesh().vertices)
            .filter(|&(_, &v)| inside(place(v)))
            .map(|(index, _)| index)
            .collect()
    }

    /// The part of a face at the first selected vertex.
    pub(crate) fn selected_part(&self) -> Option<&str> {
        let vertex = self.selection.first()?;
        let mesh = self.proxy.mesh();
        let holds = |faces: &[u32]| faces.iter().any(|&face| mesh.faces[face as usize].contains(vertex));
        mesh.parts.iter().find(|(_, faces)| holds(faces)).map(|(name, _)| name.as_str())
    }

    pub(super) fn select(&mut self, vertices: Vec<u32>, buttons: Buttons) {
        self.last_placed = None;
        if buttons.middle {
            let dropped = self.proxy.membership(&vertices);
            self.selection.retain(|&vertex| !dropped[vertex as usize]);
        } else if buttons.left {
            let selected = self.proxy.membership(&self.selection);
            self.selection.extend(vertices.into_iter().filter(|&vertex| !selected[vertex as usize]));
        } else {
            self.selection = vertices;
        }
    }
}
