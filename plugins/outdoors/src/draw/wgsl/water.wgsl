// The sea and the river. `water.rs` works out the same heights, for what floats.

const SECTORS: u32 = 192u;
const OPEN_DEPTH: f32 = 45.0;

struct WaterPoint {
    @builtin(position) clip: vec4f,
    @location(0) point: vec3f,
    // The river's current, and whether this is the river.
    @location(1) current: vec3f,
}

fn bed_at(place: vec2f) -> f32 {
    return select(land.water_level - OPEN_DEPTH, surface_at(place).x, is_on_land(place));
}

// The height of the open water's waves, and their slope. Those that are shorter than a few `footprint` are left out.
fn swell_at(place: vec2f, footprint: f32) -> vec3f {
    var sum = vec3f(0.0);
    for (var index = 0u; index < 8u; index++) {
        let wave = land.swells[index];
        let phase = TAU * (fract((dot(wave.xy, place) + wave.w) / TAU + 0.5) - 0.5);
        sum += vec3f(sin(phase), wave.xy * cos(phase)) * wave.z * ramp(1.6, 0.6, footprint * length(wave.xy));
    }
    return sum;
}

fn shore_phase_at(place: vec2f, depth: f32) -> f32 {
    return 13.0 * sqrt(max(depth, 0.0) + 0.1) + 1.3 * (sin(place.x / 37.0) + sin(place.y / 53.0)) + land.shore_phase;
}

fn exposure_at(place: vec2f) -> f32 {
    return mix(0.08, 1.0, cover_at(place).a);
}

// The rings are close together out to 330 m, where the waves have faded, and then widen quickly to the horizon.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> WaterPoint {
    let ring = f32(index / SECTORS);
    let angle = f32(index % SECTORS) / f32(SECTORS) * TAU;
    let radius = min(ring, 1.0) * 0.7 * pow(1.033, min(ring, 190.0)) * pow(1.32, max(ring - 190.0, 0.0));
    let place = land.eye.xz + vec2f(cos(angle), sin(angle)) * radius;
    var point = vec3f(place.x, land.water_level, place.y);
    if radius < 320.0 {
        let depth = land.water_level - bed_at(place);
        let shore = land.shore_amplitude * sin(shore_phase_at(place, depth)) * ramp(4.0, 1.0, depth);
        point.y += (swell_at(place, 0.0).x * ramp(0.2, 9.0, depth) + shore) * exposure_at(place) * ramp(320.0, 120.0, radius);
    }
    return WaterPoint(clip_position(in_picture(point)), point, vec3f(0.0));
}

@vertex
fn river_vertex(@location(0) point: vec3f, @location(1) current: vec2f) -> WaterPoint {
    return WaterPoint(clip_position(in_picture(point)), point, vec3f(current, 1.0));
}

fn ripple_at(uv: vec2f, footprint: f32) -> vec3f {
    return textureSampleLevel(ripple_map, tiling, uv, log2(max(footprint * 256.0, 1.0))).rgb;
}

// Two copies of the ripples are carried along by turns, each while the other starts again.
fn flowing(place: vec2f, current: vec2f, period: f32, footprint: f32) -> vec3f {
    let age = fract(air.time * 0.4 + vec2f(0.0, 0.5));
    let first = ripple_at((place - current * age.x * 2.5) / period, footprint / period);
    let second = ripple_at((place - current * age.y * 2.5) / period + 0.37, footprint / period);
    return mix(first, second, abs(2.0 * age.x - 1.0));
}

// The slope of the ring that the last drop made in a small square.
fn rain_rings(place: vec2f) -> vec2f {
    let at = place * 2.2;
    let drop = random_shares(vec3i(vec2i(floor(at)), 4));
    let offset = fract(at) - 0.3 - 0.4 * drop.xy;
    let age = fract(air.time * 1.6 + drop.z);
    let from_ring = (length(offset) - 0.3 * age) * 22.0;
    return offset / max(length(offset), 1e-3) * from_ring * exp(-from_ring * from_ring) * (1.0 - age);
}

fn is_water(in: WaterPoint) -> bool {
    return (land.is_endless > 0.5 || is_on_land(in.point.xz)) && (in.current.z < 0.5 || in.point.y > land.water_level);
}

