//! Where a mover writes: to its node's transform, or to the pose target of a node that is blended or being handed over.

use fourfold_core::{NodeId, Result, Transform, require};
use fourfold_graph::{Authority, SceneGraph};
use fourfold_motion::smooth;
use fourfold_solver::Pose;
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::component::{Descriptor, Exposure, Site, defaults};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Fade {
    pub(crate) from: f32,
    /// How fast the share was changing, so that a fade which interrupts another makes no jump in velocity.
    pub(crate) rate: f32,
    pub(crate) to: f32,
    pub(crate) seconds: f32,
    pub(crate) steps: u32,
}

/// A pose that goes on as it was going, and slows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Coast {
    pub(crate) transform: Transform,
    pub(crate) velocity: Vec3,
    pub(crate) spin: Vec3,
}

/// The state of a node that [`Authority::Blended`] owns.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Blend {
    /// What its movers write, in place of its transform.
    pub(crate) target: Transform,
    /// The target's share of the pose.
    pub(crate) share: f32,
    pub(crate) rate: f32,
    pub(crate) fade: Option<Fade>,
    /// Who gets the node when the fade ends.
    pub(crate) heir: Option<Authority>,
    /// During a handover, the one mover that may write the target.
    pub(crate) writer: Option<Authority>,
    /// What has the rest of the pose, if the body does not.
    pub(crate) coast: Option<Coast>,
    /// The frequency of the spring that pulls its body to the target, and where in its physics world that last was.
    pub(crate) stiffness: f32,
    pub(crate) pulled_to: Option<Pose>,
    /// The turn from the other pose to the target, on the side that the mix has taken.
    pub(crate) apart: Quat,
}

impl Descriptor for Blend {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Blend";
    const REPLACEABLE: bool = true;
    const RANK: i32 = -2;
    const EXPOSURE: Exposure = Exposure::Stored;

