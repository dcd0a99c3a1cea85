// What the code of shader graphs calls.

fn value_noise(at: vec3f) -> f32 {
    let cell = bitcast<vec3u>(vec3i(floor(at)));
    let eased = smoothstep(vec3f(0.0), vec3f(1.0), fract(at));
    var sum = 0.0;
    for (var corner = 0u; corner < 8u; corner++) {
        let far = vec3u(corner, corner >> 1u, corner >> 2u) & vec3u(1u);
        let shares = select(1.0 - eased, eased, far == vec3u(1u));
        let seed = (cell + far) * vec3u(1u, 1597334677u, 3812015801u);
        sum += f32(scramble(seed.x ^ seed.y ^ seed.z) >> 8u) / 16777215.0 * shares.x * shares.y * shares.z;
    }
    return sum;
}

// Of a data buffer, each of whose texels has the bits of a number.
fn fourfold_number(data: texture_2d<f32>, index: u32) -> f32 {
    let row = textureDimensions(data).x;
    return bitcast<f32>(pack4x8unorm(textureLoad(data, vec2u(index % row, index / row), 0)));
}

fn fourfold_element(data: texture_2d<f32>, index: f32, width: u32, lane: u32) -> f32 {
    return fourfold_number(data, 1u + u32(clamp(index + 0.5, 0.0, fourfold_number(data, 0u))) * width + lane);
}
