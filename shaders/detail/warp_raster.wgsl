// The same as `warp_compute` with no compute shader. Each point is a triangle that covers one
// pixel, and the depth test keeps the nearest.
// use detail/warping

@group(0) @binding(0) var<uniform> warp: Warp;
@group(0) @binding(1) var depth_maps: texture_2d_array<f32>;

struct WarpedPoint {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) inverse_depth: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> WarpedPoint {
    let number = index / 3u;
    let position = position_in_map(warp, vec2u(number % warp.lattice.x, number / warp.lattice.x));
    let point = warped(warp, position, textureLoad(depth_maps, vec2i(position), warp.layer, 0).x);
    let corner = 1.4 * vec2f(f32(index % 3u == 1u), f32(index % 3u == 2u)) * f32(point.z > 0.0);
    let place = (floor(point.xy) + corner) / warp.target_size;
    return WarpedPoint(vec4f(2.0 * place - 1.0, point.z / (point.z + 1.0), 1.0), point.z);
}

@fragment
fn fragment(point: WarpedPoint) -> @location(0) u32 {
    return bitcast<u32>(point.inverse_depth);
}
