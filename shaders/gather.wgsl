// Blending at vertices, step 3: each pixel looks up the photos that the field names.
// use blend
// use finish

@group(0) @binding(9) var field_blends: texture_2d<u32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    stage = given;
    let hit = hit_at(pixel.xy);
    let blend = textureLoad(field_blends, hit.texel, 0);
    var rows = layers_of(blend);
    var weights = weights_of(blend);
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    // The weights are in falling order, so the first 0 ends the list.
    loop {
        let source = source_in(rows.x);
        let sighting = sight(source, hit.point);
        let weight = weights.x * sighting.framed * max(unhidden(source, sighting), 1e-3 * step(0.999, weights.x));
        sum += vec4f(colour_of(source, sighting, footprint_of(stage.eye, hit.depth)), 1.0) * weight;
        rows = rows.yzwx;
        weights = vec4f(weights.yzw, 0.0);
        if weights.x == 0.0 {
            break;
        }
    }
    let root = finished(sqrt(sum.rgb / sum.a), sum.a, pixel.xy);
    return vec4f(root * root, 1.0);
}
