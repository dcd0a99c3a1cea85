// Streaks of rain. They are fixed in the moving air, and repeat in a box round the camera.

const RAIN_BOX: f32 = 36.0;
const FALL_SPEED: f32 = 9.0;
// The seconds of its fall that a streak shows.
const SHUTTER: f32 = 0.035;

struct Streak {
    @builtin(position) clip: vec4f,
    @location(0) across: vec2f,
    @location(1) alpha: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Streak {
    let drop = i32(index / 6u);
    let corner = vec2f(f32((0x32u >> (index % 6u)) & 1u), f32((0x2cu >> (index % 6u)) & 1u)) * 2.0 - 1.0;
    // Every third is in a smaller box, so that there are more of them close by.
    let side = select(RAIN_BOX, RAIN_BOX / 3.0, drop % 3 == 0);
    let travelled = vec3f(air.rain_drift.x, -FALL_SPEED * air.time, air.rain_drift.y);
    let offset = (fract(random_shares(vec3i(drop, 1, 2)) + (travelled + air.origin - air.eye) / side) - 0.5) * side;
    let velocity = air.wind - vec3f(0.0, FALL_SPEED, 0.0);
    let distance = length(offset);
    let width = max(0.0022, distance * air.pixel * 0.8);
    let position = air.eye + offset + velocity * SHUTTER * 0.5 * corner.y + normalize(cross(velocity, offset)) * width * corner.x;
    let is_below_cloud = ramp(300.0, 0.0, air.eye.y - air.origin.y - air.cloud_base);
    let alpha = 0.5 * sqrt(0.0022 / width) * ramp(0.5 * side, 0.3 * side, distance) * ramp(0.6, 1.6, distance) * is_below_cloud;
    return Streak(clip_position(position), corner, alpha);
}

@fragment
fn fragment(in: Streak) -> @location(0) vec4f {
    let profile = 1.0 - in.across * in.across;
    return output_color(vec4f(exposed(air.horizon * 2.0), 1.0) * in.alpha * profile.x * profile.y);
}
