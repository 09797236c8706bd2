// Plane sweep, step 3: adds a depth hypothesis's colours to a sum, weighted by how well the photos agree around each
// pixel.
// use common/full_screen

struct SweepSettings {
    // The hypothesis's weight before the photos are compared.
    prior: f32,
    // How far around a pixel they are compared, in pixels.
    radius: f32,
}

// The disagreement that a right depth leaves, and the power with which more of it counts against a hypothesis.
const NOISE = 0.01;
const SHARPNESS = 6.0;

@group(0) @binding(0) var<uniform> settings: SweepSettings;
@group(0) @binding(1) var hypothesis_colour: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(hypothesis_colour));
    let own = textureLoad(hypothesis_colour, vec2u(pixel.xy), 0);
    var disagreement = own.a;
    // A sunflower's seeds, which crowd toward the middle.
    const TAPS = 16;
    var direction = vec2f(0.8, 0.6);
    for (var tap = 0; tap < TAPS; tap++) {
        let offset = direction * settings.radius * (0.2 + f32(tap) / f32(TAPS));
        disagreement += textureSampleLevel(hypothesis_colour, bilinear, (pixel.xy + offset) / size, 0.0).a;
        direction = mat2x2f(-0.7374, 0.6755, -0.6755, -0.7374) * direction;
    }
    let weight = settings.prior * pow(1.0 + disagreement / f32(TAPS + 1) / NOISE, -SHARPNESS);
    return vec4f(own.rgb, 1.0) * (weight * 1e20);
}
