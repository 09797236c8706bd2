// Choosing photos, step 1: a search through all of them, at a few pixels of each tile.
// use lumigraph/surface
// use lumigraph/tiles

// The rows of each probe's best photos.
@group(0) @binding(0) var probes: texture_storage_2d<rgba32uint, write>;

// The pixel of a tile whose depth, times `sign`, is greatest. Every second one is looked at.
fn extreme_pixel(tile: vec2u, sign: f32) -> vec2f {
    var best = vec3f(0.0, 0.0, -1e30);
    for (var y = 0u; y < TILE; y += 2u) {
        for (var x = y / 2u % 2u; x < TILE; x += 2u) {
            let pixel = pixel_of(tile * TILE + vec2u(x, y));
            let depth = sign * hit_at(pixel).depth;
            best = select(best, vec3f(pixel, depth), depth > best.z);
        }
    }
    return best.xy;
}

// The rows in some words, for those that score at least `least`.
fn rows_in(words: vec4u, least: f32) -> vec4u {
    return select(vec4u(NO_ROW), words & vec4u(MOST_RANKED - 1u), scores_in(words) >= vec4f(max(least, 1e-30)));
}

// Whether something that is kept of a photo may lie within a tile of the probe, though the probe itself is dropped.
fn is_near_kept(view: SourceView, projection: Projection, hit: Hit) -> bool {
    let focal = view.photo.camera.pinhole.x * view.photo.camera.size.x;
    let reach = 0.5 * f32(TILE) * footprint_of(context.eye, hit.depth) * focal / projection.depth;
    let distance = (f32(i32(projection.tile >> ENTRY_REST_SHIFT)) - 1.0) * f32(KEPT_TILE);
    return !is_kept(projection.tile) && distance < reach;
}

@compute @workgroup_size(8, 8)
fn compute(@builtin(global_invocation_id) id: vec3u) {
    context = eye_context;
    let tiles = tile_count(context.eye.size);
    let kind = min(id.y / (tiles.y + 1u), PROBE_KINDS - 1u);
    let tile = min(id.xy - vec2u(0u, kind * (tiles.y + 1u)), tiles);
    var pixel = pixel_of(tile * TILE + select(0u, TILE / 2u, kind == MIDDLE));
    if kind == NEAREST || kind == FARTHEST {
        pixel = extreme_pixel(tile, select(1.0, -1.0, kind == NEAREST));
    }
    let hit = hit_at(pixel);
    let tuning = tuning_at(hit);

    var top = TopK();
    var nearly_kept = TopFive();
    var threshold = 0.0;
    var row = 0u;
    while row < context.view_count {
        let view = source_view(row);
        let projection = project(view, hit.point.position);
        let score = score_at(view, projection, hit.point, tuning.beta) * clearance(view, projection);
        top = insert(top, ranked(score * projection.in_kept, row));
        if TRIMMED {
            let if_kept = score * projection.in_photo * f32(is_near_kept(view, projection, hit));
            nearly_kept = insert_five(nearly_kept, ranked(if_kept, row));
        }
        threshold = threshold_of(top, ceil(tuning.k));
        row = next_contender(row, hit.point, tuning.beta, threshold);
    }
    textureStore(probes, probe_texel(tiles, tile, kind, 0u), rows_in(top.first, threshold));
    textureStore(probes, probe_texel(tiles, tile, kind, 1u), rows_in(top.second, threshold));
    let rest = vec4u(top.ninth, nearly_kept.four.xyz);
    textureStore(probes, probe_texel(tiles, tile, kind, 2u), rows_in(rest, threshold));
}
