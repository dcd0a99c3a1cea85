// The passes that work out each pixel from earlier ones. The settings are as `uniforms.rs` lays them out.

const GOLDEN_ANGLE: f32 = 2.39996323;

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// The points of a spiral that fills the unit disc evenly.
fn spiral(index: u32, count: u32, turn: f32) -> vec2f {
    let angle = f32(index) * GOLDEN_ANGLE + turn * 2.0 * PI;
    return vec2f(cos(angle), sin(angle)) * sqrt((f32(index) + 0.5) / f32(count));
}

fn place_at(pixel: vec2f, distance: f32) -> vec3f {
    let ray = ray_at((floor(pixel) + 0.5) / globals.size);
    return ray.origin + ray.way * distance;
}

@fragment
fn decode_fragment(in: FullScreen) -> @location(0) vec4f {
    let color = textureLoad(source, vec2u(in.clip.xy), 0);
    return from_srgb(vec4f(color.rgb / max(color.a, 1e-6), color.a));
}

// How high above a surface its neighbours in the picture stand. The turn of the spiral repeats every four pixels.
@fragment
fn occlusion_fragment(in: FullScreen) -> @location(0) vec4f {
    let own = prepass_at(in.clip.xy);
    let position = place_at(in.clip.xy, distance_in(own));
    let normal = unpack4x8snorm(own.z).xyz;
    let radius = max(settings[3].x, 1e-9);
    let pixel_size = length(globals.ray_origins[1] + globals.ray_ways[1] * distance_in(own)) * 2.0 / globals.size.y;
    let reach = min(radius / pixel_size, globals.size.y / 4.0);
    let cell = vec2u(in.clip.xy) & vec2u(3u);
    let turn = f32((cell.x * 5u + cell.y * 12u) & 15u) / 16.0;
    var hidden = 0.0;
    for (var tap = 0u; tap < 12u; tap++) {
        let offset = spiral(tap, 12u, turn);
        let pixel = clamp(in.clip.xy + offset * length(offset) * reach, vec2f(0.0), globals.size - 1.0);
        let rise = place_at(pixel, distance_in(prepass_at(pixel))) - position;
        let span = length(rise);
        hidden += saturate(dot(rise, normal) / max(span, 1e-9) - 0.12) * saturate(2.0 - span / radius);
    }
    return vec4f(select(pow(max(1.0 - hidden / 9.0, 1e-4), settings[3].y), 1.0, own.w == 0u));
}

@fragment
fn occlusion_blur_fragment(in: FullScreen) -> @location(0) vec4f {
    let own = prepass_at(in.clip.xy);
    var sum = vec2f(0.0);
    for (var tap = 0u; tap < 16u; tap++) {
        let pixel = in.clip.xy + vec2f(vec2u(tap & 3u, tap >> 2u)) - 1.0;
        let other = prepass_at(pixel);
        let is_near = abs(distance_in(other) - distance_in(own)) <= settings[3].x / 2.0;
        let is_alike = dot(unpack4x8snorm(own.z).xyz, unpack4x8snorm(other.z).xyz) > 0.7;
        sum += vec2f(source_at(pixel / globals.size).r, 1.0) * select(1e-4, 1.0, is_near && is_alike);
    }
    return vec4f(sum.x / sum.y);
}

@fragment
fn resolve_weighted_fragment(in: FullScreen) -> @location(0) vec4f {
    let pixel = vec2u(in.clip.xy);
    let sum = min(textureLoad(second_source, pixel, 0), vec4f(60000.0));
    let clear = exp(-textureLoad(third_source, pixel, 0).r);
    return mix(vec4f(sum.rgb / max(sum.a, 1e-7), 1.0), textureLoad(source, pixel, 0), clear);
}

// Half of the way that a pixel moves while the shutter is open, up to a tile.
fn half_motion(texel: vec4u) -> vec2f {
    return unpack2x16snorm(texel.y) * MOTION_TILE;
}

fn faster(a: vec2f, b: vec2f) -> vec2f {
    return select(a, b, dot(b, b) > dot(a, a));
}

