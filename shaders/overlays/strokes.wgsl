// Lines, dots and rings of fixed width on the screen: anti-aliased, with a dark rim that shows on any photo.
// use common/camera
// use common/quad

struct StrokeSettings {
    eye: Camera,
    colour: vec4f,
    // In pixels. A stroke whose ends coincide is a dot, or with a `ring` radius a circle.
    half_width: f32,
    ring: f32,
    rim: f32,
    // The opacity of what lies behind the proxy.
    hidden_opacity: f32,
}

@group(0) @binding(0) var<uniform> settings: StrokeSettings;
@group(0) @binding(1) var<storage> positions: array<vec4f>;
@group(0) @binding(2) var<storage> ends: array<vec2u>;
@group(0) @binding(3) var proxy_depth: texture_depth_2d;

struct Stroke {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) ends: vec4f,
}

// Far enough outside any picture to be unseen, and near enough to keep pixel coordinates exact.
const GUARD = 8.0;

// The start of a segment, moved along it until `inside` is no longer negative.
fn trimmed(start: vec3f, end: vec3f, inside: vec2f) -> vec3f {
    return select(start, mix(start, end, inside.x / (inside.x - inside.y)), inside.x < 0.0 && inside.y > 0.0);
}

fn in_view(start: vec3f, end: vec3f) -> vec3f {
    var point = trimmed(start, end, vec2f(start.z, end.z) - 2.0 * NEAR);
    let side = sign(point.xy);
    point = trimmed(point, end, GUARD * vec2f(point.z, end.z) - side.x * vec2f(point.x, end.x));
    return trimmed(point, end, GUARD * vec2f(point.z, end.z) - side.y * vec2f(point.y, end.y));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Stroke {
    let eye = settings.eye;
    let pair = ends[index / 6u];
    let whole_start = seen_from(eye, positions[pair.x].xyz);
    let whole_end = seen_from(eye, positions[pair.y].xyz);
    let start = in_view(whole_start, whole_end);
    let end = in_view(whole_end, whole_start);
    if min(start.z, end.z) < NEAR {
        return Stroke(vec4f(0.0, 0.0, -1.0, 1.0), vec4f());
    }
    let a = place_of(eye, start.xy / start.z) * eye.size;
    let b = place_of(eye, end.xy / end.z) * eye.size;
    let along = select(normalize(b - a), vec2f(1.0, 0.0), distance(a, b) < 1e-3);
    let corner = quad_corner(index);
    let outward = along * (2.0 * corner.x - 1.0) + vec2f(-along.y, along.x) * (2.0 * corner.y - 1.0);
    let pixel = mix(a, b, corner.x) + outward * (settings.ring + settings.half_width + settings.rim + 0.5);
    return Stroke(vec4f(pixel / eye.size * 2.0 - 1.0, NEAR / mix(start.z, end.z, corner.x), 1.0), vec4f(a, b));
}

@fragment
fn fragment(stroke: Stroke) -> @location(0) vec4f {
    let span = stroke.ends.zw - stroke.ends.xy;
    let offset = stroke.pixel.xy - stroke.ends.xy;
    let from_axis = length(offset - span * saturate(dot(offset, span) / max(dot(span, span), 1e-6)));
    let outside = abs(from_axis - settings.ring) - settings.half_width;
    let core = saturate(0.5 - outside);
    let rim = 0.85 * saturate(0.5 - outside + settings.rim);

    let behind = textureLoad(proxy_depth, vec2u(stroke.pixel.xy), 0) / stroke.pixel.z - 1.0;
    let opacity = settings.colour.a * mix(1.0, settings.hidden_opacity, smoothstep(0.015, 0.04, behind));
    return vec4f(settings.colour.rgb * core, max(core, rim)) * opacity;
}
