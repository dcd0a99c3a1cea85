// What the ground looks like at a point. `cover.rs` has the same rules.

struct Ground {
    color: vec3f,
    normal: vec3f,
    // How tall its grass is, from 0 to 1.
    grass: f32,
    ambient: f32,
    // The share of the sun that the trees let through, where they are too far away for shadow maps.
    sunlight: f32,
}

fn ground_noise(place: vec2f, period: f32, footprint: f32) -> vec4f {
    return noise_at(place / period, footprint / period);
}

// How much of a pixel is within a distance of a line.
fn stripe(distance: f32, half_width: f32, footprint: f32) -> f32 {
    let width = max(footprint, 1e-3);
    return saturate((half_width - abs(distance)) / width + 0.5) - saturate((-half_width - abs(distance)) / width + 0.5);
}

// The colour of a field, and whether there is one. They lie in rows, each with a width of its own.
fn field_at(place: vec2f, footprint: f32) -> vec4f {
    let turn = mat2x2f(0.94, 0.34, -0.34, 0.94);
    let scale = land.cells.x * land.cell / 8000.0;
    let turned_place = turn * place / scale;
    let row = floor(turned_place.y / 125.0);
    let of_row = random_shares(vec3i(i32(row), 3, 5));
    let size = vec2f(mix(130.0, 260.0, of_row.x), 125.0);
    let at = turned_place / size + vec2f(of_row.y, 0.0);
    let own = random_shares(vec3i(vec2i(floor(at)), 9));
    let middle = (floor(at) + vec2f(0.5 - of_row.y, 0.5)) * size * turn * scale;
    var crops = array(
        vec3f(0.29, 0.225, 0.09), vec3f(0.08, 0.14, 0.032), vec3f(0.145, 0.11, 0.065), vec3f(0.125, 0.17, 0.042),
        vec3f(0.19, 0.2, 0.07), vec3f(0.062, 0.112, 0.032), vec3f(0.25, 0.23, 0.065), vec3f(0.105, 0.15, 0.042),
    );
    let inside = (0.5 - abs(fract(at) - 0.5)) * size;
    let along = select(turned_place.x, turned_place.y, own.z < 0.6);
    let pixel = footprint / scale;
    let rows = 1.0 + 0.14 * sin(along * TAU / 1.6) * ramp(0.7, 0.2, pixel) + 0.06 * sin(along * TAU / 14.0) * ramp(6.0, 2.0, pixel);
    let crop = crops[u32(own.x * 8.0)] * mix(0.85, 1.1, own.y) * rows;
    return vec4f(mix(crop, vec3f(0.03, 0.06, 0.018), 0.9 * stripe(min(inside.x, inside.y), 2.2, pixel)), f32(cover_at(middle).g > 0.5));
}

// The colour of the runway, and whether it is there.
fn runway_at(place: vec2f, footprint: f32) -> vec4f {
    let scale = land.runway.z / 500.0;
    let at = (place - land.runway.xy) / scale;
    let pixel = footprint / scale;
    let dashes = stripe(at.y, 0.45, pixel) * stripe((fract(at.x / 50.0) - 0.5) * 50.0, 15.0, pixel) * f32(abs(at.x) < 440.0);
    let keys = stripe(abs(at.x) - 475.0, 15.0, pixel) * stripe((fract(at.y / 3.4) - 0.5) * 3.4, 0.9, pixel) * f32(abs(at.y) < 13.6);
    let marks = stripe(abs(at.x) - 330.0, 20.0, pixel) * stripe(abs(at.y) - 7.0, 2.0, pixel);
    let paint = saturate(dashes + keys + marks + stripe(abs(at.y) - 15.0, 0.3, pixel));
    return vec4f(mix(vec3f(0.06, 0.062, 0.068), vec3f(0.7), paint), stripe(at.x, 500.0, pixel) * stripe(at.y, 16.0, pixel));
}

