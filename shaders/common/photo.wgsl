// A photo in a layer of the texture array.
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
    // The finest of its mipmaps that has arrived.
    finest_level: f32,
    // 1 to draw the square of its alpha in place of its colour.
    shows_coverage: f32,
}

// The mipmap for a photo's point at one depth, when an eye's pixel there is `footprint` wide. A photo that is only a
// little finer than the eye is left sharp.
fn level_for(photo: Photo, depth: f32, footprint: f32) -> f32 {
    let focal = photo.camera.pinhole.x * photo.extent.x / (2.0 * photo.half_texel.x);
    return max(log2(footprint * focal / depth) - 0.5, 0.0);
}

// The width of an eye's pixel at a depth.
fn footprint_of(eye: Camera, depth: f32) -> f32 {
    return depth / (eye.pinhole.x * eye.size.x);
}

// Where a place in a photo is in its layer. Outside the photo, that is its nearest edge.
fn in_layer(photo: Photo, place: vec2f) -> vec2f {
    return min(place * photo.extent, photo.extent - photo.half_texel);
}

// A bilinear sample is most blurred halfway between texels, and one from the next mipmap tells what blur does there.
// `position` is in texels.
fn sharpened(texel: vec4f, blurred: vec4f, position: vec2f, strength: f32) -> vec4f {
    let t = fract(position - 0.5);
    return saturate(texel + (texel - blurred) * (0.5 * dot(t, 1.0 - t) * strength));
}
