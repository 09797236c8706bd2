// An eye's own photo: each pixel's ray is looked up in it, which undistorts and rectifies in one resampling.
// use common/camera
// use common/photo
// use common/full_screen

@group(0) @binding(0) var<uniform> settings: OnePhoto;
@group(0) @binding(1) var photos: texture_2d_array<f32>;
@group(0) @binding(2) var trilinear: sampler;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let p = normalized_at(settings.eye, pixel.xy);
    let shift = dot(settings.row_shift, vec4f(1.0, p, p.x * p.x)) + dot(settings.more_row_shift, p * p.y);
    let ray = turned_into(settings.photo.camera, ray_through(settings.eye, p + vec2f(0.0, shift)));
    let place = place_of(settings.photo.camera, ray.xy / ray.z);
    // A loupe, or a shift of convergence, can look past the photo's edge.
    let is_inside = all(abs(place - 0.5) < vec2f(0.51));
    let level = max(level_for(settings.photo, 1.0, footprint_of(settings.eye, 1.0)), settings.finest_level);
    let texel = textureSampleLevel(photos, trilinear, in_layer(settings.photo, place), settings.layer, level);
    let colour = mix(texel.rgb, vec3f(texel.a * texel.a), settings.shows_coverage);
    return vec4f(colour * f32(is_inside), 1.0);
}
