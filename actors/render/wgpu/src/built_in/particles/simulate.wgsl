// Moves particles through the steps that the GPU has yet to take, as the simulation moves those on the CPU. Each has a
// place in a ring, which a newborn takes over.

const TAU: f32 = 6.28318531;
const TRAIL_SAMPLES: u32 = 13u;
const LIQUID: u32 = 7u;
const OBSTACLE: u32 = 8u;
// A box from `vector` to `extent`, round the next `turns` affectors.
const BRANCH: u32 = 9u;

struct Particle {
    position: vec3f,
    age: f32,
    velocity: vec3f,
    lifetime: f32,
    data: vec4f,
    size_angle_spin_shade: vec4f,
}

struct EmitterParams {
    lifetime: vec2f,
    speed: vec2f,
    size: vec2f,
    spin: vec2f,
    data: array<vec4f, 2>,
    extent: vec3f,
    shape: u32,
    spray_axes: array<vec4f, 3>,
    gravity: vec3f,
    spray: u32,
    seed: u32,
    capacity: u32,
    inherit: f32,
    mass: f32,
    bounce: f32,
    friction: f32,
    kills: u32,
    delta: f32,
    steps: u32,
    affectors: u32,
    has_trails: u32,
    // Whether what the ring holds is to be forgotten.
    is_fresh: u32,
    // How many steps are to be taken after these.
    later: u32,
}

struct SpawnBatch {
    placement: mat4x3f,
    travel: vec3f,
    serial: u32,
    count: u32,
    streamed: u32,
    place: u32,
    sample: u32,
}

struct ParticleAffector {
    placement: mat4x3f,
    vector: vec3f,
    kind: u32,
    numbers: vec4f,
    extent: vec3f,
    shape: u32,
    reach: f32,
    falloff: u32,
    turns: u32,
}

@group(0) @binding(0) var<uniform> rules: EmitterParams;
@group(0) @binding(1) var<storage> history: array<SpawnBatch>;
@group(0) @binding(2) var<storage> affectors: array<ParticleAffector>;
@group(0) @binding(3) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(4) var<storage, read_write> trails: array<vec4f>;

fn draw(seed: u32, which: u32) -> f32 {
    return f32(scramble(seed + which) >> 8u) / 16777216.0;
}

fn within(range: vec2f, seed: u32, which: u32) -> f32 {
    return mix(range.x, range.y, draw(seed, which));
}

fn on_sphere(height: f32, turn: f32) -> vec3f {
    let radius = sqrt(max(1.0 - height * height, 0.0));
    return vec3f(cos(turn * TAU) * radius, height, sin(turn * TAU) * radius);
}

// It stands where it was born, and has yet to move for its age.
fn newborn(births: SpawnBatch, index: u32) -> Particle {
    let seed = scramble(rules.seed ^ scramble(births.serial + index));
    let shares = vec3f(draw(seed, 0u), draw(seed, 1u), draw(seed, 2u));
    var unit = on_sphere(select(shares.x * 2.0 - 1.0, 0.0, rules.shape > 2u), shares.y);
    switch rules.shape {
        case 0u: { unit = shares * 2.0 - 1.0; }
        case 1u: { unit *= pow(max(shares.z, 1e-20), 1.0 / 3.0); }
        case 3u: { unit *= sqrt(shares.z); }
        default: {}
    }
    let axes = mat3x3f(rules.spray_axes[1].xyz, rules.spray_axes[0].xyz, rules.spray_axes[2].xyz);
    let angle = rules.spray_axes[0].w;
    var way = select(unit, unit * rules.extent, any(rules.extent != vec3f(0.0)));
    if rules.spray == 0u {
        way = axes * on_sphere(within(vec2f(1.0, cos(angle)), seed, 3u), draw(seed, 4u));
    } else if rules.spray == 1u {
        let turn = within(vec2f(-angle, angle), seed, 3u);
        way = axes * vec3f(sin(turn), cos(turn), 0.0);
    }
    let early = select(0.0, 1.0 - (f32(index) + 0.5) / f32(max(births.streamed, 1u)), index < births.streamed);
    let launch = normalize_or_zero(births.placement * vec4f(way, 0.0)) * within(rules.speed, seed, 5u);
    let velocity = launch + births.travel * rules.inherit / rules.delta;
    let age = early * rules.delta;
    let tilt = draw(seed, 10u) * TAU * f32(any(rules.spin != vec2f(0.0)));
    return Particle(
        births.placement * vec4f(unit * rules.extent, 1.0) - births.travel * early,
        age,
        velocity,
        within(rules.lifetime, seed, 6u),
        mix(rules.data[0], rules.data[1], vec4f(draw(seed, 11u), draw(seed, 12u), draw(seed, 13u), draw(seed, 14u))),
        vec4f(within(rules.size, seed, 7u), tilt, within(rules.spin, seed, 8u), draw(seed, 9u)),
    );
}

