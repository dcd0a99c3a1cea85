// What glTF's extensions add to a material: a specular colour, transmission through a volume, a clear coat, sheen, a thin film and
// anisotropy. Only the modules of materials that have one of them have this file.

override FOURFOLD_LOBES: u32 = 0u;
override FOURFOLD_TRANSMITS: bool = (FOURFOLD_LOBES & 2u) != 0u;
override FOURFOLD_DISPERSES: bool = (FOURFOLD_LOBES & 4u) != 0u;
override FOURFOLD_COATED: bool = (FOURFOLD_LOBES & 8u) != 0u;
override FOURFOLD_SHEENS: bool = (FOURFOLD_LOBES & 16u) != 0u;
override FOURFOLD_IRIDESCENT: bool = (FOURFOLD_LOBES & 32u) != 0u;
override FOURFOLD_ANISOTROPIC: bool = (FOURFOLD_LOBES & 64u) != 0u;

// For each kind of map, one more than the slot that its texture is bound in, or zero.
override FOURFOLD_SLOT_0: u32 = 0u;
override FOURFOLD_SLOT_1: u32 = 0u;
override FOURFOLD_SLOT_2: u32 = 0u;
override FOURFOLD_SLOT_3: u32 = 0u;
override FOURFOLD_SLOT_4: u32 = 0u;
override FOURFOLD_SLOT_5: u32 = 0u;
override FOURFOLD_SLOT_6: u32 = 0u;
override FOURFOLD_SLOT_7: u32 = 0u;
override FOURFOLD_SLOT_8: u32 = 0u;
override FOURFOLD_SLOT_9: u32 = 0u;
override FOURFOLD_SLOT_10: u32 = 0u;
override FOURFOLD_SLOT_11: u32 = 0u;
override FOURFOLD_SLOT_12: u32 = 0u;

@group(1) @binding(11) var fourfold_map_0: texture_2d<f32>; // if overflows
@group(1) @binding(12) var fourfold_sampler_0: sampler; // if overflows
@group(1) @binding(13) var fourfold_map_1: texture_2d<f32>; // if overflows
@group(1) @binding(14) var fourfold_sampler_1: sampler; // if overflows
@group(1) @binding(15) var fourfold_map_2: texture_2d<f32>; // if overflows
@group(1) @binding(16) var fourfold_sampler_2: sampler; // if overflows
@group(1) @binding(17) var fourfold_map_3: texture_2d<f32>; // if overflows
@group(1) @binding(18) var fourfold_sampler_3: sampler; // if overflows
@group(1) @binding(19) var fourfold_map_4: texture_2d<f32>; // if overflows
@group(1) @binding(20) var fourfold_sampler_4: sampler; // if overflows

struct fourfold_Layers {
    // What a non-metal mirrors of light that falls straight on it, and of light that grazes it.
    f0: vec3f,
    f90: f32,
    ior: f32,
    transmission: f32,
    // In the picture's units.
    thickness: f32,
    dispersion: f32,
    // The share of light that gets through that thickness.
    unabsorbed: vec3f,
    // How rough it is to the light that goes through it.
    frost: f32,
    coat_normal: vec3f,
    coat: f32,
    coat_roughness: f32,
    sheen: vec3f,
    sheen_roughness: f32,
    // What the film mirrors towards the eye, over a non-metal and over a metal.
    film_on_paint: vec3f,
    film_on_metal: vec3f,
    film: f32,
    grain: vec3f,
    anisotropy: f32,
}

var<private> fourfold_layers: fourfold_Layers;

fn fourfold_slot_texel(slot: u32, uv: vec2f) -> vec4f {
    var texel = vec4f(1.0);
    if slot == 1u { texel = textureSample(color_map, color_sampler, uv); }
    if slot == 2u { texel = textureSample(metallic_roughness_map, metallic_roughness_sampler, uv); } // if mapped
    if slot == 3u { texel = textureSample(normal_map, normal_sampler, uv); } // if mapped
    if slot == 4u { texel = textureSample(occlusion_map, occlusion_sampler, uv); } // if mapped
    if slot == 5u { texel = textureSample(emissive_map, emissive_sampler, uv); } // if mapped
    if slot == 6u { texel = textureSample(fourfold_map_0, fourfold_sampler_0, uv); } // if overflows
    if slot == 7u { texel = textureSample(fourfold_map_1, fourfold_sampler_1, uv); } // if overflows
    if slot == 8u { texel = textureSample(fourfold_map_2, fourfold_sampler_2, uv); } // if overflows
    if slot == 9u { texel = textureSample(fourfold_map_3, fourfold_sampler_3, uv); } // if overflows
    if slot == 10u { texel = textureSample(fourfold_map_4, fourfold_sampler_4, uv); } // if overflows
    return texel;
}

