// Where the photographed proxy's nearest surface is cut away, the picture of what is behind it.
// use figures/cutting

@group(0) @binding(0) var<storage> positions: array<vec4f>;
@group(0) @binding(1) var picture: texture_2d<f32>;

struct Surface {
    @builtin(position) pixel: vec4f,
    @location(0) point: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Surface {
    let point = positions[index].xyz;
    return Surface(clip_position(cuts.eye, seen_from(cuts.eye, point)), point);
}

@fragment
fn fragment(surface: Surface) -> @location(0) vec4f {
    let opacity = opacity_at(surface.point, surface.pixel.xy, 1.0 / (cuts.eye.pinhole.x * cuts.eye.size.x));
    return vec4f(textureLoad(picture, vec2u(surface.pixel.xy), 0).rgb, 1.0) * (1.0 - opacity);
}
