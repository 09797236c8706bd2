// Lumigraph, step 1: at each vertex, the four photos that saw it most nearly as the eye does (Buehler et al. 2001).
// use blend
// use camera
// use photo
// use visibility

struct Settings {
    eye: vec3f,
    vertex_count: u32,
    candidate_count: u32,
}

struct Candidate {
    centre: vec3f,
    layer: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage> positions: array<vec4f>;
@group(0) @binding(2) var<storage> candidates: array<Candidate>;
@group(0) @binding(3) var<storage, read_write> blends: array<vec4u>;
@group(0) @binding(4) var table: texture_2d<f32>;
@group(0) @binding(5) var depth_maps: texture_depth_2d_array;

// The weight of resolution against angle.
const BETA = 0.1;
// A photo that cannot see the vertex may still see its faces, so its penalty is multiplied, not made infinite.
// That also keeps a penalty of 0 at 0: from a photo's own pose, that photo wins everywhere.
const UNSEEN = 6.0;
// Rounding leaves angles this large between rays that are really one.
const SAME_RAY = 1e-5;

// A positive float's bits rise with its value, so the inverse penalty can share a sortable word with the layer.
const LAYER_BITS = 0x7ffu;

@compute @workgroup_size(64)
fn compute(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= settings.vertex_count {
        return;
    }
    let point = positions[id.x].xyz;
    let eye_distance = distance(settings.eye, point);
    let to_eye = (settings.eye - point) / eye_distance;

    var leaders = Leaders();
    for (var i = 0u; i < settings.candidate_count; i++) {
        let candidate = candidates[i];
        let photo_distance = distance(candidate.centre, point);
        // The chord between the two rays stands for their angle: it is as good where it matters, and exact near 0.
        let angle = distance((candidate.centre - point) / photo_distance, to_eye);
        let merit = 1.0 / max(angle + BETA * saturate(1.0 - eye_distance / photo_distance) - SAME_RAY, 1e-9);
        if bitcast<u32>(merit) > leaders.fifth {
            let sighting = sight(depth_maps, candidate.layer, photo_in(table, candidate.layer), point);
            let seen_merit = merit / mix(UNSEEN, 1.0, sighting.framed * sighting.unhidden);
            leaders = admit(leaders, (bitcast<u32>(seen_merit) & ~LAYER_BITS) | candidate.layer);
        }
    }

    // (1 - p/p5) / p, which falls to 0 just as a photo leaves the four. Five equals share alike.
    let merits = bitcast<vec4f>(leaders.four & vec4u(~LAYER_BITS));
    let weights = merits - 0.999 * bitcast<f32>(leaders.fifth & ~LAYER_BITS);
    blends[id.x] = pack_blend(leaders.four & vec4u(LAYER_BITS), weights / max(dot(weights, vec4f(1.0)), 1e-20));
}
