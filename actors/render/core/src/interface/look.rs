//! How each widget looks, given its value and what the user is doing to it.

mod chart;
mod color;
mod containers;
mod entries;
mod rows;
mod scene;

use fourfold_core::{Color, Rect, Size};
use fourfold_graphics::Paragraph;
use fourfold_scene2d::{DrawList2d, Stencil};
use fourfold_texture::{Feed, Texture};
use fourfold_ui::{Align, Arrangement, Control, Label};
use glam::Vec2;

use super::Interface;
use super::boxes::Item;
use super::painter::{Painter, tone};
use crate::Mirror;

/// The most pixels along a side of a viewport's picture.
const FEED_SIDE_LIMIT: f32 = 8192.0;

#[derive(Default, PartialEq)]
pub(crate) struct WidgetLook {
    pub(crate) under: DrawList2d,
    /// It cuts off `within`, and the widget's children.
    pub(crate) clip: Option<Stencil>,
    pub(crate) within: DrawList2d,
}

/// What the user is doing to a widget.
#[derive(Clone, Copy)]
struct WidgetState {
    /// With the row, in a list.
    hovered: Option<Option<usize>>,
    pressed: bool,
    focused: bool,
    ringed: bool,
}

impl Interface {
    pub(super) fn painter(&self, size: Vec2, mirrored: bool, disabled: bool) -> Painter<'_> {
        let (rect, metrics) = (Rect::around(Vec2::ZERO, size), self.boxes.metrics);
        Painter {
            theme: &self.theme,
            metrics,
            rect,
            density: self.density(),
            mirrored,
            disabled,
            primitives: Vec::new(),
        }
    }

    pub(super) fn restyle_widget(&mut self, slot: u32, mirror: &mut Mirror) {
        let Some(item) = self.boxes.get_mut(slot) else { return };
        if let Some(Control::Label(Label { align, .. })) = item.widget.control {
            if let Some(text) = item.content.text.as_mut().filter(|_| !matches!(align, Align::Center | Align::Between))
            {
                text.keep_to(item.inherited.right_to_left != (align == Align::End));
            }
            item.content.wrap(item.frame.layout.content_box_width());
        }
        let skin = match self.boxes.get(slot) {
            Some(item) if item.inherited.present => self.draw(item),
            // An empty clip hides the 2D content on a page too.
            Some(item) if item.inherited.is_put_away => WidgetLook {
                clip: Some(Stencil { art: DrawList2d::default(), by_luminance: false }),
                ..Default::default()
            },
            _ => WidgetLook::default(),
        };
        if let Some(item) = self.boxes.get_mut(slot).filter(|item| item.skin != skin) {
            item.skin = skin;
            mirror.view.styled.insert(slot);
        }
    }

    fn draw(&self, item: &Item) -> WidgetLook {
        let (feedback, node, theme) = (&self.feedback, item.node, &*self.theme);
        let handling = WidgetState {
            hovered: feedback.hovered.filter(|(hovered, _)| *hovered == node).map(|(_, row)| row),
            pressed: feedback.pressed == Some(node) || feedback.popup.is_some_and(|popup| popup.node == node),
            focused: self.focus.is_some_and(|(focus, _)| focus == node),
            ringed: self.focus == Some((node, true)),
        };
        let mut painter = self.painter(item.size, item.inherited.right_to_left, item.inherited.disabled);
        let (paint, text) = (&mut painter, item.content.text.as_ref());
        let (rect, mut radius) = (paint.rect, theme.radius);
        let (mut ringed, mut window, mut within) =
            (rect, item.widget.clips().then_some((rect, 0.0)), DrawList2d::default());
        let control = item.widget.control.as_ref().map(|control| feedback.control(node, control, self.published.1));
        match &control {
            None => {}
            Some(Control::Panel(panel)) => {
                let color = panel.color.unwrap_or(theme.surface);
                radius *= 1.5;
                window = window.map(|_| (rect, radius));
                match item.inherited.parent {
                    None => paint.sheet(rect, radius, color),
                    Some(_) => paint.plate(rect, radius, color, theme.border.alpha(theme.border.a * color.a)),
                }
            }
            Some(Control::Label(label)) => paint.label(label, text, item.frame.layout.padding),
            Some(Control::Button(button)) => {
                let (color, ink) =
                    if button.primary { (theme.accent, theme.on_accent) } else { (theme.raised, theme.text) };
                paint.button(color, handling);
                text.into_iter().for_each(|text| paint.text(text, rect, 0.5, ink));
            }
            Some(switch @ (Control::Toggle(_) | Control::Checkbox(_) | Control::Radio(_))) => {
                (ringed, radius) = paint.switch(switch, text, handling);
            }
            Some(Control::Slider(slider)) => (ringed, radius) = paint.slider(slider, text, handling),
            Some(Control::Progress(progress)) => paint.bar(rect, progress.value),
            Some(control @ (Control::TextInput(_) | Control::TextArea(_) | Control::NumberField(_))) => {
                let editing = feedback.editing.as_ref().filter(|it| it.node == node);
                let area;
                (area, within) = paint.entry(control, text, (editing, item.overflow.y), handling);
                window = Some((area, 0.0));
            }
            Some(Control::ColorPicker(picker)) => paint.color_picker(picker),
            Some(Control::Tabs(tabs)) => ringed = paint.tabs(tabs, handling),
            Some(Control::Splitter(splitter)) => {
                let axis = usize::from(item.widget.layout.arrangement != Arrangement::Row);
                ringed = paint.splitter(splitter, axis, handling);
            }
            Some(
                control @ (Control::Gizmo(_) | Control::Ruler(_) | Control::SelectionBox(_) | Control::ViewCube(_)),
            ) => {
                let placed = self.map.find(node).zip(self.map.camera.as_ref());
                let band = feedback.band.filter(|band| band.0 == node).map(|(_, pixels)| pixels);
                let focus =
                    placed.and_then(|(spot, camera)| paint.scene_control(control, spot, camera, band, handling));
                ringed = focus.unwrap_or(rect);
            }
            Some(Control::Menu(menu)) => {
                let area;
                (area, within) = paint.menu(menu, text, handling);
                window = Some((area, 0.0));
            }
            Some(Control::Chart(chart)) => {
                if !item.inherited.is_backed {
                    paint.plate(rect, radius, theme.surface, theme.border);
                    paint.rect = rect.grown(-paint.metrics.gap.min(item.size.min_element() / 4.0));
                }
                let area;
                (area, within) = paint.chart(chart, text);
                window = Some((area, 0.0));
            }
            Some(control @ (Control::List(_) | Control::Table(_) | Control::Tree(_))) => {
                let area;
                (area, within) = paint.rows(control, handling);
                window = Some((area, 0.0));
            }
            Some(Control::ScrollView(view)) => {
                window =
                    Some((paint.scroll_bars(rect, item.overflow.as_dvec2(), view.offset.as_dvec2(), handling), 0.0));
            }
            Some(Control::Image(image)) => {
                let natural = image.texture.size().as_vec2();
                paint.image(&image.texture, Rect::around(Vec2::ZERO, natural * (item.size / natural).min_element()));
            }
            Some(Control::Canvas(canvas)) => canvas.texture.iter().for_each(|texture| paint.image(texture, rect)),
            Some(Control::Viewport(viewport)) => {
                let scale_factor = paint.density.min(FEED_SIDE_LIMIT / item.size.max_element());
                let feed = Feed { camera: viewport.camera, scale_factor, background: viewport.background };
                let pixels = (item.size * scale_factor).round();
                let texture = Texture::of_feed(feed, Size::new(pixels.x as u32, pixels.y as u32));
                texture.iter().for_each(|texture| paint.image(texture, rect));
            }
        }
        if handling.ringed && control.as_ref().and_then(Control::entry).is_none() {
            paint.ring(ringed, radius);
        }
        let clip = window.map(|(rect, radius)| Stencil { art: paint.window(rect, radius), by_luminance: false });
        WidgetLook { under: paint.take(), clip, within }
    }
}

