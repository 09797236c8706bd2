// How much each photo counts at a point, after Buehler and others, "Unstructured Lumigraph Rendering" (2001).
//
// These are pure functions with no bindings, which the web viewer uses too.

/// The width of the fade at a photo's edge, as a share of its longer side.
const FEATHER: f32 = 0.025;
/// How far behind the proxy a point begins to be hidden, as a share of its depth.
const HIDDEN_FROM: f32 = 0.03;
/// And how far behind it is wholly hidden.
const HIDDEN_FULLY: f32 = 0.08;
/// The threshold is this share of the best score that is left out, so that photos with equal scores share alike.
const THRESHOLD_SHARE: f32 = 0.999;
/// The most photos that a point may blend.
const MOST_BLENDED: u32 = 8u;
/// The most photos that can be ranked, since a photo's number shares a word with its score.
const MOST_RANKED: u32 = 2048u;

// Where no photo sees a point, the hole fill is better than a ghost of what hides the point. A photo that was taken
// from the eye's very place outweighs it even so.
const HIDDEN_VISIBILITY = 1e-9;
const HOLE_FILL_WEIGHT = 1e-6;
const MASKED_WEIGHT = 1e-3;
// Even the hole fill is better than what has moved.
const MOVED_WEIGHT = 1e-8;
// How much the very edge of what is kept counts: little beside another photo, but much beside a hole.
const AT_THE_CUT = 0.1;
// The nearest so many photos fill holes.
const MOST_THUMBNAILS = 24u;
// Rounding leaves angles this large between rays that are really one.
const SAME_RAY = 1e-5;

// A point of the proxy, as the eye sees it.
struct SurfacePoint {
    position: vec3f,
    // A unit vector.
    to_eye: vec3f,
    eye_distance: f32,
}

fn surface_point(position: vec3f, eye: vec3f) -> SurfacePoint {
    let eye_distance = distance(eye, position);
    return SurfacePoint(position, (eye - position) / eye_distance, eye_distance);
}

// The inverse of a photo's penalty, angle + beta * loss of resolution, before asking whether it sees the point.
fn score_of(point: SurfacePoint, photo_centre: vec3f, beta: f32) -> f32 {
    let inverse_distance = 1.0 / distance(photo_centre, point.position);
    // The chord between the two rays stands for their angle: it is as good where it matters, and exact near 0.
    let angle = distance((photo_centre - point.position) * inverse_distance, point.to_eye);
    let lost_resolution = saturate(1.0 - point.eye_distance * inverse_distance);
    return 1.0 / max(angle + beta * lost_resolution - SAME_RAY, 1e-15);
}

// A masked photo shows the background. It gives way to any photo that is not masked, but still outweighs the hole fill.
fn masked_score(score: f32, unmasked: f32) -> f32 {
    return mix(MASKED_WEIGHT * log2(1.0 + score), score, unmasked);
}

// 1 for a place well inside a photo of this size, fading to 0 at its edge.
fn border_fade(place: vec2f, size: vec2f) -> f32 {
    let margin = min(place, 1.0 - place) * (size / (FEATHER * max(size.x, size.y)));
    return saturate(min(margin.x, margin.y));
}

// A point's depth in a photo, over that of four texels of its depth map. In `occlusion`, x takes a texel to an inverse
// depth. The excess over 1 is divided by y + z * depth, which is small for a map that is exact.
fn depth_ratios(stored: vec4f, depth: f32, occlusion: vec4f) -> vec4f {
    return 1.0 + (abs(stored) * (depth * occlusion.x) - 1.0) * (1.0 / (occlusion.y + occlusion.z * depth));
}

// A photo gives way to others where it shows something that has moved.
fn stillness(stored: vec4f) -> f32 {
    return select(1.0, MOVED_WEIGHT, min(min(stored.x, stored.y), min(stored.z, stored.w)) < 0.0);
}

// 1 for a point in plain sight, fading to 0 behind the proxy. It takes the point's depth in the photo, over
// the proxy's.
fn visibility(depth_ratio: f32) -> f32 {
    return 1.0 - smoothstep(HIDDEN_FROM, HIDDEN_FULLY, depth_ratio - 1.0);
}

