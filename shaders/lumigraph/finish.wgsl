// The two small pictures that a blend ends with. They hold roots, which lavapipe filters faster than sRGB.
// use lumigraph/source_views

@group(0) @binding(0) var hole_fill: texture_2d<f32>;
@group(0) @binding(1) var gain_map: texture_2d<f32>;

// A pixel's linear colour, given the root of the photos' blend and their total weight.
fn finished(root: vec3f, total_weight: f32, pixel: vec2f) -> vec3f {
    let place = pixel / context.eye.size;
    var blended = root;
    if TRIMMED {
        blended *= textureSampleLevel(gain_map, bilinear, place, 0.0).rgb / UNIT_GAIN;
    }
    let filled = with_holes_filled(blended, total_weight, textureSampleLevel(hole_fill, bilinear, place, 0.0).rgb);
    return filled * filled;
}
