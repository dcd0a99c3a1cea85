// The shadow pass writes only depth, and needs a fragment stage only to leave holes.

@fragment
fn shadow_fragment(in: Fragment) {
    if is_cut_out(in, base_color(in).a) {
        discard;
    }
}
