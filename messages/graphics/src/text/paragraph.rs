//! Text that has been shaped and broken into lines. Places are from its top left corner, with +Y down.

use fourfold_core::{Color, Rect};
use fourfold_scene2d::{Form, Primitive2d};
use fourfold_ui::Direction;
use glam::{Affine2, Vec2};
use parley::{
    Alignment, BaseDirection, FontFamily, FontStyle, FontWeight, GlyphRun, Layout, LineHeight, OverflowWrap,
    PositionedLayoutItem, StyleProperty,
};
use skrifa::instance::NormalizedCoord;

use super::fonts::{Glyph, with_shaper};
use super::{Text, TextAlign, TextLine};

/// Text is shaped at this size and then scaled, so that a very small or large one breaks into the same lines.
const SHAPED_SIZE: f32 = 32.0;

/// A shaped text.
#[derive(Clone)]
pub struct Paragraph {
    pub(super) layout: Layout<usize>,
    /// The text's units in one of the layout's.
    pub(super) unit: f32,
    width: Option<f32>,
}

fn slant(italic: bool) -> StyleProperty<'static, usize> {
    StyleProperty::FontStyle(if italic { FontStyle::Italic } else { FontStyle::Normal })
}

impl Paragraph {
    /// Shapes a text that has passed its check.
    pub fn new(text: &Text) -> Self {
        let spans = text.spans.iter().map(|span| span.content.as_str());
        let (whole, unit) =
            ([text.content.as_str()].into_iter().chain(spans).collect::<String>(), text.size / SHAPED_SIZE);
        let mut layout = with_shaper(|shaper| {
            let mut stack = |first| {
                let names = shaper.stack(Option::into_iter(first).chain(&text.fonts), text.family.as_deref());
                StyleProperty::FontFamily(FontFamily::List(names.into()))
            };
            let own = [
                stack(None),
                slant(text.italic),
                StyleProperty::FontSize(SHAPED_SIZE),
                StyleProperty::FontWeight(FontWeight::new(text.weight)),
                StyleProperty::LetterSpacing(text.letter_spacing * SHAPED_SIZE),
                StyleProperty::WordSpacing(text.word_spacing * SHAPED_SIZE),
                StyleProperty::LineHeight(
                    text.line_height.map_or(LineHeight::MetricsRelative(1.0), LineHeight::FontSizeRelative),
                ),
                StyleProperty::OverflowWrap(OverflowWrap::BreakWord),
            ];
            let (mut styles, mut end) = (Vec::new(), text.content.len());
            for (piece, span) in (1..).zip(&text.spans) {
                let range = end..end + span.content.len();
                end = range.end;
                let given = [
                    span.font.as_ref().map(|font| stack(Some(font))),
                    span.italic.map(slant),
                    span.size.map(|size| StyleProperty::FontSize(size / unit)),
                    span.weight.map(|weight| StyleProperty::FontWeight(FontWeight::new(weight))),
                    Some(StyleProperty::Brush(piece)),
                    Some(StyleProperty::Underline(span.underline)),
                    Some(StyleProperty::Strikethrough(span.strikethrough)),
                ];
                styles.extend(given.into_iter().flatten().map(|style| (style, range.clone())));
            }
            let mut builder = shaper.layouts.ranged_builder(&mut shaper.fonts, &whole, 1.0, false);
            own.into_iter().for_each(|style| builder.push_default(style));
            styles
                .into_iter()
                .filter(|(_, range)| !range.is_empty())
                .for_each(|(style, range)| builder.push(style, range));
            builder.set_base_direction(match text.direction {
                None => BaseDirection::Auto,
                Some(Direction::RightToLeft) => BaseDirection::Rtl,
                Some(_) => BaseDirection::Ltr,
            });
            builder.build(&whole)
        });
        let alignment = match text.align {
            TextAlign::Start => Alignment::Start,
            TextAlign::Center => Alignment::Center,
            TextAlign::End => Alignment::End,
            TextAlign::Justify => Alignment::Justify,
        };
        layout.set_alignment(alignment, Default::default());
        let mut paragraph = Self { layout, unit, width: None };
        paragraph.wrap(text.wrap);
        paragraph
    }

