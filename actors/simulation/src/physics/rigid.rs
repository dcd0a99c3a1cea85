//! Between a node's transform, which may be scaled, pivoted and under a parent, and the solver's rigid pose.

use fourfold_solver::Pose;
use glam::{Affine3A, Mat3A, Quat, Vec3};

use crate::scene::Nodes;

/// A collider is never scaled thinner than this, so that it keeps a volume.
const THINNEST: f32 = 1e-6;

/// The rotation in a matrix. A mirror is taken to be along X.
fn rotation_of(matrix3: Mat3A) -> Quat {
    let rotation = Affine3A { matrix3, ..Affine3A::IDENTITY }.to_scale_rotation_translation().1.normalize();
    if rotation.is_finite() { rotation } else { Quat::IDENTITY }
}

/// A node's pose in the world, unless its ancestors' scales overflow.
pub(super) fn pose(nodes: &Nodes, slot: u32) -> Option<Pose> {
    let own = nodes.matrix(slot).map_or(nodes.local(slot).rotation, |matrix| rotation_of(matrix.matrix3));
    let rotation = match nodes.hierarchy.parent(slot) {
        Some(parent) => rotation_of(nodes.world_matrix(parent).matrix3 * Mat3A::from_quat(own)),
        None => own,
    };
    let position = Vec3::from(nodes.world_matrix(slot).translation);
    position.is_finite().then_some(Pose { position, rotation })
}

pub(super) fn scale(nodes: &Nodes, slot: u32) -> Vec3 {
    let scale = if nodes.hierarchy.parent(slot).is_none() && nodes.matrix(slot).is_none() {
        nodes.local(slot).scale.abs()
    } else {
        let axes = nodes.world_matrix(slot).matrix3;
        Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length())
    };
    scale.clamp(Vec3::splat(THINNEST), Vec3::splat(THINNEST.recip()))
}

/// Gives a node the transform that puts it at `pose`. `turn` is the step's rotation, about world axes.
#[inline]
pub(super) fn write_pose(nodes: &mut Nodes, slot: u32, pose: Pose, mut turn: Vec3) {
    let mut transform = *nodes.local(slot);
    (transform.position, transform.rotation) = (pose.position, pose.rotation);
    if let Some(parent) = nodes.hierarchy.parent(slot) {
        let to_parent = nodes.world_matrix(parent).inverse();
        transform.position = to_parent.transform_point3(pose.position);
        transform.rotation = rotation_of(to_parent.matrix3 * Mat3A::from_quat(pose.rotation));
        turn = to_parent.transform_vector3(turn).normalize_or_zero()
            * turn.length()
            * to_parent.matrix3.determinant().signum();
    }
    if transform.pivot != Vec3::ZERO {
        transform.position -= transform.pivot - transform.rotation * (transform.scale * transform.pivot);
    }
    if let Ok(transform) = transform.checked() {
        nodes.write_solved(slot, transform);
        nodes.note_turn(slot, turn);
    }
}
