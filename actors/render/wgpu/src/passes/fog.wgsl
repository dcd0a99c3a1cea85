// Fog between the camera and a point.

override FOURFOLD_FOG: bool = false;

// The integral of the ground layer's share of its density, over a height above its level in units of its falloff.
fn fourfold_fog_below(height: f32) -> f32 {
    return min(height, 0.0) - exp(-max(height, 0.0));
}

// The fog's colour towards a point, and the share of the point's own light that comes through.
fn fourfold_fog(position: vec3f) -> vec4f {
    let depth = max(dot(globals.depth_plane, vec4f(position, 1.0)), 0.0);
    var start = select(position + globals.eye.xyz * depth, globals.eye.xyz, globals.eye.w > 0.5);
    // In a reflection it begins at the mirror, which adds the fog between there and the camera.
    let behind = dot(globals.mirror, vec4f(start, 1.0));
    if behind < 0.0 {
        start = mix(start, position, behind / (behind - max(dot(globals.mirror, vec4f(position, 1.0)), 0.0)));
    }
    let span = distance(start, position);
    let heights = (mix(vec2f(start.y, position.y), vec2f(start.z, position.z), globals.z_up) - globals.fog_level) / globals.fog_falloff;
    let rise = heights.y - heights.x;
    var layer = exp(-max(heights.x + rise / 2.0, 0.0));
    if abs(rise) > 0.01 {
        layer = (fourfold_fog_below(heights.y) - fourfold_fog_below(heights.x)) / rise;
    }
    let facing = saturate(dot(position - start, globals.fog_glow_direction) / max(span, 1e-20));
    let cubed = facing * facing * facing;
    let through = exp(-span * (globals.fog_density + globals.fog_ground_density * layer));
    return vec4f(globals.fog_color + globals.fog_glow * cubed * cubed, through);
}

// A colour that is multiplied by its alpha, as it is seen from the camera.
fn fogged(color: vec4f, position: vec3f) -> vec4f {
    if !FOURFOLD_FOG {
        return color;
    }
    let fog = fourfold_fog(position);
    return vec4f(mix(fog.rgb * color.a, color.rgb, fog.a), color.a);
}

// The same for a fragment that knows only its pixel and its depth.
fn fourfold_fogged_at(color: vec4f, pixel: vec3f) -> vec4f {
    if !FOURFOLD_FOG {
        return color;
    }
    let across = vec3f((pixel.xy / globals.size * 2.0 - 1.0) * vec2f(1.0, -1.0), 1.0);
    let origin = globals.ray_origins * across;
    let way = globals.ray_ways * across;
    let start = globals.clip_from_world * vec4f(origin, 1.0);
    let step = globals.clip_from_world * vec4f(way, 0.0);
    let depth = (start.z - pixel.z * start.w) / max(pixel.z * step.w - step.z, 1e-12);
    return fogged(color, origin + way * depth);
}
