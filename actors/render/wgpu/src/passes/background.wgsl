// One triangle that covers the picture at the far plane, and what a forward pass draws with it. The background comes after
// what is opaque, so that it shades only what is left. With its colour masked off, it wipes the depth buffer between tiers.

struct FullScreen {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn full_screen_vertex(@builtin(vertex_index) index: u32) -> FullScreen {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return FullScreen(vec4f(corner * 2.0 - 1.0, 0.0, 1.0), vec2f(corner.x, 1.0 - corner.y));
}

@fragment
fn background_fragment(in: FullScreen) -> @location(0) vec4f {
    // Mixing the roots makes the gradient look even.
    let root = mix(sqrt(lighting.top.rgb), sqrt(lighting.bottom.rgb), in.uv.y);
    let alpha = saturate(mix(lighting.top.a, lighting.bottom.a, in.uv.y));
    return written(fourfold_fogged_at(vec4f(root * root * alpha, alpha), in.clip.xyz));
}

@fragment
fn backdrop_fragment(in: FullScreen) -> @location(0) vec4f {
    let light = surroundings_towards(normalize_or_zero(ray_at(in.uv).way), lighting.backdrop_blur);
    return written(fourfold_fogged_at(vec4f(tone_map(light), 1.0), in.clip.xyz));
}

@fragment
fn empty_prepass_fragment() -> @location(0) vec4u {
    return vec4u(0u);
}

// The scene with its effects.
@fragment
fn under_fragment(in: FullScreen) -> @location(0) vec4f {
    let color = saturate(source_at(in.uv));
    return written(vec4f(color.rgb, max(color.a, min(lighting.top.a, lighting.bottom.a))));
}

// Depth can be read only by comparing with it, so this searches for it. The scale is logarithmic, to suit a perspective.
@fragment
fn atlas_fragment(in: FullScreen) -> @location(0) vec4f {
    let uv = 1.0 - (1.0 - in.uv) * globals.size / (0.4 * min(globals.size.x, globals.size.y));
    var shade = 0.0;
    for (var step = 0.5; step > 0.003; step /= 2.0) {
        let guess = (exp2((shade + step) * 10.0) - 1.0) / 1023.0;
        shade += step * (1.0 - textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv, guess));
    }
    return written(vec4f(vec3f(shade * shade), 1.0)) * f32(min(uv.x, uv.y) >= 0.0);
}
