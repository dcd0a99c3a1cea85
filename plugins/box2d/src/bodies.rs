//! Rigid bodies: their settings, and the edits to their poses and velocities.

use std::collections::BTreeSet;

use b2::body::BodySim;
use b2::solver_set::{AWAKE_SET, FIRST_SLEEPING_SET};
use b2::types::{BodyDef, BodyType, MotionLocks};
use box2d_rust as b2;
use fourfold::glam::{DVec2, Vec2, Vec3};
use fourfold::solver::{BodyState, Pose, Push, SPEED_LIMIT};
use fourfold::{Axes, Body, BodyKind, Ccd, NodeId};
use serde::{Deserialize, Serialize};

use crate::frame::{Frame, from_b2, from_pos, to_b2};
use crate::mass::Mass;
use crate::solver::Box2d;

/// The most radians a second at which a body turns.
pub(crate) const SPIN_LIMIT: f32 = 1e6;
/// A body that is more metres than this from the origin is not simulated.
pub(crate) const RANGE: f64 = 1e8;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BodyEntry {
    pub(crate) index: i32,
    pub(crate) body: Body,
    pub(crate) colliders: BTreeSet<NodeId>,
    /// It has none while that is out of date.
    pub(crate) mass: Option<Mass>,
    /// Box2D forgets the velocity of a body that is disabled.
    held: Velocity,
    /// Whether it was last sent on after the characters had moved, too late to carry them in that step.
    pub(crate) is_late: bool,
}

/// What a step needs of each awake body, without looking its node up.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct BodySlot {
    /// A body that holds a static collider has none, and nor has one that holds a joint to the world.
    pub(crate) node: Option<NodeId>,
    /// For how long it has been slow enough to sleep.
    pub(crate) rest: f32,
    /// Whether it was asleep after the latest step.
    pub(crate) is_asleep: bool,
}

/// Of a body's centre of mass, in metres.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Velocity {
    pub(crate) linear: Vec2,
    pub(crate) angular: f32,
}

impl Velocity {
    /// At an offset from the centre.
    pub(crate) fn at(self, arm: Vec2) -> Vec2 {
        self.linear + arm.perp() * self.angular
    }

    /// A blow that overflows leaves infinities, and where two of those meet no number at all.
    fn limited(self) -> Self {
        let finite = |speed: f32| if speed.is_nan() { 0.0 } else { speed.clamp(-1e18, 1e18) };
        let linear = self.linear.map(finite).clamp_length_max(SPEED_LIMIT);
        Self { linear, angular: finite(self.angular).clamp(-SPIN_LIMIT, SPIN_LIMIT) }
    }
}

fn body_type(kind: BodyKind) -> BodyType {
    match kind {
        BodyKind::Static => BodyType::Static,
        BodyKind::Dynamic => BodyType::Dynamic,
        _ => BodyType::Kinematic,
    }
}

pub(crate) fn is_in_range(position: DVec2) -> bool {
    position.abs().cmple(DVec2::splat(RANGE)).all()
}

impl Box2d {
    pub(crate) fn id(&self, index: i32) -> b2::BodyId {
        b2::body::make_body_id(&self.world, index)
    }

    pub(crate) fn kind(&self, index: i32) -> BodyType {
        self.world.bodies[index as usize].type_
    }

    pub(crate) fn sim(&self, index: i32) -> &BodySim {
        let body = &self.world.bodies[index as usize];
        &self.world.solver_sets[body.set_index as usize].body_sims[body.local_index as usize]
    }

    pub(crate) fn sim_mut(&mut self, index: i32) -> &mut BodySim {
        let body = &self.world.bodies[index as usize];
        &mut self.world.solver_sets[body.set_index as usize].body_sims[body.local_index as usize]
    }

    pub(crate) fn awake(&self) -> &[BodySim] {
        &self.world.solver_sets[AWAKE_SET as usize].body_sims
    }

    pub(crate) fn is_awake(&self, index: i32) -> bool {
        self.world.bodies[index as usize].set_index == AWAKE_SET
    }

    pub(crate) fn is_asleep(&self, index: i32) -> bool {
        self.world.bodies[index as usize].set_index >= FIRST_SLEEPING_SET
    }

