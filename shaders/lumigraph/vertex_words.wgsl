// A vertex's blend is four photos, each one word: its weight in the high half and its row in the low half. Sorting the
// words therefore sorts by weight.

fn pack_blend(rows: vec4u, weights: vec4f) -> vec4u {
    return (vec4u(vec4i(saturate(weights) * 65535.0 + 0.5)) << vec4u(16u)) | rows;
}

fn rows_of(blend: vec4u) -> vec4u {
    return blend & vec4u(0xffffu);
}

fn weights_of(blend: vec4u) -> vec4f {
    return vec4f(vec4i(blend >> vec4u(16u))) / 65535.0;
}
