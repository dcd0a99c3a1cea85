//! Changing who moves a node, with no jump in its place or its velocity.

use fourfold_messages::{NodeId, Result, require};
use fourfold_motion::ReferenceFrame;
use fourfold_solver::{Body, BodyKind};

use super::{Blend, Coast};
use crate::{Authority, Character, World};

fn check_seconds(seconds: f32) -> Result<()> {
    require!(seconds >= 0.0 && seconds.is_finite(), "{seconds} s is negative or not finite");
    Ok(())
}

impl World {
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
        let slot = self.nodes.slot(node)?;
        let checked = self.check_handover(node, to).and(check_seconds(seconds));
        checked.map_err(|error| error.context(format_args!("cannot hand {} over", self.describe(node))))?;
        if to == Authority::Physics && self.nodes.owner(slot) == Some(to) && self.is_dynamic(node) {
            self.nodes.hand_to(slot, to);
            return Ok(());
        }
        let (in_space, own) = (self.seen_in_space(slot), self.motion_in_parent(slot));
        let (transform, target) = (*self.nodes.local(slot), self.aimed(slot));
        let before = self.blend_of(slot).copied();
        // A character starts from where it is, and a body from where a handover that it interrupts has got to.
        let is_coasting = before.is_some_and(|blend| blend.coast.is_some());
        let is_sudden = if to == Authority::Physics {
            is_coasting
        } else {
            to == Authority::Kinematic && self.has::<Character>(node)
        };
        let seconds = if is_sudden { 0.0 } else { seconds };
        if let Some(blend) = before.filter(|blend| to == Authority::Physics && seconds > 0.0 && blend.is_simulated()) {
            let fade = Some(blend.fade_to(0.0, seconds));
            self.put(node, Blend { fade, heir: Some(to), ..blend });
            return Ok(());
        }
        let mut blend = Blend { heir: Some(to), writer: Some(to), ..Blend::new(transform, 0.0) };
        if to == Authority::Physics {
            let body = self.dynamic_body(node);
            blend.writer = before.map_or(self.nodes.owner(slot), |blend| blend.writer);
            self.nodes.hand_to(slot, to);
            self.put(node, body);
            (blend.share, blend.target) = (1.0, target);
        } else {
            blend.coast = Some(Coast { transform, velocity: own.0, spin: own.1 });
            self.set_own_motion(node, own, to == Authority::Kinematic);
        }
        if seconds > 0.0 {
            blend.fade = Some(blend.fade_to(1.0 - blend.share, seconds));
            self.put(node, blend);
        } else {
            _ = self.stores.take::<Blend>(node);
        }
        self.nodes.hand_to(slot, if seconds > 0.0 { Authority::Blended } else { to });
        self.launch(node, in_space);
        if to == Authority::Kinematic {
            self.launch_character(node, in_space.velocity.as_vec3(), None);
        }
        self.sync_physics();
        Ok(())
    }

    fn check_handover(&self, node: NodeId, to: Authority) -> Result<()> {
        require!(to != Authority::Blended, "a blend needs its share. Use `set_blend`");
        require!(
            to != Authority::Frame && !self.has::<ReferenceFrame>(node),
            "a reference frame moves by its own component"
        );
        if to == Authority::Physics {
            require!(!self.has::<Character>(node), "it is a character. Remove that first");
            self.dynamic_body(node).check(self.physics_settings(node.slot()))?;
        }
        Ok(())
    }

    /// The body that a node has once it is handed to physics.
    fn dynamic_body(&self, node: NodeId) -> Body {
        self.get::<Body>(node).copied().unwrap_or(Body::dynamic()).kind(BodyKind::Dynamic)
    }

    fn is_dynamic(&self, node: NodeId) -> bool {
        self.get::<Body>(node).is_ok_and(|body| body.kind == BodyKind::Dynamic)
    }

    /// The dynamic bodies on and below a node, parents first.
    fn blendable(&self, node: NodeId) -> Result<Vec<NodeId>> {
        let bodies: Vec<_> =
            self.traverse(node)?.filter(|&node| self.is_dynamic(node) && !self.has::<ReferenceFrame>(node)).collect();
        if bodies.is_empty() { Err(self.lacks(node, "dynamic Body on or below it, to blend")) } else { Ok(bodies) }
    }

    /// Sets how much of the pose of each dynamic body on and below a node is its animation's, from 0 to 1. The rest is
    /// physics'. The share gets there smoothly over the seconds.
    ///
    /// The nodes' animators, tweens and other movers then write their [pose targets](Self::pose_target). At 1 a body
    /// follows its target and pushes others. Under 1 it is simulated, starting with the velocity that it had. Falling
    /// to 0 at once makes no jump, since the body then starts from the pose that was shown. Rising needs time, since
    /// the body may be anywhere.
    pub fn set_blend(&mut self, node: NodeId, share: f32, seconds: f32) -> Result<()> {
        require!((0.0..=1.0).contains(&share), "{}: the blend {share} is not from 0 to 1", self.describe(node));
        check_seconds(seconds).map_err(|error| error.context(self.describe(node)))?;
        let bodies = self.blendable(node)?;
        let motions: Vec<_> = bodies.iter().map(|body| self.seen_in_space(body.slot())).collect();
        let mut retyped = Vec::new();
        for (body, motion) in bodies.into_iter().zip(motions) {
            let (slot, was_simulated) = (body.slot(), self.physics.moves(body));
            let mut blend = match self.blend_of(slot) {
                Some(&blend) if blend.coast.is_none() => blend,
                coasting => Blend::new(self.aimed(slot), if was_simulated || coasting.is_some() { 0.0 } else { 1.0 }),
            };
            let drops = seconds == 0.0 && share == 0.0 && blend.share > 0.0;
            let fade = (seconds > 0.0 && share != blend.share).then_some(blend.fade_to(share, seconds));
            blend = Blend {
                fade,
                rate: fade.map_or(0.0, |fade| fade.rate),
                share: fade.map_or(share, |fade| fade.from),
                heir: None,
                writer: None,
                ..blend
            };
            self.put(body, blend);
            self.nodes.hand_to(slot, Authority::Blended);
            if was_simulated && !blend.is_simulated() {
                self.nodes.write(slot, blend.target);
                self.nodes.snap(slot);
            }
            retyped.extend((drops || was_simulated != blend.is_simulated()).then_some((body, motion)));
        }
        retyped.into_iter().for_each(|(body, motion)| self.launch(body, motion));
        self.sync_physics();
        Ok(())
    }

    /// Has each blended body on and below a node pulled to its pose target while it is simulated, by a spring that does
    /// not overshoot, of this many radians a second. At a blend of 0 and a stiffness of about 20, a figure plays its
    /// animation and still gives way to blows, joints and walls. The default of zero leaves it limp.
    pub fn set_pose_stiffness(&mut self, node: NodeId, stiffness: f32) -> Result<()> {
        require!(
            (0.0..=1e6).contains(&stiffness),
            "{}: the stiffness {stiffness} is not from 0 to a million",
            self.describe(node)
        );
        let blended: Vec<_> = self.traverse(node)?.filter(|node| self.blend_of(node.slot()).is_some()).collect();
        if blended.is_empty() {
            return Err(self.lacks(node, "blended body on or below it. Call `set_blend` first"));
        }
        for node in blended {
            self.stores.edit(node, |blend: &mut Blend| blend.stiffness = stiffness);
            _ = self.body_mut(node).map(|mut body| body.wake());
        }
        Ok(())
    }
}
