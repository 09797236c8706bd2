// The proxy with one photo projected onto it: the yardstick for speed.
// use common/camera
// use common/photo
// use scene/mesh

@group(0) @binding(0) var<uniform> settings: OnePhoto;
@group(0) @binding(1) var photos: texture_2d_array<f32>;
@group(0) @binding(2) var trilinear: sampler;

@fragment
fn fragment(surface: Surface) -> @location(0) vec4f {
    let camera = settings.photo.camera;
    let local = seen_from(camera, surface.point);
    let place = local.xy / local.z * camera.pinhole.xy + camera.pinhole.zw;
    let level = level_for(settings.photo, local.z, footprint_of(settings.eye, 1.0 / surface.pixel.w));
    return textureSampleLevel(photos, trilinear, in_layer(settings.photo, place), settings.layer, level);
}
