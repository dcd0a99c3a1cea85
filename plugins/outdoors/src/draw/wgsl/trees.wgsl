// Trees, as meshes and as cards. Where two levels fade, each keeps the pixels that the other discards, in shadow maps too.

// The distances over which the near level gives way to the middle one, and that to the card.
const FADES = vec4f(75.0, 90.0, 300.0, 350.0);
const CARD_VIEWS: f32 = 4.0;
// The layer at which the cards' normals begin.
const CARD_NORMALS: i32 = 32;
const CARD_RADIUS: f32 = 0.56;
const CARD_GAIN: f32 = 3.0;
const BARK: f32 = 4.0;

struct TreeInstance {
    @location(0) position_height: vec4f,
    @location(1) turn_variety_model_level: vec4f,
}

struct Leaf {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // For a card, the way that it faces.
    @location(1) normal: vec3f,
    // With the layer. For a card, that is between those of two views.
    @location(2) uv: vec3f,
    @location(3) color: vec3f,
    @location(4) openness_sunlight: vec2f,
    // The thresholds between which its level shows.
    @location(5) @interpolate(flat, either) window: vec2f,
    // A card's way to the right, and its radius.
    @location(6) @interpolate(flat, either) right: vec4f,
}

fn window_of_level(tree: TreeInstance) -> vec2f {
    let distance = plant_distance(tree.position_height.xyz + vec3f(0.0, tree.position_height.w / 2.0, 0.0));
    var edges = array(1.0, saturate((distance - FADES.x) / (FADES.y - FADES.x)), saturate((distance - FADES.z) / (FADES.w - FADES.z)), 0.0);
    let level = u32(tree.turn_variety_model_level.w);
    return vec2f(edges[level + 1u], edges[level]);
}

// How far the wind moves a point that is some share of the way up a tree.
fn sway(tree: TreeInstance, rise: f32) -> vec3f {
    let variety = tree.turn_variety_model_level.y;
    let gust = noise_at(tree.position_height.xz / 280.0 - air.cloud_drift * 20.0, 0.0).r;
    let swing = vec2f(sin(TAU * (air.time * 0.31 + variety * 7.0)), sin(TAU * (air.time * 0.43 + variety * 13.0)));
    let bend = land.wind.xz * (1.6 * gust + 0.45 * swing.x) + land.wind.zx * vec2f(0.25, -0.25) * swing.y;
    return vec3f(bend.x, 0.0, bend.y) * inverseSqrt(1.0 + dot(bend, bend) / 900.0) * 0.0032 * tree.position_height.w * rise * rise;
}

fn tint_of(tree: TreeInstance) -> vec3f {
    let variety = tree.turn_variety_model_level.y;
    return mix(vec3f(0.78, 0.9, 0.95), vec3f(1.3, 1.12, 0.85), variety) * (0.85 + 0.3 * fract(variety * 37.0)) * (1.0 - 0.2 * saturate(air.rain * 3.0));
}

@vertex
fn vertex(tree: TreeInstance, @location(2) position: vec3f, @location(3) normal: vec3f, @location(4) uv: vec3f, @location(5) color: vec4f) -> Leaf {
    let angle = tree.turn_variety_model_level.x;
    let turn = mat3x3f(cos(angle), 0.0, -sin(angle), 0.0, 1.0, 0.0, sin(angle), 0.0, cos(angle));
    let is_leaf = uv.z < BARK - 0.5;
    let flutter = sin(TAU * (air.time * 1.7 + dot(position, vec3f(11.0, 7.0, 13.0)))) * min(length(land.wind), 20.0) * 0.0003 * f32(is_leaf);
    let point = tree.position_height.xyz + turn * (position + normal * flutter) * tree.position_height.w + sway(tree, max(position.y, 0.0));
    var out: Leaf;
    out.position = in_picture(point);
    out.clip = clip_position(out.position);
    out.normal = turned_to_picture(turn * normal);
    out.uv = uv;
    out.color = color.rgb * select(vec3f(1.0), tint_of(tree), is_leaf);
    out.openness_sunlight = vec2f(color.a, sunlight_at(point));
    out.window = window_of_level(tree);
    return out;
}

// The direction from a point to whatever the pass looks from, which in a shadow map is the light.
fn towards_viewer(position: vec3f) -> vec3f {
    let origin = clip_position(vec3f(0.0));
    let steps = mat3x4f(clip_position(vec3f(1e3, 0.0, 0.0)) - origin, clip_position(vec3f(0.0, 1e3, 0.0)) - origin, clip_position(vec3f(0.0, 0.0, 1e3)) - origin);
    let rows = transpose(steps);
    return select(towards_camera(position), normalize(rows[2]), all(rows[3] == vec3f(0.0)));
}

