// Following edits, step 2: a margin around them, since a thing's detail reaches past the proxy's outline of it.
// use common/full_screen

@group(0) @binding(0) var edited_blocks: texture_2d<f32>;

// In blocks.
const MARGIN = 3;

@fragment
fn fragment(@builtin(position) block: vec4f) -> @location(0) vec4f {
    let last = vec2i(textureDimensions(edited_blocks)) - 1;
    let side = 2 * MARGIN + 1;
    var edited = 0.0;
    for (var index = 0; index < side * side; index++) {
        let other = vec2i(block.xy) + vec2i(index % side, index / side) - MARGIN;
        edited = max(edited, textureLoad(edited_blocks, clamp(other, vec2i(), last), 0).x);
    }
    return vec4f(edited);
}
