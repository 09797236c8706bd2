// What a trimmed lumigraph is multiplied by to have the tones of the whole one. A dropped photo still has its
// thumbnail, and so its say in shading and gloss, which would otherwise change in steps from patch to patch.
// use blend
// use ray

@group(0) @binding(7) var thumbnails: texture_2d_array<f32>;
@group(0) @binding(8) var<uniform> size: vec2f;

// Keeps the ratio of two dark colours from being noise.
const BLACK = 0.005;
// Some photos are dropped for being wrong, as with a passer-by, so the kept ones keep a share.
const TRUST = 0.75;

// The thumbnails' blend, and in alpha its weight.
fn blend_of(leaders: Leaders, point: vec3f) -> vec4f {
    let weights = max(merits_in(leaders.four) - 0.999 * merits_in(vec4u(leaders.fifth)), vec4f());
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    for (var i = 0; i < 4; i++) {
        let source = source_in(leaders.four[i] & ROW_BITS);
        let colour = textureSampleLevel(thumbnails, trilinear, sight(source, point).place, source.layer, 0.0);
        sum += vec4f(colour.rgb * source.gain, 1.0) * weights[i];
    }
    return vec4f(sum.rgb / sum.a, sum.a);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    stage = given;
    let hit = hit_at(pixel.xy / size * stage.eye.size);
    var of_all = Leaders();
    var of_kept = Leaders();
    for (var row = 0u; row < stage.photo_count; row++) {
        let source = source_in(row);
        let sighting = sight(source, hit.point);
        let merit = merit_of(row, hit.point, 0.1) * unhidden(source, sighting);
        of_all = admit(of_all, ranked(merit * sighting.in_photo, row));
        of_kept = admit(of_kept, ranked(merit * sighting.framed, row));
    }
    let kept = blend_of(of_kept, hit.point);
    let ratio = (blend_of(of_all, hit.point).rgb + BLACK) / (kept.rgb + BLACK);
    let trust = TRUST * saturate(100.0 * kept.a) * (1.0 - stage.shows_field);
    return vec4f(UNIT_TONE * pow(clamp(ratio, vec3f(0.25), vec3f(4.0)), vec3f(0.5 * trust)), 1.0);
}
