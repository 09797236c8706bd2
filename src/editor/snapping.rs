//! Putting a vertex where the scene is.

use glam::DVec3;

use super::Editor;
use crate::capture::sweep::Doubt;

/// How near a sparse point must be, as a share of its distance. A mouse aims better than a hand in the air.
const SPARSE_REACH: [f64; 2] = [0.012, 0.004];

impl Editor {
    /// Whether vertices are put on the scene's surfaces.
    pub fn is_snapping(&self) -> bool {
        self.is_snapping
    }

    pub(super) fn toggle_snapping(&mut self) {
        self.is_snapping ^= true;
        self.say(if self.is_snapping {
            "Snapping: a pinch or a click places a vertex on the scene"
        } else {
            "Snapping is off"
        });
        self.attend();
    }

    pub(super) fn attend(&mut self) {
        let photos = self.viewpoints[self.current].photos;
        self.photo_cache.attend(photos.into_iter().flatten().filter(|_| self.is_snapping));
    }

    fn photo(&self) -> Option<usize> {
        let photos = self.current_pair().photos;
        photos[usize::from(self.hands.right_eye)].or(photos[0])
    }

    /// The sparse point that a vertex placed at `cursor` would snap to.
    pub(crate) fn sparse_point_in_reach(&self, cursor: DVec3) -> Option<DVec3> {
        let points = self.photo_cache.sparse_points(self.photo().filter(|_| self.is_snapping)?);
        let residual = self.residual(cursor, self.hands.flat);
        let residuals = points.map(|point| (point, residual(point)));
        residuals
            .filter(|&(_, residual)| residual < SPARSE_REACH[usize::from(self.hands.flat)])
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(point, _)| point)
    }

    /// Whether the sparse points show the cursor to be inside the scene.
    pub(crate) fn is_cursor_hidden(&self) -> bool {
        self.photo()
            .zip(self.hands.cursor)
            .is_some_and(|(view, cursor)| self.photo_cache.capture.hides(view, cursor))
    }

    pub(super) fn snapped(&mut self, cursor: DVec3) -> Result<DVec3, Doubt> {
        let Some(view) = self.photo().filter(|_| self.is_snapping) else { return Ok(cursor) };
        let place =
            self.sparse_point_in_reach(cursor).map_or_else(|| self.photo_cache.surface(view, cursor), Ok)?;
        self.snaps += 1;
        Ok(place)
    }

    pub(super) fn place_vertex(&mut self, cursor: DVec3, keeps_selection: bool) {
        match self.snapped(cursor) {
            Ok(place) => {
                // Vertices that are placed one after another stay selected, ready to be joined.
                if !keeps_selection && self.last_placed != Some(self.proxy.revision()) {
                    self.selection.clear();
                }
                self.selection.extend(self.proxy.add_vertices([place]));
                self.finish("Added a vertex", "");
                self.last_placed = Some(self.proxy.revision());
            }
            Err(doubt) => self.say(&format!("No vertex: {doubt}. Try a corner, or turn snapping off")),
        }
    }

    /// Snaps a single vertex that was moved, and says why not if it cannot.
    pub(super) fn settle(&mut self) -> Result<(), Doubt> {
        if let [vertex] = self.selection[..] {
            let place = self.snapped(self.proxy.mesh().vertices[vertex as usize])?;
            self.proxy.move_vertices(vec![(vertex, place)]);
        }
        Ok(())
    }
}
