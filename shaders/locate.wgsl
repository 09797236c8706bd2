// Blending at pixels, step 1: the proxy's depth, and its k and beta.
// use layered

@group(0) @binding(3) var<storage> tunings: array<vec2f>;

struct Surface {
    @builtin(position) pixel: vec4f,
    @location(0) tuning: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Surface {
    return Surface(placed(index), tunings[index]);
}

@fragment
fn fragment(surface: Surface) -> @location(0) vec4f {
    return vec4f(1.0 / surface.pixel.w, surface.tuning, 0.0);
}
