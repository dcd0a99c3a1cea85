// Gradients and images. Each gives linear light that is already multiplied by its alpha.

override SEVERAL_IMAGES: bool = false;
override FRAMES: bool = false;

@group(1) @binding(0) var image_0: texture_2d<f32>;
@group(1) @binding(1) var sampler_0: sampler;
@group(1) @binding(2) var image_1: texture_2d<f32>;
@group(1) @binding(3) var sampler_1: sampler;
@group(1) @binding(4) var image_2: texture_2d<f32>;
@group(1) @binding(5) var sampler_2: sampler;
@group(1) @binding(6) var image_3: texture_2d<f32>;
@group(1) @binding(7) var sampler_3: sampler;
@group(1) @binding(8) var image_4: texture_2d<f32>;
@group(1) @binding(9) var sampler_4: sampler;
@group(1) @binding(10) var image_5: texture_2d<f32>;
@group(1) @binding(11) var sampler_5: sampler;
@group(1) @binding(12) var image_6: texture_2d<f32>;
@group(1) @binding(13) var sampler_6: sampler;
@group(1) @binding(14) var image_7: texture_2d<f32>;
@group(1) @binding(15) var sampler_7: sampler;
// Which image each of those is.
@group(1) @binding(16) var<uniform> image_numbers: array<vec4u, 2>;

// Where an image is read, in shares of it, with its primitive's flags and region.
struct Lookup {
    pixel: Pixel,
    flags: u32,
    region: vec4f,
}

// The least and greatest places at which filtering one level reads nothing from outside a region. They cross if there are none.
fn inner_region(region: vec4f, size: vec2f, level: f32) -> vec4f {
    let texels = max(floor(size * exp2(-level)), vec2f(1.0)).xyxy;
    let inwards = vec4f(1.0, 1.0, -1.0, -1.0);
    // A level that was made from an odd count of texels takes in up to half a texel more on each side.
    let spill = 0.5 * vec4f(abs(texels * exp2(level) - size.xyxy) > vec4f(0.5));
    let edges = (region * inwards - 0.5 / size.xyxy) * texels;
    return select((ceil(edges + spill - 0.002) + 0.5) * inwards / texels, region, level == 0.0);
}

// The texels of an image's smaller levels straddle the edges of its frames. So each level is read by itself, and only at the
// texels that are wholly inside.
fn frame_color(image: texture_2d<f32>, filtering: sampler, lookup: Lookup) -> vec4f {
    let size = vec2f(textureDimensions(image));
    let sides = (lookup.region.zw - lookup.region.xy) * size + 1.001;
    var last_level = floor(log2(max(min(sides.x, sides.y), 1.0)));
    for (var tries = 0u; tries < 2u; tries++) {
        let inner = inner_region(lookup.region, size, last_level);
        last_level -= f32(last_level > 0.0 && any(inner.xy > inner.zw + 1e-6));
    }
    let spans = vec2f(length(lookup.pixel.across * size), length(lookup.pixel.down * size));
    let longer = max(max(spans.x, spans.y), 1.0);
    let slanted = min(longer / max(min(spans.x, spans.y), 1.0), f32(lookup.flags >> ANISOTROPY_SHIFT));
    // A thin frame runs out of levels, and more taps then take their place.
    let taps = clamp(ceil(max(slanted, longer * exp2(-last_level)) - 0.01), 1.0, 16.0);
    let stride = select(lookup.pixel.down, lookup.pixel.across, spans.x > spans.y) / taps;
    let level = clamp(log2(longer / taps), 0.0, last_level);
    let levels = vec2f(floor(level), ceil(level));
    let fine = inner_region(lookup.region, size, levels.x);
    let coarse = inner_region(lookup.region, size, levels.y);
    var sum = vec4f(0.0);
    for (var tap = 0.5; tap < taps; tap += 1.0) {
        let at = lookup.pixel.at + stride * (tap - 0.5 * taps);
        // A sampler takes a level of exactly zero to mean that the image is magnified.
        let first = textureSampleLevel(image, filtering, min(max(at, fine.xy), fine.zw), levels.x + 1e-5 * f32(longer > 1.0));
        sum += mix(first, textureSampleLevel(image, filtering, min(max(at, coarse.xy), coarse.zw), levels.y), level - levels.x);
    }
    return sum / taps;
}

