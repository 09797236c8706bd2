// How much of a part its cuts leave, on the screen of one eye.
// use common/camera

struct Condition {
    // Each end of an axis: its place on the plane z = 1, and the inverse of its depth.
    start: vec3f,
    reach: f32,
    end: vec3f,
    hardness: f32,
    // If it is not negative, there is no axis, and this layer of `covers` is the condition.
    cover: i32,
    // 1 if it is the last of its cut.
    is_last: f32,
}

/// The most that the cuts of one part may have together.
const MOST_CONDITIONS: u32 = 16u;

struct Cuts {
    eye: Camera,
    count: u32,
    // What is less opaque than this is left out of this sample.
    threshold: f32,
    conditions: array<Condition, MOST_CONDITIONS>,
}

@group(0) @binding(0) var<uniform> cuts: Cuts;
// The depths of the parts that others are behind. Layer 0 has the uncut photographed proxy, which may hide those.
@group(0) @binding(1) var covers: texture_depth_2d_array;

// 1 - α of the published method. A clean cut is given the width of `softest`, as a share of its depth.
fn removal(condition: Condition, normalized: vec2f, softest: f32) -> f32 {
    let span = condition.end - condition.start;
    let along = dot(normalized - condition.start.xy, span.xy) / max(dot(span.xy, span.xy), 1e-30);
    let nearest = condition.start + span * saturate(along);
    let away = distance(normalized, nearest.xy) / nearest.z;
    let fade = max(condition.reach * (1.0 - condition.hardness), softest / nearest.z + 1e-20);
    return saturate((condition.reach - away) / fade);
}

// With a negative `pixel`, the cuts from overlaps are left out.
fn opacity_at(point: vec3f, pixel: vec2f, softest: f32) -> f32 {
    let local = seen_from(cuts.eye, point);
    var opacity = 1.0;
    var removed = 1.0;
    for (var index = 0u; index < cuts.count; index++) {
        let condition = cuts.conditions[index];
        if condition.cover < 0 {
            removed *= removal(condition, local.xy / local.z, softest);
        } else {
            let texel = vec2u(max(pixel, vec2f()));
            let cover = textureLoad(covers, texel, condition.cover, 0);
            removed *= f32(pixel.x >= 0.0 && cover > 0.0 && cover >= textureLoad(covers, texel, 0, 0));
        }
        opacity *= 1.0 - removed * condition.is_last;
        removed = mix(removed, 1.0, condition.is_last);
    }
    return opacity;
}

// Each sample of a picture is of a solid scene, in which a fade has become a clean cut somewhere. Their mean is then
// the fades in their right order, with no sorting. A little noise hides the steps.
fn is_left_out(opacity: f32, pixel: vec2f) -> bool {
    let noise = fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
    return opacity <= fract(cuts.threshold + noise / 32.0);
}