    /// Breaks it into lines of a width, or with `None` only where it says to.
    pub fn wrap(&mut self, width: Option<f32>) {
        self.width = width;
        let width = width.map_or_else(
            || {
                self.layout.break_all_lines(None);
                self.layout.full_width()
            },
            |width| width / self.unit,
        );
        // A width that was measured must still fit after rounding.
        self.layout.break_all_lines(Some(width * 1.00001 + 0.01));
    }

    /// Has its lines keep to one side, whichever way they read, from when it is next wrapped.
    pub fn keep_to(&mut self, right: bool) {
        self.layout.set_alignment(if right { Alignment::Right } else { Alignment::Left }, Default::default());
    }

    /// The size of its box.
    pub fn size(&self) -> Vec2 {
        Vec2::new(self.width.unwrap_or(self.layout.full_width() * self.unit), self.layout.height() * self.unit)
    }

    /// The width of its longest word, and of its longest line if it did not wrap.
    pub fn widths(&self) -> (f32, f32) {
        let widths = self.layout.calculate_content_widths();
        (widths.min * self.unit, widths.max * self.unit)
    }

    /// How far down its first baseline is.
    pub fn baseline(&self) -> f32 {
        self.layout.first_baseline().unwrap_or(0.0) * self.unit
    }

    /// Its lines.
    pub fn lines(&self) -> impl Iterator<Item = TextLine> {
        self.layout.lines().map(|line| {
            let metrics = line.metrics();
            let middle = Vec2::new(metrics.offset + metrics.advance / 2.0, metrics.baseline);
            TextLine { range: line.text_range(), middle: middle * self.unit }
        })
    }

    /// Gives each primitive, with the x of the middle of the letter that it belongs to. `color` gives that of the content
    /// for 0, and then those of the spans.
    pub fn draw(&self, color: impl Fn(usize) -> Color, mut put: impl FnMut(Primitive2d, f32)) {
        let to_units = Affine2::from_scale(Vec2::splat(self.unit));
        for item in self.layout.lines().flat_map(|line| line.items()) {
            if let PositionedLayoutItem::GlyphRun(run) = item {
                draw_run(&run, color(run.style().brush), |primitive, middle| {
                    put(primitive.under(to_units), middle * self.unit)
                });
            }
        }
    }
}

fn draw_run(glyphs: &GlyphRun<'_, usize>, color: Color, mut put: impl FnMut(Primitive2d, f32)) {
    let run = glyphs.run();
    let (size, synthesis, metrics) = (run.font_size(), run.synthesis(), run.font_metrics());
    let lean = libm::tanf(synthesis.skew().unwrap_or(0.0).to_radians());
    // A font that has no bold is drawn twice, a little apart.
    let strikes: &[f32] = if synthesis.embolden() { &[-0.015, 0.015] } else { &[0.0] };
    let axes = run.normalized_coords().iter().map(|axis| NormalizedCoord::from_bits(axis.to_bits())).collect();
    with_shaper(|shaper| {
        let mut outline_of = shaper.glyphs(run.font(), axes);
        for glyph in glyphs.positioned_glyphs() {
            let outline = match outline_of(glyph.id) {
                Some(Glyph::Plain(outline)) => outline,
                Some(Glyph::Colored(layers)) => {
                    let placement = Affine2::from_cols(Vec2::X * size, Vec2::NEG_Y * size, Vec2::new(glyph.x, glyph.y));
                    layers
                        .iter()
                        .for_each(|layer| put(layer.colored(color).under(placement), glyph.x + glyph.advance / 2.0));
                    continue;
                }
                None => continue,
            };
            for strike in strikes {
                let origin = Vec2::new(glyph.x + strike * size, glyph.y);
                let placement = Affine2::from_cols(Vec2::X * size, Vec2::new(lean, -1.0) * size, origin);
                put(
                    Primitive2d::new(Form::Glyph(outline.clone()), color).under(placement),
                    glyph.x + glyph.advance / 2.0,
                );
            }
        }
    });
    let lines = [
        (&glyphs.style().underline, metrics.underline_offset, metrics.underline_size),
        (&glyphs.style().strikethrough, metrics.strikethrough_offset, metrics.strikethrough_size),
    ];
    for (_, rise, thickness) in lines.into_iter().filter(|(line, ..)| line.is_some()) {
        let rect = Rect::new(glyphs.offset(), glyphs.baseline() - rise, glyphs.advance(), thickness);
        put(Primitive2d::new(Form::Rounded { rect, radius: 0.0, band: 0.0, blur: 0.0 }, color), rect.center().x);
    }
}
