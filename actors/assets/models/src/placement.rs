//! From a file's matrix to a transform.

use fourfold_core::Transform;
use glam::{Mat3, Mat4, Quat, Vec3};

/// The transform that is nearest to a matrix, and whether it does the same. One that shears has no equal. One that flattens its node
/// keeps the rotation of the axes that are left.
pub fn transform_of(matrix: Mat4) -> (Transform, bool) {
    let (columns, position) = ([0, 1, 2].map(|axis| matrix.col(axis).truncate()), matrix.w_axis.truncate());
    let (mut axes, mut scale) = (columns.map(Vec3::normalize_or_zero), Vec3::from(columns.map(Vec3::length)));
    let first = (0..3).find(|&axis| axes[axis] != Vec3::ZERO && axes[(axis + 1) % 3] != Vec3::ZERO);
    let first = first.or_else(|| axes.iter().position(|&axis| axis != Vec3::ZERO)).unwrap_or(0);
    let (second, third) = ((first + 1) % 3, (first + 2) % 3);
    axes[first] = axes[first].normalize_or(Vec3::X);
    axes[second] = axes[second].reject_from_normalized(axes[first]).normalize_or(axes[first].any_orthonormal_vector());
    axes[third] = axes[first].cross(axes[second]);
    if columns[third].dot(axes[third]) < 0.0 {
        axes[third] = -axes[third];
        (scale.x, axes[0]) = (-scale.x, -axes[0]);
    }
    let rotation = Quat::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2])).normalize();
    let is_same = (0..3).all(|axis| columns[axis].abs_diff_eq(axes[axis] * scale[axis], 1e-3 * scale[axis].abs()));
    (Transform::from(position).rotation(rotation).scale(scale), is_same)
}
