// Blending at pixels, step 1: the proxy's depth, and its k and beta.
// use camera

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<storage> positions: array<vec4f>;
@group(0) @binding(2) var<storage> tunings: array<vec2f>;

struct Surface {
    @builtin(position) pixel: vec4f,
    @location(0) tuning: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Surface {
    return Surface(clip_position(camera, seen_from(camera, positions[index].xyz)), tunings[index]);
}

@fragment
fn fragment(surface: Surface) -> @location(0) vec4f {
    return vec4f(1.0 / surface.pixel.w, surface.tuning, 0.0);
}
