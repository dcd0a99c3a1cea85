// How much of a pixel a form covers. It is worked out from the curves, so edges are smooth at any zoom.

// Every loop over a buffer must end soon on zeros, which a software adapter reads for the pixels beside a triangle.
@group(0) @binding(3) var<storage> words: array<vec4u>;

// A pixel in a form's coordinates: its middle, and the steps to the next across and down.
struct Pixel {
    at: vec2f,
    across: vec2f,
    down: vec2f,
}

fn numbers(word: u32) -> vec4f {
    return bitcast<vec4f>(words[word]);
}

// Where along a curve that only rises or only falls it is at a height.
fn reach_height(a: f32, b: f32, c: f32, height: f32) -> f32 {
    let slope = b - a;
    let gap = height - a;
    let root = slope + sign(c - a) * sqrt(max(slope * slope + (a - 2.0 * b + c) * gap, 0.0));
    return select(select(saturate(gap / root), 0.0, root == 0.0), 1.0, height == c);
}

// The mean of `saturate` from one number to another.
fn mean_share(start: f32, end: f32) -> f32 {
    let low = saturate(start);
    let high = saturate(end);
    let area = (high - low) * (high + low) * 0.5 + (max(end, 1.0) - max(start, 1.0));
    return select(area / (end - start), low, abs(end - start) < 1e-3);
}

// The mean winding alone would count an edge twice where two lie together, and not at all where opposites meet.
fn nonzero_share(winding: f32, corners: vec4f) -> f32 {
    let turns = abs(corners);
    let most = max(max(turns.x, turns.y), max(turns.z, turns.w));
    let outside = turns == vec4f(0.0);
    if !any(outside) && any(corners > vec4f(0.0)) && any(corners < vec4f(0.0)) {
        return 1.0;
    }
    let is_one_edge = any(outside) && all(select(turns, vec4f(most), outside) == vec4f(most));
    return saturate(abs(winding) / select(1.0, max(most, 1.0), is_one_edge));
}

// The pixel is taken as a parallelogram with a level top and bottom, and each curve adds the area to its left.
fn outline_coverage(outline: u32, even_odd: bool, pixel: Pixel) -> f32 {
    let rises = vec2f(pixel.across.y, pixel.down.y);
    let height = max(length(rises), 1e-20);
    let lean = dot(vec2f(pixel.across.x, pixel.down.x), rises / height) / height;
    let width = max(abs(pixel.across.x * pixel.down.y - pixel.across.y * pixel.down.x) / height, 1e-20);
    let reach = (width + abs(lean) * height) * 0.5;

    let header = numbers(outline);
    let last_band = f32(words[outline].z) - 1.0;
    let floor_height = header.x - pixel.at.y;
    let bands = clamp(floor((vec2f(-0.5, 0.5) * height - floor_height) / header.y), vec2f(0.0), vec2f(last_band));
    var area = 0.0;
    // How often it goes round each of the pixel's corners: the two below, and the two above.
    var corners = vec4f(0.0);
    for (var band = bands.x; band <= bands.y; band += 1.0) {
        let low = select(floor_height + band * header.y, -0.5 * height, band == bands.x);
        let high = select(floor_height + (band + 1.0) * header.y, 0.5 * height, band == bands.y);
        let run = words[outline + 1u + u32(band)].xy + outline;
        for (var word = run.x; word < run.y; word += 2u) {
            let rest = numbers(word + 1u) - pixel.at.xyxx;
            if rest.w < -reach {
                break;
            }
            let first = numbers(word) - pixel.at.xyxy;
            let heights = min(max(vec2f(first.y, rest.y), vec2f(low)), vec2f(high));
            let passed = vec2f(f32(rest.y > low) - f32(first.y > low), f32(rest.y >= high) - f32(first.y >= high));
            let crossings = (passed * vec2f(vec2f(band) == bands)).xxyy;
            if rest.z > reach || heights.x == heights.y {
                corners += crossings;
                area += heights.y - heights.x;
                continue;
            }
            let start = reach_height(first.y, first.w, rest.y, heights.x);
            let end = reach_height(first.y, first.w, rest.y, heights.y);
            var before = vec2f(0.0);
            var entry = 0.0;
            for (var chord = 0.0; chord <= 1.0; chord += 0.25) {
                let t = mix(start, end, chord);
                let point = mix(mix(first.xy, first.zw, t), mix(first.zw, rest.xy, t), t);
                let y = select(select(point.y, heights.x, chord == 0.0), heights.y, chord == 1.0);
                let next = vec2f((point.x - lean * y) / width + 0.5, y);
                area += select(mean_share(before.x, next.x) * (next.y - before.y), 0.0, chord == 0.0);
                entry = select(entry, next.x, chord == 0.0);
                before = next;
            }
            let sides = select(vec2f(before.x, entry), vec2f(entry, before.x), rest.y > first.y);
            corners += crossings * vec4f(sides.xxyy > vec4f(0.001, 0.999, 0.001, 0.999));
        }
    }
    let winding = area / height;
    return select(nonzero_share(winding, corners), saturate(abs(winding - 2.0 * round(winding * 0.5))), even_odd);
}

// `bounds` takes in the blur. With a band, only that much inside the edge is covered.
fn rounded_coverage(bounds: vec4f, radius: f32, band: f32, blur: f32, pixel: Pixel) -> f32 {
    let half_size = (bounds.zw - bounds.xy) * 0.5 - blur;
    let offset = pixel.at - (bounds.xy + bounds.zw) * 0.5;
    let beyond = abs(offset) - half_size + radius;
    let outside = max(beyond, vec2f(0.0));
    let distance = length(outside) + min(max(beyond.x, beyond.y), 0.0) - radius;
    if blur > 0.0 {
        return 1.0 - smoothstep(-blur, blur, distance);
    }
    let nearest_side = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), beyond.x > beyond.y);
    let normal = select(nearest_side, normalize(outside), all(beyond > vec2f(0.0))) * (step(vec2f(0.0), offset) * 2.0 - 1.0);
    let span = max(length(vec2f(dot(normal, pixel.across), dot(normal, pixel.down))), 1e-20);
    let thickness = select(2.0 * min(half_size.x, half_size.y), band, band > 0.0);
    return saturate(0.5 - distance / span) - saturate(0.5 - (distance + thickness) / span);
}
