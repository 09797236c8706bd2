//! What can be asked for by key, by button or from the menu.

use std::path::PathBuf;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::PathCommand;
use crate::proxy::{Colour, Primitive};

/// An operation that needs no gesture. Among vertices, those on faces take the faces whose corners are all selected.
///
/// Lengths are in the project's unit, and places are in its working frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Command {
    /// Adds a vertex at the cursor, and adds it to the selection.
    AddVertex,
    /// Adds a shape at the cursor, as a named part, and selects it.
    Add(Primitive),
    /// Fills the outline through the selected vertices or, if they were selected in a zigzag, makes a strip of them.
    CreateFaces,
    /// Removes the selected faces, or the selected vertices or edges with their faces.
    Delete,
    /// Starts a tool where the cursor is.
    Begin(Tool),
    /// Holds the tool in use to one of the helper's axes, 0 to 2, or frees it if it was held to that one.
    Axis(u8),
    /// Ends the tool in use, as a pinch would.
    Confirm,
    /// Makes one vertex of the selected ones.
    Merge,
    /// Halves the edges between them.
    Split,
    /// Moves the selected vertices, or all with none selected, until the photos agree on them.
    Refine,
    /// Gives up the refinement, or other long edit, in progress.
    StopRefining,
    /// Turns faces over.
    Flip,
    /// Puts faces into the part with this name. An empty name makes a new part.
    NamePart(String),
    /// Scales the project so that the two selected vertices are so many metres apart.
    SetLength(f64),
    /// Scales the project by a length that is dialled by moving the cursor sideways.
    DialLength,
    /// Selects every vertex.
    SelectAll,
    /// Grows the selection to whole parts, and to all that is joined to it.
    SelectLinked,
    /// Turns snapping on or off.
    Snapping,
    /// Turns the figure mode on or off. In it the hands take parts, cuts, anchors and lights, and not vertices.
    #[serde(alias = "figures")]
    Illusions,
    /// Keeps the view where the illusion holds and the lights where the shadow does, or frees them.
    KeepInRange,
    /// Opens the radial menu at the cursor, or closes it.
    Menu,
    /// Abandons the gesture in progress, or else puts the ready tool down, or else empties the selection.
    Cancel,
    /// Takes back the last edit.
    Undo,
    /// Repeats the last undone edit.
    Redo,
    /// Steps through the viewpoints; positive is to the right.
    Browse(isize),
    /// Goes to a viewpoint, counted from 0.
    GoTo(usize),
    /// Browses every photo, with the right eye drawn from the lumigraph at a comfortable distance; or the pairs again.
    SecondEye,
    /// Passed on to the station.
    View(Control),
    /// Makes each pinch from now on start a tool.
    Ready(Tool),
    /// Makes pinches select and move again.
    PutDown,
    /// Gives the tool in use its exact length, angle in degrees, or factor.
    Amount(f64),
    /// Gives a rectangle its exact width and height.
    Size([f64; 2]),
    /// Lets the tool in use follow the cursor again.
    NoAmount,
    /// Chooses what is selected.
    Mode(SelectMode),
    /// Empties the selection.
    SelectNone,
    /// Selects all that is not selected.
    Invert,
    /// Adds all that touches the selection.
    Grow,
    /// Takes away the selection's rim.
    Shrink,
    /// Selects the parts with these names.
    SelectParts(Vec<String>),
    /// Puts the selected faces out of sight and out of reach.
    Hide,
    /// Hides all faces but the selected ones.
    HideOthers,
    /// Brings back all that is hidden.
    Reveal,
    /// Hides the part with this name, or brings it back.
    TogglePart(String),
    /// Moves the selection so that its middle is here.
    MoveTo(DVec3),
    /// Scales the selection about its middle, to this size along the working frame's axes.
    Resize(DVec3),
    /// Moves the selected vertices onto the plane that fits them best.
    Flatten,
    /// Moves them onto the work plane.
    FlattenToWorkPlane,
    /// Makes the selected faces' edges parallel or square to each other.
    MakeSquare,
    /// Brings the selected vertices level with the last one, along one of the helper's axes.
    Align(u8),
    /// Moves the second of two selected vertices to this distance from the first.
    SetEdgeLength(f64),
    /// Removes the selected faces, and goes on through a wall that has a back.
    CutHole,
    /// Closes the holes that touch the selection, or all with none selected.
    FillHoles,
    /// Joins the selected curves by a surface.
    Loft,
    /// Carries one selected curve along another.
    Sweep,
    /// Moves the selected plane, box or cylinder until the photos agree on it, and keeps its shape.
    Fit,
    /// Halves the number of the selected faces.
    Simplify,
    /// Removes long faces, small pieces and loose vertices.
    Clean,
    /// Replaces all but the painted parts with a proxy of at most so many faces, fitted to the photos.
    BuildProxy(u32),
    /// Adds the mesh in a file.
    Append(PathBuf),
    /// Finds the floor and the main wall, and puts the working frame there.
    Orient,
    /// Takes the work plane from the selection.
    WorkPlaneFromSelection,
    /// Makes the working frame's floor the work plane.
    WorkPlaneOnFloor,
    /// Sets the work plane, in the cursor's coordinates.
    WorkPlane {
        /// Any point of it.
        origin: DVec3,
        /// Square to it.
        normal: DVec3,
    },
    /// Does without a work plane.
    NoWorkPlane,
    /// Switches the photo that is looked at off, or on again.
    SwitchPhoto,
    /// Edits the camera paths.
    Path(PathCommand),
    /// Gives the selected parts a colour in place of the photos or, with none selected, the only figure.
    Paint(Colour),
    /// Gives the selected parts one of [`Paint::PATTERNS`](crate::proxy::Paint::PATTERNS), by its index, or none.
    Pattern(Option<u8>),
    /// Moves the selected figure straight down, or up, until it stands on the floor.
    DropToFloor,
    /// Copies the selected figure with its cuts, bends and anchors.
    DuplicateFigure,
    /// Lights the figures as the photos are lit.
    MatchLight,
    /// Makes the selected part, or else the floor, reflect the figures, or stop.
    Mirror,
}

