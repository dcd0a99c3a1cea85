// Turns an impostor's quad to the nearest of the directions that it was baked from.

struct fourfold_Card {
    position: vec3f,
    normal: vec3f,
    right: vec3f,
    uv: vec2f,
}

// `turn` is the inverse transpose of the node's matrix, at any scale, and `height` that of the sphere's centre over the mesh's foot.
// The result is in the mesh's own space.
fn fourfold_impostor(m: mat4x3f, turn: mat3x3f, sphere: vec4f, height: f32, corner: vec2f) -> fourfold_Card {
    let views = vec2f(16.0, 9.0);
    let way = normalize_or_zero((globals.viewer.xyz - m * vec4f(sphere.xyz, 1.0) * globals.viewer.w) * turn);
    let column = (round(atan2(way.x, way.z + 1e-9) / (2.0 * PI) * views.x) + views.x) % views.x;
    let row = round((asin(clamp(way.y, -1.0, 1.0)) / PI + 0.5) * (views.y - 1.0));
    let around = column / views.x * 2.0 * PI;
    let above = (row / (views.y - 1.0) - 0.5) * PI;
    let right = vec3f(cos(around), 0.0, -sin(around));
    let back = vec3f(sin(around) * cos(above), sin(above), cos(around) * cos(above));
    let offset = right * (2.0 * corner.x - 1.0) + cross(back, right) * (1.0 - 2.0 * corner.y);
    let place = sphere.xyz + offset * sphere.w;
    // Seen from above, it comes forward along the lines of sight until the ground does not cut it.
    let forward = clamp((sphere.w * cos(above) - height) / max(way.y, 1e-3), 0.0, sphere.w) * saturate(way.y * 8.0);
    let sight = normalize_or_zero((globals.viewer.xyz - m * vec4f(place, 1.0) * globals.viewer.w) * turn);
    return fourfold_Card(place + sight * forward, back, right, (vec2f(column, row) + corner) / views);
}
