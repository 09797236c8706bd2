// The stereo test card. Each eye sees its own letter; a trace of the other's is crosstalk. With the eyes the right
// way round, the top square stands before the screen and the bottom one behind it.
// use common/full_screen

@group(0) @binding(0) var<uniform> target_size: vec2f;
// 0 for the left, and 1 for the right.
@group(0) @binding(1) var<uniform> eye: u32;

fn from_segment(p: vec2f, a: vec2f, b: vec2f) -> f32 {
    return length(p - mix(a, b, saturate(dot(p - a, b - a) / dot(b - a, b - a))));
}

fn from_letter(p: vec2f, is_right: bool) -> f32 {
    let stem = from_segment(p, vec2f(-0.08, -0.15), vec2f(-0.08, 0.15));
    let foot = from_segment(p, vec2f(-0.08, 0.15), vec2f(0.09, 0.15));
    let bowl = select(1.0, abs(length(vec2f(max(p.x - 0.01, 0.0), p.y + 0.075)) - 0.075), p.x > -0.08);
    let leg = from_segment(p, vec2f(0.0), vec2f(0.09, 0.15));
    return min(stem, select(foot, min(bowl, leg), is_right));
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let unit = min(target_size.y, target_size.x * 0.8);
    let p = (pixel.xy - target_size / 2.0) / unit;
    let side = 2.0 * f32(eye) - 1.0;

    let grid = abs(fract(p * 10.0 + 0.5) - 0.5) / 10.0;
    var colour = vec3f(0.01 + 0.06 * saturate(1.0 - min(grid.x, grid.y) * unit));
    let row = clamp(round(p.y / 0.22), -1.0, 1.0);
    let square = abs(p - vec2f(side * row * 0.008, row * 0.22));
    colour = mix(colour, vec3f(0.5), saturate((0.005 - abs(max(square.x, square.y) - 0.07)) * unit));
    let letter = from_letter(p - vec2f(side * 0.35, 0.0), side > 0.0);
    return vec4f(mix(colour, vec3f(1.0), saturate((0.022 - letter) * unit)), 1.0);
}
