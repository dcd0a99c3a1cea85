// glTF's metallic-roughness model, in linear light.

// Whether surfaces have highlights.
override GLOSSY: bool = true;

// What a non-metal mirrors of light that falls straight on it.
const SHEEN: f32 = 0.04;

struct Surface {
    position: vec3f,
    normal: vec3f,
    smooth_normal: vec3f,
    towards_eye: vec3f,
    color: vec3f,
    metallic: f32,
    roughness: f32,
    layers: vec2u,
}

// Lambert below a GGX lobe with height-correlated Smith visibility, times the cosine.
fn reflected(surface: Surface, towards_light: vec3f) -> vec3f {
    let n_l = saturate(dot(surface.normal, towards_light));
    if !GLOSSY {
        return surface.color / PI * n_l;
    }
    let halfway = normalize_or_zero(towards_light + surface.towards_eye);
    let n_v = max(dot(surface.normal, surface.towards_eye), 1e-4);
    let n_h = saturate(dot(surface.normal, halfway));
    let alpha = surface.roughness * surface.roughness;
    let a2 = alpha * alpha;

    let peak = n_h * n_h * (a2 - 1.0) + 1.0;
    let distribution = a2 / (PI * peak * peak);
    let masking = n_l * sqrt(n_v * n_v * (1.0 - a2) + a2) + n_v * sqrt(n_l * n_l * (1.0 - a2) + a2);
    let slant = 1.0 - saturate(dot(surface.towards_eye, halfway));
    let grazing = (slant * slant) * (slant * slant) * slant;
    let fresnel = mix(mix(vec3f(SHEEN), saturate(surface.color), surface.metallic), vec3f(1.0), grazing);
    let diffuse = surface.color * (1.0 - surface.metallic) * (1.0 - SHEEN) * (1.0 - grazing);
    return (diffuse / PI + fresnel * distribution * 0.5 / masking) * n_l;
}

// The middle of the lobe, which leans towards the normal as the surface roughens.
fn mirror_way(surface: Surface) -> vec3f {
    let way = reflect(-surface.towards_eye, surface.normal);
    return normalize_or_zero(mix(way, surface.normal, surface.roughness * surface.roughness));
}

// Light from wide sources, as its means about the normal and over the lobe.
struct Glow {
    gathered: vec3f,
    mirrored: vec3f,
}

// Karis's fit to the lobe's total: what it mirrors is the first times its share from straight on, and the second times its share at a
// graze.
fn fourfold_lobe_fit(surface: Surface) -> vec2f {
    let n_v = saturate(dot(surface.normal, surface.towards_eye));
    let fit = vec4f(1.0, 0.0425, 1.04, -0.04) + vec4f(-1.0, -0.0275, -0.572, 0.022) * surface.roughness;
    let grazing = 1.04 * (min(fit.x * fit.x, exp2(-9.28 * n_v)) * fit.x + fit.y);
    return vec2f(fit.z - grazing, fit.w + grazing);
}

// What the lobe loses between microfacets comes back as Fdez-Agüera has it, so a white surface
// reflects all of an even light.
fn reflected_glow(surface: Surface, glow: Glow) -> vec3f {
    if !GLOSSY {
        return surface.color * glow.gathered;
    }
    let fit = fourfold_lobe_fit(surface);
    // The metal's three channels, and then the non-metal.
    let f0 = vec4f(saturate(surface.color), SHEEN);
    let once = max(f0 * fit.x + fit.y, vec4f(0.0));
    let lost = 1.0 - fit.x - fit.y;
    let mean_fresnel = mix(f0, vec4f(1.0), 1.0 / 21.0);
    let again = lost * once * mean_fresnel / (1.0 - lost * mean_fresnel);
    let scattered = mix(again.a + surface.color * saturate(1.0 - once.a - again.a), again.rgb, surface.metallic);
    return mix(once.aaa, once.rgb, surface.metallic) * glow.mirrored + scattered * glow.gathered;
}
