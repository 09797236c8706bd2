// Blending at pixels, step 2: the photos that saw each pixel's point most nearly as the eye does.
// use blend
// use ray
// use shortlist

@group(0) @binding(7) var shortlists: texture_2d<u32>;
// The best eight, as `ranked` words in falling order.
@group(0) @binding(8) var first_four: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(9) var second_four: texture_storage_2d<rgba32uint, write>;
// The merit of the best that is left out, and the inverse of the others' mean distance from the ray, or 0 if they are
// too few to compare.
@group(0) @binding(10) var rest: texture_storage_2d<rg32float, write>;

// The next row that is worth a look from a pixel, or the count of rows.
fn row_after(pixel: vec2u, row: u32) -> u32 {
    var next = row + 1u;
    if TRIMMED {
        loop {
            let word = dot(textureLoad(shortlists, in_shortlists(pixel / BLOCK, next), 0), word_of(next));
            let ahead = word >> (next % 32u);
            next = min(select(next + firstTrailingBit(ahead), (next | 31u) + 1u, ahead == 0u), stage.photo_count);
            if ahead != 0u || next == stage.photo_count {
                break;
            }
        }
    }
    return next;
}

@compute @workgroup_size(8, 8)
fn compute(@builtin(global_invocation_id) id: vec3u) {
    stage = given;
    let pixel = pixel_of(id.xy);
    let hit = hit_at(vec2f(pixel) + 0.5);
    let tuning = textureLoad(field, hit.texel, 0).yz;
    var first = Leaders();
    var second = Leaders();
    var next = 0u;
    // Only the best k and the next matter, and the last of those is the bar to pass.
    var bar = 0.0;
    let ranks = vec4f(1.0, 2.0, 3.0, 4.0) - ceil(tuning.x);
    // Each test has a loop of its own, so that lavapipe skips the later ones for the many photos that fail it.
    loop {
        var row: u32;
        var merit: f32;
        var source: Source;
        var sighting: Sighting;
        loop {
            loop {
                row = next;
                next = row_after(pixel, row);
                merit = merit_of(row, hit.point, tuning.y);
                if merit > bar || next == stage.photo_count {
                    break;
                }
            }
            source = source_in(row);
            sighting = sight(source, hit.point);
            merit *= sighting.framed;
            if merit > bar || next == stage.photo_count {
                break;
            }
        }
        let word = ranked(merit * max(softly_unhidden(source, sighting), IF_HIDDEN * stage.allows_hidden), row);
        second = admit(second, min(word, first.four.w));
        first = admit(first, word);
        bar = dot(merits_in(vec4u(first.four.yzw, second.four.x)), vec4f(ranks == vec4f(0.0)))
            + dot(merits_in(vec4u(second.four.yzw, second.fifth)), vec4f(ranks == vec4f(-4.0)));
        if next == stage.photo_count {
            break;
        }
    }

    let merits = array(merits_in(first.four), merits_in(second.four));
    let counts = vec4f(1.0, 2.0, 3.0, 4.0);
    let threshold = 0.999 * (dot(vec4f(merits[0].yzw, merits[1].x), saturate(1.0 - abs(tuning.x - counts)))
        + dot(merits_in(vec4u(second.four.yzw, second.fifth)), saturate(1.0 - abs(tuning.x - 4.0 - counts))));
    var across = vec2f(0.0, 1e-20);
    for (var i = 0; i < 4; i++) {
        let say = say_of(merits[0][i], merits[0].y, threshold);
        let baseline = centre_in(first.four[i] & ROW_BITS).xyz - centre_of(stage.eye);
        across += vec2f(length(cross(baseline, normalize(hit.ray))), 1.0) * say;
    }
    let is_comparable = saturate(4.0 * say_of(merits[0].y, merits[0].y, threshold)) * saturate(merits[0].y);
    textureStore(first_four, pixel, first.four);
    textureStore(second_four, pixel, second.four);
    textureStore(rest, pixel, vec4f(threshold, is_comparable / max(across.x / across.y, 1e-4), 0.0, 0.0));
}
