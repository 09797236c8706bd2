// Blending at vertices, step 2: the field. Weights are interpolated across each face, and each pixel keeps its
// four heaviest photos and its depth.
// use blend
// use layered

@group(0) @binding(3) var<storage> corners: array<u32>;
@group(0) @binding(4) var<storage> blends: array<vec4u>;

// A face has twelve slots, four for each corner's photos. A photo's weight is carried by its first slot.
struct Slots {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) layers_a: vec4u,
    @location(1) @interpolate(flat) layers_b: vec4u,
    @location(2) @interpolate(flat) layers_c: vec4u,
    @location(3) weights_a: vec4f,
    @location(4) weights_b: vec4f,
    @location(5) weights_c: vec4f,
}

// For each of four layers, the sum of the `values` that `keys` hold for it.
fn look_up(layers: vec4u, keys: vec4u, values: vec4f) -> vec4f {
    return vec4f(layers == keys.xxxx) * values.x + vec4f(layers == keys.yyyy) * values.y
        + vec4f(layers == keys.zzzz) * values.z + vec4f(layers == keys.wwww) * values.w;
}

// 1 for each slot of `blend` that is in use, and whose photo is not in use in `earlier`.
fn new_in(blend: vec4u, earlier: vec4u) -> vec4f {
    return sign(weights_of(blend)) * (1.0 - sign(look_up(layers_of(blend), layers_of(earlier), weights_of(earlier))));
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Slots {
    let first = corner - corner % 3u;
    let a = blends[corners[first]];
    let b = blends[corners[first + 1u]];
    let c = blends[corners[first + 2u]];
    let own = select(select(c, b, corner == first + 1u), a, corner == first);
    let layers = layers_of(own);
    let weights = weights_of(own);
    return Slots(
        placed(corners[corner]),
        layers_of(a), layers_of(b), layers_of(c),
        look_up(layers_of(a), layers, weights) * new_in(a, vec4u()),
        look_up(layers_of(b), layers, weights) * new_in(b, a),
        look_up(layers_of(c), layers, weights) * new_in(c, a) * new_in(c, b),
    );
}

fn admit_all(leaders: Leaders, words: vec4u) -> Leaders {
    return admit(admit(admit(admit(leaders, words.x), words.y), words.z), words.w);
}

struct Field {
    @location(0) blend: vec4u,
    @location(1) depth: f32,
}

@fragment
fn fragment(slots: Slots) -> Field {
    var leaders = admit_all(Leaders(), pack_blend(slots.layers_a, slots.weights_a));
    leaders = admit_all(leaders, pack_blend(slots.layers_b, slots.weights_b));
    leaders = admit_all(leaders, pack_blend(slots.layers_c, slots.weights_c));
    // Taking off the fifth weight lets a photo leave the four without a seam.
    return Field(leaders.four - (leaders.fifth & 0xffff0000u), 1.0 / slots.pixel.w);
}
