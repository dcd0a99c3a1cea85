//! What a group holds, in its own space.

use fourfold_core::{Layers, Rect};
use fourfold_scene2d::{DrawList2d, Group2d, GroupRole, Paint, Primitive2d, Stencil, Tier};
use glam::{Affine2, Affine3A, Mat4, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::interface::Interface;
use crate::renderables::Renderables;
use crate::{MaskId, Mirror, Placed2d, PlacedMask, ShownNode};

/// A group that is within this many others is drawn as if it were none.
const DEPTH_LIMIT: u32 = 32;

/// Some art, or a group within another.
pub struct GroupItem {
    /// From its space to that of the group that holds it.
    pub transform: Affine2,
    pub opacity: f32,
    /// Among the masks of the group that holds it.
    pub mask: Option<MaskId>,
    pub art: DrawList2d,
    pub group: Option<Box<GroupContent>>,
    y_down: bool,
}

struct GroupMask {
    item: GroupItem,
    by_luminance: bool,
}

pub struct GroupContent {
    pub look: Group2d,
    /// From the bottom to the top.
    pub items: Vec<GroupItem>,
    masks: Vec<GroupMask>,
    /// Those of its picture, unless that is empty.
    pub bounds: Option<Rect>,
}

impl GroupItem {
    fn bounds(&self) -> Option<Rect> {
        let own = match &self.group {
            Some(group) => group.bounds.filter(|_| group.look.role == GroupRole::Content)?,
            None => self.art.bounds(self.y_down).map(|(low, high)| Rect { min: low.xy(), max: high.xy() })?,
        };
        Some(own.transformed(self.transform))
    }

    /// One of its primitives, or the picture of its group.
    pub fn place<'a>(&self, primitive: &'a Primitive2d, clip_from_group: Affine2) -> Placed2d<'a> {
        let (Affine2 { matrix2, translation }, tint) = (clip_from_group * self.transform, primitive.paint.tint());
        let [x, y] = [matrix2.x_axis, matrix2.y_axis].map(|axis| axis.extend(0.0).extend(0.0));
        Placed2d {
            primitive,
            node_from_form: primitive.placement(self.y_down),
            clip_from_node: Mat4::from_cols(x, y, glam::Vec4::ZERO, translation.extend(0.5).extend(1.0)),
            color: tint.alpha(tint.a * self.opacity),
            mask: self.mask,
        }
    }

    /// Rounding moves what is still by a little, as its group moves.
    fn is_like(&self, other: &Self, scale: f32) -> bool {
        let ([own, theirs], unit) = ([self, other].map(|it| it.transform), self.transform.matrix2.x_axis.length());
        let is_group_alike = match (&self.group, &other.group) {
            (Some(own), Some(theirs)) => own.is_like(theirs, scale * unit),
            (own, theirs) => own.is_none() && theirs.is_none(),
        };
        own.matrix2.abs_diff_eq(theirs.matrix2, 1e-5 * unit)
            && own.translation.abs_diff_eq(theirs.translation, 0.02 / scale)
            && (self.opacity - other.opacity).abs() < 1e-4
            && (self.mask, self.y_down, &self.art) == (other.mask, other.y_down, &other.art)
            && is_group_alike
    }
}

impl GroupContent {
    /// One of its masks.
    pub fn mask(&self, MaskId(number, _): MaskId, clip_from_group: Affine2) -> PlacedMask<'_> {
        let GroupMask { item, by_luminance } = &self.masks[number as usize];
        let primitives =
            item.art.primitives().iter().map(|it| Placed2d { mask: None, ..item.place(it, clip_from_group) });
        PlacedMask { primitives: primitives.collect(), by_luminance: *by_luminance, outer: item.mask }
    }

    /// Whether the two look the same where a unit is `scale` pixels.
    pub(super) fn is_like(&self, other: &Self, scale: f32) -> bool {
        let is_mask_alike = |(own, theirs): (&GroupMask, &GroupMask)| {
            own.by_luminance == theirs.by_luminance && own.item.is_like(&theirs.item, scale)
        };
        (&self.look, self.items.len(), self.masks.len()) == (&other.look, other.items.len(), other.masks.len())
            && self.items.iter().zip(&other.items).all(|(own, theirs)| own.is_like(theirs, scale))
            && self.masks.iter().zip(&other.masks).all(is_mask_alike)
    }
}

/// Gathers the content of one root for one camera.
#[derive(Clone, Copy)]
pub(super) struct Gatherer<'a> {
    mirror: &'a Mirror,
    renderables: &'a Renderables<'a>,
    interface: &'a Interface,
    layers: Layers,
    y_down: bool,
    members: &'a FxHashMap<u32, (u32, Tier)>,
    /// Whether any of its paints changes while the scene does not, and whether any is a camera's picture.
    pub(super) is_live: bool,
    pub(super) has_feed: bool,
}

