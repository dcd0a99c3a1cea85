//! The colours of a paint at pixels of the picture.

use std::f32::consts::TAU;

use fourfold_render::{Canvas, Placed2d};
use fourfold_scene2d::{Gradient, GradientForm, Paint, ShaderPaint};
use fourfold_texture::Wrap;
use glam::{Affine2, Vec2, Vec4};

use crate::graph::Program;
use crate::images::Sampler;
use crate::light::{TABLES, multiplied};
use crate::projection::{Area, Projection, Unprojection};

pub(crate) enum Ink {
    /// Light.
    Solid(Vec4),
    Varying(Box<Varying>),
}

pub(crate) struct Varying {
    back: Unprojection,
    tint: Vec4,
    source: Source,
}

enum Source {
    Gradient(Ramp),
    Image(Sampler),
    Graph(Program),
}

struct Ramp {
    form: GradientForm,
    spread: Wrap,
    /// In straight sRGB numbers.
    stops: Vec<(f32, Vec4)>,
}

/// Of the circles that grow from one to another, how far along the last through a point is.
fn between_circles(point: Vec2, way: Vec2, [first, last]: [f32; 2]) -> Option<f32> {
    let growth = last - first;
    let (a, b) = (way.length_squared() - growth * growth, point.dot(way) + first * growth);
    let c = point.length_squared() - first * first;
    let root = Some(b * b - a * c).filter(|&spread| spread >= 0.0)?.sqrt().copysign(a);
    let roots = if a.abs() <= 1e-5 * growth * growth { [c / (2.0 * b); 2] } else { [(b + root) / a, (b - root) / a] };
    roots.into_iter().find(|along| first + along * growth >= 0.0)
}

impl Ramp {
    fn of(Gradient { form, spread, stops, .. }: &Gradient) -> Self {
        Self {
            form: *form,
            spread: *spread,
            stops: stops.iter().map(|(at, color)| (*at, color.to_srgb().into())).collect(),
        }
    }

    /// In straight sRGB numbers.
    #[inline]
    fn color(&self, at: Vec2) -> Option<Vec4> {
        let along = match self.form {
            GradientForm::Linear { from, to } => (at - from).dot(to - from) / (to - from).length_squared(),
            GradientForm::Radial { center, radius, focus, focal_radius } => {
                between_circles(at - focus, center - focus, [focal_radius, radius])?
            }
            GradientForm::Conic { center, start } => (((at - center).to_angle() - start) / TAU).rem_euclid(1.0),
            _ => return None,
        };
        let along = match self.spread {
            Wrap::Repeat => along - along.floor(),
            Wrap::Mirror => (along - 2.0 * (along / 2.0).round()).abs(),
            _ => along,
        };
        let next = self.stops.partition_point(|stop| stop.0 <= along);
        let [(start, low), (end, high)] =
            [next.saturating_sub(1), next.min(self.stops.len() - 1)].map(|it| self.stops[it]);
        Some(if end > start { low.lerp(high, (along - start) / (end - start)) } else { low })
    }
}

impl Ink {
    /// An image needs its `sampler`.
    pub(crate) fn of(
        placed: &Placed2d<'_>,
        sampler: Option<Sampler>,
        projection: &Projection,
        area: &Area,
        canvas: Canvas<'_>,
    ) -> Option<Self> {
        let tint = multiplied(placed.color.into());
        let (source, to_form) = match &placed.primitive.paint {
            Paint::Gradient(gradient) => (Source::Gradient(Ramp::of(gradient)), gradient.transform),
            Paint::Image(image) => (Source::Image(sampler?), image.transform),
            Paint::Shader(paint) => {
                let (uv_from_form, screen) =
                    (ShaderPaint::uv_from_form(placed.primitive.form.bounds()), canvas.extent.size.as_vec2());
                (
                    Source::Graph(Program {
                        paint: paint.clone(),
                        sampler,
                        uv_from_form,
                        time: canvas.time as f32,
                        screen,
                    }),
                    Affine2::IDENTITY,
                )
            }
            _ => return Some(Self::Solid(tint)),
        };
        Some(Self::Varying(Box::new(Varying { back: projection.inverse(to_form, area)?, tint, source })))
    }
}

impl Varying {
    /// Gives each pixel of a row its colour, as light or else as sRGB numbers.
    pub(crate) fn row(&self, [x, y]: [u32; 2], as_light: bool, colors: &mut [Vec4]) {
        let (tables, pixels) = (&*TABLES, colors.iter_mut().zip((x..).map(|x| self.back.pixel(x, y))));
        match &self.source {
            // A gradient's tint is only an opacity.
            Source::Gradient(ramp) => pixels.for_each(|(color, pixel)| {
                let srgb = ramp.color(pixel.at).unwrap_or_default();
                *color = multiplied(if as_light { tables.decode(srgb) } else { srgb }) * self.tint.w;
            }),
            Source::Graph(program) => {
                let mut values = Vec::new();
                for ((color, pixel), x) in pixels.zip(x..) {
                    let light = multiplied(program.color(pixel.at, Vec2::new(x as f32, y as f32) + 0.5, &mut values))
                        * self.tint;
                    *color = if as_light { light } else { tables.blendable(light) };
                }
            }
            Source::Image(sampler) => pixels.for_each(|(color, pixel)| {
                let light = sampler.color(pixel, tables) * self.tint;
                *color = if as_light { light } else { tables.blendable(light) };
            }),
        }
    }
}
