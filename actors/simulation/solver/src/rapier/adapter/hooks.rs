//! The rules that Rapier cannot state for itself: 64 groups where it has 32, a character's own limbs, ignored colliders,
//! one-way platforms, conveyors, and a chosen rule for restitution that wins over the default one. Only the colliders that need a hook pay for it.

use fourfold_core::{Layers, NodeId};

use super::colliders::Entry;
use super::engine::parry::query::contact;
use super::{AdapterState, Key, Rapier, rp, unpack};
use crate::PhysicsMaterial;
use crate::character::{FACING, FOOTHOLD};

/// Rapier's last group stands for all of ours from that one up.
const EXACT: u32 = 31;

pub(super) fn groups(groups: Layers, mask: Layers) -> rp::InteractionGroups {
    let fold = |layers: Layers| {
        rp::Group::from_bits_retain(layers.bits() as u32 | u32::from(layers.bits() >> EXACT != 0) << EXACT)
    };
    rp::InteractionGroups::all().with_memberships(fold(groups)).with_filter(fold(mask))
}

/// The hooks that something in these groups needs.
pub(super) fn wanted(groups: Layers, is_filtered: bool) -> rp::ActiveHooks {
    let filters = rp::ActiveHooks::FILTER_CONTACT_PAIRS | rp::ActiveHooks::FILTER_INTERSECTION_PAIR;
    if is_filtered || groups.bits() >> EXACT != 0 { filters } else { rp::ActiveHooks::empty() }
}

/// The friction and the restitution of two materials together.
pub(super) fn combine(a: &PhysicsMaterial, b: &PhysicsMaterial) -> (f32, f32) {
    (a.friction_with(b), a.restitution_with(b))
}

impl Entry {
    pub(super) fn hooks(&self) -> rp::ActiveHooks {
        let is_filtered = self.character.is_some() || self.one_way.is_some() || !self.ignored.is_empty();
        let mut hooks = wanted(self.groups[0], is_filtered);
        let modifies = self.material.restitution_combine.is_some() || self.surface_velocity != rp::Vector::ZERO;
        hooks.set(rp::ActiveHooks::MODIFY_SOLVER_CONTACTS, modifies);
        hooks
    }
}

/// One side of a pair as a step begins.
pub(super) struct Side<'a> {
    pub(super) handle: rp::ColliderHandle,
    pub(super) shape: &'a dyn rp::Shape,
    pub(super) pose: rp::Pose,
    pub(super) velocity: rp::Vector,
    pub(super) one_way: Option<rp::Vector>,
}

impl AdapterState {
    pub(super) fn may_touch(&self, a: &rp::Collider, b: &rp::Collider) -> bool {
        let [a, b] = [a, b].map(|it| unpack(it.user_data)).map(|node| (node, self.colliders.get(&node)));
        let groups = |(node, entry): (NodeId, Option<&Entry>)| {
            let soft = || self.softs.get(&node).map(|entry| [entry.soft.groups, entry.soft.mask]);
            entry.map(|entry| entry.groups).or_else(soft)
        };
        let shuns = |own: Option<&Entry>, (node, other): (NodeId, Option<&Entry>)| {
            let is_other = |&named: &NodeId| named == node || other.is_some_and(|it| it.body == Some(named));
            own.is_some_and(|own| own.character == Some(node) || own.ignored.iter().any(is_other))
        };
        !shuns(a.1, b)
            && !shuns(b.1, a)
            && groups(a).zip(groups(b)).is_some_and(|(a, b)| a[0].intersects(b[1]) && b[0].intersects(a[1]))
    }

    /// Whether a pair collides in this step, as far as one-way platforms go. A platform is solid to what is on its solid side,
    /// to what has just landed in it from there, and to what it bore in the last step.
    pub(super) fn is_solid(&self, sides: &[Side<'_>; 2]) -> bool {
        [(&sides[0], &sides[1]), (&sides[1], &sides[0])].into_iter().all(|(platform, other)| {
            let Some(up) = platform.one_way.map(|side| platform.pose.rotation * side) else { return true };
            let velocity = other.velocity - platform.velocity;
            // Within its step, Rapier may ask about a body whose velocity is not a number.
            let reach = (2.0 * velocity.length() * self.delta).max(0.0) + 0.1 * self.settings.metre();
            let Ok(Some(found)) = contact(&platform.pose, platform.shape, &other.pose, other.shape, reach) else {
                return false;
            };
            let sunk = (-velocity.dot(up) * self.delta).max(0.0) + FOOTHOLD * self.settings.metre();
            let was_borne = self.borne.binary_search(&[platform.handle.into(), other.handle.into()]).is_ok();
            let rises_through = found.dist < 0.0 && velocity.dot(up) * self.delta > -found.dist;
            found.normal1.dot(up) > FACING && (was_borne || (found.dist >= -sunk && !rises_through))
        })
    }
}

impl Rapier {
    /// Notes what the one-way platforms have borne in a step.
    pub(super) fn note_supported(&mut self) {
        let mut borne = std::mem::take(&mut self.book.borne);
        borne.clear();
        for &platform in self.book.platforms.iter() {
            for pair in self.world.contact_pairs_with(platform.handle()).filter(|pair| pair.has_any_active_contact()) {
                let other = if pair.collider1 == platform.handle() { pair.collider2 } else { pair.collider1 };
                borne.extend((self.impulse_of(pair) != glam::Vec3::ZERO).then_some([platform, Key::from(other)]));
            }
        }
        borne.sort_unstable();
        self.book.borne = borne;
    }
}

impl rp::PhysicsHooks for AdapterState {
    fn filter_contact_pair(&self, pair: &rp::PairFilterContext<'_>) -> Option<rp::SolverFlags> {
        let side = |handle: rp::ColliderHandle| {
            let collider = &pair.colliders[handle];
            Side {
                handle,
                shape: collider.shape(),
                pose: *collider.position(),
                velocity: collider.parent().map_or(rp::Vector::ZERO, |body| pair.bodies[body].linvel()),
                one_way: self.entry_of(handle, pair.colliders).and_then(|entry| entry.one_way),
            }
        };
        (self.filter_intersection_pair(pair) && self.is_solid(&[pair.collider1, pair.collider2].map(side)))
            .then(rp::SolverFlags::default)
    }

    fn filter_intersection_pair(&self, pair: &rp::PairFilterContext<'_>) -> bool {
        self.may_touch(&pair.colliders[pair.collider1], &pair.colliders[pair.collider2])
    }

    fn modify_solver_contacts(&self, pair: &mut rp::ContactModificationContext<'_>) {
        let [a, b] = [pair.collider1, pair.collider2].map(|handle| {
            let (entry, rotation) = (self.entry_of(handle, pair.colliders), pair.colliders[handle].rotation());
            entry.map(|entry| (entry.material, rotation * entry.surface_velocity)).unwrap_or_default()
        });
        if let rp::ModifiableContacts::Rigid(manifold) = &mut pair.contacts {
            *manifold.restitution = combine(&a.0, &b.0).1;
            let velocity = (a.1 - b.1).reject_from_normalized(*manifold.normal);
            manifold.solver_contacts.iter_mut().for_each(|contact| contact.tangent_velocity = velocity);
        }
    }
}
