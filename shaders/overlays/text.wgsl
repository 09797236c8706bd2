// Glyphs, and the rounded panels under them.
// use common/quad

struct Sprite {
    // The top-left corner and the size, in pixels.
    corner: vec2f,
    size: vec2f,
    colour: vec4f,
    // The glyph's top-left texel.
    source: vec2f,
    // Above 0 for a panel.
    rounding: f32,
}

@group(0) @binding(0) var<uniform> target_size: vec2f;
@group(0) @binding(1) var<storage> sprites: array<Sprite>;
@group(0) @binding(2) var glyphs: texture_2d<f32>;

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) area: vec4f,
    @location(1) @interpolate(flat) colour: vec4f,
    @location(2) @interpolate(flat) source_and_rounding: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let sprite = sprites[index / 6u];
    let pixel = sprite.corner + quad_corner(index) * sprite.size;
    let position = vec4f(pixel / target_size * 2.0 - 1.0, 0.0, 1.0);
    return Fragment(position, vec4f(sprite.corner, sprite.size), sprite.colour, vec3f(sprite.source, sprite.rounding));
}

@fragment
fn fragment(sprite: Fragment) -> @location(0) vec4f {
    let inside = sprite.pixel.xy - sprite.area.xy;
    let rounding = sprite.source_and_rounding.z;
    let past_corner = max(abs(inside - sprite.area.zw / 2.0) - sprite.area.zw / 2.0 + rounding, vec2f(0.0));
    let glyph = textureLoad(glyphs, vec2u(sprite.source_and_rounding.xy + inside * f32(rounding == 0.0)), 0).r;
    // Blending is in linear light, in which bright text looks bolder than it was drawn.
    let coverage = select(glyph * sqrt(glyph), saturate(rounding + 0.5 - length(past_corner)), rounding > 0.0);
    return vec4f(sprite.colour.rgb, 1.0) * (sprite.colour.a * coverage);
}
