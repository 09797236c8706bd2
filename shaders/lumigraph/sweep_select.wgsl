// Plane sweep, step 1: each pixel's photos, which serve all its depth hypotheses.
// use lumigraph/selection
// use lumigraph/sweep

// The best eight, as `ranked` words in falling order.
@group(0) @binding(0) var best_four: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(1) var next_four: texture_storage_2d<rgba32uint, write>;
// The threshold, and the inverse of the photos' mean baseline across the ray, or 0 if they are too few to compare.
@group(0) @binding(2) var sweep_limits: texture_storage_2d<rg32float, write>;

@compute @workgroup_size(8, 8)
fn compute(@builtin(global_invocation_id) id: vec3u) {
    context = eye_context;
    let pixel = pixel_of(id.xy);
    let hit = hit_at(pixel);
    let selection = select_views(pixel, hit);
    let scores = scores_in(selection.top.first);
    var baselines = 0.0;
    var votes = 1e-20;
    for (var i = 0; i < 4; i++) {
        let vote = vote_of(scores[i], scores.y, selection.threshold);
        let offset = source_view(photo_in(selection.top.first[i])).centre - centre_of(context.eye);
        baselines += length(cross(offset, hit.point.to_eye)) * vote;
        votes += vote;
    }
    let is_comparable = saturate(4.0 * vote_of(scores.y, scores.y, selection.threshold)) * saturate(scores.y);
    let inverse_baseline = is_comparable / max(baselines / votes, 1e-4);
    textureStore(best_four, vec2i(pixel), selection.top.first);
    textureStore(next_four, vec2i(pixel), selection.top.second);
    textureStore(sweep_limits, vec2i(pixel), vec4f(selection.threshold, inverse_baseline, 0.0, 0.0));
}