impl Painter<'_> {
    /// A colour as it is under the pointer.
    fn handled(&self, color: Color, handling: WidgetState) -> Color {
        match handling {
            WidgetState { pressed: true, .. } => tone(color, self.theme.text, 0.24),
            WidgetState { hovered: Some(_), .. } => tone(color, self.theme.text, 0.11),
            _ => color,
        }
    }

    fn button(&mut self, color: Color, handling: WidgetState) {
        let (theme, handled) = (self.theme, self.handled(color, handling));
        self.plate(self.rect, theme.radius, handled, if color == theme.accent { handled } else { theme.border });
    }

    fn label(&mut self, label: &Label, text: Option<&Paragraph>, padding: taffy::Rect<f32>) {
        let min = self.rect.min + Vec2::new(padding.left, padding.top);
        let area = Rect { min, max: self.rect.max - Vec2::new(padding.right, padding.bottom) };
        let share = match label.align {
            Align::Center => 0.5,
            Align::End => 1.0,
            _ => 0.0,
        };
        let color = label.color.unwrap_or(if label.muted { self.theme.muted } else { self.theme.text });
        text.into_iter().for_each(|text| self.text(text, area, share, color));
    }

    /// Returns what a ring goes round.
    fn switch(&mut self, switch: &Control, text: Option<&Paragraph>, handling: WidgetState) -> (Rect, f32) {
        let (theme, knob, on) = (self.theme, self.metrics.knob, switch.flag() == Some(true));
        let (width, radius, off) = match switch {
            Control::Toggle(_) => (2.0 * knob, knob, theme.raised),
            Control::Radio(_) => (knob, knob, theme.sunken),
            _ => (knob, theme.radius.min(knob / 4.0), theme.sunken),
        };
        let body = Rect::new(self.rect.min.x, -knob / 2.0, width, knob);
        let color = self.handled(if on { theme.accent } else { off }, handling);
        self.plate(body, radius, color, if on { color } else { tone(theme.border, theme.muted, 0.35) });
        let dot = |x: f32, inset: f32| Rect::around(Vec2::X * x, Vec2::splat(knob)).grown(-(inset * knob).round());
        match (switch, on) {
            (Control::Toggle(_), true) => self.fill(dot(body.max.x - knob / 2.0, 0.16), knob, theme.on_accent),
            (Control::Toggle(_), false) => self.fill(dot(body.min.x + knob / 2.0, 0.16), knob, theme.muted),
            (Control::Radio(_), true) => self.fill(dot(body.center().x, 0.28), knob, theme.on_accent),
            (_, true) => self.strokes(body.center(), &[[-4.0, 0.3], [-1.3, 3.0], [4.0, -3.0]], theme.on_accent),
            _ => {}
        }
        let area = Rect { min: self.rect.min.with_x(body.max.x + self.metrics.gap), ..self.rect };
        text.into_iter().for_each(|text| self.text(text, area, 0.0, theme.text));
        (body, radius)
    }

    /// A groove, filled for a share of its length.
    fn bar(&mut self, rect: Rect, share: f32) {
        let (theme, size) = (self.theme, rect.size());
        self.plate(rect, size.y, theme.raised, if theme.raised == theme.surface { theme.border } else { theme.raised });
        if share > 0.0 {
            self.fill(Rect { max: rect.min + size.with_x((size.x * share).max(size.y)), ..rect }, size.y, theme.accent);
        }
    }
}

/// A name that is cut to about a share of its length. It keeps both ends, since either may tell it from its fellows.
fn shortened(name: &str, share: f32) -> String {
    let letters = Vec::from_iter(name.chars());
    let kept = ((letters.len() as f32 * share) as usize).saturating_sub(1).max(2);
    if share >= 1.0 || kept + 1 >= letters.len() {
        return name.into();
    }
    letters[..kept / 2].iter().chain(&['…']).chain(&letters[letters.len() - kept.div_ceil(2)..]).collect()
}
