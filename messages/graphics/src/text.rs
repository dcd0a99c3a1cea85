//! Text as a component.

mod caret;
#[cfg(feature = "text")]
mod color_glyphs;
#[cfg(feature = "text")]
mod cursor;
#[cfg(feature = "text")]
mod fonts;
#[cfg_attr(not(feature = "text"), path = "text/no_paragraph.rs")]
mod paragraph;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use fourfold_core::{Color, Error, Result, require, setters};
use fourfold_path::Path;
use fourfold_scene2d::{DrawList2d, Font, Primitive2d};
use fourfold_ui::{Direction, Theme};
use glam::{Affine2, Vec2};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::Graphic;
pub use caret::{Caret, Motion};
#[cfg(feature = "text")]
pub use fonts::{BUILT_IN_FONTS, Face, installed_font};
pub use paragraph::Paragraph;

const BYTE_LIMIT: usize = 1 << 20;
const SPAN_LIMIT: usize = 10_000;

/// One line of a paragraph.
#[derive(Clone, Debug)]
pub struct TextLine {
    /// Its bytes, counted through the text's content and then its spans.
    pub range: Range<usize>,
    /// The middle of its baseline.
    pub middle: Vec2,
}

/// Where lines are in the width of their text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TextAlign {
    /// At the side that they are read from.
    #[default]
    Start,
    /// In the middle.
    Center,
    /// At the other side.
    End,
    /// Spread across it, but for the last.
    Justify,
}

/// A piece of a [`Text`] with a style of its own. What it does not set is the text's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Span {
    /// Its characters.
    pub content: String,
    /// Its colour.
    pub color: Option<Color>,
    /// Its size.
    pub size: Option<f32>,
    /// Its weight.
    pub weight: Option<f32>,
    /// Whether it is italic.
    pub italic: Option<bool>,
    /// A font to try before the text's.
    pub font: Option<Font>,
    /// Whether it is underlined.
    pub underline: bool,
    /// Whether it is struck through.
    pub strikethrough: bool,
}

impl Span {
    /// In the text's own style.
    pub fn new(content: impl Into<String>) -> Self {
        Self { content: content.into(), ..Self::default() }
    }

    setters! {
        /// Sets its colour.
        color: Color => Some;
        /// Sets its size.
        size: f32 => Some;
        /// Sets its weight.
        weight: f32 => Some;
        /// Sets whether it is italic.
        italic: bool => Some;
        /// Sets a font to try before the text's.
        font: Font => Some;
        /// Sets whether it is underlined.
        underline: bool;
        /// Sets whether it is struck through.
        strikethrough: bool;
    }
}

/// The primitives of a text, with the text that they were made for. It is no part of the value.
#[derive(Default)]
struct Memo(Mutex<Option<Arc<(Text, DrawList2d)>>>);

impl Clone for Memo {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.0.lock().clone()))
    }
}

impl PartialEq for Memo {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Memo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// A component that draws up to a mebibyte of text in its node's XY plane, sharp at any size. Add a `Space` to put it
/// on the screen or turn it to the camera.
///
/// Each character comes from the first of these that has it: its fonts, its family, the built-in Inter, and the
/// fonts of the machine. One that none has is drawn as a box.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Text {
    /// Its characters.
    pub content: String,
    /// Up to 10,000 pieces that follow those.
    pub spans: Vec<Span>,
    /// The height of an em, in its node's units.
    pub size: f32,
    /// Its colour. The default is white.
    pub color: Color,
    /// From 1 to 1,000, where 400 is regular and 700 bold.
    pub weight: f32,
    /// Whether it is italic.
    pub italic: bool,
    /// Tried in turn.
    pub fonts: Vec<Font>,
    /// The name of a family that may be installed on the machine.
    pub family: Option<String>,
    /// Added after each letter, in ems.
    pub letter_spacing: f32,
    /// Added after each word, in ems.
    pub word_spacing: f32,
    /// From one line to the next, in ems, or `None` for what the fonts say.
    pub line_height: Option<f32>,
    /// The width that it wraps at, which is then the width of its box.
    pub wrap: Option<f32>,
    /// Where its lines are in its box.
    pub align: TextAlign,
    /// The direction of its paragraphs, or `None` for that of their first letter.
    pub direction: Option<Direction>,
    /// The point of its box that is at the node's origin, from (0, 0) at the top left to (1, 1). The default is the middle.
    pub anchor: Vec2,
    /// Whether its first baseline is at the origin's height, whatever the anchor says.
    pub on_baseline: bool,
    /// A path for its first baseline, with +Y up, and how far along that its anchor is. Letters beyond an end are left out.
    pub along: Option<(Path, f32)>,
    #[serde(skip)]
    memo: Memo,
}

impl Text {
    /// About how much memory its glyphs take once it is shaped, which its clones keep.
    #[doc(hidden)]
    pub fn shaped_bytes(&self) -> usize {
        (self.content.len() + self.spans.iter().map(|span| span.content.len()).sum::<usize>())
            * size_of::<Primitive2d>()
    }

    /// White text of a size, centred on its node.
    pub fn new(content: impl Into<String>, size: f32) -> Self {
        Self {
            content: content.into(),
            spans: Vec::new(),
            size,
            color: Color::WHITE,
            weight: 400.0,
            italic: false,
            fonts: Vec::new(),
            family: None,
            letter_spacing: 0.0,
            word_spacing: 0.0,
            line_height: None,
            wrap: None,
            align: TextAlign::Start,
            direction: None,
            anchor: Vec2::splat(0.5),
            on_baseline: false,
            along: None,
            memo: Memo::default(),
        }
    }

