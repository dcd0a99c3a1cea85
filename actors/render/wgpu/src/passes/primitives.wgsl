// Primitives: each is a quad round a form, filled with a paint and cut by the masks above it.

override TEXTURED: bool = false;
override OUTLINES: bool = false;
override GRADIENTS: bool = false;
// Without this, every mask is a rectangle that is level on the screen.
override MASKED: bool = false;

// Otherwise a mask is named by its first primitive, which follows its header.
const NO_MASK = 0u;

const ROUNDED = 1u;
const OUTLINED = 2u;
const EVEN_ODD = 4u;
const TRIMMED = 8u;
const TRIM_EVEN_ODD = 16u;
const TRIM_OUTSIDE = 32u;
const GLYPH = 64u;
const LINE = 128u;
const DOTS = 256u;
const GRADIENT = 512u;
const IMAGE = 1024u;
const REGION = 2048u;
const UPRIGHT = 4096u;
const BY_LUMINANCE = 8192u;
const FRAME = 16384u;
const ANISOTROPY_SHIFT = 24u;

const LUMA = vec3f(0.2126, 0.7152, 0.0722);

// As `GpuPrimitive`.
struct Primitive2d {
    axes: vec4f,
    shift: vec2f,
    slot: u32,
    mask: u32,
    bounds: vec4f,
    color: vec4f,
    flags: u32,
    outline: u32,
    trim: u32,
    ink: u32,
    ink_axes: vec4f,
    ink_shift: vec2f,
    radius: f32,
    band: f32,
    region: vec4f,
}

@group(0) @binding(2) var<storage> primitives: array<Primitive2d>;
// For each that is seen, in the order of drawing, its node's slot and its number.
@group(0) @binding(4) var<storage> instances: array<vec2u>;

struct PrimitiveFragment {
    @builtin(position) clip: vec4f,
    @location(0) at: vec2f,
    // The primitive comes this way, since reading a buffer for each pixel is slow on a software adapter.
    @location(1) @interpolate(flat, either) bounds: vec4f,
    @location(2) @interpolate(flat, either) color: vec4f,
    @location(3) @interpolate(flat, either) flags_outline_trim_ink: vec4u,
    @location(4) @interpolate(flat, either) ink_axes: vec4f,
    @location(5) @interpolate(flat, either) shift_radius_band: vec4f,
    @location(6) @interpolate(flat, either) region: vec4f,
    @location(7) @interpolate(flat, either) window: vec4f,
    @location(8) @interpolate(flat, either) mask: u32,
}

fn has(flags: u32, flag: u32) -> bool {
    return (flags & flag) != 0u;
}

// From a primitive's coordinates to clip space.
fn project(slot: u32, index: u32) -> mat3x4f {
    let primitive = primitives[index];
    let node = fourfold_placement(slot);
    let up = node[1] * select(1.0, globals.up, has(primitive.flags, UPRIGHT));
    return globals.clip_from_world * mat3x4f(
        vec4f(node[0] * primitive.axes.x + up * primitive.axes.y, 0.0),
        vec4f(node[0] * primitive.axes.z + up * primitive.axes.w, 0.0),
        vec4f(node[0] * primitive.shift.x + up * primitive.shift.y + node[3], 1.0),
    );
}

