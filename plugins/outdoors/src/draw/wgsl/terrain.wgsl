// The tiles of the ground. `tiles.rs` says how their levels meet.

const SQUARES: u32 = 16u;

struct GroundPoint {
    @builtin(position) clip: vec4f,
    @location(0) point: vec3f,
    @location(1) added_slope: vec2f,
}

// `tile` has its corner and its spacing in cells, and the distance at which it has become the next level.
fn ground_point(index: u32, tile: vec4f) -> GroundPoint {
    let corner = vec2u(index % (SQUARES + 1u), index / (SQUARES + 1u));
    var at = min(tile.xy + vec2f(corner) * tile.z, land.cells);
    let distance = length(vec3f((land.corner + at * land.cell - land.eye.xz) * land.perspective, land.altitude));
    let share = ramp(0.8, 0.98, distance / tile.w);
    var surface = surface_in_cells(at);
    if share > 0.0 {
        // A vertex in the middle of a square slides along the diagonal that cuts it. One on the land's edge stays on that.
        let slid = tile.xy + (vec2f(corner) + vec2f(corner & vec2u(1u)) * vec2f(-1.0, 1.0)) * tile.z;
        let even = select(min(slid, land.cells), at, at == land.cells);
        let other = surface_in_cells(even);
        surface = select(mix(surface, other, share), other, share == 1.0 || all(even == at));
        at = select(mix(at, even, share), even, share == 1.0 || all(even == at));
    }
    let place = land.corner + at * land.cell;
    let point = vec3f(place.x, surface.x, place.y);
    return GroundPoint(clip_position(in_picture(point)), point, surface.yz);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) tile: vec4f) -> GroundPoint {
    return ground_point(index, tile);
}

// It casts from a little below itself, since it is shaded as if it were smoother than its triangles. What is beyond a map's near plane
// is pressed onto that.
@vertex
fn shadow_vertex(@builtin(vertex_index) index: u32, @location(0) tile: vec4f) -> GroundPoint {
    var out = ground_point(index, tile);
    out.clip = clip_position(in_picture(out.point - vec3f(0.0, 0.04 * land.cell, 0.0)));
    out.clip.z = select(out.clip.z, min(out.clip.z, 1.0), out.clip.w == 1.0);
    return out;
}

@fragment
fn fragment(in: GroundPoint) -> @location(0) vec4f {
    var ground = ground_at(in.point, in.added_slope, footprint_of(in.point));
    ground.sunlight *= sunlight_at(in.point);
    let position = in_picture(in.point);
    return shown(light_on_ground(ground, position, in.clip.xy), position);
}

@fragment
fn prepass(in: GroundPoint) -> @location(0) vec4u {
    let slope = textureSampleLevel(relief_map, clamping, in.point.xz * land.relief.xy + land.relief.zw, 0.0).xy + in.added_slope;
    return output_prepass(in_picture(in.point), turned_to_picture(vec3f(-slope.x, 1.0, -slope.y)), land.node.x);
}
