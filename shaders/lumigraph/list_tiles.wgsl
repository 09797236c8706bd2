// Choosing photos, step 2: each tile's list is the union of what its probes found, in the order of the table.
// use lumigraph/tiles

@group(0) @binding(0) var<uniform> picture_size: vec2f;
@group(0) @binding(1) var probes: texture_2d<u32>;
@group(0) @binding(2) var tile_lists: texture_storage_2d<r32uint, write>;

struct Probe {
    first: vec4u,
    second: vec4u,
    third: vec4u,
}

fn probe(tile: vec2u, kind: u32) -> Probe {
    let tiles = tile_count(picture_size);
    return Probe(
        textureLoad(probes, probe_texel(tiles, tile, kind, 0u), 0),
        textureLoad(probes, probe_texel(tiles, tile, kind, 1u), 0),
        textureLoad(probes, probe_texel(tiles, tile, kind, 2u), 0),
    );
}

// How far above `start` the probe's next rows are. One below `start` wraps around, and so is far above.
fn steps_from(start: u32, probe: Probe) -> vec4u {
    return min(min(probe.first - start, probe.second - start), probe.third - start);
}

@compute @workgroup_size(8, 8)
fn compute(@builtin(global_invocation_id) id: vec3u) {
    let tile = min(id.xy, tile_count(picture_size) - 1u);
    let top_left = probe(tile, CORNER);
    let top_right = probe(tile + vec2u(1u, 0u), CORNER);
    let bottom_left = probe(tile + vec2u(0u, 1u), CORNER);
    let bottom_right = probe(tile + 1u, CORNER);
    let middle = probe(tile, MIDDLE);
    let near = probe(tile, NEAREST);
    let far = probe(tile, FARTHEST);

    var start = 0u;
    for (var index = 0u; index < LIST_LENGTH; index++) {
        let upper = min(steps_from(start, top_left), steps_from(start, top_right));
        let lower = min(steps_from(start, bottom_left), steps_from(start, bottom_right));
        let inner = min(steps_from(start, middle), min(steps_from(start, near), steps_from(start, far)));
        let steps = min(min(upper, lower), inner);
        let step = min(min(min(steps.x, steps.y), min(steps.z, steps.w)), NO_ROW - start);
        // A list that is too long loses the photos that are farthest from the eye.
        let row = select(start + step, NO_ROW, index == LIST_LENGTH - 1u);
        textureStore(tile_lists, list_texel(tile, index), vec4u(row));
        if row == NO_ROW {
            break;
        }
        start = row + 1u;
    }
}
