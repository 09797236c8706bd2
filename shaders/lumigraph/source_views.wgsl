// The photos that a frame may blend, and how to look into them. Every pass of the lumigraph is given these.
//
// Loops over photos have their test at the top. Where it is only at the end, Mesa 22.3's lavapipe lets a pixel that has
// left the loop take values from its neighbours' later rounds. The hot loops repeat the test at their end, since
// lavapipe runs a loop's whole body once more before it heeds the one at the top.
// use common/camera
// use common/photo
// use lumigraph/weighting

// Lavapipe runs both sides of a branch, so these are settled when a shader is compiled.
// Whether the photos differ in their lenses, or are fisheyes.
override ANY_LENS: bool;
// Whether some of their tiles are gone.
override TRIMMED: bool;
// Whether a photo gives way to others where it is masked.
override MASKED: bool;
// Whether the eye's lens distorts.
override DISTORTED_EYE: bool;

struct EyeContext {
    eye: Camera,
    // The first photo, whose lens is everyone's unless ANY_LENS.
    typical: Photo,
    // The pinhole through which the proxy is rasterized, as `Camera.pinhole` but in texels.
    raster_pinhole: vec4f,
    // Around an object that is cut out, the colour of what no photo shows. Otherwise its alpha is 0.
    surroundings: vec4f,
    // How `depth_maps` are read, as `depth_ratios` takes it.
    occlusion: vec4f,
    // k and beta, unless each vertex has its own.
    tuning: vec2f,
    is_tuned_at_vertices: u32,
    // The rows of the table that are in use.
    view_count: u32,
    // Whether `photos` holds the pages of an atlas.
    is_packed: u32,
    // 1 to give each photo a colour of its own.
    shows_field: f32,
    // 1 to draw the square of the photos' alpha in place of their colours.
    shows_coverage: f32,
    // 0 if a photo must never show what hides a point, because that has been cut away.
    allows_hidden: f32,
}

@group(0) @binding(0) var<uniform> eye_context: EyeContext;
// A row for each photo, the nearest first. Lavapipe reads a texture several times faster than a buffer.
@group(0) @binding(1) var view_table: texture_2d<f32>;
// Inverse depths: the proxy's, or each photo's own. Those are negative where it shows something that has moved.
@group(0) @binding(2) var depth_maps: texture_2d_array<f32>;
@group(0) @binding(3) var photos: texture_2d_array<f32>;
// As `lumigraph::Trim::entries` describes.
@group(0) @binding(4) var kept_tiles: texture_2d_array<u32>;
@group(0) @binding(5) var nearest: sampler;
@group(0) @binding(6) var bilinear: sampler;
@group(0) @binding(7) var trilinear: sampler;

// Every entry point begins by copying `eye_context` here. Lavapipe would read it anew in each round of a loop.
var<private> context: EyeContext;

/// The table's column with a photo's centre. In w is its layer, plus half its fade: 1, or less as it leaves the table.
const COLUMN_CENTRE: u32 = 0u;
/// The quaternion from the scene to the camera.
const COLUMN_ROTATION: u32 = 1u;
/// What takes its exposure to the eye's. In w is the finest of its mipmaps that has arrived.
const COLUMN_GAIN: u32 = 2u;
/// This and the next two are the `Camera`'s members of the same names.
const COLUMN_PINHOLE: u32 = 3u;
/// As above.
const COLUMN_RADIAL: u32 = 4u;
/// As above.
const COLUMN_MORE_TERMS: u32 = 5u;
/// The `Camera`'s `size`, `reach_squared` and `model`.
const COLUMN_SIZE: u32 = 6u;
/// The `Photo`'s `depth_pinhole`.
const COLUMN_DEPTH_PINHOLE: u32 = 7u;
/// The `Photo`'s `extent` and `half_texel`.
const COLUMN_EXTENT: u32 = 8u;
/// How many there are.
const COLUMNS: u32 = 9u;

/// The side of a tile that is kept or dropped, in a photo's pixels.
const KEPT_TILE: u32 = 8u;
/// The bit of a tile's entry that says it is kept. The next four say which of its corners are inside what is kept.
const ENTRY_IS_KEPT: u32 = 1u;
/// Where the rest of an entry begins: its column, row and page in an atlas, or its distance from the nearest kept tile.
const ENTRY_REST_SHIFT: u32 = 5u;

