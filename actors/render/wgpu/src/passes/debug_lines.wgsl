// Lines that are drawn over everything, for debugging.

struct DebugLineFragment {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn debug_line_vertex(@location(0) position: vec3f, @location(1) color: vec3f) -> DebugLineFragment {
    return DebugLineFragment(globals.clip_from_world * vec4f(position, 1.0), color);
}

@fragment
fn debug_line_fragment(in: DebugLineFragment) -> @location(0) vec4f {
    return written_straight(in.color, 1.0);
}
