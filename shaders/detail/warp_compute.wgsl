// Warping one photo's depths into the eye, where the nearest point of each pixel stays. A positive float's bits rise
// with its value, so that is an atomic maximum.
// use detail/warping

@group(0) @binding(0) var<uniform> warp: Warp;
@group(0) @binding(1) var depth_maps: texture_2d_array<f32>;
@group(0) @binding(2) var warped_depths: texture_storage_2d_array<r32uint, atomic>;

@compute @workgroup_size(16, 8)
fn compute(@builtin(global_invocation_id) id: vec3u) {
    let position = position_in_map(warp, min(id.xy, warp.lattice - 1u));
    let point = warped(warp, position, textureLoad(depth_maps, vec2i(position), warp.layer, 0).x);
    if point.z > 0.0 {
        textureAtomicMax(warped_depths, vec2i(point.xy), i32(warp.slot), bitcast<u32>(point.z));
    }
}
