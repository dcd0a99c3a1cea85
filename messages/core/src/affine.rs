//! The form in which world matrices are kept and uploaded.

use std::ops::Mul;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3A, Mat4, Vec3A, Vec3Swizzles, Vec4};

/// An affine matrix as its three rows. It takes 48 bytes where an `Affine3A` takes 64.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Affine3x4(pub [Vec4; 3]);

#[inline(always)]
pub(crate) fn transposed([a, b, c, d]: [Vec4; 4]) -> [Vec4; 4] {
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = Mat4::from_cols(a, b, c, d).transpose();
    [x_axis, y_axis, z_axis, w_axis]
}

impl Affine3x4 {
    pub const IDENTITY: Self = Self([Vec4::X, Vec4::Y, Vec4::Z]);

    /// The rows without the translation.
    #[inline(always)]
    fn linear_rows(&self) -> [Vec3A; 3] {
        let [x, y, z] = self.0;
        [Vec3A::from_vec4(x), Vec3A::from_vec4(y), Vec3A::from_vec4(z)]
    }

    #[inline(always)]
    pub fn transform_point(&self, point: Vec3A) -> Vec3A {
        Affine3A::from(*self).transform_point3a(point)
    }

    #[inline(always)]
    pub fn determinant(&self) -> f32 {
        let [x, y, z] = self.linear_rows();
        x.cross(y).dot(z)
    }

    /// The most that it can lengthen anything by.
    #[inline(always)]
    pub fn stretch(&self) -> f32 {
        // The greatest row sum of the axes' Gram matrix bounds the square, under shear too, and is exact without it.
        let [x, y, z] = self.linear_rows();
        let (lengths, slants) = (x * x + y * y + z * z, (x * x.yzx() + y * y.yzx() + z * z.yzx()).abs());
        (lengths + slants + slants.zxy()).max_element().sqrt()
    }
}

impl Mul for Affine3x4 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, Self([x, y, z]): Self) -> Self {
        let last = Vec4::W.cmpgt(Vec4::ZERO);
        let row = |it: Vec4| x * it.x + y * it.y + z * it.z + Vec4::select(last, it, Vec4::ZERO);
        Self([row(self.0[0]), row(self.0[1]), row(self.0[2])])
    }
}

impl From<Affine3A> for Affine3x4 {
    #[inline(always)]
    fn from(Affine3A { matrix3: Mat3A { x_axis, y_axis, z_axis }, translation }: Affine3A) -> Self {
        let [x, y, z, _] =
            transposed([x_axis.extend(0.0), y_axis.extend(0.0), z_axis.extend(0.0), translation.extend(0.0)]);
        Self([x, y, z])
    }
}

impl From<Affine3x4> for Affine3A {
    #[inline(always)]
    fn from(Affine3x4([x, y, z]): Affine3x4) -> Self {
        let [x, y, z, translation] = transposed([x, y, z, z]);
        let matrix3 = Mat3A::from_cols(Vec3A::from_vec4(x), Vec3A::from_vec4(y), Vec3A::from_vec4(z));
        Self { matrix3, translation: Vec3A::from_vec4(translation) }
    }
}
