// The weather, and the noise that everything outdoors is made of. Directions are in the picture's space.

const TAU: f32 = 6.28318531;

struct Air {
    sun: vec3f,
    // It starts again after 600 seconds, so each rate that it is multiplied by has two decimals at most.
    time: f32,
    // The direction to the sun or the moon, whichever lights the scene.
    source: vec3f,
    clouds: f32,
    // The lux from that, above the clouds.
    direct: vec3f,
    storm: f32,
    zenith: vec3f,
    rain: f32,
    horizon: vec3f,
    night: f32,
    glow: vec3f,
    // The angle of a pixel.
    pixel: f32,
    moon: vec3f,
    far: f32,
    wind: vec3f,
    cloud_base: f32,
    ambient: vec3f,
    is_reflection: f32,
    // How far the clouds have gone, as a share of the width in which they repeat. Any whole multiple of it moves a texture smoothly.
    cloud_drift: vec2f,
    rain_drift: vec2f,
    // The place that the weather's heights count from.
    origin: vec3f,
    has_weather: f32,
    eye: vec3f,
    forward: vec4f,
    stars: mat3x3f,
}

@group(1) @binding(0) var<uniform> air: Air;
// Cloudy noise, puffy noise, and the slope of a rocky surface.
@group(1) @binding(1) var noise_map: texture_2d<f32>;
@group(1) @binding(2) var tiling: sampler;

// `footprint` is the width of a pixel, in the units of `uv`.
fn noise_at(uv: vec2f, footprint: f32) -> vec4f {
    return textureSampleLevel(noise_map, tiling, uv, log2(max(footprint * 256.0, 1.0)));
}

// Three unrelated numbers from 0 to 1, by Jarzynski and Olano's PCG hash.
fn random_shares(cell: vec3i) -> vec3f {
    var v = bitcast<vec3u>(cell) * 1664525u + 1013904223u;
    v.x += v.y * v.z;
    v.y += v.z * v.x;
    v.z += v.x * v.y;
    v ^= v >> vec3u(16u);
    v.x += v.y * v.z;
    v.y += v.z * v.x;
    v.z += v.x * v.y;
    return vec3f(v >> vec3u(8u)) / 16777216.0;
}

// As `smoothstep`, whose ends may be in either order.
fn ramp(start: f32, end: f32, at: f32) -> f32 {
    return smoothstep(0.0, 1.0, (at - start) / (end - start));
}

// How tall the cloud is over a place, as a share of its layer. It is negative in a gap.
fn cloud_height(place: vec2f, footprint: f32) -> f32 {
    let uv = (place - air.origin.xz) / 14000.0 - air.cloud_drift;
    let shape = 0.58 * noise_at(uv, max(footprint / 14000.0, 0.009)).r + 0.42 * noise_at(uv * 2.0, footprint / 7000.0).g;
    return (shape - mix(0.72, 0.16, air.clouds) - 0.3 * ramp(0.1, 0.0, air.clouds)) * mix(3.1, 1.5, air.clouds);
}

// The clear sky, before the haze.
fn sky_light(way: vec3f) -> vec3f {
    let low = 1.0 - saturate(way.y);
    let facing = saturate(dot(way, air.sun) * 0.5 + 0.5);
    let round_sun = pow(facing, 7.0) * pow(low, 7.0) * 0.8 + pow(facing, 200.0) * 0.45 + pow(facing, 3000.0) * 1.2;
    return mix(air.zenith, air.horizon, 0.07 + 0.8 * pow(low, 5.0)) + air.glow * round_sun;
}
