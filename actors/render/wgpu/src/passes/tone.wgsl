// Brings light within the display's range.

// Gentle, neutral, ACES or cut off. Any other leaves it for a later pass.
override TONE: u32 = 4u;

// Above the knee, rolls the brightest channel off towards white.
fn roll_off(color: vec3f, knee: f32) -> vec3f {
    let brightest = max(max(color.r, color.g), max(color.b, knee));
    let shown = 1.0 - (1.0 - knee) * (1.0 - knee) / (brightest + 1.0 - 2.0 * knee);
    let excess = 0.15 * (brightest - shown);
    return mix(color * (shown / brightest), vec3f(shown), excess / (excess + 1.0));
}

fn tone_map(light: vec3f) -> vec3f {
    // Half precision holds no more.
    let color = clamp(light, vec3f(0.0), vec3f(60000.0));
    if TONE == 0u {
        return roll_off(color, 0.8);
    } else if TONE == 1u {
        // It first takes away the 4% that every surface mirrors.
        let least = min(min(color.r, color.g), min(color.b, 0.08));
        return roll_off(color - (least - 6.25 * least * least), 0.76);
    } else if TONE == 2u {
        // Narkowicz's coefficients.
        let x = color * 0.6;
        return saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14));
    } else if TONE == 3u {
        return saturate(color);
    }
    return color;
}
