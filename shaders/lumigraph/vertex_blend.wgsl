// Blending at vertices, step 3: each pixel looks up the photos that the blending field names.
// use common/full_screen
// use lumigraph/finish
// use lumigraph/surface
// use lumigraph/vertex_words

@group(0) @binding(0) var blending_field: texture_2d<u32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    context = eye_context;
    let hit = hit_at(pixel.xy);
    let footprint = footprint_of(context.eye, hit.depth);
    let blend = textureLoad(blending_field, hit.texel, 0);
    var rows = rows_of(blend);
    var weights = weights_of(blend);
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    // The weights are in falling order, so the first 0 ends the list.
    while weights.x > 0.0 {
        let view = source_view(rows.x);
        let projection = project(view, hit.point.position);
        // A photo with all the weight was taken from the eye's own place, and hides nothing from it.
        let seen = max(visibility_in(view, projection), 1e-3 * step(0.999, weights.x));
        let counts = projection.in_kept * seen * max(unmasked(view, projection, footprint), MASKED_WEIGHT);
        sum += vec4f(colour_of(view, projection, footprint), 1.0) * (weights.x * counts);
        rows = rows.yzwx;
        weights = vec4f(weights.yzw, 0.0);
        if weights.x == 0.0 {
            break;
        }
    }
    return vec4f(finished(sqrt(sum.rgb / sum.a), sum.a, pixel.xy), 1.0);
}
