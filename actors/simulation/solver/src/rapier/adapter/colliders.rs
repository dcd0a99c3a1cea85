//! Colliders, and keeping them where queries can find them.

use std::sync::Arc;

use fourfold_core::{Layers, NodeId};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::dim::{narrow, narrow_pose};
use super::engine::parry::bounding_volume::BoundingVolume;
use super::{Key, Rapier, hooks, pack, rp, shapes, unpack};
use crate::{Collider, ColliderOwner, Combine, PhysicsMaterial, Pose};

/// More friction than this makes no difference, and its products overflow.
const FRICTION_LIMIT: f32 = 1e6;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) handle: rp::ColliderHandle,
    pub(super) material: PhysicsMaterial,
    pub(super) groups: [Layers; 2],
    pub(super) ignored: Arc<[NodeId]>,
    pub(super) body: Option<NodeId>,
    pub(super) character: Option<NodeId>,
    pub(super) mass: rp::MassProperties,
    pub(super) volume: f32,
    /// Its least width, or for a surface its greatest.
    pub(super) thickness: f32,
    pub(super) is_round: bool,
    /// These two are along the shape's own axes.
    pub(super) surface_velocity: rp::Vector,
    pub(super) one_way: Option<rp::Vector>,
    scale: Vec3,
    pub(super) bytes: u64,
    /// The count of steps when it was added.
    born: u64,
}

pub(super) fn add(
    solver: &mut Rapier,
    node: NodeId,
    collider: &Collider,
    scale: Vec3,
    ColliderOwner { body, character }: ColliderOwner,
    pose: Pose,
) {
    // A sensor also notices characters and whatever else is kinematic.
    let moving = rp::ActiveCollisionTypes::all() - rp::ActiveCollisionTypes::FIXED_FIXED;
    let built = rp::ColliderBuilder::new(shapes::build(&collider.shape, scale, solver.book.settings.metre()))
        .position(narrow_pose(solver.held_in_range(pose, body.is_some())))
        .sensor(collider.sensor)
        .active_collision_types(if collider.sensor { moving } else { Default::default() })
        .restitution_combine_rule(rp::CoefficientCombineRule::Max)
        .density(0.0)
        .active_events(rp::ActiveEvents::COLLISION_EVENTS)
        .user_data(pack(node));
    let handle = solver.world.insert_collider(built, body.and_then(|body| solver.handle(body)));
    solver
        .book
        .colliders
        .insert(node, Entry { handle, body, character, scale, born: solver.book.steps, ..Entry::default() });
    update(solver, node, collider, None);
}

