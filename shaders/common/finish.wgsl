// The two small pictures that a blend ends with. They hold roots, which lavapipe filters faster than sRGB.
// use ray

@group(0) @binding(7) var wash: texture_2d<f32>;
@group(0) @binding(8) var tone: texture_2d<f32>;

// The root of a pixel's colour, given that of the photos' blend and their weight.
fn finished(root: vec3f, weight: f32, pixel: vec2f) -> vec3f {
    let place = pixel / stage.eye.size;
    var toned = root;
    if TRIMMED {
        toned *= textureSampleLevel(tone, trilinear, place, 0.0).rgb / UNIT_TONE;
    }
    return mix(toned, textureSampleLevel(wash, trilinear, place, 0.0).rgb, WASH / (weight + WASH));
}
