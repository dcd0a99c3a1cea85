//! Regions as polygons that do not overlap. Coverage by area would count a pixel twice where two parts of a region meet in it, or
//! not at all if they wind opposite ways.

use std::sync::{Arc, OnceLock};

use fourfold_scene2d::Region;
use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::outlines::{TOLERANCE, chord_ends};
use crate::projection::Projection;

/// A region that is more pixels across than this would need too many chords, most of them out of view.
const WIDEST: f64 = 1e5;
/// Those that so many pictures in a row have not shown are dropped.
const KEPT_PICTURES: u64 = 8;

pub(crate) type Contours = Vec<Vec<DVec2>>;
/// An outline's id, whether it is filled by the even-odd rule, and the power of two of its zoom.
type Key = (u64, bool, i32);
type Shared = Arc<OnceLock<Contours>>;

#[derive(Default)]
pub(crate) struct Polygons {
    /// Each has the number of the last picture that showed it.
    known: Mutex<FxHashMap<Key, (Shared, u64)>>,
    pictures: u64,
}

fn untangled(Region { outline, even_odd, .. }: &Region, tolerance: f64) -> Contours {
    let flat = outline.curves().chunk_by(|a, b| a[2] == b[0]).map(|curves| {
        let ends = curves.iter().map(|curve| curve.map(|point| point.as_dvec2())).flat_map(|curve @ [a, b, c]| {
            chord_ends(curve, ((a - 2.0 * b + c).length() / (4.0 * tolerance)).sqrt().ceil())
        });
        [curves[0][0].as_dvec2()].into_iter().chain(ends).map(|point| point.to_array()).collect()
    });
    let shapes =
        flat.collect::<Vec<Vec<_>>>().simplify_shape(if *even_odd { FillRule::EvenOdd } else { FillRule::NonZero });
    shapes.into_iter().flatten().map(|contour| contour.into_iter().map(DVec2::from).collect()).collect()
}

impl Polygons {
    pub(crate) fn sweep(&mut self) {
        self.pictures += 1;
        self.known.get_mut().retain(|_, (_, shown)| self.pictures - *shown <= KEPT_PICTURES);
    }

    /// Gives `take` a region's contours, unless it is very large in the picture or passes the camera.
    pub(crate) fn of<R>(
        &self,
        region: &Region,
        projection: &Projection,
        take: impl FnOnce(&Contours) -> R,
    ) -> Option<R> {
        let bounds = region.outline.bounds();
        let zoom = projection.zoom(bounds).filter(|zoom| zoom * f64::from(bounds.size().max_element()) < WIDEST)?;
        let power = zoom.log2().ceil().max(-100.0);
        let mut known = self.known.lock();
        let (contours, shown) = known.entry((region.outline.id(), region.even_odd, power as i32)).or_default();
        *shown = self.pictures;
        let contours = contours.clone();
        drop(known);
        Some(take(contours.get_or_init(|| untangled(region, TOLERANCE / power.exp2()))))
    }
}