    /// As widgets show it.
    #[doc(hidden)]
    pub fn themed(content: &str, theme: &Theme) -> Self {
        Self { fonts: theme.fonts.clone(), ..Self::new(content, theme.text_size).line_height(20.0 / 14.0) }
    }

    setters! {
        /// Sets its colour.
        color: Color;
        /// Sets its weight.
        weight: f32;
        /// Sets whether it is italic.
        italic: bool;
        /// Names a family that may be installed on the machine.
        family: impl Into<String> => |name| Some(Into::into(name));
        /// Sets what is added after each letter, in ems.
        letter_spacing: f32;
        /// Sets what is added after each word, in ems.
        word_spacing: f32;
        /// Sets the distance from one line to the next, in ems.
        line_height: f32 => Some;
        /// Has it wrap at a width.
        wrap: f32 => Some;
        /// Sets where its lines are in its box.
        align: TextAlign;
        /// Sets the direction of its paragraphs.
        direction: Direction => Some;
        /// Sets whether its first baseline is at the origin's height.
        on_baseline: bool;
    }

    /// Adds a font to those that are tried.
    pub fn font(mut self, font: Font) -> Self {
        self.fonts.push(font);
        self
    }

    /// Adds a piece with a style of its own.
    pub fn span(mut self, span: Span) -> Self {
        self.spans.push(span);
        self
    }

    /// Sets the point of its box that is at the node's origin, from (0, 0) at the top left to (1, 1).
    pub fn anchor(self, x: f32, y: f32) -> Self {
        Self { anchor: Vec2::new(x, y), ..self }
    }

    /// Lays it on a path, with its anchor a distance along that.
    pub fn along(self, path: Path, distance: f32) -> Self {
        Self { along: Some((path, distance)), ..self }
    }

    /// The width and height of its box. They depend on the machine if one of the machine's fonts is used.
    pub fn measure(&self) -> Result<Vec2> {
        self.check().map(|()| Paragraph::new(self).size())
    }

    /// Where the top left corner of its box is, with +Y down.
    #[doc(hidden)]
    pub fn corner(&self, paragraph: &Paragraph) -> Vec2 {
        let corner = -self.anchor * paragraph.size();
        if self.on_baseline || self.along.is_some() { corner.with_y(-paragraph.baseline()) } else { corner }
    }

    fn draw(&self) -> DrawList2d {
        let (paragraph, mut primitives) = (Paragraph::new(self), Vec::new());
        let color = |piece: usize| piece.checked_sub(1).and_then(|span| self.spans[span].color).unwrap_or(self.color);
        let upwards = Affine2::from_scale(Vec2::new(1.0, -1.0)) * Affine2::from_translation(self.corner(&paragraph));
        paragraph.draw(color, |primitive, middle| {
            let placement = self.along.as_ref().map_or(Some(upwards), |(path, start)| {
                let middle = upwards.translation.x + middle;
                let at = path.point_at(start + middle).filter(|_| (0.0..=path.length()).contains(&(start + middle)))?;
                Some(Affine2::from_cols(at.tangent, at.normal(), at.position - at.tangent * middle) * upwards)
            });
            primitives.extend(placement.map(|placement| Primitive2d { upright: true, ..primitive.under(placement) }));
        });
        primitives.into_iter().collect()
    }
}

impl Graphic for Text {
    fn check(&self) -> Result<()> {
        let bytes = self.content.len() + self.spans.iter().map(|span| span.content.len()).sum::<usize>();
        require!(bytes <= BYTE_LIMIT, "{bytes} bytes of text is over the limit of {BYTE_LIMIT}");
        require!(self.spans.len() <= SPAN_LIMIT, "{} spans is over the limit of {SPAN_LIMIT}", self.spans.len());
        let own = (Some(self.size), Some(self.weight), Some(self.color));
        for (size, weight, color) in self.spans.iter().map(|span| (span.size, span.weight, span.color)).chain([own]) {
            let (size, weight) = (size.unwrap_or(1.0), weight.unwrap_or(400.0));
            require!((1e-6..=1e6).contains(&size), "the text's size {size} is not between a millionth and a million");
            require!((1.0..=1000.0).contains(&weight), "the text's weight {weight} is not between 1 and 1,000");
            require!(color.is_none_or(Color::is_valid), "the text's colour is negative or not finite");
        }
        for ems in [self.letter_spacing, self.word_spacing, self.line_height.unwrap_or(1.0)] {
            require!(ems.abs() <= 1000.0, "the text's spacing {ems} is not finite, or is over 1,000 ems");
        }
        let width = self.wrap.unwrap_or(1.0);
        require!(width > 0.0 && (width / self.size).is_finite(), "the text cannot wrap at a width of {width}");
        let distance = self.along.as_ref().map_or(0.0, |(_, distance)| *distance);
        require!((self.anchor + distance).is_finite(), "the text's anchor, or its place on its path, is not finite");
        if cfg!(feature = "text") { Ok(()) } else { Err(Error::missing_feature("text", "text")) }
    }

    fn art(&self) -> DrawList2d {
        let mut memo = self.memo.0.lock().take().filter(|memo| memo.0 == *self);
        let art = memo.get_or_insert_with(|| Arc::new((self.clone(), self.draw()))).1.clone();
        *self.memo.0.lock() = memo;
        art
    }

    fn color_mut(&mut self) -> Option<&mut Color> {
        Some(&mut self.color)
    }
}
