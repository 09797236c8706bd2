// What a trimmed lumigraph is multiplied by to have the brightness of the whole one. A dropped photo still has its
// thumbnail, and so its part in shading and gloss, which would otherwise change in steps from patch to patch.
// use common/full_screen
// use lumigraph/surface

@group(0) @binding(0) var thumbnails: texture_2d_array<f32>;
@group(0) @binding(1) var<uniform> target_size: vec2f;

// Keeps the ratio of two dark colours from being noise.
const BLACK = 0.005;
// Some photos are dropped for being wrong, as with a passer-by, so the kept ones keep a share.
const TRUST = 0.75;

// The blend of the best four thumbnails, and in alpha its weight.
fn blend_of(top: TopFive, point: vec3f) -> vec4f {
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    for (var i = 0; i < 4; i++) {
        let view = source_view(photo_in(top.four[i]));
        let colour = textureSampleLevel(thumbnails, bilinear, project(view, point).place, view.layer, 0.0);
        let weight = weight_of(score_in(top.four[i]), THRESHOLD_SHARE * score_in(top.fifth));
        sum += vec4f(exposed(view, colour), 1.0) * weight * select(1.0, step(0.99, colour.a), MASKED);
    }
    return vec4f(sum.rgb / sum.a, sum.a);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    context = eye_context;
    let point = hit_at(pixel.xy / target_size * context.eye.size).point;
    var of_all = TopFive();
    var of_kept = TopFive();
    var row = 0u;
    while row < context.view_count {
        let view = source_view(row);
        let projection = project(view, point.position);
        let score = unoccluded_score(view, point, 0.1) * visibility_in(view, projection);
        of_all = insert_five(of_all, ranked(score * projection.in_photo, row));
        of_kept = insert_five(of_kept, ranked(score * projection.in_kept, row));
        row = next_contender(row, point, 0.1, score_in(of_kept.fifth));
    }
    let kept = blend_of(of_kept, point.position);
    let whole = blend_of(of_all, point.position);
    let ratio = (whole.rgb + BLACK) / (kept.rgb + BLACK);
    // The background of a cut-out must stay plain.
    let is_wanted = (1.0 - context.shows_field) * (1.0 - context.surroundings.a);
    let trust = TRUST * saturate(100.0 * min(kept.a, whole.a)) * is_wanted;
    return vec4f(UNIT_GAIN * pow(clamp(ratio, vec3f(0.25), vec3f(4.0)), vec3f(0.5 * trust)), 1.0);
}
