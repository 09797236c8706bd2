// A shadow map, seen along one sample of a light or of the sky.
// use figures/cutting

@group(0) @binding(0) var<uniform> rows: array<vec4f, 3>;
// The last component is how far cuts count. A true shadow is the possible object's.
@group(0) @binding(1) var<storage> positions: array<vec4f>;

struct Surface {
    @builtin(position) pixel: vec4f,
    @location(0) point: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Surface {
    let point = vec4f(positions[index].xyz, 1.0);
    return Surface(vec4f(dot(rows[0], point), dot(rows[1], point), dot(rows[2], point), 1.0), positions[index]);
}

@fragment
fn fragment(surface: Surface) {
    if is_left_out(mix(1.0, opacity_at(surface.point.xyz, vec2f(-1.0), 0.0), surface.point.w), surface.pixel.xy) {
        discard;
    }
}
