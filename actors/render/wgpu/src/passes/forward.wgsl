// The passes that shade meshes.

override UNLIT: bool = false;
// Whether the first source is the ambient occlusion.
override OCCLUDED: bool = false;
// Whether it blends by adding or by multiplying, so that fog must weaken it and not tint it.
override FOURFOLD_FOG_FADES: bool = false;

// The share of a pixel that a surface which transmits leaves clear.
var<private> fourfold_clear: f32; // if extended

fn shade(in: Fragment, material: Material) -> vec3f {
    let color = max(material.color.rgb, vec3f(0.0));
    if UNLIT {
        return clamp(color + material.emissive, vec3f(0.0), vec3f(60000.0));
    }
    let metallic = select(0.0, saturate(material.metallic), GLOSSY);
    let surface = Surface(
        in.position,
        material.normal,
        material.smooth_normal,
        towards_eye(in.position),
        color,
        metallic,
        clamp(material.roughness, 0.06, 1.0),
        in.layers_extras_slot.xy,
    );
    let uv = in.clip.xy / globals.size;
    var occlusion = material.occlusion;
    if OCCLUDED {
        occlusion *= source_at(uv).r;
    }
    var own = material.emissive * globals.exposure;
    let through = fourfold_transmitted(surface); // if extended
    own = own * (1.0 - fourfold_coat_fresnel(surface.towards_eye)) + through.rgb; // if extended
    fourfold_clear = through.a; // if extended
    return tone_map(own + all_light(surface, uv, occlusion, 1.0));
}

@fragment
fn forward_fragment(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let material = material_of(in, front);
    if is_discarded(in, material) {
        discard;
    }
    let alpha = alpha_of(in, material);
    var color = vec4f(shade(in, material) * alpha, alpha);
    color.a *= 1.0 - fourfold_clear; // if extended
    if FOURFOLD_FOG && FOURFOLD_FOG_FADES {
        return written(color * fourfold_fog(in.position).a);
    }
    return written(fogged(color, in.position));
}

struct Weighted {
    @location(0) color: vec4f,
    // The logarithm of what is let through, negated, so that adding them multiplies.
    @location(1) density: vec4f,
}

// McGuire and Bavoil's weighted blending. A layer counts by how near it is, against what is opaque behind it.
@fragment
fn weighted_fragment(in: Fragment, @builtin(front_facing) front: bool) -> Weighted {
    let material = material_of(in, front);
    let depth = depth_of(in.position);
    let opaque = prepass_at(in.clip.xy);
    let tier = unpack4x8snorm(opaque.z).w;
    if is_discarded(in, material) || tier > 0.0 || (tier == 0.0 && depth > distance_in(opaque)) {
        discard;
    }
    let alpha = min(alpha_of(in, material), 0.999);
    let weight = alpha * clamp(pow(10.0 / max(depth, 1e-3), 3.0), 0.003, 30.0);
    return Weighted(fogged(vec4f(min(shade(in, material), vec3f(64.0)), 1.0), in.position) * weight, vec4f(-log(1.0 - alpha)));
}
