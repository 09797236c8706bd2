//! The figures that `impossible new` makes. Each is a possible mesh, and the cuts and anchors that make it impossible.

use glam::{DVec3, dvec3};

use super::kit::{Block, Kit, axis, paint};

const X: DVec3 = DVec3::X;
const Y: DVec3 = DVec3::Y;
const Z: DVec3 = DVec3::Z;

/// A well-known impossible object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// Depth interposition: a far bar passes before a near one.
    Cube,
    /// Depth contradiction: Penrose's three bars at right angles.
    Triangle,
    /// Disappearing normals: the treads of one end are the risers of the other.
    Staircase,
    /// Disappearing space: four shelves at one end, and three at the other.
    Shelves,
    /// Disappearing space: three round prongs grow from two square ones.
    Trident,
    /// Depth contradiction: a level channel ends two storeys above its start, after Escher.
    Waterfall,
    /// Depth interposition: straight rails weave through a straight row of pickets.
    Fence,
}

impl Preset {
    /// Every figure, with its name on the command line.
    pub const NAMED: &[(&str, Self)] = &[
        ("cube", Self::Cube),
        ("triangle", Self::Triangle),
        ("staircase", Self::Staircase),
        ("shelves", Self::Shelves),
        ("trident", Self::Trident),
        ("waterfall", Self::Waterfall),
        ("fence", Self::Fence),
    ];

    pub(super) fn build(self, name: &str) -> Kit {
        let mut kit = Kit::new(name);
        [cube, triangle, staircase, shelves, trident, waterfall, fence][self as usize](&mut kit);
        kit
    }
}

fn cube(kit: &mut Kit) {
    let outer = 3.0;
    let inner = 2.2;
    let low = outer - inner;
    let high = outer + inner;
    let posts = [("post-1", 1.0, 1.0), ("post-2", -1.0, 1.0), ("post-3", -1.0, -1.0), ("post-4", 1.0, -1.0)];
    let mut blocks: Vec<Block> = vec![
        ("top", [-outer, -outer, high], [outer, outer, 2.0 * outer]),
        ("", [-inner, -inner, high], [inner, inner, 2.0 * outer]),
        ("right", [-outer, inner, 0.0], [outer, outer, low]),
        ("left", [-outer, -outer, 0.0], [outer, -inner, low]),
        ("front", [inner, -outer, 0.0], [outer, outer, low]),
        ("back", [-outer, -outer, 0.0], [-inner, outer, low]),
    ];
    blocks
        .extend(posts.map(|(post, x, y)| (post, [x * inner, y * inner, low], [x * outer, y * outer, high])));
    kit.blocks(&blocks);
    kit.paint(paint(0x45b8cc, None));
    // From whichever side it is seen, the nearest post passes behind a far bar.
    for (post, x, y) in posts {
        kit.cut(post, Some(if x > 0.0 { "back" } else { "front" }), &[]);
        kit.cut(post, Some(if y > 0.0 { "left" } else { "right" }), &[]);
    }
    kit.ball("ball", [-4.4, 7.6, 0.0], 0.9);
    kit.paint_scenery(paint(0xf2a541, None));
    kit.view = dvec3(1.0, 0.48, 0.5);
    kit.key = [-72.0, 42.0];
}

