// Blending at pixels: each pixel ranks its tile's photos, and blends the best. The passes declare the switches.
// use lumigraph/finish
// use lumigraph/selection
// use lumigraph/sharp_filters

fn filtered_texel_of(view: SourceView, projection: Projection, footprint: f32) -> vec4f {
    // The tiles of an atlas have neither margins nor mipmaps.
    if TRIMMED || !DETAILED {
        return texel_of(view, projection, footprint);
    }
    if STILL {
        return bicubic_texel_of(view, projection, footprint);
    }
    return sharpened_texel_of(view, projection, footprint);
}

// The root of the blend at a point, and in alpha the photos' total weight.
fn blend_on(pixel: vec2f, hit: Hit) -> vec4f {
    let selection = select_views(pixel, hit);
    let footprint = footprint_of(context.eye, hit.depth);
    var rest = selection.top;
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    while score_in(rest.first.x) > selection.threshold {
        let view = source_view(photo_in(rest.first.x));
        let texel = filtered_texel_of(view, project(view, hit.point.position), footprint);
        sum += vec4f(sqrt(shown(view, texel)), 1.0) * weight_of(score_in(rest.first.x), selection.threshold);
        rest = without_best(rest);
        if score_in(rest.first.x) <= selection.threshold {
            break;
        }
    }
    return vec4f(sum.rgb / sum.a, sum.a);
}

// Near an outline the photos' own depths give two surfaces, and each has its share of the pixel.
fn blend_of_layers(pixel: vec2f, hit: Hit) -> vec3f {
    let layers = textureLoad(surface_depth, hit.texel, 0);
    var stored = layers.x;
    var share = select(1.0 - layers.z, 0.0, stored == 0.0);
    var next_share = layers.z;
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    var total_weight = 0.0;
    while share > 0.0 {
        let blend = blend_on(pixel, hit_on(hit.ray, hit.texel, depth_from(stored)));
        sum += vec4f(blend.rgb, 1.0) * (share * min(blend.a, 1.0));
        total_weight += blend.a;
        stored = layers.y;
        share = next_share;
        next_share = 0.0;
        if share <= 0.0 {
            break;
        }
    }
    let empty_space = context.surroundings.rgb * (1.0 - context.shows_coverage);
    return select(finished(sum.rgb / sum.a, total_weight, pixel), empty_space, layers.x == 0.0);
}

// An outline's place is uncertain by a pixel or two. A still has time to try the depths around each pixel on its ray,
// which softens the outline and blurs nothing else.
fn blend_of_depths_around(pixel: vec2f, hit: Hit) -> vec3f {
    var taps = array(
        vec3f(0.0, 0.0, 0.2),
        vec3f(1.0, 0.0, 0.15), vec3f(-1.0, 0.0, 0.15), vec3f(0.0, 1.0, 0.15), vec3f(0.0, -1.0, 0.15),
        vec3f(2.0, 1.0, 0.05), vec3f(-2.0, -1.0, 0.05), vec3f(-1.0, 2.0, 0.05), vec3f(1.0, -2.0, 0.05),
    );
    // The doubt is in texels of the depth maps, which may be coarser than the surface's.
    let reach = max(context.raster_pinhole.x / context.typical.depth_pinhole.x, 1.0);
    var root = vec3f();
    for (var index = 0; index < 9; index++) {
        var nearby = hit;
        nearby.texel = surface_texel(vec2f(hit.texel) + 0.5 + taps[index].xy * min(reach, 3.0));
        root += sqrt(blend_of_layers(pixel, nearby)) * taps[index].z;
    }
    return root * root;
}

fn blend_at(pixel: vec2f) -> vec3f {
    let hit = hit_at(pixel);
    if DETAILED && STILL {
        return blend_of_depths_around(pixel, hit);
    }
    if DETAILED {
        return blend_of_layers(pixel, hit);
    }
    let blend = blend_on(pixel, hit);
    return finished(blend.rgb, blend.a, pixel);
}
