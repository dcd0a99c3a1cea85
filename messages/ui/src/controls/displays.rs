//! Controls that show something, or hold others.

use fourfold_core::{Color, NodeId, Result, require, setters};
use fourfold_texture::Texture;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::Align;

/// A control that is a card for other widgets. The pointer does not reach the scene through it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Panel {
    /// In place of the theme's surface. Its alpha fades the edge and the shadow too.
    pub color: Option<Color>,
}

impl Panel {
    /// In the theme's colours.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Sets its colour.
        color: Color => Some;
    }
}

/// A control that shows text, which wraps to fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Label {
    /// The text.
    pub text: String,
    /// Its size, as a multiple of the theme's.
    pub scale: f32,
    /// From 1 to 1,000, where 400 is regular and 700 bold.
    pub weight: f32,
    /// In place of the theme's.
    pub color: Option<Color>,
    /// Whether it has the theme's colour for text that matters less.
    pub muted: bool,
    /// Where its lines are in its width.
    pub align: Align,
}

impl Label {
    /// Plain text.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), scale: 1.0, weight: 400.0, color: None, muted: false, align: Align::Start }
    }

    /// Larger, heavier text.
    pub fn heading(text: impl Into<String>) -> Self {
        Self::new(text).scale(1.25).weight(620.0)
    }

    setters! {
        /// Sets its size, as a multiple of the theme's.
        scale: f32;
        /// Sets its weight.
        weight: f32;
        /// Sets its colour.
        color: Color => Some;
        /// Sets whether it has the colour for text that matters less.
        muted: bool;
        /// Sets where its lines are in its width.
        align: Align;
    }

    pub(super) fn check(&self) -> Result<()> {
        require!((0.01..=100.0).contains(&self.scale), "the label's scale {} is not between 0.01 and 100", self.scale);
        require!((1.0..=1000.0).contains(&self.weight), "the weight {} is not between 1 and 1,000", self.weight);
        require!(self.color.is_none_or(Color::is_valid), "the label's colour is negative or not finite");
        Ok(())
    }
}

/// A control that shows a texture, as large as fits without stretching. It wants a logical pixel for each of the
/// texture's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Image {
    /// The texture.
    pub texture: Texture,
}

impl Image {
    /// Of a texture.
    pub const fn new(texture: Texture) -> Self {
        Self { texture }
    }
}

/// A control that shows how much is done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Progress {
    /// From 0 to 1.
    pub value: f32,
}

impl Progress {
    /// With this much done, from 0 to 1.
    pub const fn new(value: f32) -> Self {
        Self { value }
    }
}

/// A control whose children may be larger than it, and scroll by the wheel, its bars, a finger or the keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScrollView {
    /// How far it is scrolled from the start and the top, in logical pixels. Beyond its content, it shows the end.
    pub offset: Vec2,
}

impl ScrollView {
    /// One that is at its start.
    pub fn new() -> Self {
        Self::default()
    }
}

/// A control that the application draws in, with shapes, sprites and text as its children or with a texture that it
/// paints. It cuts them off at its edges, and emits `Resized` when its size on the screen changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Canvas {
    /// What fills it, behind its children.
    pub texture: Option<Texture>,
}

impl Canvas {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Fills it with a texture.
        texture: Texture => Some;
    }
}

/// A control that shows what a camera sees, for a split screen, a minimap or a preview. The pointer steers that camera
/// and picks through it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Viewport {
    /// The node with the camera, whose layers say what is shown.
    pub camera: NodeId,
    /// In place of the environment's. It may be translucent.
    pub background: Option<Color>,
}

impl Viewport {
    /// Through a node's camera.
    pub const fn new(camera: NodeId) -> Self {
        Self { camera, background: None }
    }

    setters! {
        /// Sets its background.
        background: Color => Some;
    }
}
