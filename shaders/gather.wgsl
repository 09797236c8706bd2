// Blending at vertices, step 3: each pixel looks up the photos that the field names.
// use blend
// use ray

@group(0) @binding(7) var wash: texture_2d<f32>;
@group(0) @binding(8) var field_blends: texture_2d<u32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let hit = hit_at(pixel.xy);
    let blend = textureLoad(field_blends, hit.texel, 0);
    var rows = layers_of(blend);
    var weights = weights_of(blend);
    var sum = WASH * vec4f(textureSampleLevel(wash, trilinear, pixel.xy / stage.eye.size, 0.0).rgb, 1.0);
    // The weights are in falling order, so the first 0 ends the list.
    while weights.x > 0.0 {
        let source = source_in(rows.x);
        let sighting = sight(source, hit.point);
        let weight = weights.x * sighting.framed * max(unhidden(source, sighting), 1e-3 * step(0.999, weights.x));
        sum += vec4f(colour_of(source, sighting, footprint_of(stage.eye, hit.depth)), 1.0) * weight;
        rows = rows.yzwx;
        weights = vec4f(weights.yzw, 0.0);
    }
    return sum / sum.a;
}
