// Between light and sRGB numbers.

// Whether the pass blends sRGB numbers.
override ENCODED: bool = false;

// It also multiplies by alpha.
fn from_srgb(color: vec4f) -> vec4f {
    let light = select(pow((color.rgb + 0.055) / 1.055, vec3f(2.4)), color.rgb / 12.92, color.rgb <= vec3f(0.04045));
    return vec4f(light * color.a, color.a);
}

fn to_srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
}

// What a pass writes for light that is already multiplied by its alpha.
fn written(color: vec4f) -> vec4f {
    if ENCODED {
        return vec4f(to_srgb(color.rgb / max(color.a, 1e-6)) * color.a, color.a);
    }
    return color;
}

// The same, for light that is not.
fn written_straight(light: vec3f, alpha: f32) -> vec4f {
    return vec4f(written(vec4f(light, 1.0)).rgb, alpha);
}