pub(super) fn update(solver: &mut Rapier, node: NodeId, collider: &Collider, reshape: Option<Vec3>) {
    let book = &mut solver.book;
    let Some(entry) = book.colliders.get_mut(&node) else { return };
    let (handle, mut material) = (entry.handle, collider.material);
    for friction in [&mut material.friction, &mut material.rolling_friction, &mut material.spinning_friction] {
        *friction = friction.min(FRICTION_LIMIT);
    }
    let held = &mut solver.world.colliders[handle];
    if let Some(scale) = reshape {
        held.set_shape(shapes::build(&collider.shape, scale, book.settings.metre()));
        entry.scale = scale;
        book.reshaped.insert(handle.into());
    }
    held.set_friction(material.friction);
    held.set_restitution(material.restitution);
    held.set_friction_combine_rule(match material.friction_combine {
        None | Some(Combine::Average) => rp::CoefficientCombineRule::Average,
        Some(Combine::Minimum) => rp::CoefficientCombineRule::Min,
        Some(Combine::Multiply) => rp::CoefficientCombineRule::Multiply,
        Some(Combine::Maximum) => rp::CoefficientCombineRule::Max,
    });
    held.set_collision_groups(hooks::groups(collider.groups, collider.mask));

    let density = collider.density_in(&book.settings);
    entry.mass = if collider.sensor { Default::default() } else { super::dim::shape_mass(held.shape(), density) };
    (entry.volume, entry.material, entry.groups) =
        (entry.mass.mass() / density, material, [collider.groups, collider.mask]);
    (entry.thickness, entry.is_round) = (shapes::thickness(held.shape()), shapes::is_round(&collider.shape));
    let on_shape = |direction: Vec3| narrow(collider.direction_on_shape(direction, entry.scale));
    (entry.surface_velocity, entry.one_way) =
        (on_shape(collider.surface_velocity), collider.one_way.map(|side| on_shape(side).normalize_or_zero()));
    entry.ignored = collider.ignored.clone();
    held.set_active_hooks(entry.hooks());
    let bytes = shapes::bytes(&collider.shape);
    book.shape_bytes = book.shape_bytes + bytes - std::mem::replace(&mut entry.bytes, bytes);
    for (set, belongs) in [
        (&mut book.rollers, material.rolling_friction + material.spinning_friction > 0.0),
        (&mut book.bouncy, material.restitution > 0.0),
        (&mut book.conveyors, entry.surface_velocity != rp::Vector::ZERO),
        (&mut book.platforms, entry.one_way.is_some()),
        (
            &mut book.sheets,
            matches!(
                held.shape().shape_type(),
                rp::ShapeType::TriMesh | rp::ShapeType::HeightField | rp::ShapeType::Polyline
            ),
        ),
    ] {
        if set.contains(&handle.into()) != (belongs && !collider.sensor) {
            _ = set.remove(&handle.into()) || set.insert(handle.into());
        }
    }
    held.parent().into_iter().for_each(|body| solver.mark_mass(body));
    solver.refresh_contacts(handle);
    solver.moved(handle);
}

/// Rapier leaks the pairs of a collider whose slot another takes before its next step, so one that may have any only goes
/// as that step begins.
pub(super) fn remove(solver: &mut Rapier, node: NodeId) {
    let Some(Entry { handle, bytes, born, .. }) = solver.book.colliders.remove(&node) else { return };
    let book = &mut solver.book;
    for set in [&mut book.rollers, &mut book.bouncy, &mut book.conveyors, &mut book.platforms, &mut book.sheets] {
        if set.contains(&handle.into()) {
            set.remove(&handle.into());
        }
    }
    book.reshaped.remove(&handle.into());
    book.shape_bytes -= bytes;
    solver.seams.mark(handle);
    solver.wake_around(handle);
    let body = solver.world.colliders[handle].parent();
    // Rapier searches a body's colliders for the one to remove, so those of a large body go together.
    if born == solver.book.steps && body.is_none_or(|body| solver.world.bodies[body].colliders().len() <= 16) {
        solver.world.remove_collider(handle);
    } else {
        solver.world.colliders[handle].set_enabled(false);
        solver.book.removed.insert(handle.into(), node);
    }
    body.into_iter().for_each(|body| solver.mark_mass(body));
}

pub(super) fn place(solver: &mut Rapier, node: NodeId, pose: Pose) {
    let Some(&Entry { handle, .. }) = solver.book.colliders.get(&node) else { return };
    let pose = solver.held_in_range(pose, solver.world.colliders[handle].parent().is_some());
    let collider = &mut solver.world.colliders[handle];
    match collider.parent() {
        Some(body) => {
            collider.set_position_wrt_parent(narrow_pose(pose));
            solver.mark_mass(body);
        }
        None => collider.set_position(narrow_pose(pose)),
    }
    solver.moved(handle);
}

impl super::AdapterState {
    /// The entry of a collider that is neither removed nor a soft body's.
    pub(super) fn entry_of(&self, handle: rp::ColliderHandle, colliders: &rp::ColliderSet) -> Option<&Entry> {
        self.colliders.get(&unpack(colliders.get(handle)?.user_data)).filter(|entry| entry.handle == handle)
    }
}

