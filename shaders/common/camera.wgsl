// Cameras and their lenses. A normalized point is one of the plane z = 1, before the lens distorts it.

// A place in a picture runs from (0, 0) at its top left to (1, 1).
struct Camera {
    // Never read. A camera begins most uniform blocks, and Mesa 22.3's lavapipe would otherwise take the first word
    // for a constant, and compile the shader anew for every draw.
    unread: vec4f,
    // The camera's axes in the scene; their w components together are its centre.
    right: vec4f,
    down: vec4f,
    forward: vec4f,
    // Focal lengths, then the principal point, in picture sizes.
    pinhole: vec4f,
    // k1 to k4.
    radial: vec4f,
    // k5 and k6, or a fisheye's thin prism; then p2 and p1.
    more_terms: vec4f,
    size: vec2f,
    // The squared distance from the axis past which the lens's polynomial cannot be trusted.
    reach_squared: f32,
    model: f32,
}

/// A `model` that does not distort.
const PINHOLE: f32 = 0.0;
/// Brown and Conrady's.
const BROWN: f32 = 1.0;
/// A polynomial in the angle off the axis.
const FISHEYE: f32 = 2.0;

/// The renderer scales the scene to put the subject about 1 away. Depth images hold NEAR over the depth.
const NEAR: f32 = 0.002;

fn centre_of(camera: Camera) -> vec3f {
    return vec3f(camera.right.w, camera.down.w, camera.forward.w);
}

fn turned_into(camera: Camera, direction: vec3f) -> vec3f {
    return vec3f(dot(camera.right.xyz, direction), dot(camera.down.xyz, direction), dot(camera.forward.xyz, direction));
}

fn seen_from(camera: Camera, point: vec3f) -> vec3f {
    return turned_into(camera, point - centre_of(camera));
}

fn brown(camera: Camera, normalized: vec2f, r2: f32) -> vec2f {
    let k = camera.radial;
    let more = camera.more_terms;
    let radial = (1.0 + r2 * (k.x + r2 * (k.y + r2 * k.z))) / (1.0 + r2 * (k.w + r2 * (more.x + r2 * more.y)));
    return normalized * (radial + 2.0 * dot(more.zw, normalized)) + more.zw * r2;
}

fn fisheye(camera: Camera, normalized: vec2f, r2: f32) -> vec2f {
    let k = camera.radial;
    let r = max(sqrt(r2), 1e-6);
    // Drivers' `atan` can be off by a part in 10^5, which near the axis is as large as the angle itself.
    let angle = select(atan(r), r * (1.0 - r2 * (1.0 / 3.0 - r2 / 5.0)), r < 0.1);
    let a2 = angle * angle;
    let arc = normalized * (angle / r);
    let more = camera.more_terms;
    let radial = 1.0 + a2 * (k.x + a2 * (k.y + a2 * (k.z + a2 * k.w)));
    return arc * (radial + 2.0 * dot(more.zw, arc)) + (more.zw + more.xy) * a2;
}

// Distorts a normalized point. Past the lens's reach it goes on outward in a straight line.
fn distort(camera: Camera, normalized: vec2f) -> vec2f {
    if camera.model == PINHOLE {
        return normalized;
    }
    let r2 = dot(normalized, normalized);
    let excess = sqrt(max(r2 / camera.reach_squared, 1.0));
    if camera.model == BROWN {
        return brown(camera, normalized / excess, min(r2, camera.reach_squared)) * excess;
    }
    return fisheye(camera, normalized / excess, min(r2, camera.reach_squared)) * excess;
}

// Newton's method along the radius, with plain iteration for the small tangential part.
fn undistort(camera: Camera, distorted: vec2f) -> vec2f {
    var normalized = distorted;
    for (var step = 0; camera.model != PINHOLE && step < 12; step++) {
        let here = distort(camera, normalized);
        let residual = distorted - here;
        if dot(residual, residual) < 1e-13 {
            break;
        }
        let r = max(length(normalized), 1e-6);
        let outward = normalized / r;
        let slope = max(dot(distort(camera, normalized * 1.01) - here, outward) / (0.01 * r), 0.02);
        let along = outward * dot(residual, outward);
        normalized += along / slope + (residual - along) * r / max(length(here), 1e-6);
    }
    return normalized;
}

fn place_of(camera: Camera, normalized: vec2f) -> vec2f {
    return distort(camera, normalized) * camera.pinhole.xy + camera.pinhole.zw;
}

fn distorted_at(camera: Camera, pixel: vec2f) -> vec2f {
    return (pixel / camera.size - camera.pinhole.zw) / camera.pinhole.xy;
}

fn normalized_at(camera: Camera, pixel: vec2f) -> vec2f {
    return undistort(camera, distorted_at(camera, pixel));
}

// The direction in the scene that gains one unit of depth.
fn ray_through(camera: Camera, normalized: vec2f) -> vec3f {
    return camera.right.xyz * normalized.x + camera.down.xyz * normalized.y + camera.forward.xyz;
}

// Where the rasterizer should put a point given in the camera's frame. Only the point itself is distorted:
// lines between such points stay straight.
fn clip_position(camera: Camera, local: vec3f) -> vec4f {
    var distorted = local.xy;
    if camera.model != PINHOLE && local.z > NEAR {
        distorted = distort(camera, local.xy / local.z) * local.z;
    }
    return vec4f(2.0 * (distorted * camera.pinhole.xy + camera.pinhole.zw * local.z) - local.z, NEAR, local.z);
}
