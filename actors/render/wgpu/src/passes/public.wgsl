// The functions that both a render feature's pipelines and its mesh shader may call.

fn clip_position(position: vec3f) -> vec4f {
    return globals.clip_from_world * vec4f(position, 1.0);
}

fn towards_camera(position: vec3f) -> vec3f {
    return normalize(globals.eye.xyz - position * globals.eye.w);
}

fn picture_size() -> vec2f {
    return globals.size;
}

fn scale_factor() -> f32 {
    return globals.scale_factor;
}

fn scene_time() -> f32 {
    return globals.time;
}

fn exposed(light: vec3f) -> vec3f {
    return tone_map(light * globals.exposure);
}

fn output_color(color: vec4f) -> vec4f {
    return written(color);
}