fn in_table(column: u32, row: u32) -> vec4f {
    return textureLoad(view_table, vec2u(column, row), 0);
}

struct SourceView {
    photo: Photo,
    rotation: vec4f,
    centre: vec3f,
    fade: f32,
    layer: u32,
    gain: vec3f,
    finest_level: f32,
}

// What a pass does not use of it is not read.
fn source_view(row: u32) -> SourceView {
    var photo = context.typical;
    if ANY_LENS {
        let size = in_table(COLUMN_SIZE, row);
        let extent = in_table(COLUMN_EXTENT, row);
        photo.camera.pinhole = in_table(COLUMN_PINHOLE, row);
        photo.camera.radial = in_table(COLUMN_RADIAL, row);
        photo.camera.more_terms = in_table(COLUMN_MORE_TERMS, row);
        photo.camera.size = size.xy;
        photo.camera.reach_squared = size.z;
        photo.camera.model = size.w;
        photo.depth_pinhole = in_table(COLUMN_DEPTH_PINHOLE, row);
        photo.extent = extent.xy;
        photo.half_texel = extent.zw;
    }
    let centre = in_table(COLUMN_CENTRE, row);
    let gain = in_table(COLUMN_GAIN, row);
    let fade = 2.0 * fract(centre.w);
    return SourceView(photo, in_table(COLUMN_ROTATION, row), centre.xyz, fade, u32(centre.w), gain.rgb, gain.w);
}

// A point, as a photo has it.
struct Projection {
    normalized: vec2f,
    depth: f32,
    place: vec2f,
    // 1 well inside the photo, fading to 0 at its edge; and the same for what is kept of it.
    in_photo: f32,
    in_kept: f32,
    // The entry of its tile, and its position there.
    tile: u32,
    in_tile: vec2f,
}

fn project(view: SourceView, point: vec3f) -> Projection {
    let camera = view.photo.camera;
    let offset = point - view.centre;
    let local = offset + 2.0 * cross(view.rotation.xyz, cross(view.rotation.xyz, offset) + view.rotation.w * offset);
    let depth = max(local.z, NEAR);
    let normalized = local.xy / depth;
    let r2 = dot(normalized, normalized);
    var distorted = brown(camera, normalized, min(r2, camera.reach_squared));
    if ANY_LENS {
        distorted = distort(camera, normalized);
    }
    let place = distorted * camera.pinhole.xy + camera.pinhole.zw;
    let in_photo = border_fade(place, camera.size) * f32(local.z > NEAR && r2 < camera.reach_squared);
    if !TRIMMED {
        return Projection(normalized, depth, place, in_photo, in_photo, ENTRY_IS_KEPT, vec2f());
    }
    let position = clamp(place * camera.size - 0.5, vec2f(0.0), camera.size - 1.0) / f32(KEPT_TILE);
    let tile = textureLoad(kept_tiles, vec2i(position), view.layer, 0).x;
    let corners = vec4f((vec4u(tile) & vec4u(2u, 4u, 8u, 16u)) != vec4u());
    let in_tile = fract(position);
    let sides = mix(corners.xz, corners.yw, in_tile.x);
    let kept = max(mix(sides.x, sides.y, in_tile.y), AT_THE_CUT) * f32(is_kept(tile));
    return Projection(normalized, depth, place, in_photo, in_photo * kept, tile, in_tile);
}

fn is_kept(tile: u32) -> bool {
    return (tile & ENTRY_IS_KEPT) != 0u;
}

// In texels.
fn in_depth_map(view: SourceView, projection: Projection) -> vec2f {
    return projection.normalized * view.photo.depth_pinhole.xy + view.photo.depth_pinhole.zw;
}

// A fisheye's detail does not reach to its rim, so nothing is known to hide a point there.
fn is_in_depth_map(texel: vec2f) -> f32 {
    if ANY_LENS {
        return f32(all(texel > vec2f(-1.0)) && all(texel < vec2f(textureDimensions(depth_maps)) + 1.0));
    }
    return 1.0;
}

fn visibility_in(view: SourceView, projection: Projection) -> f32 {
    let texel = in_depth_map(view, projection);
    let inside = clamp(texel, vec2f(0.0), vec2f(textureDimensions(depth_maps)) - 1.0);
    let stored = textureLoad(depth_maps, vec2i(inside), view.layer, 0).xxxx * is_in_depth_map(texel);
    return visibility(depth_ratios(stored, projection.depth, context.occlusion).x) * stillness(stored);
}

