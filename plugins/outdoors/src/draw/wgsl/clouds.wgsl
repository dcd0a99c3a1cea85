// One layer of cloud, through which a ray takes a few steps.

struct Cloud {
    // Its light in nits, multiplied by its alpha.
    color: vec4f,
    distance: f32,
}

fn cloud_along(start: vec3f, way: vec3f, pixel: vec2f) -> Cloud {
    let base = air.origin.y + air.cloud_base;
    let thickness = 620.0 + 300.0 * air.clouds;
    let rise = select(way.y, 1e-4, abs(way.y) < 1e-4);
    let ends = (vec2f(base, base + thickness) - start.y) / rise;
    let near = max(min(ends.x, ends.y), 0.0);
    let far = min(max(ends.x, ends.y), near + 2600.0 + 0.15 * near);
    var cloud = Cloud(vec4f(0.0), near);
    if air.clouds == 0.0 || far <= near || near > 70000.0 {
        return cloud;
    }
    let steps = select(24, 12, air.is_reflection > 0.5);
    let stride = (far - near) / f32(steps);
    // Each pixel of a square of four takes its own quarter of a stride, and `smoothed` joins them.
    let odd = vec2u(pixel) & vec2u(1u);
    let noise = fract(52.9829189 * fract(dot(floor(pixel / 2.0), vec2f(0.06711056, 0.00583715))));
    let jitter = (f32(2u * (odd.x ^ odd.y) + odd.y) + noise) / 4.0;
    let facing = saturate(dot(way, air.source));
    let overcast = ramp(0.5, 1.0, air.clouds);
    let sunlight = air.direct * (0.25 + 0.1 * facing * facing + 0.45 * pow(facing, 20.0)) * mix(1.0, 0.2, overcast) * (1.0 - 0.85 * air.storm);
    let skylight = mix(air.zenith, air.horizon, 0.72) * 0.85 + air.glow * 0.1 + air.direct * 0.018 * (1.0 - overcast);
    let slant = air.source * 230.0;
    var weighted = 0.0;
    for (var step = 0; step < steps && cloud.color.a < 0.98; step++) {
        let distance = near + (f32(step) + jitter) * stride;
        let at = start + way * distance;
        let footprint = max(distance * air.pixel * 1.5, stride * length(way.xz) * 0.2);
        let height = (at.y - base) / thickness;
        let top = cloud_height(at.xz, footprint);
        if top < height - 0.15 {
            continue;
        }
        let uv = (at.xz - air.origin.xz + at.y * vec2f(0.9, -0.7)) / 14000.0 - air.cloud_drift;
        // Two textures that are sheared against each other with height stand in for a solid one.
        let other = (at.zx - air.origin.zx + at.y * vec2f(1.1, -1.3)) / 14000.0 - air.cloud_drift.yx;
        let puffs = 0.62 * (noise_at(uv * 9.0, footprint / 1550.0).g + noise_at(other * 14.0, footprint / 1000.0).g - 1.0);
        // A thick cloud hangs a little lower.
        let underside = height - 0.16 + 0.2 * saturate(top) + 0.08 * puffs;
        let density = saturate((top - height + 0.42 * puffs) * 5.0) * ramp(0.0, 0.07, underside);
        let above = max(top - height + 0.5 * puffs, 0.0);
        let towards_sun = max(cloud_height(at.xz + slant.xz, footprint) - height - slant.y / thickness, 0.0);
        let lit = exp(-3.4 * above - 5.0 * towards_sun);
        // Under a closed sky, the light comes through where the cloud is thin.
        let thin = exp(-(top - 1.5 * (0.5 - mix(0.72, 0.16, air.clouds)) + 0.4 * puffs) * mix(2.0, 4.2, air.storm));
        let diffuse = mix(mix(1.05, 0.45, saturate(above * 1.4)), 0.15 + min(thin, 3.5) * mix(1.0, 0.62, air.storm), overcast);
        let light = sunlight * (lit + 0.12 * sqrt(lit)) + skylight * diffuse;
        let alpha = (1.0 - exp(-density * stride / 62.0)) * (1.0 - cloud.color.a);
        cloud.color += vec4f(light, 1.0) * alpha;
        weighted += distance * alpha;
    }
    cloud.distance = select(near, weighted / cloud.color.a, cloud.color.a > 1e-4);
    cloud.color *= min(1.0 / 0.98, 1.0 / max(cloud.color.a, 1e-4)) * ramp(70000.0, 25000.0, near);
    return cloud;
}

// The mean of a colour over the square of four pixels that are shaded together.
fn smoothed(color: vec4f, pixel: vec2f) -> vec4f {
    let odd = vec2f(vec2u(pixel) & vec2u(1u));
    let across = color + dpdxFine(color) * dpdxFine(odd.x) * (0.5 - odd.x);
    let mean = max(across + dpdyFine(across) * dpdyFine(odd.y) * (0.5 - odd.y), vec4f(0.0));
    return vec4f(mean.rgb, min(mean.a, 1.0));
}

fn shown_cloud(cloud: Cloud, start: vec3f, way: vec3f) -> vec4f {
    let light = exposed(cloud.color.rgb / max(cloud.color.a, 1e-4));
    return fogged(vec4f(light, 1.0) * cloud.color.a, start + way * cloud.distance * mix(0.8, 0.45, air.rain));
}