@fragment
fn motion_tiles_fragment(in: FullScreen) -> @location(0) vec4f {
    var fastest = vec2f(0.0);
    for (var tap = 0u; tap < 256u; tap++) {
        fastest = faster(fastest, half_motion(prepass_at(floor(in.clip.xy) * MOTION_TILE + vec2f(vec2u(tap & 15u, tap >> 4u)) * 2.0)));
    }
    return vec4f(fastest, 0.0, 0.0);
}

// Walks along the fastest motion nearby. At each step, whichever is nearer of that pixel and this decides if it passes here.
@fragment
fn motion_blur_fragment(in: FullScreen) -> @location(0) vec4f {
    let last = vec2i(textureDimensions(second_source)) - 1;
    var fastest = vec2f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let tile = clamp(vec2i(in.clip.xy / MOTION_TILE) + vec2i(tap % 3, tap / 3) - 1, vec2i(0), last);
        fastest = faster(fastest, textureLoad(second_source, tile, 0).xy);
    }
    let own = prepass_at(in.clip.xy);
    let color = source_at(in.uv);
    let taps = select(0u, 16u, length(fastest) > 0.5);
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < taps; tap++) {
        let offset = fastest * ((f32(tap) + dither(in.clip.xy)) / 8.0 - 1.0);
        let other = prepass_at(in.clip.xy + offset);
        let reach = length(half_motion(select(own, other, distance_in(other) < distance_in(own))));
        sum += (source_at(in.uv + offset / globals.size) - color) * saturate(reach - length(offset) + 0.5);
    }
    return color + sum / 16.0;
}

// The radius of a point's blur, in pixels.
fn confusion(distance: f32) -> f32 {
    return min(abs(1.0 - settings[3].z / max(distance, 1e-6)), 1.0) * settings[3].w * globals.size.y;
}

// Each neighbour whose blur reaches here counts, but what is behind does not spread over what is sharper.
@fragment
fn lens_fragment(in: FullScreen) -> @location(0) vec4f {
    let distance = distance_in(prepass_at(in.clip.xy));
    var mean = source_at(in.uv);
    for (var tap = 0u; tap < 48u; tap++) {
        // Whole pixels, so that a colour and its distance are of the same thing.
        let offset = round(spiral(tap, 48u, 0.0) * settings[3].w * globals.size.y);
        let other = distance_in(prepass_at(in.clip.xy + offset));
        let reach = select(confusion(other), min(confusion(other), 2.0 * confusion(distance)), other > distance);
        let share = saturate(reach - length(offset) + 0.5) * saturate(reach);
        mean = mix(mean, source_at(in.uv + offset / globals.size), share / f32(tap + 2u));
    }
    return mean;
}

@fragment
fn distortion_fragment(in: FullScreen) -> @location(0) vec4f {
    let offset = in.uv - 0.5;
    let out = 2.0 * length(offset * globals.size) / length(globals.size);
    let bent = offset * (1.0 + settings[4].x * out * out) / (1.0 + max(settings[4].x, 0.0));
    let red = source_at(0.5 + bent * (1.0 + settings[4].y));
    let green = source_at(0.5 + bent);
    let blue = source_at(0.5 + bent * (1.0 - settings[4].y));
    return vec4f(red.r, green.g, blue.b, max(max(red.a, green.a), blue.a));
}

// Four samples between texels, each the mean of four.
fn diagonal(tap: u32) -> vec2f {
    return vec2f(vec2u(tap & 1u, tap >> 1u)) * 2.0 - 1.0;
}

@fragment
fn bloom_threshold_fragment(in: FullScreen) -> @location(0) vec4f {
    var sum = vec3f(0.0);
    for (var tap = 0u; tap < 4u; tap++) {
        let color = clamp(source_at(in.uv + diagonal(tap) / globals.size).rgb, vec3f(0.0), vec3f(60000.0));
        let brightest = max(max(color.r, color.g), max(color.b, 1e-6));
        // The cap keeps one glinting pixel from flashing as a blob.
        sum += color * clamp(brightest - settings[0].y, 0.0, 64.0) / brightest;
    }
    return vec4f(sum / 4.0, 0.0);
}

@fragment
fn bloom_down_fragment(in: FullScreen) -> @location(0) vec4f {
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < 4u; tap++) {
        sum += source_at(in.uv + diagonal(tap) * 0.9 / vec2f(textureDimensions(source)));
    }
    return sum / 4.0;
}

