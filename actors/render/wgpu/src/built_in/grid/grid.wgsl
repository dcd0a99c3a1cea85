// An endless grid on a node's XZ plane, or its XY plane where Z is up.

struct GridVertex {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) origin: vec3f,
    @location(2) @interpolate(flat, either) across: vec3f,
    @location(3) @interpolate(flat, either) along: vec3f,
}

struct GridFragment {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) node: u32) -> GridVertex {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    let matrix = node_matrix(node);
    return GridVertex(vec4f(corner * 2.0 - 1.0, 0.0, 1.0), vec2f(corner.x, 1.0 - corner.y), matrix[3], matrix[0], mix(matrix[2], matrix[1], world_up().z));
}

// How much of a pixel the lines at a spacing cover. Those too close to tell apart fade away.
fn grid_lines(place: vec2f, pixel: vec2f, spacing: f32) -> f32 {
    let away = abs(fract(place / spacing - 0.5) - 0.5) * spacing / pixel;
    let covered = saturate(1.0 - away) * smoothstep(vec2f(4.0), vec2f(60.0), spacing / pixel);
    return max(covered.x, covered.y);
}

fn grid_axis_color(way: vec3f) -> vec3f {
    return mat3x3f(0.9, 0.06, 0.08, 0.15, 0.62, 0.05, 0.05, 0.26, 1.0) * abs(normalize(way));
}

@fragment
fn fragment(in: GridVertex) -> GridFragment {
    let sight = line_of_sight(in.uv);
    let normal = normalize(cross(in.along, in.across));
    let slope = dot(normalize(sight[1]), normal);
    let reach = dot(in.origin - sight[0], normal) / select(slope, 1e-6, abs(slope) < 1e-6);
    let position = sight[0] + normalize(sight[1]) * reach;
    let offset = position - in.origin;
    let place = vec2f(dot(offset, in.across) / dot(in.across, in.across), dot(offset, in.along) / dot(in.along, in.along));
    let pixel = max(vec2f(length(vec2f(dpdx(place.x), dpdy(place.x))), length(vec2f(dpdx(place.y), dpdy(place.y)))), vec2f(1e-9))
        * scale_factor();

    let finest = pow(10.0, ceil(log2(min(pixel.x, pixel.y) * 4.0) / log2(10.0)));
    let lines = max(grid_lines(place, pixel, finest), max(grid_lines(place, pixel, finest * 10.0), grid_lines(place, pixel, finest * 100.0)));
    let axes = saturate(1.3 - abs(place) / pixel);
    var color = vec4f(0.4, 0.43, 0.48, 1.0) * lines * 0.4;
    color = mix(color, vec4f(grid_axis_color(in.along), 1.0), axes.x * 0.7);
    color = mix(color, vec4f(grid_axis_color(in.across), 1.0), axes.y * 0.7);
    color *= smoothstep(0.02, 0.3, abs(slope));

    // It is drawn a little nearer than it is, so that it shows on a floor in the same plane.
    let clip = clip_position(position - normalize(sight[1]) * 2.0 * max(pixel.x, pixel.y) * length(in.across));
    let depth = clip.z / clip.w;
    if clip.w <= 0.0 || depth > 1.0 || color.a < 0.002 {
        discard;
    }
    return GridFragment(output_color(color), max(depth, 1e-30));
}
