// The nodes' data, and the vertex stage of every pass that draws meshes. A line that ends with `if` and a word is kept only
// for the meshes that the word describes.

struct Appearance {
    color: vec4f,
    emissive: vec3f,
    // Negative if the material's own alpha does not blend.
    opacity: f32,
    metallic_roughness: u32,
    alpha_cutoff: f32,
    first_joint: u32,
    first_term: u32,
    layers: vec2u,
    extras: u32,
}

@group(0) @binding(2) var<storage> appearances: array<Appearance>;
@group(0) @binding(3) var<storage> palette: array<mat3x4f>;
@group(0) @binding(5) var<storage> extras: array<vec4u>;

struct Vertex {
    @builtin(vertex_index) index: u32, // if morphed
    // Its node's slot, and the number of its appearance under a byte that says how far it has dissolved.
    @location(0) slot_appearance: vec2u,
    @location(1) position: vec3f,
    @location(2) normal: vec3f,
    @location(3) uv: vec2f,
    @location(4) color: vec4f,
    @location(5) joints: vec4u, // if skinned
    @location(6) weights: vec4f, // if skinned
    @location(11) more_joints: vec4u, // if eight
    @location(12) more_weights: vec4f, // if eight
    @location(7) tangent: vec4f, // if detailed
    @location(8) second_uv: vec2f, // if detailed
    @location(9) first_custom: vec4f, // if detailed
    @location(10) second_custom: vec4f, // if detailed
    @location(11) copy_x: vec4f, // if copied
    @location(12) copy_y: vec4f, // if copied
    @location(13) copy_z: vec4f, // if copied
    @location(14) copy_color: vec4f, // if copied
    @location(11) instance_a: vec4f, // if instanced
    @location(12) instance_b: vec4f, // if instanced
    @location(13) instance_c: vec4f, // if instanced
    @location(14) instance_d: vec4f, // if instanced
    @builtin(instance_index) instance_index: u32, // if instanced
}

struct Fragment {
    // A pass that draws depth first must agree with the one that shades.
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    // Zero on a mesh that has no normals.
    @location(1) normal: vec3f,
    // Both sets.
    @location(2) uv: vec4f,
    @location(3) color: vec4f,
    @location(4) @interpolate(flat, either) emissive_opacity: vec4f,
    @location(5) @interpolate(flat, either) metallic_roughness_cutoff_fade: vec4f,
    @location(6) @interpolate(flat, either) layers_extras_slot: vec4u,
    @location(7) tangent: vec4f, // if detailed
    @location(8) own_position: vec3f, // if graph
    @location(9) own_normal: vec3f, // if graph
    @location(10) first_custom: vec4f, // if graph
    @location(11) second_custom: vec4f, // if graph
    // How many of the picture's units one of the mesh's is.
    @location(12) @interpolate(flat, either) fourfold_scale: f32, // if extended
}

// What a render feature's functions are told: where its data is among the extras, and its variant for the mesh.
struct Feature {
    data: u32,
    variant: u32,
}

struct Instance {
    matrix: mat4x3f,
    color: vec4f,
    custom: vec4f,
}

// The feature whose own fragment stage this is, by its place in the view's list, and its variant.
override THIS_FEATURE: u32 = 0u;
override THIS_VARIANT: u32 = 0u;

fn feature_at(run: u32, place: u32, variant: u32) -> Feature {
    var first = run;
    first += 16u; // if graph
    return Feature(extras[first + place / 4u][place % 4u], variant);
}

fn vertex_node_matrix(vertex: Vertex) -> mat4x3f {
    return fourfold_placement(vertex.slot_appearance.x);
}

fn this_feature(in: Fragment) -> Feature {
    return feature_at(in.layers_extras_slot.z, THIS_FEATURE, THIS_VARIANT);
}

fn feature_data(feature: Feature, index: u32) -> vec4f {
    return bitcast<vec4f>(extras[feature.data + index]);
}

fn skin(at: vec4u, weights: vec4f) -> mat4x3f {
    return transpose(palette[at.x] * weights.x + palette[at.y] * weights.y + palette[at.z] * weights.z + palette[at.w] * weights.w);
}

@vertex
fn mesh_vertex(vertex: Vertex) -> Fragment {
    let appearance = appearances[vertex.slot_appearance.y & 0xffffffu];
    var out: Fragment;
    out.uv = vec4f(vertex.uv, 0.0, 0.0);
    out.uv = vec4f(vertex.uv, vertex.second_uv); // if detailed
    out.color = vertex.color * appearance.color;
    out.color *= vertex.copy_color; // if copied
    let instance = feature_instance(vertex, appearance.extras); // if instanced
    out.color *= instance.color; // if instanced
    out.emissive_opacity = vec4f(appearance.emissive, appearance.opacity);
    let factors = unpack2x16unorm(appearance.metallic_roughness);
    out.metallic_roughness_cutoff_fade = vec4f(factors, appearance.alpha_cutoff, f32(vertex.slot_appearance.y >> 24u));
    out.layers_extras_slot = vec4u(appearance.layers, appearance.extras, vertex.slot_appearance.x);

    var position = vertex.position;
    var normal = vertex.normal;
    var tangent = vertex.tangent; // if detailed
    morph(&position, &normal, appearance.first_term, vertex.index); // if morphed
    out.own_position = position; // if graph
    out.own_normal = normal; // if graph
    out.first_custom = vertex.first_custom; // if graph detailed
    out.second_custom = vertex.second_custom; // if graph detailed
    out.first_custom = instance.custom; // if graph instanced
    position += graph_offset(out); // if graph

    var m = fourfold_placement(vertex.slot_appearance.x);
    m = skin(vertex.joints + appearance.first_joint, vertex.weights); // if skinned
    m += skin(vertex.more_joints + appearance.first_joint, vertex.more_weights); // if eight
    m = m * transpose(mat4x4f(vertex.copy_x, vertex.copy_y, vertex.copy_z, vec4f(0.0, 0.0, 0.0, 1.0))); // if copied
    m = instance.matrix; // if instanced
    // The cofactors turn normals as the inverse transpose does, but for the determinant's sign and size.
    let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    let handedness = select(1.0, -1.0, dot(m[0], cofactors[0]) < 0.0);
    let card = fourfold_impostor(m, cofactors * handedness, vertex.first_custom, vertex.second_custom.x, vertex.uv); // if impostor
    position = card.position; // if impostor
    normal = card.normal; // if impostor
    tangent = vec4f(card.right, 1.0); // if impostor
    out.uv = vec4f(card.uv, 0.0, 0.0); // if impostor
    out.position = m * vec4f(position, 1.0);
    out.clip = globals.clip_from_world * vec4f(out.position, 1.0);
    // A line is drawn two pixels nearer than it is, so that a surface on which it lies does not hide it.
    let fourfold_pixel = 2.0 * out.clip.w / (globals.size.y * length(transpose(globals.clip_from_world)[1].xyz)); // if lines
    out.clip = globals.clip_from_world * vec4f(out.position + towards_eye(out.position) * 2.0 * fourfold_pixel, 1.0); // if lines
    out.fourfold_scale = (length(m[0]) + length(m[1]) + length(m[2])) / 3.0; // if extended
    out.normal = normalize_or_zero(cofactors * normal) * handedness;
    out.tangent = vec4f(normalize_or_zero(m * vec4f(tangent.xyz, 0.0)), tangent.w * handedness); // if detailed
    return out;
}
