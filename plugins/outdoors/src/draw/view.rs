//! A camera or a light as one terrain sees it: what is in its view, and how far things seem to be.

use fourfold::glam::{Affine3A, Mat4, Vec3, Vec3Swizzles, Vec4};
use fourfold::gpu::DrawnCamera;

use crate::Land;

/// The angle of a pixel at which the distances for levels of detail hold as they are given.
const USUAL_PIXEL: f32 = 0.001_1;

/// A box along the terrain's axes.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) min: Vec3,
    pub(super) max: Vec3,
}

impl Bounds {
    pub(super) const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN };

    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// Planes that face inwards.
pub(super) struct Frustum([Vec4; 6]);

impl Frustum {
    pub(super) fn new(clip: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip.row(row));
        Self([w + x, w - x, w + y, w - y, z, w - z])
    }

    /// The same with no near plane, for what casts a shadow from any distance.
    pub(super) fn towards_light(mut self) -> Self {
        self.0[5] = Vec4::W;
        self
    }

    pub(super) fn sees(&self, Bounds { min, max }: Bounds) -> bool {
        let (middle, half) = (min.midpoint(max).extend(1.0), ((max - min) / 2.0).extend(0.0));
        self.0.iter().all(|plane| plane.dot(middle) + plane.abs().dot(half) >= 0.0)
    }
}

/// What levels of detail are chosen by. Every pass of a picture has the same, so shadows match what casts them. `land.wgsl` measures
/// in the same way.
#[derive(Clone, Copy, Default)]
pub(super) struct Detail {
    pub(super) eye: Vec3,
    /// 1 with perspective, and 0 where size does not change with distance.
    pub(super) perspective: f32,
    /// Without perspective, the distance at which a pixel would be as large.
    pub(super) flat_distance: f32,
    /// The least distance to the ground.
    pub(super) altitude: f32,
    /// What distances to plants are multiplied by. It is over 1 where pixels are large.
    pub(super) plant_scale: f32,
}

impl Detail {
    pub(super) fn new(camera: &DrawnCamera, matrix: &Affine3A, land: &Land) -> Self {
        let seen_from = Vec3::from(camera.matrix.translation);
        let unmirrored = camera
            .mirror
            .map_or(seen_from, |plane| seen_from - 2.0 * plane.truncate() * plane.dot(seen_from.extend(1.0)));
        let (eye, [width, growth]) = (matrix.inverse().transform_point3(unmirrored), camera.pixel);
        if growth == 0.0 {
            let flat_distance = width / matrix.x_axis.length() / USUAL_PIXEL;
            return Self { eye, perspective: 0.0, flat_distance, altitude: flat_distance, plant_scale: 1.0 };
        }
        let below = eye.xz().clamp(land.base.min, land.base.min + land.size());
        // Slopes round about may be nearer than the ground below.
        let altitude = 0.7 * (eye.y - land.base.bilinear(below)).max(0.0);
        Self {
            eye,
            perspective: 1.0,
            flat_distance: 0.0,
            altitude,
            plant_scale: (growth / USUAL_PIXEL).clamp(0.5, 4.0),
        }
    }

    /// To the nearest of some ground.
    pub(super) fn ground_distance(&self, Bounds { min, max }: Bounds) -> f32 {
        ((self.eye.clamp(min, max) - self.eye).xz() * self.perspective).extend(self.altitude).length()
    }

    pub(super) fn plant_distance(&self, point: Vec3) -> f32 {
        ((point - self.eye) * self.perspective).extend(self.flat_distance).length() * self.plant_scale
    }

    /// To the nearest plant that a box could hold.
    pub(super) fn nearest_plant(&self, Bounds { min, max }: Bounds) -> f32 {
        self.plant_distance(self.eye.clamp(min, max))
    }
}
