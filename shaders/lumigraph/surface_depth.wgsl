// The depth of the surface that photos are blended on.
// use lumigraph/layered

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return placed(index);
}
