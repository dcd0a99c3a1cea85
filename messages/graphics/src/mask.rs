//! What cuts 2D content off.

use fourfold_core::{Color, Rect, Result};
use fourfold_path::{Path, Segment};
use fourfold_scene2d::{Form, Paint, Primitive2d, Stencil};
use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize};

use crate::{Graphic, Shape2d, Sprite, Text};

/// A component that shows the 2D content of its node, and of all below it, only where the mask is. Meshes are not cut.
///
/// The mask lies in the node's XY plane, and its edges are smooth. Masks nest to a depth of 16, counting widgets that
/// clip, and with up to seven images among them. What is under more is not drawn, and there is a warning.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Mask {
    parts: Vec<(Part, Affine2)>,
    by_luminance: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Part {
    Shape(Shape2d),
    Sprite(Sprite),
    Text(Box<Text>),
}

/// A shape that is a solid white rectangle, in the form that the renderer has a short cut for.
fn window(shape: &Shape2d) -> Option<Primitive2d> {
    let (&[Segment::Move(a), Segment::Line(b), Segment::Line(c), Segment::Line(d), Segment::Close], None) =
        (shape.path.segments(), &shape.stroke)
    else {
        return None;
    };
    let (rect, others) = (Rect { min: a.min(c), max: a.max(c) }, [a.with_x(c.x), a.with_y(c.y)]);
    let is_window = (others == [b, d] || others == [d, b]) && shape.fill == Some(Paint::Solid(Color::WHITE));
    is_window.then(|| Primitive2d::new(Form::Rounded { rect, radius: 0.0, band: 0.0, blur: 0.0 }, Color::WHITE))
}

impl Mask {
    /// Lets through what is in a rectangle.
    pub fn rect(rect: Rect) -> Result<Self> {
        let Vec2 { x, y } = rect.size();
        Ok(Self::path(Path::rectangle(x, y)?.transformed(Affine2::from_translation(rect.center()))?))
    }

    /// Lets through what a path fills.
    pub fn path(path: Path) -> Self {
        Self::shape(Shape2d::filled(path, Color::WHITE))
    }

    /// Lets through as much as a shape's alpha, which a gradient may fade.
    pub fn shape(shape: Shape2d) -> Self {
        Self::of(Part::Shape(shape))
    }

    /// Lets through as much as a sprite's alpha.
    pub fn sprite(sprite: Sprite) -> Self {
        Self::of(Part::Sprite(sprite))
    }

    /// Lets through what some text covers.
    pub fn text(text: Text) -> Self {
        Self::of(Part::Text(Box::new(text)))
    }

    fn of(part: Part) -> Self {
        Self { parts: vec![(part, Affine2::IDENTITY)], by_luminance: false }
    }

    /// Paints another's content over its own.
    pub fn and(mut self, other: Self) -> Self {
        self.parts.extend(other.parts);
        self
    }

    /// Moves its content.
    pub fn transformed(mut self, transform: Affine2) -> Self {
        self.parts.iter_mut().for_each(|(_, placement)| *placement = transform * *placement);
        self
    }

    /// Has its content's brightness count too, so that black lets nothing through.
    pub fn by_luminance(self) -> Self {
        Self { by_luminance: true, ..self }
    }

    #[doc(hidden)]
    pub fn is_by_luminance(&self) -> bool {
        self.by_luminance
    }

    /// Each of its parts, as whichever it is, and where.
    #[doc(hidden)]
    pub fn parts(&self) -> impl Iterator<Item = (Option<&Shape2d>, Option<&Sprite>, Option<&Text>, Affine2)> {
        self.parts.iter().map(|(part, placement)| match part {
            Part::Shape(shape) => (Some(shape), None, None, *placement),
            Part::Sprite(sprite) => (None, Some(sprite), None, *placement),
            Part::Text(text) => (None, None, Some(&**text), *placement),
        })
    }

    fn graphics(&self) -> impl Iterator<Item = (&dyn Graphic, Affine2)> {
        self.parts.iter().map(|(part, placement)| {
            let graphic: &dyn Graphic = match part {
                Part::Shape(shape) => shape,
                Part::Sprite(sprite) => sprite,
                Part::Text(text) => &**text,
            };
            (graphic, *placement)
        })
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        for (shape, sprite, ..) in self.parts() {
            let mut paints =
                shape.into_iter().flat_map(|it| it.fill.iter().chain(it.stroke.iter().map(|(_, paint)| paint)));
            let is_plain = !paints.any(|paint| matches!(paint, Paint::Shader(_)))
                && sprite.is_none_or(|it| it.normal_map.is_none());
            fourfold_core::require!(is_plain, "a mask cannot have a shader paint or a normal map");
        }

        self.graphics().try_for_each(|(graphic, placement)| {
            fourfold_core::require!(placement.inverse().is_finite(), "the mask's transform is flat or not finite");
            graphic.check()
        })
    }

    #[doc(hidden)]
    pub fn stencil(&self) -> Stencil {
        let primitives = self.graphics().flat_map(|(graphic, placement)| {
            graphic.art().primitives().iter().map(|primitive| primitive.clone().under(placement)).collect::<Vec<_>>()
        });
        let art = match self.parts.as_slice() {
            [(Part::Shape(shape), placement)] if let Some(window) = window(shape) => {
                [window.under(*placement)].into_iter().collect()
            }
            _ => primitives.collect(),
        };
        Stencil { art, by_luminance: self.by_luminance }
    }
}
