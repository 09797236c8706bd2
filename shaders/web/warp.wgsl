// A photo's own depths as points in the eye, of which the depth test keeps the nearest.
// use detail/warping

@group(0) @binding(0) var<uniform> warp: Warp;
@group(0) @binding(1) var depth_maps: texture_2d_array<f32>;

struct WarpedPoint {
    @builtin(position) clip: vec4f,
    @location(0) inverse_depth: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> WarpedPoint {
    let position = position_in_map(warp, vec2u(index % warp.lattice.x, index / warp.lattice.x));
    let point = warped(warp, position, textureLoad(depth_maps, vec2i(position), warp.layer, 0).x);
    let place = (floor(point.xy) + 0.5) / warp.target_size;
    let clip = vec4f(2.0 * vec3f(place, point.z / (point.z + 1.0)) - 1.0, 1.0);
    return WarpedPoint(select(vec4f(9.0, 9.0, 9.0, 1.0), clip, point.z > 0.0), point.z);
}

@fragment
fn fragment(point: WarpedPoint) -> @location(0) vec4u {
    return vec4u(bitcast<u32>(point.inverse_depth));
}