// Of the map that has this number among the extensions'. It is white where there is none.
fn fourfold_texel(in: Fragment, number: u32, slot: u32) -> vec4f {
    if slot == 0u {
        return vec4f(1.0);
    }
    return weakened(fourfold_slot_texel(slot, map_uv(in, number + 5u)), number + 5u);
}

fn fourfold_greatest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn fourfold_grazing(cosine: f32) -> f32 {
    let slant = 1.0 - saturate(cosine);
    return (slant * slant) * (slant * slant) * slant;
}

fn fourfold_f0(inner: vec3f, outer: f32) -> vec3f {
    let root = (inner - outer) / (inner + outer);
    return root * root;
}

// The eye's answer to the fringes of one path difference, in nanometres, as linear sRGB. The Gaussians are Belcour and Barla's fit to the
// CIE curves.
fn fourfold_fringes(path: f32, shift: vec3f) -> vec3f {
    let phase = 2.0 * PI * path * 1e-9;
    let spread = vec3f(4.3278e9, 9.3046e9, 6.6121e9);
    var xyz = vec3f(5.4856e-13, 4.4201e-13, 5.2481e-13) * sqrt(2.0 * PI * spread)
        * cos(vec3f(1.681e6, 1.7953e6, 2.2084e6) * phase + shift) * exp(-phase * phase * spread);
    xyz.x += 9.747e-14 * sqrt(2.0 * PI * 4.5282e9) * cos(2.2399e6 * phase + shift.x) * exp(-4.5282e9 * phase * phase);
    let to_rgb = mat3x3f(3.2404542, -0.969266, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.041556, 1.0572252);
    return to_rgb * xyz / 1.0685e-7;
}

// What a thin film over a base mirrors, from the first two orders of the light that goes to and fro in it.
fn fourfold_film(base_f0: vec3f, own_ior: f32, nanometres: f32, cosine: f32) -> vec3f {
    let ior = mix(1.0, own_ior, smoothstep(0.0, 0.03, nanometres));
    let inside = sqrt(saturate(1.0 - (1.0 - cosine * cosine) / (ior * ior)));
    let top = mix(fourfold_f0(vec3f(ior), 1.0).x, 1.0, fourfold_grazing(cosine));
    let root = sqrt(clamp(base_f0, vec3f(0.0), vec3f(0.9999)));
    let base_ior = (1.0 + root) / (1.0 - root);
    let bottom = mix(fourfold_f0(base_ior, ior), vec3f(1.0), fourfold_grazing(inside));
    let shift = PI + select(vec3f(0.0), vec3f(PI), base_ior < vec3f(ior));
    let round_trip = clamp(top * bottom, vec3f(1e-5), vec3f(0.9999));
    let returned = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);
    let path = 2.0 * ior * nanometres * inside;
    let first = 2.0 * (returned - (1.0 - top)) * sqrt(round_trip);
    return max(top + returned + first * (fourfold_fringes(path, shift) + sqrt(round_trip) * fourfold_fringes(2.0 * path, 2.0 * shift)), vec3f(0.0));
}