@fragment
fn fragment(in: WaterPoint) -> @location(0) vec4f {
    let footprint = footprint_of(in.point);
    let place = in.point.xz;
    let bed = bed_at(place);
    let depth = in.point.y - bed;
    if !is_water(in) || depth < -0.05 {
        discard;
    }
    var slope: vec2f;
    var foam: f32;
    var choppiness = 0.09;
    if in.current.z > 0.5 {
        let speed = length(in.current.xy);
        let ripples = flowing(place, in.current.xy, 23.0, footprint) + flowing(place.yx, in.current.yx, 5.3, footprint).yxz * 0.7;
        slope = ripples.xy * (0.03 + 0.04 * speed);
        foam = ramp(0.0, 0.5, ripples.z + 0.2 * speed - 1.42 + 0.4 * ramp(0.6, 0.0, depth)) * 0.7;
    } else {
        let exposure = exposure_at(place);
        let still_depth = land.water_level - bed;
        // Each layer drifts with the wind, and a little across it so that calm water moves too.
        let wide = ripple_at(place / 67.0 - air.cloud_drift * 22.0 + air.time * vec2f(0.0, 0.01), footprint / 67.0);
        let middle = ripple_at(place.yx / 13.7 - air.cloud_drift.yx * 70.0 + air.time * vec2f(0.02, -0.01), footprint / 13.7);
        let fine = ripple_at(place / 3.1 - air.cloud_drift * 190.0 - air.time * vec2f(0.05, 0.03), footprint / 3.1);
        let patches = 0.45 + 1.1 * noise_at(place / 1400.0 - air.cloud_drift * 4.0, footprint / 1400.0).r;
        let swell = swell_at(place, footprint) * ramp(0.2, 9.0, still_depth) * exposure;
        choppiness = land.ripples * mix(0.2, 1.0, exposure) * patches;
        slope = swell.yz * patches * 0.8 + (wide.xy * 0.55 * exposure + middle.yx * 0.7 + fine.xy * 0.6) * choppiness;
        let crest = fract(shore_phase_at(place, still_depth) / TAU - 0.2);
        let surf = ramp(0.0, 0.06, crest) * ramp(0.65, 0.05, crest) * ramp(0.5 + 7.0 * land.shore_amplitude, 0.2, still_depth);
        let caps = ramp(0.16, 0.3, land.ripples) * ramp(0.3, 1.3, swell.x + 0.5 * wide.x + patches - 1.0);
        let amount = max(max(surf * 0.9, ramp(0.1, 0.0, depth) * 0.8) * ramp(0.0, 0.05, land.shore_amplitude), caps * 0.8) * ramp(0.2, 0.7, exposure);
        foam = ramp(0.0, 0.4, amount + 0.6 * fine.z + 0.5 * middle.z - 1.08) * ramp(0.0, 0.2, amount);
    }
    if air.rain > 0.0 {
        slope += rain_rings(place) * 0.5 * sqrt(air.rain) * ramp(0.06, 0.015, footprint);
        choppiness += 0.05 * air.rain;
    }

    let position = in_picture(in.point);
    let up = turned_to_picture(vec3f(0.0, 1.0, 0.0));
    let towards_eye = towards_camera(position);
    // Of ripples too small to see, one sees mostly the faces that are turned this way.
    let unseen = choppiness * ramp(0.0, 1.2, sqrt(footprint));
    let normal = turned_to_picture(vec3f(-slope.x, 1.0, -slope.y));
    if land.node.y == 1u {
        // From below, the sky shows only within 49 degrees of the normal.
        let window = ramp(0.55, 0.75, -dot(normal, towards_eye));
        let light = mix(air.ambient * vec3f(0.05, 0.22, 0.25), air.horizon, window);
        return output_color(through_water(vec4f(exposed(light), 1.0), position));
    }
    let seen_normal = normalize(normal + (towards_eye - up * dot(up, towards_eye)) * (0.75 * unseen + 0.15 * choppiness));
    let fresnel = 0.02 + 0.98 * pow(1.0 - saturate(abs(dot(seen_normal, towards_eye))), 5.0);
    var way = reflect(-towards_eye, seen_normal);
    way += up * (abs(dot(way, up)) - dot(way, up));
    var mirrored = mix(sky_light(way), air.horizon, 0.4 * air.clouds);
    let is_level = ramp(3.0, 0.5, abs(in.point.y - land.water_level) * in.current.z);
    let clip = clip_position(position + reflect(way, up) * (8.0 + 0.5 * distance(position, air.eye)));
    let reflection = reflection_at(clamp(clip.xy / max(clip.w, 1e-3) * vec2f(0.5, -0.5) + 0.5, vec2f(0.002), vec2f(0.998)));
    // A river above the plane of the reflection mirrors its banks as a darker sky.
    mirrored = mix(mirrored * mix(0.3, 1.0, ramp(0.05, 0.4, dot(way, up))), reflection.rgb, reflection.a * is_level);

    // The water's own colour, the foam, and the sun's glitter, which is the highlight of the ripples.
    let murk = 1.0 - exp(-max(depth, 0.0) * mix(0.3, 0.6, in.current.z));
    let body = mix(vec3f(0.012, 0.075, 0.085), vec3f(0.004, 0.028, 0.06), ramp(3.0, 22.0, depth));
    var surface = lit_surface(position, normal, mix(body * murk * (1.0 - fresnel), vec3f(0.8), foam));
    surface.roughness = mix(0.11 + 0.75 * sqrt(unseen) * 0.6, 0.9, foam);
    surface.sunlight = sunlight_at(in.point);
    surface.layers = land.layers;
    surface.ambient = 1.0 - air.has_weather;
    let light = min(shade_surface(surface, in.clip.xy), vec3f(14.0)) + surface.color * air.ambient + mirrored * fresnel * (1.0 - foam);
    let alpha = 1.0 - (1.0 - murk) * (1.0 - fresnel) * (1.0 - foam);
    return output_color(hazed(vec4f(exposed(light), alpha), position) * ramp(0.0, 0.03 + 0.02 * footprint, depth));
}

@fragment
fn prepass(in: WaterPoint) -> @location(0) vec4u {
    if !is_water(in) {
        discard;
    }
    return output_prepass(in_picture(in.point), turned_to_picture(vec3f(0.0, 1.0, 0.0)), land.node.x);
}
