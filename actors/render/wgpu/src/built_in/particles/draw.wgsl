// Places and colours a mesh for each particle.

// The low bits of the variant say whether it is a solid, a card that faces the camera, or a ribbon along a trail. The next says
// whether it fades towards its edges, for want of a texture.
const PARTICLE_SOLID: u32 = 0u;
const PARTICLE_CARD: u32 = 1u;
const PARTICLE_RIBBON: u32 = 2u;
const PARTICLE_SOFT: u32 = 4u;

const PARTICLE_TRAIL_SAMPLES: u32 = 13u;

struct ParticleStyle {
    colors: array<vec4f, 8>,
    keys: array<vec4f, 8>,
    shades: array<vec4f, 2>,
    trail: vec4f,
    @size(16) newest_sample: u32,
    placement: mat4x3f,
    // How far the picture is behind the particles, in seconds.
    lag: f32,
}

@group(3) @binding(0) var<uniform> particles: ParticleStyle;
@group(3) @binding(1) var<storage> particle_trails: array<vec4f>;

fn particle_key_share(life: f32, start: f32, end: f32) -> f32 {
    return saturate((life - start) / max(end - start, 1e-6));
}

fn particle_turn(axis: vec3f, angle: f32) -> mat3x3f {
    let c = cos(angle);
    let s = axis * sin(angle);
    let t = axis * (1.0 - c);
    return mat3x3f(t * axis.x + vec3f(c, s.z, -s.y), t * axis.y + vec3f(-s.z, c, s.x), t * axis.z + vec3f(s.y, -s.x, c));
}

// The head, and then the samples from the newest.
fn particle_trail_point(particle: u32, head: vec3f, point: u32) -> vec3f {
    let sample = (particles.newest_sample + 2u * PARTICLE_TRAIL_SAMPLES + 1u - min(point, PARTICLE_TRAIL_SAMPLES)) % PARTICLE_TRAIL_SAMPLES;
    return particles.placement * vec4f(select(particle_trails[particle * PARTICLE_TRAIL_SAMPLES + sample].xyz, head, point == 0u), 1.0);
}

fn particle_instance(vertex: Vertex, feature: Feature) -> Instance {
    let place_age = vertex.instance_a;
    let velocity_lifetime = vertex.instance_b;
    let shape = feature.variant & 3u;
    let age = place_age.w - particles.lag;
    let life = age / max(velocity_lifetime.w, 1e-20);
    var color = particles.colors[0];
    var size = particles.keys[0].z;
    for (var key = 1u; key < 8u; key++) {
        color = mix(color, particles.colors[key], particle_key_share(life, particles.keys[key - 1u].x, particles.keys[key].x));
        size = mix(size, particles.keys[key].z, particle_key_share(life, particles.keys[key - 1u].y, particles.keys[key].y));
    }
    let traits = vertex.instance_d;
    color *= mix(particles.shades[0], particles.shades[1], traits.w);
    size *= traits.x * length(particles.placement[0]) * f32(age >= 0.0 && place_age.w < velocity_lifetime.w);

    let head = place_age.xyz - velocity_lifetime.xyz * particles.lag;
    var middle = particles.placement * vec4f(head, 1.0);
    let rows = transpose(globals.clip_from_world);
    let right = normalize_or_zero(rows[0].xyz);
    let up = normalize_or_zero(rows[1].xyz) * globals.up;
    let angle = traits.y + traits.z * age;
    var axes = mat3x3f(right, up, cross(right, up)) * particle_turn(vec3f(0.0, 0.0, 1.0), angle);
    if shape == PARTICLE_SOLID {
        let axis = normalize_or_zero(fract(traits.w * vec3f(97.0, 389.0, 1543.0)) - 0.4999);
        axes = mat3x3f(particles.placement[0], particles.placement[1], particles.placement[2]) * particle_turn(axis, angle);
        size /= max(length(particles.placement[0]), 1e-20);
    } else if shape == PARTICLE_RIBBON {
        let point = u32(round(vertex.uv.x * f32(PARTICLE_TRAIL_SAMPLES)));
        let behind = select(particles.trail.z - particles.lag + (f32(point) - 1.0) * particles.trail.w, 0.0, point == 0u);
        let left = saturate(1.0 - behind / particles.trail.x);
        let ahead = particle_trail_point(vertex.instance_index, head, max(point, 1u) - 1u);
        let along = ahead - particle_trail_point(vertex.instance_index, head, max(point + 1u, 2u));
        middle = particle_trail_point(vertex.instance_index, head, point);
        let across = normalize_or_zero(cross(towards_eye(middle), along));
        axes = mat3x3f(cross(across, towards_eye(middle)), across, towards_eye(middle));
        size *= particles.trail.y * sqrt(left);
        color.a *= left;
    }
    return Instance(mat4x3f(axes[0] * size, axes[1] * size, axes[2] * size, middle), color, vertex.instance_c);
}

fn particle_soften(in: Fragment, feature: Feature, material: ptr<function, Material>) {
    if (feature.variant & PARTICLE_SOFT) != 0u {
        let outwards = length((in.uv.xy * 2.0 - 1.0) * vec2f(f32((feature.variant & 3u) == PARTICLE_CARD), 1.0));
        (*material).color.a *= 1.0 - smoothstep(0.15, 1.0, outwards);
    }
}