// `normal` is the mesh's own, on its front. A piece's numbers come just before its other extras.
fn fourfold_read_layers(in: Fragment, normal: vec3f, side: f32, material: ptr<function, Material>) {
    let first = in.layers_extras_slot.z - 6u;
    let specular = bitcast<vec4f>(extras[first]);
    let glass = bitcast<vec4f>(extras[first + 1u]);
    let absorption_anisotropy = bitcast<vec4f>(extras[first + 2u]);
    let sheen = bitcast<vec4f>(extras[first + 3u]);
    let film = bitcast<vec4f>(extras[first + 4u]);
    let coat_turn = bitcast<vec4f>(extras[first + 5u]);

    var it: fourfold_Layers;
    (*material).roughness = 1.0 - (1.0 - (*material).roughness) * fourfold_texel(in, 4u, FOURFOLD_SLOT_4).a;
    it.ior = select(glass.x, 1e6, glass.x == 0.0);
    it.f90 = specular.w * fourfold_texel(in, 2u, FOURFOLD_SLOT_2).a;
    it.f0 = min(fourfold_f0(vec3f(it.ior), 1.0) * specular.rgb * fourfold_texel(in, 3u, FOURFOLD_SLOT_3).rgb, vec3f(1.0)) * it.f90;
    if FOURFOLD_TRANSMITS {
        it.transmission = glass.y * fourfold_texel(in, 0u, FOURFOLD_SLOT_0).r;
        it.thickness = glass.z * fourfold_texel(in, 1u, FOURFOLD_SLOT_1).g * in.fourfold_scale;
        it.dispersion = glass.w;
        it.unabsorbed = exp(-absorption_anisotropy.rgb * it.thickness);
        it.frost = saturate((*material).roughness) * saturate(it.ior * 2.0 - 2.0);
    }
    if FOURFOLD_COATED {
        it.coat = coat_turn.x * fourfold_texel(in, 5u, FOURFOLD_SLOT_5).r;
        it.coat_roughness = clamp(coat_turn.y * fourfold_texel(in, 6u, FOURFOLD_SLOT_6).g, 0.06, 1.0);
        it.coat_normal = normal * side;
        if FOURFOLD_SLOT_7 != 0u {
            it.coat_normal = fourfold_bumped(in, normal, 12u, fourfold_slot_texel(FOURFOLD_SLOT_7, map_uv(in, 12u))) * side;
        }
    }
    if FOURFOLD_SHEENS {
        it.sheen = sheen.rgb * fourfold_texel(in, 8u, FOURFOLD_SLOT_8).rgb;
        it.sheen_roughness = clamp(sheen.w * fourfold_texel(in, 9u, FOURFOLD_SLOT_9).a, 0.07, 1.0);
    }
    if FOURFOLD_IRIDESCENT {
        let nanometres = mix(film.z, film.w, fourfold_texel(in, 11u, FOURFOLD_SLOT_11).g);
        let cosine = saturate(dot((*material).normal, towards_eye(in.position)));
        it.film = film.x * fourfold_texel(in, 10u, FOURFOLD_SLOT_10).r * f32(nanometres > 0.0);
        it.film_on_paint = saturate(fourfold_film(it.f0, film.y, nanometres, cosine));
        it.film_on_metal = saturate(fourfold_film((*material).color.rgb, film.y, nanometres, cosine));
    }
    if FOURFOLD_ANISOTROPIC {
        var texel = vec3f(1.0, 0.5, 1.0);
        var uv = in.uv.xy;
        if FOURFOLD_SLOT_12 != 0u {
            uv = map_uv(in, 17u);
            texel = mix(texel, fourfold_slot_texel(FOURFOLD_SLOT_12, uv).rgb, map_rows[35].w);
        }
        let way = mat2x2f(coat_turn.zw, vec2f(-coat_turn.w, coat_turn.z)) * (texel.rg * 2.0 - 1.0);
        let along = fourfold_tangents(in, normal, uv) * way;
        it.grain = normalize_or_zero(along - (*material).normal * dot((*material).normal, along));
        it.anisotropy = absorption_anisotropy.w * texel.b * f32(dot(it.grain, it.grain) > 0.5);
    }
    fourfold_layers = it;
}

// A GGX lobe with height-correlated Smith visibility, times the cosine. `alphas` are its widths along the grain and across it.
fn fourfold_lobe(normal: vec3f, towards_eye: vec3f, towards_light: vec3f, grain: vec3f, alphas: vec2f) -> f32 {
    let halfway = normalize_or_zero(towards_light + towards_eye);
    let cosines = vec3f(max(dot(normal, towards_eye), 1e-4), saturate(dot(normal, towards_light)), saturate(dot(normal, halfway)));
    var along = vec3f(dot(grain, towards_eye), dot(grain, towards_light), dot(grain, halfway));
    along *= along;
    let across = max(1.0 - cosines * cosines - along, vec3f(0.0));
    let squares = alphas * alphas;
    let peak = along.z / squares.x + across.z / squares.y + cosines.z * cosines.z;
    let lengths = sqrt(along.xy * squares.x + across.xy * squares.y + cosines.xy * cosines.xy);
    return 0.5 * cosines.y / (PI * alphas.x * alphas.y * max(peak * peak, 1e-12) * dot(lengths, cosines.yx));
}

// The share of light from all sides that a white sheen sends to the eye. It is our fit to the integral of the lobe below.
fn fourfold_sheen_albedo(cosine: f32) -> f32 {
    let r = fourfold_layers.sheen_roughness;
    return (0.859 - 0.096 * r) * exp(-pow(max(cosine, 1e-4) / (0.11 + r * (0.313 + 0.277 * r)), 1.248 - 0.356 * r));
}

