// What a render feature's pipeline may call if it is lit.

// Whether the first source is the ambient occlusion.
override FOURFOLD_OCCLUDED: bool = false;

struct LitSurface {
    position: vec3f,
    normal: vec3f,
    color: vec3f,
    metallic: f32,
    roughness: f32,
    // The shares that reach it of the light from all sides, and of directional lights, before their shadow maps.
    ambient: f32,
    sunlight: f32,
    layers: vec2u,
}

fn lit_surface(position: vec3f, normal: vec3f, color: vec3f) -> LitSurface {
    return LitSurface(position, normal, color, 0.0, 1.0, 1.0, 1.0, vec2u(1u, 0u));
}

fn shade_surface(lit: LitSurface, pixel: vec2f) -> vec3f {
    let normal = normalize_or_zero(lit.normal);
    let metallic = select(0.0, saturate(lit.metallic), GLOSSY);
    let roughness = clamp(lit.roughness, 0.06, 1.0);
    let towards_eye = towards_camera(lit.position);
    let surface = Surface(lit.position, normal, normal, towards_eye, max(lit.color, vec3f(0.0)), metallic, roughness, lit.layers);
    let uv = pixel / globals.size;
    var ambient = lit.ambient;
    if FOURFOLD_OCCLUDED {
        ambient *= source_at(uv).r;
    }
    return all_light(surface, uv, ambient, lit.sunlight) / max(globals.exposure, 1e-30);
}
