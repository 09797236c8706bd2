// Plane sweep, step 2: the chosen photos' blend at one depth hypothesis, and in alpha how much they disagree there.
// use lumigraph/finish
// use lumigraph/surface
// use lumigraph/sweep

struct DepthHypothesis {
    // The depth is taken from the proxy this many pixels away.
    offset: vec2f,
    // It is then moved by this many pixels of parallax.
    parallax: f32,
}

@group(0) @binding(0) var<uniform> hypothesis: DepthHypothesis;
@group(0) @binding(1) var best_four: texture_2d<u32>;
@group(0) @binding(2) var next_four: texture_2d<u32>;
@group(0) @binding(3) var sweep_limits: texture_2d<f32>;
@group(0) @binding(4) var hypothesis_colour: texture_storage_2d<rgba16float, write>;

// What one photo alone shows proves nothing, and counts as this much variance.
const UNCONFIRMED = 0.01;

fn hypothesis_depth(hit: Hit, inverse_baseline: f32) -> f32 {
    let neighbours = 1.0 / depth_at(surface_texel(vec2f(hit.texel) + 0.5 + hypothesis.offset));
    let shift = footprint_of(context.eye, hypothesis.parallax) * inverse_baseline;
    let inverse_depth = mix(1.0 / hit.depth, neighbours, saturate(inverse_baseline)) + shift;
    return 1.0 / clamp(inverse_depth, 0.02 / hit.depth, 4.0 / hit.depth);
}

@compute @workgroup_size(8, 8)
fn compute(@builtin(global_invocation_id) id: vec3u) {
    context = eye_context;
    let pixel = pixel_of(id.xy);
    let hit = hit_at(pixel);
    let limits = textureLoad(sweep_limits, vec2i(pixel), 0);
    let threshold = limits.x;
    let depth = hypothesis_depth(hit, limits.y);
    let point = centre_of(context.eye) + hit.ray * depth;

    var rest = TopK(textureLoad(best_four, vec2i(pixel), 0), textureLoad(next_four, vec2i(pixel), 0), 0u);
    let second_best = score_in(rest.first.y);
    // Both sum the roots of the colours, with their total in alpha.
    var by_weight = vec4f(0.0, 0.0, 0.0, 1e-30);
    var by_vote = vec4f(0.0, 0.0, 0.0, 1e-6);
    var squares = 0.0;
    while score_in(rest.first.x) > threshold {
        let score = score_in(rest.first.x);
        let view = source_view(photo_in(rest.first.x));
        let projection = project(view, point);
        let footprint = footprint_of(context.eye, depth);
        let colour = colour_of(view, projection, footprint);
        // A photo that was chosen although it is masked has a tiny score, and is meant to show the background.
        let is_clear = max(unmasked(view, projection, footprint), f32(score < 100.0 * MASKED_WEIGHT));
        let is_there = saturate(1000.0 * projection.in_kept) * is_clear;
        let vote = vote_of(score, second_best, threshold) * is_there;
        by_weight += vec4f(sqrt(colour), 1.0) * (weight_of(score, threshold) * is_there);
        by_vote += vec4f(sqrt(colour), 1.0) * vote;
        squares += (colour.r + colour.g + colour.b) * vote;
        rest = without_best(rest);
        if score_in(rest.first.x) <= threshold {
            break;
        }
    }
    let scatter = max(squares - dot(by_vote.rgb, by_vote.rgb) / by_vote.a, 0.0);
    let variance = scatter / max(by_vote.a - 0.8, 0.2) + saturate(1.2 - by_vote.a) * UNCONFIRMED;
    let colour = finished(by_weight.rgb / by_weight.a, by_weight.a, pixel);
    textureStore(hypothesis_colour, vec2i(pixel), vec4f(colour, sqrt(variance)));
}
