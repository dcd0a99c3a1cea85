//! Joints and gears: what is kept of each between steps, and their form in an island.

use std::collections::BTreeSet;

use fourfold_core::NodeId;
use fourfold_multibody as mb;
use glam::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::dim::DIMENSION;
use super::motion::{centring, index, normalized, precise};
use super::{Rapier, rp};
use crate::{Dimension, Joint, JointKind, JointLoad, JointSpec, JointStatus};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) spec: JointSpec,
    /// A gear's are the bodies that its joints move.
    pub(super) bodies: [rp::RigidBodyHandle; 2],
    pub(super) state: mb::JointState,
    pub(super) mesh: mb::GearState,
    pub(super) status: JointStatus,
    pub(super) load: JointLoad,
    /// All the torque or force along it in the last step.
    pub(super) axial_load: f32,
    /// The joint that Rapier has for it.
    pub(super) stand_in: Option<rp::ImpulseJointHandle>,
    /// Whether its island touched what Rapier solves, in the last step.
    pub(super) is_coupled: bool,
    /// Whether the load on its mechanism has proved too tangled to be solved with it.
    pub(super) is_buried: bool,
}

/// Who has which joints.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Attachments {
    /// The index of each body, with each of its joints.
    joints: BTreeSet<(usize, Option<NodeId>)>,
    /// Each joint with each of its gears.
    gears: BTreeSet<(NodeId, Option<NodeId>)>,
}

pub(super) fn is_gear(joint: &Joint) -> bool {
    matches!(joint.kind, JointKind::Gear { .. })
}

impl Entry {
    /// Whether it drives its bodies, which must then not sleep however slowly they move.
    pub(super) fn is_driving(&self) -> bool {
        let Joint { motor, effort, .. } = self.spec.joint;
        effort != 0.0 || motor.is_some_and(|motor| motor.speed != 0.0 && motor.max_effort > 0.0)
    }

    pub(super) fn breaks_under(&self, load: mb::Vec6) -> bool {
        self.spec.joint.break_force.is_some_and(|limit| load.linear().length() > limit.into())
            || self.spec.joint.break_torque.is_some_and(|limit| load.angular().length() > limit.into())
    }

    /// Takes its position and its speed from its state.
    pub(super) fn keep(&mut self, state: mb::JointState) {
        (self.state, self.status.position, self.status.speed) = (state, state.position as f32, state.speed as f32);
    }
}

pub(super) fn set(solver: &mut Rapier, node: NodeId, spec: &JointSpec, position: f32) {
    let Some(bodies) = solver.bodies_of(spec) else { return remove(solver, node) };
    let [on_base, on_body] = spec.frames;
    let frames = [solver.held_in_range(on_base, spec.joint.base.is_some()), solver.held_in_range(on_body, true)];
    let spec = &JointSpec { frames, ..*spec };
    let shape =
        |spec: &JointSpec| (spec.frames, spec.joint.feature(), spec.joint.collides, spec.joint.base, spec.joint.body);
    let known =
        solver.book.joints.get_mut(&node).filter(|entry| entry.bodies == bodies && shape(&entry.spec) == shape(spec));
    if let Some(entry) = known {
        solver.book.new_joints.extend(entry.stand_in.is_none().then_some(node));
        if std::mem::replace(&mut entry.spec, *spec).joint.kind != spec.joint.kind {
            entry.mesh = mb::GearState::default();
        }
    } else {
        remove(solver, node);
        let (mut state, (mesh, status, load, axial_load, stand_in, is_coupled, is_buried)) =
            (mb::JointState::default(), Default::default());
        state.position = position.into();
        solver.book.joints.insert(
            node,
            Entry { spec: *spec, bodies, state, mesh, status, load, axial_load, stand_in, is_coupled, is_buried },
        );
        solver.book.new_joints.push(node);
        let attachments = &mut solver.book.attachments;
        if is_gear(&spec.joint) {
            attachments.gears.extend(spec.joint.base.into_iter().chain([spec.joint.body]).map(|end| (end, Some(node))));
        } else {
            attachments.joints.extend(bodies.map(|body| (index(body), Some(node))));
            bodies.into_iter().for_each(|body| solver.motion_mut(body).joints += 1);
            bodies.into_iter().for_each(|body| solver.update_mass(body));
            solver.measure_joint(node, 0.0);
        }
        solver.rejoined(bodies);
    }
    bodies.into_iter().for_each(|body| solver.wake(body));
}

pub(super) fn remove(solver: &mut Rapier, node: NodeId) {
    let Some(Entry { spec: JointSpec { joint, .. }, bodies, stand_in, .. }) = solver.book.joints.remove(&node) else {
        return;
    };
    solver.book.doomed_joints.extend(stand_in);
    let attachments = &mut solver.book.attachments;
    if is_gear(&joint) {
        joint.base.into_iter().chain([joint.body]).for_each(|end| _ = attachments.gears.remove(&(end, Some(node))));
    } else {
        bodies.into_iter().for_each(|body| _ = attachments.joints.remove(&(index(body), Some(node))));
        bodies
            .into_iter()
            .filter(|&body| solver.world.bodies.contains(body))
            .for_each(|body| solver.book.motions[index(body)].joints -= 1);
    }
    // A joint that comes back counts its position from there, so its gears must mesh afresh.
    for gear in solver.gears_of(node).collect::<Vec<_>>() {
        solver.book.joints.entry(gear).and_modify(|entry| entry.mesh = mb::GearState::default());
    }
    solver.rejoined(bodies);
}

