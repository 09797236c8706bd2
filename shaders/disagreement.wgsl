// Heat map, step 1: how much some photos disagree about the proxy's point behind each pixel.
// use camera
// use photo
// use screen
// use visibility

struct Settings {
    eye: Camera,
    witness_count: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage> witnesses: array<u32>;
@group(0) @binding(2) var proxy_depth: texture_depth_2d;
@group(0) @binding(3) var table: texture_2d<f32>;
@group(0) @binding(4) var depth_maps: texture_depth_2d_array;
@group(0) @binding(5) var photos: texture_2d_array<f32>;
@group(0) @binding(6) var bilinear: sampler;

// The spread of colour, in roughly even steps of lightness from 0 to 1, that shows as full red.
const WORST = 0.09;

// The disagreement times the trust in it, and that trust.
@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let nearness = textureLoad(proxy_depth, vec2u(pixel.xy), 0);
    if nearness == 0.0 {
        return vec4f();
    }
    let point = centre_of(settings.eye) + ray_through(settings.eye, ideal_at(settings.eye, pixel.xy)) * (NEAR / nearness);
    var sum = vec4f();
    var squares = 0.0;
    for (var i = 0u; i < settings.witness_count; i++) {
        let photo = photo_in(table, witnesses[i]);
        let sighting = sight(depth_maps, witnesses[i], photo, point);
        let colour = sqrt(colour_at(photos, bilinear, witnesses[i], photo, sighting.place));
        let weight = sighting.framed * sighting.unhidden;
        sum += vec4f(colour, 1.0) * weight;
        squares += dot(colour, colour) * weight;
    }
    let variance = (squares - dot(sum.rgb, sum.rgb) / max(sum.a, 1e-6)) / (3.0 * max(sum.a - 1.0, 0.5));
    return vec4f(saturate(sqrt(max(variance, 0.0)) / WORST), 1.0, 0.0, 0.0) * saturate(sum.a - 1.0);
}
