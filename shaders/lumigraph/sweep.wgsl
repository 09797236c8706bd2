// What the passes of the plane sweep share.

// How much a photo counts when photos are compared. Unlike its weight, that stays bounded as the eye nears it.
fn vote_of(score: f32, second_best: f32, threshold: f32) -> f32 {
    return saturate((score - threshold) / max(second_best, 1e-20));
}
