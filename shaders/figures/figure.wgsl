// One sample of the figures: one place in the pixel, one point of each light, and one direction of the sky.
// use figures/cutting

struct Caster {
    // From the scene to its map's clip space. The third is along the light.
    rows: array<vec4f, 3>,
    // The light that it is for, or for the sky none.
    light: u32,
    object: i32,
    // How much it darkens its own object, and all else.
    shares: vec2f,
}

struct Lighting {
    // The ways to the four lights, one in each row.
    from_scene: mat3x4f,
    colours: mat4x3f,
    up: vec3f,
    // The ground's height.
    level: f32,
    middle: vec3f,
    radius: f32,
    sky: vec3f,
    caster_count: u32,
    bounce: vec3f,
    mask: u32,
    // The first is for the sky.
    casters: array<Caster, 64>,
}

struct Look {
    normal: vec3f,
    texture: f32,
    colour: vec3f,
    kind: f32,
    place: vec2f,
    // The object, if it is a figure, or else -1.
    object: f32,
}

/// The `kind` of the ground in a project with no photos.
const GROUND: f32 = 1.0;
/// A surface that photos have coloured already, and that only takes shadows.
const CATCHER: f32 = 2.0;
/// The `mask` that shows the figures' own pixels.
const OBJECT_MASK: u32 = 1u;
/// The one that shows their shadows on all else.
const SHADOW_MASK: u32 = 2u;
// How far a surface darkens its surroundings, as a share of the figures' radius.
const OCCLUSION = 0.25;

@group(0) @binding(0) var<uniform> lighting: Lighting;
@group(0) @binding(1) var<storage> positions: array<vec4f>;
@group(0) @binding(2) var<storage> looks: array<Look>;
@group(0) @binding(3) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(4) var paint_textures: texture_2d_array<f32>;
@group(0) @binding(5) var bilinear: sampler;

struct Surface {
    @builtin(position) pixel: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
    @location(2) place: vec2f,
    @location(3) @interpolate(flat) colour: vec3f,
    @location(4) @interpolate(flat) texture_kind_and_object: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Surface {
    let point = positions[index].xyz;
    let look = looks[index];
    let pixel = clip_position(cuts.eye, seen_from(cuts.eye, point));
    return Surface(pixel, point, look.normal, look.place, look.colour, vec3f(look.texture, look.kind, look.object));
}

// How far toward its light a map has something before a point, or 0.
fn gap(layer: u32, point: vec3f, normal: vec3f) -> f32 {
    let rows = lighting.casters[layer].rows;
    let size = f32(textureDimensions(shadow_maps).x);
    let scale = length(rows[0].xyz);
    let lifted = vec4f(point + normal * 3.0 / (size * scale), 1.0);
    let place = vec2f(dot(rows[0], lifted), dot(rows[1], lifted));
    let texel = vec2u(clamp((place * 0.5 + 0.5) * size, vec2f(0.0), vec2f(size - 1.0)));
    let nearest = textureLoad(shadow_maps, texel, layer, 0);
    return max(nearest - dot(rows[2], lifted), 0.0) * 2.0 / scale * f32(nearest > 0.0 && all(abs(place) < vec2f(1.0)));
}

// How much of each light a map lets through.
fn light_left(layer: u32, point: vec3f, normal: vec3f, object: i32) -> vec4f {
    let caster = lighting.casters[layer];
    let share = select(caster.shares.y, caster.shares.x, caster.object == object)
        * f32(gap(layer, point, normal) > 0.0);
    return 1.0 - share * vec4f(vec4u(caster.light) == vec4u(0u, 1u, 2u, 3u));
}

fn occlusion(gap: f32) -> f32 {
    let share = saturate(1.0 - gap / (OCCLUSION * lighting.radius));
    return share * share;
}

@fragment
fn fragment(surface: Surface) -> @location(0) vec4f {
    if is_left_out(opacity_at(surface.point, surface.pixel.xy, 0.0), surface.pixel.xy) {
        discard;
    }
    let kind = surface.texture_kind_and_object.y;
    let object = i32(surface.texture_kind_and_object.z);
    let normal = surface.normal * inverseSqrt(dot(surface.normal, surface.normal) + 1e-12);

    // Lavapipe reads a table at a fixed index many times faster, and most scenes have no more than these.
    var lit = light_left(1u, surface.point, normal, object) * light_left(2u, surface.point, normal, object);
    for (var layer = 3u; layer < lighting.caster_count; layer++) {
        lit *= light_left(layer, surface.point, normal, object);
    }
    if lighting.mask != 0u {
        let shadow = (1.0 - min(min(lit.x, lit.y), min(lit.z, lit.w))) * f32(object < 0);
        return vec4f(vec3f(select(shadow, f32(object >= 0), lighting.mask == OBJECT_MASK)), 1.0);
    }

    // Only the upper half of the sky is sampled, so the ground's share is worked out.
    let upward = dot(normal, lighting.up);
    let overhead = gap(0u, surface.point, normal);
    let hidden = 2.0 * saturate(dot(normal, normalize(lighting.casters[0].rows[2].xyz)))
        * occlusion(overhead) * f32(overhead > 0.0)
        + 0.2 * (1.0 - upward) * occlusion(2.0 * max(dot(surface.point, lighting.up) - lighting.level, 0.0));
    let ambient = mix(lighting.bounce, lighting.sky, 0.5 + 0.5 * upward);
    let facing = saturate(lighting.from_scene * normal);
    let light = ambient * (1.0 - 0.9 * hidden) + lighting.colours * (facing * lit) * (1.0 - 0.5 * hidden);
    if kind == CATCHER {
        return vec4f(0.0, 0.0, 0.0, 1.0 - light.g / (ambient + lighting.colours * facing).g);
    }
    let layer = u32(surface.texture_kind_and_object.x);
    let texel = textureSampleLevel(paint_textures, bilinear, fract(surface.place), layer, 0.0).rgb;
    // The ground fades into the backdrop, which leaves a pool of light around the figures.
    let away = distance(surface.point, lighting.middle) / lighting.radius;
    let presence = select(1.0, exp(-0.07 * away * away), kind == GROUND);
    return vec4f(surface.colour * texel * light, 1.0) * presence;
}
