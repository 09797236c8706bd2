//! What can be asked for by key, by button or from the menu.

use serde::{Deserialize, Serialize};

use crate::proxy::Primitive;

/// An operation that needs no gesture. Those on faces take the faces whose corners are all selected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Command {
    /// Adds a vertex at the cursor, and adds it to the selection.
    AddVertex,
    /// Adds a shape at the cursor, as a named part, and selects it.
    Add(Primitive),
    /// Joins the selected vertices into a strip, in the order of their selection.
    CreateFaces,
    /// Removes the selected vertices and their faces.
    Delete,
    /// Makes the selection follow the cursor until the next pinch.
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
    /// Gives up the refinement in progress.
    StopRefining,
    /// Turns faces over.
    Flip,
    /// Puts faces into the part with this name. An empty name makes a new part.
    NamePart(String),
    /// Scales the project so that the two selected vertices are so many metres apart.
    SetLength(f64),
    /// The same, with the length dialled by moving the cursor sideways.
    DialLength,
    /// Selects every vertex.
    SelectAll,
    /// Grows the selection to whole parts, and to all that is joined to it.
    SelectLinked,
    /// Turns snapping on or off.
    Snapping,
    /// Makes the hands take parts, cuts, anchors and lights, or vertices again.
    Illusions,
    /// Keeps the view where the illusion holds, or frees it.
    KeepInRange,
    /// Opens the radial menu at the cursor, or closes it.
    Menu,
    /// Abandons the gesture in progress or, with none, empties the selection.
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
}

/// A way for the selection to follow the cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tool {
    /// As it is.
    Move,
    /// A copy of it.
    Duplicate,
    /// Along its normal, with walls behind it.
    Extrude,
    /// About its middle.
    Rotate,
    /// From its middle.
    Scale,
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
    /// Likewise the sparse points.
    Points,
    /// Likewise the loupe.
    Loupe,
    /// Likewise the help.
    Help,
    /// Likewise the stereo test card.
    TestCard,
    /// Likewise what the trim has dropped of the photos.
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
}

impl Command {
    /// Whether holding its key down should ask for it again and again.
    pub(crate) fn repeats(&self) -> bool {
        matches!(self, Self::Browse(_) | Self::Undo | Self::Redo | Self::View(Control::Converge(_)))
    }
}
