// What every pass of the lumigraph is given, and how it looks into a photo.
// use camera
// use photo
// Whether the photos differ in their lenses or are fisheyes, whether some of their tiles are gone, and whether the
// eye's lens distorts. Lavapipe runs both sides of a branch, so these are settled when the shader is compiled.
// Loops that matter test at their end, since it also runs a `while`'s body once more after the last round.
// switch ANY_LENS
// switch TRIMMED
// switch BENT_EYE

// Mirrors `render::lumigraph::StageData`.
struct Stage {
    eye: Camera,
    // The first photo, whose lens may be everyone's.
    typical: Photo,
    // The pinhole through which the proxy is rasterized, as `Camera.pinhole` but in texels.
    field_pinhole: vec4f,
    photo_count: u32,
    // Whether `photos` holds the pages of an atlas.
    is_packed: u32,
    // 1 to give each photo a colour of its own.
    shows_field: f32,
    // 0 if a photo must never show what hides a point, because that has been cut away.
    allows_hidden: f32,
}

@group(0) @binding(0) var<uniform> given: Stage;
// Every entry point begins by copying `given` here. Lavapipe would otherwise read it anew in each round of a loop.
var<private> stage: Stage;
// A row for each photo in use. It is a texture because lavapipe reads those several times faster than buffers.
@group(0) @binding(1) var table: texture_2d<f32>;
@group(0) @binding(2) var depth_maps: texture_depth_2d_array;
@group(0) @binding(3) var photos: texture_2d_array<f32>;
// As `lumigraph::Trim::entries` describes.
@group(0) @binding(4) var tiles: texture_2d_array<u32>;
@group(0) @binding(5) var trilinear: sampler;

struct Source {
    photo: Photo,
    // The quaternion from the scene to the camera.
    turn: vec4f,
    centre: vec3f,
    // Takes its exposure to the eye's.
    gain: vec3f,
    layer: u32,
}

// A photo's centre, and its standing: 1, falling to 0 as it is about to leave the table.
fn centre_in(row: u32) -> vec4f {
    return textureLoad(table, vec2u(0u, row), 0);
}

fn source_in(row: u32) -> Source {
    var photo = stage.typical;
    if ANY_LENS {
        let sizes = textureLoad(table, vec2u(6u, row), 0);
        let texels = textureLoad(table, vec2u(8u, row), 0);
        let camera = Camera(
            vec4f(), vec4f(), vec4f(), vec4f(),
            textureLoad(table, vec2u(3u, row), 0),
            textureLoad(table, vec2u(4u, row), 0),
            textureLoad(table, vec2u(5u, row), 0),
            sizes.xy, sizes.z, sizes.w,
        );
        photo = Photo(camera, textureLoad(table, vec2u(7u, row), 0), texels.xy, texels.zw);
    }
    let rest = textureLoad(table, vec2u(2u, row), 0);
    return Source(photo, textureLoad(table, vec2u(1u, row), 0), centre_in(row).xyz, rest.rgb, u32(rest.w));
}

struct Sighting {
    ideal: vec2f,
    depth: f32,
    place: vec2f,
    // 1 well inside the photo, fading to 0 at its edge; and the same for what is kept of it.
    in_photo: f32,
    framed: f32,
    // The entry of its tile, and its position there.
    tile: u32,
    in_tile: vec2f,
}

// The width of the fade at a photo's edge, as a share of its longer side.
const FEATHER = 0.025;
// As in `lumigraph::trim`.
const TILE = 8.0;
// How much the very edge of what is kept counts: little beside another photo, but much beside a hole.
const AT_THE_CUT = 0.1;

fn sight(source: Source, point: vec3f) -> Sighting {
    let camera = source.photo.camera;
    let offset = point - source.centre;
    let local = offset + 2.0 * cross(source.turn.xyz, cross(source.turn.xyz, offset) + source.turn.w * offset);
    let depth = max(local.z, NEAR);
    let ideal = local.xy / depth;
    let r2 = dot(ideal, ideal);
    var bent = brown(camera, ideal, min(r2, camera.reach_squared));
    if ANY_LENS {
        bent = distort(camera, ideal);
    }
    let place = bent * camera.pinhole.xy + camera.pinhole.zw;
    let margin = min(place, 1.0 - place) * camera.size / (FEATHER * max(camera.size.x, camera.size.y));
    let framed = saturate(min(margin.x, margin.y)) * f32(local.z > NEAR && r2 < camera.reach_squared);
    if !TRIMMED {
        return Sighting(ideal, depth, place, framed, framed, 0u, vec2f());
    }
    let position = clamp(place * camera.size - 0.5, vec2f(0.0), camera.size - 1.0) / TILE;
    let tile = textureLoad(tiles, vec2u(position), source.layer, 0).x;
    let corners = vec4f((vec4u(tile) >> vec4u(1u, 2u, 3u, 4u)) & vec4u(1u));
    let in_tile = fract(position);
    let sides = mix(corners.xz, corners.yw, in_tile.x);
    let kept = max(mix(sides.x, sides.y, in_tile.y), AT_THE_CUT) * f32(tile & 1u);
    return Sighting(ideal, depth, place, framed, framed * kept, tile, in_tile);
}

