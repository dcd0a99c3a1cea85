// What both passes share: the nodes' data, the vertex stages, and a surface's base colour.

override TEXTURED: bool = false;
override CUT_OUT: bool = false;
override UNLIT: bool = false;
override SHADOW_PASS: bool = false;

struct Appearance {
    color: vec4f,
    emissive: vec3f,
    // Negative if the material's own alpha does not blend.
    opacity: f32,
    metallic: f32,
    roughness: f32,
    alpha_cutoff: f32,
    first_joint: u32,
    morph_terms: vec2u,
}

struct MorphTerm {
    first_shift: u32,
    weight: f32,
}

@group(0) @binding(2) var<storage> appearances: array<Appearance>;
@group(0) @binding(3) var<storage> palette: array<mat4x3f>;
@group(0) @binding(4) var<storage> morph_terms: array<MorphTerm>;

@group(1) @binding(0) var color_map: texture_2d<f32>;
@group(1) @binding(1) var color_sampler: sampler;

// What each morph target adds to each vertex: three numbers of position, then three of normal.
@group(3) @binding(0) var<storage> shifts: array<f32>;

struct Vertex {
    @location(0) slot: u32,
    @location(1) position: vec3f,
    @location(2) normal: vec3f,
    @location(3) uv: vec2f,
    @location(4) color: vec4f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // Zero on a mesh that has no normals.
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) @interpolate(flat, either) emissive_opacity: vec4f,
    @location(5) @interpolate(flat, either) metallic_roughness_cutoff: vec3f,
}

fn normalize_or_zero(v: vec3f) -> vec3f {
    let scaled = v / max(max(abs(v.x), abs(v.y)), max(abs(v.z), 1e-30));
    return scaled * inverseSqrt(max(dot(scaled, scaled), 1e-6));
}

fn place(vertex: Vertex, m: mat4x3f) -> Fragment {
    let appearance = appearances[vertex.slot];
    // The cofactors turn normals as the inverse transpose does, but for the determinant's sign and size.
    let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    let handedness = select(1.0, -1.0, dot(m[0], cofactors[0]) < 0.0);

    var out: Fragment;
    out.position = m * vec4f(vertex.position, 1.0);
    if SHADOW_PASS {
        out.clip = globals.shadow_from_world * vec4f(out.position, 1.0);
    } else {
        out.clip = globals.clip_from_world * vec4f(out.position, 1.0);
    }
    out.normal = normalize_or_zero(cofactors * vertex.normal) * handedness;
    out.uv = vertex.uv;
    out.color = vertex.color * appearance.color;
    out.emissive_opacity = vec4f(appearance.emissive, appearance.opacity);
    out.metallic_roughness_cutoff = vec3f(appearance.metallic, appearance.roughness, appearance.alpha_cutoff);
    return out;
}

fn morph(rest: Vertex, index: u32) -> Vertex {
    var vertex = rest;
    let run = appearances[vertex.slot].morph_terms;
    for (var next = run.x; next < run.y; next++) {
        let term = morph_terms[next];
        let at = (term.first_shift + index) * 6u;
        vertex.position += vec3f(shifts[at], shifts[at + 1u], shifts[at + 2u]) * term.weight;
        vertex.normal += vec3f(shifts[at + 3u], shifts[at + 4u], shifts[at + 5u]) * term.weight;
    }
    return vertex;
}

fn skin(vertex: Vertex, joints: vec4u, weights: vec4f) -> Fragment {
    let at = joints + appearances[vertex.slot].first_joint;
    let blended = palette[at.x] * weights.x + palette[at.y] * weights.y
        + palette[at.z] * weights.z + palette[at.w] * weights.w;
    return place(vertex, blended);
}

@vertex
fn rigid_vertex(vertex: Vertex) -> Fragment {
    return place(vertex, placements[vertex.slot]);
}

@vertex
fn morphed_vertex(vertex: Vertex, @builtin(vertex_index) index: u32) -> Fragment {
    return place(morph(vertex, index), placements[vertex.slot]);
}

@vertex
fn skinned_vertex(vertex: Vertex, @location(5) joints: vec4u, @location(6) weights: vec4f) -> Fragment {
    return skin(vertex, joints, weights);
}

@vertex
fn morphed_skinned_vertex(
    vertex: Vertex,
    @location(5) joints: vec4u,
    @location(6) weights: vec4f,
    @builtin(vertex_index) index: u32,
) -> Fragment {
    return skin(morph(vertex, index), joints, weights);
}

fn base_color(in: Fragment) -> vec4f {
    if TEXTURED {
        return in.color * textureSample(color_map, color_sampler, in.uv);
    }
    return in.color;
}

fn is_cut_out(in: Fragment, alpha: f32) -> bool {
    return CUT_OUT && alpha < in.metallic_roughness_cutoff.z;
}
