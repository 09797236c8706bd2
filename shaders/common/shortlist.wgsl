// A shortlist has a bit for each row of the table, and serves a square block of pixels. It takes a few texels, one
// below another.
// use stage

// As in `render::lumigraph::at_pixels`.
const BLOCK = 16u;
const ROWS_PER_TEXEL = 128u;

fn in_shortlists(block: vec2u, row: u32) -> vec2u {
    return vec2u(block.x, block.y * (stage.photo_count / ROWS_PER_TEXEL + 1u) + row / ROWS_PER_TEXEL);
}

// 1 for the word of a texel that has a row's bit.
fn word_of(row: u32) -> vec4u {
    return vec4u(vec4u(0u, 1u, 2u, 3u) == vec4u(row / 32u % 4u));
}
