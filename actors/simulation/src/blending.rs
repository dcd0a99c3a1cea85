//! Nodes whose pose is a mix: of their movers' target with their body's pose, or with where they were going before a
//! handover.

mod handover;
mod pull;
mod ragdoll;
mod show;

use fourfold_messages::{NodeId, Result, Transform, require};
use fourfold_solver::Pose;
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

pub use ragdoll::Ragdoll;

use crate::scene::Behaviour;
use crate::{AnyComponent, Authority, World};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Fade {
    from: f32,
    /// How fast the share was changing, so that a fade which interrupts another makes no jump in velocity.
    rate: f32,
    to: f32,
    seconds: f32,
    steps: u32,
}

/// A pose that goes on as it was going, and slows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Coast {
    transform: Transform,
    velocity: Vec3,
    spin: Vec3,
}

/// The state of a node that [`Authority::Blended`] owns.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Blend {
    /// What its movers write, in place of its transform.
    target: Transform,
    /// The target's share of the pose.
    share: f32,
    rate: f32,
    fade: Option<Fade>,
    /// Who gets the node when the fade ends.
    pub(crate) heir: Option<Authority>,
    /// During a handover, the one mover that may write the target.
    writer: Option<Authority>,
    /// What has the rest of the pose, if the body does not.
    coast: Option<Coast>,
    /// The frequency of the spring that pulls its body to the target, and where in its physics world that last was.
    stiffness: f32,
    pulled_to: Option<Pose>,
    /// The turn from the other pose to the target, on the side that the mix has taken.
    apart: Quat,
}

impl AnyComponent for Blend {}

impl Behaviour for Blend {
    const TYPE_NAME: &'static str = "Blend";
    const REPLACEABLE: bool = true;

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, _: &World, _: crate::scene::Site) -> Result<()> {
        require!((0.0..=1.0).contains(&self.share), "the blend {} is not from 0 to 1", self.share);
        require!(self.stiffness >= 0.0 && self.stiffness.is_finite(), "the stiffness is negative or not finite");
        self.target.checked().map(drop)
    }
}

impl Blend {
    pub(crate) fn new(target: Transform, share: f32) -> Self {
        Self {
            target,
            share,
            rate: 0.0,
            fade: None,
            heir: None,
            writer: None,
            coast: None,
            stiffness: 0.0,
            pulled_to: None,
            apart: Quat::IDENTITY,
        }
    }

    fn fade_to(&self, to: f32, seconds: f32) -> Fade {
        Fade { from: self.share, rate: self.rate, to, seconds, steps: 0 }
    }

    /// Whether its body is dynamic. With all of the pose the target's, the body follows the node.
    pub(crate) fn is_simulated(&self) -> bool {
        self.coast.is_none() && (self.share < 1.0 || self.fade.is_some())
    }

    fn admits(&self, mover: Authority) -> bool {
        self.writer.is_none_or(|writer| writer == mover)
    }
}

impl World {
    #[inline]
    pub(crate) fn blend_of(&self, slot: u32) -> Option<&Blend> {
        (self.nodes.owner(slot) == Some(Authority::Blended)).then(|| self.stores.component(slot)).flatten()
    }

    pub(crate) fn is_simulated_blend(&self, slot: u32) -> bool {
        self.blend_of(slot).is_some_and(Blend::is_simulated)
    }

    /// Whether a node is just where the solver has its body, so that the solver knows its velocity.
    pub(crate) fn is_solved(&self, slot: u32) -> bool {
        let is_all_physics = self.blend_of(slot).is_some_and(|blend| blend.is_simulated() && blend.share == 0.0);
        (is_all_physics || self.nodes.owner(slot) == Some(Authority::Physics))
            && self.physics.moves(self.nodes.id(slot))
    }

    /// What a node's movers last wrote.
    pub(crate) fn aimed(&self, slot: u32) -> Transform {
        self.blend_of(slot).map_or(*self.nodes.local(slot), |blend| blend.target)
    }

    /// Whether a mover owns a node, or is being handed it.
    pub(crate) fn is_moved_by(&self, slot: u32, mover: Authority) -> bool {
        self.blend_of(slot).map_or(self.nodes.owner(slot), |blend| blend.writer) == Some(mover)
    }

