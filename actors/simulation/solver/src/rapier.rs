//! The Rapier 3D adapter.

mod contacts;

use std::num::NonZeroU32;

use fourfold_messages::{NodeId, Ray};
use glam::Vec3;
use rapier3d::prelude as rp;
use rustc_hash::FxHashMap;

use crate::{Body, BodyKind, BodyState, Collider, Impact, Moved, Outcome, Pose, Push, Shape, Solver};
use contacts::Contacts;

/// A body sleeps after half a second under this speed, linear and angular.
const SLEEP_SPEED: f32 = 0.01;

#[derive(Default)]
pub struct Rapier3d {
    world: rp::PhysicsWorld,
    bodies: FxHashMap<NodeId, rp::RigidBodyHandle>,
    colliders: FxHashMap<NodeId, rp::ColliderHandle>,
    contacts: Contacts,
    /// The bodies that were awake before a step: one that falls asleep in it may still have moved.
    awake: Vec<rp::RigidBodyHandle>,
}

fn pack(node: NodeId) -> u128 {
    u128::from(node.slot()) << 32 | u128::from(node.generation().get())
}

fn unpack(data: u128) -> NodeId {
    NodeId::from_parts((data >> 32) as u32, NonZeroU32::new(data as u32).unwrap_or(NonZeroU32::MAX))
}

fn to_rapier(pose: Pose) -> rp::Pose {
    rp::Pose::from_parts(pose.position, pose.rotation)
}

fn pose_of(body: &rp::RigidBody) -> Pose {
    Pose { position: body.translation(), rotation: *body.rotation() }
}

fn body_type(kind: BodyKind) -> rp::RigidBodyType {
    match kind {
        BodyKind::Static => rp::RigidBodyType::Fixed,
        BodyKind::Dynamic => rp::RigidBodyType::Dynamic,
        BodyKind::KinematicPosition => rp::RigidBodyType::KinematicPositionBased,
        BodyKind::KinematicVelocity => rp::RigidBodyType::KinematicVelocityBased,
    }
}

fn solid(shape: Shape) -> rp::SharedShape {
    match shape {
        Shape::Cuboid { size } => rp::SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
        Shape::Sphere { radius } | Shape::Capsule { radius, length: 0.0 } => rp::SharedShape::ball(radius),
        Shape::Capsule { radius, length } => rp::SharedShape::capsule_y(length / 2.0, radius),
    }
}

fn set_sleep(body: &mut rp::RigidBody, can_sleep: bool) {
    // A kinematic body that creeps must not be stopped. Rapier takes a negative threshold to mean never.
    let creeps = body.body_type() == rp::RigidBodyType::KinematicVelocityBased;
    let threshold = if can_sleep && !creeps { SLEEP_SPEED } else { -1.0 };
    let activation = body.activation_mut();
    (activation.normalized_linear_threshold, activation.angular_threshold) = (threshold, threshold);
}

impl Rapier3d {
    fn body_mut(&mut self, node: NodeId) -> Option<&mut rp::RigidBody> {
        self.world.bodies.get_mut(*self.bodies.get(&node)?)
    }

    /// Rapier leaves mass to the next step, but an impulse may come first.
    fn weigh(&mut self, body: rp::RigidBodyHandle) {
        let body = &mut self.world.bodies[body];
        let (mass, inertia) = if body.colliders().is_empty() { (1.0, 0.1) } else { (0.0, 0.0) };
        body.set_additional_mass_properties(rp::MassProperties::new(Vec3::ZERO, mass, Vec3::splat(inertia)), true);
        body.recompute_mass_properties_from_colliders(&self.world.colliders);
    }

    /// Rapier leaves a collider's place, and its entry in the index, to the next step, but a query may come first.
    fn index(&mut self, handle: rp::ColliderHandle) {
        let world = &mut self.world;
        let collider = &mut world.colliders[handle];
        if let (Some(body), Some(&offset)) = (collider.parent(), collider.position_wrt_parent()) {
            collider.set_position(world.bodies[body].position() * offset);
        }
        let bounds = collider.compute_broad_phase_aabb(&world.integration_parameters, &world.bodies);
        // A box that is not finite would corrupt the index. The next step switches such a collider off.
        if bounds.extents().is_finite() {
            world.broad_phase.set_aabb(&world.integration_parameters, handle, bounds);
        }
    }

