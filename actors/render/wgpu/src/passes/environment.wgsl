// Light from all sides: a panorama, or two colours that meet at a horizon.

override PANORAMA: bool = false;

// A direction as it would be in a world with +Y up.
fn upright(way: vec3f) -> vec3f {
    return mix(way, vec3f(way.x, way.z, -way.y), globals.z_up);
}

fn turned(given: vec3f) -> vec3f {
    let way = upright(given);
    let turn = lighting.turn;
    return vec3f(way.x * turn.x - way.z * turn.y, way.y, way.x * turn.y + way.z * turn.x);
}

// A smooth surface mirrors a sharp horizon, and a rough one a blurred one.
fn horizon(sky: vec3f, ground: vec3f, height: f32, roughness: f32) -> vec3f {
    let blur = max(roughness * roughness * 1.5, 0.05);
    return mix(ground, sky, smoothstep(-blur, blur, height));
}

fn surroundings_towards(way: vec3f, roughness: f32) -> vec3f {
    if PANORAMA {
        let level = lighting.last_level * roughness * (2.0 - roughness);
        return textureSampleLevel(panorama, smooth_sampler, turned(way), level).rgb * lighting.panorama_scale;
    }
    return horizon(lighting.surroundings[0].rgb, lighting.surroundings[1].rgb, upright(way).y, roughness);
}

fn surroundings_about(normal: vec3f) -> vec3f {
    let k = &lighting.surroundings;
    if PANORAMA {
        let n = turned(normal);
        let sum = k[0] + k[1] * n.x + k[2] * n.y + k[3] * n.z + k[4] * n.x * n.y + k[5] * n.y * n.z + k[6] * n.z * n.x
            + k[7] * (n.x * n.x - n.y * n.y) + k[8] * (3.0 * n.z * n.z - 1.0);
        return max(sum.rgb, vec3f(0.0));
    }
    return mix(k[1].rgb, k[0].rgb, upright(normal).y * 0.5 + 0.5);
}
