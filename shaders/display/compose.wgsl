// Lays the two eyes' pictures out for a stereo display. Everything here is in linear light.
// use common/anaglyph
// use common/full_screen

struct ComposeSettings {
    size: vec2f,
    // Where the target's top-left pixel is on the physical screen.
    origin: vec2u,
    // One of the layouts below.
    mode: u32,
}

@group(0) @binding(0) var<uniform> settings: ComposeSettings;
@group(0) @binding(1) var left_picture: texture_2d<f32>;
@group(0) @binding(2) var right_picture: texture_2d<f32>;
@group(0) @binding(3) var bilinear: sampler;

/// The left eye alone.
const LAYOUT_LEFT: u32 = 0u;
/// The right eye alone.
const LAYOUT_RIGHT: u32 = 1u;
/// The left eye in the left half.
const LAYOUT_SIDE_BY_SIDE: u32 = 2u;
/// The left eye in the top half.
const LAYOUT_TOP_BOTTOM: u32 = 3u;
/// The left eye in red.
const LAYOUT_ANAGLYPH: u32 = 4u;
/// The left eye in even rows.
const LAYOUT_ROWS: u32 = 5u;
/// The left eye in even columns.
const LAYOUT_COLUMNS: u32 = 6u;
/// The left eye where row and column are both even or both odd.
const LAYOUT_CHECKERBOARD: u32 = 7u;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let mode = settings.mode;
    let halved = vec2(mode == LAYOUT_SIDE_BY_SIDE, mode == LAYOUT_TOP_BOTTOM);
    let pane = select(settings.size, max(floor(settings.size / 2.0), vec2f(1.0)), halved);
    let second_pane = pixel.xy > pane;
    let place = pixel.xy / pane - vec2f(second_pane);

    let odd = (vec2u(pixel.xy) + settings.origin) & vec2u(1u);
    let is_right = any(second_pane) || mode == LAYOUT_RIGHT || (mode == LAYOUT_ROWS && odd.y == 1u)
        || (mode == LAYOUT_COLUMNS && odd.x == 1u) || (mode == LAYOUT_CHECKERBOARD && odd.x != odd.y);

    let left_colour = textureSampleLevel(left_picture, bilinear, place, 0.0).rgb;
    let right_colour = textureSampleLevel(right_picture, bilinear, place, 0.0).rgb;
    let anaglyph = anaglyph_of(left_colour, right_colour);
    return vec4f(select(select(left_colour, right_colour, is_right), anaglyph, mode == LAYOUT_ANAGLYPH), 1.0);
}
