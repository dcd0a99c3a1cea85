//! Making one path from another, curve by curve.

use fourfold_core::{Result, require};
use glam::Affine2;
use kurbo::simplify::{SimplifyOptions, simplify_bezpath};
use kurbo::{Line, ParamCurve, ParamCurveNearest, PathEl, PathSeg, Point};

use crate::Path;

impl Path {
    /// It moved, turned, scaled or sheared.
    pub fn transformed(&self, transform: Affine2) -> Result<Self> {
        let moved = self.segments().iter().map(|segment| segment.map(|point| transform.transform_point2(point)));
        Ok(Self::from_segments(moved)?.with_fill_rule(self.fill_rule()))
    }

    /// It with each contour running the other way.
    pub fn reversed(&self) -> Result<Self> {
        self.redrawn(self.curve().reverse_subpaths())
    }

    /// The same shape, with each line and curve cut into this many.
    pub fn subdivided(&self, parts: usize) -> Result<Self> {
        require!(parts > 0, "a segment cannot be cut into no parts");
        self.redrawn(self.curve().subpaths().flat_map(|contour| {
            let share = move |part: usize| part as f64 / parts as f64;
            let pieces = kurbo::segments(contour.iter().copied());
            let cut = pieces.flat_map(move |piece| {
                (0..parts).map(move |part| piece.subsegment(share(part)..share(part + 1)).as_path_el())
            });
            std::iter::once(contour[0])
                .chain(cut)
                .chain(contour.last().copied().filter(|last| *last == PathEl::ClosePath))
        }))
    }

    /// It with straight lines in place of its curves.
    pub fn flattened(&self, tolerance: f32) -> Result<Self> {
        self.flattened_to(self.tolerance(tolerance, 0.0)?)
    }

    pub(crate) fn flattened_to(&self, tolerance: f64) -> Result<Self> {
        // One curve at a time, so that the limit on segments stops it early.
        let mut here = Point::ZERO;
        self.redrawn(self.curve().iter().flat_map(|element| {
            let from = std::mem::replace(&mut here, element.end_point().unwrap_or_default());
            let mut lines = Vec::new();
            match element {
                PathEl::QuadTo(..) | PathEl::CurveTo(..) => {
                    kurbo::flatten([PathEl::MoveTo(from), element], tolerance, |line| lines.push(line))
                }
                straight => lines.extend([straight; 2]),
            }
            lines.into_iter().skip(1)
        }))
    }

    /// It with fewer segments: runs of lines lose the corners that make little difference, and smooth runs of curves
    /// are fitted with longer ones.
    pub fn simplified(&self, tolerance: f32) -> Result<Self> {
        let (tolerance, mut elements) = (self.tolerance(tolerance, 0.0)?, Vec::new());
        let is_line = |piece: &PathSeg| matches!(piece, PathSeg::Line(_));
        for contour in self.curve().subpaths() {
            let (open, close) =
                contour.split_at(contour.len() - usize::from(contour.last() == Some(&PathEl::ClosePath)));
            elements.push(contour[0]);
            for run in
                kurbo::segments(open.iter().copied()).collect::<Vec<_>>().chunk_by(|a, b| is_line(a) == is_line(b))
            {
                if is_line(&run[0]) {
                    elements.extend(thin(run, tolerance).map(PathEl::LineTo));
                } else {
                    let curves =
                        [PathEl::MoveTo(run[0].start())].into_iter().chain(run.iter().map(PathSeg::as_path_el));
                    let fitted = simplify_bezpath(curves.clone(), tolerance, &SimplifyOptions::default());
                    match fitted.elements().len() <= run.len() {
                        true => elements.extend(fitted.iter().skip(1)),
                        false => elements.extend(curves.skip(1)),
                    }
                }
            }
            elements.extend(close);
        }
        self.redrawn(elements)
    }
}

/// The ends of the lines that Douglas and Peucker's rule keeps.
fn thin(lines: &[PathSeg], tolerance: f64) -> impl Iterator<Item = Point> {
    let mut waiting = vec![lines];
    std::iter::from_fn(move || {
        loop {
            let run = waiting.pop()?;
            let chord = Line::new(run[0].start(), run[run.len() - 1].end());
            let gaps = run
                .iter()
                .enumerate()
                .skip(1)
                .map(|(index, line)| (index, chord.nearest(line.start(), 0.0).distance_sq));
            match gaps.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, gap)| *gap > tolerance * tolerance) {
                Some((corner, _)) => waiting.extend([&run[corner..], &run[..corner]]),
                None => return Some(chord.p1),
            }
        }
    })
}