fn filtered(image: texture_2d<f32>, filtering: sampler, lookup: Lookup) -> vec4f {
    if FRAMES && has(lookup.flags, FRAME) {
        return frame_color(image, filtering, lookup);
    }
    let pixel = lookup.pixel;
    let at = select(pixel.at, min(max(pixel.at, lookup.region.xy), lookup.region.zw), has(lookup.flags, REGION));
    return textureSampleGrad(image, filtering, at, pixel.across, pixel.down);
}

fn image_color(number: u32, lookup: Lookup) -> vec4f {
    if SEVERAL_IMAGES && number == image_numbers[0].y {
        return filtered(image_1, sampler_1, lookup);
    }
    if SEVERAL_IMAGES && number == image_numbers[0].z {
        return filtered(image_2, sampler_2, lookup);
    }
    if SEVERAL_IMAGES && number == image_numbers[0].w {
        return filtered(image_3, sampler_3, lookup);
    }
    if SEVERAL_IMAGES && number == image_numbers[1].x {
        return filtered(image_4, sampler_4, lookup);
    }
    if SEVERAL_IMAGES && number == image_numbers[1].y {
        return filtered(image_5, sampler_5, lookup);
    }
    if SEVERAL_IMAGES && number == image_numbers[1].z {
        return filtered(image_6, sampler_6, lookup);
    }
    if SEVERAL_IMAGES && number == image_numbers[1].w {
        return filtered(image_7, sampler_7, lookup);
    }
    return filtered(image_0, sampler_0, lookup);
}

fn stop_color(word: u32) -> vec4f {
    return vec4f(unpack2x16unorm(integers(word).y), unpack2x16unorm(integers(word).z));
}

// Of the circles that grow from one to another, how far along the last through a point is, and whether there is one.
fn between_circles(point: vec2f, way: vec2f, radii: vec2f) -> vec2f {
    let growth = radii.y - radii.x;
    let a = dot(way, way) - growth * growth;
    let b = dot(point, way) + radii.x * growth;
    let c = dot(point, point) - radii.x * radii.x;
    let spread = b * b - a * c;
    var roots = (b + vec2f(1.0, -1.0) * sign(a) * sqrt(max(spread, 0.0))) / a;
    if abs(a) <= 1e-5 * growth * growth {
        roots = vec2f(c / (2.0 * b));
    }
    let root = select(roots.y, roots.x, radii.x + roots.x * growth >= 0.0);
    return vec2f(root, f32(spread >= 0.0 && radii.x + root * growth >= 0.0));
}

fn gradient_color(gradient: u32, at: vec2f) -> vec4f {
    let header = integers(gradient);
    let ends = numbers(gradient + 1u);
    let radii = numbers(gradient + 2u).xy;
    let point = at - ends.xy;
    let way = ends.zw - ends.xy;
    var along = 0.0;
    if header.x == 0u {
        along = dot(point, way) / dot(way, way);
    } else if header.x == 1u {
        let found = between_circles(point, way, radii);
        if found.y == 0.0 {
            return vec4f(0.0);
        }
        along = found.x;
    } else {
        along = fract((atan2(point.y, point.x) - radii.x) / 6.2831853);
    }
    along = select(select(along, fract(along), header.y == 1u), abs(along - 2.0 * round(along * 0.5)), header.y == 2u);

    var low = gradient + 3u;
    var high = low + header.z - 1u;
    while low + 1u < high {
        let middle = (low + high) / 2u;
        if numbers(middle).x <= along {
            low = middle;
        } else {
            high = middle;
        }
    }
    let share = saturate((along - numbers(low).x) / max(numbers(high).x - numbers(low).x, 1e-9));
    return from_srgb(mix(stop_color(low), stop_color(high), share));
}
