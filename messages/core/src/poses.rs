//! Local transforms as the scene and its mirrors keep them, and their matrices.
//!
//! Position and rotation change often, and are packed together. Scale and pivot are apart, and take room only where they are
//! used. Matrices are made four nodes at a time, with plain products and sums, which give the same bits on every processor.

#[cfg(test)]
mod tests;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec3A, Vec4, Vec4Swizzles};

use crate::affine::transposed;
use crate::{Affine3x4, Cluster, Transform};

/// A value for each slot of a cluster.
pub type Block<T> = [T; Cluster::WIDTH as usize];

/// A node's rotation and then its position, in 28 bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LocalPose([f32; 7]);

impl LocalPose {
    pub const IDENTITY: Self = Self([0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]);

    #[inline(always)]
    pub fn new(position: Vec3, rotation: Quat) -> Self {
        let [x, y, z, w] = rotation.to_array();
        Self([x, y, z, w, position.x, position.y, position.z])
    }

    #[inline(always)]
    pub fn position(&self) -> Vec3 {
        Vec3::from_slice(&self.0[4..])
    }

    /// The position, read with one instruction.
    #[inline(always)]
    pub fn position_aligned(&self) -> Vec3A {
        Vec3A::from_vec4(Vec4::from_slice(&self.0[3..]).yzww())
    }

    #[inline(always)]
    pub fn rotation(&self) -> Quat {
        Quat::from_slice(&self.0)
    }

    #[inline(always)]
    pub fn is(&self, position: Vec3, rotation: Quat) -> bool {
        self.rotation() == rotation && self.position() == position
    }

    #[inline(always)]
    pub fn with(&self, &Scaling { scale, pivot }: &Scaling) -> Transform {
        Transform { position: self.position(), rotation: self.rotation(), scale, pivot }
    }
}

/// A node's scale and pivot.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Scaling {
    pub scale: Vec3,
    pub pivot: Vec3,
}

impl Scaling {
    pub const IDENTITY: Self = Self { scale: Vec3::ONE, pivot: Vec3::ZERO };

    #[inline(always)]
    pub fn of(&Transform { scale, pivot, .. }: &Transform) -> Self {
        Self { scale, pivot }
    }

    /// Unlike `==`, it tells the two zeros apart.
    #[inline(always)]
    pub fn has_bits_of(&self, other: &Self) -> bool {
        let same = |a: Vec3, b: Vec3| {
            (a.x.to_bits() ^ b.x.to_bits()) | (a.y.to_bits() ^ b.y.to_bits()) | (a.z.to_bits() ^ b.z.to_bits()) == 0
        };
        same(self.scale, other.scale) & same(self.pivot, other.pivot)
    }
}

/// The scalings of one cluster. It takes no room until one of them is not the identity, and only those that are not are read.
#[derive(Clone, Debug, Default)]
pub struct ScalingPage {
    page: Option<Box<Block<Scaling>>>,
    scaled: u64,
}

impl ScalingPage {
    #[inline(always)]
    pub fn is_used(&self) -> bool {
        self.page.is_some()
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> &Scaling {
        match &self.page {
            Some(page) if self.scaled >> place & 1 == 1 => &page[place],
            _ => &Scaling::IDENTITY,
        }
    }

    /// Returns whether that changed it.
    #[inline(always)]
    pub fn set(&mut self, place: usize, scaling: Scaling) -> bool {
        let is_new = !self.get(place).has_bits_of(&scaling);
        if is_new {
            self.filled()[place] = scaling;
            self.scaled = self.scaled & !(1 << place) | u64::from(!scaling.has_bits_of(&Scaling::IDENTITY)) << place;
        }
        is_new
    }

    #[inline(never)]
    fn filled(&mut self) -> &mut Block<Scaling> {
        self.page.get_or_insert_with(|| Box::new([Scaling::IDENTITY; _]))
    }

    /// Scales the members' matrices. Returns those that have a pivot, whose matrices the caller must make itself.
    pub fn apply(&self, members: Cluster, matrices: &mut Block<Affine3x4>) -> Cluster {
        let mut pivoted = Cluster { bits: 0, ..members };
        let Some(page) = &self.page else { return pivoted };
        for place in (Cluster { bits: members.bits & self.scaled, ..members }).places() {
            let Scaling { scale, pivot } = page[place];
            matrices[place].0.iter_mut().for_each(|row| *row *= scale.extend(1.0));
            pivoted.bits |= u64::from(pivot != Vec3::ZERO) << place;
        }
        pivoted
    }
}

/// Four poses, with one in each lane.
struct Lanes {
    rotation: [Vec4; 4],
    position: [Vec4; 3],
}

impl Lanes {
    #[inline(always)]
    fn load<'a>([a, b, c, d]: [usize; 4], pose: impl Fn(usize) -> &'a LocalPose) -> Self {
        let [a, b, c, d] = [pose(a), pose(b), pose(c), pose(d)];
        let from = |start: usize| {
            let part = |pose: &LocalPose| Vec4::from_slice(&pose.0[start..]);
            transposed([part(a), part(b), part(c), part(d)])
        };
        let [_, x, y, z] = from(3);
        Self { rotation: from(0), position: [x, y, z] }
    }

