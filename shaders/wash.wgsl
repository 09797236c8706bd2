// A tiny, soft picture of the lumigraph from the photos' thumbnails. It shows wherever no photo does.
// use ray

@group(0) @binding(7) var thumbnails: texture_2d_array<f32>;
@group(0) @binding(8) var<uniform> size: vec2f;

const MOST_PHOTOS = 24u;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    stage = given;
    let hit = hit_at(pixel.xy / size * stage.eye.size);
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    let count = min(stage.photo_count, MOST_PHOTOS);
    for (var row = 0u; row < count; row++) {
        let source = source_in(row);
        let sighting = sight(source, hit.point);
        let pinhole = source.photo.camera.pinhole;
        let place = sighting.ideal * pinhole.xy + pinhole.zw;
        let outside = min(distance(place, saturate(place)), 10.0);
        // The farther from a photo, the blurrier, so that its edge does not streak.
        let colour = textureSampleLevel(thumbnails, trilinear, place, source.layer, log2(1.0 + 60.0 * outside)).rgb;
        let clarity = max(unhidden(source, sighting), select(1e-3, 1.0, outside > 0.0));
        let weight = merit_of(row, hit.point, 0.1) * clarity * (f32(count - row) / pow(0.05 + outside, 3.0));
        sum += vec4f(colour * source.gain, 1.0) * weight;
    }
    return vec4f(sqrt(sum.rgb / sum.a * (1.0 - 0.9 * stage.shows_field)), 1.0);
}
