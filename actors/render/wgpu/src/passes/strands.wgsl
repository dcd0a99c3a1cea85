// Wide lines and dots. Each segment or dot is a quad that faces the camera, whose width is in pixels.

struct StrandFragment {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
    // In pixels: its two ends, and then the far ends of the segments before and after.
    @location(1) @interpolate(flat, either) ends: vec4f,
    @location(2) @interpolate(flat, either) neighbours: vec4f,
    // Its mask, and a bit for each neighbour that it has.
    @location(3) @interpolate(flat, either) mask_joins: vec2u,
    @location(4) @interpolate(flat, either) radius: f32,
    @location(5) @interpolate(flat, either) window: vec4f,
}

fn strand_point(slot: u32, word: u32) -> vec4f {
    return globals.clip_from_world * vec4f(fourfold_placement(slot) * vec4f(numbers(word).xyz, 1.0), 1.0);
}

// Depth is reversed, so this is under zero for what is nearer than the near plane.
fn clearance(clip: vec4f) -> f32 {
    return clip.w - clip.z;
}

// A point, or where the way to it from another leaves the view.
fn in_view(point: vec4f, other: vec4f) -> vec4f {
    let share = clearance(point) / (clearance(point) - clearance(other));
    return select(point, mix(point, other, share + (1.0 - share) * 1e-4), clearance(point) < 0.0 && clearance(other) > 0.0);
}

@vertex
fn strand_vertex(@location(0) instance: vec2u, @builtin(vertex_index) vertex: u32) -> StrandFragment {
    let primitive = primitives[instance.y];
    let joined = u32(has(primitive.flags, LINE));
    let piece = vertex / 6u;
    let word = primitive.outline + piece;
    let corner = corner_of(vertex % 6u);
    let a = strand_point(instance.x, word);
    let b = strand_point(instance.x, word + joined);
    let joins = vec2u(u32(piece > 0u && clearance(a) > 0.0), u32(piece + 1u < primitive.trim && clearance(b) > 0.0)) * joined;
    let before = in_view(strand_point(instance.x, word - joins.x), a);
    let after = in_view(strand_point(instance.x, word + joined + joins.y), b);

    var out: StrandFragment;
    out.ends = vec4f(pixel_of(in_view(a, b)), pixel_of(in_view(b, a)));
    out.neighbours = vec4f(pixel_of(before), pixel_of(after));
    out.mask_joins = vec2u(primitive.mask, joins.x | (joins.y << 1u));
    out.window = window_of(primitive.mask);
    out.radius = primitive.radius * globals.scale_factor;
    let own = from_srgb(unpack4x8unorm(integers(word + joined * u32(corner.x)).w));
    out.color = own * vec4f(primitive.color.rgb, 1.0) * saturate(primitive.color.a);

    let span = out.ends.zw - out.ends.xy;
    let way = select(normalize(span), vec2f(1.0, 0.0), dot(span, span) < 1e-8);
    let side = (corner * 2.0 - 1.0) * (out.radius + 1.25);
    let offset = (way * side.x + vec2f(-way.y, way.x) * side.y) * vec2f(2.0, -2.0) / globals.size;
    let end = select(in_view(a, b), in_view(b, a), corner.x > 0.5);
    out.clip = vec4f(end.xy + offset * end.w, end.zw);
    return out;
}

fn distance_to_segment(point: vec2f, start: vec2f, end: vec2f) -> f32 {
    let way = end - start;
    return length(point - start - way * saturate(dot(point - start, way) / max(dot(way, way), 1e-12)));
}

@fragment
fn strand_fragment(in: StrandFragment) -> @location(0) vec4f {
    let place = in.clip.xy;
    let away = distance_to_segment(place, in.ends.xy, in.ends.zw);
    // A pixel at a joint goes to the nearer segment alone, so that it is not blended twice.
    let is_earlier = has(in.mask_joins.y, 1u) && distance_to_segment(place, in.neighbours.xy, in.ends.xy) <= away + 0.01;
    let is_later = has(in.mask_joins.y, 2u) && away > distance_to_segment(place, in.ends.zw, in.neighbours.zw) + 0.01;
    let share = saturate(in.radius + 0.5 - away) - saturate(0.5 - in.radius - away);
    let coverage = share * unmasked(in.mask_joins.x, in.window, place);
    if is_earlier || is_later || coverage * in.color.a < 0.004 {
        discard;
    }
    return written(fourfold_fogged_at(in.color * coverage, in.clip.xyz));
}
