//! Between a node's transform, which may be scaled, pivoted and under a parent, and the solver's rigid pose in the
//! space of its physics world.

use fourfold_core::{NodeId, Transform};
use fourfold_graph::Nodes;
use fourfold_solver::{Dimension, Pose};
use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::SpaceId;

/// A collider is never scaled thinner than this, so that it keeps a volume.
const THINNEST: f32 = 1e-6;

/// The rotation in a matrix. A mirror is taken to be along X.
fn rotation_of(matrix3: Mat3A) -> Quat {
    let rotation = Affine3A { matrix3, ..Affine3A::IDENTITY }.to_scale_rotation_translation().1.normalize();
    if rotation.is_finite() { rotation } else { Quat::IDENTITY }
}

/// From a node's space to its physics world's.
pub(super) fn matrix(nodes: &Nodes, slot: u32, space: SpaceId) -> Affine3A {
    let Some(top) = space else { return nodes.world_matrix(slot) };
    let between = nodes.hierarchy.lineage(slot).skip(1).take_while(|&above| above != top.slot());
    between.fold(nodes.local_matrix(slot), |below, above| nodes.local_matrix(above) * below)
}

/// The parent, unless its space is the physics world's.
#[inline]
pub(super) fn carrier(nodes: &Nodes, slot: u32, space: SpaceId) -> Option<u32> {
    nodes.hierarchy.parent(slot).filter(|&parent| Some(parent) != space.map(NodeId::slot))
}

/// A node's pose, unless its ancestors' scales overflow.
pub(super) fn pose(nodes: &Nodes, slot: u32, space: SpaceId) -> Option<Pose> {
    let own = nodes.matrix(slot).map_or(nodes.local(slot).rotation, |matrix| rotation_of(matrix.matrix3));
    let rotation = match carrier(nodes, slot, space) {
        Some(parent) => rotation_of(matrix(nodes, parent, space).matrix3 * Mat3A::from_quat(own)),
        None => own,
    };
    let position = Vec3::from(matrix(nodes, slot, space).translation);
    position.is_finite().then_some(Pose { position, rotation })
}

/// A pose as a solver of that dimension has it.
pub(super) fn seen_in(dimension: Dimension, pose: Pose) -> Pose {
    if dimension == Dimension::Two { pose.flattened() } else { pose }
}

pub(super) fn scale(nodes: &Nodes, slot: u32, space: SpaceId) -> Vec3 {
    let scale = if carrier(nodes, slot, space).is_none() && nodes.matrix(slot).is_none() {
        nodes.local(slot).scale
    } else {
        let axes = matrix(nodes, slot, space).matrix3;
        Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length())
    };
    solid_scale(scale)
}

/// Which of a node's axes point against those of its rigid pose, as -1 for those and 1 for the rest.
pub(super) fn mirror(nodes: &Nodes, slot: u32, space: SpaceId, pose: Pose) -> Vec3 {
    mirror_between(matrix(nodes, slot, space).matrix3, pose)
}

pub(super) fn mirror_between(drawn: Mat3A, pose: Pose) -> Vec3 {
    let rigid = Mat3A::from_quat(pose.rotation);
    Vec3::from_array([0, 1, 2].map(|axis| if drawn.col(axis).dot(rigid.col(axis)) < 0.0 { -1.0 } else { 1.0 }))
}

pub(super) fn solid_scale(scale: Vec3) -> Vec3 {
    scale.abs().clamp(Vec3::splat(THINNEST), Vec3::splat(THINNEST.recip()))
}

/// Gives a node the transform that puts it at `pose`. `turn` is the step's rotation, about the physics world's axes.
#[inline(always)]
pub(super) fn write_pose(nodes: &mut Nodes, slot: u32, world: (SpaceId, Dimension), pose: Pose, turn: Vec3) {
    let is_direct = world.1 != Dimension::Two && carrier(nodes, slot, world.0).is_none();
    if is_direct && nodes.local(slot).pivot == Vec3::ZERO && Transform::is_sound_pose(pose.position, pose.rotation) {
        nodes.pose_solved(slot, pose.position, pose.rotation);
        nodes.note_turn(slot, turn);
    } else {
        write_converted(nodes, slot, world, pose, turn);
    }
}

#[inline(never)]
fn write_converted(nodes: &mut Nodes, slot: u32, world: (SpaceId, Dimension), mut pose: Pose, mut turn: Vec3) {
    let ((space, dimension), mut transform) = (world, nodes.local(slot));
    if dimension == Dimension::Two {
        let Some(present) = self::pose(nodes, slot, space) else { return };
        pose.position.z = present.position.z;
        if present.is_flipped() && !pose.is_flipped() {
            pose.rotation *= Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
        }
    }
    (transform.position, transform.rotation) = (pose.position, pose.rotation);
    if let Some(parent) = carrier(nodes, slot, space) {
        let to_parent = matrix(nodes, parent, space).inverse();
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
