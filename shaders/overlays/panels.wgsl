// The triangles of the interface, as egui makes them.

struct PanelSettings {
    // The corners of what may be drawn on, and the picture's size, in egui's points.
    clip: vec4f,
    size: vec2f,
}

struct PanelVertex {
    place: vec2f,
    texel: vec2f,
    // Premultiplied, and not linear.
    colour: vec4f,
}

@group(0) @binding(0) var<uniform> settings: PanelSettings;
@group(0) @binding(1) var<storage> vertices: array<PanelVertex>;
@group(0) @binding(2) var panel_texture: texture_2d<f32>;
@group(0) @binding(3) var bilinear: sampler;

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) place_and_texel: vec4f,
    @location(1) colour: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let corner = vertices[index];
    let position = vec4f(corner.place / settings.size * 2.0 - 1.0, 0.0, 1.0);
    return Fragment(position, vec4f(corner.place, corner.texel), corner.colour);
}

@fragment
fn fragment(fragment: Fragment) -> @location(0) vec4f {
    let place = fragment.place_and_texel.xy;
    let is_inside = all(place >= settings.clip.xy) && all(place <= settings.clip.zw);
    let colour = fragment.colour * textureSampleLevel(panel_texture, bilinear, fragment.place_and_texel.zw, 0.0);
    let srgb = colour.rgb / max(colour.a, 1e-4);
    let linear = select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb < vec3f(0.04045));
    // egui's opacities are meant for blending in sRGB. In linear light, bright text would swell and shadows would fade.
    let opacity = mix(colour.a * (2.0 - colour.a), colour.a * sqrt(colour.a), saturate(2.0 * srgb.g));
    return vec4f(linear, 1.0) * opacity * f32(is_inside);
}