    /// Claims a node for a mover, and gives the transform to carry on from. If it cannot, it warns once.
    #[inline(always)]
    pub(crate) fn grip(&mut self, slot: u32, mover: Authority) -> Option<Transform> {
        match self.blend_of(slot) {
            Some(blend) => blend.admits(mover).then_some(blend.target),
            None => self.may_write(slot, mover).then(|| *self.nodes.local(slot)),
        }
    }

    /// Stores the checked transform of a mover that has a grip.
    #[inline(always)]
    pub(crate) fn put_down(&mut self, slot: u32, transform: Transform, jumped: bool) {
        match self.blend_of(slot).map(|blend| blend.share == 1.0 && blend.fade.is_none()) {
            None => self.nodes.travel(slot, transform),
            Some(is_shown) => {
                self.set_target(slot, transform);
                if !(is_shown && jumped) {
                    return;
                }
                self.nodes.write(slot, transform);
            }
        }
        if jumped {
            self.nodes.snap(slot);
        }
    }

    pub(crate) fn set_target(&mut self, slot: u32, transform: Transform) {
        self.stores.component_mut(slot).into_iter().for_each(|blend: &mut Blend| blend.target = transform);
    }

    /// Starts a blend again from where its node has just been put, and perhaps from a new velocity and angular
    /// velocity.
    pub(crate) fn rebase_blend(&mut self, slot: u32, motion: Option<(Vec3, Vec3)>) {
        let (transform, Some(blend)) = (*self.nodes.local(slot), self.stores.component_mut::<Blend>(slot)) else {
            return;
        };
        blend.target = transform;
        if let Some(coast) = &mut blend.coast {
            let (velocity, spin) = motion.unwrap_or((coast.velocity, coast.spin));
            *coast = Coast { transform, velocity, spin };
        }
    }

    /// Has a pull take no jump of its target for travel.
    pub(crate) fn slacken_pull(&mut self, node: NodeId) {
        self.stores.edit(node, |blend: &mut Blend| blend.pulled_to = None);
    }

    /// Frees a node whose body the solver no longer moves from what needed that.
    pub(crate) fn end_blend(&mut self, node: NodeId) {
        if self.blend_of(node.slot()).is_some_and(|blend| blend.coast.is_none()) {
            self.stores.take::<Blend>(node);
            self.nodes.name_owner(node.slot(), None);
        }
    }

    /// Turns a node for a constraint, which works on top of animation and kinematics. `rotation` is told how much of
    /// the node's pose is theirs.
    pub(crate) fn constrain(&mut self, slot: u32, rotation: impl FnOnce(f32) -> Quat) {
        let share = match (self.blend_of(slot), self.nodes.owner(slot)) {
            (Some(blend), _) => blend.share,
            (None, None | Some(Authority::Animation | Authority::Kinematic | Authority::Constraint)) => 1.0,
            (None, Some(_)) => {
                self.may_write(slot, Authority::Constraint);
                return;
            }
        };
        if let Some(Ok(transform)) = (share > 0.0).then(|| self.nodes.local(slot).rotation(rotation(share)).checked()) {
            self.nodes.leave_trail(slot);
            match self.is_simulated_blend(slot) {
                true => _ = self.nodes.write_solved(slot, transform),
                false => self.nodes.write(slot, transform),
            }
        }
    }

    /// The transform that a node's animation and kinematics ask for. It is the node's own unless the node is
    /// [blended](Self::set_blend) or being [handed over](Self::hand_over).
    pub fn pose_target(&self, node: NodeId) -> Result<Transform> {
        Ok(self.aimed(self.nodes.slot(node)?))
    }

    /// How much of a node's pose is its pose target's, from 0 for a body that only the solver moves to 1.
    pub fn blend(&self, node: NodeId) -> Result<f32> {
        let slot = self.nodes.slot(node)?;
        Ok(self.blend_of(slot).map_or(f32::from(u8::from(!self.is_solved(slot))), |blend| blend.share))
    }
}
