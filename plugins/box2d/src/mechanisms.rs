//! The bodies that hang from a joint: what they weigh on it, and moving them with it.

use std::collections::BTreeSet;

use b2::types::BodyType;
use box2d_rust as b2;
use fourfold::solver::JointLoad;
use fourfold::{Error, ErrorCode, NodeId, Result};

use crate::bodies::Velocity;
use crate::frame::{Frame, from_b2, turn_of};
use crate::joints::JointEntry;
use crate::solver::Box2d;

/// The dynamic bodies on one side of a joint.
struct Branch {
    bodies: BTreeSet<i32>,
    /// Whether nothing but that joint holds them.
    is_free: bool,
}

impl Box2d {
    fn branch(&self, entry: &JointEntry, side: usize) -> Branch {
        let own: Vec<_> = entry.ids.iter().filter_map(|&id| self.joint_index(id)).collect();
        let is_spring = |joint: i32| {
            let sim = b2::joint::get_joint_sim_ref(&self.world, joint);
            sim.joint_type() == b2::joint::JointType::Distance
                && sim.distance().enable_spring
                && !sim.distance().enable_limit
        };
        let (mut branch, mut waiting) = (Branch { bodies: BTreeSet::new(), is_free: true }, vec![entry.bodies[side]]);
        while let Some(body) = waiting.pop() {
            if body == entry.bodies[1 - side] || self.kind(body) != BodyType::Dynamic {
                branch.is_free = false;
            } else if branch.bodies.insert(body) {
                waiting.extend(
                    self.joined_to(body)
                        .filter(|&(joint, _)| !own.contains(&joint) && !is_spring(joint))
                        .map(|it| it.1),
                );
            }
        }
        branch
    }

    /// Of the bodies that are joined to a joint's own, as if they were one.
    pub(crate) fn load_on(&self, node: NodeId) -> Option<JointLoad> {
        let entry = self.state.joints.get(&node).filter(|entry| self.joint_index(entry.ids[0]).is_some())?;
        let (stance, (length, effort), mut load) =
            (self.stance(entry, 0.0), entry.units(self.scale()), JointLoad::default());
        for index in self.branch(entry, 1).bodies {
            let (body, arm) =
                (&self.world.bodies[index as usize], (self.center(index) - stance.ends[1].position).as_vec2());
            let (way, own) = if entry.is_hinge() { (arm.perp(), body.inertia) } else { (stance.axis, 0.0) };
            load.inertia += (own + body.mass * way.length_squared()) * effort / length;
            load.holding_effort -=
                from_b2(self.world.gravity).dot(way) * body.mass * self.sim(index).gravity_scale * effort;
        }
        Some(load)
    }

    /// Moves what hangs from a hinge or a slider, so that it is at rest at a position.
    pub(crate) fn place_branch(&mut self, node: NodeId, position: f32) -> Result<Vec<NodeId>> {
        let entry = &self.state.joints[&node];
        let free = [(1, 1.0), (0, -1.0)]
            .into_iter()
            .map(|(side, sign)| (self.branch(entry, side), sign))
            .find(|it| it.0.is_free);
        let Some((Branch { bodies, .. }, sign)) = free else {
            return Err(Error::new(
                ErrorCode::UnsupportedPhysicsFeature,
                "box2d cannot put a joint that is in a loop at a position",
            ));
        };
        let (stance, goal) = (self.stance(entry, 0.0), f64::from(position / entry.units(self.scale()).0));
        let (change, pivot) = ((goal - stance.position) * sign, stance.ends[1].position);
        let moved = match entry.is_hinge() {
            true => Frame { position: pivot, turn: turn_of(change) },
            false => Frame { position: pivot + stance.axis.as_dvec2() * change, ..Frame::IDENTITY },
        };
        for &index in &bodies {
            let Frame { position, turn } = moved * self.frame(index).seen_from(pivot);
            self.jump(index, Frame { position, turn: turn.normalize() });
            self.set_velocity(index, Velocity::default());
        }
        self.state
            .joints
            .entry(node)
            .and_modify(|entry| (entry.position, entry.status.position, entry.status.speed) = (goal, position, 0.0));
        let nodes: Vec<_> = bodies.into_iter().filter_map(|index| self.state.slots[index as usize].node).collect();
        self.state.strays.extend(&nodes);
        Ok(nodes)
    }
}
