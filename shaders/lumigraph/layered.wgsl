// Rasterizing the proxy, and the backdrop as if far behind it.
// use common/camera

@group(0) @binding(0) var<uniform> camera: Camera;
// 1 for the proxy, and BACKDROP_DEPTH_SCALE for the backdrop.
@group(0) @binding(1) var<uniform> depth_scale: f32;
@group(0) @binding(2) var<storage> positions: array<vec4f>;

fn placed(vertex: u32) -> vec4f {
    return clip_position(camera, seen_from(camera, positions[vertex].xyz)) * vec4f(1.0, 1.0, depth_scale, 1.0);
}
