// Lays the two eyes' pictures out for a stereo display. Everything here is in linear light.
// use screen

struct Settings {
    size: vec2f,
    // Where the target's top-left pixel is on the physical screen.
    origin: vec2u,
    // The discriminant of `render::Stereo`.
    mode: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var left: texture_2d<f32>;
@group(0) @binding(2) var right: texture_2d<f32>;
@group(0) @binding(3) var bilinear: sampler;

const RIGHT = 2u;
const SIDE_BY_SIDE = 3u;
const HALF_SIDE_BY_SIDE = 4u;
const TOP_BOTTOM = 5u;
const ANAGLYPH = 6u;
const ROWS = 7u;
const COLUMNS = 8u;
const CHECKERBOARD = 9u;

// Dubois's least-squares red/cyan matrices. Written by rows, so the colour multiplies from the left.
const DUBOIS_LEFT = mat3x3f(0.437, 0.449, 0.164, -0.062, -0.062, -0.024, -0.048, -0.050, -0.017);
const DUBOIS_RIGHT = mat3x3f(-0.011, -0.032, -0.007, 0.377, 0.761, 0.009, -0.026, -0.093, 1.234);

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let mode = settings.mode;
    let halved = vec2(mode == SIDE_BY_SIDE || mode == HALF_SIDE_BY_SIDE, mode == TOP_BOTTOM);
    let pane = select(settings.size, max(floor(settings.size / 2.0), vec2f(1.0)), halved);
    let second_pane = pixel.xy > pane;
    let place = pixel.xy / pane - vec2f(second_pane);

    let odd = (vec2u(pixel.xy) + settings.origin) & vec2u(1u);
    let is_right = any(second_pane) || mode == RIGHT || (mode == ROWS && odd.y == 1u)
        || (mode == COLUMNS && odd.x == 1u) || (mode == CHECKERBOARD && odd.x != odd.y);

    let left_colour = textureSampleLevel(left, bilinear, place, 0.0).rgb;
    let right_colour = textureSampleLevel(right, bilinear, place, 0.0).rgb;
    let anaglyph = saturate(left_colour * DUBOIS_LEFT + right_colour * DUBOIS_RIGHT);
    return vec4f(select(select(left_colour, right_colour, is_right), anaglyph, mode == ANAGLYPH), 1.0);
}
