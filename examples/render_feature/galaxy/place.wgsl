// Places each star from its number and the time alone, so that a replay or a seek shows the same picture.

struct Settings {
    matrix: mat4x4f,
    stars: f32,
    arms: f32,
    radius: f32,
    time: f32,
}

struct Star {
    position_size: vec4f,
    light: vec4f,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read_write> stars: array<Star>;

// Four numbers from 0 to 1.
fn random(seed: u32) -> vec4f {
    var bits = (seed + 1u) * vec4u(747796405u, 2891336453u, 277803737u, 1597334677u);
    bits = (bits ^ (bits >> vec4u(15u))) * 2246822519u;
    bits = (bits ^ (bits >> vec4u(13u))) * 3266489917u;
    return vec4f(bits >> vec4u(8u)) / 16777216.0;
}

@compute @workgroup_size(64)
fn place(@builtin(global_invocation_id) id: vec3u) {
    if f32(id.x) >= settings.stars {
        return;
    }
    let a = random(2u * id.x);
    let b = random(2u * id.x + 1u);
    let out = pow(a.x, 1.4);
    let angle = floor(a.y * settings.arms) / settings.arms * 6.2831853 + out * 5.0 - settings.time * 0.15;
    let scatter = (b.xyz - 0.5) * a.z * vec3f(0.45, 0.16 * (1.2 - out), 0.45);
    let position = (vec3f(cos(angle), 0.0, sin(angle)) * out + scatter) * settings.radius;
    let color = mix(vec3f(1.0, 0.55, 0.22), vec3f(0.2, 0.42, 1.0), sqrt(out));
    let size = settings.radius * (0.004 + 0.006 * pow(b.w, 8.0));
    stars[id.x] = Star(vec4f((settings.matrix * vec4f(position, 1.0)).xyz, size), vec4f(color * (0.1 + 0.9 * a.w * a.w), 0.0));
}
