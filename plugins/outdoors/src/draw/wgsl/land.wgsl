// A terrain's heights and maps, and the light on it. A place is X and Z in the terrain's own space.

struct Patch {
    // Its least and greatest cells.
    area: vec4f,
    // Its split, how many heights a row has, and where its heights and its slopes begin.
    samples: vec4u,
}

struct Land {
    matrix: mat4x4f,
    corner: vec2f,
    cells: vec2f,
    // Each has the scale and the offset from a place to a texture's coordinates.
    relief: vec4f,
    cover: vec4f,
    shadows: vec4f,
    shore: f32,
    beach_height: f32,
    tree_line: f32,
    snow_line: f32,
    // Its middle, and half of its size.
    runway: vec4f,
    eye: vec3f,
    perspective: f32,
    flat_distance: f32,
    altitude: f32,
    plant_scale: f32,
    grass: f32,
    wind: vec3f,
    cell: f32,
    light: vec3f,
    shadow_cell: f32,
    water_level: f32,
    is_endless: f32,
    shore_amplitude: f32,
    shore_phase: f32,
    // Each wave's vector, amplitude and phase.
    swells: array<vec4f, 8>,
    layers: vec2u,
    patch_count: u32,
    ripples: f32,
    // The index of its node, and whether the camera is under its water.
    node: vec4u,
    patches: array<Patch, 16>,
}

@group(1) @binding(3) var<uniform> land: Land;
@group(1) @binding(4) var clamping: sampler;
// The bits of the heights and of the patches' slopes, one after another.
@group(1) @binding(5) var words: texture_2d<u32>;
// The slope, and how open the ground is to the sky.
@group(1) @binding(6) var relief_map: texture_2d<f32>;
// Forest, farmland, moisture and exposure to waves.
@group(1) @binding(7) var cover_map: texture_2d<f32>;
@group(1) @binding(8) var canopy_map: texture_2d<f32>;
// How far above the ground the hills' shadow reaches, and the ground's height.
@group(1) @binding(9) var hill_shadow_map: texture_2d<f32>;
// The slope of ripples, and a net of foam.
@group(1) @binding(10) var ripple_map: texture_2d<f32>;
@group(1) @binding(11) var leaf_maps: texture_2d_array<f32>;
@group(1) @binding(12) var card_maps: texture_2d_array<f32>;

fn word(index: u32) -> u32 {
    return textureLoad(words, vec2u(index & 4095u, index >> 12u), 0).r;
}

// The height of the land's triangles, and then the slope that a patch adds to the relief's. `at` is in cells of the base.
fn surface_in_cells(at: vec2f) -> vec3f {
    var area = vec4f(0.0, 0.0, land.cells);
    var samples = vec4u(1u, u32(land.cells.x) + 1u, 0u, 0u);
    for (var index = 0u; index < land.patch_count; index++) {
        let own = land.patches[index];
        if all(at >= own.area.xy) && all(at <= own.area.zw) {
            area = own.area;
            samples = own.samples;
        }
    }
    let last = (area.zw - area.xy) * f32(samples.x);
    let within = clamp((at - area.xy) * f32(samples.x), vec2f(0.0), last);
    let cell = min(floor(within), last - 1.0);
    let share = within - cell;
    let first = u32(cell.y) * samples.y + u32(cell.x);
    let is_far_half = share.x + share.y > 1.0;
    let corners = first + vec3u(select(0u, samples.y + 1u, is_far_half), 1u, samples.y);
    let weights = select(vec3f(1.0 - share.x - share.y, share), vec3f(share.x + share.y - 1.0, 1.0 - share.yx), is_far_half);
    let heights = corners + samples.z;
    let height = dot(weights, bitcast<vec3f>(vec3u(word(heights.x), word(heights.y), word(heights.z))));
    if samples.w == 0u {
        return vec3f(height, 0.0, 0.0);
    }
    let slopes = corners + samples.w;
    let slope = mat3x2f(unpack2x16snorm(word(slopes.x)), unpack2x16snorm(word(slopes.y)), unpack2x16snorm(word(slopes.z))) * weights;
    return vec3f(height, slope * 8.0);
}

fn surface_at(place: vec2f) -> vec3f {
    return surface_in_cells((place - land.corner) / land.cell);
}

fn is_on_land(place: vec2f) -> bool {
    return all(abs(place) <= -land.corner);
}

fn cover_at(place: vec2f) -> vec4f {
    return textureSampleLevel(cover_map, clamping, place * land.cover.xy + land.cover.zw, 0.0);
}

fn canopy_at(place: vec2f, footprint: f32) -> f32 {
    let uv = 0.5 - 0.5 * place / land.corner;
    let texels = footprint * f32(textureDimensions(canopy_map).x) / (land.cells.x * land.cell);
    return textureSampleLevel(canopy_map, clamping, uv, log2(max(texels, 1.0))).r;
}

fn in_picture(point: vec3f) -> vec3f {
    return (land.matrix * vec4f(point, 1.0)).xyz;
}

fn turned_to_picture(way: vec3f) -> vec3f {
    return normalize((land.matrix * vec4f(way, 0.0)).xyz);
}

fn plant_distance(point: vec3f) -> f32 {
    return length(vec4f((point - land.eye) * land.perspective, land.flat_distance)) * land.plant_scale;
}

// The width of a pixel on a surface, between its widths along the line of sight and across it.
fn footprint_of(point: vec3f) -> f32 {
    let sides = vec2f(length(dpdx(point)), length(dpdy(point)));
    let widest = max(sides.x, sides.y);
    return max(min(sides.x, sides.y), widest * 0.3);
}

// The share of the sun that the hills and the clouds let through to a point.
fn sunlight_at(point: vec3f) -> f32 {
    let shadow = textureSampleLevel(hill_shadow_map, clamping, point.xz * land.shadows.xy + land.shadows.zw, 0.0);
    let soft = 0.2 * land.shadow_cell;
    let over_hills = ramp(-2.0 * soft, 0.0, max(point.y - shadow.g - soft, 0.0) - shadow.r);
    let position = in_picture(point);
    let through = position.xz + air.source.xz * (air.origin.y + air.cloud_base + 150.0 - position.y) / max(air.source.y, 0.2);
    let cloud = ramp(0.02, 0.26, cloud_height(through, 40.0)) * ramp(0.95, 0.6, air.clouds);
    return mix(1.0, over_hills * (1.0 - 0.72 * cloud), air.has_weather);
}

// Fog, which also closes in before the camera's far plane, so that the land has no cut edge there.
fn hazed(color: vec4f, position: vec3f) -> vec4f {
    let left = ramp(1.0, 0.7, dot(position - air.eye, air.forward.xyz) / air.far);
    return fogged(color, select(air.eye + (position - air.eye) / max(left * left * left, 1e-3), position, left == 1.0));
}

// For a camera under the water, a colour as it is seen through that.
fn through_water(color: vec4f, position: vec3f) -> vec4f {
    let murk = exposed((air.ambient + air.direct * 0.1) * vec3f(0.02, 0.11, 0.13));
    let left = exp(-distance(position, air.eye) / 14.0 * f32(land.node.y));
    return mix(vec4f(murk, 1.0), color, left);
}

fn shown(light: vec3f, position: vec3f) -> vec4f {
    return output_color(through_water(hazed(vec4f(exposed(light), 1.0), position), position));
}