fn filtered_visibility_in(view: SourceView, projection: Projection) -> f32 {
    let texel = in_depth_map(view, projection) - 0.5;
    // Asking at the very corner between the four leaves a driver no doubt about which they are.
    let corner = (floor(texel) + 1.0) / vec2f(textureDimensions(depth_maps));
    let stored = textureGather(0, depth_maps, nearest, corner, view.layer) * is_in_depth_map(texel);
    let ratios = depth_ratios(stored, projection.depth, context.occlusion);
    return filtered_visibility(ratios, fract(texel)) * stillness(stored);
}

// A photo's score at a point, before asking whether it sees that.
fn unoccluded_score(view: SourceView, point: SurfacePoint, beta: f32) -> f32 {
    return view.fade * score_of(point, view.centre, beta);
}

// The first row after `row` whose photo could score above `bar`, or else the count of rows. Most fail by their angle
// alone, and are never projected.
fn next_contender(row: u32, point: SurfacePoint, beta: f32, bar: f32) -> u32 {
    var next = row + 1u;
    while next < context.view_count && unoccluded_score(source_view(next), point, beta) <= bar {
        next++;
    }
    return next;
}

// What a score is multiplied by for a photo that has the point.
fn clearance(view: SourceView, projection: Projection) -> f32 {
    return max(filtered_visibility_in(view, projection), HIDDEN_VISIBILITY * context.allows_hidden);
}

// A photo's linear colour, and its mask in alpha. `footprint` is the width of the eye's pixel at the point.
fn texel_of(view: SourceView, projection: Projection, footprint: f32) -> vec4f {
    if TRIMMED {
        let slot = (vec3u(projection.tile >> ENTRY_REST_SHIFT) >> vec3u(0u, 8u, 16u)) & vec3u(0xffu, 0xffu, 0xffffu);
        let on_page = vec2f(vec2i(slot.xy)) * f32(KEPT_TILE + 1u) + projection.in_tile * f32(KEPT_TILE) + 0.5;
        let is_packed = context.is_packed == 1u;
        let in_atlas = on_page / vec2f(textureDimensions(photos));
        let place = select(in_layer(view.photo, projection.place), in_atlas, is_packed);
        let layer = select(view.layer, slot.z, is_packed);
        return textureSampleLevel(photos, trilinear, place, layer, view.finest_level);
    }
    let level = max(level_for(view.photo, projection.depth, footprint), view.finest_level);
    return textureSampleLevel(photos, trilinear, in_layer(view.photo, projection.place), view.layer, level);
}

// 1 where a photo counts, and 0 where its colour has any share of the background to speak of.
fn unmasked(view: SourceView, projection: Projection, footprint: f32) -> f32 {
    if MASKED {
        return saturate(16.0 * texel_of(view, projection, footprint).a - 15.0);
    }
    return 1.0;
}

// A photo's score at a point that it has, before asking whether the proxy hides that.
fn score_at(view: SourceView, projection: Projection, point: SurfacePoint, beta: f32) -> f32 {
    let score = unoccluded_score(view, point, beta);
    if MASKED {
        return masked_score(score, unmasked(view, projection, footprint_of(context.eye, point.eye_distance)));
    }
    return score;
}

// A texel at the eye's exposure. The background that shows through a mask has none.
fn exposed(view: SourceView, texel: vec4f) -> vec3f {
    return mix(texel.rgb * mix(vec3f(1.0), view.gain, texel.a), vec3f(texel.a * texel.a), context.shows_coverage);
}

// A photo's linear colour, as it is blended.
fn colour_of(view: SourceView, projection: Projection, footprint: f32) -> vec3f {
    return shown(view, texel_of(view, projection, footprint));
}

fn shown(view: SourceView, colour: vec4f) -> vec3f {
    // Hues a golden angle apart, so that neighbours in the list differ most.
    let hue = saturate(abs(fract(f32(view.layer) * 0.382 + vec3f(0.0, 0.667, 0.333)) * 6.0 - 3.0) - 1.0);
    return mix(exposed(view, colour), (0.04 + hue) * (0.15 + 0.7 * colour.g), context.shows_field);
}

// How a factor of 1 is stored in the gain map.
const UNIT_GAIN = 128.0 / 255.0;
