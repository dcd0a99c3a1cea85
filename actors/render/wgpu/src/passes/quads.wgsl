// The quads that a primitive is drawn on: its box, or the parts of a frame or of a hull. Parts share their corners exactly, so no
// pixel is missed or drawn twice.

override MULTISAMPLED: bool = false;

// As `hull.rs` has them.
const HULL_SLABS = 16u;
const HULL_CELLS = 64.0;

// How far out a quad must go at a point, so that every sample of a pixel that the form touches is inside.
fn margin_at(to_clip: mat3x4f, at: vec2f) -> vec2f {
    let clip = to_clip * vec3f(at, 1.0);
    let scale = globals.size * 0.5 / clip.w;
    let x = (to_clip[0].xy - clip.xy * (to_clip[0].w / clip.w)) * scale;
    let y = (to_clip[1].xy - clip.xy * (to_clip[1].w / clip.w)) * scale;
    let area = max(abs(x.x * y.y - x.y * y.x), max(0.05 * length(x) * length(y), 1e-30));
    let before_the_camera = 0.25 * clip.w / max(abs(vec2f(to_clip[0].w, to_clip[1].w)), vec2f(1e-20));
    let margin = select(0.75, 1.5, MULTISAMPLED) * vec2f(length(y), length(x)) / area;
    return select(vec2f(0.0), min(margin, before_the_camera), clip.w > 0.0);
}

fn box_corner(primitive: Primitive2d, to_clip: mat3x4f, corner: vec2f) -> vec2f {
    let at = select(primitive.bounds.xy, primitive.bounds.zw, corner > vec2f(0.5));
    return at + (corner * 2.0 - 1.0) * margin_at(to_clip, at) * f32(has(primitive.flags, ROUNDED | OUTLINED));
}

// Of one side of a rounded rectangle's band.
fn frame_corner(primitive: Primitive2d, to_clip: mat3x4f, side: u32, corner: vec2f) -> vec2f {
    let turn = (side + u32(corner.x)) % 4u;
    let outwards = vec2f(f32(turn == 1u || turn == 2u), f32(turn >= 2u)) * 2.0 - 1.0;
    let at = select(primitive.bounds.xy, primitive.bounds.zw, outwards > vec2f(0.0));
    let margin = margin_at(to_clip, at);
    let inset = primitive.band + 0.3 * max(primitive.radius - primitive.band, 0.0) + margin;
    let half_size = (primitive.bounds.zw - primitive.bounds.xy) * 0.5;
    return at + outwards * select(margin, -min(inset, half_size), corner.y > 0.5);
}

// Of one of a slab's two trapezoids.
fn hull_corner(primitive: Primitive2d, to_clip: mat3x4f, part: u32, corner: vec2f) -> vec2f {
    let hull = integers(primitive.outline).w;
    let is_transposed = (hull & 1u) == 1u;
    let edge = part % HULL_SLABS + u32(corner.y);
    let cells = unpack4x8unorm(integers(primitive.outline + hull / 2u + edge / 4u)[edge % 4u]) * 255.0 - vec4f(HULL_CELLS, 0.0, 0.0, HULL_CELLS);
    let bounds = select(primitive.bounds, primitive.bounds.yxwz, is_transposed);
    let cell = (bounds.zw - bounds.xy) / HULL_CELLS;
    let y = mix(bounds.y, bounds.w, f32(edge) / f32(HULL_SLABS));
    let start = vec2f(bounds.x, y);
    let end = vec2f(bounds.z, y);
    let widest = max(margin_at(to_clip, select(start, start.yx, is_transposed)), margin_at(to_clip, select(end, end.yx, is_transposed)));
    let margin = select(widest, widest.yx, is_transposed);
    // A slab allows for a margin of one row. Where a pixel is larger, it takes in the whole box.
    let is_fine = margin.y <= cell.y;
    let whole = vec4f(min(cells.x, 0.0), cells.yz, max(cells.w, HULL_CELLS));
    var x = bounds.x + select(whole, cells, is_fine) * cell.x + vec4f(-1.0, 1.0, -1.0, 1.0) * margin.x;
    let middle = select(bounds.x + (cells.y + cells.z) * 0.5 * cell.x, x.x, cells.z == 0.0);
    x = vec4f(x.x, select(vec2f(middle), vec2f(min(x.y, middle), max(x.z, middle)), is_fine && cells.z > 0.0), x.w);
    let at = vec2f(x[2u * (part / HULL_SLABS) + u32(corner.x)], y + margin.y * (f32(edge == HULL_SLABS) - f32(edge == 0u)));
    return select(at, at.yx, is_transposed);
}

// A `part` of zero is the whole.
fn quad_corner(primitive: Primitive2d, to_clip: mat3x4f, part: u32, corner: vec2f) -> vec2f {
    if part == 0u {
        return box_corner(primitive, to_clip, corner);
    } else if OUTLINES && has(primitive.flags, OUTLINED) {
        return hull_corner(primitive, to_clip, part - 1u, corner);
    }
    return frame_corner(primitive, to_clip, part - 1u, corner);
}
