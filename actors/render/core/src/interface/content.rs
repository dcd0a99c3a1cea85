//! What is inside a control, and the room that it asks for.

use fourfold_graphics::{Paragraph, Text, TextAlign};
use fourfold_ui::{Align, Control, Label, Metrics, Theme};
use glam::Vec2;
use taffy::{AvailableSpace, Size};

/// The most rows that a list asks for room for.
const SHOWN_ROWS: usize = 6;

#[derive(Clone, Copy, Default, PartialEq)]
enum Fit {
    #[default]
    Rigid,
    /// It gets taller as it gets narrower.
    Wrapping,
    Proportional,
}

#[derive(Default)]
pub(super) struct Content {
    /// Its label, shaped.
    pub(super) text: Option<Paragraph>,
    /// The size that it would like, and the one that it can be squeezed to.
    pub(super) natural: Vec2,
    pub(super) least: Vec2,
    fit: Fit,
}

/// One line, in the theme's font.
pub(super) fn shape(text: &str, theme: &Theme) -> Paragraph {
    Paragraph::new(&Text::themed(text, theme))
}

/// Many lines, wrapped at a width.
pub(super) fn shape_lines(text: &str, theme: &Theme, width: f32) -> Paragraph {
    let mut paragraph = shape(text, theme);
    paragraph.wrap(Some(width));
    paragraph
}

fn shape_label(label: &Label, theme: &Theme) -> Paragraph {
    let mut text = Text::themed(&label.text, theme).weight(label.weight).align(match label.align {
        Align::Center => TextAlign::Center,
        Align::Between => TextAlign::Justify,
        _ => TextAlign::Start,
    });
    text.size *= label.scale;
    Paragraph::new(&text)
}

impl Content {
    /// Whether two controls ask for different room, or have different labels.
    pub(super) fn differs(old: Option<&Control>, new: Option<&Control>) -> bool {
        match (old, new) {
            (Some(Control::Label(old)), Some(Control::Label(new))) => {
                (&old.text, old.scale, old.weight, old.align) != (&new.text, new.scale, new.weight, new.align)
            }
            (Some(Control::Image(old)), Some(Control::Image(new))) => old.texture.size() != new.texture.size(),
            (Some(old), Some(new)) => {
                let same_items = std::ptr::eq(old.items(), new.items()) || old.items() == new.items();
                let kind =
                    |it: &Control| (std::mem::discriminant(it), it.rows().map(|rows| rows.total.min(SHOWN_ROWS)));
                kind(old) != kind(new) || old.label() != new.label() || !same_items
            }
            (old, new) => old.is_some() != new.is_some(),
        }
    }

