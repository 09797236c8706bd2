// Blending at pixels, as `lumigraph/pixel_blend` does. With no compute passes to list each tile's photos, every pixel
// goes through the table, and passes most of it by the angle alone.
// use common/full_screen
// use web/sources

@group(0) @binding(0) var hole_fill: texture_2d<f32>;

fn best_photos(point: SurfacePoint) -> TopK {
    var top = TopK();
    var threshold = 0.0;
    for (var row = 0u; row < u32(context.view_count); row++) {
        let centre = in_table(0, row);
        let score = centre.w * score_of(point, centre.xyz, context.tuning.y);
        if score <= threshold {
            continue;
        }
        let source = source_in(row);
        let projection = project(source, point.position);
        if projection.in_photo > 0.0 {
            let seen = projection.in_photo * max(visibility_in(source, projection), HIDDEN_VISIBILITY);
            top = insert(top, ranked(masked_score(score, usability(source, projection.place)) * seen, row));
            threshold = threshold_of(top, context.tuning.x);
        }
    }
    return top;
}

fn colour_in(source: Source, projection: Projection, footprint: f32) -> vec3f {
    let level = level_for(source.photo, projection.depth, footprint);
    let position = projection.place * vec2f(textureDimensions(photos));
    let texel = photo_colour(source, projection.place, level);
    let blurred = photo_colour(source, projection.place, 1.0);
    return sharpened(texel, blurred, position, context.has_detail * (1.0 - saturate(level))).rgb * source.gain;
}

// The root of the blend at a depth, and in alpha the photos' total weight.
fn blend_on(sight: Sight, depth: f32) -> vec4f {
    let point = point_along(sight, depth);
    var rest = best_photos(point);
    let threshold = threshold_of(rest, context.tuning.x);
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    for (var count = 0u; count < MOST_BLENDED && score_in(rest.first.x) > threshold; count++) {
        let source = source_in(photo_in(rest.first.x));
        let colour = colour_in(source, project(source, point.position), footprint_of(context.eye, depth));
        sum += vec4f(sqrt(colour), 1.0) * weight_of(score_in(rest.first.x), threshold);
        rest = without_best(rest);
    }
    return vec4f(sum.rgb / sum.a, sum.a);
}

struct Blended {
    @location(0) colour: vec4f,
    // It falls from 1 at the eye to 0, and lets the lumigraphs of a scene hide one another.
    @builtin(frag_depth) nearness: f32,
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> Blended {
    let sight = sight_at(pixel.xy);
    let depth = depth_along(sight, sight.layers.x);
    let position = point_along(sight, depth).position;
    let is_outside = any(position < context.least_corner) || any(position > context.greatest_corner);
    if context.is_placed > 0.0 && (sight.layers.x == 0.0 || is_outside) {
        discard;
    }
    if sight.layers.x == 0.0 && context.has_detail * context.surroundings.a > 0.0 {
        return Blended(vec4f(context.surroundings.rgb, 1.0), 0.0);
    }

    // Near an outline the photos' own depths give two surfaces, and each has its share of the pixel.
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    var total_weight = 0.0;
    for (var layer = 0; layer < 1 + i32(sight.layers.z > 0.0); layer++) {
        let blend = blend_on(sight, select(depth, depth_along(sight, sight.layers.y), layer == 1));
        let share = select(1.0 - sight.layers.z, sight.layers.z, layer == 1);
        sum += vec4f(blend.rgb, 1.0) * (share * min(blend.a, 1.0));
        total_weight += blend.a;
    }
    let filler = textureSampleLevel(hole_fill, filtering, pixel.xy / context.eye.size, 0.0).rgb;
    let root = with_holes_filled(sum.rgb / sum.a, total_weight, filler);
    return Blended(vec4f(root * root, 1.0), f32(sight.layers.x > 0.0) / (1.0 + depth * context.scale));
}