// `added` is the slope that a patch adds, and `footprint` the width of a pixel.
fn ground_at(point: vec3f, added: vec2f, footprint: f32) -> Ground {
    let place = point.xz;
    let texels = footprint * land.relief.x * f32(textureDimensions(relief_map).x);
    let relief = textureSampleLevel(relief_map, clamping, place * land.relief.xy + land.relief.zw, log2(max(texels, 1.0)));
    let slope = relief.xy + added;
    let steepness = length(slope);
    let wide = ground_noise(place, 1730.0, footprint);
    let middle = ground_noise(place.yx, 263.0, footprint);
    let fine = ground_noise(place, 31.0, footprint);
    let grain = ground_noise(place.yx, 2.3, footprint);
    let cover = cover_at(place);
    let ragged = (wide.r - 0.5) + 0.7 * (middle.r - 0.5) + 0.3 * (fine.r - 0.5);
    let band = max(land.snow_line - land.tree_line, 1.0);

    let dryness = saturate(0.42 + 1.5 * ragged - 0.6 * cover.b + 0.3 * steepness);
    var color = mix(vec3f(0.062, 0.125, 0.024), vec3f(0.17, 0.19, 0.05), dryness);
    let high = ramp(-0.7, 0.3, (point.y - land.tree_line) / band + ragged);
    color = mix(color, mix(vec3f(0.11, 0.115, 0.045), vec3f(0.17, 0.14, 0.08), dryness), high);
    color = mix(color, vec3f(0.048, 0.068, 0.022), 0.8 * ramp(0.15, 0.7, cover.r + 0.4 * (fine.r - 0.5)));
    var grass = mix(1.0, 0.45, max(high, cover.r));
    if cover.g > 0.01 {
        let field = field_at(place, footprint);
        color = mix(color, field.rgb, field.a * ramp(0.05, 0.3, cover.g));
    }
    color *= 0.45 + 0.2 * middle.g + 0.35 * fine.r + 0.55 * grain.r;
    var bumps = 0.1 * middle.ba * min(steepness * 3.0, 1.0) + 0.06 * fine.ba + 0.1 * grain.ba;

    let bare = ramp(0.8, 0.95, length(slope + 1.5 * bumps) + 0.5 * ragged + 0.3 * high + 0.9 * (relief.z - 1.0));
    if bare > 0.0 {
        // A cliff is textured from the side, since from above its texture would be stretched.
        let facing = slope * slope / max(dot(slope, slope), 1e-6);
        let side = ground_noise(point.zy * vec2f(1.0, 0.6), 410.0, footprint) * facing.x + ground_noise(point.xy * vec2f(1.0, 0.6), 410.0, footprint) * facing.y;
        let cracks = saturate(1.15 - 0.55 * length(side.ba) - 0.3 * length(middle.ba));
        let rock = mix(vec3f(0.085, 0.08, 0.078), vec3f(0.27, 0.235, 0.195), saturate(0.9 * side.r + 0.7 * wide.r + 0.2 * fine.r - 0.4)) * (0.7 + 0.6 * grain.g) * cracks;
        color = mix(color, rock, bare);
        bumps += bare * (0.55 * wide.ba + 0.4 * middle.ba + 0.2 * fine.ba + 0.7 * side.b * vec2f(facing.y, facing.x));
        grass *= 1.0 - bare;
    }
    let snow = ramp(-0.06, 0.06, (point.y - land.snow_line) / band + 0.9 * ragged + 1.4 * (1.0 - relief.z) - 1.3 * ramp(0.8, 1.9, length(slope + bumps)));
    color = mix(color, vec3f(0.8, 0.83, 0.88), snow);
    bumps *= 1.0 - 0.55 * snow;

    let dry_height = (point.y - land.shore) / (land.beach_height * (0.25 + 0.75 * cover.a));
    let sand = ramp(1.15, 0.85, dry_height + 0.9 * (fine.r - 0.5) + 0.5 * (middle.r - 0.5)) * (1.0 - bare);
    let gravel = ramp(0.62, 0.85, cover.b + 0.3 * (fine.r - 0.5));
    color = mix(color, vec3f(0.17, 0.15, 0.115) * (0.3 + 1.4 * grain.g), gravel);
    if sand > 0.0 {
        let grit = ground_noise(place, 0.37, footprint);
        let beach = mix(vec3f(0.17, 0.17, 0.09), vec3f(0.62, 0.49, 0.3), cover.a) * (0.7 + 0.25 * fine.r + 0.1 * grain.r + 0.25 * grit.r);
        // The wind leaves ripples in dry sand.
        let ripples = sin(dot(place, vec2f(17.0, 11.0)) + 14.0 * ground_noise(place, 9.0, 0.15).r) * ramp(0.12, 0.03, footprint) * ramp(0.2, 0.45, dry_height);
        color = mix(color, beach, sand);
        bumps += sand * (vec2f(0.16, 0.1) * ripples * fine.g + 0.07 * grit.ba);
    }
    grass *= (1.0 - snow) * (1.0 - gravel) * (1.0 - sand);

    if land.runway.z > 0.0 && all(abs(place - land.runway.xy) < land.runway.zw * vec2f(1.2, 6.25)) {
        let runway = runway_at(place, footprint);
        color = mix(color, runway.rgb * (0.8 + 0.25 * fine.r + 0.15 * grain.r), runway.a);
        grass *= 0.4 * (1.0 - ceil(runway.a));
        bumps *= 1.0 - runway.a;
    }
    // The waves wet the shore, and water takes the red out of what is below it.
    let depth = select(-1e3, land.water_level - point.y, land.shore > -1e5);
    let wet = max(ramp(-0.12 - 2.2 * land.shore_amplitude * cover.a, -0.05, depth), 0.55 * saturate(air.rain * 3.0));
    color *= (1.0 - 0.42 * wet) * exp(-max(depth, 0.0) * vec3f(0.75, 0.16, 0.13));
    grass *= f32(depth < 0.0);

    let cast_from = place + land.light.xz * 12.0 / max(land.light.y, 0.25);
    let far_shade = canopy_at(cast_from, footprint) * ramp(260.0, 440.0, distance(point, land.eye) + land.flat_distance);
    let normal = turned_to_picture(vec3f(-slope.x - bumps.x, 1.0, -slope.y - bumps.y));
    return Ground(color, normal, grass, relief.z * (1.0 - 0.5 * canopy_at(place, footprint)), 1.0 - 0.92 * far_shade);
}

fn light_on_ground(ground: Ground, position: vec3f, pixel: vec2f) -> vec3f {
    var surface = lit_surface(position, ground.normal, ground.color);
    surface.ambient = ground.ambient;
    surface.sunlight = ground.sunlight;
    surface.layers = land.layers;
    return shade_surface(surface, pixel);
}