fn widened(uv: vec2f) -> vec4f {
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < 4u; tap++) {
        sum += second_source_at(uv + diagonal(tap) * 0.5 / vec2f(textureDimensions(second_source)));
    }
    return sum / 4.0;
}

@fragment
fn bloom_up_fragment(in: FullScreen) -> @location(0) vec4f {
    return mix(source_at(in.uv), widened(in.uv), settings[0].z);
}

@fragment
fn post_process_fragment(in: FullScreen) -> @location(0) vec4f {
    let scene = source_at(in.uv);
    let glow = widened(in.uv).rgb * settings[0].x;
    let alpha = saturate(scene.a + max(max(glow.r, glow.g), glow.b));
    var color = max(scene.rgb + glow, vec3f(0.0)) / max(alpha, 1e-6) * settings[1].rgb;
    color = 0.18 * pow(max(color / 0.18, vec3f(1e-9)), vec3f(settings[1].w));
    color = max(mix(vec3f(luminance(color)), color, settings[2].w), vec3f(0.0)) + settings[2].rgb;
    color *= 1.0 - settings[0].w * smoothstep(0.2, 0.70711, length(in.uv - 0.5));
    return vec4f(tone_map(color) * alpha, alpha);
}

fn brightness_at(uv: vec2f) -> f32 {
    return sqrt(luminance(source_at(uv).rgb));
}

// Lottes's method: find which way an edge runs, follow it to its ends, and lean across it by where on that step the pixel is.
@fragment
fn fxaa_fragment(in: FullScreen) -> @location(0) vec4f {
    let pixel = 1.0 / globals.size;
    var near: array<f32, 9>;
    for (var tap = 0; tap < 9; tap++) {
        near[tap] = brightness_at(in.uv + vec2f(vec2i(tap % 3, tap / 3) - 1) * pixel);
    }
    let own = near[4];
    let highest = max(max(max(near[1], near[7]), max(near[3], near[5])), own);
    let range = highest - min(min(min(near[1], near[7]), min(near[3], near[5])), own);
    let rows = abs(near[0] + near[6] - 2.0 * near[3]) + 2.0 * abs(near[1] + near[7] - 2.0 * own) + abs(near[2] + near[8] - 2.0 * near[5]);
    let columns = abs(near[0] + near[2] - 2.0 * near[1]) + 2.0 * abs(near[3] + near[5] - 2.0 * own) + abs(near[6] + near[8] - 2.0 * near[7]);
    let is_level = rows >= columns;
    let sides = select(vec2f(near[3], near[5]), vec2f(near[1], near[7]), is_level) - own;
    let is_before = abs(sides.x) >= abs(sides.y);
    let change = select(sides.y, sides.x, is_before);
    let across = select(vec2f(pixel.x, 0.0), vec2f(0.0, pixel.y), is_level) * select(1.0, -1.0, is_before);
    let along = select(vec2f(0.0, pixel.y), vec2f(pixel.x, 0.0), is_level);

    let is_edge = range >= max(0.03, highest * 0.125);
    var ends = vec2f(0.0);
    var found = vec2f(0.0);
    var going = vec2<bool>(is_edge);
    for (var step = 1.0; step <= 12.0 && any(going); step += 1.0) {
        let middle = in.uv + across / 2.0;
        let seen = vec2f(brightness_at(middle - along * step), brightness_at(middle + along * step)) - own - change / 2.0;
        ends = select(ends, vec2f(step), going);
        found = select(found, seen, going);
        going &= abs(seen) < vec2f(abs(change) / 4.0);
    }
    let leaves = select(found.y, found.x, ends.x < ends.y) * change > 0.0;
    let lean = (0.5 - (min(ends.x, ends.y) - 0.5) / max(ends.x + ends.y - 1.0, 1.0)) * f32(leaves);
    let around = (near[0] + near[2] + near[6] + near[8] + 2.0 * (near[1] + near[3] + near[5] + near[7])) / 12.0;
    let speck = smoothstep(0.0, 1.0, abs(around - own) / max(range, 1e-6));
    return source_at(in.uv + across * max(lean, speck * speck * 0.6) * f32(is_edge));
}
