// The forward pass: a material's maps, then its lighting.

@group(1) @binding(2) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(3) var metallic_roughness_sampler: sampler;
@group(1) @binding(4) var normal_map: texture_2d<f32>;
@group(1) @binding(5) var normal_sampler: sampler;
@group(1) @binding(6) var occlusion_map: texture_2d<f32>;
@group(1) @binding(7) var occlusion_sampler: sampler;
@group(1) @binding(8) var emissive_map: texture_2d<f32>;
@group(1) @binding(9) var emissive_sampler: sampler;

// The tangents come from how position and texture coordinates change across the screen.
fn bend(in: Fragment, normal: vec3f) -> vec3f {
    let texel = textureSample(normal_map, normal_sampler, in.uv).xyz * 2.0 - 1.0;
    let uv_x = dpdx(in.uv);
    let uv_y = dpdy(in.uv);
    let winding = sign(uv_x.x * uv_y.y - uv_y.x * uv_x.y);
    let along_u = (dpdx(in.position) * uv_y.y - dpdy(in.position) * uv_x.y) * winding;
    let along_v = (dpdy(in.position) * uv_x.x - dpdx(in.position) * uv_y.x) * winding;
    let right = normalize_or_zero(along_u - normal * dot(normal, along_u));
    let up = -normalize_or_zero(along_v - normal * dot(normal, along_v));
    let bent = normalize_or_zero(right * texel.x + up * texel.y + normal * texel.z);
    // White stands in for a missing map.
    return select(bent, normal, dot(texel, texel) > 2.9);
}

@fragment
fn forward_fragment(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let towards_eye = normalize_or_zero(globals.eye.xyz - in.position * globals.eye.w);
    let side = select(-1.0, 1.0, front);
    var facet = normalize_or_zero(cross(dpdx(in.position), dpdy(in.position)));
    facet *= select(side, -side, dot(facet, towards_eye) < 0.0);
    let smooth_normal = select(normalize_or_zero(in.normal), facet, dot(in.normal, in.normal) < 1e-6);

    let color = base_color(in);
    var normal = smooth_normal;
    var metallic = in.metallic_roughness_cutoff.x;
    var roughness = in.metallic_roughness_cutoff.y;
    var emissive = in.emissive_opacity.rgb;
    var occlusion = 1.0;
    if TEXTURED {
        let factors = textureSample(metallic_roughness_map, metallic_roughness_sampler, in.uv);
        metallic *= factors.b;
        roughness *= factors.g;
        normal = bend(in, normal);
        occlusion = textureSample(occlusion_map, occlusion_sampler, in.uv).r;
        emissive *= textureSample(emissive_map, emissive_sampler, in.uv).rgb;
    }
    if is_cut_out(in, color.a) {
        discard;
    }

    let opacity = in.emissive_opacity.a;
    let alpha = select(opacity * saturate(color.a), -opacity, opacity < 0.0);
    if UNLIT {
        return written_straight(color.rgb + emissive, alpha);
    }

    let f0 = mix(vec3f(0.04), color.rgb, metallic);
    let surface = Surface(normal * side, towards_eye, color.rgb * (1.0 - metallic), f0, max(roughness, 0.06));
    var light = emissive + ambient(surface) * occlusion;
    for (var lamp = 0u; lamp < globals.lamps; lamp++) {
        var illuminance = globals.illuminance[lamp].rgb;
        if lamp == globals.shadow_lamp {
            illuminance *= unshadowed(in.position, smooth_normal * side);
        }
        light += reflected(surface, globals.towards_light[lamp].xyz) * illuminance;
    }
    return written_straight(tone_map(light), alpha);
}