    /// Rapier ignores the angular threshold of a body that has a collider, and would stop a small one in mid-spin.
    fn keep_spinners_awake(&mut self) {
        for &handle in &self.awake {
            let dozing = |body: &rp::RigidBody| body.activation().time_since_can_sleep > 0.0;
            if self.world.bodies.get(handle).is_some_and(|body| dozing(body) && body.angvel().length() > SLEEP_SPEED) {
                self.world.bodies[handle].activation_mut().time_since_can_sleep = 0.0;
            }
        }
    }

    /// Whatever rests on a collider must notice when it is taken away.
    fn wake_neighbours(&mut self, handle: rp::ColliderHandle) {
        let world = &mut self.world;
        for pair in world.narrow_phase.contact_pairs_with(handle) {
            let other = if pair.collider1 == handle { pair.collider2 } else { pair.collider1 };
            if let Some(body) = world.colliders.get(other).and_then(rp::Collider::parent) {
                world.islands.wake_up(&mut world.bodies, body, true);
            }
        }
    }
}

impl Solver for Rapier3d {
    fn set_gravity(&mut self, gravity: Vec3) {
        self.world.gravity = gravity;
        self.world.wake_up_all(true);
    }

    fn add_body(&mut self, node: NodeId, body: &Body, pose: Pose) {
        let mut built = rp::RigidBodyBuilder::new(body_type(body.kind))
            .pose(to_rapier(pose))
            .allow_fast_rotation(true)
            .user_data(pack(node))
            .build();
        built.set_linvel(body.initial_velocity, true);
        built.set_angvel(body.initial_angular_velocity, true);
        set_sleep(&mut built, body.can_sleep);
        let handle = self.world.insert_body(built);
        self.bodies.insert(node, handle);
        self.weigh(handle);
    }

    fn remove_body(&mut self, node: NodeId) {
        let Some(handle) = self.bodies.remove(&node) else { return };
        for &collider in self.world.bodies[handle].colliders() {
            let owner = unpack(self.world.colliders[collider].user_data);
            self.colliders.remove(&owner);
            self.contacts.remember(collider, owner);
        }
        self.world.remove_body(handle);
    }

    fn configure_body(&mut self, node: NodeId, kind: BodyKind, can_sleep: bool, enabled: bool) {
        let Some(&handle) = self.bodies.get(&node) else { return };
        let body = &mut self.world.bodies[handle];
        body.set_body_type(body_type(kind), true);
        body.set_enabled(enabled);
        set_sleep(body, can_sleep);
        body.wake_up(true);
        self.weigh(handle);
    }

    fn place_body(&mut self, node: NodeId, pose: Pose, jump: bool) {
        let Some(&handle) = self.bodies.get(&node) else { return };
        let body = &mut self.world.bodies[handle];
        if body.body_type() == rp::RigidBodyType::KinematicPositionBased && !jump {
            return body.set_next_kinematic_position(to_rapier(pose));
        }
        body.set_position(to_rapier(pose), true);
        for index in 0..body.colliders().len() {
            let collider = self.world.bodies[handle].colliders()[index];
            self.index(collider);
            self.wake_neighbours(collider);
        }
    }

    fn push_body(&mut self, node: NodeId, push: Push) {
        let Some(body) = self.body_mut(node) else { return };
        match push {
            Push::Velocity(velocity) => body.set_linvel(velocity, true),
            Push::AngularVelocity(velocity) => body.set_angvel(velocity, true),
            Push::Impulse(impulse) => body.apply_impulse(impulse, true),
            Push::ImpulseAt { impulse, point } => body.apply_impulse_at_point(impulse, point, true),
            Push::AngularImpulse(impulse) => body.apply_torque_impulse(impulse, true),
        }
    }

    fn body(&self, node: NodeId) -> Option<BodyState> {
        let body = &self.world.bodies[*self.bodies.get(&node)?];
        Some(BodyState {
            pose: pose_of(body),
            velocity: body.linvel(),
            angular_velocity: body.angvel(),
            mass: body.mass(),
            sleeping: body.is_sleeping(),
        })
    }

