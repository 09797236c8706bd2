// Focusing: adds a trial's colours to a sum, weighted by how well the photos agree around each pixel.
// use screen

struct Settings {
    // The trial's weight before the photos are heard.
    prior: f32,
    // How far around a pixel the photos are heard, in pixels.
    radius: f32,
}

// The disagreement that a right depth leaves, and the power with which more of it counts against a trial.
const NOISE = 0.01;
const SHARPNESS = 6.0;

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var trial: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(trial));
    let own = textureLoad(trial, vec2u(pixel.xy), 0);
    var disagreement = own.a;
    // A sunflower's seeds, which crowd toward the middle.
    const TAPS = 16;
    var direction = vec2f(0.8, 0.6);
    for (var tap = 0; tap < TAPS; tap++) {
        let offset = direction * settings.radius * (0.2 + f32(tap) / f32(TAPS));
        disagreement += textureSampleLevel(trial, bilinear, (pixel.xy + offset) / size, 0.0).a;
        direction = mat2x2f(-0.7374, 0.6755, -0.6755, -0.7374) * direction;
    }
    let weight = settings.prior * pow(1.0 + disagreement / f32(TAPS + 1) / NOISE, -SHARPNESS);
    return vec4f(own.rgb, 1.0) * (weight * 1e20);
}
