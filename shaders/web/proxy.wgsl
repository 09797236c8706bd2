// The proxy's depth, as the station's depth buffer holds it.
// use common/camera

@group(0) @binding(0) var<uniform> raster: Camera;

struct Vertex {
    @builtin(position) clip: vec4f,
    @location(0) depth: f32,
}

@vertex
fn vertex(@location(0) position: vec3f) -> Vertex {
    let clip = clip_position(raster, seen_from(raster, position));
    // WebGL's depths run from -1 to 1.
    return Vertex(vec4f(clip.xy, 2.0 * clip.z - clip.w, clip.w), clip.w);
}

@fragment
fn fragment(interpolated: Vertex) -> @location(0) vec4f {
    return vec4f(NEAR / interpolated.depth, 0.0, 0.0, 0.0);
}
