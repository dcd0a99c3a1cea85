// What meshes and marks both read.

struct Globals {
    clip_from_world: mat4x4f,
    shadow_from_world: mat4x4f,
    // The camera's position, or with w = 0 the direction towards one whose rays are parallel.
    eye: vec4f,
    // Its dot product with a point is the point's distance in front of the camera.
    depth_plane: vec4f,
    top: vec4f,
    bottom: vec4f,
    sky: vec4f,
    ground: vec4f,
    towards_light: array<vec4f, 4>,
    illuminance: array<vec4f, 4>,
    lamps: u32,
    shadow_lamp: u32,
    shadow_texel: f32,
    shadow_reach: f32,
    // In physical pixels.
    size: vec2f,
    scale_factor: f32,
    // -1 if the camera's +Y is down, and otherwise 1.
    up: f32,
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(0) @binding(1) var<storage> placements: array<mat4x3f>;
