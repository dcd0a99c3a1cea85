//! Arranges a mask's primitives as a tree of boxes, so that a pixel looks only at those that are near it.
//!
//! Each primitive is the root of a subtree that follows it. It has a box round that subtree, in 255ths of the mask's bounds, and
//! the number of the first primitive after it.

use fourfold_core::Rect;
use glam::Vec2;

use super::GpuPrimitive;

/// Arranges primitives whose first has the number `first`, and returns their bounds. Their order matters only to a mask that
/// goes by luminance, so the others' may be sorted.
pub(super) fn arrange(primitives: &mut [GpuPrimitive], first: u32, may_sort: bool) -> Rect {
    let corners = primitives.iter().flat_map(|primitive| primitive.bounds_on_node()).flat_map(|it| [it.min, it.max]);
    let whole = Rect::enclosing(corners).unwrap_or_default();
    let whole = whole.grown(whole.size().max_element().max(1e-15) * 1e-3);
    link(primitives, first, whole, may_sort);
    whole
}

/// Returns the least and greatest corners of the subtree's box.
fn link(subtree: &mut [GpuPrimitive], first: u32, whole: Rect, may_sort: bool) -> [Vec2; 2] {
    let (after, none) = (first + subtree.len() as u32, [Vec2::splat(255.0), Vec2::ZERO]);
    let middle = |primitive: &GpuPrimitive| primitive.bounds_on_node().unwrap_or_default().center();
    let Some((root, rest)) = subtree.split_first_mut() else { return none };
    let half = rest.len() / 2;
    if may_sort && let Some(spread) = Rect::enclosing(rest.iter().map(middle)) {
        let axis = spread.size().max_position();
        rest.select_nth_unstable_by(half, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
    }
    let (left, right) = rest.split_at_mut(half);
    let share = |corner: Vec2| (corner - whole.min) / whole.size() * 255.0;
    let own = root.bounds_on_node().map_or(none, |it| [share(it.min).floor(), share(it.max).ceil()]);
    let children = [link(left, first + 1, whole, may_sort), link(right, first + 1 + half as u32, whole, may_sort)];
    let [low, high] = children.into_iter().fold(own, |all, [low, high]| [all[0].min(low), all[1].max(high)]);
    root.set_subtree([low.x, low.y, high.x, high.y].map(|part| part as u8), after);
    [low, high]
}
