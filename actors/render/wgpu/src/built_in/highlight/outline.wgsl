// One triangle over the picture, which draws the mask widened, less the mask.

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Fragment(vec4f(corner * 2.0 - 1.0, 0.0, 1.0), vec2f(corner.x, 1.0 - corner.y));
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let radius = 2.5 * scale_factor() / picture_size();
    var nearby = vec4f(0.0);
    for (var tap = 0u; tap < 16u; tap++) {
        let angle = f32(tap) * 3.14159265 / 6.0 * select(1.0, 3.0, tap >= 12u);
        let found = offscreen_at(in.uv + vec2f(cos(angle), sin(angle)) * radius * select(1.0, 0.5, tap >= 12u));
        nearby = select(nearby, found, found.a > nearby.a);
    }
    return output_color(nearby) * f32(offscreen_texel(in.clip.xy).a == 0.0);
}
