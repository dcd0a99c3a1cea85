// glTF's metallic-roughness model under parallel lights and a two-colour environment, in linear light.

const PI: f32 = 3.14159265;

@group(2) @binding(0) var shadow_map: texture_depth_2d;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;

struct Surface {
    normal: vec3f,
    towards_eye: vec3f,
    diffuse: vec3f,
    // The reflectance at normal incidence.
    f0: vec3f,
    roughness: f32,
}

// The share of the shadow-casting lamp's light that reaches a point.
fn unshadowed(position: vec3f, normal: vec3f) -> f32 {
    let lifted = position + normal * globals.shadow_texel * 1.5;
    let clip = (globals.shadow_from_world * vec4f(lifted, 1.0)).xyz;
    let uv = clip.xy * vec2f(0.5, -0.5) + 0.5;
    let texel = 1.0 / f32(textureDimensions(shadow_map).x);
    var lit = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let offset = (vec2f(f32(tap & 1u), f32(tap >> 1u)) - 0.5) * texel * 1.25;
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv + offset, max(clip.z, 0.0)) / 4.0;
    }
    let depth = dot(globals.depth_plane, vec4f(position, 1.0)) / globals.shadow_reach;
    let outside = max(abs(clip.x), abs(clip.y)) > 1.0;
    return select(mix(lit, 1.0, smoothstep(0.85, 1.0, depth)), 1.0, outside);
}

// Lambert below a GGX lobe with height-correlated Smith visibility, times the cosine.
fn reflected(surface: Surface, towards_light: vec3f) -> vec3f {
    let halfway = normalize_or_zero(towards_light + surface.towards_eye);
    let n_l = saturate(dot(surface.normal, towards_light));
    let n_v = max(dot(surface.normal, surface.towards_eye), 1e-4);
    let n_h = saturate(dot(surface.normal, halfway));
    let a2 = pow(surface.roughness, 4.0);

    let peak = n_h * n_h * (a2 - 1.0) + 1.0;
    let distribution = a2 / (PI * peak * peak);
    let masking = n_l * sqrt(n_v * n_v * (1.0 - a2) + a2) + n_v * sqrt(n_l * n_l * (1.0 - a2) + a2);
    let fresnel = mix(surface.f0, vec3f(1.0), pow(1.0 - saturate(dot(surface.towards_eye, halfway)), 5.0));
    return ((1.0 - fresnel) * surface.diffuse / PI + fresnel * distribution * 0.5 / masking) * n_l;
}

fn ambient(surface: Surface) -> vec3f {
    let n_v = saturate(dot(surface.normal, surface.towards_eye));
    let grazing = max(vec3f(1.0 - surface.roughness), surface.f0);
    let fresnel = mix(surface.f0, grazing, pow(1.0 - n_v, 5.0));
    // A smooth surface mirrors a sharp horizon, and a rough one a blurred one.
    let blur = max(surface.roughness * surface.roughness * 1.5, 0.05);
    let upwards = smoothstep(-blur, blur, reflect(-surface.towards_eye, surface.normal).y);
    let mirrored = mix(globals.ground.rgb, globals.sky.rgb, upwards);
    let gathered = mix(globals.ground.rgb, globals.sky.rgb, surface.normal.y * 0.5 + 0.5);
    return (1.0 - fresnel) * surface.diffuse * gathered + fresnel * mirrored;
}

// Leaves colours under the knee as they are, and above it rolls the brightest channel off towards white.
fn tone_map(color: vec3f) -> vec3f {
    let knee = 0.8;
    let brightest = max(max(color.r, color.g), max(color.b, knee));
    let shown = 1.0 - (1.0 - knee) * (1.0 - knee) / (brightest + 1.0 - 2.0 * knee);
    let excess = 0.15 * (brightest - shown);
    return mix(color * (shown / brightest), vec3f(shown), excess / (excess + 1.0));
}
