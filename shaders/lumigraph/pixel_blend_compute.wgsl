// Blending at pixels as a compute shader, since some GPUs shade fragments on only a few of their cores.
// use lumigraph/pixel_blend

// Whether the surface was fused from the photos' own depths.
override DETAILED: bool;
// Whether there is time for the best picture of that.
override STILL: bool;

// No compute shader can write sRGB, so this holds the bytes of an eye's picture, blue first, and is copied into that.
@group(0) @binding(0) var encoded_picture: texture_storage_2d<rgba8unorm, write>;
// The corners of the part that the eye's own picture fills, and the linear colour around that.
@group(0) @binding(1) var<uniform> window: vec4f;
@group(0) @binding(2) var<uniform> background: vec4f;

@compute @workgroup_size(8, 8)
fn compute(@builtin(global_invocation_id) id: vec3u) {
    context = eye_context;
    let pixel = pixel_of(id.xy);
    let is_inside = all(pixel > window.xy) && all(pixel < window.zw);
    let light = saturate(select(background.rgb, blend_at(pixel), is_inside));
    let srgb = select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, 12.92 * light, light <= vec3f(0.0031308));
    textureStore(encoded_picture, vec2i(pixel), vec4f(srgb.bgr, 1.0));
}
