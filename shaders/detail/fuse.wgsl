// The eye's surface, from the photos' warped depths. Where they have none, it is the proxy or empty space.
// use common/camera
// use common/full_screen
// use detail/warping

// From the eye's pixel and inverse depth to a depth map's texel, as the rows of a `Warp`.
struct WayBack {
    row_x: vec4f,
    row_y: vec4f,
    row_z: vec4f,
    // Takes a texel's value to an inverse depth.
    scale: f32,
    layer: u32,
}

struct Fusion {
    ways_back: array<WayBack, WARPED>,
    // For each layer of `warped_depths`.
    low_weights: vec4f,
    high_weights: vec4f,
    // 1 if the proxy fills the holes, and 0 if they are empty space.
    fills_holes: f32,
}

@group(0) @binding(0) var<uniform> fusion: Fusion;
@group(0) @binding(1) var warped_depths: texture_2d_array<u32>;
@group(0) @binding(2) var surface_depth: texture_2d<f32>;
@group(0) @binding(3) var depth_maps: texture_2d_array<f32>;

fn warped_at(pixel: vec2i, slot: u32) -> f32 {
    return bitcast<f32>(textureLoad(warped_depths, pixel, slot, 0).x);
}

fn closed_at(pixel: vec2i, slot: u32) -> f32 {
    let before = max(pixel - 1, vec2i());
    let after = min(pixel + 1, vec2i(textureDimensions(warped_depths)) - 1);
    let sides = vec4f(
        warped_at(vec2i(before.x, pixel.y), slot),
        warped_at(vec2i(after.x, pixel.y), slot),
        warped_at(vec2i(pixel.x, before.y), slot),
        warped_at(vec2i(pixel.x, after.y), slot),
    );
    return without_cracks(warped_at(pixel, slot), sides);
}

// The nearest four photos have most of the weight, so the cracks of the others are not worth closing.
fn warped_depths_at(pixel: vec2i) -> Eight {
    return Eight(
        vec4f(closed_at(pixel, 0u), closed_at(pixel, 1u), closed_at(pixel, 2u), closed_at(pixel, 3u)),
        vec4f(warped_at(pixel, 4u), warped_at(pixel, 5u), warped_at(pixel, 6u), warped_at(pixel, 7u)),
    );
}

// 1 if a photo sees something behind a point, which is therefore not there.
fn sees_past(point: vec4f, slot: u32) -> f32 {
    let way = fusion.ways_back[slot];
    let z = max(dot(way.row_z, point), 1e-6);
    let texel = vec2f(dot(way.row_x, point), dot(way.row_y, point)) / z;
    let inside = clamp(texel, vec2f(), vec2f(textureDimensions(depth_maps)) - 0.5);
    let seen = abs(textureLoad(depth_maps, vec2i(inside), way.layer, 0).x) * way.scale;
    // An object in empty space is wholly in each photo, so what lies outside one is the proxy's background.
    return select(1.0 - fusion.fills_holes, f32(is_before(point.w / z, seen)), all(texel == inside));
}

fn four_see_past(point: vec4f, slot: u32) -> vec4f {
    return vec4f(
        sees_past(point, slot),
        sees_past(point, slot + 1u),
        sees_past(point, slot + 2u),
        sees_past(point, slot + 3u),
    );
}

// Two depths as a depth buffer holds them, and the second one's share.
@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let weights = Eight(fusion.low_weights, fusion.high_weights);
    let layers = fused(warped_depths_at(pixel), weights);

    let stored = textureLoad(surface_depth, pixel, 0).x;
    let proxy = vec4f(position.xy, 1.0, stored / NEAR);
    var doubt = 1.0;
    var is_asked = hides_layers(proxy.w, layers);
    // Few pixels ask. Lavapipe would run an `if` for all the others too, but it skips a loop.
    while is_asked {
        doubt = total(Eight(four_see_past(proxy, 0u), four_see_past(proxy, 4u)), weights);
        is_asked = false;
        if doubt >= 0.0 {
            break;
        }
    }
    let surface = with_proxy(layers, proxy.w, doubt);
    let hole = vec4f(stored * fusion.fills_holes, 0.0, 0.0, 0.0);
    return select(hole, vec4f(NEAR * surface.xy, surface.z, 0.0), surface.x > 0.0);
}
