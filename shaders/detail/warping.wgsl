// Warping a photo's own depths into an eye, and fusing those of several photos.
//
// These are pure functions with no bindings, which the web viewer uses too.

/// How many photos' depths are warped.
const WARPED: u32 = 8u;
// Inverse depths are one surface if they differ by less than this share of their own and the subject's together.
const SAME_SURFACE = 0.015;
// What is in front hides what is behind, so photos that have missed it count less than those that have not.
const FRONT_BIAS = 2.0;
// A second surface with less than this share of a pixel is not worth blending.
const LEAST_SHARE = 0.1;
// The share of the photos' weight that must see past a point of the proxy for it to be dropped.
const REFUTING_SHARE = 0.2;

// From a depth map to the eye.
struct Warp {
    // The rows of the matrix from a texel's x, y, 1 and value to the eye's pixel, in homogeneous coordinates.
    row_x: vec4f,
    row_y: vec4f,
    row_z: vec4f,
    // The map is read at a lattice of points, which is finer where the eye magnifies it.
    lattice: vec2u,
    spacing: f32,
    // Takes a texel's value to an inverse depth.
    scale: f32,
    target_size: vec2f,
    // Of the depth maps, and of the target.
    layer: u32,
    slot: u32,
}

fn position_in_map(warp: Warp, cell: vec2u) -> vec2f {
    return (vec2f(cell) + 0.5) * warp.spacing;
}

// The eye's pixel and the inverse depth there, which is 0 if there is nothing to draw.
fn warped(warp: Warp, position: vec2f, value: f32) -> vec3f {
    let source = vec4f(position, 1.0, abs(value));
    let z = dot(warp.row_z, source);
    let pixel = vec2f(dot(warp.row_x, source), dot(warp.row_y, source)) / z;
    let is_drawn = value != 0.0 && z > 1e-3 && all(pixel >= vec2f()) && all(pixel < warp.target_size);
    return select(vec3f(), vec3f(pixel, abs(value) * warp.scale / z), is_drawn);
}

// Warped points leave cracks, through which what is behind shows. A pixel between two nearer ones takes their depth.
fn without_cracks(middle: f32, sides: vec4f) -> f32 {
    let between = max(min(sides.x, sides.y), min(sides.z, sides.w));
    return select(middle, between, between - middle > SAME_SURFACE * (middle + 1.0) * f32(middle > 0.0));
}

// A value for each warped photo.
struct Eight {
    low: vec4f,
    high: vec4f,
}

// 1 for each photo whose inverse depth is on the same surface as this one.
fn on_surface(depths: Eight, depth: f32) -> Eight {
    let tolerance = vec4f(SAME_SURFACE * (depth + 1.0));
    return Eight(step(abs(depths.low - depth), tolerance), step(abs(depths.high - depth), tolerance));
}

fn total(values: Eight, weights: Eight) -> f32 {
    return dot(values.low, weights.low) + dot(values.high, weights.high);
}

fn product(a: Eight, b: Eight) -> Eight {
    return Eight(a.low * b.low, a.high * b.high);
}

// For four of the inverse depths, the weight of all that are on the same surface.
fn supports(four: vec4f, depths: Eight, weights: Eight) -> vec4f {
    return vec4f(
        total(on_surface(depths, four.x), weights),
        total(on_surface(depths, four.y), weights),
        total(on_surface(depths, four.z), weights),
        total(on_surface(depths, four.w), weights),
    );
}

fn largest(values: Eight) -> f32 {
    let four = max(values.low, values.high);
    return max(max(four.x, four.y), max(four.z, four.w));
}

// The inverse depth with the highest score, or 0 if none has any.
fn winner(depths: Eight, scores: Eight) -> f32 {
    let best = vec4f(max(largest(scores), 1e-20));
    return largest(product(depths, Eight(step(best, scores.low), step(best, scores.high))));
}

// The inverse depths of the two surfaces on which most photos agree, and the second one's share of the pixel.
fn fused(depths: Eight, all_weights: Eight) -> vec3f {
    let weights = product(all_weights, Eight(sign(depths.low), sign(depths.high)));
    let counts = Eight(sign(weights.low), sign(weights.high));
    let front = on_surface(depths, largest(product(depths, counts)));
    let biased = product(weights, Eight(1.0 + (FRONT_BIAS - 1.0) * front.low, 1.0 + (FRONT_BIAS - 1.0) * front.high));
    let scores = product(counts, Eight(supports(depths.low, depths, biased), supports(depths.high, depths, biased)));

    let first = on_surface(depths, winner(depths, scores));
    let rest = Eight(1.0 - first.low, 1.0 - first.high);
    let second = product(rest, on_surface(depths, winner(depths, product(scores, rest))));
    let masses = vec2f(total(first, biased), total(second, biased));
    let sums = vec2f(total(product(first, depths), biased), total(product(second, depths), biased));
    let share = masses.y / max(masses.x + masses.y, 1e-20);
    return vec3f(sums / max(masses, vec2f(1e-20)), min(share, 4.0 * max(share - LEAST_SHARE, 0.0)));
}

fn is_before(inverse_depth: f32, other: f32) -> bool {
    return inverse_depth - other > 2.0 * SAME_SURFACE * (inverse_depth + 1.0);
}

fn hides_layers(proxy: f32, layers: vec3f) -> bool {
    return is_before(proxy, max(layers.x, layers.y * sign(layers.z)));
}

// The nearest photos may all miss a part of the proxy that hides what they do show. It stays unless they see past it.
// `doubt` is the share of their weight that does.
fn with_proxy(layers: vec3f, proxy: f32, doubt: f32) -> vec3f {
    let share = saturate(doubt / REFUTING_SHARE);
    let is_kept = share < 1.0 && hides_layers(proxy, layers);
    return select(layers, vec3f(proxy, layers.x, share * sign(layers.x)), is_kept);
}
