// Blending at pixels, the last step: the weighted mean of the trial depths, of which there may be just one.
// use screen

@group(0) @binding(0) var sums: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let sum = textureLoad(sums, vec2u(pixel.xy), 0);
    return sum / sum.a;
}
