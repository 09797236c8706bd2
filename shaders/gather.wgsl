// Lumigraph, step 3: each pixel follows its own ray through the eye's lens to the depth in the field, and blends
// what the photos saw there. No picture is resampled twice, whatever the lenses.
// use blend
// use camera
// use photo
// use screen
// use visibility

struct Settings {
    eye: Camera,
    // The field's pinhole, as `Camera.pinhole` but in texels.
    field_pinhole: vec4f,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var field_blends: texture_2d<u32>;
@group(0) @binding(2) var field_depths: texture_2d<f32>;
@group(0) @binding(3) var table: texture_2d<f32>;
@group(0) @binding(4) var depth_maps: texture_depth_2d_array;
@group(0) @binding(5) var photos: texture_2d_array<f32>;
@group(0) @binding(6) var bilinear: sampler;

// Where no photo sees a point, one that is hidden from it or just misses it is still better than a hole.
const IF_HIDDEN = 1e-3;
const IF_UNFRAMED = 1e-5;
// Keeps the sum of weights above 0 where five photos tie.
const TIE_BREAK = 1e-9;

// A weighted colour, and its weight.
fn contribution(layer: u32, weight: f32, point: vec3f) -> vec4f {
    let photo = photo_in(table, layer);
    let sighting = sight(depth_maps, layer, photo, point);
    let trust = max(sighting.framed, IF_UNFRAMED) * max(sighting.unhidden, IF_HIDDEN);
    return vec4f(colour_at(photos, bilinear, layer, photo, sighting.place), 1.0) * (weight * trust);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let ideal = ideal_at(settings.eye, pixel.xy);
    let last = vec2f(textureDimensions(field_depths)) - 1.0;
    let texel = vec2u(clamp(ideal * settings.field_pinhole.xy + settings.field_pinhole.zw, vec2f(0.0), last));
    let point = centre_of(settings.eye) + ray_through(settings.eye, ideal) * textureLoad(field_depths, texel, 0).x;
    let blend = textureLoad(field_blends, texel, 0);

    var layers = layers_of(blend);
    var weights = weights_of(blend) + vec4f(TIE_BREAK, 0.0, 0.0, 0.0);
    var sum = vec4f();
    // The weights are in falling order, so the first 0 ends the list.
    while weights.x > 0.0 {
        sum += contribution(layers.x, weights.x, point);
        layers = layers.yzwx;
        weights = vec4f(weights.yzw, 0.0);
    }
    return sum / sum.a;
}