// Estevez and Kulla's fit to the shadowing of fibres.
fn fourfold_fibre_shadowing(cosine: f32, alpha: f32) -> f32 {
    let smoothness = (1.0 - alpha) * (1.0 - alpha);
    let k = mix(vec4f(21.5473, 3.82987, 0.19823, -1.9776), vec4f(25.3245, 3.32435, 0.16801, -1.27393), smoothness);
    let at = vec2f(max(min(cosine, 1.0 - cosine), 1e-6), 0.5);
    let logs = k.x / (1.0 + k.y * pow(at, k.zz)) + k.w * at + mix(-4.32054, -4.85967, smoothness);
    return exp(select(2.0 * logs.y - logs.x, logs.x, cosine < 0.5));
}

// Their lobe, times the cosine.
fn fourfold_sheen_lobe(n_v: f32, n_l: f32, n_h: f32) -> f32 {
    let alpha = fourfold_layers.sheen_roughness * fourfold_layers.sheen_roughness;
    let distribution = (2.0 + 1.0 / alpha) * pow(max(1.0 - n_h * n_h, 1e-6), 0.5 / alpha) / (2.0 * PI);
    let shadowing = 1.0 + fourfold_fibre_shadowing(n_v, alpha) + fourfold_fibre_shadowing(n_l, alpha);
    return distribution * n_l / max(shadowing * 4.0 * n_v * n_l, 1.0);
}

// The share of light that the coat mirrors before it reaches anything else, or leaves it.
fn fourfold_coat_fresnel(towards_eye: vec3f) -> f32 {
    return fourfold_layers.coat * mix(SHEEN, 1.0, fourfold_grazing(dot(fourfold_layers.coat_normal, towards_eye)));
}

// As `reflected`.
fn fourfold_layered(surface: Surface, towards_light: vec3f) -> vec3f {
    let it = fourfold_layers;
    let cosine = dot(surface.normal, towards_light);
    // A light behind the surface shines through it as its mirror image would be reflected.
    let way = towards_light - 2.0 * min(cosine, 0.0) * surface.normal;
    let halfway = normalize_or_zero(way + surface.towards_eye);
    let grazing = fourfold_grazing(dot(surface.towards_eye, halfway));
    let of_paint = mix(mix(it.f0, vec3f(it.f90), grazing), it.film_on_paint, it.film);
    let of_metal = mix(mix(saturate(surface.color), vec3f(1.0), grazing), it.film_on_metal, it.film);
    let alpha = surface.roughness * surface.roughness;
    let alphas = vec2f(mix(alpha, 1.0, it.anisotropy * it.anisotropy), alpha);
    let lobe = fourfold_lobe(surface.normal, surface.towards_eye, towards_light, it.grain, alphas);
    var under = vec3f(saturate(cosine) * (1.0 - it.transmission) / PI);
    if FOURFOLD_TRANSMITS {
        let through = fourfold_lobe(surface.normal, surface.towards_eye, way, vec3f(0.0), vec2f(max(it.frost * surface.roughness, 0.0036)));
        under += it.unabsorbed * it.transmission * through * f32(cosine < 0.0);
    }
    var light = mix(surface.color * under * (1.0 - fourfold_greatest(of_paint)) + of_paint * lobe, of_metal * lobe, surface.metallic);
    if FOURFOLD_SHEENS {
        let n_v = saturate(dot(surface.normal, surface.towards_eye));
        light *= saturate(1.0 - fourfold_greatest(it.sheen) * fourfold_sheen_albedo(min(n_v, abs(cosine))));
        light += it.sheen * fourfold_sheen_lobe(n_v, saturate(cosine), dot(surface.normal, halfway));
    }
    if FOURFOLD_COATED {
        let coat = fourfold_lobe(it.coat_normal, surface.towards_eye, towards_light, vec3f(0.0), vec2f(it.coat_roughness * it.coat_roughness));
        light = mix(light, vec3f(coat), fourfold_coat_fresnel(surface.towards_eye));
    }
    return light;
}

// The surface that a wide source is mirrored in. Across the grain it is like a cylinder, so its normal leans towards the eye.
fn fourfold_brushed(surface: Surface) -> Surface {
    var brushed = surface;
    if FOURFOLD_ANISOTROPIC {
        let across = cross(surface.normal, fourfold_layers.grain);
        let leaning = normalize_or_zero(surface.towards_eye - across * dot(across, surface.towards_eye));
        let upright = 1.0 - fourfold_layers.anisotropy * (1.0 - surface.roughness);
        brushed.normal = normalize_or_zero(mix(leaning, surface.normal, upright * upright * upright * upright));
    }
    return brushed;
}

fn fourfold_coat(surface: Surface) -> Surface {
    var coat = surface;
    coat.normal = fourfold_layers.coat_normal;
    coat.roughness = fourfold_layers.coat_roughness;
    return coat;
}

