// Blending a trimmed lumigraph at pixels: for each block of them, the photos of which something may be kept there.
// It errs only by listing too many, so the picture is the one that a search through all of them gives.
// use ray
// use shortlist

@group(0) @binding(7) var shortlists: texture_storage_2d<rgba32uint, write>;

// How much a lens may magnify beyond what a pinhole does.
const SLACK = 1.3;

// A place in a photo, and in z how far around it nothing is kept, in pixels. Both are for a ball about a point.
fn clearing(source: Source, point: vec3f, radius: f32) -> vec3f {
    let sighting = sight(source, point);
    let camera = source.photo.camera;
    let tiles_away = select(f32(sighting.tile >> 5u) - 1.0, 0.0, (sighting.tile & 1u) == 1u);
    let outside = length((sighting.place - saturate(sighting.place)) * camera.size);
    let angle = radius * length(vec3f(sighting.ideal, 1.0)) / max(sighting.depth - radius, 1e-9);
    let clear = max(tiles_away * TILE, outside) - SLACK * angle * camera.pinhole.x * camera.size.x;
    let is_sound = sighting.depth > NEAR && dot(sighting.ideal, sighting.ideal) < camera.reach_squared;
    return vec3f(sighting.place * camera.size, select(-1.0, clear, is_sound));
}

@compute @workgroup_size(8, 8)
fn compute(@builtin(global_invocation_id) id: vec3u) {
    stage = given;
    let block = min(id.xy, (vec2u(stage.eye.size) - 1u) / BLOCK);
    // The block's points lie in a cone about this ray, between two depths.
    let axis = hit_at((vec2f(block) + 0.5) * f32(BLOCK)).ray;
    var depths = vec2f(1e30, 0.0);
    var spread = 0.0;
    for (var i = 0u; i < BLOCK * BLOCK; i++) {
        let hit = hit_at(vec2f(pixel_of(block * BLOCK + vec2u(i % BLOCK, i / BLOCK))) + 0.5);
        depths = vec2f(min(depths.x, hit.depth), max(depths.y, hit.depth));
        spread = max(spread, distance(hit.ray, axis));
    }

    var bits = vec4u();
    for (var row = 0u; row < stage.photo_count; row++) {
        let source = source_in(row);
        let near = clearing(source, centre_of(stage.eye) + axis * depths.x, spread * depths.x);
        let far = clearing(source, centre_of(stage.eye) + axis * depths.y, spread * depths.y);
        let is_clear = min(near.z, far.z) > 0.0 && near.z + far.z > SLACK * distance(near.xy, far.xy);
        bits |= word_of(row) * (u32(!is_clear) << (row % 32u));
        if (row + 1u) % ROWS_PER_TEXEL == 0u {
            textureStore(shortlists, in_shortlists(block, row), bits);
            bits = vec4u();
        }
    }
    textureStore(shortlists, in_shortlists(block, stage.photo_count), bits);
}
