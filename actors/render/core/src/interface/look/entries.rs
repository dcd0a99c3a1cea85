//! How sliders look, and the controls that are typed into.

use fourfold_core::Rect;
use fourfold_graphics::Paragraph;
use fourfold_scene2d::DrawList2d;
use fourfold_ui::{Control, Editing, Slider};
use glam::{DVec2, Vec2};

use super::WidgetState;
use crate::interface::content::{shape, shape_lines};
use crate::interface::painter::{Painter, tone};

/// A slider's value, with as many decimals as its steps have.
fn reading(slider: &Slider) -> String {
    let shifted = |decimals: &i32| slider.stride() * 10_f32.powi(*decimals);
    let suffices = |it: f32| it >= 0.999 && (slider.step == 0.0 || (it - it.round()).abs() < 1e-3);
    let decimals = (0..6).find(|decimals| suffices(shifted(decimals))).unwrap_or(6) as usize;
    format!("{:.decimals$}", slider.value + 0.0)
}

impl Painter<'_> {
    /// Returns what a ring goes round.
    pub(super) fn slider(&mut self, slider: &Slider, label: Option<&Paragraph>, handling: WidgetState) -> (Rect, f32) {
        let (theme, metrics) = (self.theme, self.metrics);
        let track = metrics.track(self.rect.size(), label.is_some());
        if let Some(label) = label {
            let above = Vec2::Y * (track.min.y - (metrics.knob + metrics.line) / 2.0 - 2.0);
            let area = Rect::around(above, self.rect.size().with_y(metrics.line));
            let value = shape(&reading(slider), theme);
            let share = (area.size().x - value.size().x) / label.size().x;
            let short = (share < 1.0).then(|| shape(&super::shortened(&slider.label, 0.95 * share), theme));
            self.text(short.as_ref().unwrap_or(label), area, 0.0, theme.text);
            self.text(&value, area, 1.0, theme.muted);
        }
        let middle = track.min.lerp(track.max, slider.share());
        let groove = Rect::around(track.center(), self.rect.size().with_y((metrics.knob / 3.0).round()));
        self.bar(groove, (middle.x - groove.min.x) / groove.size().x);
        let knob = Rect::around(middle, Vec2::splat(metrics.knob));
        self.fill(knob, metrics.knob, self.handled(theme.accent, handling));
        let rim = if handling.hovered.is_some() && !handling.pressed { 0.16 } else { 0.24 };
        self.fill(knob.grown(-(metrics.knob * rim).round()), metrics.knob, theme.on_accent);
        (knob, metrics.knob)
    }

    /// Returns where its text is to be clipped, and that. `overflow` is how far a text area can scroll.
    pub(super) fn entry(
        &mut self,
        control: &Control,
        placeholder: Option<&Paragraph>,
        (editing, overflow): (Option<&Editing>, f32),
        handling: WidgetState,
    ) -> (Rect, DrawList2d) {
        let (theme, size, is_number) = (self.theme, self.rect.size(), matches!(control, Control::NumberField(_)));
        let edge = if handling.hovered.is_some() { tone(theme.border, theme.muted, 0.5) } else { theme.border };
        self.plate(self.rect, theme.radius, theme.sunken, if handling.focused { theme.focus } else { edge });
        let own = control.entry().map(|entry| entry.text).unwrap_or_default();
        let editing = editing.filter(|editing| handling.focused && (is_number || editing.committed == own));
        let shown = editing.map_or(&*own, |editing| &editing.text);
        let (text, field, window) = match control {
            Control::TextArea(area) => {
                let (page, offset) = (self.metrics.page(size), area.offset.clamp(0.0, overflow));
                self.scroll_bars(self.rect, DVec2::Y * f64::from(overflow), DVec2::Y * f64::from(offset), handling);
                let text = shape_lines(shown, theme, page.size().x);
                let field = Rect::new(page.min.x, page.min.y - offset, page.size().x, text.size().y);
                (text, field, self.rect.grown(-2.0))
            }
            _ => {
                let field = self.metrics.field(size);
                (shape(shown, theme), field, Rect::around(Vec2::ZERO, field.grown(2.0).size().with_y(size.y)))
            }
        };
        let under = std::mem::take(&mut self.primitives);
        let placeholder = placeholder.filter(|_| shown.is_empty() && !is_number);
        placeholder.into_iter().for_each(|it| self.text(it, field, 0.0, theme.muted));
        match editing {
            Some(editing) => self.edited(&text, editing, field),
            None if matches!(control, Control::TextArea(_)) => {
                self.text_from(&text, field.min.x, field.center().y, theme.text)
            }
            None => self.text(&text, field, 0.0, theme.text),
        }
        (window, std::mem::replace(&mut self.primitives, under).into_iter().collect())
    }

    fn edited(&mut self, text: &Paragraph, editing: &Editing, field: Rect) {
        // The text has its own direction, so none of this is mirrored.
        let (theme, left, mirrored) = (self.theme, field.min.x - editing.shift, std::mem::take(&mut self.mirrored));
        let (corner, line) = (Vec2::new(left, field.center().y - text.size().y / 2.0), self.metrics.line);
        let is_one_line = text.size().y < 1.5 * line;
        let placed = |part: Rect| match is_one_line {
            true => Rect::new(left + part.min.x, field.center().y - line / 2.0, part.size().x, line),
            false => Rect { min: corner + part.min, max: corner + part.max },
        };
        for stretch in text.stretches(editing.anchor.min(editing.caret)..editing.anchor.max(editing.caret)) {
            self.fill(placed(stretch), 0.0, tone(theme.sunken, theme.accent, 0.45));
        }
        self.text_from(text, left, field.center().y, theme.text);
        for Rect { min, max } in text.stretches(editing.composing.clone()).map(placed) {
            self.fill(Rect { min: min.with_y(max.y - 1.0), max }, 0.0, theme.text);
        }
        let Rect { min, max } = placed(editing.caret_box);
        self.fill(Rect { min: min - Vec2::X * 0.5, max: max + Vec2::X * 0.75 }, 0.0, theme.text);
        self.mirrored = mirrored;
    }
}
