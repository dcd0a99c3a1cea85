//! Where the widgets have come to be on the screen, and what floats over them there.

use std::sync::Arc;
use std::time::Duration;

use fourfold_core::{Extent, PagedColumn, Rect};
use fourfold_protocol::{View, clip_from_tier};
use fourfold_scene2d::{DrawList2d, Tier};
use fourfold_ui::{Control, Projector, WidgetBox, WidgetMap};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4Swizzles};

use super::Interface;
use super::content::shape;
use crate::Mirror;

impl Interface {
    /// Brings the map up to date. Returns the open menu and the tooltip, each in the space of a slot, if they may have
    /// changed.
    pub(crate) fn map_widgets(
        &mut self,
        mirror: &Mirror,
        view: Option<&View>,
        now: Duration,
    ) -> Option<Vec<(u32, DrawList2d)>> {
        let extent = self.extent?;
        if self.mapped.is_none_or(|known| self.follows_camera && known.as_ref() != view) {
            (self.mapped, self.floated) = (Some(view.copied()), None);
            let (origin, up) = (mirror.world_placement().translation.into(), mirror.scene_settings().environment.up);
            let camera = view.map(|view| view.projector(origin, up));
            let (spots, screen) =
                (self.spots(mirror, view, camera, extent), Rect { min: Vec2::ZERO, max: extent.size.as_vec2() });
            let (theme, (focus, acknowledged)) = (self.theme.clone(), self.published);
            let (scale_factor, camera) = (extent.scale_factor, camera.filter(|_| self.follows_camera));
            self.map = Arc::new(WidgetMap { spots, theme, focus, acknowledged, screen, scale_factor, camera });
        }
        let is_due = self.due(now).is_none();
        if self.floated.replace(is_due) == Some(is_due) {
            return None;
        }
        let floating: Vec<_> = self.popup().into_iter().chain(self.tooltip().filter(|_| is_due)).collect();
        let was_floating = std::mem::replace(&mut self.is_floating, !floating.is_empty());
        (was_floating || self.is_floating).then_some(floating)
    }

    fn spots(
        &mut self,
        mirror: &Mirror,
        view: Option<&View>,
        camera: Option<Projector>,
        extent: Extent,
    ) -> Vec<WidgetBox> {
        let clips = Tier::ALL.map(|tier| clip_from_tier(tier, view, extent));
        let half = extent.size.as_vec2() / 2.0;
        let from_clip = Mat3::from_cols(Vec3::X * half.x, Vec3::NEG_Y * half.y, half.extend(1.0));
        let (mut spots, mut parents) = (Vec::with_capacity(self.boxes.order.len()), PagedColumn::new(None));
        self.follows_camera = false;
        self.gizmo_targets.clear();
        self.undrawn.clear();
        for (slot, item) in self.boxes.order.iter().filter_map(|&slot| Some((slot, self.boxes.get(slot)?))) {
            let (setting, inherited) = (mirror.setting(slot), item.inherited);
            self.follows_camera |= !setting.is_on_screen();
            let is_seen = |view: &View| mirror.layers(slot).intersects(view.camera.layers);
            let is_shown = inherited.present
                && mirror.opacity(item.node).is_some_and(|opacity| opacity > 0.0)
                && (setting.is_on_screen() || view.is_some_and(is_seen));
            let Some(clip) = clips[setting.tier() as usize].filter(|_| is_shown) else { continue };
            let Mat4 { x_axis, y_axis, w_axis, .. } = clip * mirror.placement_at(slot);
            if !item.frame.children.is_empty() {
                parents.set(slot, Some(spots.len()));
            }
            if item.widget.control.as_ref().is_some_and(Control::follows_camera) {
                self.follows_camera = true;
                self.undrawn.push(slot);
            }
            let mut gizmo = None;
            if let (Some(Control::Gizmo(control)), Some(camera)) = (&item.widget.control, camera) {
                let targets = control.targets.as_ref().unwrap_or(&self.selection);
                targets.iter().for_each(|node| self.gizmo_targets.insert(node.slot()));
                gizmo = self.place_gizmo(control, mirror, camera);
            }
            let (stacking, nearness) = (setting.stacking, -mirror.layered_depth(slot, &setting, None));
            spots.push(WidgetBox {
                node: item.node,
                parent: inherited.parent.and_then(|parent| *parents.get(parent)),
                widget: item.widget.clone(),
                size: item.size,
                overflow: item.overflow,
                scroll: item.scroll,
                right_to_left: inherited.right_to_left,
                disabled: inherited.disabled,
                intangible: inherited.intangible,
                holder: mirror.lineage(slot).nth(1),
                to_screen: from_clip * Mat3::from_cols(x_axis.xyw(), y_axis.xyw(), w_axis.xyw()),
                height: (setting.tier(), stacking.layer, nearness, stacking.order),
                gizmo,
            });
        }
        spots
    }

    fn popup(&self) -> Option<(u32, DrawList2d)> {
        let (popup, metrics) = (self.feedback.popup?, self.boxes.metrics);
        let spot = self.map.find(popup.node)?;
        let Some(Control::Menu(menu)) = &spot.widget.control else { return None };
        let mut painter = self.painter(spot.size, spot.right_to_left, false);
        painter.popup(menu, popup, metrics.popup(spot, self.map.screen));
        Some((spot.node.slot(), painter.take()))
    }

    /// Under its widget, or over it at the foot of the screen, and moved in from the sides.
    fn tooltip(&self) -> Option<(u32, DrawList2d)> {
        let (spot, metrics, theme) = (self.map.find(self.feedback.tooltip?.0)?, self.boxes.metrics, &*self.theme);
        let mut text = shape(&spot.widget.tooltip.as_ref()?.text, theme);
        text.wrap(Some(9.0 * metrics.control).filter(|widest| text.size().x > *widest));
        let size = text.size().ceil() + Vec2::new(2.0 * metrics.inset, 1.5 * metrics.gap);
        let mut middle = Vec2::Y * ((spot.size.y + size.y) / 2.0 + metrics.gap);
        let corners = [self.map.screen.min, self.map.screen.max].map(|corner| spot.locate(corner));
        if let [Some(first), Some(second)] = corners {
            let margin = size / 2.0 + metrics.gap / 2.0;
            let (low, high) = (first.min(second) + margin, first.max(second) - margin);
            middle = Vec2::new(middle.x.min(high.x).max(low.x), if middle.y > high.y { -middle.y } else { middle.y });
        }
        let (mut painter, rect) = (self.painter(spot.size, false, false), Rect::around(middle, size));
        painter.sheet(rect, theme.radius, theme.raised.alpha(1.0));
        painter.text(&text, rect, 0.5, theme.text);
        Some((spot.node.slot(), painter.take()))
    }
}
