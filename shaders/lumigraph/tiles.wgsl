// The layout of the images through which photos are chosen for each tile of the picture.

/// The side of a tile, in pixels.
const TILE: u32 = 16u;
/// Each tile is probed at its top-left corner, its middle, and its nearest and its farthest pixel. The probes of one
/// kind are a block of the image, with one more row and column than there are tiles.
const PROBE_KINDS: u32 = 4u;
/// A probe's words take so many texels, side by side.
const PROBE_TEXELS: u32 = 3u;
/// A tile's list is a square of texels with this side.
const LIST_SIDE: u32 = 8u;
const LIST_LENGTH = LIST_SIDE * LIST_SIDE;

const CORNER = 0u;
const MIDDLE = 1u;
const NEAREST = 2u;
const FARTHEST = 3u;
// Ends a list, and fills a probe's unused places.
const NO_ROW = 0xffffu;

fn tile_count(picture_size: vec2f) -> vec2u {
    return (vec2u(picture_size) + TILE - 1u) / TILE;
}

fn probe_texel(tiles: vec2u, tile: vec2u, kind: u32, texel: u32) -> vec2u {
    return vec2u(tile.x * PROBE_TEXELS + texel, kind * (tiles.y + 1u) + tile.y);
}

fn list_texel(tile: vec2u, index: u32) -> vec2u {
    return tile * LIST_SIDE + vec2u(index % LIST_SIDE, index / LIST_SIDE);
}