    pub(super) fn of(control: Option<&Control>, theme: &Theme) -> Self {
        let Some(control) = control else { return Self::default() };
        let Metrics { line, control: tall, row, knob, gap, inset, .. } = Metrics::of(theme);
        let text = match control {
            Control::Label(label) => Some(shape_label(label, theme)),
            _ if control.label().is_empty() => None,
            Control::Button(_) | Control::Chart(_) => {
                Some(Paragraph::new(&Text::themed(control.label(), theme).weight(520.0)))
            }
            _ => Some(shape(control.label(), theme)),
        };
        let words = text.as_ref().map_or(Vec2::ZERO, Paragraph::size).ceil();
        let beside = |width: f32| {
            Vec2::new(width + if words.x > 0.0 { gap + words.x } else { 0.0 }, words.y.max(line) + gap / 2.0)
        };
        let rigid = |size: Vec2| (size, size, Fit::Rigid);
        let narrowing =
            |least: f32, height: f32| (Vec2::new(least.max(5.0 * tall), height), Vec2::new(least, height), Fit::Rigid);
        let (natural, least, fit) = match control {
            Control::Label(_) => {
                let longest_word = text.as_ref().map_or(0.0, |text| text.widths().0.ceil());
                (words, words.with_x(longest_word), Fit::Wrapping)
            }
            Control::Button(_) => rigid(Vec2::new(words.x + 3.0 * inset, tall.max(words.y + tall - line))),
            Control::Toggle(_) => rigid(beside(2.0 * knob)),
            Control::Checkbox(_) | Control::Radio(_) => rigid(beside(knob)),
            Control::Slider(_) if words.x > 0.0 => narrowing(words.x + 2.0 * tall, line + knob + 4.0),
            Control::Slider(_) => narrowing(2.0 * tall, knob + gap / 2.0),
            Control::TextInput(_) => narrowing(2.0 * tall, tall),
            Control::Progress(_) => narrowing(tall, gap),
            Control::Menu(menu) => {
                // Only the few with the most letters are shaped, since there may be very many.
                let mut longest: Vec<&String> = menu.items.iter().collect();
                longest.sort_by_cached_key(|item| std::cmp::Reverse(item.chars().count()));
                let widest = longest.iter().take(8).map(|item| shape(item, theme).size().x).fold(words.x, f32::max);
                rigid(Vec2::new(widest.ceil().min(20.0 * tall) + 2.0 * inset + knob + gap, tall))
            }
            Control::NumberField(_) => (Vec2::new(3.0, 1.0) * tall, Vec2::new(1.5, 1.0) * tall, Fit::Rigid),
            Control::TextArea(_) => (Vec2::new(7.5 * tall, tall + 3.0 * line), Vec2::new(2.0, 1.0) * tall, Fit::Rigid),
            Control::ColorPicker(_) => (Vec2::new(5.0, 4.5) * tall, Vec2::new(3.0, 3.0) * tall, Fit::Rigid),
            Control::ViewCube(_) => rigid(Vec2::splat(3.25 * tall)),
            Control::Tabs(tabs) => {
                let widest = tabs.items.iter().map(|title| shape(title, theme).size().x).fold(0.0, f32::max);
                let bar = |width: f32| Vec2::new(tabs.items.len() as f32 * width, tall);
                (bar(widest.ceil().min(10.0 * tall) + 2.0 * inset), bar(tall), Fit::Rigid)
            }
            Control::List(_) | Control::Table(_) | Control::Tree(_) => {
                let (total, heading) = control.rows().map_or((0, 0), |rows| (rows.total, rows.has_heading.into()));
                let height = |rows: usize| (rows + heading) as f32 * row + gap;
                (
                    Vec2::new(5.0 * tall, height(total.clamp(1, SHOWN_ROWS))),
                    Vec2::new(2.0 * tall, height(1)),
                    Fit::Rigid,
                )
            }
            Control::Image(image) => (image.texture.size().as_vec2(), Vec2::ZERO, Fit::Proportional),
            Control::Canvas(_) | Control::Viewport(_) => (Vec2::new(7.5, 5.0) * tall, Vec2::ZERO, Fit::Rigid),
            Control::Chart(_) => (Vec2::new(9.0, 5.0) * tall, Vec2::new(4.0, 2.5) * tall, Fit::Rigid),
            Control::Panel(_) | Control::ScrollView(_) | Control::Splitter(_) => rigid(Vec2::ZERO),
            Control::Gizmo(_) | Control::Ruler(_) | Control::SelectionBox(_) => rigid(Vec2::ZERO),
        };
        Self { text, natural, least, fit }
    }

    /// Breaks a label into lines, if it is wider than this.
    pub(super) fn wrap(&mut self, width: f32) -> Option<&Paragraph> {
        let text = self.text.as_mut()?;
        text.wrap(Some(width.max(1.0)).filter(|width| width + 0.01 < self.natural.x));
        Some(text)
    }

    pub(super) fn measure(&mut self, known: Size<Option<f32>>, room: Size<AvailableSpace>) -> Size<f32> {
        let Self { natural, least, fit, .. } = *self;
        let width = match room.width {
            AvailableSpace::Definite(room) if known.width.is_some() => room,
            AvailableSpace::Definite(room) => room.min(natural.x).max(least.x),
            AvailableSpace::MinContent => known.width.unwrap_or(least.x),
            AvailableSpace::MaxContent => known.width.unwrap_or(natural.x),
        };
        match (fit, known.width, known.height) {
            (Fit::Wrapping, ..) if width < natural.x => {
                Size { width, height: self.wrap(width).map_or(0.0, |text| text.size().y.ceil()) }
            }
            (Fit::Proportional, None, Some(height)) => Size { width: height * natural.x / natural.y, height },
            (Fit::Proportional, ..) => Size { width, height: width * natural.y / natural.x },
            _ => Size { width, height: if room.height == AvailableSpace::MinContent { least.y } else { natural.y } },
        }
    }
}
