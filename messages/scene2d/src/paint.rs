//! What fills a shape: a colour, a gradient, an image or a shader graph.

use std::sync::Arc;

use fourfold_core::scene_names::{TextOr, refusal};
use fourfold_core::{Color, Rect, Result, require};
use fourfold_texture::{Texture, Wrap};
use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize};

use crate::ShaderPaint;

/// What fills or strokes a shape, in the coordinates of its path. It is shown as it is, with no lighting or tone
/// mapping. A [`Color`], a [`Gradient`], an [`ImagePaint`] and a [`ShaderPaint`] each turn into one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Paint {
    /// One colour.
    Solid(Color),
    /// Colours that run into each other.
    Gradient(Arc<Gradient>),
    /// An image.
    Image(Arc<ImagePaint>),
    /// What a graph works out.
    Shader(Arc<ShaderPaint>),
}

impl Paint {
    /// The same paint with its alpha multiplied.
    #[must_use]
    pub fn faded(mut self, opacity: f32) -> Self {
        match &mut self {
            Self::Solid(color) => color.a *= opacity,
            Self::Gradient(gradient) => {
                Arc::make_mut(gradient).stops.iter_mut().for_each(|(_, color)| color.a *= opacity)
            }
            Self::Image(image) => Arc::make_mut(image).tint.a *= opacity,
            Self::Shader(shader) => Arc::make_mut(shader).tint.a *= opacity,
        }
        self
    }

    /// What multiplies the rest of it.
    #[doc(hidden)]
    pub fn tint(&self) -> Color {
        match self {
            Self::Solid(color) => *color,
            Self::Gradient(_) => Color::WHITE,
            Self::Image(image) => image.tint,
            Self::Shader(shader) => shader.tint,
        }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        require!(self.tint().is_valid(), "the paint's {:?} is negative or not finite", self.tint());
        let transform = match self {
            Self::Solid(_) => return Ok(()),
            Self::Shader(shader) => return shader.check(),
            Self::Gradient(gradient) => gradient.check().map(|()| gradient.transform)?,
            Self::Image(image) => {
                require!(image.region.is_none_or(Rect::is_valid), "the image's region is inside out or not finite");
                image.transform
            }
        };
        require!(transform.inverse().is_finite(), "the paint's transform is flat or not finite");
        Ok(())
    }
}

impl From<Color> for Paint {
    fn from(color: Color) -> Self {
        Self::Solid(color)
    }
}

impl From<Gradient> for Paint {
    fn from(gradient: Gradient) -> Self {
        Self::Gradient(Arc::new(gradient))
    }
}

impl From<ImagePaint> for Paint {
    fn from(image: ImagePaint) -> Self {
        Self::Image(Arc::new(image))
    }
}

/// Where a gradient's 0 and 1 are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GradientForm {
    /// Along a line.
    Linear {
        /// Where it is 0.
        from: Vec2,
        /// Where it is 1.
        to: Vec2,
    },
    /// From the circle about `focus` out to the one about `center`.
    Radial {
        /// The middle of the circle where it is 1.
        center: Vec2,
        /// That circle's radius.
        radius: f32,
        /// The middle of the circle where it is 0.
        focus: Vec2,
        /// That circle's radius.
        focal_radius: f32,
    },
    /// Once round a point, from +X towards +Y, starting at an angle.
    Conic {
        /// The point.
        center: Vec2,
        /// The angle where it is 0.
        start: f32,
    },
}

/// Colours that run into each other. They mix in sRGB, as in SVG.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Gradient {
    /// Where its 0 and 1 are.
    pub form: GradientForm,
    /// From 1 to 1,024 colours, each with its place from 0 to 1, in order.
    pub stops: Vec<(f32, Color)>,
    /// What it shows beyond 0 and 1. By default its ends go on.
    pub spread: Wrap,
    /// From its own coordinates to the path's.
    pub transform: Affine2,
}

impl Gradient {
    fn new(form: GradientForm, stops: impl Into<Vec<(f32, Color)>>) -> Self {
        Self { form, stops: stops.into(), spread: Wrap::Clamp, transform: Affine2::IDENTITY }
    }

    /// Along the line between two points.
    pub fn linear(from: Vec2, to: Vec2, stops: impl Into<Vec<(f32, Color)>>) -> Self {
        Self::new(GradientForm::Linear { from, to }, stops)
    }

    /// From a point out to a radius.
    pub fn radial(center: Vec2, radius: f32, stops: impl Into<Vec<(f32, Color)>>) -> Self {
        Self::focal(center, 0.0, center, radius, stops)
    }

    /// From one circle out to another.
    pub fn focal(
        focus: Vec2,
        focal_radius: f32,
        center: Vec2,
        radius: f32,
        stops: impl Into<Vec<(f32, Color)>>,
    ) -> Self {
        Self::new(GradientForm::Radial { center, radius, focus, focal_radius }, stops)
    }