@vertex
fn card_vertex(tree: TreeInstance, @builtin(vertex_index) index: u32) -> Leaf {
    var out: Leaf;
    out.window = window_of_level(tree);
    if out.window.y == 0.0 {
        return out;
    }
    let corner = vec2f(f32(index & 1u), f32(index >> 1u));
    let height = tree.position_height.w;
    let middle = in_picture(tree.position_height.xyz + vec3f(0.0, height / 2.0, 0.0));
    let up = turned_to_picture(vec3f(0.0, 1.0, 0.0));
    let radius = CARD_RADIUS * height * length(land.matrix[1].xyz);
    let facing = towards_viewer(middle);
    let right = normalize(cross(up, facing) + land.matrix[0].xyz * 1e-5);
    let rise = saturate(dot(facing, up));
    let offset = (right * (2.0 * corner.x - 1.0) + cross(facing, right) * (1.0 - 2.0 * corner.y)) * radius;
    let lean = sway(tree, sqrt(saturate(0.45 + dot(offset, up) / radius * 0.5) * (1.0 - corner.y * (1.0 - rise))));
    // From above it comes forward, so that a slope does not cut it.
    out.position = middle + offset + facing * radius * 0.4 * rise + (land.matrix * vec4f(lean, 0.0)).xyz;
    out.clip = clip_position(out.position);
    let is_flipped = tree.turn_variety_model_level.x > TAU / 2.0;
    let view = min(asin(rise) / (TAU / 4.0), 0.999) * (CARD_VIEWS - 1.0);
    out.uv = vec3f(select(corner.x, 1.0 - corner.x, is_flipped), corner.y, tree.turn_variety_model_level.z * CARD_VIEWS + view);
    out.normal = facing;
    out.right = vec4f(select(right, -right, is_flipped), radius);
    out.color = tint_of(tree) / CARD_GAIN;
    out.openness_sunlight = vec2f(f32(is_flipped), sunlight_at(tree.position_height.xyz + vec3f(0.0, height * (0.9 - 0.6 * corner.y), 0.0)));
    return out;
}

// The share of a pixel that a texel's alpha covers. The smaller levels of a texture are blurred thin, so their alpha is raised.
fn coverage_of(in: Leaf, alpha: f32) -> f32 {
    let level = log2(max(max(length(dpdx(in.uv.xy)), length(dpdy(in.uv.xy))) * 128.0, 1.0));
    let raised = alpha * (1.0 + 0.16 * level);
    let sharp = saturate((raised - 0.45) / max(fwidth(raised), 1e-3) + 0.5);
    let threshold = dither(in.clip.xy);
    return mix(sharp, saturate(raised * 1.3), ramp(3.5, 5.5, level)) * f32(threshold >= in.window.x && threshold < in.window.y);
}

// The brightness and the coverage.
fn leaf_texel(in: Leaf) -> vec2f {
    let texel = textureSample(leaf_maps, tiling, in.uv.xy, i32(in.uv.z + 0.5)).rg;
    return vec2f(texel.x / max(texel.y, 0.01), coverage_of(in, texel.y));
}

fn card_texel(first_layer: i32, in: Leaf) -> vec4f {
    let lower = textureSample(card_maps, clamping, in.uv.xy, first_layer + i32(in.uv.z + 1e-4));
    return mix(lower, textureSample(card_maps, clamping, in.uv.xy, first_layer + i32(in.uv.z + 1e-4) + 1), ramp(0.25, 0.75, fract(in.uv.z + 1e-4)));
}

// Leaves let light through, so they are lit as if they were turned a little towards it.
fn foliage(position: vec3f, normal: vec3f, color: vec3f, openness: f32, sunlight: f32, pixel: vec2f) -> vec3f {
    var surface = lit_surface(position, normalize(normal) + air.source * 0.45, color);
    surface.ambient = openness * 1.15;
    surface.sunlight = sunlight;
    surface.layers = land.layers;
    return shade_surface(surface, pixel);
}

@fragment
fn fragment(in: Leaf) -> @location(0) vec4f {
    let texel = leaf_texel(in);
    if texel.y < 0.13 {
        discard;
    }
    let light = foliage(in.position, in.normal, in.color * texel.x, in.openness_sunlight.x, in.openness_sunlight.y, in.clip.xy);
    return vec4f(shown(light, in.position).rgb, texel.y);
}

@fragment
fn card_fragment(in: Leaf) -> @location(0) vec4f {
    let color = card_texel(0, in);
    let form = card_texel(CARD_NORMALS, in) / max(color.a, 0.01);
    let coverage = coverage_of(in, color.a);
    if coverage < 0.13 {
        discard;
    }
    let up = cross(in.normal, in.right.xyz) * (1.0 - 2.0 * in.openness_sunlight.x);
    let normal = mat3x3f(in.right.xyz, up, in.normal) * (form.xyz * 2.0 - 1.0);
    // It is lit from outside its own shadow, and its openness stands for the shade within its crown.
    let outside = in.position + air.source * in.right.w;
    let sunlight = in.openness_sunlight.y * saturate(form.a * 1.1) * ramp(-0.7, 0.5, dot(normal, air.source));
    let light = foliage(outside, normal, in.color * color.rgb / max(color.a, 0.01), form.a, sunlight, in.clip.xy);
    return vec4f(shown(light, in.position).rgb, coverage);
}

@fragment
fn shadow(in: Leaf) {
    if leaf_texel(in).y < 0.5 {
        discard;
    }
}

@fragment
fn card_shadow(in: Leaf) {
    if coverage_of(in, card_texel(0, in).a) < 0.5 {
        discard;
    }
}

@fragment
fn prepass(in: Leaf) -> @location(0) vec4u {
    if leaf_texel(in).y < 0.5 {
        discard;
    }
    return output_prepass(in.position, normalize(in.normal), land.node.x);
}

@fragment
fn card_prepass(in: Leaf) -> @location(0) vec4u {
    if coverage_of(in, card_texel(0, in).a) < 0.5 {
        discard;
    }
    return output_prepass(in.position, in.normal, land.node.x);
}
