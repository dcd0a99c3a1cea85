//! Operations on what a path fills. They work on polygons, so their results have no curves.

use fourfold_core::{Result, require};
use i_overlay::core::fill_rule::FillRule as Winding;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::single::SingleFloatOverlay;
use i_overlay::mesh::float::outline::offset::OutlineOffset;
use i_overlay::mesh::float::style::{LineJoin, OutlineStyle};
use kurbo::PathEl;
use serde::{Deserialize, Serialize};

use crate::path::REACH;
use crate::{FillRule, Join, Path};

/// How two paths' fills are put together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PathOperation {
    /// What is in either.
    Union,
    /// What is in both.
    Intersect,
    /// What is in the first and not the second.
    Subtract,
    /// What is in just one.
    Xor,
}

type Contour = Vec<[f64; 2]>;
/// Each an anticlockwise outline, then its clockwise holes.
type Regions = Vec<Vec<Contour>>;

fn drawn(regions: Regions) -> Result<Path> {
    Path::default().redrawn(regions.into_iter().flatten().flat_map(|contour| {
        let element = |(index, [x, y]): (usize, [f64; 2])| if index == 0 { PathEl::MoveTo } else { PathEl::LineTo }((x, y).into());
        contour.into_iter().enumerate().map(element).chain([PathEl::ClosePath])
    }))
}

impl Path {
    /// What it fills, as polygons that do not cross.
    fn regions(&self, tolerance: f64) -> Result<Regions> {
        let flat = self.flattened_to(tolerance)?;
        let corners =
            |contour: &[PathEl]| contour.iter().filter_map(PathEl::end_point).map(|point| [point.x, point.y]).collect();
        let contours: Vec<Contour> = flat.curve().subpaths().map(corners).collect();
        Ok(contours.simplify_shape(if self.fill_rule() == FillRule::EvenOdd {
            Winding::EvenOdd
        } else {
            Winding::NonZero
        }))
    }

    /// The area that it fills.
    pub fn area(&self, tolerance: f32) -> Result<f32> {
        Ok(kurbo::Shape::area(drawn(self.regions(self.tolerance(tolerance, 0.0)?)?)?.curve()) as f32)
    }

    /// Its fill put together with another's, each by its own rule, as straight lines. Outlines run anticlockwise and
    /// holes the other way, and none crosses another.
    pub fn combine(&self, operation: PathOperation, other: &Self, tolerance: f32) -> Result<Self> {
        let [first, second] = [self, other].map(|path| path.regions(path.tolerance(tolerance, 0.0)?));
        let rule = match operation {
            PathOperation::Union => OverlayRule::Union,
            PathOperation::Intersect => OverlayRule::Intersect,
            PathOperation::Subtract => OverlayRule::Difference,
            PathOperation::Xor => OverlayRule::Xor,
        };
        drawn(first?.overlay(&second?, rule, Winding::NonZero))
    }

    /// Its fill grown by a distance, or under zero shrunk, as straight lines. `join` shapes the corners that this
    /// opens. A round one is true to about a ten-thousandth of the distance at best, and a mitre is cut off where it
    /// would reach four times that far.
    pub fn offset(&self, distance: f32, join: Join, tolerance: f32) -> Result<Self> {
        require!(distance.abs() <= REACH, "the offset {distance} is not finite or is beyond {REACH:e}");
        // Half of the tolerance is for the curves, and half for the joins.
        let (tolerance, distance) = (self.tolerance(tolerance, distance.abs())? / 2.0, f64::from(distance));
        let join = match join {
            Join::Miter => LineJoin::Miter(2.0 * libm::asin(0.25)),
            Join::Round => LineJoin::Round(2.0 * libm::acos((1.0 - tolerance / distance.abs()).max(0.0))),
            Join::Bevel => LineJoin::Bevel,
        };
        drawn(self.regions(tolerance)?.outline(&OutlineStyle::new(distance).line_join(join)))
    }
}
