// Blending at vertices, step 1: the photos that saw each vertex most nearly as the eye does.
// use lumigraph/source_views
// use lumigraph/vertex_words

@group(0) @binding(0) var<uniform> vertex_count: u32;
@group(0) @binding(1) var<storage> positions: array<vec4f>;
// k and beta.
@group(0) @binding(2) var<storage> tunings: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> blends: array<vec4u>;

// A photo that cannot see the vertex may still see its faces, so its penalty is multiplied, not made infinite.
// That also keeps a penalty of 0 at 0: from a photo's own pose, that photo wins everywhere.
const UNSEEN = 6.0;
// A photo that is dropped at the vertex is likely dropped all around it.
const DROPPED = 1e4;

@compute @workgroup_size(64)
fn compute(@builtin(global_invocation_id) id: vec3u) {
    context = eye_context;
    let vertex = min(id.x, vertex_count - 1u);
    let point = surface_point(positions[vertex].xyz, centre_of(context.eye));
    let k = min(tunings[vertex].x, 4.0);
    let beta = tunings[vertex].y;
    var top = TopFive();
    var row = 0u;
    while row < context.view_count {
        let view = source_view(row);
        let projection = project(view, point.position);
        let seen = projection.in_kept * visibility_in(view, projection);
        let penalty_factor = select(DROPPED, mix(UNSEEN, 1.0, seen), is_kept(projection.tile));
        top = insert_five(top, ranked(score_at(view, projection, point, beta) / penalty_factor, row));
        row = next_contender(row, point, beta, score_in(top.fifth));
    }
    let threshold = threshold_of(TopK(top.four, vec4u(top.fifth, vec3u()), 0u), k);
    let weights = max(scores_in(top.four) - threshold, vec4f());
    blends[vertex] = pack_blend(top.four & vec4u(MOST_RANKED - 1u), weights / max(dot(weights, vec4f(1.0)), 1e-20));
}