// What a lobe mirrors of a wide source at once, and after more bounces between its microfacets, as in `reflected_glow`.
fn fourfold_mirrored(surface: Surface, f0: vec3f, f90: f32, film: vec3f, filmed: f32) -> mat2x3f {
    let fit = fourfold_lobe_fit(surface);
    let once = mix(max(f0 * fit.x + f90 * fit.y, vec3f(0.0)), film * (fit.x + fit.y), filmed);
    let lost = (1.0 - fit.x - fit.y) * mix(mix(f0, vec3f(f90), 1.0 / 21.0), film, filmed);
    return mat2x3f(once, once * lost / (1.0 - lost));
}

// The shares of light from all sides that reach the eye from each layer.
struct fourfold_Shares {
    mirrored: vec3f,
    gathered: vec3f,
    transmitted: vec3f,
    // As from `fourfold_mirrored`.
    coat: vec2f,
}

fn fourfold_shares(surface: Surface) -> fourfold_Shares {
    let it = fourfold_layers;
    let paint = fourfold_mirrored(surface, it.f0, it.f90, it.film_on_paint, it.film);
    let metal = fourfold_mirrored(surface, saturate(surface.color), 1.0, it.film_on_metal, it.film);
    let under = surface.color * saturate(1.0 - fourfold_greatest(paint[0] + paint[1])) * (1.0 - surface.metallic);
    var sheen = vec3f(0.0);
    if FOURFOLD_SHEENS {
        sheen = it.sheen * fourfold_sheen_albedo(dot(surface.normal, surface.towards_eye));
    }
    var coat = vec2f(0.0);
    if FOURFOLD_COATED {
        let own = fourfold_mirrored(fourfold_coat(surface), vec3f(SHEEN), 1.0, vec3f(0.0), 0.0);
        coat = it.coat * vec2f(own[0].x, own[1].x);
    }
    let uncoated = 1.0 - coat.x - coat.y;
    let left = saturate(1.0 - fourfold_greatest(sheen)) * uncoated;
    let gathered = (mix(paint[1], metal[1], surface.metallic) + under * (1.0 - it.transmission)) * left + sheen * uncoated;
    return fourfold_Shares(mix(paint[0], metal[0], surface.metallic) * left, gathered, under * it.transmission * it.unabsorbed * left, coat);
}

// As `reflected_glow`, with the glows of the surface itself, of its brushed form and of its coat.
fn fourfold_layered_glow(surface: Surface, own: Glow, brushed: Glow, coat: Glow) -> vec3f {
    let shares = fourfold_shares(surface);
    var light = shares.mirrored * brushed.mirrored + shares.gathered * own.gathered;
    if FOURFOLD_COATED {
        light += shares.coat.x * coat.mirrored + shares.coat.y * coat.gathered;
    }
    return light;
}

// What is seen where a ray leaves the volume. The second source is the scene without what transmits, with smaller levels.
fn fourfold_behind(surface: Surface, ior: f32) -> vec4f {
    let exit = surface.position + refract(-surface.towards_eye, surface.normal, 1.0 / ior) * fourfold_layers.thickness;
    let clip = globals.clip_from_world * vec4f(exit, 1.0);
    let uv = clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5;
    let level = log2(max(globals.size.x, globals.size.y)) * fourfold_layers.frost;
    // Four taps hide the squares of a small level.
    let step = saturate(level) * exp2(level) * 0.5 / globals.size;
    let other = step * vec2f(1.0, -1.0);
    return 0.25 * (textureSampleLevel(second_source, smooth_sampler, uv + step, level) + textureSampleLevel(second_source, smooth_sampler, uv - step, level)
        + textureSampleLevel(second_source, smooth_sampler, uv + other, level) + textureSampleLevel(second_source, smooth_sampler, uv - other, level));
}

// The light that comes through, and in alpha the share that is left for whatever is behind a clear picture.
fn fourfold_transmitted(surface: Surface) -> vec4f {
    if !FOURFOLD_TRANSMITS {
        return vec4f(0.0);
    }
    let ior = fourfold_layers.ior;
    var behind = fourfold_behind(surface, ior);
    if FOURFOLD_DISPERSES {
        let spread = (ior - 1.0) * 0.025 * fourfold_layers.dispersion;
        behind.r = fourfold_behind(surface, max(ior - spread, 1.0)).r;
        behind.b = fourfold_behind(surface, ior + spread).b;
    }
    let shares = fourfold_shares(surface).transmitted;
    return vec4f(shares * behind.rgb, saturate(dot(shares, vec3f(1.0 / 3.0))) * saturate(1.0 - behind.a));
}