    defaults! {
        Blend = Blend::new(Transform::IDENTITY, 0.0), needs share => runs rate fade heir writer coast pulled_to apart;
    }

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, _: &SceneGraph, _: &(), _: Site) -> Result<()> {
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

    pub(crate) fn fade_to(&self, to: f32, seconds: f32) -> Fade {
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

#[inline]
pub(crate) fn blend_of(graph: &SceneGraph, slot: u32) -> Option<&Blend> {
    (graph.nodes.owner(slot) == Some(Authority::Blended)).then(|| graph.stores.component(slot)).flatten()
}

pub(crate) fn is_simulated_blend(graph: &SceneGraph, slot: u32) -> bool {
    blend_of(graph, slot).is_some_and(Blend::is_simulated)
}

/// What a node's movers last wrote.
pub(crate) fn target_transform(graph: &SceneGraph, slot: u32) -> Transform {
    blend_of(graph, slot).map_or(graph.nodes.local(slot), |blend| blend.target)
}

/// Whether a mover owns a node, or is being handed it.
pub(crate) fn is_moved_by(graph: &SceneGraph, slot: u32, mover: Authority) -> bool {
    blend_of(graph, slot).map_or(graph.nodes.owner(slot), |blend| blend.writer) == Some(mover)
}

/// Claims a node for a mover, and gives the transform to carry on from. If it cannot, it warns once.
#[inline(always)]
pub(crate) fn begin_write(graph: &mut SceneGraph, slot: u32, mover: Authority) -> Option<Transform> {
    match blend_of(graph, slot) {
        Some(blend) => blend.admits(mover).then_some(blend.target),
        None => graph.may_write(slot, mover).then(|| graph.nodes.local(slot)),
    }
}

/// Stores the checked transform of a mover that has a grip.
#[inline(always)]
pub(crate) fn end_write(graph: &mut SceneGraph, slot: u32, transform: Transform, jumped: bool) {
    match blend_of(graph, slot).map(|blend| blend.share == 1.0 && blend.fade.is_none()) {
        None => graph.nodes.travel(slot, transform),
        Some(is_shown) => {
            set_target(graph, slot, transform);
            if !(is_shown && jumped) {
                return;
            }
            graph.nodes.write(slot, transform);
        }
    }
    if jumped {
        graph.nodes.snap(slot);
    }
}

/// Stores a checked transform that the application set, whoever owns the node.
pub(crate) fn set_pose(graph: &mut SceneGraph, slot: u32, transform: Transform) {
    if blend_of(graph, slot).is_some() {
        set_target(graph, slot, transform);
    } else {
        graph.note_direct_write(slot);
        graph.nodes.place(slot, transform);
    }
}

fn set_target(graph: &mut SceneGraph, slot: u32, transform: Transform) {
    graph.stores.component_mut(slot).into_iter().for_each(|blend: &mut Blend| blend.target = transform);
}

/// Starts a blend again from where its node has just been put, and perhaps from a new velocity and angular
/// velocity.
pub(crate) fn rebase_blend(graph: &mut SceneGraph, slot: u32, motion: Option<(Vec3, Vec3)>) {
    let (transform, Some(blend)) = (graph.nodes.local(slot), graph.stores.component_mut::<Blend>(slot)) else {
        return;
    };
    blend.target = transform;
    if let Some(coast) = &mut blend.coast {
        let (velocity, spin) = motion.unwrap_or((coast.velocity, coast.spin));
        *coast = Coast { transform, velocity, spin };
    }
}

/// Has a pull take no jump of its target for travel.
pub(crate) fn reset_pull(graph: &mut SceneGraph, node: NodeId) {
    graph.stores.edit(node, |blend: &mut Blend| blend.pulled_to = None);
}

/// Frees a node whose body the solver no longer moves from what needed that.
pub(crate) fn end_blend(graph: &mut SceneGraph, node: NodeId) {
    if blend_of(graph, node.slot()).is_some_and(|blend| blend.coast.is_none()) {
        graph.stores.take::<Blend>(node);
        graph.nodes.name_owner(node.slot(), None);
    }
}

/// Turns a node for a constraint, which works on top of animation and kinematics. `rotation` is told how much of
/// the node's pose is theirs.
pub(crate) fn constrain(graph: &mut SceneGraph, slot: u32, rotation: impl FnOnce(f32) -> Quat) {
    let share = match (blend_of(graph, slot), graph.nodes.owner(slot)) {
        (Some(blend), _) => blend.share,
        (None, None | Some(Authority::Animation | Authority::Kinematic | Authority::Constraint)) => 1.0,
        (None, Some(_)) => {
            graph.may_write(slot, Authority::Constraint);
            return;
        }
    };
    if let Some(Ok(transform)) = (share > 0.0).then(|| graph.nodes.local(slot).rotation(rotation(share)).checked()) {
        graph.nodes.leave_trail(slot);
        match is_simulated_blend(graph, slot) {
            true => _ = graph.nodes.write_solved(slot, transform),
            false => graph.nodes.write(slot, transform),
        }
    }
}

pub(crate) fn pose_target(graph: &SceneGraph, node: NodeId) -> Result<Transform> {
    Ok(target_transform(graph, graph.nodes.slot(node)?))
}

/// By the end of its fade, a coasting pose has lost about this many factors of e of its speed. It brakes gently at
/// first.
const BRAKING: f32 = 3.0;

impl Blend {
    /// Returns whether its fade ended.
    pub(crate) fn advance(&mut self, delta: f32) -> bool {
        let Some(Fade { from, rate, to, seconds, steps }) = &mut self.fade else { return false };
        *steps += 1;
        let progress = *steps as f32 * delta / *seconds;
        let carried = *rate * *seconds * progress * (1.0 - progress) * (1.0 - progress);
        let share = (*from + (*to - *from) * smooth(progress) + carried).clamp(0.0, 1.0);
        (self.share, self.rate) = if progress < 0.9999 { (share, (share - self.share) / delta) } else { (*to, 0.0) };
        if let Some(coast) = &mut self.coast {
            let kept = 1.0 / (1.0 + 2.0 * BRAKING * progress * delta / *seconds);
            (coast.velocity, coast.spin) = (coast.velocity * kept, coast.spin * kept);
            coast.transform.position += coast.velocity * delta;
            coast.transform.rotation =
                (Quat::from_scaled_axis(coast.spin * delta) * coast.transform.rotation).normalize();
        }
        self.fade.take_if(|_| progress >= 0.9999).is_some()
    }

    /// The turn from the other pose to the mix.
    pub(crate) fn shared_turn(&self) -> Quat {
        let angle = 2.0 * libm::atan2f(self.apart.xyz().length(), self.apart.w);
        Quat::from_scaled_axis(self.apart.xyz().normalize_or_zero() * angle * self.share)
    }

    /// The pose, given the one that the target shares it with.
    pub(crate) fn mix(&mut self, other: Transform) -> Transform {
        match self.share {
            0.0 | 1.0 => {
                self.apart = Quat::IDENTITY;
                if self.share == 0.0 { other } else { self.target }
            }
            share => {
                // The two may be half a turn apart, where the short way round changes sides. The mix keeps its side.
                let turn = self.target.rotation * other.rotation.conjugate();
                self.apart = if turn.dot(self.apart) < 0.0 { -turn } else { turn };
                let part = self.shared_turn();
                if self.apart.w < -0.9 {
                    // Near a whole turn apart there is no side to keep.
                    self.apart = -self.apart;
                }
                other.lerp(&self.target, share).rotation(part * other.rotation)
            }
        }
    }
}