    /// The matrices have the bits of [`Transform::matrix`], whose sum with a zero leaves no negative one in the translation.
    #[inline(always)]
    fn store(self, places: [usize; 4], matrices: &mut Block<Affine3x4>) {
        let ([x, y, z, w], [across, up, back]) = (self.rotation, self.position);
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (xx, xy, xz, yy, yz, zz) = (x * x2, x * y2, x * z2, y * y2, y * z2, z * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        let first = transposed([1.0 - (yy + zz), xy - wz, xz + wy, across + 0.0]);
        let second = transposed([xy + wz, 1.0 - (xx + zz), yz - wx, up + 0.0]);
        let third = transposed([xz - wy, yz + wx, 1.0 - (xx + yy), back + 0.0]);
        for lane in 0..4 {
            matrices[places[lane]] = Affine3x4([first[lane], second[lane], third[lane]]);
        }
    }
}

/// The members' places, four at a time. The last group is filled up with its first.
#[inline(always)]
fn fours(members: Cluster) -> impl Iterator<Item = [usize; 4]> {
    let mut places = members.places();
    std::iter::from_fn(move || {
        let first = places.next()?;
        Some([first, places.next().unwrap_or(first), places.next().unwrap_or(first), places.next().unwrap_or(first)])
    })
}

/// Writes the matrix of each member's pose, which `pose` gives by its place in the cluster.
#[inline]
pub fn write_matrices<'a>(members: Cluster, pose: impl Fn(usize) -> &'a LocalPose, matrices: &mut Block<Affine3x4>) {
    for places in fours(members) {
        Lanes::load(places, &pose).store(places, matrices);
    }
}

/// A fraction of the way from one pose to another, by Eberly's series for a slerp, which needs no trigonometry.
pub struct Interpolation {
    alpha: f32,
    /// For the weight of each end, the coefficients of the powers of the cosine less one.
    series: [[f32; Self::TERMS]; 2],
}

impl Interpolation {
    /// They give a millionth of a radian for a turn of up to a right angle.
    const TERMS: usize = 6;
    /// The cosine of half a right angle, less one.
    const WIDEST: f32 = -0.3;

    pub fn new(alpha: f32) -> Self {
        let series = [1.0 - alpha, alpha].map(|share| {
            let mut coefficient = share;
            std::array::from_fn(|index| {
                let power = index as f32 + 1.0;
                coefficient *= (share * share - power * power) / (power * (2.0 * power + 1.0));
                coefficient
            })
        });
        Self { alpha, series }
    }

    /// Writes the matrix of each member's pose between two. Returns those that turn too far for it, whose matrices the caller
    /// must make itself. What does not change stays exactly as it is.
    #[inline]
    pub fn write_matrices<'a>(
        &self,
        members: Cluster,
        from: impl Fn(usize) -> &'a LocalPose,
        to: impl Fn(usize) -> &'a LocalPose,
        matrices: &mut Block<Affine3x4>,
    ) -> Cluster {
        let dot = |a: [Vec4; 4], b: [Vec4; 4]| (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
        let mut too_far = Cluster { bits: 0, ..members };
        for places in fours(members) {
            let (mut pose, mut end) = (Lanes::load(places, &from), Lanes::load(places, &to));
            let is_opposed = dot(pose.rotation, end.rotation).cmplt(Vec4::ZERO);
            let (side, mut gap) = (Vec4::select(is_opposed, Vec4::NEG_ONE, Vec4::ONE), [Vec4::ZERO; 4]);
            for (part, gap) in gap.iter_mut().enumerate() {
                end.rotation[part] *= side;
                *gap = end.rotation[part] - pose.rotation[part];
            }
            let cosine_less_one = dot(gap, gap) * -0.5;
            let sum = |series: &[f32]| series.iter().rev().fold(Vec4::ZERO, |sum, &it| (sum + it) * cosine_less_one);
            let (first, second) = (sum(&self.series[0]), sum(&self.series[1]));
            for (part, rotation) in pose.rotation.iter_mut().enumerate() {
                *rotation += gap[part] * self.alpha + (*rotation * first + end.rotation[part] * second);
            }
            for (position, end) in pose.position.iter_mut().zip(end.position) {
                *position += (end - *position) * self.alpha;
            }
            pose.store(places, matrices);
            let wide = cosine_less_one.cmplt(Vec4::splat(Self::WIDEST)).bitmask();
            if wide != 0 {
                (0..4).for_each(|lane| too_far.bits |= u64::from(wide >> lane & 1) << places[lane]);
            }
        }
        too_far
    }
}
