// A tiny, soft picture of the lumigraph, as roots of its colours. It shows wherever no photo does.
// use common/full_screen
// use web/sources

@group(0) @binding(0) var<uniform> target_size: vec4f;

// The side of the station's thumbnails, which a mipmap stands in for.
const THUMBNAIL_SIDE = 48.0;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let sight = sight_at(pixel.xy / target_size.xy * context.eye.size);
    let point = point_along(sight, depth_along(sight, sight.layers.x));
    let thumbnail_level = max(log2(f32(textureDimensions(photos).x) / THUMBNAIL_SIDE), 0.0);
    let count = min(u32(context.view_count), MOST_THUMBNAILS);
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    for (var row = 0u; row < count; row++) {
        let source = source_in(row);
        let projection = project(source, point.position);
        let pinhole = source.photo.camera.pinhole;
        let place = projection.normalized * pinhole.xy + pinhole.zw;
        let outside = distance_outside(place);
        let texel = photo_colour(source, place, thumbnail_level + hole_fill_level(outside)).rgb * source.gain;
        let colour = mix(texel, context.surroundings.rgb, context.surroundings.a * f32(outside > 0.0));
        let score = source.fade * score_of(point, source.centre, 0.1);
        sum += vec4f(colour, 1.0) * hole_fill_weight(score, visibility_in(source, projection), outside, count - row);
    }
    return vec4f(sqrt(sum.rgb / sum.a), 1.0);
}
