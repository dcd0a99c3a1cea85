// What a fragment is made of, from its material's numbers, maps and graph, and whether it is there at all.

override TEXTURED: bool = false;
override CUT_OUT: bool = false;
override DISSOLVES: bool = false;
override FOURFOLD_ALPHA_TO_COVERAGE: bool = false;

// For each map, the two rows of its transform. After the first is its set of coordinates, and after the second its strength.
@group(1) @binding(0) var<uniform> map_rows: array<vec4f, 36>;
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var color_sampler: sampler;
@group(1) @binding(3) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(4) var metallic_roughness_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;

struct Material {
    color: vec4f,
    // Both are on the side that is seen. The second is without bumps.
    normal: vec3f,
    smooth_normal: vec3f,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
}

fn towards_eye(position: vec3f) -> vec3f {
    return normalize_or_zero(globals.eye.xyz - position * globals.eye.w);
}

fn coordinates(in: Fragment, map: u32) -> vec2f {
    return select(in.uv.xy, in.uv.zw, map_rows[2u * map].w > 0.5);
}

fn map_uv(in: Fragment, map: u32) -> vec2f {
    let uv = vec3f(coordinates(in, map), 1.0);
    return vec2f(dot(map_rows[2u * map].xyz, uv), dot(map_rows[2u * map + 1u].xyz, uv));
}

fn weakened(texel: vec4f, map: u32) -> vec4f {
    return mix(vec4f(1.0), texel, map_rows[2u * map + 1u].w);
}

// Where the mesh has no tangents, they come from how position and texture coordinates change across the screen.
fn fourfold_tangents(in: Fragment, normal: vec3f, uv: vec2f) -> mat2x3f {
    let uv_x = dpdx(uv);
    let uv_y = dpdy(uv);
    let winding = sign(uv_x.x * uv_y.y - uv_y.x * uv_x.y);
    let along_u = (dpdx(in.position) * uv_y.y - dpdy(in.position) * uv_x.y) * winding;
    let along_v = (dpdy(in.position) * uv_x.x - dpdx(in.position) * uv_y.x) * winding;
    var right = normalize_or_zero(along_u - normal * dot(normal, along_u));
    var up = -normalize_or_zero(along_v - normal * dot(normal, along_v));
    let given = normalize_or_zero(in.tangent.xyz - normal * dot(normal, in.tangent.xyz)); // if detailed
    right = select(right, given, dot(given, given) > 0.5); // if detailed
    up = select(up, cross(normal, given) * select(1.0, -1.0, in.tangent.w < 0.0), dot(given, given) > 0.5); // if detailed
    return mat2x3f(right, up);
}

// A normal as a map's texel bends it.
fn fourfold_bumped(in: Fragment, normal: vec3f, map: u32, texel: vec4f) -> vec3f {
    let slopes = fourfold_tangents(in, normal, map_uv(in, map)) * (texel.xy * 2.0 - 1.0) * map_rows[2u * map + 1u].w;
    return normalize_or_zero(slopes + normal * max(texel.z * 2.0 - 1.0, 0.01));
}

// All but the colour's. A material that has none of these is bound without them.
fn apply_other_maps(in: Fragment, normal: vec3f, side: f32, material: ptr<function, Material>) {
    let shares = weakened(textureSample(metallic_roughness_map, metallic_roughness_sampler, map_uv(in, 1u)), 1u);
    (*material).metallic *= shares.b;
    (*material).roughness *= shares.g;
    (*material).normal = fourfold_bumped(in, normal, 2u, textureSample(normal_map, normal_sampler, map_uv(in, 2u))) * side;
    (*material).occlusion = weakened(textureSample(occlusion_map, occlusion_sampler, map_uv(in, 3u)), 3u).r;
    (*material).emissive *= weakened(textureSample(emissive_map, emissive_sampler, map_uv(in, 4u)), 4u).rgb;
}

fn material_of(in: Fragment, front: bool) -> Material {
    let side = select(-1.0, 1.0, front);
    var facet = normalize_or_zero(cross(dpdx(in.position), dpdy(in.position)));
    facet *= select(side, -side, dot(facet, towards_eye(in.position)) < 0.0);
    let normal = select(normalize_or_zero(in.normal), facet, dot(in.normal, in.normal) < 1e-6);
    let factors = in.metallic_roughness_cutoff_fade;
    var material = Material(in.color, normal * side, normal * side, in.emissive_opacity.rgb, factors.x, factors.y, 1.0);
    if TEXTURED {
        material.color *= weakened(textureSample(color_map, color_sampler, map_uv(in, 0u)), 0u);
        apply_other_maps(in, normal, side, &material); // if mapped
    }
    features_surface(in, &material);
    graph_surface(in, &material); // if graph
    fourfold_read_layers(in, normal, side, &material); // if extended
    return material;
}

// From 0 where a pixel takes in one texel of the colour's map, to 1 where it takes in several.
fn fourfold_minified(in: Fragment) -> f32 {
    let texel = map_uv(in, 0u) * vec2f(textureDimensions(color_map));
    return saturate(max(length(dpdx(texel)), length(dpdy(texel))) - 1.0) * f32(TEXTURED);
}

// The share of a pixel that is outside the material's holes. Of several texels, that is their mean alpha.
fn fourfold_coverage(in: Fragment, material: Material) -> f32 {
    let edge = saturate((material.color.a - in.metallic_roughness_cutoff_fade.z) / max(fwidth(material.color.a), 1e-4) + 0.5);
    return mix(edge, saturate(material.color.a), fourfold_minified(in));
}

fn is_discarded(in: Fragment, material: Material) -> bool {
    var discarded = CUT_OUT && material.color.a < in.metallic_roughness_cutoff_fade.z;
    if FOURFOLD_ALPHA_TO_COVERAGE {
        discarded = fourfold_coverage(in, material) == 0.0;
    }
    if DISSOLVES {
        // Under 128 it is how much shows, with zero for all. Over that, it shows where one with 128 less would not.
        let fade = u32(in.metallic_roughness_cutoff_fade.w);
        discarded |= fade != 0u && (dither(in.clip.xy) * 127.0 < f32(fade & 127u)) == (fade > 127u);
    }
    return discarded || features_discard(in);
}

fn alpha_of(in: Fragment, material: Material) -> f32 {
    let opacity = in.emissive_opacity.a;
    return select(opacity * saturate(material.color.a), -opacity, opacity < 0.0);
}