fn triangle(kit: &mut Kit) {
    const SIDE: f64 = 5.0;
    // The joint is in the middle of a bar, where nothing else can give it away.
    kit.blocks(&[
        ("far-end", [-0.5, -0.5, 0.0], [0.5, -1.3, 1.0]),
        ("far-end", [-0.5, -1.3, 0.0], [0.5, -3.5, 1.0]),
        ("upright", [-0.5, -0.5, 0.0], [0.5, 0.5, SIDE + 1.0]),
        ("beam", [0.5, -0.5, SIDE], [SIDE + 0.5, 0.5, SIDE + 1.0]),
        ("near-end", [SIDE - 0.5, 0.5, SIDE], [SIDE + 0.5, 1.3, SIDE + 1.0]),
        ("near-end", [SIDE - 0.5, 1.3, SIDE], [SIDE + 0.5, 3.6, SIDE + 1.0]),
    ]);
    kit.paint(paint(0xee6c4d, None));
    ["near-end", "beam"].iter().for_each(|part| kit.cut(part, Some("far-end"), &[]));
    kit.anchor([("near-end", [SIDE, SIDE - 3.5, SIDE + 0.5]), ("far-end", [0.0, -3.5, 0.5])], None);
    kit.stretch(X, [0.5, SIDE - 0.5], &[]);
    kit.stretch(Z, [1.0, SIDE], &[]);
    kit.stretch(Y, [0.5, 1.3], &[]);
    kit.stretch(Y, [-0.5, -1.3], &[]);
    kit.turned("pedestal", [0.0, 0.0, -1.1], Z, 48, &[(1.5, 0.0), (1.5, 0.3), (1.0, 0.3), (1.0, 1.1)]);
    kit.paint_scenery(paint(0xfaf6ee, None));
    kit.key = [78.0, 48.0];
    kit.is_orthographic = true;
}

fn staircase(kit: &mut Kit) {
    const STEPS: u32 = 5;
    let tread = 1.3;
    let rise = 1.0;
    let half = 5.5;
    let [x, z] = [|step: u32| -1.3 * f64::from(step), |step: u32| f64::from(step)];
    kit.blocks(
        &(0..STEPS)
            .map(|step| ("steps", [x(step), -half, z(step)], [x(STEPS), half, z(step + 1)]))
            .collect::<Vec<_>>(),
    );
    // A bar that fills a step's corner hides just its tread and its riser, and shows the one as the other.
    for step in 1..STEPS {
        let filler = format!("filler-{step}");
        kit.blocks(&[(&filler, [x(step - 1), -half, z(step)], [x(step), 3.6, z(step + 1)])]);
        let middle = x(step) + tread / 2.0;
        kit.cut(
            &filler,
            None,
            &[axis([middle, 3.6, z(step) - 9.0], [middle, 3.6, z(step) + 9.0], 5.6, 0.15)],
        );
        kit.anchor([(&filler, [x(step - 1), 0.0, z(step + 1)]), ("steps", [x(step), 0.0, z(step)])], Some(Y));
        kit.stretch(Z, [z(step), z(step + 1)], &[]);
    }
    kit.stretch(X, [0.0, x(STEPS)], &[]);
    kit.paint(paint(0xf0b95b, None));
    kit.view = dvec3(tread, 0.75, rise);
}

fn shelves(kit: &mut Kit) {
    let depth = 1.15;
    let thick = 0.7;
    let half = 5.0;
    let level = |count: f64| 0.9 + count * thick;
    let plank = |part, count: f64, from: f64, to: f64| {
        (part, [-depth, from, level(count)], [0.0, to, level(count + 1.0)])
    };
    kit.blocks(&[
        ("frame", [-depth, -half - thick, 0.0], [0.0, -half, level(7.0)]),
        ("frame", [-depth, half - 1.0 - thick, 0.0], [0.0, half - 1.0, level(0.0)]),
        plank("frame", 0.0, -half, half),
        plank("frame", 6.0, -half, half),
    ]);
    for (part, count, ends) in
        [("lower", 2.0, [-3.2, half]), ("upper", 4.0, [-3.2, half]), ("middle", 3.0, [3.2, -half])]
    {
        kit.blocks(&[plank(part, count, ends[0], ends[1])]);
        let reach = if part == "middle" { 2.5 } else { 2.8 };
        kit.cut(
            part,
            None,
            &[axis([-depth / 2.0, ends[0], -9.0], [-depth / 2.0, ends[0], 16.0], reach, 0.16)],
        );
    }
    kit.paint(paint(0xd9a066, Some(("wood", 4.0))));
    for (near, far, count) in
        [("lower", "frame", 1.0), ("upper", "lower", 3.0), ("upper", "middle", 4.0), ("frame", "upper", 5.0)]
    {
        kit.anchor([(near, [0.0, 0.0, level(count + 1.0)]), (far, [-depth, 0.0, level(count)])], Some(Y));
        kit.stretch(Z, [level(count), level(count + 1.0)], &[]);
    }
    kit.stretch(X, [0.0, -depth], &[]);
    kit.view = dvec3(depth, 0.8, thick);
}

