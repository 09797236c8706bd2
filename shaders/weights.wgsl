// Blending at vertices, step 1: the photos that saw each vertex most nearly as the eye does.
// use blend
// use stage

@group(0) @binding(6) var<storage> positions: array<vec4f>;
// k and beta.
@group(0) @binding(7) var<storage> tunings: array<vec2f>;
// For each vertex, a bit for each layer whose sub-view is kept.
@group(0) @binding(8) var<storage> kept: array<u32>;
@group(0) @binding(9) var<storage, read_write> blends: array<vec4u>;
// The count of vertices, and that of the words in `kept` for each, or 0 to take the tiles' word alone.
@group(0) @binding(10) var<uniform> counts: vec2u;

// A photo that cannot see the vertex may still see its faces, so its penalty is multiplied, not made infinite.
// That also keeps a penalty of 0 at 0: from a photo's own pose, that photo wins everywhere.
const UNSEEN = 6.0;

fn is_kept(vertex: u32, row: u32) -> bool {
    if !TRIMMED || counts.y == 0u {
        return true;
    }
    let layer = u32(textureLoad(table, vec2u(2u, row), 0).w);
    return ((kept[vertex * counts.y + layer / 32u] >> (layer % 32u)) & 1u) == 1u;
}

@compute @workgroup_size(64)
fn compute(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counts.x {
        return;
    }
    let point = positions[id.x].xyz;
    let tuning = tunings[id.x];
    var leaders = Leaders();
    for (var row = 0u; row < stage.photo_count; row++) {
        let merit = merit_of(row, point, tuning.y);
        if bitcast<u32>(merit) > leaders.fifth && is_kept(id.x, row) {
            let source = source_in(row);
            var sighting = sight(source, point);
            if TRIMMED && counts.y > 0u {
                sighting.framed = f32(all(abs(sighting.place - 0.5) < vec2f(0.5)));
            }
            leaders = admit(leaders, ranked(merit / mix(UNSEEN, 1.0, sighting.framed * unhidden(source, sighting)), row));
        }
    }

    // (1 - p/q) / p, where q is the best penalty left out. It falls to 0 just as a photo leaves. Equals share alike.
    let left_out = merits_in(vec4u(leaders.four.yzw, leaders.fifth));
    let threshold = dot(left_out, saturate(1.0 - abs(min(tuning.x, 4.0) - vec4f(1.0, 2.0, 3.0, 4.0))));
    let weights = max(merits_in(leaders.four) - 0.999 * threshold, vec4f());
    blends[id.x] = pack_blend(leaders.four & vec4u(ROW_BITS), weights / max(dot(weights, vec4f(1.0)), 1e-20));
}
