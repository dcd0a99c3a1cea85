// Paints that a graph works out.

// What the graph reads.
struct PaintPoint {
    clip: vec4f,
    uv: vec2f,
    own_position: vec3f,
    uniforms: u32,
    image: u32,
}

fn straight_color(image: u32, at: vec2f) -> vec4f {
    let color = image_color(image, Lookup(Pixel(at, dpdx(at), dpdy(at)), 0u, vec4f()));
    return vec4f(color.rgb / max(color.a, 1e-6), color.a);
}

fn graph_color(primitive: Primitive2d, at: vec2f, clip: vec4f) -> vec4f {
    let uv = mat2x2f(primitive.ink_axes.xy, primitive.ink_axes.zw) * at + primitive.ink_shift;
    let color = saturate(graph_paint(PaintPoint(clip, uv, vec3f(at, 0.0), u32(primitive.region.x), primitive.ink)));
    return vec4f(color.rgb * color.a, color.a);
}
