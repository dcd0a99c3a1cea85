// Makes the matrices of one cluster of nodes in each workgroup, from their poses at the two ends of a step.

// As `PlacingJob`.
struct Job {
    above: mat3x4f,
    fine: vec3f,
    cluster: u32,
    turns: vec2u,
    moving: vec2u,
    alpha: f32,
    is_scaled: u32,
}

struct Pose {
    rotation: vec4f,
    position: vec3f,
}

@group(0) @binding(0) var<storage> jobs: array<Job>;
// By slot, a rotation and then a position.
@group(0) @binding(1) var<storage> first_poses: array<array<f32, 7>>;
@group(0) @binding(2) var<storage> second_poses: array<array<f32, 7>>;
@group(0) @binding(3) var<storage> scales: array<array<f32, 3>>;
@group(0) @binding(4) var<storage, read_write> placements: array<mat3x4f>;

fn has_bit(bits: vec2u, place: u32) -> bool {
    return (select(bits.x, bits.y, place >= 32u) >> (place & 31u) & 1u) == 1u;
}

fn pose_in(is_second: bool, slot: u32) -> Pose {
    var parts: array<f32, 7>;
    if is_second {
        parts = second_poses[slot];
    } else {
        parts = first_poses[slot];
    }
    return Pose(vec4f(parts[0], parts[1], parts[2], parts[3]), vec3f(parts[4], parts[5], parts[6]));
}

// By Eberly's series, since a GPU's sine may be far from exact. What does not turn stays exactly as it is.
fn slerp(start: vec4f, either_end: vec4f, alpha: f32) -> vec4f {
    let end = select(either_end, -either_end, dot(start, either_end) < 0.0);
    let cosine_less_one = -0.5 * dot(end - start, end - start);
    let shares = vec2f(1.0 - alpha, alpha);
    var term = shares;
    var sum = vec2f(0.0);
    for (var power = 1.0; power <= 14.0; power += 1.0) {
        term *= (shares * shares - power * power) * (cosine_less_one / (power * (2.0 * power + 1.0)));
        sum += term;
    }
    return start + ((end - start) * alpha + (start * sum.x + end * sum.y));
}

@compute @workgroup_size(64)
fn place(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) member: u32) {
    let job = jobs[group.y * groups.x + group.x];
    let slot = job.cluster * 64u + member;
    let is_second = has_bit(job.turns, member);
    var pose = pose_in(is_second, slot);
    if has_bit(job.moving, member) {
        let start = pose_in(!is_second, slot);
        pose = Pose(slerp(start.rotation, pose.rotation, job.alpha), start.position + (pose.position - start.position) * job.alpha);
    }
    var scale = vec4f(1.0);
    if job.is_scaled != 0u {
        scale = vec4f(scales[slot][0], scales[slot][1], scales[slot][2], 1.0);
    }
    let q = pose.rotation;
    let twice = q.xyz + q.xyz;
    let squares = q.xyz * twice;
    let products = q.xxy * twice.yzz;
    let spun = q.w * twice.zyx;
    let rows = mat4x4f(
        vec4f(1.0 - (squares.y + squares.z), products.x - spun.x, products.y + spun.y, pose.position.x) * scale,
        vec4f(products.x + spun.x, 1.0 - (squares.x + squares.z), products.z - spun.z, pose.position.y) * scale,
        vec4f(products.y - spun.y, products.z + spun.z, 1.0 - (squares.x + squares.y), pose.position.z) * scale,
        vec4f(0.0, 0.0, 0.0, 1.0),
    );
    placements[slot] = rows * job.above - mat3x4f(vec4f(0.0, 0.0, 0.0, job.fine.x), vec4f(0.0, 0.0, 0.0, job.fine.y), vec4f(0.0, 0.0, 0.0, job.fine.z));
}
