// Copies a picture to a transparent window. The picture holds light that is multiplied by alpha, and a compositor expects sRGB
// numbers that are.

@group(0) @binding(0) var picture: texture_2d<f32>;

@vertex
fn full_screen(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn convert(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let texel = textureLoad(picture, vec2i(at.xy), 0);
    let straight = saturate(texel.rgb / max(texel.a, 1e-6));
    return vec4f(from_srgb(vec4f(to_srgb(straight) * texel.a, 1.0)).rgb, texel.a);
}
