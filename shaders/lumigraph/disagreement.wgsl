// Heat map, step 1: how much some photos disagree about the proxy's point behind each pixel.
// use common/full_screen
// use lumigraph/source_views

// Rows of the table, ended by one that is not in it.
@group(0) @binding(0) var<storage> compared_rows: array<u32>;
@group(0) @binding(1) var proxy_depth: texture_depth_2d;

// The spread of colour, in roughly even steps of lightness from 0 to 1, that shows as full red.
const WORST = 0.09;

// The disagreement times the trust in it, and that trust.
@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    context = eye_context;
    let inverse_depth = textureLoad(proxy_depth, vec2u(pixel.xy), 0);
    if inverse_depth == 0.0 {
        return vec4f();
    }
    let ray = ray_through(context.eye, normalized_at(context.eye, pixel.xy));
    let point = centre_of(context.eye) + ray * (NEAR / inverse_depth);
    var sum = vec4f();
    var squares = 0.0;
    for (var i = 0u; compared_rows[i] < context.view_count; i++) {
        let view = source_view(compared_rows[i]);
        let projection = project(view, point);
        let colour = sqrt(colour_of(view, projection, 0.0));
        let weight = projection.in_kept * visibility_in(view, projection) * unmasked(view, projection, 0.0);
        sum += vec4f(colour, 1.0) * weight;
        squares += dot(colour, colour) * weight;
    }
    let variance = (squares - dot(sum.rgb, sum.rgb) / max(sum.a, 1e-6)) / (3.0 * max(sum.a - 1.0, 0.5));
    return vec4f(saturate(sqrt(max(variance, 0.0)) / WORST), 1.0, 0.0, 0.0) * saturate(sum.a - 1.0);
}