impl Rapier {
    pub(super) fn entry_of(&self, handle: rp::ColliderHandle) -> Option<&Entry> {
        self.book.entry_of(handle, &self.world.colliders)
    }

    /// Rapier leaves a collider's place, and its entry in the index, to the next step, but a query may come first.
    pub(super) fn reindex(&mut self, handle: rp::ColliderHandle) {
        let world = &mut self.world;
        let collider = &mut world.colliders[handle];
        if let (Some(body), Some(&offset)) = (collider.parent(), collider.position_wrt_parent()) {
            collider.set_position(world.bodies[body].position() * offset);
        }
        let bounds = collider.compute_broad_phase_aabb(&world.integration_parameters, &world.bodies);
        // A box that is not finite would corrupt the index. The next step switches such a collider off.
        if bounds.extents().is_finite() && collider.is_enabled() {
            world.broad_phase.set_aabb(&world.integration_parameters, handle, bounds);
        }
    }

    /// Follows an edit to a collider, which whatever rested on it must notice.
    pub(super) fn moved(&mut self, handle: rp::ColliderHandle) {
        self.reindex(handle);
        self.seams.mark(handle);
        self.wake_around(handle);
        self.wake_overlapped(handle);
    }

    /// Rapier does not wake a body for a new contact with something that stands still.
    fn wake_overlapped(&mut self, handle: rp::ColliderHandle) {
        let (held, bodies) = (&self.world.colliders[handle], &self.world.bodies);
        if self.book.steps == 0 || held.parent().is_some_and(|body| bodies[body].is_dynamic()) {
            return;
        }
        let mut near = std::mem::take(&mut self.near);
        self.within(handle, held.compute_aabb(), &mut |other| {
            let sleeps = |&body: &rp::RigidBodyHandle| bodies[body].is_dynamic() && self.is_settling(body);
            let other = &self.world.colliders[other];
            near.extend(
                other.parent().filter(|body| sleeps(body) && other.compute_aabb().intersects(&held.compute_aabb())),
            );
        });
        // The index is in an order that a restored world does not keep.
        near.sort_unstable_by_key(|body| body.into_raw_parts());
        near.drain(..).for_each(|body| self.wake(body));
        self.near = near;
    }

    fn wake_around(&mut self, handle: rp::ColliderHandle) {
        let mut near = std::mem::take(&mut self.near);
        near.extend(self.world.contact_pairs_with(handle).filter_map(|pair| {
            self.world.colliders.get(if pair.collider1 == handle { pair.collider2 } else { pair.collider1 })?.parent()
        }));
        near.drain(..).for_each(|body| self.wake(body));
        self.near = near;
    }

    /// Has the next step work a collider's pairs out afresh. Rapier otherwise keeps a resting pair's friction and the
    /// verdict of its filters, and only a change of shape tells it not to.
    pub(super) fn refresh_contacts(&mut self, handle: rp::ColliderHandle) {
        let collider = &mut self.world.colliders[handle];
        collider.set_shape(collider.shared_shape().clone());
    }

    /// Takes out of Rapier what has been removed since the last step. Nothing may be added between this and its step.
    pub(super) fn flush_removals(&mut self) {
        for handle in std::mem::take(&mut self.book.doomed_bodies) {
            self.world.remove_body(handle);
        }
        let removed = std::mem::take(&mut self.book.removed);
        for handle in removed.keys().map(Key::handle) {
            // Rapier searches a body's list from its start and fills the gap from its end, so the first goes first.
            let (parent, mut place) = (self.world.colliders.get(handle).and_then(rp::Collider::parent), 0);
            while let Some(&collider) = parent.and_then(|body| self.world.bodies[body].colliders().get(place)) {
                if removed.contains_key(&collider.into()) {
                    self.world.remove_collider(collider);
                } else {
                    place += 1;
                }
            }
            self.world.remove_collider(handle);
        }
        self.book.removed = removed;
    }
}
