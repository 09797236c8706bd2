
// Mirrors `render::uniforms::PhotoData`.
struct Photo {
    camera: Camera,
    // The pinhole of its depth map, as `Camera.pinhole` but in texels.
    depth_pinhole: vec4f,
    // The share of a layer that the photo fills, from the top left, and half a texel of it.
    extent: vec2f,
    half_texel: vec2f,
}

// The settings of a pass that draws a single photo.
struct OnePhoto {
    eye: Camera,
    photo: Photo,
    // How much lower to look in the photo: the coefficients of 1, x, y, x², then xy and y².
    row_shift: vec4f,
    more_row_shift: vec2f,
    layer: u32,
}

// Outside the photo, the colour of its nearest edge.
fn colour_at(photos: texture_2d_array<f32>, bilinear: sampler, layer: u32, photo: Photo, place: vec2f) -> vec3f {
    let texel = clamp(place * photo.extent, photo.half_texel, photo.extent - photo.half_texel);
    return textureSampleLevel(photos, bilinear, texel, layer, 0.0).rgb;
}
