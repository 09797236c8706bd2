// Plane sweep, step 4: the weighted mean of the depth hypotheses' colours.
// use common/full_screen

@group(0) @binding(0) var sweep_sum: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let sum = textureLoad(sweep_sum, vec2u(pixel.xy), 0);
    return sum / sum.a;
}
