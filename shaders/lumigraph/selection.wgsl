// Ranking the photos of a pixel's tile at that pixel.
// use lumigraph/surface
// use lumigraph/tiles

@group(0) @binding(0) var tile_lists: texture_2d<u32>;

struct Selection {
    top: TopK,
    threshold: f32,
}

fn select_views(pixel: vec2f, hit: Hit) -> Selection {
    let tuning = tuning_at(hit);
    let tile = vec2u(vec2i(pixel)) / TILE;
    var index = 0u;
    var row = textureLoad(tile_lists, list_texel(tile, index), 0).x;
    var top = TopK();
    while row != NO_ROW {
        let view = source_view(row);
        let projection = project(view, hit.point.position);
        let seen = projection.in_kept * clearance(view, projection);
        let score = score_at(view, projection, hit.point, tuning.beta) * seen;
        top = insert(top, ranked(score, row));
        index++;
        row = textureLoad(tile_lists, list_texel(tile, index), 0).x;
        if row == NO_ROW {
            break;
        }
    }
    return Selection(top, threshold_of(top, tuning.k));
}
