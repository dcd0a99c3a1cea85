//! The pixels that a group's picture is drawn at.

use fourfold_core::{Rect, Size};
use glam::{Affine2, DAffine2, DMat3, DVec2, DVec3, Mat4, Vec2, Vec3Swizzles, Vec4Swizzles};

/// What is drawn beyond the view is rounded up to this many pixels, so that a small move draws nothing again.
const STEP: f32 = 128.0;
/// The steps of a pixel that a group is placed at.
const PHASES: f64 = 64.0;
/// The longest side of the picture of a group that is seen in perspective.
const SIDE_LIMIT: f64 = 2000.0;

#[derive(Clone, Copy)]
pub(super) struct Placing {
    /// From the group's space. It leaves out a shift by whole pixels.
    pub(super) to_pixels: Affine2,
    pub(super) seen: Rect,
    pub(super) is_aligned: bool,
}

fn corners(Rect { min, max }: Rect) -> [DVec3; 4] {
    [min, min.with_x(max.x), max, max.with_x(min.x)].map(|corner| corner.as_dvec2().extend(1.0))
}

fn overlap(a: Rect, b: Rect) -> Option<Rect> {
    Some(Rect { min: a.min.max(b.min), max: a.max.min(b.max) }).filter(|both| both.size().min_element() > 0.0)
}

impl Placing {
    /// For a group with these bounds, unless none of it is seen.
    pub(super) fn of(clip_from_group: Mat4, bounds: Rect, size: Size) -> Option<Self> {
        let (clip, half, screen) = (
            clip_from_group.as_dmat4(),
            size.as_vec2().as_dvec2() / 2.0,
            Rect { min: Vec2::ZERO, max: size.as_vec2() },
        );
        let [x, y, origin] = [clip.x_axis, clip.y_axis, clip.w_axis]
            .map(|it| ((it.xy() * DVec2::new(1.0, -1.0) + it.w) * half).extend(it.w));
        let to_screen = DMat3::from_cols(x, y, origin);
        let depths = corners(bounds).map(|corner| (to_screen * corner).z);
        let [nearest, farthest] = [f64::min, f64::max].map(|pick| depths.into_iter().reduce(pick).unwrap_or_default());
        if farthest <= 0.0 || !to_screen.inverse().is_finite() {
            return None;
        }
        if farthest - nearest > 1e-5 * farthest {
            return Self::in_perspective(to_screen, bounds, screen);
        }
        let exact = DAffine2::from_cols(x.xy() / farthest, y.xy() / farthest, origin.xy() / farthest);
        let shift = (exact.translation * PHASES).round() / PHASES;
        let to_pixels = DAffine2 { translation: shift - shift.floor(), ..exact }.as_affine2();
        let [min, max] = [screen.min, screen.max].map(|corner| (corner.as_dvec2() - shift.floor()).as_vec2());
        let placed = bounds.transformed(to_pixels).grown(2.0);
        overlap(Rect { min, max }, placed)?;
        let seen = overlap(Rect { min: (min / STEP).floor() * STEP, max: (max / STEP).ceil() * STEP }, placed)?;
        Some(Self { to_pixels, seen, is_aligned: true })
    }

    /// The picture is as fine as its nearest corner needs, in steps.
    fn in_perspective(to_screen: DMat3, bounds: Rect, screen: Rect) -> Option<Self> {
        let viewed = corners(screen).map(|corner| to_screen.inverse() * corner);
        let within =
            Rect::enclosing(viewed.map(|it| (it.xy() / it.z).as_vec2())).filter(|_| viewed.iter().all(|it| it.z > 0.0));
        let part = within.map_or(Some(bounds), |within| overlap(within, bounds))?;
        let zoom = |corner: DVec3| {
            let pixel = to_screen * corner;
            let along = |axis: DVec3| (axis.xy() - pixel.xy() / pixel.z * axis.z).length() / pixel.z;
            if pixel.z > 0.0 { along(to_screen.x_axis).max(along(to_screen.y_axis)) } else { f64::INFINITY }
        };
        let most = corners(part)
            .map(zoom)
            .into_iter()
            .fold(0.0, f64::max)
            .min(0.7 * SIDE_LIMIT / f64::from(part.size().max_element()));
        let to_pixels = Affine2::from_scale(Vec2::splat(((2.0 * most.log2()).ceil() / 2.0).exp2() as f32));
        let Rect { min, max } = part.transformed(to_pixels);
        let seen = Rect { min: (min / STEP).floor() * STEP, max: (max / STEP).ceil() * STEP };
        Some(Self { to_pixels, seen: overlap(seen, bounds.transformed(to_pixels).grown(2.0))?, is_aligned: false })
    }

    /// The most pixels that a unit is.
    pub(super) fn scale(&self) -> f32 {
        self.to_pixels.matrix2.x_axis.length().max(self.to_pixels.matrix2.y_axis.length())
    }

    /// Whether a picture that was drawn for it serves for another.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let is_near = self.to_pixels.matrix2.abs_diff_eq(other.to_pixels.matrix2, 2e-6 * self.scale());
        let covers = [other.seen.min, other.seen.max].into_iter().all(|corner| self.seen.grown(0.1).contains(corner));
        is_near
            && covers
            && (self.to_pixels.translation, self.is_aligned) == (other.to_pixels.translation, other.is_aligned)
    }
}
