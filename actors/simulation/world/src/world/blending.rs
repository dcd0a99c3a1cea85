//! The world's calls for blends and handovers.

use fourfold_core::{NodeId, Result, Transform};
use fourfold_graph::Authority;

use super::World;
use crate::blending::Ragdoll;
use crate::targets::Blend;
use crate::{blending, targets};

impl World {
    /// Builds a ragdoll on a skeleton as it stands, which should be its rest pose, and returns the bones that got
    /// bodies.
    ///
    /// It starts at a [blend](Self::set_blend) of 1, and so follows its animation and pushes what it touches. A blend
    /// of 0 lets it fall, and 1 over a second brings it back.
    ///
    /// # Errors
    ///
    /// A bone is missing, is in a 2D world, or has a body, a collider or a joint already, or the skeleton has no size.
    pub fn add_ragdoll(&mut self, ragdoll: &Ragdoll) -> Result<Vec<NodeId>> {
        self.build_ragdoll(ragdoll).map_err(|error| error.context("cannot build the ragdoll"))
    }

    fn build_ragdoll(&mut self, ragdoll: &Ragdoll) -> Result<Vec<NodeId>> {
        let mut bones = Vec::new();
        for (node, body, collider, joint) in blending::ragdoll_parts(&self.graph, &self.physics, ragdoll)? {
            self.put(node, Blend::new(targets::target_transform(&self.graph, node.slot()), 1.0));
            self.graph.nodes.hand_to(node.slot(), Authority::Blended);
            self.insert(node, (body, collider))?;
            self.insert(node, joint)?;
            bones.push(node);
        }
        Ok(bones)
    }

    /// Gives a node to another owner, which takes up the velocity that it has. The movers that lose it stay on the
    /// node, are refused without a warning, and can be given it back.
    ///
    /// | To | What happens |
    /// | --- | --- |
    /// | `Physics` | Its body becomes dynamic, or it gets one. Over the seconds, the pose passes from its movers' to the body's. |
    /// | `Kinematic` | Its `Motion` or other mover starts from its velocity, so zero seconds is smooth for all but a path. |
    /// | Any other | Over the seconds, the pose passes from where it was going to what the new owner writes. Zero is a cut. |
    ///
    /// Until the seconds have passed, its authority is `Blended`. A dynamic body that physics does not own follows its
    /// node.
    ///
    /// # Errors
    ///
    /// The new owner is `Blended` or `Frame`, the node is a reference frame, or a character is given to physics.
    pub fn hand_over(&mut self, node: NodeId, to: Authority, seconds: f32) -> Result<()> {
        blending::hand_over(&mut self.graph, &mut self.physics, node, to, seconds)
    }

    /// Sets how much of the pose of each dynamic body on and below a node is its animation's, from 0 to 1. The rest is
    /// physics'. The share gets there smoothly over the seconds.
    ///
    /// The nodes' animators, tweens and other movers then write their [pose targets](Self::pose_target). At 1 a body
    /// follows its target and pushes others. Under 1 it is simulated, starting with the velocity that it had. Falling
    /// to 0 at once makes no jump, since the body then starts from the pose that was shown. Rising needs time, since
    /// the body may be anywhere.
    pub fn set_blend(&mut self, node: NodeId, share: f32, seconds: f32) -> Result<()> {
        blending::set_blend(&mut self.graph, &mut self.physics, node, share, seconds)
    }

    /// Has each blended body on and below a node pulled to its pose target while it is simulated, by a spring that does
    /// not overshoot, of this many radians a second. At a blend of 0 and a stiffness of about 20, a figure plays its
    /// animation and still gives way to blows, joints and walls. The default of zero leaves it limp.
    pub fn set_pose_stiffness(&mut self, node: NodeId, stiffness: f32) -> Result<()> {
        blending::set_pose_stiffness(&mut self.graph, &mut self.physics, node, stiffness)
    }

    /// The transform that a node's animation and kinematics ask for. It is the node's own unless the node is
    /// [blended](Self::set_blend) or being [handed over](Self::hand_over).
    pub fn pose_target(&self, node: NodeId) -> Result<Transform> {
        targets::pose_target(&self.graph, node)
    }
}
