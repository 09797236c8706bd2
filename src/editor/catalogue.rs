//! Every command with its name, in the groups that the radial menu and the menu bar both show.

use super::Command::{self, *};
use super::{Control, PALETTE, PathCommand, SelectMode, Tool};
use crate::fitting::DEFAULT_FACES;
use crate::proxy::Primitive;

#[derive(Debug)]
pub(crate) enum Entry {
    Does(Command),
    Opens(Group),
}

/// At most eight entries, which is what a ring has room for. They go clockwise from its top.
pub(crate) type Group = &'static [(&'static str, Entry)];

use Entry::{Does, Opens};

const fn view(control: Control) -> Entry {
    Does(View(control))
}

const fn tool(tool: Tool) -> Entry {
    Does(Begin(tool))
}

const fn paint(colour: usize) -> (&'static str, Entry) {
    (PALETTE[colour].0, Does(Paint(PALETTE[colour].1)))
}

/// The first ring of the radial menu.
pub(super) static ROOT: Group = &[
    ("Add", Opens(ADD)),
    ("Transform", Opens(TRANSFORM)),
    ("Mesh", Opens(MESH)),
    ("Edit", Opens(EDIT)),
    ("Scene", Opens(SCENE)),
    ("Undo", Does(Undo)),
    ("View", Opens(VIEW)),
    ("Select", Opens(SELECT)),
];

pub(crate) static MENU_BAR: [(&str, Group); 9] = [
    ("Edit", EDIT),
    ("Select", SELECT),
    ("Add", ADD),
    ("Transform", TRANSFORM),
    ("Mesh", MESH),
    ("Scene", SCENE),
    ("View", VIEW),
    ("Path", PATH),
    ("Figure", FIGURE),
];

static EDIT: Group = &[
    ("Undo", Does(Undo)),
    ("Redo", Does(Redo)),
    ("Delete", Does(Delete)),
    ("Snapping", Does(Snapping)),
    ("Name a part", Does(NamePart(String::new()))),
    ("Figure mode", Does(Illusions)),
    ("Keep in range", Does(KeepInRange)),
    ("Figure", Opens(FIGURE)),
];
static FIGURE: Group = &[
    ("Draw bars", tool(Tool::Bars)),
    ("Join two ends", tool(Tool::Join)),
    ("Paint", Opens(PAINT)),
    ("Drop to the floor", Does(DropToFloor)),
    ("Duplicate the figure", Does(DuplicateFigure)),
    ("Light from the photos", Does(MatchLight)),
    ("Light from a shadow", tool(Tool::Sun)),
    ("Mirror on or off", Does(Mirror)),
];
static PAINT: Group =
    &[paint(0), paint(1), paint(2), paint(3), paint(4), paint(5), paint(6), ("Pattern", Opens(PATTERN))];
