//! What shapes, sprites, text and widgets all come down to: primitives, each a form filled with a paint.

mod hull;
mod outline;
mod shortcuts;
mod strand;

use std::hash::Hash;
use std::sync::Arc;

use fourfold_core::Rect;
use glam::{Affine2, Vec2, Vec3, Vec4};

use crate::Paint;
pub use outline::{Outline, Region};
pub use strand::PointList;

/// Four numbers of the data that primitives refer to, as the GPU reads them.
pub type Word = [u32; 4];

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// Its edges are not smoothed, so that neighbours leave no seam.
    Tile(Rect),
    /// With a `band`, only that much inside its edge. With a `blur`, its edge fades over that distance each way.
    Rounded {
        rect: Rect,
        radius: f32,
        band: f32,
        blur: f32,
    },
    Region(Region),
    /// What is in the first region, and inside the second or outside it.
    Trimmed {
        region: Region,
        by: Region,
        inside: bool,
    },
    /// Its edges get the contrast that text needs.
    Glyph(Outline),
    /// Lines or dots in three dimensions, of a width in logical pixels.
    PointList {
        strand: PointList,
        width: f32,
        joined: bool,
    },
}

impl Form {
    pub fn bounds(&self) -> Rect {
        match self {
            Self::Tile(rect) => *rect,
            Self::Rounded { rect, blur, .. } => rect.grown(*blur),
            Self::Region(region) | Self::Trimmed { region, .. } => region.outline.bounds(),
            Self::Glyph(outline) => outline.bounds(),
            Self::PointList { strand, .. } => {
                Rect { min: strand.bounds().0.truncate(), max: strand.bounds().1.truncate() }
            }
        }
    }

    /// A glyph counts as its box, since nobody aims between the strokes of a letter.
    fn contains(&self, point: Vec2) -> bool {
        self.bounds().contains(point)
            && match self {
                Self::Region(region) => region.contains(point),
                Self::Trimmed { region, by, inside } => region.contains(point) && by.contains(point) == *inside,
                Self::Tile(_) | Self::Rounded { .. } | Self::Glyph(_) => true,
                Self::PointList { .. } => false,
            }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Primitive2d {
    pub form: Form,
    /// In the form's coordinates.
    pub paint: Paint,
    /// From those to the node's.
    pub transform: Affine2,
    /// Whether it is drawn for +Y up, and must be turned over where +Y is down.
    pub upright: bool,
}

impl Primitive2d {
    pub fn new(form: Form, paint: impl Into<Paint>) -> Self {
        Self { form, paint: paint.into(), transform: Affine2::IDENTITY, upright: false }
    }

    #[must_use]
    pub fn under(self, transform: Affine2) -> Self {
        Self { transform: transform * self.transform, ..self }
    }

    /// From the form's coordinates to those of a node.
    pub fn placement(&self, y_down: bool) -> Affine2 {
        if self.upright && y_down { Affine2::from_scale(Vec2::new(1.0, -1.0)) * self.transform } else { self.transform }
    }

    /// The alpha of its image at a point of its node, or 1 for another paint, if it covers the point.
    pub fn alpha_at(&self, point: Vec2, y_down: bool) -> Option<f32> {
        let point = self.placement(y_down).inverse().transform_point2(point);
        let alpha = || if let Paint::Image(image) = &self.paint { image.alpha_at(point) } else { 1.0 };
        self.form.contains(point).then(alpha)
    }
}

/// Primitives, from the bottom to the top. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct DrawList2d(Arc<[Primitive2d]>);

impl DrawList2d {
    /// The primitives of both, if either is there.
    pub fn joined(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        match (first, second) {
            (Some(first), Some(second)) => {
                Some(first.primitives().iter().chain(second.primitives()).cloned().collect())
            }
            (first, second) => first.or(second),
        }
    }

    pub fn primitives(&self) -> &[Primitive2d] {
        &self.0
    }

    /// The least and greatest corners of a box that holds it.
    pub fn bounds(&self, y_down: bool) -> Option<(Vec3, Vec3)> {
        let each = self.0.iter().map(|primitive| match &primitive.form {
            Form::PointList { strand, .. } => strand.bounds(),
            form => {
                let Rect { min, max } = form.bounds().transformed(primitive.placement(y_down));
                (min.extend(0.0), max.extend(0.0))
            }
        });
        each.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// Numbers that equal lists have in common, and that tell most others apart.
    pub fn rough_key(&self) -> impl Hash + use<> {
        let corner = |at: Vec2| at.to_array().map(f32::to_bits);
        let first = self.0.first().map(|Primitive2d { form, paint, .. }| {
            let region = if let Paint::Image(image) = paint { image.region.map(|it| corner(it.min)) } else { None };
            (corner(form.bounds().max), Vec4::from(paint.tint()).to_array().map(f32::to_bits), region)
        });
        (self.0.len(), first)
    }

    /// Whether its picture changes with time alone.
    pub fn is_animated(&self) -> bool {
        self.0.iter().any(|it| matches!(&it.paint, Paint::Shader(shader) if shader.parts().0.reads_time()))
    }

    /// Whether it is the other with some colours changed.
    pub fn recolors(&self, other: &Self) -> bool {
        let pairs = || self.0.iter().zip(&*other.0);
        self.0.len() == other.0.len()
            && pairs().any(|(a, b)| a.paint.tint() != b.paint.tint())
            && pairs().all(|(a, b)| a.form == b.form)
    }
}

impl PartialEq for DrawList2d {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl FromIterator<Primitive2d> for DrawList2d {
    fn from_iter<I: IntoIterator<Item = Primitive2d>>(primitives: I) -> Self {
        Self(primitives.into_iter().collect())
    }
}

/// What a mask lets through: the alpha of some art, or its brightness times its alpha.
#[derive(Clone, Debug, PartialEq)]
pub struct Stencil {
    pub art: DrawList2d,
    pub by_luminance: bool,
}
