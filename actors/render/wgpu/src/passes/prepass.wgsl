// The passes that draw meshes without shading them.

// Whether a shadow has holes in proportion to what its mesh lets through.
override FOURFOLD_BLENDED: bool = false;

// A shadow map has only depth, and needs a fragment stage only to leave holes.
@fragment
fn shadow_fragment(in: Fragment, @builtin(front_facing) front: bool) {
    let material = material_of(in, front);
    // Each node turns and shifts the pattern its own way, so that one shadow darkens another.
    let slot = in.layers_extras_slot.w;
    let turned = select(in.clip.xy, in.clip.yx, (slot & 1u) == 1u);
    let threshold = dither(vec2f(select(turned.x, 32768.0 - turned.x, (slot & 2u) == 2u), turned.y + f32(scramble(slot) & 255u)));
    var share = select(select(1.0, fourfold_coverage(in, material), FOURFOLD_ALPHA_TO_COVERAGE), alpha_of(in, material), FOURFOLD_BLENDED);
    share *= 1.0 - fourfold_layers.transmission * saturate(1.0 - material.metallic); // if extended
    if is_discarded(in, material) || threshold >= share {
        discard;
    }
}

// It writes no colour. Its alpha chooses the samples whose depth it writes.
@fragment
fn fourfold_depth_fragment(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let material = material_of(in, front);
    // Drivers round it to the four samples in different ways, so that is done here. A veil is dithered, and an edge is not.
    let samples = floor(4.0 * fourfold_coverage(in, material) + mix(0.5, dither(in.clip.yx), fourfold_minified(in)));
    let coverage = select(1.0, samples / 4.0, FOURFOLD_ALPHA_TO_COVERAGE);
    if is_discarded(in, material) {
        discard;
    }
    return vec4f(coverage);
}

fn pixel_of(clip: vec4f) -> vec2f {
    return (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * globals.size;
}

// Its tier, against the world's. That is kept after the normal.
override BEHIND: bool = false;
override IN_FRONT: bool = false;

@fragment
fn prepass_fragment(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4u {
    let material = material_of(in, front);
    if is_discarded(in, material) || alpha_of(in, material) == 0.0 {
        discard;
    }
    let slot = in.layers_extras_slot.w;
    var before = drifts[slot] * vec4f(in.position, 1.0);
    before = in.position; // if instanced
    let earlier = lighting.earlier_clip * vec4f(before, 1.0);
    let is_known = lighting.shutter > 0.0 && earlier.w > 0.0;
    let motion = select(vec2f(0.0), clamp((in.clip.xy - pixel_of(earlier)) * lighting.shutter, vec2f(-1e4), vec2f(1e4)), is_known);
    let normal = pack4x8snorm(vec4f(material.smooth_normal, f32(IN_FRONT) - f32(BEHIND)));
    // Half of the way is kept, in tiles and up to one. It is in fixed point, as some drivers cannot pack 16-bit floats.
    let tiles = motion / (2.0 * MOTION_TILE);
    return vec4u(bitcast<u32>(depth_of(in.position)), pack2x16snorm(tiles / max(length(tiles), 1.0)), normal, slot + 1u);
}

// Whether a tint is that of the node. Otherwise it is white, which the blend constant multiplies.
override BY_NODE: bool = false;

@fragment
fn tint_fragment(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    if is_discarded(in, material_of(in, front)) {
        discard;
    }
    let own = unpack4x8unorm(scramble(in.layers_extras_slot.w + 1u)).rgb * 0.8 + 0.2;
    return written(vec4f(select(vec3f(1.0), own * own, BY_NODE), 1.0));
}
