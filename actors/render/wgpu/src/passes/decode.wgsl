// Turns a picture that was blended as sRGB numbers into light. It uses the background's triangle.

@group(0) @binding(0) var encoded_picture: texture_2d<f32>;

@fragment
fn decode_fragment(in: Backdrop) -> @location(0) vec4f {
    let color = textureLoad(encoded_picture, vec2u(in.clip.xy), 0);
    return from_srgb(vec4f(color.rgb / max(color.a, 1e-6), color.a));
}
