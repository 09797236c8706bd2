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
    // Never read, for the same reason as a `Camera`'s. Without it, lavapipe also loses a gigabyte to each still.
    unread: vec4f,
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
    // How far a surface darkens what photos colour, as a share of the figures' radius.
    contact: f32,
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

// What a mirror means for the surface that is drawn.
struct Mirroring {
    // From the scene to the image in the mirror.
    rows: array<vec4f, 3>,
    // Its product with a point is the point's height over the mirror.
    plane: vec4f,
    // Where a true image is seen from.
    viewer: vec3f,
    role: u32,
    reflectance: f32,
    // How far from the plane a surface may be, and still be the mirror.
    tolerance: f32,
}

/// The `role` of a surface that shows the reflection.
const MIRROR: u32 = 1u;
/// That of one whose true image is drawn.
const TRUE_IMAGE: u32 = 2u;
/// And that of one whose copycat image is.
const COPYCAT_IMAGE: u32 = 3u;
/// The `kind` of the ground in a project with no photos.
const GROUND: f32 = 1.0;
/// A surface that photos have coloured already, and that only takes shadows.
const CATCHER: f32 = 2.0;
/// The far side of a bent solid. A steep bend could bring it before the near side, so only a mirror shows it.
const FAR_SIDE: f32 = 3.0;
/// The `mask` that shows the figures' own pixels.
const OBJECT_MASK: u32 = 1u;
/// The one that shows their shadows on all else.
const SHADOW_MASK: u32 = 2u;
/// The one that shows their images in the mirror.
const REFLECTION_MASK: u32 = 3u;
/// How far a surface darkens its surroundings, as a share of the figures' radius.
const OCCLUSION: f32 = 0.25;

@group(0) @binding(0) var<uniform> lighting: Lighting;
@group(0) @binding(1) var<storage> positions: array<vec4f>;
@group(0) @binding(2) var<storage> looks: array<Look>;
@group(0) @binding(3) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(4) var paint_textures: texture_2d_array<f32>;
@group(0) @binding(5) var bilinear: sampler;
@group(0) @binding(6) var<uniform> mirroring: Mirroring;
@group(0) @binding(7) var reflection: texture_2d<f32>;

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
    let whole = vec4f(point, 1.0);
    let image = vec3f(dot(mirroring.rows[0], whole), dot(mirroring.rows[1], whole), dot(mirroring.rows[2], whole));
    let pixel = clip_position(cuts.eye, seen_from(cuts.eye, select(point, image, mirroring.role >= TRUE_IMAGE)));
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

fn occlusion(gap: f32, reach: f32) -> f32 {
    let share = saturate(1.0 - gap / (reach * lighting.radius));
    return share * share;
}

// The pixel at which the eye sees a surface itself. An image is cut just as that is.
fn own_pixel(surface: Surface) -> vec2f {
    if mirroring.role != COPYCAT_IMAGE {
        return surface.pixel.xy;
    }
    let clip = clip_position(cuts.eye, seen_from(cuts.eye, surface.point));
    return (clip.xy / clip.w * 0.5 + 0.5) * vec2f(textureDimensions(covers));
}

@fragment
fn fragment(surface: Surface) -> @location(0) vec4f {
    let height = dot(mirroring.plane, vec4f(surface.point, 1.0));
    let is_unseen = select(surface.texture_kind_and_object.y == FAR_SIDE, height < 0.0, mirroring.role == TRUE_IMAGE);
    if is_unseen || is_left_out(opacity_at(surface.point, own_pixel(surface), 0.0), surface.pixel.xy) {
        discard;
    }
    var image = vec4f();
    if mirroring.role == MIRROR && abs(height) < mirroring.tolerance {
        image = textureLoad(reflection, vec2u(surface.pixel.xy), 0);
    }
    if lighting.mask == REFLECTION_MASK && mirroring.role < TRUE_IMAGE {
        return vec4f(image.rgb, 1.0);
    }
    image *= mirroring.reflectance;
    // The ground fades into the backdrop, which leaves a pool of light around the figures.
    let away = distance(surface.point, lighting.middle) / lighting.radius;
    let is_ground = surface.texture_kind_and_object.y == GROUND && lighting.mask == 0u;
    return image + shaded(surface) * select(1.0, exp(-0.07 * away * away), is_ground) * (1.0 - image.a);
}

// A surface's light or, where photos colour it, what is to be laid over them.
fn shaded(surface: Surface) -> vec4f {
    let kind = surface.texture_kind_and_object.y;
    let object = i32(surface.texture_kind_and_object.z);
    // Normals face the eye, but a true image shows the other side.
    let is_turned = mirroring.role == TRUE_IMAGE && dot(surface.normal, mirroring.viewer - surface.point) < 0.0;
    let normal = surface.normal * select(1.0, -1.0, is_turned)
        * inverseSqrt(dot(surface.normal, surface.normal) + 1e-12);

    // Lavapipe reads a table at a fixed index many times faster, and most scenes have no more than these.
    var lit = light_left(1u, surface.point, normal, object) * light_left(2u, surface.point, normal, object);
    for (var layer = 3u; layer < lighting.caster_count; layer++) {
        lit *= light_left(layer, surface.point, normal, object);
    }
    if lighting.mask != 0u {
        let shadow = (1.0 - min(min(lit.x, lit.y), min(lit.z, lit.w))) * f32(object < 0);
        return vec4f(vec3f(select(shadow, f32(object >= 0), lighting.mask != SHADOW_MASK)), 1.0);
    }

    // Only the upper half of the sky is sampled, so the ground's share is worked out.
    let upward = dot(normal, lighting.up);
    let overhead = gap(0u, surface.point, normal);
    let hidden = 2.0 * saturate(dot(normal, normalize(lighting.casters[0].rows[2].xyz)))
        * occlusion(overhead, select(OCCLUSION, lighting.contact, kind == CATCHER)) * f32(overhead > 0.0)
        + 0.2 * (1.0 - upward) * occlusion(2.0 * max(dot(surface.point, lighting.up) - lighting.level, 0.0), OCCLUSION);
    let ambient = mix(lighting.bounce, lighting.sky, 0.5 + 0.5 * upward);
    let facing = saturate(lighting.from_scene * normal);
    let light = ambient * (1.0 - 0.9 * hidden) + lighting.colours * (facing * lit) * (1.0 - 0.5 * hidden);
    if kind == CATCHER {
        return vec4f(0.0, 0.0, 0.0, 1.0 - light.g / (ambient + lighting.colours * facing + 1e-6).g);
    }
    let layer = u32(surface.texture_kind_and_object.x);
    let texel = textureSampleLevel(paint_textures, bilinear, fract(surface.place), layer, 0.0).rgb;
    return vec4f(surface.colour * texel * light, 1.0);
}
