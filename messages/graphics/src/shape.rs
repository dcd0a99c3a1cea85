//! A path with its paints.

use fourfold_core::{Color, Result};
use fourfold_path::{Path, Stroke};
use fourfold_scene2d::{DrawList2d, Form, Paint, Primitive2d};
use serde::{Deserialize, Serialize};

use crate::Graphic;

/// A component that draws a path in its node's XY plane, from both sides.
///
/// Its edges are worked out from the curves for each pixel, so they are smooth at any zoom, and moving it costs what
/// moving any node does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Shape2d {
    /// Its geometry.
    pub path: Path,
    /// What fills it.
    pub fill: Option<Paint>,
    /// The line along it, which is drawn over the fill.
    pub stroke: Option<(Stroke, Paint)>,
}

impl Shape2d {
    /// A path that is filled.
    pub fn filled(path: Path, paint: impl Into<Paint>) -> Self {
        Self { path, fill: Some(paint.into()), stroke: None }
    }

    /// A line along a path. A number will do for a plain stroke of that width.
    pub fn stroked(path: Path, stroke: impl Into<Stroke>, paint: impl Into<Paint>) -> Self {
        Self { path, fill: None, stroke: None }.stroke(stroke, paint)
    }

    /// Sets the line along it.
    pub fn stroke(self, stroke: impl Into<Stroke>, paint: impl Into<Paint>) -> Self {
        Self { stroke: Some((stroke.into(), paint.into())), ..self }
    }
}

impl Graphic for Shape2d {
    fn check(&self) -> Result<()> {
        self.fill.iter().try_for_each(Paint::check)?;
        self.stroke.iter().try_for_each(|(stroke, paint)| self.path.stroke_form(stroke).and(paint.check()))
    }

    fn art(&self) -> DrawList2d {
        let fill = self.fill.as_ref().and_then(|paint| Some((Form::Region(self.path.region()?), paint)));
        let line = self.stroke.as_ref().and_then(|(stroke, paint)| Some((self.path.stroke_form(stroke).ok()??, paint)));
        fill.into_iter().chain(line).map(|(form, paint)| Primitive2d::new(form, paint.clone())).collect()
    }

    fn color_mut(&mut self) -> Option<&mut Color> {
        let paint = self.fill.as_mut().or(self.stroke.as_mut().map(|(_, paint)| paint))?;
        if let Paint::Solid(color) = paint { Some(color) } else { None }
    }
}
