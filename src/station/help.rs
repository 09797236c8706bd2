//! The help that the station shows.

pub(super) const EDITING: &str = "\
Space\tmenu, with every operation
Shift+Tab\tsnapping: a click places a vertex
Click\tselect; Shift adds, Ctrl removes
Drag\tmove, or box select; Shift copies
Wheel\tnearer or farther
G R S E\tmove, rotate, scale, extrude
F X M K\tfaces, delete, merge, split
T\trefine until the photos agree
Ctrl+Z\tundo; with Shift, redo
←  →\tbrowse; in a drag, slide
Z\tphotos, lumigraph, heat map, clay
W O C\twireframe, points, loupe
, . D\tkeep less, more; show what is discarded
I\tillusions; with Shift, keep the view in range
Tab\tfly through the lumigraph
B\tsecond eye: a photo, or the lumigraph
F5 F6 F7\tstereo mode, swap eyes, test card
H\thide this help";

pub(super) const PROPS: &str = "\
Left+right\tmenu, with every operation
Pinch\tselect or move; left adds, middle removes
Drag out\tdelete; from empty space, undo
Middle+right\tcreate faces
Right\tturn the head to browse";

pub(super) const GAMEPAD: &str = "\
X\tmenu, with every operation
Sticks\tpoint; nearer or farther
A\tpinch; LB adds, RB removes
Y  B\tcreate faces, cancel
D-pad\tbrowse; undo, redo";

pub(super) const FLYING: &str = "\
W A S D\tfly
Q  E\tdown, up
Drag\tlook around
Tab\tback to the pair
H\thide this help";

pub(super) const HEADSET: &str = "\
Right trigger\tpinch (thumb to index)
Right A\tmenu (thumb to middle finger)
Left trigger, X\tadd, remove
Stick\tbrowse
Grips\tmove, turn and scale, in a walk";
