// The functions that a render feature's own pipelines may call.

@group(2) @binding(0) var fourfold_offscreen: texture_2d<f32>;
@group(2) @binding(1) var fourfold_sampler: sampler;

fn node_matrix(index: u32) -> mat4x3f {
    return fourfold_placement(index);
}

fn offscreen_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(fourfold_offscreen, fourfold_sampler, uv, 0.0);
}

fn offscreen_texel(pixel: vec2f) -> vec4f {
    return textureLoad(fourfold_offscreen, vec2u(pixel), 0);
}

fn output_prepass(position: vec3f, normal: vec3f, index: u32) -> vec4u {
    let depth = dot(globals.depth_plane, vec4f(position, 1.0));
    return vec4u(bitcast<u32>(depth), 0u, pack4x8snorm(vec4f(normal, 0.0)), index + 1u);
}