    fn add_collider(&mut self, node: NodeId, collider: &Collider, body: Option<NodeId>, pose: Pose) {
        let built = rp::ColliderBuilder::new(solid(collider.shape))
            .position(to_rapier(pose))
            .friction(collider.friction)
            .restitution(collider.restitution)
            .restitution_combine_rule(rp::CoefficientCombineRule::Max)
            .density(collider.density)
            .active_events(rp::ActiveEvents::COLLISION_EVENTS)
            .user_data(pack(node));
        let body = body.and_then(|body| self.bodies.get(&body)).copied();
        let handle = self.world.insert_collider(built, body);
        self.colliders.insert(node, handle);
        self.index(handle);
        if let Some(body) = body {
            self.weigh(body);
        }
    }

    fn update_collider(&mut self, node: NodeId, collider: &Collider) {
        let Some(&handle) = self.colliders.get(&node) else { return };
        let held = &mut self.world.colliders[handle];
        held.set_shape(solid(collider.shape));
        held.set_friction(collider.friction);
        held.set_restitution(collider.restitution);
        held.set_density(collider.density);
        if let Some(body) = held.parent() {
            self.weigh(body);
        }
        self.index(handle);
        self.wake_neighbours(handle);
    }

    fn remove_collider(&mut self, node: NodeId) {
        let Some(handle) = self.colliders.remove(&node) else { return };
        self.contacts.remember(handle, node);
        let body = self.world.colliders[handle].parent();
        self.world.remove_collider(handle);
        if let Some(body) = body {
            self.weigh(body);
        }
    }

    fn place_collider(&mut self, node: NodeId, pose: Pose) {
        let Some(&handle) = self.colliders.get(&node) else { return };
        let collider = &mut self.world.colliders[handle];
        match collider.parent() {
            Some(body) => {
                collider.set_position_wrt_parent(to_rapier(pose));
                self.weigh(body);
            }
            None => collider.set_position(to_rapier(pose)),
        }
        self.index(handle);
        self.wake_neighbours(handle);
    }

    fn step(&mut self, delta: f32, outcome: &mut Outcome) {
        self.awake.clear();
        self.awake.extend(self.world.islands.active_bodies());
        self.keep_spinners_awake();
        self.world.integration_parameters.dt = delta;
        self.world.step_with_events(&(), &self.contacts);

        let bodies = &self.world.bodies;
        let active = self.world.islands.active_bodies().filter_map(|handle| bodies.get(handle));
        let dozed = self.awake.iter().filter_map(|&handle| bodies.get(handle)).filter(|body| body.is_sleeping());
        outcome.moved.clear();
        outcome.moved.extend(active.chain(dozed).map(|body| Moved {
            node: unpack(body.user_data),
            pose: pose_of(body),
            angular_velocity: body.angvel(),
        }));
        let failed = self.world.quarantine().bodies().iter().filter_map(|&handle| bodies.get(handle));
        outcome.failed.clear();
        outcome.failed.extend(failed.map(|body| unpack(body.user_data)));
        outcome.failed.sort_unstable();
        outcome.active_bodies = self.world.islands.num_active_bodies();
        self.contacts.report(&self.world, outcome);
    }

    fn cast_ray(&self, ray: Ray, reach: f32, admit: &(dyn Fn(NodeId) -> bool + Sync)) -> Option<Impact> {
        let admit = |_, collider: &rp::Collider| admit(unpack(collider.user_data));
        let (filter, ray) = (rp::QueryFilter::new().predicate(&admit), rp::Ray::new(ray.origin, ray.direction));
        let (handle, hit) = self.world.cast_ray_and_get_normal(&ray, reach, true, filter)?;
        let collider = unpack(self.world.colliders[handle].user_data);
        Some(Impact { collider, distance: hit.time_of_impact, normal: hit.normal })
    }

    fn digest_hidden_state(&self, node: NodeId, digest: &mut dyn FnMut(u64)) {
        if let Some(&handle) = self.bodies.get(&node) {
            digest(self.world.bodies[handle].activation().time_since_can_sleep.to_bits().into());
        }
        if let Some(&handle) = self.colliders.get(&node) {
            let manifolds = self.world.contact_pairs_with(handle).flat_map(rp::ContactPair::solver_manifolds);
            let impulses = manifolds.flat_map(|manifold| &manifold.points).map(|point| point.data.warmstart_impulse);
            digest(impulses.map(|impulse| u64::from(impulse.to_bits())).sum());
        }
    }
}
