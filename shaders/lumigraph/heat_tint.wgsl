// Heat map, step 2: the disagreement, smoothed, as a tint from blue through yellow to red.
// use common/full_screen

@group(0) @binding(0) var<uniform> target_size: vec2f;
@group(0) @binding(1) var disagreement_map: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let step = 1.7 / vec2f(textureDimensions(disagreement_map));
    var sum = vec2f();
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(vec2(tap % 3, tap / 3) - 1) * step;
        sum += textureSampleLevel(disagreement_map, bilinear, pixel.xy / target_size + offset, 0.0).rg;
    }
    let heat = sum.x / max(sum.y, 1e-3);
    let warm = mix(vec3f(0.0, 0.12, 0.55), vec3f(0.9, 0.7, 0.05), smoothstep(0.2, 0.55, heat));
    let colour = mix(warm, vec3f(0.9, 0.02, 0.0), smoothstep(0.5, 0.85, heat));
    return vec4f(colour, 1.0) * (mix(0.6, 0.85, heat) * sum.y / 9.0);
}
