// A photo, dimmed and reddened where its tiles are dropped.
// use screen
// use stage

@group(0) @binding(6) var<uniform> row: u32;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    stage = given;
    let source = source_in(row);
    let sighting = sight(source, source.centre + ray_through(stage.eye, ideal_at(stage.eye, pixel.xy)));
    let colour = colour_at(photos, trilinear, source.layer, source.photo, sighting.place, 0.0);
    let is_dropped = TRIMMED && (sighting.tile & 1u) == 0u;
    return vec4f(select(colour, vec3f(0.03, 0.0, 0.0) + colour.g * vec3f(0.35, 0.06, 0.06), is_dropped), 1.0);
}
