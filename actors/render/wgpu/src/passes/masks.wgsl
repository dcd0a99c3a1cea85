// The masks above a primitive. Each is a header and then its own primitives, which are arranged as `mask_tree.rs` says.

// Without this, every mask is a rectangle that is level on the screen.
override MASKED: bool = false;

// Otherwise a mask is named by its first primitive.
const NO_MASK = 0u;

// The least and greatest corners of what level rectangular masks let through, in pixels.
fn window_of(innermost: u32) -> vec4f {
    var window = vec4f(0.0, 0.0, globals.size);
    for (var mask = innermost; !MASKED && mask != NO_MASK; mask = primitives[mask - 1u].mask) {
        let to_clip = project(primitives[mask - 1u].slot, mask);
        let bounds = primitives[mask].bounds;
        let a = pixel_of(to_clip * vec3f(bounds.xy, 1.0));
        let b = pixel_of(to_clip * vec3f(bounds.zw, 1.0));
        window = vec4f(max(window.xy, min(a, b)), min(window.zw, max(a, b)));
    }
    return window;
}

// A place in the picture, in a node's plane. It is far from everything if the plane is not there.
fn pixel_on_node(slot: u32, place: vec2f) -> Pixel {
    let node = fourfold_placement(slot);
    let to_clip = globals.clip_from_world * mat3x4f(vec4f(node[0], 0.0), vec4f(node[1], 0.0), vec4f(node[3], 1.0));
    let to_pixels = mat3x3f(vec3f(globals.size.x, 0.0, 0.0), vec3f(0.0, -globals.size.y, 0.0), vec3f(globals.size - 2.0 * place, 2.0));
    let m = to_pixels * mat3x3f(to_clip[0].xyw, to_clip[1].xyw, to_clip[2].xyw);
    // The inverse, but for its scale. This pixel is the origin.
    let back = transpose(mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])));
    if back[2].z * dot(m[0], cross(m[1], m[2])) <= 0.0 {
        return Pixel(vec2f(1e20), vec2f(0.0), vec2f(0.0));
    }
    let at = back[2].xy / back[2].z;
    return Pixel(at, (back[0].xy - at * back[0].z) / back[2].z, (back[1].xy - at * back[1].z) / back[2].z);
}

// The same pixel in the coordinates of a primitive.
fn pixel_on_form(primitive: Primitive2d, pixel: Pixel) -> Pixel {
    let axes = primitive.axes;
    let back = mat2x2f(axes.w, -axes.y, -axes.z, axes.x) * (1.0 / (axes.x * axes.w - axes.y * axes.z));
    let up = vec2f(1.0, select(1.0, globals.up, has(primitive.flags, UPRIGHT)));
    return Pixel(back * (pixel.at * up - primitive.shift), back * (pixel.across * up), back * (pixel.down * up));
}

fn reaches(primitive: Primitive2d, on_node: Pixel) -> bool {
    let pixel = pixel_on_form(primitive, on_node);
    let slack = select(vec2f(0.0), abs(pixel.across) + abs(pixel.down), has(primitive.flags, ROUNDED | OUTLINED));
    let has_area = primitive.axes.x * primitive.axes.w != primitive.axes.y * primitive.axes.z;
    return has_area && all(pixel.at >= primitive.bounds.xy - slack) && all(pixel.at < primitive.bounds.zw + slack);
}

// The first of a mask's primitives from `start` on that reaches a pixel, or `end`. `spot` is a box round the pixel, in shares of
// the mask's bounds.
fn next_reaching(start: u32, end: u32, pixel: Pixel, spot: vec4f) -> u32 {
    var index = start;
    if index < end {
        loop {
            let primitive = primitives[index];
            let subtree = unpack4x8unorm(primitive.slot);
            let is_near = all(spot.zw >= subtree.xy) && all(spot.xy <= subtree.zw);
            let is_found = is_near && reaches(primitive, pixel);
            index = select(max(primitive.mask, index + 1u), index + u32(!is_found), is_near);
            if is_found || index >= end {
                break;
            }
        }
    }
    return index;
}

// The share that one mask lets through.
fn mask_share(mask: u32, place: vec2f) -> f32 {
    let header = primitives[mask - 1u];
    let pixel = pixel_on_node(header.slot, place);
    let slack = abs(pixel.across) + abs(pixel.down);
    let spot = (vec4f(pixel.at - slack, pixel.at + slack) - header.bounds.xyxy) / (header.bounds.zwzw - header.bounds.xyxy);
    var content = vec4f(0.0);
    var covered = 0.0;
    var index = next_reaching(mask, header.trim, pixel, spot);
    if index < header.trim {
        loop {
            let primitive = primitives[index];
            let on_form = pixel_on_form(primitive, pixel);
            let coverage = primitive_coverage(primitive, on_form);
            let color = paint_color(primitive, on_form, coverage);
            // Parts are taken to overlap in a pixel as little as they can, so that neighbours leave no seam.
            let overlap = max(covered + coverage - 1.0, 0.0);
            content = color * coverage + content * (1.0 - color.a * overlap / max(covered, 1e-6));
            covered += coverage - overlap;
            index = next_reaching(index + 1u, header.trim, pixel, spot);
            if index >= header.trim {
                break;
            }
        }
    }
    let luminance = saturate(dot(to_srgb(content.rgb / max(content.a, 1e-6)), LUMA));
    return content.a * select(1.0, luminance, has(header.flags, BY_LUMINANCE));
}

// The share that a mask, and those that it is under, let through.
fn unmasked(innermost: u32, window: vec4f, place: vec2f) -> f32 {
    let within = saturate(min(place + 0.5, window.zw) - max(place - 0.5, window.xy));
    var share = within.x * within.y;
    var mask = innermost;
    if MASKED && mask != NO_MASK {
        loop {
            share *= mask_share(mask, place);
            mask = primitives[mask - 1u].mask;
            if mask == NO_MASK || share == 0.0 {
                break;
            }
        }
    }
    return share;
}