fn eddies(at: vec4f, turns: u32) -> vec3f {
    let cell = bitcast<vec4u>(vec4i(floor(at))) + vec4u(0u, 0u, 0u, turns);
    let eased = smoothstep(vec4f(0.0), vec4f(1.0), fract(at));
    var sum = vec3f(0.0);
    for (var corner = 0u; corner < 16u; corner++) {
        let far = (vec4u(corner) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(1u);
        let shares = select(1.0 - eased, eased, far == vec4u(1u));
        let seed = (cell + far) * vec4u(2654435761u, 1597334677u, 3812015801u, 2798796415u);
        let bits = (vec3u(scramble(seed.x ^ seed.y ^ seed.z ^ seed.w)) >> vec3u(0u, 10u, 20u)) & vec3u(1023u);
        sum += (vec3f(bits) / 511.5 - 1.0) * shares.x * shares.y * shares.z * shares.w;
    }
    return sum;
}

fn axes_of(it: ParticleAffector) -> mat3x3f {
    return mat3x3f(it.placement[0], it.placement[1], it.placement[2]);
}

// What a field adds to a particle's velocity in a step that is some seconds before the latest.
fn kick(field: ParticleAffector, particle: Particle, ago: f32) -> vec3f {
    let at = (particle.position - field.placement[3]) * axes_of(field);
    let velocity = particle.velocity * axes_of(field);
    let n = field.numbers;
    var change = field.vector;
    switch field.kind {
        case 1u: { change = -normalize_or_zero(at) * n.x; }
        case 2u: { change = normalize_or_zero(cross(field.vector, at)) * n.x; }
        case 3u: {
            let size = particle.size_angle_spin_shade.x;
            let drag = n.x + (n.y + n.z * size * size) * distance(field.vector, velocity);
            change = (field.vector - velocity) * drag / (rules.mass + drag * rules.delta);
        }
        case 4u: { change = eddies(vec4f(at / n.y, n.w - n.z * ago), field.turns) * n.x; }
        case 5u: {
            let load = (n.y + n.x * rules.delta / 2.0) * rules.delta / rules.mass;
            change = -(at * n.x + velocity * n.y) / max(1.0 + load / 2.0, load) / rules.mass;
        }
        case 6u: {
            let axis = normalize_or_zero(field.vector);
            let angle = length(field.vector) * rules.delta;
            let across = velocity - axis * dot(axis, velocity);
            change = (across * (cos(angle) - 1.0) + cross(across, axis) * sin(angle)) / rules.delta;
        }
        case LIQUID: {
            change = (-(rules.gravity * axes_of(field)) * n.x - velocity * n.y) * f32(at.y < n.z);
        }
        case 0u: {}
        default: {
            change = custom_force(field.kind, at, velocity, rules.mass, field.vector.x - ago, n) / rules.mass;
        }
    }
    let unit = abs(select(at, vec3f(at.x, min(at.y, 0.0), at.z), field.kind == LIQUID) / field.extent);
    let is_held = field.shape == 0u || select(max(unit.x, max(unit.y, unit.z)), length(unit), field.shape == 1u) <= 1.0;
    let far = length(at) / field.reach;
    let strength = select(select(1.0, max(1.0 - far, 0.0), field.falloff == 1u), 1.0 / max(far * far, 1.0), field.falloff == 2u);
    return axes_of(field) * change * strength * f32(is_held) * rules.delta;
}

// The normal where a move first enters an obstacle, and the share of the move up to there, which is over 1 if it does not.
fn entry(it: ParticleAffector, start: vec3f, travel: vec3f) -> vec4f {
    let at = (start - it.placement[3]) * axes_of(it) / it.extent;
    let way = travel * axes_of(it) / it.extent;
    let pace = 1.0 / select(way, vec3f(1e-20), abs(way) < vec3f(1e-20));
    let near = -at * pace - abs(pace);
    let far = -at * pace + abs(pace);
    var share = max(near.x, max(near.y, near.z));
    var normal = -sign(way) * step(vec3f(share), near);
    var is_met = share <= min(far.x, min(far.y, far.z));
    if it.shape == 1u {
        let room = dot(at, way) * dot(at, way) - dot(way, way) * (dot(at, at) - 1.0);
        share = (-dot(at, way) - sqrt(max(room, 0.0))) / max(dot(way, way), 1e-30);
        normal = (at + way * share) / it.extent;
        is_met = room > 0.0;
    }
    return vec4f(normalize_or_zero(axes_of(it) * normal), select(2.0, share, is_met && share >= 0.0));
}

fn touches(branch: ParticleAffector, start: vec3f, end: vec3f) -> bool {
    return all(max(start, end) >= branch.vector) && all(min(start, end) <= branch.extent);
}

// The affectors before `fields` are fields, and the rest are obstacles.
fn coast(particle: ptr<function, Particle>, seconds: f32, fields: u32) {
    var left = seconds;
    for (var bounce = 0u; bounce < 3u; bounce++) {
        let travel = (*particle).velocity * left;
        var hit = vec4f(0.0, 0.0, 0.0, 1.0);
        for (var index = fields; index < rules.affectors; index++) {
            let it = affectors[index];
            if it.kind == BRANCH {
                index += select(it.turns, 0u, touches(it, (*particle).position, (*particle).position + travel));
                continue;
            }
            let found = entry(it, (*particle).position, travel);
            hit = select(hit, found, found.w < hit.w);
        }
        (*particle).position += travel * hit.w + hit.xyz * 1e-3;
        if hit.w >= 1.0 {
            break;
        }
        left *= 1.0 - hit.w;
        (*particle).age = select((*particle).age, (*particle).lifetime, rules.kills != 0u);
        let closing = -dot((*particle).velocity, hit.xyz);
        let along = (*particle).velocity + hit.xyz * closing;
        let slowed = max(length(along) - rules.friction * (1.0 + rules.bounce) * closing, 0.0);
        (*particle).velocity = normalize_or_zero(along) * slowed + hit.xyz * closing * rules.bounce;
    }
}

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= rules.capacity {
        return;
    }
    var particle = particles[id.x];
    particle.lifetime *= f32(rules.is_fresh == 0u);
    var fields = 0u;
    while fields < rules.affectors && affectors[fields].kind != OBSTACLE && affectors[fields].kind != BRANCH {
        fields++;
    }
    for (var index = 0u; index < rules.steps; index++) {
        let births = history[index];
        let order = (id.x + rules.capacity - births.place) % rules.capacity;
        if order < births.count {
            particle = newborn(births, order);
            for (var sample = 0u; sample < TRAIL_SAMPLES * rules.has_trails; sample++) {
                trails[id.x * TRAIL_SAMPLES + sample] = vec4f(particle.position, 0.0);
            }
            coast(&particle, particle.age, fields);
        } else if particle.age < particle.lifetime {
            if rules.has_trails != 0u && births.sample < TRAIL_SAMPLES {
                trails[id.x * TRAIL_SAMPLES + births.sample] = vec4f(particle.position, 0.0);
            }
            for (var field = 0u; field < fields; field++) {
                particle.velocity += kick(affectors[field], particle, f32(rules.later + rules.steps - index) * rules.delta);
            }
            particle.velocity += rules.gravity * rules.delta;
            particle.age += rules.delta;
            coast(&particle, rules.delta, fields);
        }
    }
    particles[id.x] = particle;
}
