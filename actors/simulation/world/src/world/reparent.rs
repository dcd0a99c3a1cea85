//! Changing a node's parent without moving it or changing how it moves.

use fourfold_core::{NodeId, Result, Transform};
use fourfold_graph::Authority;
use fourfold_motion::ReferenceFrame;
use glam::{Affine3A, Vec3};

use super::World;
use crate::frames::pivot_motion;
use crate::physics::Character;
use crate::{frames, movers, particles, targets};

impl World {
    /// Puts a node under another, or with `None` at the root, where it is and moving as it does in the world. Whatever
    /// steps off a moving deck keeps the deck's velocity.
    ///
    /// The motion is kept by a reference frame, by each body that the solver moves, on the node or below it, and by a
    /// `Motion` or another mover with a velocity. A `Character` keeps it until it lands. A node with none of them then
    /// rests in its new parent. A transform cannot shear, so a node that a stretched parent skews comes out square.
    ///
    /// Tweens, clips, paths and goals that are points are in the parent's space, and will go on in the new one's. End
    /// them first.
    ///
    /// # Errors
    ///
    /// As for [`set_parent`](Self::set_parent), or the new parent is scaled to nothing.
    pub fn reparent(&mut self, node: NodeId, parent: impl Into<Option<NodeId>>) -> Result<()> {
        let (slot, parent) = (self.graph.nodes.slot(node)?, parent.into());
        self.check_new_parent(node, parent)?;
        let (above, old) = (parent.map(NodeId::slot), self.graph.nodes.local(slot));
        let seen = frames::relate(&self.graph, &self.physics, Some(slot), above);
        let (mut rotation, mut scale) = (seen.frame.rotation.normalize(), seen.scale.as_vec3());
        // A stretched ancestor stretches along its own axes, which only matrices can tell.
        let inwards = above.map_or(Affine3A::IDENTITY, |above| self.graph.nodes.world_matrix(above).inverse());
        let (exact, assumed) = (
            inwards * self.graph.nodes.world_matrix(slot),
            Transform::IDENTITY.rotation(rotation.as_quat()).scale(scale).matrix(),
        );
        if !exact.matrix3.abs_diff_eq(assumed.matrix3, 1e-4 * scale.abs().max_element()) {
            let (stretch, turn, _) = exact.to_scale_rotation_translation();
            (rotation, scale) = (turn.as_dquat().normalize(), stretch);
        }
        let position = seen.frame.origin.as_vec3() - old.pivot + rotation.as_quat() * (scale * old.pivot);
        let transform = Transform::from(position).rotation(rotation.as_quat()).scale(scale).pivot(old.pivot);
        let transform = transform.checked().map_err(|error| error.context(self.graph.describe(node)))?;

        let (old_space, new_space) =
            (self.physics.space_of(&self.graph, slot), self.physics.space_under(&self.graph, above));
        let bodies = self.graph.nodes.hierarchy.subtree(slot).filter(|&below| {
            self.physics.moves(self.graph.nodes.id(below)) && self.physics.space_of(&self.graph, below) == old_space
        });
        let motions: Vec<_> = bodies
            .map(|body| {
                (
                    self.graph.nodes.id(body),
                    frames::seen_from(&self.graph, &self.physics, Some(body), new_space.map(NodeId::slot)),
                )
            })
            .collect();

        let [from, to] = [old_space, new_space].map(|space| space.map(NodeId::slot));
        let stride = self.get::<Character>(node).ok().map(|character| {
            (
                frames::seen_from(&self.graph, &self.physics, Some(slot), to).velocity.as_vec3(),
                frames::carry_vector(&self.graph, &self.physics, character.own_velocity().as_dvec3(), from, to)
                    .as_vec3(),
            )
        });

        self.graph.nodes.set_parent(slot, above);
        particles::reset_emitter_motion(&mut self.graph, slot);
        if let Some(frame) = self.graph.stores.component_mut::<ReferenceFrame>(slot) {
            let inertial = frame.inertial;
            *frame = seen.frame.rotation(rotation);
            frame.inertial = inertial;
        }
        if self.graph.nodes.matrix(slot).is_some() {
            let origin = Vec3::from(transform.matrix().translation);
            self.graph
                .nodes
                .set_matrix(slot, Some(Affine3A::from_scale_rotation_translation(scale, transform.rotation, origin)));
        }
        self.graph.nodes.write(slot, transform);
        let motion = pivot_motion(&transform, &seen.frame);
        targets::rebase_blend(&mut self.graph, slot, Some(motion));
        let is_kinematic = targets::is_moved_by(&self.graph, slot, Authority::Kinematic);
        movers::set_own_motion(&mut self.graph, node, motion, is_kinematic);
        if let Some((velocity, own)) = stride {
            let place = frames::seen_in_space(&self.graph, &self.physics, slot).origin.as_vec3();
            self.physics.launch_character(&mut self.graph, node, place, velocity, Some(own));
        }
        frames::settle_frames(&mut self.graph, &self.physics, slot);
        self.sync();
        motions.into_iter().for_each(|(body, motion)| self.physics.launch(&mut self.graph, body, motion));
        Ok(())
    }
}
