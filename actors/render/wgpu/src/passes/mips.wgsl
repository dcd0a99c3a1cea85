// Draws a level of a texture from the one above it.

@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var averaging: sampler;

struct FullScreen {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn full_screen(@builtin(vertex_index) index: u32) -> FullScreen {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return FullScreen(vec4f(corner * 2.0 - 1.0, 0.0, 1.0), vec2f(corner.x, 1.0 - corner.y));
}

@fragment
fn halve(in: FullScreen) -> @location(0) vec4f {
    return textureSampleLevel(larger, averaging, in.uv, 0.0);
}
