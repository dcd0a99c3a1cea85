// One triangle that covers the picture at the far plane, and what a forward pass draws with it. The background comes after
// what is opaque, so that it shades only what is left. With its colour masked off, it wipes the depth buffer between tiers.

struct Cover {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover_vertex(@builtin(vertex_index) index: u32) -> Cover {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Cover(vec4f(corner * 2.0 - 1.0, 0.0, 1.0), vec2f(corner.x, 1.0 - corner.y));
}

@fragment
fn background_fragment(in: Cover) -> @location(0) vec4f {
    // Mixing the roots makes the gradient look even.
    let root = mix(sqrt(lighting.top.rgb), sqrt(lighting.bottom.rgb), in.uv.y);
    let alpha = saturate(mix(lighting.top.a, lighting.bottom.a, in.uv.y));
    return written(vec4f(root * root * alpha, alpha));
}

@fragment
fn backdrop_fragment(in: Cover) -> @location(0) vec4f {
    return written(vec4f(tone_map(surroundings_towards(normalize_or_zero(ray_at(in.uv).way), lighting.backdrop_blur)), 1.0));
}

@fragment
fn unsurveyed_fragment() -> @location(0) vec4u {
    return vec4u(0u);
}

// The scene with its effects.
@fragment
fn under_fragment(in: Cover) -> @location(0) vec4f {
    let color = saturate(source_at(in.uv));
    return written(vec4f(color.rgb, max(color.a, min(lighting.top.a, lighting.bottom.a))));
}

// The mask, widened, less the mask.
@fragment
fn outline_fragment(in: Cover) -> @location(0) vec4f {
    let radius = 2.5 * globals.scale_factor / globals.size;
    var nearby = vec4f(0.0);
    for (var tap = 0u; tap < 16u; tap++) {
        let angle = f32(tap) * PI / 6.0 * select(1.0, 3.0, tap >= 12u);
        let found = second_source_at(in.uv + vec2f(cos(angle), sin(angle)) * radius * select(1.0, 0.5, tap >= 12u));
        nearby = select(nearby, found, found.a > nearby.a);
    }
    return written(nearby) * f32(textureLoad(second_source, vec2u(in.clip.xy), 0).a == 0.0);
}

// Depth can be read only by comparing with it, so this searches for it. The scale is logarithmic, to suit a perspective.
@fragment
fn atlas_fragment(in: Cover) -> @location(0) vec4f {
    let uv = 1.0 - (1.0 - in.uv) * globals.size / (0.4 * min(globals.size.x, globals.size.y));
    var shade = 0.0;
    for (var step = 0.5; step > 0.003; step /= 2.0) {
        let guess = (exp2((shade + step) * 10.0) - 1.0) / 1023.0;
        shade += step * (1.0 - textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv, guess));
    }
    return written(vec4f(vec3f(shade * shade), 1.0)) * f32(min(uv.x, uv.y) >= 0.0);
}
