// Lines that are drawn over everything, for debugging.

struct GuideFragment {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn guide_vertex(@location(0) position: vec3f, @location(1) color: vec3f) -> GuideFragment {
    return GuideFragment(globals.clip_from_world * vec4f(position, 1.0), color);
}

@fragment
fn guide_fragment(in: GuideFragment) -> @location(0) vec4f {
    return written_straight(in.color, 1.0);
}