    pub(crate) fn frame(&self, index: i32) -> Frame {
        self.sim(index).transform.into()
    }

    pub(crate) fn center(&self, index: i32) -> DVec2 {
        from_pos(self.sim(index).center)
    }

    pub(crate) fn velocity(&self, index: i32) -> Velocity {
        if !self.is_awake(index) {
            return Velocity::default();
        }
        let state = &self.world.solver_sets[AWAKE_SET as usize].body_states
            [self.world.bodies[index as usize].local_index as usize];
        // Box2D applies a lock only as it moves the body.
        let free = |lock: u32, speed: f32| if state.flags & lock == 0 { speed } else { 0.0 };
        let b2::Vec2 { x, y } = state.linear_velocity;
        use b2::body::body_flags::{LOCK_LINEAR_X, LOCK_LINEAR_Y};
        Velocity { linear: Vec2::new(free(LOCK_LINEAR_X, x), free(LOCK_LINEAR_Y, y)), angular: state.angular_velocity }
    }

    /// It does nothing to a body that is not awake.
    pub(crate) fn set_velocity(&mut self, index: i32, velocity: Velocity) {
        if self.is_awake(index) {
            let place = self.world.bodies[index as usize].local_index as usize;
            let (state, velocity) =
                (&mut self.world.solver_sets[AWAKE_SET as usize].body_states[place], velocity.limited());
            (state.linear_velocity, state.angular_velocity) = (to_b2(velocity.linear), velocity.angular);
        }
    }

    /// Wakes a body with all that it touches, and has it count the time until it sleeps from the start.
    pub(crate) fn wake(&mut self, index: i32) {
        b2::body::wake_body(&mut self.world, index);
        (self.state.slots[index as usize].rest, self.world.bodies[index as usize].sleep_time) = (0.0, 0.0);
    }

    /// Makes a body of Box2D's, and returns its index.
    pub(crate) fn create_body(&mut self, node: Option<NodeId>, type_: BodyType, frame: Frame) -> i32 {
        let (position, rotation) = (frame.within(2.0 * RANGE).pos(), frame.rot());
        let def = BodyDef { type_, position, rotation, allow_fast_rotation: true, ..BodyDef::default() };
        let index = b2::body::create_body(&mut self.world, &def).index1 - 1;
        self.state.slots.resize(self.world.bodies.len(), BodySlot::default());
        self.state.slots[index as usize] = BodySlot { node, ..BodySlot::default() };
        index
    }

    pub(crate) fn insert_body(&mut self, node: NodeId, body: &Body, pose: Pose) {
        let frame = self.scale().frame_in(pose);
        let index = self.create_body(Some(node), body_type(body.kind), frame);
        let (colliders, held) = Default::default();
        self.state.bodies.insert(node, BodyEntry { index, body: *body, colliders, mass: None, held, is_late: false });
        self.change_body(node, body, true);
        self.push(node, Push::Velocity(body.initial_velocity));
        self.push(node, Push::AngularVelocity(body.initial_angular_velocity));
        self.state.strays.extend((!is_in_range(frame.position)).then_some(node));
    }

    pub(crate) fn destroy_body(&mut self, node: NodeId) {
        let Some(BodyEntry { index, colliders, .. }) = self.state.bodies.remove(&node) else { return };
        colliders.into_iter().for_each(|collider| self.destroy_collider(collider));
        let (id, state) = (self.id(index), &mut self.state);
        b2::body::destroy_body(&mut self.world, id);
        state.slots[index as usize] = BodySlot::default();
        state.unweighed.remove(&node);
        state.strays.remove(&node);
        state.forces.remove(&node);
        state.targets.remove(&node);
    }

    fn velocity_of(&self, entry: &BodyEntry) -> Velocity {
        if b2::body::body_is_enabled(&self.world, self.id(entry.index)) {
            self.velocity(entry.index)
        } else {
            entry.held
        }
    }

