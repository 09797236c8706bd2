// The depth of the surface that photos are blended on, with its k and beta where each vertex has its own.
// use lumigraph/layered

@group(0) @binding(0) var<storage> tunings: array<vec2f>;

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) tuning: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    return Fragment(placed(index), tunings[index]);
}

@fragment
fn fragment(given: Fragment) -> @location(0) vec2f {
    return given.tuning;
}
