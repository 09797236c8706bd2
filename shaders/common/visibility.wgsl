
// Each row of the table is one `Photo`. It is a texture because lavapipe reads those several times faster than
// buffers, when neighbouring pixels may want different rows.
fn photo_in(table: texture_2d<f32>, layer: u32) -> Photo {
    let sizes = textureLoad(table, vec2u(6u, layer), 0);
    let texels = textureLoad(table, vec2u(8u, layer), 0);
    let camera = Camera(
        textureLoad(table, vec2u(0u, layer), 0),
        textureLoad(table, vec2u(1u, layer), 0),
        textureLoad(table, vec2u(2u, layer), 0),
        textureLoad(table, vec2u(3u, layer), 0),
        textureLoad(table, vec2u(4u, layer), 0),
        textureLoad(table, vec2u(5u, layer), 0),
        sizes.xy, sizes.z, sizes.w,
    );
    return Photo(camera, textureLoad(table, vec2u(7u, layer), 0), texels.xy, texels.zw);
}

struct Sighting {
    place: vec2f,
    // 1 well inside the photo, fading to 0 at its edge.
    framed: f32,
    // 1 in plain sight, fading to 0 behind the proxy.
    unhidden: f32,
}

// The width of the fade at a photo's edge, as a share of its longer side.
const FEATHER = 0.025;
// How far behind the proxy a point begins to be hidden, and is wholly hidden, as a share of its depth.
const HIDDEN = vec2f(0.03, 0.08);

fn sight(depth_maps: texture_depth_2d_array, layer: u32, photo: Photo, point: vec3f) -> Sighting {
    let local = seen_from(photo.camera, point);
    let ideal = local.xy / max(local.z, NEAR);
    let place = place_of(photo.camera, ideal);
    let size = photo.camera.size;
    let margin = min(place, 1.0 - place) * size / (FEATHER * max(size.x, size.y));

    let last = vec2f(textureDimensions(depth_maps)) - 1.0;
    let texel = clamp(ideal * photo.depth_pinhole.xy + photo.depth_pinhole.zw, vec2f(0.0), last);
    let behind = local.z * textureLoad(depth_maps, vec2u(texel), layer, 0) / NEAR - 1.0;
    let framed = saturate(min(margin.x, margin.y)) * f32(local.z > NEAR);
    return Sighting(place, framed, 1.0 - smoothstep(HIDDEN.x, HIDDEN.y, behind));
}
