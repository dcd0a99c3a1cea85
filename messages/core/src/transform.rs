//! A node's place relative to its parent.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A, Vec3Swizzles, Vec4};
use serde::{Deserialize, Serialize};

use crate::{Result, require};

/// A node's place relative to its parent. Space is right-handed with +Y up, and a node looks along its -Z.
///
/// Scale and then rotation act about the pivot, and the position is added last.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Transform {
    /// The translation.
    pub position: Vec3,
    /// The rotation. The scene brings it to unit length.
    pub rotation: Quat,
    /// The scale along each of the node's own axes.
    pub scale: Vec3,
    /// The point, in the node's own space, that rotation and scale leave in place.
    pub pivot: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Vec3> for Transform {
    fn from(position: Vec3) -> Self {
        Self { position, ..Self::IDENTITY }
    }
}

/// `Mat3A::from_quat`, to the bit, with three lanes at a time where that has one.
#[inline]
fn turn_matrix(rotation: Quat) -> Mat3A {
    let axis = Vec3A::from_vec4(Vec4::from(rotation));
    let twice = axis + axis;
    let (squares, products, spun) = (axis * twice, axis.xxy() * twice.yzz(), rotation.w * twice.zyx());
    let (diagonal, sums, differences) = (1.0 - (squares.yxx() + squares.zzy()), products + spun, products - spun);
    Mat3A::from_cols(
        Vec3A::new(diagonal.x, sums.x, differences.y),
        Vec3A::new(differences.x, diagonal.y, sums.z),
        Vec3A::new(sums.y, differences.z, diagonal.z),
    )
}

impl Transform {
    /// At the parent's origin, neither turned nor scaled.
    pub const IDENTITY: Self =
        Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE, pivot: Vec3::ZERO };

    /// At a position, neither turned nor scaled. `Transform::from` takes a vector.
    pub const fn at(x: f32, y: f32, z: f32) -> Self {
        Self { position: Vec3::new(x, y, z), ..Self::IDENTITY }
    }

    /// Sets its position.
    #[must_use]
    pub const fn position(self, position: Vec3) -> Self {
        Self { position, ..self }
    }

    /// Sets the rotation.
    #[must_use]
    pub const fn rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Sets the scale.
    #[must_use]
    pub const fn scale(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// Sets the pivot.
    #[must_use]
    pub const fn pivot(self, pivot: Vec3) -> Self {
        Self { pivot, ..self }
    }

    /// Turns -Z towards `target`, with +Y as near to `up` as it can be.
    #[must_use]
    pub fn looking_at(self, target: Vec3, up: Vec3) -> Self {
        let back = (self.position - target).normalize_or(Vec3::Z);
        // Looking along `up`, +X stays to the right if it can.
        let right = up
            .cross(back)
            .try_normalize()
            .unwrap_or_else(|| Vec3::X.reject_from_normalized(back).normalize_or(Vec3::Z));
        self.rotation(Quat::from_rotation_axes(right, back.cross(right), back))
    }

    /// The local matrix.
    #[inline]
    pub fn matrix(&self) -> Affine3A {
        let turn = turn_matrix(self.rotation);
        let matrix3 =
            Mat3A::from_cols(turn.x_axis * self.scale.x, turn.y_axis * self.scale.y, turn.z_axis * self.scale.z);
        let pivot = Vec3A::from(self.pivot);
        let shift = if pivot == Vec3A::ZERO { Vec3A::ZERO } else { pivot - matrix3 * pivot };
        Affine3A { matrix3, translation: Vec3A::from(self.position) + shift }
    }

    /// The transform a fraction `alpha` of the way to `other`, turning the short way round.
    #[must_use]
    #[inline]
    pub fn lerp(&self, other: &Self, alpha: f32) -> Self {
        // Under 3.6 degrees a normalised lerp is within two millionths of a radian of a slerp, and much cheaper.
        let near = self.rotation.dot(other.rotation).abs() > 0.9995;
        // Unlike a weighted sum, this leaves a value that does not change exactly as it is.
        let between = |from: Vec3, to: Vec3| from + (to - from) * alpha;
        Self {
            position: between(self.position, other.position),
            rotation: if near {
                self.rotation.lerp(other.rotation, alpha)
            } else {
                self.rotation.slerp(other.rotation, alpha)
            },
            scale: between(self.scale, other.scale),
            pivot: between(self.pivot, other.pivot),
        }
    }

    /// This transform with a unit rotation, or an error that names the part that cannot be used.
    #[doc(hidden)]
    #[inline]
    pub fn checked(self) -> Result<Self> {
        if self.is_sound() { Ok(self) } else { self.mended() }
    }

    /// Whether it is surely finite, with a unit rotation.
    #[doc(hidden)]
    #[inline]
    pub fn is_sound(&self) -> bool {
        let sum = Vec3A::from(self.position) + Vec3A::from(self.scale) + Vec3A::from(self.pivot);
        sum.is_finite() && (self.rotation.length_squared() - 1.0).abs() < 1e-5
    }

    /// Whether a position is surely finite, and a rotation is of unit length.
    #[doc(hidden)]
    #[inline]
    pub fn is_sound_pose(position: Vec3, rotation: Quat) -> bool {
        // A position that is not finite makes the product no number.
        (rotation.length_squared() - 1.0 + position.element_sum() * 0.0).abs() < 1e-5
    }

    #[cold]
    fn mended(self) -> Result<Self> {
        require!(self.position.is_finite(), "the position {} is not finite", self.position);
        require!(self.scale.is_finite(), "the scale {} is not finite", self.scale);
        require!(self.pivot.is_finite(), "the pivot {} is not finite", self.pivot);
        require!(self.rotation.length_squared().is_normal(), "the rotation {} is zero or not finite", self.rotation);
        Ok(self.rotation(self.rotation.normalize()))
    }
}
