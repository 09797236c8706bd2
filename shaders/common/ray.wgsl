// For the passes that follow each pixel's own ray through the eye's lens to the proxy. No picture is then resampled
// twice, whatever the lenses.
// use screen
// use stage

// The proxy's depth and, for blending at each pixel, k and beta.
@group(0) @binding(6) var field: texture_2d<f32>;

struct Hit {
    // It gains one unit of depth.
    ray: vec3f,
    texel: vec2u,
    depth: f32,
    point: vec3f,
}

fn field_texel(position: vec2f) -> vec2u {
    return vec2u(clamp(position, vec2f(0.0), vec2f(textureDimensions(field)) - 1.0));
}

// A compute shader's pixel. Those of a workgroup that overhang the picture repeat its edge.
fn pixel_of(id: vec2u) -> vec2u {
    return min(id, vec2u(stage.eye.size) - 1u);
}

fn hit_at(pixel: vec2f) -> Hit {
    var ideal = bent_at(stage.eye, pixel);
    var texel = field_texel(pixel);
    if BENT_EYE {
        ideal = undistort(stage.eye, ideal);
        texel = field_texel(ideal * stage.field_pinhole.xy + stage.field_pinhole.zw);
    }
    let ray = ray_through(stage.eye, ideal);
    let depth = textureLoad(field, texel, 0).x;
    return Hit(ray, texel, depth, centre_of(stage.eye) + ray * depth);
}

// Where no photo sees a point, the wash is better than a hole, and than a ghost of what hides the point. A photo that
// was taken from the eye's very place outweighs it even so.
const IF_HIDDEN = 1e-9;
const WASH = 1e-6;
// How a factor of 1 is stored in the tone.
const UNIT_TONE = 128.0 / 255.0;

// How much a photo counts when they are compared. Unlike its weight, that stays bounded as the eye nears it.
fn say_of(merit: f32, second_best: f32, threshold: f32) -> f32 {
    return saturate((merit - threshold) / max(second_best, 1e-20));
}
