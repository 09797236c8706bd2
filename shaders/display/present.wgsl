// A picture, centred and unstretched in a target of any size and format, and dimmed for a fade.
// use common/full_screen

@group(0) @binding(0) var<uniform> target_size: vec2f;
// The share of the light that a fade leaves.
@group(0) @binding(1) var<uniform> brightness: f32;
@group(0) @binding(2) var picture: texture_2d<f32>;
@group(0) @binding(3) var bilinear: sampler;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let stretch = target_size / vec2f(textureDimensions(picture));
    // A reduced picture's sides were rounded, which is no difference of shape.
    let spare = stretch / min(stretch.x, stretch.y);
    let place = (pixel.xy / target_size - 0.5) * select(spare, vec2f(1.0), spare < vec2f(1.02)) + 0.5;
    let light = brightness * f32(all(place == saturate(place)));
    return vec4f(textureSampleLevel(picture, bilinear, place, 0.0).rgb * light, 1.0);
}
