//! How tabs and splitters look.

use fourfold_core::Rect;
use fourfold_ui::{Splitter, Tabs};
use glam::Vec2;

use super::WidgetState;
use crate::interface::painter::{Painter, tone};

impl Painter<'_> {
    /// Returns what a ring goes round.
    pub(super) fn tabs(&mut self, tabs: &Tabs, handling: WidgetState) -> Rect {
        let (theme, bar) = (self.theme, self.metrics.tab_bar(self.rect.size()));
        let width = bar.size().x / tabs.items.len().max(1) as f32;
        let place = |index: usize| Rect::new(bar.min.x + index as f32 * width, bar.min.y, width, bar.size().y);
        self.fill(bar, theme.radius, theme.sunken);
        for (index, title) in tabs.items.iter().enumerate() {
            let (tab, is_chosen) = (place(index).grown(-2.0), index == tabs.selected);
            if is_chosen || handling.hovered == Some(Some(index)) {
                self.fill(
                    tab,
                    theme.radius - 2.0,
                    if is_chosen { theme.accent } else { tone(theme.sunken, theme.text, 0.12) },
                );
            }
            self.text(
                &self.fitted(title, tab.size().x),
                tab,
                0.5,
                if is_chosen { theme.on_accent } else { theme.text },
            );
        }
        place(tabs.selected).grown(-2.0)
    }

    /// Returns what a ring goes round.
    pub(super) fn splitter(&mut self, splitter: &Splitter, axis: usize, handling: WidgetState) -> Rect {
        let (theme, bar) = (self.theme, self.metrics.split_bar(self.rect.size(), axis, splitter.share));
        let mut size = Vec2::splat(self.metrics.control);
        size[axis] = (self.metrics.gap / 2.0).round();
        let grip = Rect::around(bar.center(), size.min(bar.size()));
        let is_handled = handling.pressed || handling.hovered.is_some();
        self.fill(grip, size[axis], if is_handled { theme.focus } else { tone(theme.border, theme.muted, 0.5) });
        grip
    }
}
