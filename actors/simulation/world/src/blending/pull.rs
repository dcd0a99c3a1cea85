//! Pulling simulated bodies towards their pose targets.

use fourfold_core::NodeId;
use fourfold_graph::SceneGraph;
use fourfold_motion::short_turn;
use fourfold_solver::{Pose, Push};
use glam::{Affine3A, Vec3};

use crate::physics::Physics;
use crate::targets;
use crate::targets::Blend;

/// Where a node would be in its physics world, if it and its ancestors were at their targets.
fn target_in_space(graph: &SceneGraph, physics: &Physics, slot: u32) -> Option<Pose> {
    let space = physics.space_of(graph, slot).map(NodeId::slot);
    let lineage = graph.nodes.hierarchy.lineage(slot).take_while(|&above| Some(above) != space);
    let local =
        |slot| targets::blend_of(graph, slot).map_or(graph.nodes.local_matrix(slot), |blend| blend.target.matrix());
    let (_, rotation, position) =
        lineage.fold(Affine3A::IDENTITY, |below, slot| local(slot) * below).to_scale_rotation_translation();
    (rotation.is_finite() && position.is_finite()).then(|| Pose { position, rotation: rotation.normalize() })
}

pub(super) fn pull_bodies(graph: &mut SceneGraph, physics: &mut Physics) {
    for index in 0.. {
        let Some((node, &mut blend)) = graph.stores.nth_mut::<Blend>(index) else { break };
        let pulls = blend.stiffness > 0.0 && blend.is_simulated() && graph.nodes.is_active(node.slot());
        let target = pulls.then(|| target_in_space(graph, physics, node.slot())).flatten();
        if let Some(target) = target {
            pull(graph, physics, node, [blend.pulled_to, Some(target)], blend.stiffness);
        }
        graph.stores.edit(node, |blend: &mut Blend| blend.pulled_to = target);
    }
}

/// The spring is taken implicitly, so it is stable at any stiffness.
fn pull(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, targets: [Option<Pose>; 2], stiffness: f32) {
    // Without the target of the step before, there is no telling how fast that moves.
    let ([Some(from), Some(to)], Some(body)) = (targets, physics.body(node)) else { return };
    if body.sleeping && from == to {
        return;
    }
    let (delta, arm) =
        (graph.time.delta(), body.pose.rotation.conjugate() * (body.center_of_mass - body.pose.position));
    let (spring, damper) = (stiffness * stiffness * delta, 2.0 * stiffness * delta);
    let pulled = |velocity: Vec3, gap: Vec3, travel: Vec3| {
        velocity
            + (gap * spring + (travel / delta - velocity) * (damper + spring * delta)) / (1.0 + damper + spring * delta)
    };
    let velocity = pulled(body.velocity, from * arm - body.center_of_mass, to * arm - from * arm);
    let [gap, travel] =
        [(from, body.pose), (to, from)].map(|(to, from)| short_turn(to.rotation * from.rotation.conjugate()));
    let spin = pulled(body.angular_velocity, gap, travel);
    if velocity.is_finite() && spin.is_finite() {
        [Push::Velocity(velocity), Push::AngularVelocity(spin)].into_iter().for_each(|push| physics.push(node, push));
    }
}
