//! Groups of 2D content. Each that is in no other is painted into one image, which its node then shows in place of all that it holds.
//! So no back end need know of them.

mod content;
mod placing;

use std::collections::BTreeMap;

use fourfold_core::{Extent, Layers, NodeId, Rect, Warning, WarningCode, Workers, catching};
use fourfold_profiling::Zone;
use fourfold_protocol::clip_from_tier;
use fourfold_scene2d::{DrawList2d, Primitive2d, Tier};
use fourfold_scene3d::Blending;
use glam::Affine2;
use rustc_hash::FxHashMap;

use crate::Mirror;
use crate::camera_views::CameraView;
use crate::interface::Interface;
use crate::renderables::{Renderable2d, Renderables};
use content::Gatherer;
pub use content::{GroupContent, GroupItem};
use placing::Placing;

/// What 2D content is drawn on.
#[derive(Clone, Copy)]
pub struct Canvas<'a> {
    pub extent: Extent,
    pub blending: Blending,
    /// The simulated seconds that it shows.
    pub time: f64,
    pub workers: &'a Workers,
}

/// Something that draws a group into an image.
pub trait GroupPainter: Send {
    /// A primitive in the group's own space that shows it, without its opacity. It has at least the part that is `seen`, at the pixels
    /// which `to_pixels` leads to. With `is_aligned`, those are just the picture's.
    fn paint(
        &mut self,
        group: &GroupContent,
        to_pixels: Affine2,
        seen: Rect,
        is_aligned: bool,
        canvas: Canvas<'_>,
    ) -> Option<Primitive2d>;
}

/// A group's picture, and what it was made from.
struct Painted {
    content: GroupContent,
    placing: Placing,
    blending: Blending,
    art: Option<DrawList2d>,
}

#[derive(Default)]
struct Root {
    /// By the number of the camera view.
    painted: BTreeMap<usize, Painted>,
    shown: Option<DrawList2d>,
}

/// One view's groups.
#[derive(Default)]
pub(crate) struct Groups {
    /// For each slot that is at or below a root, that root and its tier.
    members: FxHashMap<u32, (u32, Tier)>,
    roots: BTreeMap<u32, Root>,
    /// Whether any has a picture that changes while the scene does not.
    pub(crate) is_live: bool,
    has_warned: bool,
    pub(crate) warnings: Vec<Warning>,
}

impl Groups {
    #[inline]
    pub(crate) fn is_used(&self) -> bool {
        !self.roots.is_empty()
    }

    /// What is drawn for a node that has this content. Parents must come first.
    #[inline]
    pub(crate) fn style<'a>(
        &mut self,
        (slot, parent): (u32, Option<u32>),
        content: Option<Renderable2d<'a>>,
        is_group: bool,
    ) -> Option<Renderable2d<'a>> {
        if self.members.is_empty() && !is_group {
            return content;
        }
        let tier = content.as_ref().map(|content| content.node.setting.tier());
        let above = parent.and_then(|parent| self.members.get(&parent).copied());
        if let Some(above) = above.filter(|above| tier.is_none_or(|tier| tier == above.1)) {
            self.roots.remove(&slot);
            self.members.insert(slot, above);
            return None;
        }
        // What lies in another tier than its group, as a widget may, is a picture of its own with that group's look.
        let Some((content, tier)) = content.as_ref().zip(tier).filter(|_| is_group || above.is_some()) else {
            self.roots.remove(&slot);
            self.members.remove(&slot);
            return content;
        };
        self.members.insert(slot, (slot, tier));
        let art = self.roots.entry(slot).or_default().shown.clone();
        Some(Renderable2d { art, art_before: None, widget: None, ..*content })
    }

    fn warn(&mut self, node: NodeId, message: String) {
        if !std::mem::replace(&mut self.has_warned, true) {
            self.warnings.push(Warning::new(WarningCode::Degraded, Some(node), message));
        }
    }

    /// Brings the pictures up to date for one camera view, and gives each node whose picture is now another to `restyle`.
    pub(crate) fn paint(
        &mut self,
        (mirror, interface): (&Mirror, &Interface),
        (number, camera_view): (usize, &CameraView),
        (painter, time): (&mut dyn GroupPainter, f64),
        mut restyle: impl FnMut(Renderable2d<'_>),
    ) {
        let (_zone, renderables, mut roots) =
            (Zone::new("paint_groups"), Renderables::of(mirror), std::mem::take(&mut self.roots));
        let (blending, view) = (mirror.scene_settings().environment.blending, camera_view.view.as_ref());
        let canvas = Canvas { extent: camera_view.extent, blending, time, workers: &mirror.workers };
        self.is_live = false;
        for (&slot, root) in &mut roots {
            let own = mirror.shown(slot).and_then(|node| renderables.content_2d(node, interface.skin(slot)));
            let Some(own) = own.map(|own| Renderable2d { widget: None, ..own }) else { continue };
            let (tier, layers): (_, Layers) =
                (own.node.setting.tier(), camera_view.layers(own.node.setting.is_on_screen()));
            let Some(to_clip) =
                clip_from_tier(tier, view, canvas.extent).filter(|_| layers.intersects(own.node.layers))
            else {
                continue;
            };
            let y_down = tier == Tier::Overlay || view.is_some_and(|view| view.eye().y_down);
            let mut gatherer = Gatherer::new(mirror, &renderables, interface, (layers, y_down), &self.members);
            let content = gatherer.root(own.node);
            let (is_live, has_feed) = (gatherer.is_live, gatherer.has_feed);
            let Some(placing) =
                content.bounds.and_then(|it| Placing::of(to_clip * mirror.placement_at(slot), it, canvas.extent.size))
            else {
                root.painted.remove(&number);
                root.shown
                    .take()
                    .into_iter()
                    .for_each(|_| restyle(Renderable2d { art: None, art_before: None, ..own }));
                continue;
            };
            self.is_live |= is_live;
            if has_feed {
                self.warn(own.node.id, "a camera's picture is left out of the `Group2d` that holds it".into());
            }
            let is_kept = |it: &Painted| {
                it.blending == blending && it.placing.is_like(&placing) && it.content.is_like(&content, placing.scale())
            };
            if is_live || !root.painted.get(&number).is_some_and(is_kept) {
                let Placing { to_pixels, seen, is_aligned } = placing;
                let painted = catching(|| Ok(painter.paint(&content, to_pixels, seen, is_aligned, canvas)));
                let painted = painted
                    .inspect_err(|error| self.warn(own.node.id, format!("a `Group2d` cannot be drawn: {error:#}")));
                let art = painted.ok().flatten().map(|picture| [picture].into_iter().collect());
                root.painted.insert(number, Painted { content, placing, blending, art });
            }
            let art = &root.painted[&number].art;
            if root.shown != *art {
                root.shown.clone_from(art);
                restyle(Renderable2d { art: art.clone(), art_before: None, ..own });
            }
        }
        self.roots = roots;
    }
}
