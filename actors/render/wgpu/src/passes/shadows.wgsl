// The share of a light's light that reaches a surface.

override SHADOWED: bool = false;
override FOURFOLD_CONTACT: bool = false;

fn lit_in(number: u32, surface: Surface, towards_light: vec3f) -> f32 {
    let tile = lighting.tiles[number];
    let texel = tile.texel * (tile.clip_from_world * vec4f(surface.position, 1.0)).w;
    // A wider filter reaches farther up a slope.
    let lift = surface.smooth_normal * tile.normal_bias * max(tile.softness / 2.5 + 0.5, 1.0) + towards_light * tile.bias;
    let clip = tile.clip_from_world * vec4f(surface.position + lift * texel, 1.0);
    let at = clip.xyz / clip.w;
    let pitch = 1.0 / f32(textureDimensions(shadow_atlas).x);
    let uv = tile.rect.xy + (at.xy * vec2f(0.5, -0.5) + 0.5) * tile.rect.zw;
    let taps = u32(ceil(tile.softness / 1.6)) + 1u;
    var lit = 0.0;
    for (var tap = 0u; tap < taps * taps; tap++) {
        let offset = (vec2f(vec2u(tap % taps, tap / taps)) / max(f32(taps) - 1.0, 1.0) - 0.5) * tile.softness * pitch;
        let within = clamp(uv + offset, tile.rect.xy + pitch / 2.0, tile.rect.xy + tile.rect.zw - pitch / 2.0);
        lit += textureSampleCompareLevel(shadow_atlas, shadow_sampler, within, max(at.z, 0.0));
    }
    return select(lit / f32(taps * taps), 1.0, max(abs(at.x), abs(at.y)) > 1.0);
}

fn fourfold_mapped(gpu_light: GpuLight, surface: Surface, towards_light: vec3f, is_local: bool) -> f32 {
    if !SHADOWED || gpu_light.tiles == 0u {
        return 1.0;
    }
    let depth = saturate(depth_of(surface.position) / gpu_light.reach);
    let along = sqrt(depth) * f32(gpu_light.tiles);
    var tile = min(u32(along), gpu_light.tiles - 1u);
    // A cascade gives way to the next over its last fifth, which both hold.
    var next = smoothstep(0.8, 1.0, along - f32(tile)) * f32(tile + 1u < gpu_light.tiles);
    if is_local {
        let size = abs(towards_light);
        let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
        tile = min(axis * 2u + u32(towards_light[axis] > 0.0), gpu_light.tiles - 1u);
        next = 0.0;
    }
    var lit = 0.0;
    for (var which = 0u; ; which++) {
        lit += lit_in(gpu_light.first_tile + tile + which, surface, towards_light) * select(1.0 - next, next, which > 0u);
        if which > 0u || next == 0.0 {
            break;
        }
    }
    return mix(lit, 1.0, smoothstep(0.85, 1.0, depth));
}

// Follows a ray through the prepass. What it passes behind is taken to be as thick as the ray is long.
fn fourfold_contact(surface: Surface, towards_light: vec3f, reach: f32) -> f32 {
    var lit = 1.0;
    for (var share = 0.0625; share <= 1.0 && lit > 0.0; share += 0.0625) {
        let point = surface.position + towards_light * reach * share;
        let clip = globals.clip_from_world * vec4f(point, 1.0);
        if any(abs(clip.xy) >= clip.ww) {
            break;
        }
        let pixel = floor((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * globals.size) + 0.5;
        let distance = distance_in(prepass_at(pixel));
        let ray = ray_at(pixel / globals.size);
        let behind = depth_of(point) - distance;
        // Only what stands above the surface can shade it, which rules out the surface itself.
        let height = dot(ray.origin + ray.way * distance - surface.position, surface.smooth_normal);
        if behind > 0.0 && behind < reach {
            lit = min(lit, 1.0 - smoothstep(0.03, 0.15, height / reach) * (1.0 - smoothstep(0.75, 1.0, share)));
        }
    }
    return lit;
}

fn unshadowed(gpu_light: GpuLight, surface: Surface, towards_light: vec3f, is_local: bool) -> f32 {
    var lit = fourfold_mapped(gpu_light, surface, towards_light, is_local);
    if FOURFOLD_CONTACT && lit > 0.0 && dot(surface.smooth_normal, towards_light) > 0.0 {
        let room = select(FAR, distance(gpu_light.position, surface.position), is_local);
        lit *= fourfold_contact(surface, towards_light, min(lighting.contact_length, room));
    }
    return lit;
}
