// Places and colours a mesh for each particle.

// A solid, a card that faces the camera, or a ribbon along a trail.
override GRAIN: u32 = 0u;
// Whether it fades towards its edges, for want of a texture.
override SOFT: bool = false;

const TRAIL_SAMPLES: u32 = 13u;

struct ParticleBuffer {
    colors: array<vec4f, 8>,
    keys: array<vec4f, 8>,
    shades: array<vec4f, 2>,
    trail: vec4f,
    @size(16) newest_sample: u32,
    placement: mat4x3f,
    // How far the picture is behind the particles, in seconds.
    lag: f32,
}

@group(3) @binding(0) var<uniform> particle_buffer: ParticleBuffer;
@group(3) @binding(1) var<storage> trails: array<vec4f>;

struct Speck {
    placement: mat4x3f,
    color: vec4f,
}

fn between_keys(life: f32, start: f32, end: f32) -> f32 {
    return saturate((life - start) / max(end - start, 1e-6));
}

fn turned_about(axis: vec3f, angle: f32) -> mat3x3f {
    let c = cos(angle);
    let s = axis * sin(angle);
    let t = axis * (1.0 - c);
    return mat3x3f(t * axis.x + vec3f(c, s.z, -s.y), t * axis.y + vec3f(-s.z, c, s.x), t * axis.z + vec3f(s.y, -s.x, c));
}

// The head, and then the samples from the newest.
fn trail_point(particle: u32, head: vec3f, point: u32) -> vec3f {
    let sample = (particle_buffer.newest_sample + 2u * TRAIL_SAMPLES + 1u - min(point, TRAIL_SAMPLES)) % TRAIL_SAMPLES;
    return particle_buffer.placement * vec4f(select(trails[particle * TRAIL_SAMPLES + sample].xyz, head, point == 0u), 1.0);
}

fn scatter(vertex: Vertex) -> Speck {
    let age = vertex.place_age.w - particle_buffer.lag;
    let life = age / max(vertex.velocity_lifetime.w, 1e-20);
    var color = particle_buffer.colors[0];
    var size = particle_buffer.keys[0].z;
    for (var key = 1u; key < 8u; key++) {
        color = mix(color, particle_buffer.colors[key], between_keys(life, particle_buffer.keys[key - 1u].x, particle_buffer.keys[key].x));
        size = mix(size, particle_buffer.keys[key].z, between_keys(life, particle_buffer.keys[key - 1u].y, particle_buffer.keys[key].y));
    }
    let traits = vertex.size_angle_spin_shade;
    color *= mix(particle_buffer.shades[0], particle_buffer.shades[1], traits.w);
    size *= traits.x * length(particle_buffer.placement[0]) * f32(age >= 0.0 && vertex.place_age.w < vertex.velocity_lifetime.w);

    let head = vertex.place_age.xyz - vertex.velocity_lifetime.xyz * particle_buffer.lag;
    var middle = particle_buffer.placement * vec4f(head, 1.0);
    let rows = transpose(globals.clip_from_world);
    let right = normalize_or_zero(rows[0].xyz);
    let up = normalize_or_zero(rows[1].xyz) * globals.up;
    let angle = traits.y + traits.z * age;
    var axes = mat3x3f(right, up, cross(right, up)) * turned_about(vec3f(0.0, 0.0, 1.0), angle);
    if GRAIN == 0u {
        let axis = normalize_or_zero(fract(traits.w * vec3f(97.0, 389.0, 1543.0)) - 0.4999);
        axes = mat3x3f(particle_buffer.placement[0], particle_buffer.placement[1], particle_buffer.placement[2]) * turned_about(axis, angle);
        size /= max(length(particle_buffer.placement[0]), 1e-20);
    } else if GRAIN == 2u {
        let point = u32(round(vertex.uv.x * f32(TRAIL_SAMPLES)));
        let behind = select(particle_buffer.trail.z - particle_buffer.lag + (f32(point) - 1.0) * particle_buffer.trail.w, 0.0, point == 0u);
        let left = saturate(1.0 - behind / particle_buffer.trail.x);
        let ahead = trail_point(vertex.particle, head, max(point, 1u) - 1u);
        let along = ahead - trail_point(vertex.particle, head, max(point + 1u, 2u));
        middle = trail_point(vertex.particle, head, point);
        let across = normalize_or_zero(cross(towards_eye(middle), along));
        axes = mat3x3f(cross(across, towards_eye(middle)), across, towards_eye(middle));
        size *= particle_buffer.trail.y * sqrt(left);
        color.a *= left;
    }
    return Speck(mat4x3f(axes[0] * size, axes[1] * size, axes[2] * size, middle), color);
}

fn softness(uv: vec2f) -> f32 {
    let outwards = length((uv * 2.0 - 1.0) * vec2f(f32(GRAIN == 1u), 1.0));
    return select(1.0, 1.0 - smoothstep(0.15, 1.0, outwards), SOFT);
}
