
// Mirrors `render::uniforms::PhotoData`.
struct Photo {
    camera: Camera,
    // The pinhole of its depth map, as `Camera.pinhole` but in texels.
    depth_pinhole: vec4f,
    // The share of a layer that the photo fills, from the top left, and half a texel of it.
    extent: vec2f,
    half_texel: vec2f,
}

// Outside the photo, the colour of its nearest edge.
fn colour_at(photos: texture_2d_array<f32>, bilinear: sampler, layer: u32, photo: Photo, place: vec2f) -> vec3f {
    let texel = clamp(place * photo.extent, photo.half_texel, photo.extent - photo.half_texel);
    return textureSampleLevel(photos, bilinear, texel, layer, 0.0).rgb;
}
