// For the passes that follow each pixel's own ray through the eye's lens to the proxy. No picture is then resampled
// twice, whatever the lenses.
// use lumigraph/source_views

// The depth buffer of the proxy and the backdrop, drawn through `raster_pinhole`. With detail, this is what
// `detail/fuse` makes.
@group(0) @binding(0) var surface_depth: texture_2d<f32>;
// Their k and beta, if each vertex has its own.
@group(0) @binding(1) var surface_tuning: texture_2d<f32>;

/// The backdrop's depth is multiplied by this, which puts it behind all of the proxy and can be undone.
const BACKDROP_DEPTH_SCALE: f32 = 1e-12;

struct Hit {
    // It gains one unit of depth.
    ray: vec3f,
    texel: vec2i,
    depth: f32,
    point: SurfacePoint,
}

fn surface_texel(position: vec2f) -> vec2i {
    return vec2i(clamp(position, vec2f(0.0), vec2f(textureDimensions(surface_depth)) - 1.0));
}

fn depth_from(stored: f32) -> f32 {
    return NEAR * select(1.0, BACKDROP_DEPTH_SCALE, stored <= BACKDROP_DEPTH_SCALE) / max(stored, 1e-24);
}

fn depth_at(texel: vec2i) -> f32 {
    return depth_from(textureLoad(surface_depth, texel, 0).x);
}

fn hit_on(ray: vec3f, texel: vec2i, depth: f32) -> Hit {
    let eye = centre_of(context.eye);
    return Hit(ray, texel, depth, surface_point(eye + ray * depth, eye));
}

fn hit_at(pixel: vec2f) -> Hit {
    var normalized = distorted_at(context.eye, pixel);
    if DISTORTED_EYE {
        normalized = undistort(context.eye, normalized);
    }
    let texel = surface_texel(normalized * context.raster_pinhole.xy + context.raster_pinhole.zw);
    return hit_on(ray_through(context.eye, normalized), texel, depth_at(texel));
}

struct Tuning {
    k: f32,
    beta: f32,
}

fn tuning_at(hit: Hit) -> Tuning {
    let is_own = context.is_tuned_at_vertices == 1u;
    let values = select(context.tuning, textureLoad(surface_tuning, hit.texel * i32(is_own), 0).xy, is_own);
    return Tuning(values.x, values.y);
}

// The middle of a compute shader's pixel. Those of a workgroup that overhang the picture repeat its edge.
fn pixel_of(id: vec2u) -> vec2f {
    return min(vec2f(id) + 0.5, context.eye.size - 0.5);
}
