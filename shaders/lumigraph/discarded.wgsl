// A photo, dimmed and reddened where its tiles are dropped.
// use common/full_screen
// use lumigraph/source_views

@group(0) @binding(0) var<uniform> row: u32;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    context = eye_context;
    let view = source_view(row);
    let projection = project(view, view.centre + ray_through(context.eye, normalized_at(context.eye, pixel.xy)));
    let place = in_layer(view.photo, projection.place);
    let colour = textureSampleLevel(photos, trilinear, place, view.layer, view.finest_level).rgb;
    let reddened = vec3f(0.03, 0.0, 0.0) + colour.g * vec3f(0.35, 0.06, 0.06);
    return vec4f(select(reddened, colour, is_kept(projection.tile)), 1.0);
}
