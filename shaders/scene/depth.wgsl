// The proxy's depth alone: for a photo's visibility, or for dimming the lines that an eye sees through it.
// use common/camera

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<storage> positions: array<vec4f>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return clip_position(camera, seen_from(camera, positions[index].xyz));
}
