// Blending at pixels as a fragment shader, which is the faster way in software.
// use common/full_screen
// use lumigraph/pixel_blend

// Whether the surface was fused from the photos' own depths.
override DETAILED: bool;
// Whether there is time for the best picture of that.
override STILL: bool;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    context = eye_context;
    return vec4f(blend_at(pixel.xy), 1.0);
}
