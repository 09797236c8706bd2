// Blending at pixels, step 3: the chosen photos' colour on the proxy or at a trial depth near it, and in alpha how
// much they disagree there.
// use finish

struct Trial {
    // The depth is taken from the proxy this many pixels away.
    aside: vec2f,
    // It is then moved by this many pixels of parallax.
    parallax: f32,
    // 1 to leave alpha at 1.
    is_final: f32,
}

@group(0) @binding(9) var first: texture_2d<u32>;
@group(0) @binding(10) var second: texture_2d<u32>;
@group(0) @binding(11) var rest: texture_2d<f32>;
@group(0) @binding(12) var<uniform> trial: Trial;
@group(0) @binding(13) var mixed: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn compute(@builtin(global_invocation_id) id: vec3u) {
    stage = given;
    let pixel = pixel_of(id.xy);
    let hit = hit_at(vec2f(pixel) + 0.5);
    var words = array(textureLoad(first, pixel, 0), textureLoad(second, pixel, 0));
    let threshold_and_reach = textureLoad(rest, pixel, 0);
    let threshold = threshold_and_reach.x;
    let borrowed = 1.0 / textureLoad(field, field_texel(vec2f(hit.texel) + 0.5 + trial.aside), 0).x;
    let reach = threshold_and_reach.y;
    let nearness = mix(1.0 / hit.depth, borrowed, saturate(reach)) + footprint_of(stage.eye, trial.parallax) * reach;
    let depth = 1.0 / clamp(nearness, 0.02 / hit.depth, 4.0 / hit.depth);
    let point = centre_of(stage.eye) + hit.ray * depth;

    let second_best = merits_in(words[0]).y;
    // The roots of the colours are blended, or a stray highlight in one photo would outshine the others.
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    var tones = vec4f(0.0, 0.0, 0.0, 1e-6);
    var squares = 0.0;
    loop {
        let merit = max(merits_in(words[0]).x, threshold);
        let source = source_in(words[0].x & ROW_BITS);
        let sighting = sight(source, point);
        let colour = colour_of(source, sighting, footprint_of(stage.eye, depth));
        let is_there = saturate(1000.0 * sighting.framed);
        sum += vec4f(sqrt(colour), 1.0) * ((merit - threshold) * is_there);
        let say = say_of(merit, second_best, threshold) * is_there;
        tones += vec4f(sqrt(colour), 1.0) * say;
        squares += (colour.r + colour.g + colour.b) * say;
        words = array(vec4u(words[0].yzw, words[1].x), vec4u(words[1].yzw, 0u));
        if merits_in(words[0]).x <= threshold {
            break;
        }
    }
    // What one photo alone shows proves nothing, and counts as this much disagreement.
    let alone = saturate(1.2 - tones.a) * 0.01;
    let variance = max(squares - dot(tones.rgb, tones.rgb) / tones.a, 0.0) / max(tones.a - 0.8, 0.2) + alone;
    let root = finished(sum.rgb / sum.a, sum.a, vec2f(pixel) + 0.5);
    textureStore(mixed, pixel, vec4f(root * root, mix(sqrt(variance), 1.0, trial.is_final)));
}
