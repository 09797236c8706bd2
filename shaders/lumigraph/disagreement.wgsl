// Heat map, step 1: how much some photos disagree about the proxy's point behind each pixel.
// use common/full_screen
// use lumigraph/source_views

// Rows of the table, ended by one that is not in it.
@group(0) @binding(0) var<storage> compared_rows: array<u32>;
@group(0) @binding(1) var proxy_depth: texture_depth_2d;
// The detail's maps, or with none the proxy's, and the pinhole of each compared photo's.
@group(0) @binding(2) var own_depth_maps: texture_2d_array<f32>;
@group(0) @binding(3) var<storage> own_pinholes: array<vec4f>;

// The spread of colour, in roughly even steps of lightness from 0 to 1, that shows as full red.
const WORST = 0.09;

// Of some photos' colours, weighted.
struct Moments {
    sum: vec4f,
    squares: f32,
}

fn with_colour(moments: Moments, colour: vec3f, weight: f32) -> Moments {
    return Moments(moments.sum + vec4f(colour, 1.0) * weight, moments.squares + dot(colour, colour) * weight);
}

fn has_moved(view: SourceView, projection: Projection, pinhole: vec4f) -> bool {
    let last = vec2f(textureDimensions(own_depth_maps)) - 1.0;
    let texel = clamp(projection.normalized * pinhole.xy + pinhole.zw, vec2f(), last);
    return textureLoad(own_depth_maps, vec2i(texel), view.layer, 0).x < 0.0;
}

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
    var of_all = Moments();
    var of_still = Moments();
    for (var i = 0u; compared_rows[i] < context.view_count; i++) {
        let view = source_view(compared_rows[i]);
        let projection = project(view, point);
        let colour = sqrt(colour_of(view, projection, 0.0));
        let weight = projection.in_kept * visibility_in(view, projection) * unmasked(view, projection, 0.0);
        of_all = with_colour(of_all, colour, weight);
        of_still = with_colour(of_still, colour, weight * f32(!has_moved(view, projection, own_pinholes[i])));
    }
    // A passer-by in a few photos is no fault of the proxy. Where most of them seem to show one, the proxy is wrong.
    let is_passing = of_still.sum.a >= 0.5 * of_all.sum.a;
    let sum = select(of_all.sum, of_still.sum, is_passing);
    let squares = select(of_all.squares, of_still.squares, is_passing);
    let variance = (squares - dot(sum.rgb, sum.rgb) / max(sum.a, 1e-6)) / (3.0 * max(sum.a - 1.0, 0.5));
    return vec4f(saturate(sqrt(max(variance, 0.0)) / WORST), 1.0, 0.0, 0.0) * saturate(sum.a - 1.0);
}
