// The photos that the viewer may blend, and the surface that it blends them on. `web/src/lumigraph/passes.ts` fills
// these in.
// use common/camera
// use common/photo
// use lumigraph/weighting

struct Context {
    eye: Camera,
    // The pinhole of `surface_depth`, in texels.
    raster_pinhole: vec4f,
    // Around an object that is cut out, the colour of what no photo shows. Otherwise its alpha is 0.
    surroundings: vec4f,
    // As `depth_ratios` takes it.
    occlusion: vec4f,
    // Where the proxy has no surface, a ray's inverse depth is its dot product with this.
    backdrop: vec3f,
    view_count: f32,
    // The box outside which a placed lumigraph is not drawn.
    least_corner: vec3f,
    is_placed: f32,
    greatest_corner: vec3f,
    // The scene's units in one of the lumigraph's.
    scale: f32,
    // k and beta.
    tuning: vec2f,
    has_detail: f32,
}

@group(0) @binding(0) var<uniform> context: Context;
// A row for each photo, the nearest first.
@group(0) @binding(1) var view_table: texture_2d<f32>;
@group(0) @binding(2) var photos: texture_2d_array<f32>;
@group(0) @binding(3) var depth_maps: texture_2d_array<f32>;
// 1 for each tile that is kept and not masked.
@group(0) @binding(4) var usable_tiles: texture_2d_array<f32>;
// Two depths as `detail/fuse` leaves them, or the proxy's alone.
@group(0) @binding(5) var surface_depth: texture_2d<f32>;
@group(0) @binding(6) var filtering: sampler;

// The side of a tile, in a photo's pixels.
const TILE_SIDE = 8.0;

struct Source {
    photo: Photo,
    centre: vec3f,
    fade: f32,
    gain: vec3f,
    layer: i32,
}

fn in_table(column: i32, row: u32) -> vec4f {
    return textureLoad(view_table, vec2i(column, i32(row)), 0);
}

fn source_in(row: u32) -> Source {
    let size = in_table(9, row);
    let camera = Camera(
        vec4f(),
        in_table(3, row), in_table(4, row), in_table(5, row),
        in_table(6, row), in_table(7, row), in_table(8, row),
        size.xy, size.z, size.w,
    );
    let photo = Photo(camera, in_table(2, row), vec2f(1.0), 0.5 / vec2f(textureDimensions(photos)));
    let centre = in_table(0, row);
    let gain = in_table(1, row);
    return Source(photo, centre.xyz, centre.w, gain.rgb, i32(gain.w));
}

// A point, as a photo has it.
struct Projection {
    normalized: vec2f,
    depth: f32,
    place: vec2f,
    // 1 well inside the photo, fading to 0 at its edge.
    in_photo: f32,
}

fn project(source: Source, point: vec3f) -> Projection {
    let camera = source.photo.camera;
    let local = turned_into(camera, point - source.centre);
    let depth = max(local.z, NEAR);
    let normalized = local.xy / depth;
    let place = place_of(camera, normalized);
    let is_in_reach = local.z > NEAR && dot(normalized, normalized) < camera.reach_squared;
    return Projection(normalized, depth, place, border_fade(place, camera.size) * f32(is_in_reach));
}

// WebGL 2 has no `textureGather`. Outside the map nothing is known to hide a point.
fn visibility_in(source: Source, projection: Projection) -> f32 {
    let texel = projection.normalized * source.photo.depth_pinhole.xy + source.photo.depth_pinhole.zw - 0.5;
    let last = vec2f(textureDimensions(depth_maps)) - 1.0;
    let low = vec2i(clamp(floor(texel), vec2f(), last));
    let high = vec2i(clamp(floor(texel) + 1.0, vec2f(), last));
    let stored = f32(all(texel > vec2f(-2.0)) && all(texel < last + 2.0)) * vec4f(
        textureLoad(depth_maps, vec2i(low.x, high.y), source.layer, 0).x,
        textureLoad(depth_maps, high, source.layer, 0).x,
        textureLoad(depth_maps, vec2i(high.x, low.y), source.layer, 0).x,
        textureLoad(depth_maps, low, source.layer, 0).x,
    );
    let ratios = depth_ratios(stored, projection.depth, context.occlusion);
    return filtered_visibility(ratios, fract(texel)) * stillness(stored);
}

// 1 well inside what is kept of a photo, little at the very edge of that, and 0 outside it.
fn usability(source: Source, place: vec2f) -> f32 {
    let in_tiles = place * source.photo.camera.size / (TILE_SIDE * vec2f(textureDimensions(usable_tiles)));
    let inside = 2.0 * textureSampleLevel(usable_tiles, filtering, in_tiles, source.layer, 0.0).x - 1.0;
    return max(inside, AT_THE_CUT) * f32(inside > 0.0);
}

fn photo_colour(source: Source, place: vec2f, level: f32) -> vec4f {
    return textureSampleLevel(photos, filtering, place, source.layer, level);
}

// A pixel's ray, which gains one unit of depth, and what `surface_depth` has there.
struct Sight {
    ray: vec3f,
    layers: vec4f,
}

fn sight_at(pixel: vec2f) -> Sight {
    let normalized = normalized_at(context.eye, pixel);
    let position = normalized * context.raster_pinhole.xy + context.raster_pinhole.zw;
    let texel = vec2i(clamp(position, vec2f(), vec2f(textureDimensions(surface_depth)) - 1.0));
    return Sight(ray_through(context.eye, normalized), textureLoad(surface_depth, texel, 0));
}

fn depth_along(sight: Sight, stored: f32) -> f32 {
    return 1.0 / select(max(dot(context.backdrop, sight.ray), 0.01), stored / NEAR, stored > 0.0);
}

fn point_along(sight: Sight, depth: f32) -> SurfacePoint {
    let eye = centre_of(context.eye);
    return surface_point(eye + sight.ray * depth, eye);
}