fn trident(kit: &mut Kit) {
    let depth = 1.25f64;
    let half = 6.0;
    kit.blocks(&[
        ("base", [-depth, -half - 1.0, 0.0], [0.0, -half, 4.0]),
        ("square-prongs", [-depth, -half, 0.0], [0.0, 4.2, 1.0]),
        ("square-prongs", [-depth, -half, 3.0], [0.0, 4.2, 4.0]),
    ]);
    // Each round prong looks exactly as wide as a face of a square one, or as the gap between the two.
    for height in [0.5, 2.5, 4.5] {
        kit.rod("round-prongs", [0.0, -4.6, height], [0.0, half, height], 0.5 * depth / depth.hypot(1.0));
    }
    kit.paint(paint(0x8d7be0, None));
    kit.cut("square-prongs", None, &[axis([-depth / 2.0, 4.2, -9.0], [-depth / 2.0, 4.2, 14.0], 4.4, 0.14)]);
    kit.cut("round-prongs", None, &[axis([0.0, -4.6, -9.0], [0.0, -4.6, 14.0], 4.4, 0.1)]);
    kit.anchor([("round-prongs", [0.0, 0.0, 2.0]), ("square-prongs", [-depth, 0.0, 1.0])], Some(Y));
    kit.stretch(X, [0.5, -depth], &[]);
    kit.view = dvec3(depth, 0.9, 1.0);
    kit.is_orthographic = true;
}

fn fence(kit: &mut Kit) {
    let radius = 0.24;
    let half = 5.6;
    let behind = -0.9;
    let pointed = |width: f64, height: f64| [(width, 0.0), (width, height), (0.0, height + width)];
    for end in [-half, half] {
        kit.turned("posts", [behind, end, 0.0], Z, 4, &pointed(0.7, 5.6));
    }
    let rails = [1.6, 3.9].map(|height| axis([behind, -half, height], [behind, half, height], radius, 1.0));
    for index in 0..5 {
        let picket = format!("picket-{}", index + 1);
        let y = 1.85 * (index as f64 - 1.8);
        kit.turned(&picket, [0.0, y, 0.0], Z, 4, &pointed(0.52, 5.2));
        // The gate leaves a cut only the picket's right side, so that the rail seems to come out of that.
        let gate = axis([-0.37, y + 0.37, 0.0], [-0.37, y + 0.37, 5.2], 0.2, 1.0);
        match index {
            2 => rails.iter().for_each(|&rail| kit.cut(&picket, None, &[rail, gate])),
            _ => kit.cut(&picket, None, &[rails[usize::from(index == 0 || index == 3)]]),
        }
    }
    kit.paint(paint(0xf7e9c6, None));
    rails.iter().for_each(|rail| kit.rod("rails", rail.ends[0].into(), rail.ends[1].into(), radius));
    kit.paint(paint(0xd1495b, None));
    kit.view = dvec3(1.0, 0.62, 0.42);
    kit.key = [-52.0, 42.0];
}

