// Mixes a mesh's morph targets.

struct MorphTerm {
    first_shift: u32,
    weight: f32,
}

@group(0) @binding(4) var<storage> morph_terms: array<MorphTerm>;
// What each morph target adds to each vertex: three numbers of position, then three of normal.
@group(3) @binding(0) var<storage> shifts: array<f32>;

fn morph(position: ptr<function, vec3f>, normal: ptr<function, vec3f>, first: u32, index: u32) {
    for (var next = first; morph_terms[next].weight != 0.0; next++) {
        let term = morph_terms[next];
        let at = (term.first_shift + index) * 6u;
        *position += vec3f(shifts[at], shifts[at + 1u], shifts[at + 2u]) * term.weight;
        *normal += vec3f(shifts[at + 3u], shifts[at + 4u], shifts[at + 5u]) * term.weight;
    }
}