impl Rapier {
    fn bodies_of(&mut self, spec: &JointSpec) -> Option<[rp::RigidBodyHandle; 2]> {
        let joint = &spec.joint;
        if is_gear(joint) {
            let body = |node| self.book.joints.get(&node).map(|entry: &Entry| entry.bodies[1]);
            return Some([body(joint.base?)?, body(joint.body)?]).filter(|[first, second]| first != second);
        }
        let base = match (joint.base, self.book.ground) {
            (Some(base), _) => self.handle(base)?,
            (None, Some(ground)) => ground,
            (None, None) => {
                let ground = self.insert_body(rp::RigidBodyBuilder::fixed());
                *self.book.ground.insert(ground)
            }
        };
        Some([base, self.handle(joint.body)?])
    }

    /// Wakes two bodies that have gained or lost a joint, which may decide whether they collide.
    fn rejoined(&mut self, bodies: [rp::RigidBodyHandle; 2]) {
        bodies.into_iter().for_each(|body| self.wake(body));
        let counts = bodies.map(|body| self.world.bodies.get(body).map_or(0, |body| body.colliders().len()));
        let fewer = usize::from(counts[1] < counts[0]);
        (0..counts[fewer]).for_each(|place| self.refresh_contacts(self.world.bodies[bodies[fewer]].colliders()[place]));
    }

    /// A body's joints, but for gears.
    pub(super) fn joints_of(&self, body: rp::RigidBodyHandle) -> impl Iterator<Item = (NodeId, &Entry)> {
        let own =
            self.book.attachments.joints.range((index(body), None)..).take_while(move |(of, _)| *of == index(body));
        own.filter_map(|&(_, node)| Some((node?, self.book.joints.get(&node?)?)))
    }

    pub(super) fn gears_of(&self, joint: NodeId) -> impl Iterator<Item = NodeId> {
        self.book
            .attachments
            .gears
            .range((joint, None)..)
            .take_while(move |(of, _)| *of == joint)
            .filter_map(|&(_, gear)| gear)
    }

    /// A joint as an island takes it, where its bodies have these indices.
    pub(super) fn island_joint(&self, entry: &Entry, bodies: [usize; 2]) -> mb::Joint {
        let joint = &entry.spec.joint;
        let kind = match joint.kind {
            JointKind::Hinge { .. } => mb::JointKind::Hinge,
            JointKind::Slider { .. } => mb::JointKind::Slider,
            JointKind::Ball { cone, .. } => mb::JointKind::Ball { cone: cone.map(f64::from) },
            JointKind::Distance { length, .. } => mb::JointKind::Rod { length: length.into() },
            JointKind::Rope { length, .. } => mb::JointKind::Rope { length: length.into() },
            JointKind::Spring { .. } => mb::JointKind::Spring,
            JointKind::Fixed { .. } | JointKind::Gear { .. } => mb::JointKind::Weld,
        };
        // The frames of a hinge in a plane turn about their Z.
        let turns_in_plane = DIMENSION == Dimension::Two && kind == mb::JointKind::Hinge;
        let rotation = if turns_in_plane { DQuat::from_xyzw(0.5, -0.5, 0.5, 0.5) } else { DQuat::IDENTITY };
        let frames = [0, 1].map(|side| {
            let on_body = normalized(precise(entry.spec.frames[side])) * mb::Pose { position: DVec3::ZERO, rotation };
            centring(&self.world.bodies[entry.bodies[side]]).inverse() * on_body
        });
        mb::Joint {
            limits: joint.limits.map(|limits| limits.map(f64::from)),
            spring: joint.spring.map(|it| mb::Spring { stiffness: it.stiffness.into(), rest: it.rest.into() }),
            motor: joint.motor.map(|it| mb::Motor { speed: it.speed.into(), max_effort: it.max_effort.into() }),
            effort: joint.effort.into(),
            friction: joint.friction.into(),
            damping: f64::from(joint.damping) + joint.spring.map_or(0.0, |spring| spring.damping.into()),
            armature: joint.rotor_inertia.into(),
            state: entry.state,
            ..mb::Joint::new(kind, bodies, frames)
        }
    }

    /// Reads a joint that no island solves from its bodies, `elapsed` seconds after it last was.
    pub(super) fn measure_joint(&mut self, node: NodeId, elapsed: f64) {
        let entry = &self.book.joints[&node];
        let bodies = entry.bodies.map(|handle| {
            let motion = self.motion(handle);
            mb::Body {
                pose: motion.centred(&self.world.bodies[handle]),
                velocity: motion.velocity,
                ..Default::default()
            }
        });
        let mut joint = self.island_joint(entry, [0, 1]);
        joint.measure_speed(&bodies);
        joint.measure_position(&bodies, entry.state.position + joint.state.speed * elapsed);
        joint.state.is_assembled = false;
        if !(joint.state.position + joint.state.speed).is_finite() {
            joint.state = mb::JointState::default();
        }
        self.book.joints.entry(node).and_modify(|entry| {
            entry.keep(joint.state);
            (entry.status.force, entry.status.torque, entry.status.motor_effort) = (Vec3::ZERO, Vec3::ZERO, 0.0);
        });
    }
}
