//! From taffy's results to each widget's place in its parent: anchored, scrolled, mirrored and on whole pixels.

use fourfold_ui::{Control, Position};
use glam::Vec2;

use super::Interface;
use super::boxes::Item;
use super::content::shape_lines;
use crate::Mirror;

fn size_of(layout: &taffy::Layout) -> Vec2 {
    Vec2::new(layout.size.width, layout.size.height)
}

fn location_of(layout: &taffy::Layout) -> Vec2 {
    Vec2::new(layout.location.x, layout.location.y)
}

/// What lies before a box, and what lies after it.
fn ends_of(sides: taffy::Rect<f32>) -> [Vec2; 2] {
    [Vec2::new(sides.left, sides.top), Vec2::new(sides.right, sides.bottom)]
}

impl Interface {
    pub(super) fn place(&mut self, mirror: &mut Mirror) {
        let density = self.density();
        let snap = |point: Vec2| (point * density).round() / density;
        for index in 0..self.boxes.order.len() {
            let slot = self.boxes.order[index];
            let Some(item) = self.boxes.get(slot).filter(|item| item.inherited.present) else { continue };
            let (layout, inherited) = (&item.frame.layout, item.inherited);
            let (size, parent) = (size_of(layout), inherited.parent.and_then(|parent| self.boxes.get(parent)));
            let (origin, room, scroll, mirrored) = match parent {
                Some(it) => (it.corner, size_of(&it.frame.layout), it.scroll, it.inherited.right_to_left),
                None if inherited.on_screen => {
                    (Vec2::ZERO, self.boxes.screen_size, Vec2::ZERO, inherited.right_to_left)
                }
                None => (Vec2::ZERO, size, Vec2::ZERO, false),
            };
            let mut at = match item.widget.layout.position {
                _ if parent.is_none() && !inherited.on_screen => Vec2::ZERO,
                Position::Anchored(anchor) if !item.is_constrained() => {
                    let [before, after] = ends_of(layout.margin);
                    before + (room - before - after - size) * anchor
                }
                _ => location_of(layout) - scroll,
            };
            if mirrored {
                at.x = room.x - at.x - size.x;
            }
            let corner = snap(origin + at);
            // Counted in pixels, so that rounding does not make a box that has only moved seem resized.
            let size = snap(snap(origin + at + size) - corner);
            let (pivot, scale) = match parent {
                Some(parent) => (parent.corner + parent.size / 2.0, 1.0),
                None if inherited.on_screen => (Vec2::ZERO, self.theme.scale),
                None => (size / 2.0, 1.0),
            };
            mirror.set_box(slot, corner + size / 2.0 - pivot, scale);

            let (overflow, scroll) = self.scrolling(item).unwrap_or_default();
            let Some(item) = self.boxes.get_mut(slot) else { continue };
            if (item.size, item.overflow) != (size, overflow) {
                self.unstyled.insert(slot);
            }
            (item.corner, item.size, item.overflow, item.scroll) = (corner, size, overflow, snap(scroll));
        }
    }

    /// How far a scroll view's children or a text area's lines reach beyond it, and how far its children are moved.
    fn scrolling(&self, item: &Item) -> Option<(Vec2, Vec2)> {
        if let Some(published @ Control::TextArea(_)) = &item.widget.control {
            let control = self.feedback.control(item.node, published, self.published.1);
            let page = self.boxes.metrics.page(size_of(&item.frame.layout)).size();
            let height = shape_lines(&control.entry()?.text, &self.theme, page.x).size().y;
            return Some((Vec2::Y * (height - page.y).ceil().max(0.0), Vec2::ZERO));
        }
        let published = item.widget.control.as_ref().filter(|control| matches!(control, Control::ScrollView(_)))?;
        let Control::ScrollView(view) = self.feedback.control(item.node, published, self.published.1) else {
            return None;
        };
        let layouts = item.frame.children.iter().filter_map(|&child| self.boxes.get(child)).map(|it| &it.frame.layout);
        let reach = layouts.map(|it| location_of(it) + size_of(it) + ends_of(it.margin)[1]).fold(Vec2::ZERO, Vec2::max);
        let beyond = ends_of(item.frame.layout.padding)[1] + Vec2::X * self.boxes.metrics.lane;
        let overflow = (reach + beyond - size_of(&item.frame.layout)).round().max(Vec2::ZERO);
        Some((overflow, view.offset.min(overflow).max(Vec2::ZERO)))
    }
}
