//! Rectangular masks that are level on the screen. Together they are one rectangle, which costs a pixel next to nothing.

use fourfold_core::{Affine3x4, Rect};
use glam::{Affine3A, Mat4, Vec2, Vec4, Vec4Swizzles};

use super::{BatchKey2d, Batches2d, NO_MASK};

/// How far from level an edge may be, in halves of the picture.
const SLACK: f32 = 5e-5;

pub(crate) struct Scissors<'a> {
    batches_2d: &'a Batches2d,
    placements: &'a [Affine3x4],
    /// The last that was found. Neighbours tend to share theirs.
    latest: Option<(u32, Option<Rect>)>,
}

impl<'a> Scissors<'a> {
    pub(crate) fn new(batches_2d: &'a Batches2d, placements: &'a [Affine3x4]) -> Self {
        Self { batches_2d, placements, latest: None }
    }

    /// What a mask and those above it let through, in clip space, if each is level. It may be inside out.
    fn window(&self, mut mask: u32, clip: &Mat4) -> Option<Rect> {
        let (primitives, mut window) = (self.batches_2d.primitives(), Rect::around(Vec2::ZERO, Vec2::splat(2.0)));
        while mask != NO_MASK {
            let (slot, corners) = primitives[mask as usize].quad();
            let to_clip = *clip * Affine3A::from(self.placements[slot as usize]);
            let corners = corners.map(|corner| to_clip * corner.extend(0.0).extend(1.0));
            let [a, b, c, d] = corners.map(|corner| corner.xy() / corner.w);
            let is_level = [a - b, b - c, c - d, d - a].iter().all(|edge| edge.abs().min_element() <= SLACK);
            if !(is_level && corners.iter().all(|corner| corner.w > 0.0)) {
                return None;
            }
            window = Rect { min: window.min.max(a.min(c)), max: window.max.min(a.max(c)) };
            mask = primitives[mask as usize - 1].outer();
        }
        Some(window)
    }

    /// Whether a flat's masks must be worked out for each pixel, or `None` if they hide all of a sphere round it.
    #[inline]
    pub(crate) fn is_masked(
        &mut self,
        batch_key: &BatchKey2d,
        sphere: impl FnOnce() -> Vec4,
        clip: &Mat4,
    ) -> Option<bool> {
        let Some([outer, inner]) = batch_key.windows else { return Some(batch_key.style.masked) };
        let known = self.latest.filter(|(mask, _)| *mask == outer);
        let (_, found) = *self.latest.insert(known.unwrap_or_else(|| (outer, self.window(outer, clip))));
        let Some(Rect { min, max }) = found else { return Some(true) };
        let ([x, y, w], sphere) = ([0, 1, 3].map(|row| clip.row(row)), sphere());
        let sides = [x - min.x * w, max.x * w - x, y - min.y * w, max.y * w - y];
        let is_seen = sides.iter().all(|side| side.dot(sphere.with_w(1.0)) >= -sphere.w * side.truncate().length());
        is_seen.then(|| inner != outer && self.window(inner, clip).is_none())
    }
}
