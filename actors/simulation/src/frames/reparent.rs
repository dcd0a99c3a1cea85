//! Changing a node's parent without moving it or changing how it moves.

use fourfold_messages::{NodeId, Result, Transform};
use fourfold_motion::ReferenceFrame;
use glam::{Affine3A, Vec3};

use super::relation::pivot_motion;
use crate::{Authority, Character, World};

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
        let (slot, parent) = (self.nodes.slot(node)?, parent.into());
        self.check_new_parent(node, parent)?;
        let (above, old) = (parent.map(NodeId::slot), *self.nodes.local(slot));
        let seen = self.relate(Some(slot), above);
        let (mut rotation, mut scale) = (seen.frame.rotation.normalize(), seen.scale.as_vec3());
        // A stretched ancestor stretches along its own axes, which only matrices can tell.
        let inwards = above.map_or(Affine3A::IDENTITY, |above| self.nodes.world_matrix(above).inverse());
        let (exact, assumed) = (
            inwards * self.nodes.world_matrix(slot),
            Transform::IDENTITY.rotation(rotation.as_quat()).scale(scale).matrix(),
        );
        if !exact.matrix3.abs_diff_eq(assumed.matrix3, 1e-4 * scale.abs().max_element()) {
            let (stretch, turn, _) = exact.to_scale_rotation_translation();
            (rotation, scale) = (turn.as_dquat().normalize(), stretch);
        }
        let position = seen.frame.origin.as_vec3() - old.pivot + rotation.as_quat() * (scale * old.pivot);
        let transform = Transform::from(position).rotation(rotation.as_quat()).scale(scale).pivot(old.pivot);
        let transform = transform.checked().map_err(|error| error.context(self.describe(node)))?;

        let (old_space, new_space) = (self.space_of(slot), self.space_under(above));
        let bodies = self
            .nodes
            .hierarchy
            .subtree(slot)
            .filter(|&below| self.physics.moves(self.nodes.id(below)) && self.space_of(below) == old_space);
        let motions: Vec<_> =
            bodies.map(|body| (self.nodes.id(body), self.seen_from(Some(body), new_space.map(NodeId::slot)))).collect();

        let [from, to] = [old_space, new_space].map(|space| space.map(NodeId::slot));
        let stride = self.get::<Character>(node).ok().map(|character| {
            (
                self.seen_from(Some(slot), to).velocity.as_vec3(),
                self.carry_vector(character.own_velocity().as_dvec3(), from, to).as_vec3(),
            )
        });

        self.nodes.set_parent(slot, above);
        self.uproot_emitters(slot);
        if let Some(frame) = self.stores.component_mut::<ReferenceFrame>(slot) {
            let inertial = frame.inertial;
            *frame = seen.frame.rotation(rotation);
            frame.inertial = inertial;
        }
        if self.nodes.matrix(slot).is_some() {
            let origin = Vec3::from(transform.matrix().translation);
            self.nodes
                .set_matrix(slot, Some(Affine3A::from_scale_rotation_translation(scale, transform.rotation, origin)));
        }
        self.nodes.write(slot, transform);
        let motion = pivot_motion(&transform, &seen.frame);
        self.rebase_blend(slot, Some(motion));
        self.set_own_motion(node, motion, self.is_moved_by(slot, Authority::Kinematic));
        stride.into_iter().for_each(|(velocity, own)| self.launch_character(node, velocity, Some(own)));
        self.settle_frames(slot);
        self.sync_physics();
        motions.into_iter().for_each(|(body, motion)| self.launch(body, motion));
        Ok(())
    }
}
