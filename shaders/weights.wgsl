// Blending at vertices, step 1: the photos that saw each vertex most nearly as the eye does.
// use blend
// use stage

@group(0) @binding(6) var<storage> positions: array<vec4f>;
// k and beta.
@group(0) @binding(7) var<storage> tunings: array<vec2f>;
@group(0) @binding(8) var<storage, read_write> blends: array<vec4u>;
@group(0) @binding(9) var<uniform> vertex_count: u32;

// A photo that cannot see the vertex may still see its faces, so its penalty is multiplied, not made infinite.
// That also keeps a penalty of 0 at 0: from a photo's own pose, that photo wins everywhere.
const UNSEEN = 6.0;

@compute @workgroup_size(64)
fn compute(@builtin(global_invocation_id) id: vec3u) {
    stage = given;
    if id.x >= vertex_count {
        return;
    }
    let point = positions[id.x].xyz;
    let tuning = tunings[id.x];
    var leaders = Leaders();
    for (var row = 0u; row < stage.photo_count; row++) {
        let merit = merit_of(row, point, tuning.y);
        if bitcast<u32>(merit) > leaders.fifth {
            let source = source_in(row);
            let sighting = sight(source, point);
            // A photo that is dropped here is likely dropped all around.
            let is_dropped = TRIMMED && (sighting.tile & 1u) == 0u;
            let doubt = select(mix(UNSEEN, 1.0, sighting.framed * unhidden(source, sighting)), 1e4, is_dropped);
            leaders = admit(leaders, ranked(merit / doubt, row));
        }
    }

    // (1 - p/q) / p, where q is the best penalty left out. It falls to 0 just as a photo leaves. Equals share alike.
    let left_out = merits_in(vec4u(leaders.four.yzw, leaders.fifth));
    let threshold = dot(left_out, saturate(1.0 - abs(min(tuning.x, 4.0) - vec4f(1.0, 2.0, 3.0, 4.0))));
    let weights = max(merits_in(leaders.four) - 0.999 * threshold, vec4f());
    blends[id.x] = pack_blend(leaders.four & vec4u(ROW_BITS), weights / max(dot(weights, vec4f(1.0)), 1e-20));
}
