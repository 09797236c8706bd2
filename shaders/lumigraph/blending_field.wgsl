// Blending at vertices, step 2: the blending field. Weights are interpolated across each face, and each pixel keeps its
// four heaviest photos.
// use lumigraph/vertex_words
// use lumigraph/weighting
// use lumigraph/layered

@group(0) @binding(0) var<storage> corners: array<u32>;
@group(0) @binding(1) var<storage> blends: array<vec4u>;

// A face has twelve slots, four for each corner's photos. A photo's weight is carried by its first slot.
struct Slots {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) rows_a: vec4u,
    @location(1) @interpolate(flat) rows_b: vec4u,
    @location(2) @interpolate(flat) rows_c: vec4u,
    @location(3) weights_a: vec4f,
    @location(4) weights_b: vec4f,
    @location(5) weights_c: vec4f,
}

// For each of four rows, the sum of the `values` that `keys` hold for it.
fn look_up(rows: vec4u, keys: vec4u, values: vec4f) -> vec4f {
    return vec4f(rows == keys.xxxx) * values.x + vec4f(rows == keys.yyyy) * values.y
        + vec4f(rows == keys.zzzz) * values.z + vec4f(rows == keys.wwww) * values.w;
}

// 1 for each slot of `blend` that is in use, and whose photo is not in use in `earlier`.
fn new_in(blend: vec4u, earlier: vec4u) -> vec4f {
    return sign(weights_of(blend)) * (1.0 - sign(look_up(rows_of(blend), rows_of(earlier), weights_of(earlier))));
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Slots {
    let first = corner - corner % 3u;
    let a = blends[corners[first]];
    let b = blends[corners[first + 1u]];
    let c = blends[corners[first + 2u]];
    let own = select(select(c, b, corner == first + 1u), a, corner == first);
    let rows = rows_of(own);
    let weights = weights_of(own);
    return Slots(
        placed(corners[corner]),
        rows_of(a), rows_of(b), rows_of(c),
        look_up(rows_of(a), rows, weights) * new_in(a, vec4u()),
        look_up(rows_of(b), rows, weights) * new_in(b, a),
        look_up(rows_of(c), rows, weights) * new_in(c, a) * new_in(c, b),
    );
}

fn insert_all(top: TopFive, words: vec4u) -> TopFive {
    return insert_five(insert_five(insert_five(insert_five(top, words.x), words.y), words.z), words.w);
}

@fragment
fn fragment(slots: Slots) -> @location(0) vec4u {
    var top = insert_all(TopFive(), pack_blend(slots.rows_a, slots.weights_a));
    top = insert_all(top, pack_blend(slots.rows_b, slots.weights_b));
    top = insert_all(top, pack_blend(slots.rows_c, slots.weights_c));
    // Taking off the fifth weight lets a photo leave the four without a seam.
    return top.four - (top.fifth & 0xffff0000u);
}