// How far behind the proxy a point begins to be hidden, and is wholly hidden, as a share of its depth.
const HIDDEN = vec2f(0.03, 0.08);

fn in_depth_map(source: Source, sighting: Sighting) -> vec2f {
    return sighting.ideal * source.photo.depth_pinhole.xy + source.photo.depth_pinhole.zw;
}

// 1 in plain sight, fading to 0 behind the proxy.
fn unhidden(source: Source, sighting: Sighting) -> f32 {
    let texel = clamp(in_depth_map(source, sighting), vec2f(0.0), vec2f(textureDimensions(depth_maps)) - 1.0);
    let nearness = textureLoad(depth_maps, vec2u(texel), source.layer, 0);
    return 1.0 - smoothstep(HIDDEN.x, HIDDEN.y, sighting.depth * nearness / NEAR - 1.0);
}

// The same, fading too across the outline of what hides it.
fn softly_unhidden(source: Source, sighting: Sighting) -> f32 {
    let texel = in_depth_map(source, sighting) - 0.5;
    let last = vec2f(textureDimensions(depth_maps)) - 1.0;
    let around = vec4u(clamp(texel.xyxy + vec4f(0.0, 0.0, 1.0, 1.0), vec4f(0.0), last.xyxy));
    let nearness = vec4f(
        textureLoad(depth_maps, around.xw, source.layer, 0), textureLoad(depth_maps, around.zw, source.layer, 0),
        textureLoad(depth_maps, around.zy, source.layer, 0), textureLoad(depth_maps, around.xy, source.layer, 0),
    );
    let hidden = smoothstep(HIDDEN.xxxx, HIDDEN.yyyy, sighting.depth * nearness / NEAR - 1.0);
    let rows = mix(hidden.wx, hidden.zy, fract(texel.x));
    return 1.0 - mix(rows.x, rows.y, fract(texel.y));
}

// A photo's colour at the eye's exposure. `footprint` is the width of the eye's pixel at the point.
fn colour_of(source: Source, sighting: Sighting, footprint: f32) -> vec3f {
    var colour: vec3f;
    if TRIMMED {
        let slot = (vec2u(sighting.tile) >> vec2u(5u, 13u)) & vec2u(0xffu);
        let in_atlas = (vec2f(slot) * (TILE + 1.0) + sighting.in_tile * TILE + 0.5) / vec2f(textureDimensions(photos));
        let in_photo = in_layer(source.photo, sighting.place);
        let is_packed = stage.is_packed == 1u;
        let layer = select(source.layer, sighting.tile >> 21u, is_packed);
        colour = textureSampleLevel(photos, trilinear, select(in_photo, in_atlas, is_packed), layer, 0.0).rgb;
    } else {
        let level = level_for(source.photo, sighting.depth, footprint);
        colour = colour_at(photos, trilinear, source.layer, source.photo, sighting.place, level);
    }
    // Hues a golden angle apart, so that neighbours in the list differ most.
    let hue = saturate(abs(fract(f32(source.layer) * 0.382 + vec3f(0.0, 0.667, 0.333)) * 6.0 - 3.0) - 1.0);
    return mix(colour * source.gain, (0.04 + hue) * (0.15 + 0.7 * colour.g), stage.shows_field);
}

// Rounding leaves angles this large between rays that are really one.
const SAME_RAY = 1e-5;

// The inverse of a photo's penalty (Buehler and others, 2001), before asking whether it sees the point.
fn merit_of(row: u32, point: vec3f, beta: f32) -> f32 {
    let photo = centre_in(row);
    let distances = vec2f(distance(centre_of(stage.eye), point), distance(photo.xyz, point));
    // The chord between the two rays stands for their angle: it is as good where it matters, and exact near 0.
    let angle = distance((photo.xyz - point) / distances.y, (centre_of(stage.eye) - point) / distances.x);
    return photo.w / max(angle + beta * saturate(1.0 - distances.x / distances.y) - SAME_RAY, 1e-15);
}

// A positive float's bits rise with its value, so a merit can share a sortable word with its photo's row.
const ROW_BITS = 0x7ffu;

fn ranked(merit: f32, row: u32) -> u32 {
    return (bitcast<u32>(merit) & ~ROW_BITS) | row;
}

fn merits_in(words: vec4u) -> vec4f {
    return bitcast<vec4f>(words & vec4u(~ROW_BITS));
}
