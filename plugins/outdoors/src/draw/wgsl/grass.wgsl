// Blades of grass round the camera. A blade's place follows from its tile and its number, and a higher number is drawn only nearer.

const GRASS_TILE: f32 = 8.0;
const BLADES: f32 = 8192.0;
// The distances to which all blades are drawn, and any.
const GRASS_RANGE = vec2f(7.0, 70.0);

struct Blade {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) color: vec3f,
    @location(2) normal: vec3f,
    @location(3) ambient_sunlight: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) tile: vec4f) -> Blade {
    let blade = index / 5u;
    // Four blades grow from each tuft.
    let tuft = random_shares(vec3i(vec2i(tile.xy), i32(blade / 4u)));
    let own = random_shares(vec3i(vec2i(tile.xy), -1 - i32(blade)));
    let out = vec2f(cos(own.x * TAU), sin(own.x * TAU));
    let place = (tile.xy + tuft.xy) * GRASS_TILE + out * 0.05;
    let surface = surface_at(place);
    let root = vec3f(place.x, surface.x, place.y);
    let distance = plant_distance(root);
    let range = min(GRASS_RANGE.x * sqrt(BLADES / f32(blade + 1u)), GRASS_RANGE.y);
    var result: Blade;
    if distance > range || !is_on_land(place) {
        return result;
    }
    let ground = ground_at(root, surface.yz, 0.25);
    let lushness = noise_at(place / 17.0, 0.0).g;
    let size = ramp(range, 0.72 * range, distance) * ramp(0.0, 0.3, ground.grass - 0.35 * tuft.z);
    let height = land.grass * size * ground.grass * (0.35 + 0.6 * own.y + 0.7 * lushness * tuft.z);

    let along = f32(index % 5u / 2u) / 2.0;
    let side = select(f32(index % 5u % 2u) * 2.0 - 1.0, 0.0, along == 1.0) * (1.0 - 0.5 * along);
    // Gusts run across the field with the wind.
    let gust = noise_at(place / 70.0 - air.cloud_drift * 80.0, 0.0).r;
    let flutter = sin(TAU * (air.time * 1.3 + own.z));
    let push = land.wind.xz * (0.11 * gust + 0.012 * flutter) + out * (0.15 + 0.6 * own.z);
    let lean = push / sqrt(1.0 + dot(push, push)) * along;
    let stem = vec3f(lean.x, sqrt(1.0 - 0.7 * dot(lean, lean)), lean.y) * along * height;
    let width = 0.009 * max(1.0, distance / 5.0) * size;
    result.position = in_picture(root + stem + vec3f(-out.y, 0.0, out.x) * side * width);
    result.clip = clip_position(result.position);
    let tip = mix(vec3f(1.25, 1.3, 1.0), vec3f(2.1, 1.6, 1.5), ramp(0.75, 1.0, own.y * lushness + 0.3));
    let nearness = ramp(GRASS_RANGE.y, 12.0, distance);
    result.color = ground.color * mix(vec3f(1.0), mix(vec3f(0.6), tip, along) * (0.85 + 0.3 * own.z), nearness);
    result.normal = ground.normal + turned_to_picture(vec3f(out.x, 0.2, out.y) + land.light * 0.6) * 0.4 * nearness;
    result.ambient_sunlight = vec2f(ground.ambient, sunlight_at(root));
    return result;
}

@fragment
fn fragment(in: Blade) -> @location(0) vec4f {
    let ground = Ground(in.color, in.normal, 1.0, in.ambient_sunlight.x, in.ambient_sunlight.y);
    return shown(light_on_ground(ground, in.position, in.clip.xy), in.position);
}
