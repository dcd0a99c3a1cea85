// Sums the light of every light that reaches a surface.

override LOCAL_LIGHTS: bool = false;
override RECTANGLES: bool = false;

const SLABS: u32 = 32u;

fn lights(gpu_light: GpuLight, surface: Surface) -> bool {
    return any((gpu_light.layers & surface.layers) != vec2u(0u));
}

// A side's term in Lambert's formula for a polygon.
fn side_term(start: vec3f, end: vec3f) -> f32 {
    let a = normalize_or_zero(start);
    let b = normalize_or_zero(end);
    let normal = cross(a, b);
    let sine = length(normal);
    return normal.z * select(atan2(sine, dot(a, b)) / sine, 1.0, sine < 1e-6);
}

// The share of a cosine lobe about `axis` that a rectangle covers, once the lobe is narrowed by `width`.
fn covered(gpu_light: GpuLight, position: vec3f, axis: vec3f, width: f32) -> f32 {
    let right = normalize_or_zero(cross(axis, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(axis.x) > 0.7)));
    let inwards = transpose(mat3x3f(right / width, cross(axis, right) / width, axis));
    let middle = inwards * (gpu_light.position - position);
    let across = inwards * gpu_light.across;
    let up = inwards * gpu_light.up;
    var corners = array(middle - across - up, middle + across - up, middle + across + up, middle - across + up);
    // What is under the horizon is cut off, and a side along the horizon closes what is left.
    var sum = 0.0;
    var sets = vec3f(0.0);
    var rises = vec3f(0.0);
    for (var side = 0u; side < 4u; side++) {
        let start = corners[side];
        let end = corners[(side + 1u) & 3u];
        let drop = start.z - end.z;
        let level = mix(start, end, saturate(start.z / select(drop, 1.0, drop == 0.0)));
        sum += side_term(select(level, start, start.z > 0.0), select(level, end, end.z > 0.0));
        sets = select(sets, level, start.z > 0.0 && end.z <= 0.0);
        rises = select(rises, level, start.z <= 0.0 && end.z > 0.0);
    }
    return abs(sum + side_term(sets, rises)) / (2.0 * PI);
}

// The glossy lobe is taken as a narrowed cosine, which is exact for a mirror and keeps its energy at any roughness.
fn fourfold_rectangle_glow(gpu_light: GpuLight, surface: Surface) -> Glow {
    let alpha = surface.roughness * surface.roughness;
    let gathered = covered(gpu_light, surface.position, surface.normal, 1.0);
    return Glow(vec3f(gathered), vec3f(covered(gpu_light, surface.position, mirror_way(surface), 2.0 * alpha / (1.0 + alpha))));
}

fn fourfold_direct(surface: Surface, towards_light: vec3f) -> vec3f {
    return reflected(surface, towards_light); // if plain
    return fourfold_layered(surface, towards_light); // if extended
}

fn local_light(gpu_light: GpuLight, surface: Surface) -> vec3f {
    let offset = gpu_light.position - surface.position;
    let squared = max(dot(offset, offset), 1e-8);
    let towards_light = offset * inverseSqrt(squared);
    let nearness = squared / (gpu_light.range * gpu_light.range);
    let facing = dot(towards_light, gpu_light.back);
    let cone = saturate(facing * gpu_light.cone.x + gpu_light.cone.y);
    let share = saturate(1.0 - nearness * nearness) * cone * cone * f32(lights(gpu_light, surface));
    if share == 0.0 {
        return vec3f(0.0);
    }
    var light = fourfold_direct(surface, towards_light) / squared;
    if RECTANGLES && gpu_light.is_rectangle != 0u {
        let glow = fourfold_rectangle_glow(gpu_light, surface);
        light = reflected_glow(surface, glow); // if plain
        let brushed = fourfold_rectangle_glow(gpu_light, fourfold_brushed(surface)); // if extended
        light = fourfold_layered_glow(surface, glow, brushed, fourfold_rectangle_glow(gpu_light, fourfold_coat(surface))); // if extended
        light *= f32(facing > 0.0);
    }
    return light * gpu_light.light * share * unshadowed(gpu_light, surface, towards_light, true);
}

fn local_lights(surface: Surface, uv: vec2f) -> vec3f {
    let depth = sqrt(saturate((depth_of(surface.position) - lighting.cluster_depths.x) * lighting.cluster_depths.y));
    let slabs = min(vec3u(vec3f(uv.x, 1.0 - uv.y, depth) * f32(SLABS)), vec3u(SLABS - 1u));
    let first = (slabs + vec3u(0u, 1u, 2u) * SLABS) * lighting.cluster_words;
    var light = vec3f(0.0);
    for (var word = 0u; word < lighting.cluster_words; word++) {
        var mask = clusters[first.x + word] & clusters[first.y + word] & clusters[first.z + word];
        while mask != 0u {
            light += local_light(local_gpu_lights[word * 32u + firstTrailingBit(mask)], surface);
            mask &= mask - 1u;
        }
    }
    return light;
}

fn fourfold_ambient_glow(surface: Surface) -> Glow {
    let way = mirror_way(surface);
    var glow = Glow(surroundings_about(surface.normal), surroundings_towards(way, surface.roughness));
    for (var index = lighting.directional; index < lighting.distant; index++) {
        let gpu_light = lighting.gpu_lights[index];
        let share = f32(lights(gpu_light, surface));
        glow.gathered += mix(gpu_light.across, gpu_light.light, dot(surface.normal, gpu_light.back) * 0.5 + 0.5) * share;
        glow.mirrored += horizon(gpu_light.light, gpu_light.across, dot(way, gpu_light.back), surface.roughness) * share;
    }
    return glow;
}

// `occlusion` dims what comes from all sides, and `sunlight` what comes from directional lights.
fn all_light(surface: Surface, uv: vec2f, occlusion: f32, sunlight: f32) -> vec3f {
    let glow = fourfold_ambient_glow(surface);
    var light = reflected_glow(surface, glow) * occlusion; // if plain
    let brushed = fourfold_ambient_glow(fourfold_brushed(surface)); // if extended
    var light = fourfold_layered_glow(surface, glow, brushed, fourfold_ambient_glow(fourfold_coat(surface))) * occlusion; // if extended
    if lighting.directional > 0u {
        // It tests at its end, since a software adapter would otherwise shade one more.
        for (var index = 0u; ; index++) {
            let gpu_light = lighting.gpu_lights[index];
            let share = sunlight * f32(lights(gpu_light, surface)) * unshadowed(gpu_light, surface, gpu_light.back, false);
            light += fourfold_direct(surface, gpu_light.back) * gpu_light.light * share;
            if index + 1u >= lighting.directional {
                break;
            }
        }
    }
    if LOCAL_LIGHTS {
        light += local_lights(surface, uv);
    }
    return light;
}