    pub(crate) fn change_body(&mut self, node: NodeId, body: &Body, enabled: bool) {
        let Some(entry) = self.state.bodies.get(&node) else { return };
        let (index, id, old) = (entry.index, self.id(entry.index), entry.body);
        let held = if body.kind == BodyKind::Static { Velocity::default() } else { self.velocity_of(entry) };
        let is_reborn = old.kind != body.kind || enabled != b2::body::body_is_enabled(&self.world, id);
        self.state.bodies.entry(node).and_modify(|entry| (entry.body, entry.held) = (*body, held));
        if is_reborn {
            self.disturb(index);
        }
        let (world, is_dynamic) = (&mut self.world, body.kind == BodyKind::Dynamic);
        b2::body::body_set_type(world, id, body_type(body.kind));
        if enabled {
            b2::body::body_enable(world, id)
        } else {
            b2::body::body_disable(world, id)
        }
        let [linear_x, linear_y] = [Axes::X, Axes::Y].map(|axis| is_dynamic && body.locked_translation.contains(axis));
        // A body that may not turn is given no inertia instead, so that its contacts know of it.
        b2::body::body_set_motion_locks(world, id, MotionLocks { linear_x, linear_y, angular_z: false });
        b2::body::body_set_bullet(world, id, body.ccd == Ccd::Swept);
        let sim = self.sim_mut(index);
        (sim.linear_damping, sim.angular_damping) =
            if is_dynamic { (body.damping, body.angular_damping) } else { (0.0, 0.0) };
        sim.gravity_scale = body.gravity_scale.clamp(-1e12, 1e12);
        self.mark_mass(node);
        self.set_velocity(index, held);
        if is_reborn {
            self.state.targets.remove(&node);
            self.state
                .travellers
                .extend((body.kind == BodyKind::KinematicPosition).then_some((node, Default::default())));
            self.disturb(index);
        }
    }

    pub(crate) fn move_body(&mut self, node: NodeId, pose: Pose, jump: bool) {
        let (scale, is_late) = (self.scale(), self.state.have_characters_moved);
        let Some(&BodyEntry { index, body, .. }) = self.state.bodies.get(&node) else { return };
        let (now, next) = (self.frame(index), scale.frame_in(pose));
        self.state.strays.extend((!is_in_range(next.position)).then_some(node));
        // One that could not get there in a second jumps.
        if body.kind == BodyKind::KinematicPosition
            && !jump
            && now.position.distance(next.position) < SPEED_LIMIT.into()
        {
            self.state.targets.insert(node, next);
            self.state.bodies.entry(node).and_modify(|entry| entry.is_late = is_late);
            return;
        }
        self.state.targets.remove(&node);
        // A pose that has only been to the scene and back keeps the digits that it had beyond 32 bits.
        if scale.point_out(now.position) == pose.position.with_z(0.0)
            && now.turn.abs_diff_eq(next.turn, 4.0 * f32::EPSILON)
        {
            return self.wake(index);
        }
        self.jump(index, next);
    }

    /// Puts a body somewhere, and wakes what it leaves and what it comes to.
    pub(crate) fn jump(&mut self, index: i32, to: Frame) {
        self.disturb(index);
        self.set_frame(index, to.within(2.0 * RANGE));
        self.disturb(index);
    }

    pub(crate) fn set_frame(&mut self, index: i32, frame: Frame) {
        let id = self.id(index);
        b2::body::body_set_transform(&mut self.world, id, frame.pos(), frame.rot());
    }

    /// Wakes a body, and what it touches or is joined to.
    fn disturb(&mut self, index: i32) {
        self.wake(index);
        self.shapes_of(index).collect::<Vec<_>>().into_iter().for_each(|shape| self.disturb_shape(shape));
        self.joined_to(index).collect::<Vec<_>>().into_iter().for_each(|(_, other)| self.wake(other));
    }

