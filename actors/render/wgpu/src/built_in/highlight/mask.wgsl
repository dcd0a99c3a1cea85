// The mask has the colour of each highlighted mesh, and is never wholly clear there.

@fragment
fn highlight_fragment(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    if is_discarded(in, material_of(in, front)) {
        discard;
    }
    return from_srgb(max(feature_data(this_feature(in), 0u), vec4f(0.0, 0.0, 0.0, 0.002)));
}
