// Blending at pixels: each pixel ranks its tile's photos, and blends the best.
// use lumigraph/finish
// use lumigraph/selection

fn blend_at(pixel: vec2f) -> vec3f {
    let hit = hit_at(pixel);
    let selection = select_views(pixel, hit);
    let footprint = footprint_of(context.eye, hit.depth);
    var rest = selection.top;
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    while score_in(rest.first.x) > selection.threshold {
        let view = source_view(photo_in(rest.first.x));
        let colour = colour_of(view, project(view, hit.point.position), footprint);
        sum += vec4f(sqrt(colour), 1.0) * weight_of(score_in(rest.first.x), selection.threshold);
        rest = without_best(rest);
        if score_in(rest.first.x) <= selection.threshold {
            break;
        }
    }
    return finished(sum.rgb / sum.a, sum.a, pixel);
}
