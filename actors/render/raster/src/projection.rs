//! Between the plane of a form and the pixels of the picture, in any perspective.

use std::ops::Range;

use fourfold_core::{Rect, Size};
use fourfold_render::Placed2d;
use glam::{Affine2, DMat3, DMat4, DVec2, DVec3, Mat3A, Vec2, Vec3A, Vec3Swizzles, Vec4Swizzles};

/// A rectangle of whole pixels.
#[derive(Clone, Debug, Default)]
pub(crate) struct Area {
    pub(crate) x: Range<u32>,
    pub(crate) y: Range<u32>,
}

pub(crate) fn overlap(a: &Range<u32>, b: &Range<u32>) -> Range<u32> {
    let start = a.start.max(b.start);
    start..a.end.min(b.end).max(start)
}

impl Area {
    /// The pixels of a picture that a rectangle touches.
    pub(crate) fn touching(Rect { min, max }: Rect, size: Size) -> Self {
        let [min, max] = [min.floor(), max.ceil()].map(|corner| corner.min(size.as_vec2()).as_uvec2());
        Self { x: min.x..max.x.max(min.x), y: min.y..max.y.max(min.y) }
    }

    pub(crate) fn within(&self, other: &Self) -> Self {
        Self { x: overlap(&self.x, &other.x), y: overlap(&self.y, &other.y) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.x.is_empty() || self.y.is_empty()
    }
}

/// A pixel in other coordinates: its middle, and the steps to the next across and down.
#[derive(Clone, Copy)]
pub(crate) struct Pixel {
    pub(crate) at: Vec2,
    pub(crate) across: Vec2,
    pub(crate) down: Vec2,
}

/// From pixels to other coordinates. It counts from a pixel nearby, so that 32 bits serve at any zoom.
#[derive(Clone, Copy)]
pub(crate) struct Unprojection {
    matrix: Mat3A,
    origin: Vec2,
}

impl Unprojection {
    #[inline]
    pub(crate) fn pixel(&self, x: u32, y: u32) -> Pixel {
        let (Mat3A { x_axis, y_axis, .. }, place) = (self.matrix, Vec2::new(x as f32, y as f32) - self.origin);
        let point = self.matrix * Vec3A::new(place.x, place.y, 1.0);
        let scale = point.z.recip();
        let at = point.xy() * scale;
        Pixel { at, across: (x_axis.xy() - at * x_axis.z) * scale, down: (y_axis.xy() - at * y_axis.z) * scale }
    }
}

pub(crate) struct Projection {
    to_pixels: DMat3,
    /// The near and the far plane, as lines in the form's. What is seen is on their positive sides.
    limits: [DVec3; 2],
    pub(crate) size: Size,
}

/// Keeps the part of a polygon that is on the positive side of a line.
fn clip(polygon: &mut Vec<DVec2>, line: DVec3) {
    let side = |point: DVec2| line.dot(point.extend(1.0));
    if polygon.iter().all(|&point| side(point) >= 0.0) {
        return;
    }
    let edges = polygon.iter().zip(polygon.iter().cycle().skip(1)).flat_map(|(&from, &to)| {
        let (a, b) = (side(from), side(to));
        [(a >= 0.0).then_some(from), ((a >= 0.0) != (b >= 0.0)).then(|| from.lerp(to, a / (a - b)))]
    });
    *polygon = edges.flatten().collect();
}

impl Projection {
    pub(crate) fn of(placed: &Placed2d<'_>, size: Size) -> Self {
        let (clip, Affine2 { matrix2, translation }): (DMat4, _) =
            (placed.clip_from_node.as_dmat4(), placed.node_from_form);
        let [x, y, origin] = [(matrix2.x_axis, 0.0), (matrix2.y_axis, 0.0), (translation, 1.0)]
            .map(|(axis, w)| clip * axis.as_dvec2().extend(0.0).extend(w));
        let half = size.as_vec2().as_dvec2() / 2.0;
        let [a, b, c] = [x, y, origin].map(|it| ((it.xy() * DVec2::new(1.0, -1.0) + it.w) * half).extend(it.w));
        let depth = DVec3::new(x.z, y.z, origin.z);
        Self { to_pixels: DMat3::from_cols(a, b, c), limits: [DVec3::new(x.w, y.w, origin.w) - depth, depth], size }
    }

    /// Where a point is in the picture, unless it is nearer than the camera sees.
    pub(crate) fn point(&self, point: DVec2) -> Option<DVec2> {
        let pixel = self.to_pixels * point.extend(1.0);
        (self.limits[0].dot(point.extend(1.0)) >= 0.0).then(|| pixel.xy() / pixel.z)
    }

    /// The most pixels that a unit is at a corner of a rectangle, unless one of those is nearer than the camera sees.
    pub(crate) fn zoom(&self, Rect { min, max }: Rect) -> Option<f64> {
        let DMat3 { x_axis, y_axis, .. } = self.to_pixels;
        [min, min.with_x(max.x), max, max.with_x(min.x)].into_iter().try_fold(0.0, |most: f64, corner| {
            let (pixel, w) = (self.point(corner.as_dvec2())?, (self.to_pixels * corner.as_dvec2().extend(1.0)).z);
            let [across, down] = [x_axis, y_axis].map(|axis| (axis.xy() - pixel * axis.z).length() / w);
            Some(most.max(across).max(down))
        })
    }

    /// Takes a polygon to the picture. It is cut off a little way outside, so that its numbers stay small.
    pub(crate) fn polygon(&self, corners: &mut Vec<DVec2>) {
        let ([x, y, w], reach) = ([0, 1, 2].map(|row| self.to_pixels.row(row)), self.size.as_vec2().as_dvec2() + 4.0);
        let sides = [x + 4.0 * w, y + 4.0 * w, reach.x * w - x, reach.y * w - y];
        self.limits.into_iter().chain(sides).for_each(|line| clip(corners, line));
        for corner in corners.iter_mut() {
            let pixel = self.to_pixels * corner.extend(1.0);
            *corner = pixel.xy() / pixel.z;
        }
        corners.retain(|corner| corner.is_finite());
    }

    /// The corners of a rectangle in the picture. They are rounded as a GPU's are, so that neighbours agree on an edge.
    pub(crate) fn quad(&self, Rect { min, max }: Rect) -> Vec<Vec2> {
        let mut corners = [min, min.with_x(max.x), max, max.with_x(min.x)].map(|it| it.as_dvec2()).to_vec();
        self.polygon(&mut corners);
        corners.into_iter().map(|corner| ((corner * 256.0).round() / 256.0).as_vec2()).collect()
    }

    /// From the pixels of an area to the coordinates that `to_form` takes to the form's, unless the form is seen edge on.
    pub(crate) fn inverse(&self, to_form: Affine2, area: &Area) -> Option<Unprojection> {
        let origin = Vec2::new(area.x.start as f32, area.y.start as f32);
        let forwards = self.to_pixels * DMat3::from(to_form.as_daffine2());
        let back = (forwards.determinant() != 0.0).then(|| forwards.inverse())?;
        let matrix = (back * DMat3::from_translation(origin.as_dvec2() + 0.5)).as_mat3().into();
        Some(Unprojection { matrix, origin }).filter(|it| it.matrix.is_finite())
    }
}
