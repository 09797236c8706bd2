
// A blend is four photos, each one word: its weight in the high half and its layer in the low half. Sorting the
// words therefore sorts by weight.
fn pack_blend(layers: vec4u, weights: vec4f) -> vec4u {
    return (vec4u(saturate(weights) * 65535.0 + 0.5) << vec4u(16u)) | layers;
}

fn layers_of(blend: vec4u) -> vec4u {
    return blend & vec4u(0xffffu);
}

fn weights_of(blend: vec4u) -> vec4f {
    return vec4f(blend >> vec4u(16u)) / 65535.0;
}

// The five largest words seen so far, in falling order.
struct Leaders {
    four: vec4u,
    fifth: u32,
}

fn admit(leaders: Leaders, word: u32) -> Leaders {
    let above = vec4u(0xffffffffu, leaders.four.xyz);
    return Leaders(max(leaders.four, min(above, vec4u(word))), max(leaders.fifth, min(leaders.four.w, word)));
}
