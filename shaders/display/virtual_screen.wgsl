// A picture on a rectangle that hangs in the room around a headset.
// use common/camera
// use common/quad

struct ScreenSettings {
    // In the rectangle's frame, which has its origin in the middle and y up.
    eye: Camera,
    size: vec2f,
    // The share of the light that a fade leaves.
    brightness: f32,
}

@group(0) @binding(0) var<uniform> settings: ScreenSettings;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) place: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let place = quad_corner(index);
    let point = vec3f((place - 0.5) * settings.size * vec2f(1.0, -1.0), 0.0);
    return Fragment(clip_position(settings.eye, seen_from(settings.eye, point)), place);
}

@fragment
fn fragment(given: Fragment) -> @location(0) vec4f {
    // The edge fades over a pixel, or it would crawl as the head moves.
    let pixels_inside = min(given.place, 1.0 - given.place) / fwidth(given.place);
    let coverage = saturate(min(pixels_inside.x, pixels_inside.y));
    let colour = textureSampleLevel(picture, bilinear, given.place, 0.0).rgb;
    return vec4f(colour * (coverage * settings.brightness), 1.0);
}
