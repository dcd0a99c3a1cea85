// Primitives: each is a quad round a form, filled with a paint and cut by the masks above it.

override TEXTURED: bool = false;
override OUTLINES: bool = false;
override GRADIENTS: bool = false;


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
const PART_SHIFT = 26u;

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
@group(0) @binding(3) var<storage> instances: array<vec2u>;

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

// From a primitive's coordinates to the picture's space.
fn place(slot: u32, index: u32) -> mat3x4f {
    let primitive = primitives[index];
    let node = fourfold_placement(slot);
    let up = node[1] * select(1.0, globals.up, has(primitive.flags, UPRIGHT));
    return mat3x4f(
        vec4f(node[0] * primitive.axes.x + up * primitive.axes.y, 0.0),
        vec4f(node[0] * primitive.axes.z + up * primitive.axes.w, 0.0),
        vec4f(node[0] * primitive.shift.x + up * primitive.shift.y + node[3], 1.0),
    );
}

// From a primitive's coordinates to clip space.
fn project(slot: u32, index: u32) -> mat3x4f {
    return globals.clip_from_world * place(slot, index);
}

fn pixel_of(clip: vec4f) -> vec2f {
    return (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * globals.size;
}

// Of a quad's six vertices.
fn corner_of(vertex: u32) -> vec2f {
    return vec2f(f32((0x32u >> vertex) & 1u), f32((0x2cu >> vertex) & 1u));
}

@vertex
fn primitive_vertex(@builtin(vertex_index) vertex: u32) -> PrimitiveFragment {
    let instance = instances[vertex / 6u];
    let number = instance.y & ((1u << PART_SHIFT) - 1u);
    let to_clip = project(instance.x, number);
    let primitive = primitives[number];
    let at = quad_corner(primitive, to_clip, instance.y >> PART_SHIFT, corner_of(vertex % 6u));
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
        var is_trim = false;
        loop {
            let even_odd = has(primitive.flags, select(EVEN_ODD, TRIM_EVEN_ODD, is_trim));
            let share = outline_coverage(select(primitive.outline, primitive.trim, is_trim), even_odd, pixel);
            coverage *= select(share, 1.0 - share, is_trim && has(primitive.flags, TRIM_OUTSIDE));
            is_trim = !is_trim;
            if !(is_trim && has(primitive.flags, TRIMMED)) {
                break;
            }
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

// The colour of a primitive's paint, multiplied by its alpha, or anything where it has no coverage.
fn paint_color(primitive: Primitive2d, pixel: Pixel, coverage: f32) -> vec4f {
    let color = vec4f(primitive.color.rgb, 1.0) * saturate(primitive.color.a);
    let to_ink = mat2x2f(primitive.ink_axes.xy, primitive.ink_axes.zw);
    let at = to_ink * pixel.at + primitive.ink_shift;
    if GRADIENTS && has(primitive.flags, GRADIENT) && coverage > 0.0 {
        return color * gradient_color(primitive.ink, at);
    }
    if TEXTURED && has(primitive.flags, IMAGE) {
        return color * image_color(primitive.ink, Lookup(Pixel(at, to_ink * pixel.across, to_ink * pixel.down), primitive.flags, primitive.region));
    }
    return color;
}

@fragment
fn primitive_fragment(in: PrimitiveFragment) -> @location(0) vec4f {
    let ids = in.flags_outline_trim_ink;
    let rest = in.shift_radius_band;
    let primitive = Primitive2d(vec4f(), vec2f(), 0u, in.mask, in.bounds, in.color, ids.x, ids.y, ids.z, ids.w, in.ink_axes, rest.xy, rest.z, rest.w, in.region);
    let pixel = Pixel(in.at, dpdx(in.at), dpdy(in.at));
    let coverage = primitive_coverage(primitive, pixel);
    var color = paint_color(primitive, pixel, coverage) * coverage;
    color *= graph_color(primitive, pixel.at, in.clip); // if graph
    if color.a > 0.0 {
        color *= unmasked(in.mask, in.window, in.clip.xy);
    }
    return written(fourfold_fogged_at(color, in.clip.xyz));
}
