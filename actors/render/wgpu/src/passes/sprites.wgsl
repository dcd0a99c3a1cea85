// Primitives that are only a quad with an image. They need a third of what the others pass to each pixel.

struct SpriteFragment {
    @builtin(position) clip: vec4f,
    @location(0) at: vec2f,
    @location(1) @interpolate(flat, either) color: vec4f,
    @location(2) @interpolate(flat, either) region: vec4f,
    @location(3) @interpolate(flat, either) flags_image: vec2u,
}

@vertex
fn sprite_vertex(@builtin(vertex_index) vertex: u32) -> SpriteFragment {
    let instance = instances[vertex / 6u];
    let primitive = primitives[instance.y];
    let at = select(primitive.bounds.xy, primitive.bounds.zw, corner_of(vertex % 6u) > vec2f(0.5));
    let in_image = mat2x2f(primitive.ink_axes.xy, primitive.ink_axes.zw) * at + primitive.ink_shift;
    let color = vec4f(primitive.color.rgb, 1.0) * saturate(primitive.color.a);
    return SpriteFragment(project(instance.x, instance.y) * vec3f(at, 1.0), in_image, color, primitive.region, vec2u(primitive.flags, primitive.ink));
}

@fragment
fn sprite_fragment(in: SpriteFragment) -> @location(0) vec4f {
    let lookup = Lookup(Pixel(in.at, dpdx(in.at), dpdy(in.at)), in.flags_image.x, in.region);
    return written(fourfold_fogged_at(in.color * image_color(in.flags_image.y, lookup), in.clip.xyz));
}

struct ThumbnailFragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

// The whole of an atlas across the viewport, on grey, for debugging.
@vertex
fn thumbnail_vertex(@builtin(vertex_index) vertex: u32) -> ThumbnailFragment {
    let corner = corner_of(vertex);
    return ThumbnailFragment(vec4f(corner * 2.0 - 1.0, 0.0, 1.0), vec2f(corner.x, 1.0 - corner.y));
}

@fragment
fn thumbnail_fragment(in: ThumbnailFragment) -> @location(0) vec4f {
    let color = textureSample(image_0, sampler_0, in.uv);
    return written(vec4f(color.rgb + 0.05 * (1.0 - color.a), 1.0));
}
