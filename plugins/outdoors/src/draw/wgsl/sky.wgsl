// The sky, with the sun, the moon, the stars and the clouds.

const SUN_RADIUS: f32 = 0.011;
const MOON_RADIUS: f32 = 0.017;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

// One star in each cell of a grid on a cube round the sky. Each is about a pixel wide.
fn stars_at(way: vec3f, cells: f32, crowding: f32) -> vec3f {
    let size = abs(way);
    let largest = max(size.x, max(size.y, size.z));
    let is_face = size == vec3f(largest);
    let cell = select(floor(way / largest * cells), sign(way) * cells, is_face);
    let place = random_shares(vec3i(cell));
    let kind = random_shares(vec3i(cell) + 7919);
    let star = normalize(select(cell + 0.25 + 0.5 * place, cell, is_face));
    let width = max(air.pixel, 4e-4) * 0.7;
    let away = distance(star, way) / width;
    let brightness = (0.025 + 0.25 * pow(kind.x, 6.0) + 2.5 * pow(kind.x, 60.0)) * f32(kind.y < crowding) * min(1.0, pow(7e-4 / width, 1.5));
    return mix(vec3f(1.0, 0.8, 0.6), vec3f(0.7, 0.82, 1.0), kind.z) * brightness * exp(-away * away);
}

fn night_sky(way: vec3f) -> vec3f {
    let fixed = air.stars * way;
    let pole = normalize(vec3f(0.62, 0.46, -0.64));
    let core = normalize(vec3f(0.6, -0.48, 0.236));
    let around = atan2(dot(fixed, cross(pole, core)), dot(fixed, core));
    let latitude = dot(fixed, pole);
    let uv = vec2f(around / TAU * 3.0, latitude * 0.7);
    let clumps = noise_at(uv, 0.0).r;
    let dust = noise_at(uv * 2.0 + 0.3, 0.0).r;
    let bulge = exp(-around * around * 1.2);
    let across = latitude / (0.1 + 0.08 * bulge) + clumps - 0.5;
    let lane = 1.0 - 0.85 * ramp(0.38, 0.66, dust) * exp(-across * across * 2.5);
    let band = exp(-across * across) * (0.25 + clumps) * lane * (1.0 + bulge);
    let glow = mix(vec3f(0.6, 0.7, 1.0), vec3f(1.0, 0.84, 0.72), bulge) * band * 0.04;
    return glow + stars_at(fixed, 46.0, 0.5) + stars_at(fixed, 120.0, 0.1 + 0.6 * band) * 0.3;
}

// Its light, and how much of what is behind it it hides.
fn moon_at(way: vec3f) -> vec4f {
    let offset = (way - air.moon) / MOON_RADIUS;
    let away = length(offset);
    let normal = offset - air.moon * sqrt(saturate(1.0 - away * away));
    let seas = mix(0.5, 1.0, ramp(0.35, 0.6, noise_at((air.stars * offset).xy * 0.17, 0.006).r));
    let disc = ramp(1.0 + air.pixel / MOON_RADIUS + 1e-3, 1.0 - air.pixel / MOON_RADIUS, away);
    let face = vec3f(1.0, 0.97, 0.9) * seas * ramp(-0.05, 0.35, dot(normal, air.sun)) * mix(0.35, 1.3, air.night);
    return vec4f(face * disc + vec3f(0.5, 0.62, 0.9) * air.night * 0.12 / (1.0 + away * away * 0.16), disc);
}

@fragment
fn sky(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let sight = line_of_sight(pixel.xy / picture_size());
    let way = sight[1];
    var beyond = moon_at(way);
    if air.night > 0.0 {
        beyond += vec4f(night_sky(way) * air.night * (1.0 - beyond.a), 0.0);
    }
    let sun = ramp(SUN_RADIUS + air.pixel + 1e-5, SUN_RADIUS - air.pixel, distance(way, air.sun)) * air.direct * 14.0 * (1.0 - air.night);
    let light = sky_light(way) + (beyond.rgb + sun) * ramp(-0.01, 0.03, way.y) * ramp(1.0, 0.75, air.clouds);
    // The haze is a layer, so there is the more of it the lower one looks.
    var color = fogged(vec4f(exposed(light), 1.0), sight[0] + way * 1700.0 / max(way.y + 0.004, 0.004));
    if air.is_reflection > 0.5 || air.eye.y - air.origin.y <= air.cloud_base {
        let cloud = smoothed(shown_cloud(cloud_along(sight[0], way, pixel.xy), sight[0], way), pixel.xy);
        color = cloud + color * (1.0 - cloud.a);
    }
    return output_color(color);
}

struct NearCloud {
    @builtin(frag_depth) depth: f32,
    @location(0) color: vec4f,
}

// From within the clouds or above them, they are in front of the ground.
@fragment
fn near_clouds(@builtin(position) pixel: vec4f) -> NearCloud {
    let sight = line_of_sight(pixel.xy / picture_size());
    let cloud = cloud_along(sight[0], sight[1], pixel.xy);
    let clip = clip_position(sight[0] + sight[1] * max(cloud.distance, 1.0));
    return NearCloud(saturate(clip.z / clip.w), output_color(smoothed(shown_cloud(cloud, sight[0], sight[1]), pixel.xy)));
}
