// Spreads what is bright sideways, as an anamorphic lens does. It is drawn at a quarter of the size.

fn pixel(uv: vec2f) -> vec4f {
    var sum = 0.0;
    for (var tap = -24; tap <= 24; tap++) {
        let light = first_input(uv + vec2f(f32(tap) * 4.0 / picture_size().x, 0.0)).rgb;
        sum += clamp(dot(light, vec3f(0.33)) - 3.0, 0.0, 8.0) * exp(-abs(f32(tap)) * 0.13);
    }
    return vec4f(vec3f(0.25, 0.5, 1.0) * sum * 0.014, 0.0);
}
