//! The components that are drawn as primitives: shapes, sprites, text, wide lines and points, and the masks over them.

#![warn(missing_docs)]

mod mask;
mod shape;
mod sprite;
mod strands;
mod text;

pub use mask::Mask;
pub use shape::Shape2d;
pub use sprite::{Atlas, Flipbook, Sprite};
pub use strands::{LivePoints, PointCloud, Polyline};
#[cfg(feature = "text")]
pub use text::{BUILT_IN_FONTS, Face, installed_font};
pub use text::{Caret, Motion, Paragraph, Span, Text, TextAlign, TextLine};

use fourfold_core::{Color, Result};
use fourfold_scene2d::DrawList2d;

/// A component that comes down to primitives.
#[doc(hidden)]
pub trait Graphic {
    /// Refuses what cannot be drawn.
    fn check(&self) -> Result<()>;
    /// Its primitives. It must have passed the check.
    fn art(&self) -> DrawList2d;
    /// The colour that `Property::COLOR` animates, if it has one.
    fn color_mut(&mut self) -> Option<&mut Color>;
}
