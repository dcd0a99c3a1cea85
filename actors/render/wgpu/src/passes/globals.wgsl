// What meshes and primitives both read. It differs between the scene, the screen and each shadow map.

struct Globals {
    clip_from_world: mat4x4f,
    // The camera's position, or with w = 0 the direction towards one whose rays are parallel.
    eye: vec4f,
    // Its dot product with a point is the point's distance in front of the camera.
    depth_plane: vec4f,
    // From a place across clip space, and a one, to its line of sight: where that starts, and its way for a unit of depth.
    ray_origins: mat3x3f,
    ray_ways: mat3x3f,
    // Where the world's own origin is.
    origin: vec3f,
    time: f32,
    // In physical pixels.
    size: vec2f,
    scale_factor: f32,
    // -1 if the camera's +Y is down, and otherwise 1.
    up: f32,
    exposure: f32,
    fog_falloff: f32,
    // 1 if the world has +Z up, and 0 if it has +Y.
    z_up: f32,
    // As `eye`, at any scale, but in a shadow map it is the light.
    viewer: vec4f,
    // In a reflection, the plane that it is in. Its dot product with a point in front of that is positive.
    mirror: vec4f,
    fog_color: vec3f,
    fog_density: f32,
    fog_glow: vec3f,
    fog_ground_density: f32,
    fog_glow_direction: vec3f,
    fog_level: f32,
}

@group(0) @binding(0) var<uniform> globals: Globals;
// By slot, the rows of each node's matrix.
@group(0) @binding(1) var<storage> placements: array<mat3x4f>;

fn fourfold_placement(slot: u32) -> mat4x3f {
    return transpose(placements[slot]);
}
