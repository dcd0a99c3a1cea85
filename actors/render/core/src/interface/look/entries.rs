//! How sliders and text inputs look.

use fourfold_core::{Color, Rect};
use fourfold_graphics::Paragraph;
use fourfold_scene2d::DrawList2d;
use fourfold_ui::{Editing, Slider, TextInput};
use glam::Vec2;

use super::WidgetState;
use crate::interface::content::shape;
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
            self.text(label, area, 0.0, theme.text);
            self.text(&shape(&reading(slider), theme), area, 1.0, theme.muted);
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

    /// Returns its text, which is to be clipped.
    pub(super) fn text_input(
        &mut self,
        input: &TextInput,
        placeholder: Option<&Paragraph>,
        editing: Option<&Editing>,
        handling: WidgetState,
    ) -> DrawList2d {
        let (theme, field) = (self.theme, self.metrics.field(self.rect.size()));
        let edge = if handling.hovered.is_some() { tone(theme.border, theme.muted, 0.5) } else { theme.border };
        self.plate(self.rect, theme.radius, theme.sunken, if handling.focused { theme.focus } else { edge });
        let under = std::mem::take(&mut self.primitives);

        let shown = editing.map_or(&input.text, |editing| &editing.text);
        let text = shape(shown, theme);
        placeholder.filter(|_| shown.is_empty()).into_iter().for_each(|it| self.text(it, field, 0.0, theme.muted));
        match editing {
            Some(editing) => self.edited(&text, editing, field),
            None => self.text(&text, field, 0.0, theme.text),
        }
        std::mem::replace(&mut self.primitives, under).into_iter().collect()
    }

    fn edited(&mut self, text: &Paragraph, editing: &Editing, field: Rect) {
        // The text has its own direction, so none of this is mirrored.
        let (theme, left, mirrored) = (self.theme, field.min.x - editing.shift, std::mem::take(&mut self.mirrored));
        let strip = |this: &mut Self, from: f32, to: f32, top: f32, color: Color| {
            this.fill(Rect { min: Vec2::new(left + from, top), max: field.max.with_x(left + to) }, 0.0, color);
        };
        for stretch in text.stretches(editing.anchor.min(editing.caret)..editing.anchor.max(editing.caret)) {
            strip(self, stretch.start, stretch.end, field.min.y, tone(theme.sunken, theme.accent, 0.45));
        }
        self.text_from(text, left, 0.0, theme.text);
        for stretch in text.stretches(editing.composing.clone()) {
            strip(self, stretch.start, stretch.end, field.max.y - 1.0, theme.text);
        }
        strip(self, editing.caret_x - 0.5, editing.caret_x + 0.75, field.min.y, theme.text);
        self.mirrored = mirrored;
    }
}
