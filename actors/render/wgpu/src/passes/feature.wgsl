// The functions that a render feature's own pipelines may call.

@group(3) @binding(0) var fourfold_offscreen: texture_2d<f32>;
@group(3) @binding(1) var fourfold_sampler: sampler;

fn node_matrix(index: u32) -> mat4x3f {
    return fourfold_placement(index);
}

fn offscreen_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(fourfold_offscreen, fourfold_sampler, uv, 0.0);
}

fn offscreen_texel(pixel: vec2f) -> vec4f {
    return textureLoad(fourfold_offscreen, vec2u(pixel), 0);
}

// The camera that draws a reflection has right and left exchanged, so that faces keep their winding.
fn reflection_at(uv: vec2f) -> vec4f {
    let color = offscreen_at(vec2f(1.0 - uv.x, uv.y));
    return vec4f(color.rgb / max(globals.exposure, 1e-30), color.a);
}

fn world_up() -> vec3f {
    return vec3f(0.0, 1.0 - globals.z_up, globals.z_up);
}

fn line_of_sight(uv: vec2f) -> mat2x3f {
    let across = vec3f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 1.0);
    return mat2x3f(globals.ray_origins * across, normalize(globals.ray_ways * across));
}

fn output_prepass(position: vec3f, normal: vec3f, index: u32) -> vec4u {
    let depth = dot(globals.depth_plane, vec4f(position, 1.0));
    return vec4u(bitcast<u32>(depth), 0u, pack4x8snorm(vec4f(normal, 0.0)), index + 1u);
}
