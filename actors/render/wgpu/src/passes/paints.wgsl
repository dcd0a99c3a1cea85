// Gradients and images. Each gives linear light that is already multiplied by its alpha.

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

fn image_color(number: u32, pixel: Pixel) -> vec4f {
    if number == image_numbers[0].x {
        return textureSampleGrad(image_0, sampler_0, pixel.at, pixel.across, pixel.down);
    }
    if number == image_numbers[0].y {
        return textureSampleGrad(image_1, sampler_1, pixel.at, pixel.across, pixel.down);
    }
    if number == image_numbers[0].z {
        return textureSampleGrad(image_2, sampler_2, pixel.at, pixel.across, pixel.down);
    }
    if number == image_numbers[0].w {
        return textureSampleGrad(image_3, sampler_3, pixel.at, pixel.across, pixel.down);
    }
    if number == image_numbers[1].x {
        return textureSampleGrad(image_4, sampler_4, pixel.at, pixel.across, pixel.down);
    }
    if number == image_numbers[1].y {
        return textureSampleGrad(image_5, sampler_5, pixel.at, pixel.across, pixel.down);
    }
    if number == image_numbers[1].z {
        return textureSampleGrad(image_6, sampler_6, pixel.at, pixel.across, pixel.down);
    }
    return textureSampleGrad(image_7, sampler_7, pixel.at, pixel.across, pixel.down);
}

fn stop_color(word: u32) -> vec4f {
    return vec4f(unpack2x16unorm(words[word].y), unpack2x16unorm(words[word].z));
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
    let header = words[gradient];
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