static PATTERN: Group = &[
    ("Bricks", Does(Pattern(Some(0)))),
    ("Tiles", Does(Pattern(Some(1)))),
    ("Water", Does(Pattern(Some(2)))),
    ("Wood", Does(Pattern(Some(3)))),
    ("No pattern", Does(Pattern(None))),
];
static SELECT: Group = &[
    ("All", Does(SelectAll)),
    ("None", Does(SelectNone)),
    ("Invert", Does(Invert)),
    ("Linked", Does(SelectLinked)),
    ("More or less", Opens(&[("Grow", Does(Grow)), ("Shrink", Does(Shrink))])),
    ("Mode", Opens(MODE)),
    ("Tool", Opens(MARQUEE)),
    (
        "Hide",
        Opens(&[
            ("Hide selected", Does(Hide)),
            ("Hide others", Does(HideOthers)),
            ("Reveal all", Does(Reveal)),
        ]),
    ),
];
static MODE: Group = &[
    ("Vertices", Does(Mode(SelectMode::Vertices))),
    ("Edges", Does(Mode(SelectMode::Edges))),
    ("Faces", Does(Mode(SelectMode::Faces))),
];
static MARQUEE: Group = &[
    ("Pick and drag", Does(PutDown)),
    ("Box select", Does(Ready(Tool::BoxSelect))),
    ("Lasso", Does(Ready(Tool::Lasso))),
    ("Brush", Does(Ready(Tool::Brush))),
];
static ADD: Group = &[
    ("Vertex", Does(AddVertex)),
    ("Rectangle", tool(Tool::Rectangle)),
    ("Curve", tool(Tool::Curve)),
    ("Plane", Does(Add(Primitive::Plane))),
    ("Box", Does(Add(Primitive::Box))),
    ("Cylinder", Does(Add(Primitive::Cylinder))),
    ("Faces", Does(CreateFaces)),
    ("Surface", Opens(&[("Loft", Does(Loft)), ("Sweep", Does(Sweep)), ("Revolve", tool(Tool::Revolve))])),
];
static TRANSFORM: Group = &[
    ("Move", tool(Tool::Move)),
    ("Rotate", tool(Tool::Rotate)),
    ("Scale", tool(Tool::Scale)),
    ("Duplicate", tool(Tool::Duplicate)),
    ("Edge length", tool(Tool::EdgeLength)),
    ("Make square", Does(MakeSquare)),
    (
        "Flatten",
        Opens(&[("To its own plane", Does(Flatten)), ("To the work plane", Does(FlattenToWorkPlane))]),
    ),
    ("Align", Opens(&[("In x", Does(Align(0))), ("In y", Does(Align(1))), ("In z", Does(Align(2)))])),
];
static MESH: Group = &[
    ("Push or pull", tool(Tool::PushPull)),
    ("Extrude", tool(Tool::Extrude)),
    ("Inset", tool(Tool::Inset)),
    ("Knife", tool(Tool::Knife)),
    ("Holes", Opens(&[("Cut a hole", Does(CutHole)), ("Fill holes", Does(FillHoles))])),
    (
        "Repair",
        Opens(&[("Merge vertices", Does(Merge)), ("Split edges", Does(Split)), ("Flip faces", Does(Flip))]),
    ),
    ("Fit to photos", Opens(FIT)),
    (
        "Clean up",
        Opens(&[("Crop", tool(Tool::Crop)), ("Remove debris", Does(Clean)), ("Simplify", Does(Simplify))]),
    ),
];
static FIT: Group = &[
    ("Fit the shape", Does(Fit)),
    ("Wall to plane", tool(Tool::WallToPlane)),
    ("Refine vertices", Does(Refine)),
];
static SCENE: Group = &[
    ("Build a proxy", Opens(BUILD)),
    ("Orient", Opens(ORIENT)),
    ("Scale the project", Does(DialLength)),
    ("Work plane", Opens(WORK_PLANE)),
    ("Keep of the photos", Opens(TRIM)),
    ("Paint a mask", Does(Ready(Tool::Mask))),
    ("Photo off or on", Does(SwitchPhoto)),
    ("Fit the detail", view(Control::FitDetail)),
];
static BUILD: Group = &[("Fine", Does(BuildProxy(DEFAULT_FACES as u32))), ("Coarse", Does(BuildProxy(500)))];
static ORIENT: Group = &[
    ("By itself", Does(Orient)),
    ("Pick the floor", tool(Tool::Floor)),
    ("Pick the origin", tool(Tool::Origin)),
    ("Pick the heading", tool(Tool::Heading)),
];
static WORK_PLANE: Group = &[
    ("On a wall", tool(Tool::WorkPlaneOnWall)),
    ("By three points", tool(Tool::WorkPlaneByPoints)),
    ("On the selection", Does(WorkPlaneFromSelection)),
    ("On the floor", Does(WorkPlaneOnFloor)),
    ("No work plane", Does(NoWorkPlane)),
];
static TRIM: Group = &[
    ("Show discarded", view(Control::Discarded)),
    ("Keep more", view(Control::KeepMore)),
    ("Keep less", view(Control::KeepLess)),
];
static VIEW: Group = &[
    ("Next picture", view(Control::NextPicture)),
    ("Show", Opens(SHOW)),
    ("Next pair", Does(Browse(1))),
    ("Look", Opens(LOOK)),
    ("Screen", Opens(SCREEN)),
    ("Fly or walk", view(Control::Fly)),
    ("Previous pair", Does(Browse(-1))),
    ("Second eye", Does(SecondEye)),
];
static SHOW: Group = &[
    ("Wireframe", view(Control::Wireframe)),
    ("Points", view(Control::Points)),
    ("Loupe", view(Control::Loupe)),
    ("Interface", view(Control::Interface)),
    ("Help", view(Control::Help)),
];
static LOOK: Group = &[
    ("Whole photo", view(Control::WholePhoto)),
    ("Zoom in", view(Control::Zoom(3))),
    ("Zoom out", view(Control::Zoom(-3))),
    ("Frame selection", view(Control::FrameSelection)),
    ("Top", view(Control::Top)),
    ("Front", view(Control::Front)),
    ("Side", view(Control::Side)),
    ("Camera path", Opens(PATH)),
];
static PATH: Group = &[
    ("Add a key", Does(Path(PathCommand::AddKey))),
    ("Play or stop", view(Control::PlayPath)),
    ("Loop or not", Does(Path(PathCommand::Loop))),
    ("New path", Does(Path(PathCommand::New))),
    ("Remove the path", Does(Path(PathCommand::Remove))),
];
static SCREEN: Group = &[
    ("Push back", view(Control::Converge(1))),
    ("Stereo mode", view(Control::NextStereo)),
    ("Swap eyes", view(Control::SwapEyes)),
    ("Test card", view(Control::TestCard)),
    ("Pull forward", view(Control::Converge(-1))),
    ("Full screen", view(Control::FullScreen)),
    ("Recentre", view(Control::Recentre)),
];
