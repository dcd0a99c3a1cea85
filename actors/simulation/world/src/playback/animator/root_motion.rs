//! Moving an animator's node by the travel in its clips.

use fourfold_animation::{Rig, Root, RootDelta, SampleJob};
use fourfold_core::{NodeId, Result, require};
use fourfold_graph::{Authority, Nodes, SceneGraph};
use fourfold_motion::short_turn;
use glam::{Affine3A, Quat, Vec3};

use crate::physics::{Character, Physics};
use crate::playback::Animation;
use crate::targets;

/// Takes a bone's travel over the ground out of the pose, and moves the animator's node by it, so that a looping walk
/// goes on and does not jump back. A [`Character`] on that node is walked by it, and so still collides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct RootMotion {
    bone: NodeId,
    turns: bool,
}

impl RootMotion {
    /// The travel of the position track of this bone, usually the hips, across the XZ plane of the animator's node.
    pub const fn of(bone: NodeId) -> Self {
        Self { bone, turns: false }
    }

    /// Takes its turning about +Y too.
    pub const fn turning(self) -> Self {
        Self { turns: true, ..self }
    }

    pub(super) fn resolve(self, graph: &SceneGraph, node: NodeId, rig: &Rig) -> Result<Root> {
        let (name, slot) = (graph.describe(self.bone), graph.nodes.slot(self.bone)?);
        let target = rig.targets.iter().position(|&target| target == self.bone);
        let up = to_figure(&graph.nodes, slot, node).map(|matrix| matrix.inverse().transform_vector3(Vec3::Y));
        require!(target.is_some(), "{name} cannot give root motion, since it is not one of the animator's targets");
        require!(up.is_some(), "{name} cannot give root motion, since it is not below the animator's node");
        Ok(Root { target: target.unwrap_or(0), up: up.unwrap_or(Vec3::Y).normalize_or(Vec3::Y), turns: self.turns })
    }
}

/// From the space of a bone's parent to that of the animator's node.
fn to_figure(nodes: &Nodes, bone: u32, figure: NodeId) -> Option<Affine3A> {
    let mut matrix = Affine3A::IDENTITY;
    for above in nodes.hierarchy.lineage(bone).skip(1) {
        if above == figure.slot() {
            return Some(matrix);
        }
        matrix = nodes.local_matrix(above) * matrix;
    }
    None
}

/// How far the job's last figure goes in this step, in the space of its own node.
pub(super) fn stride(nodes: &Nodes, node: NodeId, job: &SampleJob) -> Option<RootDelta> {
    let figure = job.figures().last()?;
    let (root, base) = (figure.rig.root?, &job.passes[figure.passes.start]);
    let bone = nodes.slot(figure.rig.targets[root.target]).ok()?;
    let outwards = to_figure(nodes, bone, node)?;
    let (origin, mut turn, mut shift) = (Vec3::from(outwards.inverse().translation), Vec3::ZERO, Vec3::ZERO);
    for play in &job.plays[base.plays.clone()] {
        let own = root.stride(&figure.rig.repertoire.clips()[play.clip], play, nodes.local(bone).position);
        turn += short_turn(own.turn) * play.weight * base.weight;
        shift += (own.turn * origin - origin + own.shift) * play.weight * base.weight;
    }
    let turn = Quat::from_rotation_y(turn.dot(root.up) * outwards.matrix3.determinant().signum());
    Some(RootDelta { turn, shift: outwards.transform_vector3(shift) })
}

impl Animation {
    pub(super) fn end_root_motion(&self, graph: &mut SceneGraph, node: NodeId, rig: &Rig) {
        if rig.root.is_some() {
            self.release_if_unclaimed(graph, node);
        }
    }
}

pub(super) fn take_stride(
    graph: &mut SceneGraph,
    physics: &Physics,
    node: NodeId,
    RootDelta { turn, shift }: RootDelta,
) {
    let (slot, walks) = (node.slot(), graph.has::<Character>(node));
    let Some(mut transform) =
        targets::begin_write(graph, slot, if walks { Authority::Kinematic } else { Authority::Animation })
    else {
        return;
    };
    let shift = transform.matrix().transform_vector3(shift);
    if walks {
        physics.walk_character(graph, node, shift / graph.time.delta());
    } else {
        transform.position = graph.nodes.shifted(slot, transform.position, shift);
    }
    if let Ok(transform) = transform.rotation(transform.rotation * turn).checked() {
        targets::end_write(graph, slot, transform, false);
    }
}