fn waterfall(kit: &mut Kit) {
    const LEG: f64 = 6.0;
    const SPOUT: f64 = 3.6;
    let floor = -0.9;
    let water = -0.22;
    let ground = -3.4;
    let corners = [[0.0, 0.0], [-LEG, 0.0], [-LEG, -LEG], [-2.0 * LEG, -LEG], [-2.0 * LEG, -2.0 * LEG]];
    let path = [
        [SPOUT + 0.6, 0.0],
        corners[0],
        corners[1],
        corners[2],
        corners[3],
        corners[4],
        [SPOUT - 1.0 - 2.0 * LEG, -2.0 * LEG],
    ];
    let trough = |part, [a, b]: [[f64; 2]; 2], half: f64, [low, high]: [f64; 2]| {
        (
            part,
            [a[0].min(b[0]) - half, a[1].min(b[1]) - half, low],
            [a[0].max(b[0]) + half, a[1].max(b[1]) + half, high],
        )
    };
    let legs = ["pool", "leg-1", "leg-2", "leg-3", "leg-4", "spout"];
    let mut blocks: Vec<Block> =
        (0..6).rev().map(|leg| trough(legs[leg], [path[leg], path[leg + 1]], 1.0, [floor, 0.0])).collect();
    let mut course = path;
    course[6][0] += 0.4;
    blocks.extend(course.array_windows().map(|&ends| trough("", ends, 0.6, [-0.5, 0.0])));
    kit.blocks(&blocks);
    kit.blocks(&[
        ("mill", [-LEG - 0.7, -0.7, ground], [SPOUT + 1.3, 0.7, floor]),
        ("mill", [-LEG - 1.2, -1.2, ground], [SPOUT + 1.8, 1.2, ground + 0.4]),
        ("", [-4.4, -0.7, ground + 0.4], [-3.0, 0.7, floor - 0.6]),
        ("", [-1.6, -0.7, ground + 0.4], [-0.2, 0.7, floor - 0.6]),
        ("", [1.2, -0.7, ground + 0.4], [2.6, 0.7, floor - 0.6]),
    ]);
    kit.paint(paint(0xdfa980, Some(("bricks", 3.0))));

    // Three storeys of pillars, each of which seems to carry the corner that is two legs on.
    for (index, [x, y]) in corners.into_iter().enumerate() {
        let pillars = format!("pillars-{}", index + 1);
        let is_tower = index >= 3;
        let top = if is_tower { 2.2 } else { LEG + floor };
        let mut blocks: Vec<Block> = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]]
            .map(|[u, v]| {
                (pillars.as_str(), [x + 0.66 * u, y + 0.66 * v, 0.0], [x + 0.94 * u, y + 0.94 * v, top])
            })
            .into();
        if is_tower {
            blocks.push((&pillars, [x - 1.1, y - 1.1, top], [x + 1.1, y + 1.1, top + 0.35]));
        } else {
            let [u, v] = corners[index + 2];
            legs[index + 2..][..2].iter().for_each(|leg| kit.cut(&pillars, Some(leg), &[]));
            kit.anchor([(&pillars, [x, y, top]), (legs[index + 2], [u, v, floor])], None);
            kit.stretch(Z, [0.0, top], &[&pillars]);
        }
        kit.blocks(&blocks);
    }
    kit.paint(paint(0xf4ead8, None));
    for [x, y] in [corners[3], corners[4]] {
        kit.turned("roofs", [x, y, 2.55], Z, 4, &[(1.4, 0.0), (0.0, 1.5)]);
    }
    kit.paint(paint(0xc8553d, None));

    kit.blocks(
        &course.array_windows().map(|&ends| trough("water", ends, 0.6, [-0.5, water])).collect::<Vec<_>>(),
    );
    kit.blocks(&[("fall", [SPOUT, -0.6, water], [SPOUT + 0.16, 0.6, 2.0 * LEG + water])]);
    kit.paint(paint(0x7cc6ee, Some(("water", 3.0))));
    kit.anchor(
        [("fall", [SPOUT, 0.0, 2.0 * LEG + water]), ("water", [SPOUT - 2.0 * LEG, -2.0 * LEG, water])],
        None,
    );
    kit.stretch(Z, [0.0, 2.0 * LEG + water], &["fall"]);
    kit.stretch(X, [1.0, SPOUT - 0.1], &[]);
    for start in [-1.0, -1.0 - LEG] {
        kit.stretch(X, [start, start + 2.0 - LEG], &[]);
        kit.stretch(Y, [start, start + 2.0 - LEG], &[]);
    }
}