// The same for four texels in `textureGather`'s order, so that it also fades across the outline of what hides a point.
fn filtered_visibility(depth_ratios: vec4f, between_texels: vec2f) -> f32 {
    let hidden = smoothstep(vec4f(HIDDEN_FROM), vec4f(HIDDEN_FULLY), depth_ratios - 1.0);
    let rows = mix(hidden.wx, hidden.zy, between_texels.x);
    return 1.0 - mix(rows.x, rows.y, between_texels.y);
}

// A positive float's bits rise with its value, so a score and its photo's number make one word that sorts by score.
fn ranked(score: f32, photo: u32) -> u32 {
    return (bitcast<u32>(score) & ~(MOST_RANKED - 1u)) | photo;
}

fn photo_in(word: u32) -> u32 {
    return word & (MOST_RANKED - 1u);
}

fn score_in(word: u32) -> f32 {
    return bitcast<f32>(word & ~(MOST_RANKED - 1u));
}

fn scores_in(words: vec4u) -> vec4f {
    return bitcast<vec4f>(words & vec4u(~(MOST_RANKED - 1u)));
}

// The five largest words seen so far, in falling order.
struct TopFive {
    four: vec4u,
    fifth: u32,
}

fn insert_five(top: TopFive, word: u32) -> TopFive {
    let above = vec4u(0xffffffffu, top.four.xyz);
    return TopFive(max(top.four, min(above, vec4u(word))), max(top.fifth, min(top.four.w, word)));
}

// The nine largest: enough for any k, and the one that sets the threshold. No index varies, so they stay in registers.
struct TopK {
    first: vec4u,
    second: vec4u,
    ninth: u32,
}

fn insert(top: TopK, word: u32) -> TopK {
    let head = insert_five(TopFive(top.first, 0u), word);
    let tail = insert_five(TopFive(top.second, top.ninth), head.fifth);
    return TopK(head.four, tail.four, tail.fifth);
}

fn without_best(top: TopK) -> TopK {
    return TopK(vec4u(top.first.yzw, top.second.x), vec4u(top.second.yzw, top.ninth), 0u);
}

// The score that a photo must pass to be among the best k. A tuning for each vertex gives any k between whole ones.
fn threshold_of(top: TopK, k: f32) -> f32 {
    let left_out = without_best(top);
    let counts = vec4f(1.0, 2.0, 3.0, 4.0);
    let in_first = dot(scores_in(left_out.first), saturate(1.0 - abs(k - counts)));
    let in_second = dot(scores_in(left_out.second), saturate(1.0 - abs(k - 4.0 - counts)));
    return THRESHOLD_SHARE * (in_first + in_second);
}

// A photo comes and goes with a weight of 0, so nothing pops.
fn weight_of(score: f32, threshold: f32) -> f32 {
    return max(score - threshold, 0.0);
}

// How far a place is outside its photo, in the photo's sides.
fn distance_outside(place: vec2f) -> f32 {
    return min(distance(place, saturate(place)), 10.0);
}

// The mipmap of a thumbnail that fills holes. The farther from a photo, the blurrier, so that its edge does not streak.
fn hole_fill_level(outside: f32) -> f32 {
    return log2(1.0 + 60.0 * outside);
}

// A photo's weight in the hole fill. `rank` counts up from the farthest photo.
fn hole_fill_weight(score: f32, seen: f32, outside: f32, rank: u32) -> f32 {
    return score * max(seen, select(1e-3, 1.0, outside > 0.0)) * (f32(rank) / pow(0.05 + outside, 3.0));
}

// The roots of linear colours are what is blended, or a stray highlight in one photo would outshine the others.
fn with_holes_filled(root: vec3f, total_weight: f32, hole_fill_root: vec3f) -> vec3f {
    return mix(root, hole_fill_root, HOLE_FILL_WEIGHT / (total_weight + HOLE_FILL_WEIGHT));
}