/// What a pinch selects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SelectMode {
    /// A click selects a vertex.
    #[default]
    Vertices,
    /// The edges of polygons, and the pieces of curves.
    Edges,
    /// A click selects a whole polygon.
    Faces,
}

/// An operation that follows the cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tool {
    /// Moves the selection.
    Move,
    /// Moves a copy of it.
    Duplicate,
    /// Moves it along its normal, with walls behind it.
    Extrude,
    /// Turns it about its middle.
    Rotate,
    /// Scales it from its middle.
    Scale,
    /// Moves faces along their normal, and keeps the solid sound.
    PushPull,
    /// Draws a smaller outline inside the selected faces.
    Inset,
    /// Cuts faces along a path of clicks.
    Knife,
    /// Draws a rectangle on a face or on the work plane.
    Rectangle,
    /// Draws a curve, freehand or by clicks.
    Curve,
    /// Turns the selected curve about an axis through the cursor.
    Revolve,
    /// Sets the distance between two selected vertices.
    EdgeLength,
    /// Selects what is in a box.
    BoxSelect,
    /// Selects what is inside a loop.
    Lasso,
    /// Selects what is painted over.
    Brush,
    /// Cuts away what is outside a box.
    Crop,
    /// Takes the work plane from the wall that is clicked.
    WorkPlaneOnWall,
    /// Takes the work plane from three clicks.
    WorkPlaneByPoints,
    /// Replaces the faces of the wall that is clicked with one fitted polygon.
    WallToPlane,
    /// Sets the floor from three clicks.
    Floor,
    /// Sets the origin from one.
    Origin,
    /// Sets the way that x runs from two.
    Heading,
    /// Paints over what is to be left out of a photo. With the middle button it brings that back.
    Mask,
    /// Draws a chain of bars along three axes, as a new figure.
    Bars,
    /// Makes the two ends of bars that are clicked look like one bar.
    Join,
    /// Lights the figures from the direction between a click on a thing and one on its shadow.
    Sun,
}

/// What changes the station's view, and not the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Control {
    /// Photos, lumigraph, heat map, clay.
    NextPicture,
    /// Shows or hides the proxy's edges.
    Wireframe,
    /// Shows or hides the sparse points.
    Points,
    /// Shows or hides the loupe, which magnifies the photo at the cursor.
    Loupe,
    /// Shows or hides the list of keys.
    Help,
    /// Shows or hides the stereo test card.
    TestCard,
    /// Shows or hides what the trim has dropped of the photos.
    Discarded,
    /// Keeps less of the lumigraph.
    KeepLess,
    /// Keeps more of it.
    KeepMore,
    /// The next stereo mode.
    NextStereo,
    /// Exchanges the eyes.
    SwapEyes,
    /// Pushes the picture so many steps back into the screen.
    Converge(i8),
    /// Fills the monitor, or stops.
    FullScreen,
    /// Leaves the photos' viewpoints, or returns.
    Fly,
    /// Seats the hand, or the head, where it is.
    Recentre,
    /// Closes the station.
    Quit,
    /// Shows or hides the menus and panels.
    Interface,
    /// Looks straight down, with parallel rays.
    Top,
    /// Looks along y, with parallel rays.
    Front,
    /// Looks against x, with parallel rays.
    Side,
    /// Fills the picture with the selection, or with the whole proxy.
    FrameSelection,
    /// Goes back to the whole photo.
    WholePhoto,
    /// Magnifies the picture by so many steps.
    Zoom(i8),
    /// Fits each photo's own depth afresh, in the background.
    FitDetail,
    /// Plays the current camera path, or stops.
    PlayPath,
    /// Flies to its key with this index.
    GoToKey(u16),
}

impl Command {
    /// Whether holding its key down should ask for it again and again.
    pub(crate) fn repeats(&self) -> bool {
        matches!(
            self,
            Self::Browse(_)
                | Self::Undo
                | Self::Redo
                | Self::Grow
                | Self::Shrink
                | Self::View(Control::Converge(_) | Control::Zoom(_))
        )
    }
}
