// One triangle at the far plane, drawn after what is opaque so that it shades only what is left. With
// its colour masked off, it also wipes the depth buffer between tiers.

struct Backdrop {
    @builtin(position) clip: vec4f,
    @location(0) height: f32,
}

@vertex
fn background_vertex(@builtin(vertex_index) index: u32) -> Backdrop {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Backdrop(vec4f(corner * 2.0 - 1.0, 0.0, 1.0), corner.y);
}

@fragment
fn background_fragment(in: Backdrop) -> @location(0) vec4f {
    // Mixing the roots makes the gradient look even.
    let root = mix(sqrt(globals.bottom.rgb), sqrt(globals.top.rgb), in.height);
    let alpha = saturate(mix(globals.bottom.a, globals.top.a, in.height));
    return written(vec4f(root * root * alpha, alpha));
}
