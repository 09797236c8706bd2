// A wash of colour over some of the proxy's faces, and a fainter one where other faces cover them.
// use common/camera
// use scene/mesh

struct TintSettings {
    eye: Camera,
    colour: vec4f,
}

@group(0) @binding(0) var<uniform> settings: TintSettings;
@group(0) @binding(1) var proxy_depth: texture_depth_2d;

@fragment
fn fragment(surface: Surface) -> @location(0) vec4f {
    let is_covered = textureLoad(proxy_depth, vec2u(surface.pixel.xy), 0) > surface.pixel.z;
    return vec4f(settings.colour.rgb, 1.0) * settings.colour.a * select(1.0, 0.2, is_covered);
}
