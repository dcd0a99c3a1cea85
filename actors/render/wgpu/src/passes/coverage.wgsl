// How much of a pixel a form covers. It is worked out from the curves, so edges are smooth at any zoom.

// The busiest loops test at their ends, since a software adapter runs the rest of a loop's body once more after the last `break`.
@group(0) @binding(4) var words: texture_2d<u32>;

// A pixel in a form's coordinates: its middle, and the steps to the next across and down.
struct Pixel {
    at: vec2f,
    across: vec2f,
    down: vec2f,
}

fn integers(word: u32) -> vec4u {
    return textureLoad(words, vec2u(word % 2048u, word / 2048u), 0);
}

fn numbers(word: u32) -> vec4f {
    return bitcast<vec4f>(integers(word));
}

// Where along a curve that only rises or only falls it is at a height.
fn reach_height(a: f32, b: f32, c: f32, height: f32) -> f32 {
    let slope = b - a;
    let gap = height - a;
    let root = slope + sign(c - a) * sqrt(max(slope * slope + (a - 2.0 * b + c) * gap, 0.0));
    return select(select(saturate(gap / root), 0.0, root == 0.0), 1.0, height == c);
}

// The means of `saturate` from some numbers to others.
fn mean_shares(start: vec4f, end: vec4f) -> vec4f {
    let low = saturate(start);
    let high = saturate(end);
    let area = (high - low) * (high + low) * 0.5 + (max(end, vec4f(1.0)) - max(start, vec4f(1.0)));
    return select(area / (end - start), low, abs(end - start) < vec4f(1e-3));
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

// The pixel as a parallelogram with a level top and bottom, and the part of its height that is in one band.
struct Slice {
    width: f32,
    lean: f32,
    reach: f32,
    low: f32,
    high: f32,
}

// How often an outline goes round a pixel: the area that it covers, and the two corners below and the two above.
struct Winding {
    area: f32,
    corners: vec4f,
}

// A curve adds the area to its left. Its two words are from the pixel's middle.
fn curve_winding(first: vec4f, rest: vec4f, slice: Slice) -> Winding {
    let heights = min(max(vec2f(first.y, rest.y), vec2f(slice.low)), vec2f(slice.high));
    let passed = vec2f(f32(rest.y > slice.low) - f32(first.y > slice.low), f32(rest.y >= slice.high) - f32(first.y >= slice.high));
    if rest.z > slice.reach || heights.x == heights.y {
        return Winding(heights.y - heights.x, passed.xxyy);
    }
    // It is taken as four chords.
    let start = reach_height(first.y, first.w, rest.y, heights.x);
    let end = reach_height(first.y, first.w, rest.y, heights.y);
    let t = mix(vec4f(start), vec4f(end), vec4f(0.25, 0.5, 0.75, 1.0));
    let y = vec4f(mix(mix(first.yyy, first.www, t.xyz), mix(first.www, rest.yyy, t.xyz), t.xyz), heights.y);
    let x = (mix(mix(first.xxxx, first.zzzz, t), mix(first.zzzz, rest.xxxx, t), t) - slice.lean * y) / slice.width + 0.5;
    let entry = (mix(mix(first.x, first.z, start), mix(first.z, rest.x, start), start) - slice.lean * heights.x) / slice.width + 0.5;
    let area = dot(mean_shares(vec4f(entry, x.xyz), x), y - vec4f(heights.x, y.xyz));
    let sides = select(vec2f(x.w, entry), vec2f(entry, x.w), rest.y > first.y);
    return Winding(area, passed.xxyy * vec4f(sides.xxyy > vec4f(0.001, 0.999, 0.001, 0.999)));
}

// Of a band's curves, from the right as far as the first that is wholly left of the pixel.
fn band_winding(outline: u32, band: vec4u, at: vec2f, slice: Slice) -> Winding {
    // The start and the end of a shortcut's own list, and where to go on from.
    var shortcut = band.xxx + outline;
    if band.z != 0u {
        let table = integers(outline + band.z);
        let cell = clamp((at.x + slice.reach - bitcast<f32>(table.x)) * bitcast<f32>(table.y), 0.0, f32(table.z) - 1.0);
        shortcut = integers(outline + band.z + 1u + u32(cell)).xyz + outline;
    }
    let end = band.y + outline;
    var sum = Winding(0.0, vec4f(0.0));
    var word = select(shortcut.x, shortcut.z, shortcut.x == shortcut.y);
    var rest = numbers(word + 1u) - at.xyxx;
    if word != end && rest.w >= -slice.reach {
        loop {
            let own = curve_winding(numbers(word) - at.xyxy, rest, slice);
            sum = Winding(sum.area + own.area, sum.corners + own.corners);
            word = select(word + 2u, shortcut.z, word + 2u == shortcut.y);
            rest = numbers(word + 1u) - at.xyxx;
            if !(word != end && rest.w >= -slice.reach) {
                break;
            }
        }
    }
    return sum;
}

fn outline_coverage(outline: u32, even_odd: bool, pixel: Pixel) -> f32 {
    let rises = vec2f(pixel.across.y, pixel.down.y);
    let height = max(length(rises), 1e-20);
    let lean = dot(vec2f(pixel.across.x, pixel.down.x), rises / height) / height;
    let width = max(abs(pixel.across.x * pixel.down.y - pixel.across.y * pixel.down.x) / height, 1e-20);
    let reach = (width + abs(lean) * height) * 0.5;

    let header = integers(outline);
    let band_height = bitcast<f32>(header.y);
    let floor_height = bitcast<f32>(header.x) - pixel.at.y;
    let bands = clamp(floor((vec2f(-0.5, 0.5) * height - floor_height) / band_height), vec2f(0.0), vec2f(f32(header.z) - 1.0));
    var sum = Winding(0.0, vec4f(0.0));
    var band = bands.x;
    loop {
        let is_end = vec2f(band) == bands;
        let heights = select(floor_height + vec2f(band, band + 1.0) * band_height, vec2f(-0.5, 0.5) * height, is_end);
        let own = band_winding(outline, integers(outline + 1u + u32(band)), pixel.at, Slice(width, lean, reach, heights.x, heights.y));
        sum = Winding(sum.area + own.area, sum.corners + own.corners * vec2f(is_end).xxyy);
        band += 1.0;
        if !(band <= bands.y) {
            break;
        }
    }
    let winding = sum.area / height;
    return select(nonzero_share(winding, sum.corners), saturate(abs(winding - 2.0 * round(winding * 0.5))), even_odd);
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
