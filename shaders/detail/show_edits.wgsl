// Following edits, step 3: there, the picture on the proxy alone is laid over the one with detail.
// use common/camera
// use common/full_screen

@group(0) @binding(0) var<uniform> camera: Camera;
// The pinhole of `edit_mask`, as `Camera.pinhole`.
@group(0) @binding(1) var<uniform> mask_pinhole: vec4f;
@group(0) @binding(2) var edit_mask: texture_2d<f32>;
@group(0) @binding(3) var picture: texture_2d<f32>;
@group(0) @binding(4) var bilinear: sampler;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let place = normalized_at(camera, pixel.xy) * mask_pinhole.xy + mask_pinhole.zw;
    let edited = textureSampleLevel(edit_mask, bilinear, place, 0.0).x;
    return vec4f(textureLoad(picture, vec2i(pixel.xy), 0).rgb, 1.0) * edited;
}
