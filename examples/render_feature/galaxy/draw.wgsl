// Draws each star as a soft disc that faces the camera. With no alpha, its light adds to what is behind.

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) light: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) star: vec4f, @location(1) light: vec4f) -> Fragment {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    let facing = towards_camera(star.xyz);
    let right = normalize(cross(vec3f(0.0, 1.0, 0.001), facing));
    let offset = right * corner.x + cross(facing, right) * corner.y;
    return Fragment(clip_position(star.xyz + offset * star.w), corner, light.rgb);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let glow = 1.0 - smoothstep(0.0, 1.0, length(in.corner));
    return output_color(vec4f(exposed(in.light * glow), 0.0));
}
