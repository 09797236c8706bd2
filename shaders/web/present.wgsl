// An eye's picture, or an anaglyph of both, in a part of the canvas or of a headset's display.
// use common/anaglyph
// use common/full_screen

struct Presentation {
    // The corner and the size, in pixels from the bottom left.
    viewport: vec4f,
    is_anaglyph: f32,
}

@group(0) @binding(0) var<uniform> presentation: Presentation;
@group(0) @binding(1) var left: texture_2d<f32>;
@group(0) @binding(2) var right: texture_2d<f32>;
@group(0) @binding(3) var filtering: sampler;

// A canvas does not encode what is drawn on it.
fn srgb_of(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, 12.92 * light, light <= vec3f(0.0031308));
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let from_bottom = (pixel.xy - presentation.viewport.xy) / presentation.viewport.zw;
    let place = vec2f(from_bottom.x, 1.0 - from_bottom.y);
    let colour = textureSampleLevel(left, filtering, place, 0.0).rgb;
    let both = anaglyph_of(colour, textureSampleLevel(right, filtering, place, 0.0).rgb);
    return vec4f(srgb_of(mix(colour, both, presentation.is_anaglyph)), 1.0);
}
