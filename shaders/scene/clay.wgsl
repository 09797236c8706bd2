// The proxy in flat-shaded clay, lit from above the viewer's left shoulder.
// use common/camera
// use scene/mesh

struct ClaySettings {
    eye: Camera,
}

@group(0) @binding(0) var<uniform> settings: ClaySettings;

@fragment
fn fragment(surface: Surface) -> @location(0) vec4f {
    let normal = turned_into(settings.eye, normalize(cross(dpdy(surface.point), dpdx(surface.point))));
    let key = vec3f(0.62, 0.55, 0.46) * saturate(dot(normal, normalize(vec3f(-0.45, -0.65, -0.6))));
    let sky = vec3f(0.10, 0.12, 0.16) * (0.65 - 0.35 * normal.y);
    return vec4f(key + sky, 1.0);
}
