// The passes that shade meshes.

override UNLIT: bool = false;
// Whether the first source is the ambient occlusion.
override OCCLUDED: bool = false;

fn shade(in: Fragment, matter: Matter) -> vec3f {
    let color = max(matter.color.rgb, vec3f(0.0));
    if UNLIT {
        return clamp(color + matter.emissive, vec3f(0.0), vec3f(60000.0));
    }
    let metallic = select(0.0, saturate(matter.metallic), GLOSSY);
    let surface = Surface(
        in.position,
        matter.normal,
        matter.smooth_normal,
        towards_eye(in.position),
        color,
        metallic,
        clamp(matter.roughness, 0.06, 1.0),
        in.layers_extras_slot.xy,
    );
    let uv = in.clip.xy / globals.size;
    var occlusion = matter.occlusion;
    if OCCLUDED {
        occlusion *= source_at(uv).r;
    }
    return tone_map(matter.emissive * globals.exposure + all_light(surface, uv, occlusion));
}

@fragment
fn forward_fragment(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let matter = matter_of(in, front);
    if is_absent(in, matter) {
        discard;
    }
    let alpha = alpha_of(in, matter);
    return written(vec4f(shade(in, matter) * alpha, alpha));
}

struct Weighed {
    @location(0) color: vec4f,
    // The logarithm of what is let through, negated, so that adding them multiplies.
    @location(1) density: vec4f,
}

// McGuire and Bavoil's weighted blending. A layer counts by how near it is, against what is opaque behind it.
@fragment
fn weigh_fragment(in: Fragment, @builtin(front_facing) front: bool) -> Weighed {
    let matter = matter_of(in, front);
    let depth = depth_of(in.position);
    let opaque = surveyed(in.clip.xy);
    let tier = unpack4x8snorm(opaque.z).w;
    if is_absent(in, matter) || tier > 0.0 || (tier == 0.0 && depth > distance_in(opaque)) {
        discard;
    }
    let alpha = min(alpha_of(in, matter), 0.999);
    let weight = alpha * clamp(pow(10.0 / max(depth, 1e-3), 3.0), 0.003, 30.0);
    return Weighed(vec4f(min(shade(in, matter), vec3f(64.0)), 1.0) * weight, vec4f(-log(1.0 - alpha)));
}
