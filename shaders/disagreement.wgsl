// Heat map, step 1: how much some photos disagree about the proxy's point behind each pixel.
// use screen
// use stage

// Rows of the table, ended by one that is not in it.
@group(0) @binding(6) var<storage> witnesses: array<u32>;
@group(0) @binding(7) var proxy_depth: texture_depth_2d;

// The spread of colour, in roughly even steps of lightness from 0 to 1, that shows as full red.
const WORST = 0.09;

// The disagreement times the trust in it, and that trust.
@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    stage = given;
    let nearness = textureLoad(proxy_depth, vec2u(pixel.xy), 0);
    if nearness == 0.0 {
        return vec4f();
    }
    let point = centre_of(stage.eye) + ray_through(stage.eye, ideal_at(stage.eye, pixel.xy)) * (NEAR / nearness);
    var sum = vec4f();
    var squares = 0.0;
    for (var i = 0u; witnesses[i] < stage.photo_count; i++) {
        let source = source_in(witnesses[i]);
        let sighting = sight(source, point);
        let colour = sqrt(colour_of(source, sighting, 0.0));
        let weight = sighting.framed * unhidden(source, sighting);
        sum += vec4f(colour, 1.0) * weight;
        squares += dot(colour, colour) * weight;
    }
    let variance = (squares - dot(sum.rgb, sum.rgb) / max(sum.a, 1e-6)) / (3.0 * max(sum.a - 1.0, 0.5));
    return vec4f(saturate(sqrt(max(variance, 0.0)) / WORST), 1.0, 0.0, 0.0) * saturate(sum.a - 1.0);
}
