// The corner of the unit square for each of a quad's six vertices.
fn quad_corner(vertex_index: u32) -> vec2f {
    let corner = vertex_index % 6u;
    return vec2f(f32((0x32u >> corner) & 1u), f32((0x2cu >> corner) & 1u));
}
