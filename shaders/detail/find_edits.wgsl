// Following edits, step 1: the blocks of the eye's picture in which the proxy is not the one that the detail fits.
// use common/full_screen

@group(0) @binding(0) var proxy_depth: texture_depth_2d;
@group(0) @binding(1) var fitted_depth: texture_depth_2d;

/// The side of a block, in pixels of those pictures.
const EDIT_BLOCK: u32 = 4u;

@fragment
fn fragment(@builtin(position) block: vec4f) -> @location(0) vec4f {
    var changed = 0.0;
    for (var index = 0u; index < EDIT_BLOCK * EDIT_BLOCK; index++) {
        let offset = vec2u(index % EDIT_BLOCK, index / EDIT_BLOCK);
        let pixel = min(vec2u(block.xy) * EDIT_BLOCK + offset, textureDimensions(proxy_depth) - 1u);
        let now = textureLoad(proxy_depth, pixel, 0);
        let before = textureLoad(fitted_depth, pixel, 0);
        changed += f32(abs(now - before) > 1e-3 * max(now, before));
    }
    // One pixel may differ by rounding, on an outline.
    return vec4f(f32(changed > 1.0));
}
