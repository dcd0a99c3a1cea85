// What a pass reads besides the scene: the lights, and what earlier passes drew.

const PI: f32 = 3.14159265;
// The distance where there is nothing.
const FAR: f32 = 1e9;
// The side of the squares of pixels whose fastest motion is found.
const MOTION_TILE: f32 = 32.0;

struct GpuLight {
    position: vec3f,
    range: f32,
    back: vec3f,
    reach: f32,
    light: vec3f,
    first_tile: u32,
    across: vec3f,
    tiles: u32,
    up: vec3f,
    is_rectangle: u32,
    layers: vec2u,
    cone: vec2f,
}

struct Tile {
    clip_from_world: mat4x4f,
    // Its corner and its size, as shares of the atlas.
    rect: vec4f,
    texel: f32,
    bias: f32,
    normal_bias: f32,
    softness: f32,
}

struct Lighting {
    top: vec4f,
    bottom: vec4f,
    // A horizon's two colours, or a panorama's diffuse harmonics.
    surroundings: array<vec4f, 9>,
    // The cosine and the sine of the panorama's rotation.
    turn: vec2f,
    panorama_scale: f32,
    last_level: f32,
    directional: u32,
    distant: u32,
    cluster_words: u32,
    backdrop_blur: f32,
    cluster_depths: vec2f,
    // The share of a drift that the shutter is open for.
    shutter: f32,
    contact_length: f32,
    // As the camera saw the world before it drifted.
    earlier_clip: mat4x4f,
    gpu_lights: array<GpuLight, 16>,
    tiles: array<Tile, 96>,
}

@group(2) @binding(0) var<uniform> lighting: Lighting;
@group(2) @binding(1) var<uniform> settings: array<vec4f, 16>;
@group(2) @binding(2) var<storage> local_gpu_lights: array<GpuLight>;
@group(2) @binding(3) var<storage> clusters: array<u32>;
@group(2) @binding(4) var<storage> drifts: array<mat4x3f>;
@group(2) @binding(5) var shadow_sampler: sampler_comparison;
@group(2) @binding(6) var smooth_sampler: sampler;
@group(2) @binding(7) var shadow_atlas: texture_depth_2d;
@group(2) @binding(8) var panorama: texture_cube<f32>;
// The bits of distance, motion in pixels, the normal, and one more than the slot.
@group(2) @binding(9) var prepass_texture: texture_2d<u32>;
@group(2) @binding(10) var source: texture_2d<f32>;
@group(2) @binding(11) var second_source: texture_2d<f32>;
@group(2) @binding(12) var third_source: texture_2d<f32>;

struct Ray {
    origin: vec3f,
    way: vec3f,
}

fn ray_at(uv: vec2f) -> Ray {
    let across = vec3f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 1.0);
    return Ray(globals.ray_origins * across, globals.ray_ways * across);
}

fn depth_of(position: vec3f) -> f32 {
    return dot(globals.depth_plane, vec4f(position, 1.0));
}

fn prepass_at(pixel: vec2f) -> vec4u {
    return textureLoad(prepass_texture, vec2u(clamp(pixel, vec2f(0.0), globals.size - 1.0)), 0);
}

fn distance_in(texel: vec4u) -> f32 {
    return select(bitcast<f32>(texel.x), FAR, texel.w == 0u);
}

fn source_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(source, smooth_sampler, uv, 0.0);
}

fn second_source_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(second_source, smooth_sampler, uv, 0.0);
}

// From 0 up to 1, with every value near every pixel. It is the R2 sequence in whole numbers, so all GPUs agree on it.
fn dither(pixel: vec2f) -> f32 {
    return f32((u32(pixel.x) * 3242174889u + u32(pixel.y) * 2447445414u) >> 8u) / 16777216.0;
}
