//! How widgets look.

use fourfold_core::{Color, Result, require, setters};
use fourfold_scene2d::Font;
use serde::{Deserialize, Serialize};

/// The colours and sizes of all of a world's widgets. Start from one of the three, and change its fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Theme {
    /// Panels, menus and tooltips.
    pub surface: Color,
    /// Buttons, and the tracks of sliders and toggles.
    pub raised: Color,
    /// Text inputs and lists.
    pub sunken: Color,
    /// Edges.
    pub border: Color,
    /// What is on, chosen or filled.
    pub accent: Color,
    /// Text and symbols on the accent.
    pub on_accent: Color,
    /// Text.
    pub text: Color,
    /// Text that matters less.
    pub muted: Color,
    /// The ring round what has the keyboard.
    pub focus: Color,
    /// Under panels and menus.
    pub shadow: Color,
    /// Of corners, in logical pixels.
    pub radius: f32,
    /// Of edges, in logical pixels.
    pub border_width: f32,
    /// In logical pixels, from 4 to 200. The sizes of controls and the room between them follow it.
    pub text_size: f32,
    /// What every length of the widgets on the screen is multiplied by, from 0.25 to 8.
    pub scale: f32,
    /// Tried in turn for each character, before the built-in font.
    pub fonts: Vec<Font>,
    /// Whether its colours stay when the user has asked the platform for more contrast. By default they give way to those of
    /// [`high_contrast`](Self::high_contrast).
    #[serde(default)]
    pub keeps_colors: bool,
}

impl Default for Theme {
    fn default() -> Self {
        Self::dark()
    }
}

impl Theme {
    /// Slate and blue. This is the default.
    pub fn dark() -> Self {
        Self {
            surface: Color::hex(0x181c25).alpha(0.985),
            raised: Color::hex(0x2c3342),
            sunken: Color::hex(0x10131a),
            border: Color::hex(0x3a4356),
            accent: Color::hex(0x356be8),
            on_accent: Color::WHITE,
            text: Color::hex(0xe8ecf4),
            muted: Color::hex(0x98a3b8),
            focus: Color::hex(0x8fb4ff),
            shadow: Color::BLACK.alpha(0.55),
            radius: 6.0,
            border_width: 1.0,
            text_size: 14.0,
            scale: 1.0,
            fonts: Vec::new(),
            keeps_colors: false,
        }
    }

    /// White and blue.
    pub fn light() -> Self {
        Self {
            surface: Color::hex(0xfafbfd),
            raised: Color::hex(0xe7ebf2),
            sunken: Color::WHITE,
            border: Color::hex(0xc3cad8),
            accent: Color::hex(0x2a62e0),
            text: Color::hex(0x1a2030),
            muted: Color::hex(0x5b667c),
            focus: Color::hex(0x1747b5),
            shadow: Color::BLACK.alpha(0.3),
            ..Self::dark()
        }
    }

    /// White and yellow on black, with thick edges.
    pub fn high_contrast() -> Self {
        Self {
            surface: Color::BLACK,
            raised: Color::BLACK,
            sunken: Color::BLACK,
            border: Color::WHITE,
            accent: Color::hex(0xffe600),
            on_accent: Color::BLACK,
            text: Color::WHITE,
            muted: Color::hex(0xe0e0e0),
            focus: Color::hex(0x00f0ff),
            shadow: Color::TRANSPARENT,
            border_width: 2.0,
            ..Self::dark()
        }
    }

    /// It with the colours and the borders of [`high_contrast`](Self::high_contrast).
    #[doc(hidden)]
    pub fn with_high_contrast(&self) -> Self {
        let Self { radius, text_size, scale, ref fonts, .. } = *self;
        Self { radius, text_size, scale, fonts: fonts.clone(), ..Self::high_contrast() }
    }

    setters! {
        /// Sets the colour of what is on, chosen or filled.
        accent: Color;
        /// Sets the size of text, and with it the sizes of controls.
        text_size: f32;
        /// Sets what every length on the screen is multiplied by.
        scale: f32;
    }

    /// Adds a font to those that are tried.
    pub fn font(mut self, font: Font) -> Self {
        self.fonts.push(font);
        self
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let Self { surface, raised, sunken, border, accent, on_accent, text, muted, focus, shadow, .. } = *self;
        for color in [surface, raised, sunken, border, accent, on_accent, text, muted, focus, shadow] {
            require!(color.is_valid(), "the theme's {color:?} is negative or not finite");
        }
        for (name, value, range) in [
            ("radius", self.radius, 0.0..=1000.0),
            ("border width", self.border_width, 0.0..=100.0),
            ("text size", self.text_size, 4.0..=200.0),
            ("scale", self.scale, 0.25..=8.0),
        ] {
            require!(range.contains(&value), "the theme's {name} {value} is not in {range:?}");
        }
        Ok(())
    }
}
