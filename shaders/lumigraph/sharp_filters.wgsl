// Looking into a photo with filters that blur less than a bilinear one. That shows only once the depths are exact.
// use lumigraph/source_views

fn finest_texel(view: SourceView, texel: vec2f) -> vec4f {
    let place = min(texel * (2.0 * view.photo.half_texel), view.photo.extent - view.photo.half_texel);
    return textureSampleLevel(photos, bilinear, place, view.layer, 0.0);
}

fn texel_position(view: SourceView, projection: Projection) -> vec2f {
    return projection.place * view.photo.extent / (2.0 * view.photo.half_texel);
}

// A photo that is finer than the eye needs its mipmaps, and no sharpening.
fn magnified(view: SourceView, projection: Projection, footprint: f32) -> f32 {
    return 1.0 - saturate(max(level_for(view.photo, projection.depth, footprint), view.finest_level));
}

// As `texel_of`, but sharper, for one more lookup.
fn sharpened_texel_of(view: SourceView, projection: Projection, footprint: f32) -> vec4f {
    let texel = texel_of(view, projection, footprint);
    let blurred = textureSampleLevel(photos, trilinear, in_layer(view.photo, projection.place), view.layer, 1.0);
    return sharpened(texel, blurred, texel_position(view, projection), magnified(view, projection, footprint));
}

// As `texel_of`, with a Catmull-Rom filter. Five bilinear samples stand for the sixteen texels, since those at the
// corners hardly count.
fn bicubic_texel_of(view: SourceView, projection: Projection, footprint: f32) -> vec4f {
    let texel = texel_position(view, projection);
    let centre = floor(texel - 0.5) + 0.5;
    let t = texel - centre;
    let before = -0.5 * t * (1.0 - t) * (1.0 - t);
    let after = -0.5 * t * t * (1.0 - t);
    let inner = 1.0 - before - after;
    let middle = centre + t * (0.5 + t * (2.0 - 1.5 * t)) / inner;
    let weights = vec4f(vec2f(before.x, after.x) * inner.y, vec2f(before.y, after.y) * inner.x);
    let sum = finest_texel(view, middle) * (inner.x * inner.y)
        + finest_texel(view, vec2f(centre.x - 1.0, middle.y)) * weights.x
        + finest_texel(view, vec2f(centre.x + 2.0, middle.y)) * weights.y
        + finest_texel(view, vec2f(middle.x, centre.y - 1.0)) * weights.z
        + finest_texel(view, vec2f(middle.x, centre.y + 2.0)) * weights.w;
    let sharp = saturate(sum / (inner.x * inner.y + dot(weights, vec4f(1.0))));
    return mix(texel_of(view, projection, footprint), sharp, magnified(view, projection, footprint));
}
