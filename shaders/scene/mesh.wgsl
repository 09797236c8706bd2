// The vertex stage of the passes that colour the proxy directly. They declare `settings.eye`.
@group(0) @binding(0) var<storage> positions: array<vec4f>;

struct Surface {
    @builtin(position) pixel: vec4f,
    @location(0) point: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Surface {
    let point = positions[index].xyz;
    return Surface(clip_position(settings.eye, seen_from(settings.eye, point)), point);
}
