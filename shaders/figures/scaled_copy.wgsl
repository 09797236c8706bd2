// A picture times a number, to be added to another or laid over it.
// use common/full_screen

@group(0) @binding(0) var<uniform> factor: f32;
@group(0) @binding(1) var figure_colour: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return textureLoad(figure_colour, vec2u(pixel.xy), 0) * factor;
}
