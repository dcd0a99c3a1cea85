// Puts matrices in their places in a column. Each has its slot in the lane that its first axis leaves spare.

@group(0) @binding(0) var<storage> placements: array<array<vec4u, 4>>;
@group(0) @binding(1) var<storage, read_write> column: array<array<vec4u, 4>>;

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    column[placements[id.x][0].w] = placements[id.x];
}