    pub(crate) fn push(&mut self, node: NodeId, push: Push) {
        let Some(&BodyEntry { index, body, .. }) = self.state.bodies.get(&node) else { return };
        if !matches!(push, Push::Velocity(_) | Push::AngularVelocity(_)) {
            self.weigh(node);
        }
        if !matches!(push, Push::Nudge { .. } | Push::Sleep) {
            self.wake(index);
        }
        let (scale, sim, mut velocity) = (self.scale(), self.sim(index), self.velocity_of(&self.state.bodies[&node]));
        let about_center = |push: Vec3, point| {
            let push = scale.vector_in(push);
            (push, (scale.point_in(point) - self.center(index)).as_vec2().perp_dot(push))
        };
        let (mut impulse, mut force) = Default::default();
        match push {
            Push::Velocity(linear) => velocity.linear = scale.vector_in(linear),
            Push::AngularVelocity(angular) => velocity.angular = angular.z,
            Push::Impulse(linear) => impulse = (scale.vector_in(linear), 0.0),
            Push::ImpulseAt { impulse: linear, point } => impulse = about_center(linear, point),
            Push::AngularImpulse(angular) => impulse = (Vec2::ZERO, scale.moment_in(angular.z)),
            Push::Force(linear) => force = (scale.vector_in(linear), 0.0),
            Push::ForceAt { force: linear, point } => force = about_center(linear, point),
            Push::Torque(torque) => force = (Vec2::ZERO, scale.moment_in(torque.z)),
            Push::Nudge { force: linear, torque } => force = (scale.vector_in(linear), scale.moment_in(torque.z)),
            Push::Wake => {}
            Push::Sleep => return self.stop(index),
        }
        if body.kind == BodyKind::Dynamic {
            velocity.linear += impulse.0 * sim.inv_mass;
            velocity.angular += impulse.1 * sim.inv_inertia;
            if force != (Vec2::ZERO, 0.0) {
                let sum = self.state.forces.entry(node).or_default();
                *sum = (sum.0 + force.0, sum.1 + force.1);
            }
        }
        if matches!(body.kind, BodyKind::Dynamic | BodyKind::KinematicVelocity) {
            self.state.bodies.entry(node).and_modify(|entry| entry.held = velocity.limited());
            self.set_velocity(index, velocity);
        }
    }

    /// Box2D puts a whole island to sleep or none of it, so a body in one that is still moving is only stopped.
    fn stop(&mut self, index: i32) {
        if self.kind(index) != BodyType::Dynamic || !self.is_awake(index) {
            return;
        }
        self.set_velocity(index, Velocity::default());
        self.state.slots[index as usize].rest = f32::MAX;
        let island = &self.world.islands[self.world.bodies[index as usize].island_id as usize];
        let is_still =
            |&body: &i32| self.velocity(body) == Velocity::default() || self.state.slots[body as usize].rest > 0.0;
        if island.bodies.iter().all(is_still) {
            let id = self.id(index);
            self.state.stopped.extend(&island.bodies);
            b2::body::body_set_awake(&mut self.world, id, false);
        }
    }

    pub(crate) fn body_state(&self, node: NodeId) -> Option<BodyState> {
        let (entry, scale) = (self.state.bodies.get(&node)?, self.scale());
        let (frame, mass, velocity) = (self.frame(entry.index), self.mass_of(entry), self.velocity_of(entry));
        let (force, torque) = self.state.forces.get(&node).copied().unwrap_or_default();
        Some(BodyState {
            pose: scale.pose_out(frame),
            velocity: scale.vector_out(velocity.linear),
            angular_velocity: Vec3::new(0.0, 0.0, velocity.angular),
            mass: mass.mass,
            center_of_mass: scale.point_out(frame.point(mass.center)),
            sleeping: self.is_asleep(entry.index),
            force: scale.vector_out(force),
            torque: Vec3::new(0.0, 0.0, scale.moment_out(torque)),
            force_lead: 0.5 - 0.5 / self.state.substeps as f32,
        })
    }

    /// Adds to what Box2D applies to an awake body in its next step.
    pub(crate) fn add_force(&mut self, index: i32, force: Vec2, torque: f32) {
        if self.is_awake(index) && self.kind(index) == BodyType::Dynamic {
            let sim = self.sim_mut(index);
            // More would overflow, and this reaches the limits of speed within any substep.
            let most = |inverse: f32| (1e15 / inverse).min(1e18);
            let force = force.map(|it| it.clamp(-most(sim.inv_mass), most(sim.inv_mass)));
            sim.force = to_b2(from_b2(sim.force) + force);
            sim.torque += torque.clamp(-most(sim.inv_inertia), most(sim.inv_inertia));
        }
    }
}
