//! What masks let through, as rectangles on the screen. Those that are level rectangles come to exactly one, which costs a pixel next
//! to nothing. For the others it is a bound, and nothing outside it is shaded.

use fourfold_core::{Affine3x4, Rect};
use glam::{Affine3A, Mat4, Vec2, Vec4, Vec4Swizzles};

use super::{BatchKey2d, Batches2d, NO_MASK};
use crate::PrimitiveStyle;

/// How far from level an edge may be, in halves of the picture.
const SLACK: f32 = 5e-5;

/// A rectangle in clip space, which may be inside out.
#[derive(Clone, Copy)]
struct Window {
    rect: Rect,
    is_level: bool,
}

/// What a node's masks ask of its draw.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Masking {
    /// It has none, or all are level rectangles.
    Level,
    /// They are worked out for each pixel within a rectangle of clip space.
    Within(Rect),
}

impl Masking {
    pub(crate) fn scissor(self) -> Option<Rect> {
        if let Self::Within(rect) = self { Some(rect) } else { None }
    }

    pub(crate) fn style(self, batch_key: &BatchKey2d) -> PrimitiveStyle {
        PrimitiveStyle { masked: self != Self::Level, ..batch_key.style }
    }
}

pub(crate) struct Scissors<'a> {
    batches_2d: &'a Batches2d,
    placements: &'a [Affine3x4],
    /// The last that was found. Neighbours tend to share theirs.
    latest: Option<(u32, Window)>,
}

impl<'a> Scissors<'a> {
    pub(crate) fn new(batches_2d: &'a Batches2d, placements: &'a [Affine3x4]) -> Self {
        Self { batches_2d, placements, latest: None }
    }

    /// That of a mask and those above it.
    fn window(&self, mut mask: u32, clip: &Mat4) -> Window {
        let primitives = self.batches_2d.primitives();
        let mut window = Window { rect: Rect::around(Vec2::ZERO, Vec2::splat(2.0)), is_level: true };
        while mask != NO_MASK {
            let (header, first) = (&primitives[mask as usize - 1], primitives.get(mask as usize));
            let (slot, outer) = header.slot_and_outer();
            let to_clip = *clip * Affine3A::from(self.placements[slot as usize]);
            let rectangle = first.filter(|first| header.end_of_mask() == mask + 1 && first.is_window());
            let corners = rectangle.unwrap_or(header).quad().map(|corner| to_clip * corner.extend(0.0).extend(1.0));
            let [a, b, c, d] = corners.map(|corner| corner.xy() / corner.w);
            let is_ahead = corners.iter().all(|corner| corner.w > 0.0);
            window.is_level &=
                is_ahead && [a - b, b - c, c - d, d - a].iter().all(|edge| edge.abs().min_element() <= SLACK);
            if is_ahead {
                let Rect { min, max } = window.rect;
                window.rect = Rect { min: min.max(a.min(b).min(c).min(d)), max: max.min(a.max(b).max(c).max(d)) };
            }
            mask = outer;
        }
        window
    }

    /// That of a node's primitives, or `None` if its masks hide all of a sphere round them.
    #[inline]
    pub(crate) fn masking(
        &mut self,
        batch_key: &BatchKey2d,
        sphere: impl FnOnce() -> Vec4,
        clip: &Mat4,
    ) -> Option<Masking> {
        let Some([outer, inner]) = batch_key.masks else { return Some(Masking::Level) };
        let known = self.latest.filter(|(mask, _)| *mask == outer);
        let (_, Window { rect, is_level }) =
            *self.latest.insert(known.unwrap_or_else(|| (outer, self.window(outer, clip))));
        let (Rect { min, max }, [x, y, w], sphere) = (rect, [0, 1, 3].map(|row| clip.row(row)), sphere());
        let sides = [x - min.x * w, max.x * w - x, y - min.y * w, max.y * w - y];
        let is_seen = sides.iter().all(|side| side.dot(sphere.with_w(1.0)) >= -sphere.w * side.truncate().length());
        is_seen.then(|| {
            match !batch_key.style.masked && is_level && (inner == outer || self.window(inner, clip).is_level) {
                true => Masking::Level,
                false => Masking::Within(rect),
            }
        })
    }
}