fn pixel_of(clip: vec4f) -> vec2f {
    return (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * globals.size;
}

// The least and greatest corners of what level rectangular masks let through, in pixels.
fn window_of(innermost: u32) -> vec4f {
    var window = vec4f(0.0, 0.0, globals.size);
    for (var mask = innermost; !MASKED && mask != NO_MASK; mask = primitives[mask - 1u].mask) {
        let to_clip = project(primitives[mask].slot, mask);
        let bounds = primitives[mask].bounds;
        let a = pixel_of(to_clip * vec3f(bounds.xy, 1.0));
        let b = pixel_of(to_clip * vec3f(bounds.zw, 1.0));
        window = vec4f(max(window.xy, min(a, b)), min(window.zw, max(a, b)));
    }
    return window;
}

// Of a quad's six vertices.
fn corner_of(vertex: u32) -> vec2f {
    return vec2f(f32((0x32u >> vertex) & 1u), f32((0x2cu >> vertex) & 1u));
}

@vertex
fn primitive_vertex(@builtin(vertex_index) vertex: u32) -> PrimitiveFragment {
    let instance = instances[vertex / 6u];
    let to_clip = project(instance.x, instance.y);
    let corner = corner_of(vertex % 6u);
    let primitive = primitives[instance.y];
    var at = select(primitive.bounds.xy, primitive.bounds.zw, corner > vec2f(0.5));
    let clip = to_clip * vec3f(at, 1.0);
    if has(primitive.flags, ROUNDED | OUTLINED) && clip.w > 0.0 {
        // Out by a pixel and a half, so that every sample of a pixel that the edge touches is inside.
        let scale = globals.size * 0.5 / clip.w;
        let x = (to_clip[0].xy - clip.xy * (to_clip[0].w / clip.w)) * scale;
        let y = (to_clip[1].xy - clip.xy * (to_clip[1].w / clip.w)) * scale;
        let area = max(abs(x.x * y.y - x.y * y.x), max(0.05 * length(x) * length(y), 1e-30));
        let before_the_camera = 0.25 * clip.w / max(abs(vec2f(to_clip[0].w, to_clip[1].w)), vec2f(1e-20));
        at += (corner * 2.0 - 1.0) * min(1.5 * vec2f(length(y), length(x)) / area, before_the_camera);
    }
    let ids = vec4u(primitive.flags, primitive.outline, primitive.trim, primitive.ink);
    let rest = vec4f(primitive.ink_shift, primitive.radius, primitive.band);
    return PrimitiveFragment(to_clip * vec3f(at, 1.0), at, primitive.bounds, primitive.color, ids, primitive.ink_axes, rest, primitive.region, window_of(primitive.mask), primitive.mask);
}

fn primitive_coverage(primitive: Primitive2d, pixel: Pixel) -> f32 {
    if has(primitive.flags, ROUNDED) {
        return rounded_coverage(primitive.bounds, primitive.radius, primitive.band, bitcast<f32>(primitive.trim), pixel);
    }
    var coverage = 1.0;
    if OUTLINES && has(primitive.flags, OUTLINED) {
        for (var trims = 0u; trims <= u32(has(primitive.flags, TRIMMED)); trims++) {
            let even_odd = has(primitive.flags, select(EVEN_ODD, TRIM_EVEN_ODD, trims == 1u));
            let share = outline_coverage(select(primitive.outline, primitive.trim, trims == 1u), even_odd, pixel);
            coverage *= select(share, 1.0 - share, trims == 1u && has(primitive.flags, TRIM_OUTSIDE));
        }
        if !ENCODED && has(primitive.flags, GLYPH) {
            // Blending in linear light would make dark text thin and light text bold.
            let lightness = sqrt(saturate(dot(primitive.color.rgb, LUMA)));
            let share = clamp(coverage, 1e-6, 1.0 - 1e-6);
            coverage = mix(1.0 - pow(1.0 - share, 1.8), pow(share, 1.3), lightness);
        }
    }
    return coverage;
}

// What a primitive adds to a pixel, multiplied by its alpha.
fn shade(primitive: Primitive2d, pixel: Pixel) -> vec4f {
    let color = vec4f(primitive.color.rgb, 1.0) * saturate(primitive.color.a) * primitive_coverage(primitive, pixel);
    let to_ink = mat2x2f(primitive.ink_axes.xy, primitive.ink_axes.zw);
    let at = to_ink * pixel.at + primitive.ink_shift;
    if GRADIENTS && has(primitive.flags, GRADIENT) && color.a > 0.0 {
        return color * gradient_color(primitive.ink, at);
    }
    if TEXTURED && has(primitive.flags, IMAGE) {
        return color * image_color(primitive.ink, Lookup(Pixel(at, to_ink * pixel.across, to_ink * pixel.down), primitive.flags, primitive.region));
    }
    return color;
}

// What one of a mask's primitives adds at a place in the picture.
fn shade_from_afar(index: u32, place: vec2f) -> vec4f {
    let to_clip = project(primitives[index].slot, index);
    let to_pixels = mat3x3f(vec3f(globals.size.x, 0.0, 0.0), vec3f(0.0, -globals.size.y, 0.0), vec3f(globals.size - 2.0 * place, 2.0));
    let m = to_pixels * mat3x3f(to_clip[0].xyw, to_clip[1].xyw, to_clip[2].xyw);
    // The inverse, but for its scale. This pixel is the origin.
    let back = transpose(mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])));
    if back[2].z * dot(m[0], cross(m[1], m[2])) <= 0.0 {
        return vec4f(0.0);
    }
    let at = back[2].xy / back[2].z;
    let pixel = Pixel(at, (back[0].xy - at * back[0].z) / back[2].z, (back[1].xy - at * back[1].z) / back[2].z);
    let bounds = primitives[index].bounds;
    let is_tile = !has(primitives[index].flags, ROUNDED | OUTLINED);
    let slack = select(abs(pixel.across) + abs(pixel.down), vec2f(0.0), is_tile);
    if any(at < bounds.xy - slack) || any(at >= bounds.zw + slack) {
        return vec4f(0.0);
    }
    return shade(primitives[index], pixel);
}

// The share that a mask, and those that it is under, let through.
fn unmasked(innermost: u32, window: vec4f, place: vec2f) -> f32 {
    let within = saturate(min(place + 0.5, window.zw) - max(place - 0.5, window.xy));
    var share = within.x * within.y;
    if !MASKED {
        return share;
    }
    for (var mask = innermost; mask != NO_MASK && share > 0.0; mask = primitives[mask - 1u].mask) {
        var content = vec4f(0.0);
        for (var index = mask; index < primitives[mask - 1u].trim; index++) {
            let over = shade_from_afar(index, place);
            content = over + content * (1.0 - over.a);
        }
        share *= content.a;
        if has(primitives[mask - 1u].flags, BY_LUMINANCE) {
            share *= saturate(dot(to_srgb(content.rgb / max(content.a, 1e-6)), LUMA));
        }
    }
    return share;
}

@fragment
fn primitive_fragment(in: PrimitiveFragment) -> @location(0) vec4f {
    let ids = in.flags_outline_trim_ink;
    let rest = in.shift_radius_band;
    let primitive = Primitive2d(vec4f(), vec2f(), 0u, in.mask, in.bounds, in.color, ids.x, ids.y, ids.z, ids.w, in.ink_axes, rest.xy, rest.z, rest.w, in.region);
    var color = shade(primitive, Pixel(in.at, dpdx(in.at), dpdy(in.at)));
    if color.a > 0.0 {
        color *= unmasked(in.mask, in.window, in.clip.xy);
    }
    return written(color);
}
