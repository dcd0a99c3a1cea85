//! A path as the renderer draws it. It is worked out once, and kept with the path.

use std::sync::{Mutex, OnceLock, PoisonError};

use fourfold_core::Result;
use fourfold_scene2d::{Form, Outline, Region};
use glam::Vec2;
use kurbo::{ParamCurve, PathEl, PathSeg, Shape};

use crate::path::narrow;
use crate::{FillRule, Path, Stroke, StrokeAlign};

/// How far a quadratic may be from the cubic that it stands for, as a share of that cubic's size.
const FIDELITY: f64 = 1e-4;
/// The same goes for the edge of a stroke and the size of its path, between these shares of its width.
const STROKE_FIDELITY: [f32; 2] = [1e-3, 2e-2];
const FINEST: f32 = 1e-30;
const STROKES_KEPT: usize = 4;

#[derive(Default)]
pub(crate) struct Outlines {
    fill: OnceLock<Option<Outline>>,
    /// The latest last.
    strokes: Mutex<Vec<(Stroke, Option<Outline>)>>,
}

fn quadratics(contour: &[PathEl], tolerance: f32, curves: &mut Vec<[Vec2; 3]>) {
    for segment in kurbo::segments(contour.iter().copied().chain([PathEl::ClosePath])) {
        match segment {
            PathSeg::Line(line) => curves.push([line.p0, line.eval(0.5), line.p1].map(narrow)),
            PathSeg::Quad(quad) => curves.push([quad.p0, quad.p1, quad.p2].map(narrow)),
            PathSeg::Cubic(cubic) => {
                let accuracy = (cubic.bounding_box().size().max_side() * FIDELITY).max(tolerance.into());
                let first = curves.len();
                curves.extend(cubic.to_quads(accuracy).map(|(.., quad)| [quad.p0, quad.p1, quad.p2].map(narrow)));
                // Rounding must leave no gap, or a ray would slip through it.
                let mut start = narrow(cubic.p0);
                curves[first..].iter_mut().for_each(|curve| curve[0] = std::mem::replace(&mut start, curve[2]));
                curves.last_mut().into_iter().for_each(|curve| curve[2] = narrow(cubic.p3));
            }
        }
    }
}

impl Path {
    /// No finer than a tolerance.
    fn outline(&self, tolerance: f32) -> Option<Outline> {
        let mut curves = Vec::new();
        self.curve().subpaths().for_each(|contour| quadratics(contour, tolerance, &mut curves));
        Outline::new(curves)
    }

    /// What it fills, unless that is nothing.
    #[doc(hidden)]
    pub fn region(&self) -> Option<Region> {
        let outline = self.content.outlines.fill.get_or_init(|| self.outline(FINEST));
        Some(Region { outline: outline.clone()?, even_odd: self.fill_rule() == FillRule::EvenOdd })
    }

    /// What a stroke along it covers, unless that is nothing.
    #[doc(hidden)]
    pub fn stroke_form(&self, stroke: &Stroke) -> Result<Option<Form>> {
        let mut kept = self.content.outlines.strokes.lock().unwrap_or_else(PoisonError::into_inner);
        let outline = match kept.iter().find(|(known, _)| known == stroke) {
            Some((_, outline)) => outline.clone(),
            None => {
                let [least, most] = STROKE_FIDELITY.map(|share| share * stroke.width);
                let wanted = (self.curve().control_box().size().max_side() * FIDELITY) as f32;
                let tolerance = wanted.min(most).max(least).max(FINEST);
                let outline = self.stroked_both_sides(stroke, tolerance)?.outline(tolerance);
                if kept.len() == STROKES_KEPT {
                    _ = kept.remove(0);
                }
                kept.push((stroke.clone(), outline.clone()));
                outline
            }
        };
        let Some(region) = outline.map(|outline| Region { outline, even_odd: false }) else { return Ok(None) };
        Ok(match (stroke.align, self.region()) {
            (StrokeAlign::Center, _) | (StrokeAlign::Outside, None) => Some(Form::Region(region)),
            (side, by) => by.map(|by| Form::Trimmed { region, by, inside: side == StrokeAlign::Inside }),
        })
    }
}
