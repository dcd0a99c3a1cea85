// Sprites that have normal maps, which are shaded as matt surfaces.

struct LitSpriteFragment {
    @builtin(position) clip: vec4f,
    @location(0) at: vec2f,
    @location(1) position: vec3f,
    // The ways that are right and up in its image.
    @location(2) @interpolate(flat, either) right: vec3f,
    @location(3) @interpolate(flat, either) up: vec3f,
    @location(4) @interpolate(flat, either) color: vec4f,
    @location(5) @interpolate(flat, either) region: vec4f,
    @location(6) @interpolate(flat, either) flags_images_mask: vec4u,
    @location(7) @interpolate(flat, either) layers: vec2u,
    @location(8) @interpolate(flat, either) window: vec4f,
}

@vertex
fn lit_sprite_vertex(@builtin(vertex_index) vertex: u32) -> LitSpriteFragment {
    let instance = instances[vertex / 6u];
    let primitive = primitives[instance.y];
    let at = select(primitive.bounds.xy, primitive.bounds.zw, corner_of(vertex % 6u) > vec2f(0.5));
    let to_image = mat2x2f(primitive.ink_axes.xy, primitive.ink_axes.zw);
    let placed = place(instance.x, instance.y);
    let position = placed * vec3f(at, 1.0);
    let handedness = sign(determinant(to_image));
    var out: LitSpriteFragment;
    out.clip = globals.clip_from_world * position;
    out.at = to_image * at + primitive.ink_shift;
    out.position = position.xyz;
    out.right = normalize_or_zero((placed * vec3f(to_image[1].y, -to_image[0].y, 0.0)).xyz) * handedness;
    out.up = normalize_or_zero((placed * vec3f(to_image[1].x, -to_image[0].x, 0.0)).xyz) * handedness;
    out.color = vec4f(primitive.color.rgb, 1.0) * saturate(primitive.color.a);
    out.region = primitive.region;
    out.flags_images_mask = vec4u(primitive.flags, primitive.ink, primitive.trim, primitive.mask);
    out.layers = vec2u(primitive.slot, primitive.outline);
    out.window = window_of(primitive.mask);
    return out;
}

@fragment
fn lit_sprite_fragment(in: LitSpriteFragment) -> @location(0) vec4f {
    let ids = in.flags_images_mask;
    let lookup = Lookup(Pixel(in.at, dpdx(in.at), dpdy(in.at)), ids.x, in.region);
    let color = in.color * image_color(ids.y, lookup);
    let texel = image_color(ids.z, lookup);
    let slope = select(vec3f(0.0, 0.0, 1.0), texel.xyz / texel.a * 2.0 - 1.0, texel.a > 0.0);
    let towards_eye = normalize_or_zero(globals.eye.xyz - in.position * globals.eye.w);
    let facing = normalize_or_zero(cross(in.right, in.up));
    let front = select(facing, -facing, dot(facing, towards_eye) < 0.0);
    let normal = normalize_or_zero(in.right * slope.x + in.up * slope.y + front * max(slope.z, 0.01));
    let surface = Surface(in.position, normal, front, towards_eye, color.rgb / max(color.a, 1e-6), 0.0, 1.0, in.layers);
    let light = tone_map(all_light(surface, in.clip.xy / globals.size, 1.0, 1.0));
    return written(fogged(vec4f(light, 1.0), in.position) * color.a * unmasked(ids.w, in.window, in.clip.xy));
}
