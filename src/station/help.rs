//! The help that the station shows.

pub(super) const EDITING: &str = "\
Click\tselect; Shift adds, Ctrl removes
Drag\tmove a vertex, or select in a box
1  2  3\tselect vertices, edges or faces
Wheel\tzoom; in a drag, nearer or farther
Right drag\tpan
Middle drag\torbit; so does Alt with a drag
7  8  9  0\ttop, front, side, back to the photo
Left, Right\tthe next photo; in a drag, slide
Space\tmenu at the cursor; so is a right click
G  R  S\tmove, rotate, scale
Shift+R\trectangle
Shift+E\tpush or pull
0.3 Enter\tan exact amount, in any tool
X  Y  Z\thold a tool to an axis
Shift+Tab\tsnapping: a click places a vertex
F\ta face through the selected vertices
Ctrl+Z\tundo; with Shift, redo
Z\tphotos, lumigraph, heat map, clay
Tab\tfly through the lumigraph
H\thide or show the interface
F1\tthis help; the menus show the other keys";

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
Click\tselect
Ctrl+K\ta key of the camera path
Ctrl+P\tplay the path
Tab\tback to the pair";

pub(super) const HEADSET: &str = "\
Right trigger\tpinch (thumb to index)
Right A\tmenu (thumb to middle finger)
Left trigger, X\tadd, remove
Stick\tbrowse
Grips\tmove, turn and scale, in a walk";
