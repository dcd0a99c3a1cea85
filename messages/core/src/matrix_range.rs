//! Bounds on the world matrices of a cluster, by which culling takes or leaves 64 nodes at once.

use glam::{Affine3A, Vec3A, Vec4};

use crate::poses::Block;
use crate::{Affine3x4, Cluster};

/// Bounds are larger by this share, so that rounding never has them settle what a test of each node would settle otherwise.
const SLACK: f32 = 1e-5;

/// The least and the greatest of each entry over a cluster's matrices. It only widens as they change, and is made afresh after
/// as many changes as it has members.
#[derive(Clone, Copy, Debug)]
pub struct MatrixRange {
    pub low: [Vec4; 3],
    pub high: [Vec4; 3],
    /// A bit for each matrix that turns things inside out, or whose determinant is not a number.
    pub irregular: u64,
    /// The middle and half the size of a box round their translations.
    pub origins: (Vec3A, Vec3A),
    /// None of them lengthens anything by more than this.
    pub stretch: f32,
    members: u64,
    changes: u32,
}

impl MatrixRange {
    pub(crate) const EMPTY: Self = Self {
        low: [Vec4::INFINITY; 3],
        high: [Vec4::NEG_INFINITY; 3],
        irregular: 0,
        origins: (Vec3A::ZERO, Vec3A::ZERO),
        stretch: 0.0,
        members: 0,
        changes: 0,
    };

    /// Holds every matrix whose translation is in a box and that lengthens nothing by more than `stretch`.
    pub fn around((middle, half): (Vec3A, Vec3A), stretch: f32, irregular: u64) -> Self {
        let (half, stretch) = (half + (middle.abs() + half).max_element() * SLACK, stretch * (1.0 + SLACK));
        let rows =
            |sign: f32| std::array::from_fn(|row| Vec4::splat(sign * stretch).with_w(middle[row] + sign * half[row]));
        Self { low: rows(-1.0), high: rows(1.0), irregular, origins: (middle, half), stretch, ..Self::EMPTY }
    }

    pub(crate) fn has_members(&self) -> bool {
        self.members != 0
    }

    pub(crate) fn add(&mut self, mut changed: Cluster, matrices: &Block<Affine3x4>) {
        self.members |= changed.bits;
        self.changes += changed.bits.count_ones();
        if self.changes >= self.members.count_ones() {
            (changed.bits, *self) = (self.members, Self { members: self.members, ..Self::EMPTY });
        }
        let (mut low, mut high, mut irregular) = (self.low, self.high, self.irregular & !changed.bits);
        for place in changed.places() {
            let matrix = &matrices[place];
            for row in 0..3 {
                (low[row], high[row]) = (matrix.0[row].min(low[row]), matrix.0[row].max(high[row]));
            }
            let is_regular = matrix.determinant() >= 0.0;
            irregular |= u64::from(!is_regular) << place;
        }
        (self.low, self.high, self.irregular) = (low, high, irregular);
        let [low, high] = [low, high].map(|[x, y, z]| Vec3A::new(x.w, y.w, z.w));
        self.origins = (low.midpoint(high), (high - low) * 0.5 + high.max(-low).max_element() * SLACK);
        self.stretch = self.largest().stretch() * (1.0 + SLACK);
    }

    pub(crate) fn remove(&mut self, members: Cluster) {
        self.members &= !members.bits;
    }

    /// The greatest size of each entry.
    #[inline]
    pub fn largest(&self) -> Affine3x4 {
        Affine3x4(std::array::from_fn(|row| self.high[row].max(-self.low[row])))
    }

    /// The middle and half the size of a box that holds the given one under every matrix.
    #[inline]
    pub fn place_box(&self, middle: Vec3A, half: Vec3A) -> (Vec3A, Vec3A) {
        let mean = Affine3x4(std::array::from_fn(|row| self.low[row].midpoint(self.high[row])));
        let spread = Affine3x4(std::array::from_fn(|row| (self.high[row] - self.low[row]) * 0.5));
        let largest = Affine3A::from(self.largest());
        let slack = largest.transform_point3a(middle.abs()).max_element() * SLACK;
        (mean.transform_point(middle), spread.transform_point(middle.abs()) + largest.matrix3 * half + slack)
    }
}
