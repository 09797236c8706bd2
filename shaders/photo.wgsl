// An eye's own photo: each pixel's ray is looked up in it, which undistorts and rectifies in one resampling.
// use camera
// use photo
// use screen

struct Settings {
    eye: Camera,
    photo: Photo,
    layer: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var photos: texture_2d_array<f32>;
@group(0) @binding(2) var bilinear: sampler;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let ray = turned_into(settings.photo.camera, ray_through(settings.eye, ideal_at(settings.eye, pixel.xy)));
    let place = place_of(settings.photo.camera, ray.xy / ray.z);
    return vec4f(colour_at(photos, bilinear, settings.layer, settings.photo, place), 1.0);
}
