//! The values of a node that are in the space of its physics world, and so must move with a copy of it.

use fourfold_core::NodeId;
use fourfold_graph::SceneGraph;
use fourfold_solver::{Body, Joint, JointKind, Pose};
use glam::{Affine3A, Vec3};

use super::joints::JointRest;
use super::{Physics, rigid};

/// A node's moving body and its joint, as a scene file has them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Anchored {
    pub(crate) body: Option<Body>,
    pub(crate) joint: Option<Joint>,
    pub(crate) rest: Option<JointRest>,
}

impl Anchored {
    pub(crate) fn of(graph: &SceneGraph, physics: &Physics, node: NodeId) -> Self {
        let body = physics.body_as_moving(graph, node).or_else(|| graph.stores.component(node.slot()).copied());
        let is_moving = |body: &Body| (body.initial_velocity, body.initial_angular_velocity) != Default::default();
        let joint =
            graph.stores.component::<Joint>(node.slot()).filter(|it| !matches!(it.kind, JointKind::Gear { .. }));
        Self { body: body.filter(is_moving), joint: joint.copied(), rest: joint.and(physics.joint_rest(graph, node)) }
    }

    /// Ties the joint to the physics world, where its base now is.
    pub(crate) fn cut_from_base(&mut self, graph: &SceneGraph, physics: &Physics) {
        let Some(base) = self.joint.as_mut().and_then(|joint| joint.base.take()) else { return };
        let pose = rigid::pose(&graph.nodes, base.slot(), physics.space_of(graph, base.slot()));
        if let Some((rest, pose)) = self.rest.as_mut().zip(pose) {
            rest.frames[0] = pose * rest.frames[0];
        }
    }

    /// The same for a node that has been moved by a matrix.
    pub(crate) fn placed(mut self, matrix: &Affine3A) -> Self {
        let (scale, rotation, _) = matrix.to_scale_rotation_translation();
        if !rotation.is_finite() {
            return self;
        }
        // What turns about an axis turns the other way in a mirror.
        let (size, handedness) = (scale.abs().max_element(), scale.x.signum());
        let turned = |vector: Vec3| matrix.transform_vector3(vector).normalize_or_zero() * vector.length();
        if let Some(body) = &mut self.body {
            body.initial_velocity = turned(body.initial_velocity);
            body.initial_angular_velocity = turned(body.initial_angular_velocity) * handedness;
        }
        let Some(joint) = &mut self.joint else { return self };
        // A rigid move leaves lengths exactly as they are.
        let size = if (size - 1.0).abs() < 1e-5 { 1.0 } else { size };
        let moved = |point: &mut Vec3| *point = matrix.transform_point3(*point);
        let stretch = match &mut joint.kind {
            JointKind::Fixed { anchor } => {
                moved(anchor);
                1.0
            }
            JointKind::Hinge { anchor, axis } | JointKind::Ball { anchor, axis, .. } => {
                moved(anchor);
                *axis = turned(*axis) * handedness;
                1.0
            }
            JointKind::Slider { anchor, axis } => {
                moved(anchor);
                *axis = turned(*axis);
                size
            }
            JointKind::Distance { from, to, length } | JointKind::Rope { from, to, length } => {
                [from, to].into_iter().for_each(moved);
                *length *= size;
                size
            }
            JointKind::Spring { from, to } => {
                [from, to].into_iter().for_each(moved);
                size
            }
            _ => 1.0,
        };
        joint.limits = joint.limits.map(|limits| limits.map(|limit| limit * stretch));
        joint.spring.iter_mut().for_each(|spring| spring.rest *= stretch);
        joint.initial_position *= stretch;
        if let Some(JointRest { frames: [base, body], position }) = &mut self.rest {
            (*position, body.position) = (*position * stretch, body.position * size);
            *base = match joint.base {
                Some(_) => Pose { position: base.position * size, ..*base },
                None => Pose {
                    position: matrix.transform_point3(base.position),
                    rotation: (rotation * base.rotation).normalize(),
                },
            };
        }
        self
    }
}
