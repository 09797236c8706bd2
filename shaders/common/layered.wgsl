// The backdrop is drawn after the proxy and as if far behind it, so that it is shaded only where it shows.
// use camera

@group(0) @binding(0) var<uniform> camera: Camera;
// What a surface's nearness is multiplied by in the depth test.
@group(0) @binding(1) var<uniform> precedence: f32;
@group(0) @binding(2) var<storage> positions: array<vec4f>;

fn placed(vertex: u32) -> vec4f {
    return clip_position(camera, seen_from(camera, positions[vertex].xyz)) * vec4f(1.0, 1.0, precedence, 1.0);
}
