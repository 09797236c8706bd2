// Dubois's least-squares red/cyan matrices. Written by rows, so the colour multiplies from the left.
const DUBOIS_LEFT = mat3x3f(0.437, 0.449, 0.164, -0.062, -0.062, -0.024, -0.048, -0.050, -0.017);
const DUBOIS_RIGHT = mat3x3f(-0.011, -0.032, -0.007, 0.377, 0.761, 0.009, -0.026, -0.093, 1.234);

// Both eyes' linear colours as one.
fn anaglyph_of(left: vec3f, right: vec3f) -> vec3f {
    return saturate(left * DUBOIS_LEFT + right * DUBOIS_RIGHT);
}
