//! Why a node does not move.

use fourfold_core::NodeId;
use fourfold_graph::Authority;
use fourfold_scene3d::Skin;
use fourfold_solver::{Axes, Body, BodyKind, Collider, Joint, SoftBody};
use glam::Vec3;

use super::{Reason, Why};
use crate::playback::{Animator, Timeline};
use crate::world::World;

/// No more of a skin's joints are looked at.
const BONE_LIMIT: usize = 64;
/// In metres or radians a second.
const REST_SPEED: f32 = 1e-4;

impl World {
    pub(super) fn why_still(&self, node: NodeId) -> Vec<Reason> {
        let paused = match (self.is_paused(), self.time_scale() == 0.0) {
            (true, _) => Some("The world is paused."),
            (_, is_stopped) => is_stopped.then_some("The time scale is zero."),
        };
        let paused = paused.map(|text| Reason { why: Why::Paused, node, text: text.into() });
        if let Ok(skin) = self.get::<Skin>(node) {
            let bones = || skin.joints().iter().copied().filter(|&bone| self.contains(bone) && !self.has::<Skin>(bone));
            let each: Vec<_> = bones().take(BONE_LIMIT).map(|bone| self.why_still(bone)).collect();
            if let Some(least) =
                each.into_iter().min_by_key(|all| (all.len(), all.iter().any(|it| it.why == Why::NoBody)))
            {
                return least;
            }
        }
        // It goes with any ancestor that moves.
        let mut own: Option<(NodeId, (Why, String))> = None;
        for above in self.lineage(node) {
            let Some(found) = self.own_stillness(above) else {
                return self.disabled(node).into_iter().chain(paused).collect();
            };
            if own.as_ref().is_none_or(|(_, (why, _))| *why == Why::NoBody && found.0 != Why::NoBody) {
                own = Some((above, found));
            }
        }
        let own = own.and_then(|(found, (why, words))| self.inherited(node, why, &words, |above| above == found));
        self.disabled(node).or(own).into_iter().chain(paused).collect()
    }

    /// Why a node stays where it is in its parent, as the rest of a sentence.
    fn own_stillness(&self, node: NodeId) -> Option<(Why, String)> {
        let (owner, body) = (self.graph.nodes.owner(node.slot()), self.get::<Body>(node).ok());
        let is_bodys = body.is_some_and(|body| body.kind.moves_its_node());
        let has_mover = self.graph.has_claimant(node.slot(), Authority::Kinematic);
        let is_playing = |holder: NodeId| {
            self.get::<Animator>(holder).is_ok_and(|it| !it.is_still())
                || self.get::<Timeline>(holder).is_ok_and(Timeline::is_playing)
        };
        let refused = match owner {
            Some(Authority::Blended | Authority::Frame) => return None,
            Some(Authority::Physics) => has_mover.then_some("mover"),
            Some(Authority::Kinematic) => is_bodys.then_some("body"),
            Some(_) if is_bodys => Some("body"),
            _ => (owner.is_some() && has_mover).then_some("mover"),
        };
        if let Some((refused, owner)) = refused.zip(owner) {
            return Some((Why::OtherOwner, format!("has the authority {owner:?}, so its {refused} cannot move it")));
        }
        let (why, words) = match (owner, body) {
            (Some(Authority::Animation), _) => {
                let holders = self.find_by_component::<Animator>().chain(self.find_by_component::<Timeline>());
                let (near, far): (Vec<_>, Vec<_>) =
                    holders.partition(|&holder| self.lineage(node).any(|it| it == holder));
                if if near.is_empty() { far } else { near }.into_iter().any(is_playing) {
                    return None;
                }
                (Why::NotPlaying, "is moved by an animator or a timeline that is not playing")
            }
            (Some(Authority::Kinematic | Authority::Constraint | Authority::Network), _) => return None,
            (_, Some(body)) => match (self.body_stillness(node, body), self.joint_holding(node)) {
                (None | Some((Why::Asleep, _)), Some(words)) => return Some((Why::Jointed, words)),
                (found, _) => found?,
            },
            _ if self.has::<Joint>(node) => (Why::NoBody, "is a joint, so it is its bodies that move"),
            _ if self.has::<SoftBody>(node) => return None,
            _ if self.has::<Collider>(node) => {
                (Why::NoBody, "has a collider and no body, so it is part of the fixed scenery")
            }
            _ => (Why::NoBody, "has no body, mover or animation, so only the application can move it"),
        };
        Some((why, words.into()))
    }

    /// Says which joint bears a load from a body that is at rest.
    fn joint_holding(&self, node: NodeId) -> Option<String> {
        let (body, metre) = (self.body(node).ok()?, self.physics().metre());
        let is_at_rest = body.velocity.length() < REST_SPEED * metre && body.angular_velocity.length() < REST_SPEED;
        let mut joints =
            self.iter::<Joint>().filter(|(_, joint)| is_at_rest && (joint.body == node || joint.base == Some(node)));
        joints.find_map(|(holder, joint)| {
            let status = self.joint(holder).ok().filter(|it| it.force != Vec3::ZERO || it.torque != Vec3::ZERO)?;
            let is_at_limit =
                joint.limits.is_some_and(|ends| ends.iter().any(|end| (end - status.position).abs() < 1e-3));
            let how = if is_at_limit {
                ", which is at its limit"
            } else if status.motor_effort != 0.0 {
                " and its motor"
            } else {
                ""
            };
            Some(format!("is at rest, held by the joint on {}{how}", self.graph.describe(holder)))
        })
    }

    fn body_stillness(&self, node: NodeId, body: &Body) -> Option<(Why, &'static str)> {
        let status = self.body(node).ok()?;
        let is_at_rest = status.velocity == Vec3::ZERO && status.angular_velocity == Vec3::ZERO;
        let space = self.physics_world_of(node).ok()?.and_then(|space| self.get(space).ok().copied());
        let gravity = space.unwrap_or_else(|| self.physics()).gravity * body.gravity_scale;
        match body.kind {
            BodyKind::Static => Some((Why::NotDynamic, "has a static body")),
            BodyKind::KinematicPosition => Some((Why::NotDynamic, "has a kinematic body, which only follows its node")),
            BodyKind::KinematicVelocity => {
                is_at_rest.then_some((Why::NotDynamic, "has a kinematic body with no velocity"))
            }
            _ if body.locked_translation == Axes::ALL && is_at_rest => {
                Some((Why::Locked, "has a body that is locked along every axis"))
            }
            _ if is_at_rest && gravity == Vec3::ZERO => {
                Some((Why::NoGravity, "has a body that is at rest and has no gravity"))
            }
            _ => status
                .sleeping
                .then_some((Why::Asleep, "has a body that is asleep, until something touches or pushes it")),
        }
    }
}
