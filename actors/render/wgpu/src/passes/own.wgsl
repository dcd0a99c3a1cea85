// What the application's own passes may call, and their entry points. It stands alone, so that no other name can clash
// with theirs. The bindings are those of `globals.wgsl` and `inputs.wgsl`.

@group(0) @binding(0) var<uniform> fourfold_globals: array<vec4f, 15>;
@group(2) @binding(1) var<uniform> fourfold_settings: array<vec4f, 16>;
@group(2) @binding(6) var fourfold_sampler: sampler;
@group(2) @binding(9) var fourfold_prepass: texture_2d<u32>;
@group(2) @binding(10) var fourfold_first: texture_2d<f32>;
@group(2) @binding(11) var fourfold_second: texture_2d<f32>;
@group(2) @binding(12) var fourfold_third: texture_2d<f32>;

fn first_input(uv: vec2f) -> vec4f {
    return textureSampleLevel(fourfold_first, fourfold_sampler, uv, 0.0);
}

fn second_input(uv: vec2f) -> vec4f {
    return textureSampleLevel(fourfold_second, fourfold_sampler, uv, 0.0);
}

fn third_input(uv: vec2f) -> vec4f {
    return textureSampleLevel(fourfold_third, fourfold_sampler, uv, 0.0);
}

fn picture_size() -> vec2f {
    return fourfold_globals[13].xy;
}

fn scene_time() -> f32 {
    return fourfold_globals[12].w;
}

fn uniform_value(slot: u32) -> vec4f {
    return fourfold_settings[min(slot, 15u)];
}

fn fourfold_prepass_at(uv: vec2f) -> vec4u {
    return textureLoad(fourfold_prepass, vec2u(clamp(uv * picture_size(), vec2f(0.0), picture_size() - 1.0)), 0);
}

fn scene_distance(uv: vec2f) -> f32 {
    let texel = fourfold_prepass_at(uv);
    return select(bitcast<f32>(texel.x), 1e9, texel.w == 0u);
}

fn scene_normal(uv: vec2f) -> vec3f {
    return unpack4x8snorm(fourfold_prepass_at(uv).z).xyz;
}

struct fourfold_Cover {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn fourfold_vertex(@builtin(vertex_index) index: u32) -> fourfold_Cover {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return fourfold_Cover(vec4f(corner * 2.0 - 1.0, 0.0, 1.0), vec2f(corner.x, 1.0 - corner.y));
}

@fragment
fn fourfold_fragment(in: fourfold_Cover) -> @location(0) vec4f {
    return pixel(in.uv);
}
