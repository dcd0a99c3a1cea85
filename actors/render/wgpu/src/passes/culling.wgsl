// Keeps the instances of one draw that are seen, in their order. Each invocation has 32 of them. The first stage notes which are
// seen and counts them, and the second copies them to their places.

// How many invocations share a subtotal.
const BLOCK = 128u;
// The words of an indirect draw.
const ARGUMENTS = 5u;

// As `Job`.
struct Job {
    sides: mat4x4f,
    ends: mat4x4f,
    sphere: vec4f,
    instances: vec2u,
    corners: vec2u,
    first_tally: u32,
    first_mask: u32,
    first_seen: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage> placements: array<mat3x4f>;
@group(0) @binding(2) var<storage> instances: array<vec2u>;
// For each job: its draw's arguments, the subtotals, and each invocation's mask.
@group(0) @binding(3) var<storage, read_write> tallies: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> seen: array<vec2u>;

fn is_seen(slot: u32) -> bool {
    let rows = placements[slot];
    let center = vec4f(vec4f(job.sphere.xyz, 1.0) * rows, 1.0);
    // As `Affine3x4::stretch`.
    let lengths = rows[0].xyz * rows[0].xyz + rows[1].xyz * rows[1].xyz + rows[2].xyz * rows[2].xyz;
    let slants = abs(rows[0].xyz * rows[0].yzx + rows[1].xyz * rows[1].yzx + rows[2].xyz * rows[2].yzx);
    let sums = lengths + slants + slants.zxy;
    let radius = job.sphere.w * sqrt(max(max(sums.x, sums.y), sums.z));
    return all(min(job.sides * center, job.ends * center) >= vec4f(-radius));
}

@compute @workgroup_size(64)
fn test(@builtin(global_invocation_id) id: vec3u) {
    let first = job.instances.x + id.x * 32u;
    if first >= job.instances.y {
        return;
    }
    var mask = 0u;
    for (var at = first; at < min(first + 32u, job.instances.y); at++) {
        mask |= u32(is_seen(instances[at].x)) << (at - first);
    }
    atomicStore(&tallies[job.first_mask + id.x], mask);
    atomicAdd(&tallies[job.first_tally + ARGUMENTS + id.x / BLOCK], countOneBits(mask));
}

@compute @workgroup_size(64)
fn keep(@builtin(global_invocation_id) id: vec3u) {
    let first = job.instances.x + id.x * 32u;
    if first >= job.instances.y {
        return;
    }
    var count = 0u;
    for (var block = 0u; block < id.x / BLOCK; block++) {
        count += atomicLoad(&tallies[job.first_tally + ARGUMENTS + block]);
    }
    for (var other = id.x / BLOCK * BLOCK; other < id.x; other++) {
        count += countOneBits(atomicLoad(&tallies[job.first_mask + other]));
    }
    for (var mask = atomicLoad(&tallies[job.first_mask + id.x]); mask != 0u; mask &= mask - 1u) {
        seen[job.first_seen + count] = instances[first + firstTrailingBit(mask)];
        count++;
    }
    if first + 32u >= job.instances.y {
        atomicStore(&tallies[job.first_tally], job.corners.y - job.corners.x);
        atomicStore(&tallies[job.first_tally + 1u], count);
        atomicStore(&tallies[job.first_tally + 2u], job.corners.x);
    }
}