impl<'a> Gatherer<'a> {
    pub(super) fn new(
        mirror: &'a Mirror,
        renderables: &'a Renderables<'a>,
        interface: &'a Interface,
        (layers, y_down): (Layers, bool),
        members: &'a FxHashMap<u32, (u32, Tier)>,
    ) -> Self {
        Self { mirror, renderables, interface, layers, y_down, members, is_live: false, has_feed: false }
    }

    pub(super) fn root(&mut self, node: ShownNode) -> GroupContent {
        self.group(node, 0)
    }

    fn note_paints(&mut self, art: &DrawList2d) {
        for primitive in art.primitives() {
            if let Paint::Image(image) = &primitive.paint {
                self.is_live |= image.texture.live_pixels().is_some();
                self.has_feed |= image.texture.feed().is_some();
            }
        }
        self.is_live |= art.is_animated();
    }

    /// The node's own mask is left to what holds the group.
    fn group(&mut self, top: ShownNode, depth: u32) -> GroupContent {
        let (Self { mirror, renderables, interface, members, layers, .. }, first) = (*self, top.id.slot());
        let mut lineage = mirror.lineage(first);
        let (look, root) = (
            lineage.find_map(|slot| renderables.groups_2d.get(slot)).cloned().unwrap_or_default(),
            members.get(&first),
        );
        let inwards = flattened_inverse(mirror.placement_at(first));
        let (mut stacked, mut masks, mut waiting) = (Vec::new(), Vec::new(), vec![(first, None)]);
        while let Some((slot, mut mask)) = waiting.pop() {
            let Some(node) = mirror.shown(slot).filter(|_| members.get(&slot) == root) else { continue };
            let is_group = slot != first && depth < DEPTH_LIMIT && renderables.groups_2d.get(slot).is_some();
            let content = renderables.is_2d(slot).then(|| renderables.content_2d(node, interface.skin(slot)));
            if let Some(content) = content.flatten() {
                let placement = inwards * mirror.placement_at(slot);
                let transform =
                    Affine2::from_cols(placement.x_axis.xy(), placement.y_axis.xy(), placement.translation.xy());
                let y_down = node.setting.y_down.unwrap_or(self.y_down);
                let item = |art, mask| GroupItem {
                    transform,
                    opacity: node.opacity / top.opacity,
                    mask,
                    art,
                    group: None,
                    y_down,
                };
                let mut cut = |outer, stencil: Option<&Stencil>| {
                    let Some(Stencil { art, by_luminance }) = stencil else { return outer };
                    masks.push(GroupMask {
                        item: GroupItem { opacity: 1.0, ..item(art.clone(), outer) },
                        by_luminance: *by_luminance,
                    });
                    Some(MaskId(masks.len() as u32 - 1, Tier::World))
                };
                let outer = cut(mask, content.mask.filter(|_| slot != first));
                let (stacking, height) =
                    (node.setting.stacking, if node.setting.sheet.is_some() { 0.0 } else { placement.translation.z });
                let place = (stacking.layer, height, stacking.order);
                if is_group {
                    let group = Some(Box::new(self.group(node, depth + 1)));
                    stacked.push((place, GroupItem { group, ..item(DrawList2d::default(), outer) }));
                    continue;
                }
                mask = cut(outer, content.widget.and_then(|widget| widget.clip.as_ref()));
                let own =
                    content.widget.into_iter().flat_map(|widget| [(&widget.under, outer), (&widget.within, mask)]);
                for (art, mask) in
                    own.chain(content.art.as_ref().map(|art| (art, mask))).filter(|_| node.layers.intersects(layers))
                {
                    self.note_paints(art);
                    stacked.push((place, item(art.clone(), mask)));
                }
            }
            let start = waiting.len();
            waiting.extend(mirror.hierarchy().children(slot).map(|child| (child, mask)));
            waiting[start..].reverse();
        }
        // Heights that differ only by rounding are one.
        let mut heights: Vec<_> = stacked.iter().map(|(place, _)| place.1).collect();
        let reach = stacked.iter().map(|(_, item)| item.transform.translation.length()).fold(0.0, f32::max);
        heights.sort_by(f32::total_cmp);
        heights.dedup_by(|next, kept| *next - *kept < 2e-6 * (reach + inwards.translation.length()));
        for ((_, height, _), _) in &mut stacked {
            *height = heights[heights.partition_point(|&it| it <= *height).saturating_sub(1)];
        }
        stacked.sort_by(|(a, _), (b, _)| a.0.cmp(&b.0).then((a.1 + 0.0).total_cmp(&(b.1 + 0.0))).then(a.2.cmp(&b.2)));
        let items: Vec<_> = stacked.into_iter().map(|(_, item)| item).collect();
        let bounds =
            look.bounds(items.iter().filter_map(GroupItem::bounds).filter(|it| it.is_valid()).reduce(Rect::union));
        GroupContent { look, items, masks, bounds }
    }
}

/// The inverse of a placement whose Z axis may have no length, as 2D content has no use for one.
fn flattened_inverse(mut placement: Affine3A) -> Affine3A {
    if placement.matrix3.determinant() == 0.0 {
        placement.matrix3.z_axis = placement.x_axis.cross(placement.y_axis);
    }
    placement.inverse()
}
