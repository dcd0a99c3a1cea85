// Puts matrices in their places in a column.

struct Placed {
    rows: array<vec4u, 3>,
    slot: u32,
}

@group(0) @binding(0) var<storage> placements: array<Placed>;
@group(0) @binding(1) var<storage, read_write> column: array<array<vec4u, 3>>;

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    column[placements[id.x].slot] = placements[id.x].rows;
}