    /// Once round a point, from +X towards +Y, starting at an angle.
    pub fn conic(center: Vec2, start: f32, stops: impl Into<Vec<(f32, Color)>>) -> Self {
        Self::new(GradientForm::Conic { center, start }, stops)
    }

    /// Sets what it shows beyond 0 and 1.
    pub fn spread(self, spread: Wrap) -> Self {
        Self { spread, ..self }
    }

    /// Sets the transform from its own coordinates to the path's.
    pub fn transform(self, transform: Affine2) -> Self {
        Self { transform, ..self }
    }

    fn check(&self) -> Result<()> {
        let count = self.stops.len();
        require!((1..=1024).contains(&count), "a gradient has from 1 to 1,024 stops, and this has {count}");
        require!(
            self.stops.iter().all(|(place, color)| (0.0..=1.0).contains(place) && color.is_valid())
                && self.stops.is_sorted_by(|a, b| a.0 <= b.0),
            "a gradient's stops must be finite colours, at places from 0 to 1, in order"
        );
        let is_sound = match self.form {
            GradientForm::Linear { from, to } => (to - from).length_squared().is_normal(),
            GradientForm::Radial { center, radius, focus, focal_radius } => {
                (center - focus + radius + focal_radius).is_finite() && radius > 0.0 && focal_radius >= 0.0
            }
            GradientForm::Conic { center, start } => (center + start).is_finite(),
        };
        require!(is_sound, "the gradient {:?} has no extent, or is not finite", self.form);
        Ok(())
    }
}

/// An image as a paint. Beyond its edges it shows what its texture's [`Wrap`] says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct ImagePaint {
    /// The image.
    pub texture: Texture,
    /// From its pixels, which count from its top left corner, to the path's coordinates.
    pub transform: Affine2,
    /// What its colours are multiplied by.
    pub tint: Color,
    /// The only pixels that it reads, whose edges go on.
    pub region: Option<Rect>,
    /// A sprite's normal map, with which it is lit.
    #[doc(hidden)]
    #[serde(skip)]
    pub normals: Option<Texture>,
}

impl ImagePaint {
    /// An image that just fills a rectangle, upright where +Y is up.
    pub fn new(texture: Texture, area: Rect) -> Self {
        let scale = area.size() / texture.size().as_vec2() * Vec2::new(1.0, -1.0);
        let transform = Affine2::from_translation(area.min.with_y(area.max.y)) * Affine2::from_scale(scale);
        Self { texture, transform, tint: Color::WHITE, region: None, normals: None }
    }

    /// Sets the transform from its pixels to the path's coordinates.
    pub fn transform(self, transform: Affine2) -> Self {
        Self { transform, ..self }
    }

    /// Sets what its colours are multiplied by.
    pub fn tint(self, tint: Color) -> Self {
        Self { tint, ..self }
    }

    /// Has it read only these pixels.
    pub fn region(self, region: Rect) -> Self {
        Self { region: Some(region), ..self }
    }

    /// The alpha of the pixel at a point.
    #[doc(hidden)]
    pub fn alpha_at(&self, point: Vec2) -> f32 {
        let (size, wraps) = (self.texture.size(), self.texture.sampling().wrap);
        let mut pixel = self.transform.inverse().transform_point2(point);
        if let Some(region) = self.region {
            pixel = pixel.max(region.min).min(region.max - 0.5);
        }
        let [x, y] = [(pixel.x, size.width, wraps[0]), (pixel.y, size.height, wraps[1])].map(|(at, side, wrap)| {
            let (at, side) = (at.floor() as i64, i64::from(side));
            (match wrap {
                Wrap::Repeat => at.rem_euclid(side),
                Wrap::Mirror => at.rem_euclid(2 * side).min(2 * side - 1 - at.rem_euclid(2 * side)),
                _ => at.clamp(0, side - 1),
            }) as usize
        });
        let alpha = self.texture.rgba().get((y * size.width as usize + x) * 4 + 3);
        alpha.map_or(1.0, |&alpha| f32::from(alpha) / 255.0)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Paint")]
enum Plain {
    Solid(Color),
    Gradient(Arc<Gradient>),
    Image(Arc<ImagePaint>),
    Shader(Arc<ShaderPaint>),
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct LongPaint(#[serde(with = "Plain")] Paint);

fn written(paint: &Paint) -> TextOr<LongPaint> {
    let css = if let Paint::Solid(color) = paint { color.css() } else { None };
    css.map_or_else(|| TextOr::Or(LongPaint(paint.clone())), TextOr::Text)
}

fourfold_core::two_forms!(Paint, Plain, written, |written| match written {
    TextOr::Text(css) => css.parse().map(Paint::Solid).map_err(refusal),
    TextOr::Or(LongPaint(paint)) => Ok(paint),
});
