//! Shaped text, in a program that was built without it. Every text fails its check there, so no paragraph is ever made.

use fourfold_core::Color;
use fourfold_scene2d::Primitive2d;
use glam::Vec2;

use super::{Caret, Motion, Text, TextLine};

/// A shaped text.
#[derive(Clone)]
pub struct Paragraph(std::convert::Infallible);

macro_rules! unreachable_methods {
    ($($name:ident($($argument:ty),*) -> $result:ty;)*) => {$(
        pub fn $name(&self, $(_: $argument),*) -> $result {
            match self.0 {}
        }
    )*};
}

#[allow(missing_docs)]
impl Paragraph {
    pub fn new(_: &Text) -> Self {
        unreachable!("a text is checked before it is shaped")
    }

    pub fn wrap(&mut self, _: Option<f32>) {
        match self.0 {}
    }

    unreachable_methods! {
        size() -> Vec2;
        baseline() -> f32;
        lines() -> std::iter::Empty<TextLine>;
        draw(impl Fn(usize) -> Color, impl FnMut(Primitive2d, f32)) -> ();
        caret_box(Caret) -> fourfold_core::Rect;
        caret_at(Vec2) -> Caret;
        word_at(Vec2) -> std::ops::Range<usize>;
        moved(Caret, Motion) -> Caret;
    }
}
