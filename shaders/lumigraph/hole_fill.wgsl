// A tiny, soft picture of the lumigraph from the photos' thumbnails. It shows wherever no photo does.
// use common/full_screen
// use lumigraph/surface

@group(0) @binding(0) var thumbnails: texture_2d_array<f32>;
@group(0) @binding(1) var<uniform> target_size: vec2f;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    context = eye_context;
    let point = hit_at(pixel.xy / target_size * context.eye.size).point;
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    let count = min(context.view_count, MOST_THUMBNAILS);
    for (var row = 0u; row < count; row++) {
        let view = source_view(row);
        let projection = project(view, point.position);
        let pinhole = view.photo.camera.pinhole;
        let place = projection.normalized * pinhole.xy + pinhole.zw;
        let outside = distance_outside(place);
        let texel = textureSampleLevel(thumbnails, trilinear, place, view.layer, hole_fill_level(outside));
        let colour = mix(texel, vec4f(context.surroundings.rgb, 0.0), context.surroundings.a * f32(outside > 0.0));
        let seen = visibility_in(view, projection);
        let weight = hole_fill_weight(unoccluded_score(view, point, 0.1), seen, outside, count - row);
        sum += vec4f(exposed(view, colour), 1.0) * weight * select(1.0, pow(texel.a, 8.0) + MASKED_WEIGHT, MASKED);
    }
    return vec4f(sqrt(sum.rgb / sum.a * (1.0 - 0.9 * context.shows_field)), 1.0);
}
