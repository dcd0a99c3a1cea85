// Sections. A mesh is capped by counting, in the stencil buffer, its back faces less its front faces beyond the cut. Where
// that is not zero the cut is inside it, so the mesh is drawn once more, flattened onto the cut.

fn section_cuts(in: Fragment, section: Feature) -> bool {
    let head = vec4u(feature_data(section, 0u));
    var beyond = 0u;
    for (var plane = 0u; plane < head.x; plane++) {
        beyond += u32(dot(feature_data(section, 2u + plane), vec4f(in.position, 1.0)) > 0.0);
    }
    return beyond >= select(1u, head.x, head.y != 0u);
}

struct SectionCap {
    position: vec3f,
    normal: vec3f,
    // Whether the line of sight passes from what is cut away into what is left, before the fragment.
    is_met: bool,
}

// A wedge is convex, and the cap is where the line leaves it. Otherwise what is left is convex, and it is where the line enters.
fn section_cap_before(in: Fragment) -> SectionCap {
    let section = this_feature(in);
    let head = vec4u(feature_data(section, 0u));
    let is_wedge = head.y != 0u;
    let ray = ray_at(in.clip.xy / globals.size);
    var span = vec2f(-FAR, FAR);
    var normal = vec3f(0.0);
    for (var index = 0u; index < head.x; index++) {
        let plane = feature_data(section, 2u + index);
        let outwards = plane * select(1.0, -1.0, is_wedge);
        let speed = dot(outwards.xyz, ray.way);
        let at = -dot(outwards, vec4f(ray.origin, 1.0)) / select(speed, 1e-20, abs(speed) < 1e-20);
        let narrowed = select(vec2f(span.x, min(span.y, at)), vec2f(max(span.x, at), span.y), speed <= -1e-20);
        normal = select(normal, plane.xyz, select(narrowed.x != span.x, narrowed.y != span.y, is_wedge));
        span = narrowed;
    }
    let depth = select(span.x, span.y, is_wedge);
    let position = ray.origin + ray.way * depth;
    let clip = globals.clip_from_world * vec4f(position, 1.0);
    return SectionCap(position, normalize_or_zero(normal), span.x < span.y && clip.z <= clip.w && depth < depth_of(in.position));
}

@fragment
fn section_winding_fragment(in: Fragment) -> @location(0) vec4f {
    let cap = section_cap_before(in);
    var flat_in = in;
    flat_in.position = cap.position;
    if !cap.is_met || others_discard(flat_in) {
        discard;
    }
    return vec4f(0.0);
}

struct SectionCapOutput {
    @builtin(frag_depth) depth: f32,
    @location(0) color: vec4f,
}

@fragment
fn section_cap_fragment(in: Fragment) -> SectionCapOutput {
    let cap = section_cap_before(in);
    let paint = feature_data(this_feature(in), 1u);
    var flat_in = in;
    flat_in.position = cap.position;
    var material = Material(in.color, cap.normal, cap.normal, vec3f(0.0), 0.0, 0.8, 1.0);
    features_surface(flat_in, &material);
    material.color = mix(material.color, paint, paint.a);
    let clip = globals.clip_from_world * vec4f(cap.position, 1.0);
    return SectionCapOutput(saturate(clip.z / clip.w), output_color(fogged(vec4f(shade(flat_in, material), 1.0), flat_in.position)));
}
