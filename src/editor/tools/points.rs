//! The tools that take a few clicks on the scene: for the working frame, the work plane, a wall and the sun.

use glam::DVec3;

use super::{Next, Preview, ToolState};
use crate::editor::snapping::Snap;
use crate::editor::{Editor, Outcome, Tool};
use crate::geometry::Plane;
use crate::proxy::{Hit, Landmarks};

#[derive(Debug)]
pub(super) struct Points {
    tool: Tool,
    points: Vec<DVec3>,
    /// What the last click was on.
    hit: Option<Hit>,
    plane: Option<Plane>,
    snap: Option<Snap>,
}

impl Points {
    pub fn new(tool: Tool) -> Self {
        Self { tool, points: vec![], hit: None, plane: None, snap: None }
    }

    fn wanted(&self) -> usize {
        match self.tool {
            Tool::WorkPlaneByPoints | Tool::Floor => 3,
            Tool::Heading | Tool::Sun => 2,
            _ => 1,
        }
    }

    fn orient(editor: &mut Editor, landmarks: Landmarks, done: &str) -> Outcome {
        let frame = editor.proxy.frame().at(&landmarks, Some(editor.current_pair().middle().centre()))?;
        editor.proxy.set_frame(frame);
        Ok(done.into())
    }
}

impl ToolState for Points {
    fn follow(&mut self, editor: &mut Editor, cursor: DVec3, _: &[f64]) {
        let takes_wall = matches!(self.tool, Tool::WallToPlane | Tool::WorkPlaneOnWall);
        self.snap = if takes_wall { None } else { editor.foreseen_snap(cursor) };
    }

    fn press(&mut self, editor: &mut Editor, cursor: DVec3) -> Next {
        self.hit = editor.face_along(&editor.sight(cursor));
        if self.tool == Tool::WallToPlane {
            return Next::Finish;
        }
        // The old work plane must not stand in for the scene.
        let work_plane = editor.work_plane.take();
        let found = editor.point_of_scene(cursor, &[]);
        editor.work_plane = work_plane;
        match found {
            Ok(Snap { point, .. }) => {
                let facing =
                    -editor.sight(point).direction.reject_from(editor.up()).normalize_or(-editor.up());
                let agrees =
                    |plane: &Plane| plane.height(point).abs() < 0.03 * point.distance(editor.sight_origin());
                self.plane = Some(
                    editor
                        .depth_around(cursor)
                        .filter(agrees)
                        .unwrap_or(Plane { origin: point, normal: facing }),
                );
                self.points.push(point);
                editor.say("");
            }
            Err(doubt) => editor.refuse(&format!("No point: {doubt}. Try a corner or a mark")),
        }
        if self.points.len() == self.wanted() { Next::Finish } else { Next::Continue }
    }

    fn finish(mut self: Box<Self>, editor: &mut Editor) -> Outcome {
        if self.points.is_empty() && self.tool != Tool::WorkPlaneOnWall {
            self.points = editor.proxy.positions(&editor.selection.vertices);
        }
        let none = Landmarks::default();
        match (self.tool, &self.points[..]) {
            (Tool::WallToPlane, _) => editor.begin_replacing_wall(
                self.hit.ok_or("Click a face of the proxy. Scene > Build a proxy makes one")?,
            ),
            (Tool::WorkPlaneOnWall, _) if let Some(guess) = self.plane => editor.begin_finding_plane(guess),
            (Tool::WorkPlaneByPoints, &[a, b, c]) => {
                editor.set_work_plane(Plane::through([a, b, c]).ok_or("Those points lie on one line")?)
            }
            (Tool::Floor, &[a, b, c]) => {
                Self::orient(editor, Landmarks { floor: Some([a, b, c]), ..none }, "The floor is set")
            }
            (Tool::Sun, &[thing, shadow]) => editor.begin_matching_light(Some(thing - shadow)),
            (Tool::Origin, &[a]) => {
                Self::orient(editor, Landmarks { origin: Some(a), ..none }, "The origin is set")
            }
            (Tool::Heading, &[a, b]) => {
                Self::orient(editor, Landmarks { heading: Some([a, b]), ..none }, "The heading is set")
            }
            _ => {
                Err(format!("That takes {} clicks on the scene, or as many selected vertices", self.wanted()))
            }
        }
    }

    fn preview(&self, _: &Editor) -> Preview {
        Preview {
            strokes: self.points.array_windows().copied().collect(),
            dots: self.points.clone(),
            snap: self.snap,
            readout: (self.wanted() > 1)
                .then(|| format!("point {} of {}", self.points.len() + 1, self.wanted())),
        }
    }

    fn hint(&self) -> &'static str {
        match self.tool {
            Tool::WorkPlaneOnWall => "Click a wall or a floor in the photo",
            Tool::WallToPlane => "Click a wall of the proxy, to replace it with one flat polygon",
            Tool::WorkPlaneByPoints => {
                "Click three points of the plane, or press Enter for three selected vertices"
            }
            Tool::Floor => {
                "Click three points of the floor, far apart, or press Enter for three selected vertices"
            }
            Tool::Heading => {
                "Click two points for x to run between, or press Enter for two selected vertices"
            }
            Tool::Sun => "Click a corner of some thing in the photo, and then that corner's shadow",
            _ => "Click the point that is to be 0, 0, 0, or press Enter for the selected vertex",
        }
    }
}
