// Arithmetic that drawing and computing both use.

fn normalize_or_zero(v: vec3f) -> vec3f {
    let scaled = v / max(max(abs(v.x), abs(v.y)), max(abs(v.z), 1e-30));
    return scaled * inverseSqrt(max(dot(scaled, scaled), 1e-6));
}

fn scramble(seed: u32) -> u32 {
    let once = (seed ^ (seed >> 16u)) * 2146121005u;
    let twice = (once ^ (once >> 15u)) * 2221713035u;
    return twice ^ (twice >> 16u);
}
