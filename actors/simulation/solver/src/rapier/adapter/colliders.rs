//! Colliders, and keeping them where queries can find them.

use fourfold_messages::{Layers, NodeId};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::dim::narrow_pose;
use super::{Rapier, hooks, pack, rp, shapes, unpack};
use crate::{Collider, Combine, Kin, PhysicsMaterial, Pose};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) handle: rp::ColliderHandle,
    pub(super) material: PhysicsMaterial,
    pub(super) groups: [Layers; 2],
    pub(super) character: Option<NodeId>,
    pub(super) mass: rp::MassProperties,
    pub(super) volume: f32,
    bytes: u64,
}

pub(super) fn add(
    solver: &mut Rapier,
    node: NodeId,
    collider: &Collider,
    scale: Vec3,
    Kin { body, character }: Kin,
    pose: Pose,
) {
    // A sensor also notices characters and whatever else is kinematic.
    let moving = rp::ActiveCollisionTypes::all() - rp::ActiveCollisionTypes::FIXED_FIXED;
    let built = rp::ColliderBuilder::new(shapes::build(&collider.shape, scale))
        .position(narrow_pose(pose))
        .sensor(collider.sensor)
        .active_collision_types(if collider.sensor { moving } else { Default::default() })
        .restitution_combine_rule(rp::CoefficientCombineRule::Max)
        .density(0.0)
        .active_events(rp::ActiveEvents::COLLISION_EVENTS)
        .user_data(pack(node));
    let handle = solver.world.insert_collider(built, body.and_then(|body| solver.handle(body)));
    let (material, groups, mass) = Default::default();
    solver.book.colliders.insert(node, Entry { handle, material, groups, character, mass, volume: 0.0, bytes: 0 });
    update(solver, node, collider, None);
}

pub(super) fn update(solver: &mut Rapier, node: NodeId, collider: &Collider, reshape: Option<Vec3>) {
    let book = &mut solver.book;
    let Some(entry) = book.colliders.get_mut(&node) else { return };
    let (held, material) = (&mut solver.world.colliders[entry.handle], collider.material);
    reshape.into_iter().for_each(|scale| held.set_shape(shapes::build(&collider.shape, scale)));
    held.set_friction(material.friction);
    held.set_restitution(material.restitution);
    held.set_friction_combine_rule(match material.friction_combine {
        None | Some(Combine::Average) => rp::CoefficientCombineRule::Average,
        Some(Combine::Minimum) => rp::CoefficientCombineRule::Min,
        Some(Combine::Multiply) => rp::CoefficientCombineRule::Multiply,
        Some(Combine::Maximum) => rp::CoefficientCombineRule::Max,
    });
    held.set_collision_groups(hooks::groups(collider.groups, collider.mask));
    held.set_active_hooks(hooks::wanted(
        collider.groups,
        entry.character.is_some(),
        material.restitution_combine.is_some(),
    ));

    let density = collider.density.or(material.density).unwrap_or(book.settings.default_density());
    entry.mass = if collider.sensor { Default::default() } else { held.shape().mass_properties(density) };
    (entry.volume, entry.material, entry.groups) =
        (entry.mass.mass() / density, material, [collider.groups, collider.mask]);
    let bytes = shapes::bytes(&collider.shape);
    book.shape_bytes = book.shape_bytes + bytes - std::mem::replace(&mut entry.bytes, bytes);
    if material.rolling_friction + material.spinning_friction > 0.0 {
        book.rollers.insert(node);
    } else {
        book.rollers.remove(&node);
    }
    let (handle, body) = (entry.handle, held.parent());
    solver.weigh_parent(body);
    solver.moved(handle);
}

pub(super) fn remove(solver: &mut Rapier, node: NodeId) {
    let Some(Entry { handle, bytes, .. }) = solver.book.colliders.remove(&node) else { return };
    solver.book.removed.insert(handle, node);
    solver.book.rollers.remove(&node);
    solver.book.shape_bytes -= bytes;
    let body = solver.world.colliders[handle].parent();
    solver.world.remove_collider(handle);
    solver.weigh_parent(body);
}

pub(super) fn place(solver: &mut Rapier, node: NodeId, pose: Pose) {
    let Some(&Entry { handle, .. }) = solver.book.colliders.get(&node) else { return };
    let collider = &mut solver.world.colliders[handle];
    let body = collider.parent();
    match body {
        Some(_) => collider.set_position_wrt_parent(narrow_pose(pose)),
        None => collider.set_position(narrow_pose(pose)),
    }
    solver.weigh_parent(body);
    solver.moved(handle);
}

impl Rapier {
    fn weigh_parent(&mut self, body: Option<rp::RigidBodyHandle>) {
        let node = body.map(|body| unpack(self.world.bodies[body].user_data));
        node.into_iter().for_each(|node| self.weigh(node));
    }

    /// Rapier leaves a collider's place, and its entry in the index, to the next step, but a query may come first.
    /// Whatever rested on it must notice too.
    pub(super) fn moved(&mut self, handle: rp::ColliderHandle) {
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
        for pair in world.narrow_phase.contact_pairs_with(handle) {
            let other = if pair.collider1 == handle { pair.collider2 } else { pair.collider1 };
            if let Some(body) = world.colliders.get(other).and_then(rp::Collider::parent) {
                world.islands.wake_up(&mut world.bodies, body, true);
            }
        }
    }
}
