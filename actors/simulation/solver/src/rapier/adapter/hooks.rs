//! The rules that Rapier cannot state for itself: 64 groups where it has 32, a character's own limbs, and a chosen rule
//! for restitution that wins over the default one. Only the colliders that need a hook pay for it.

use fourfold_messages::Layers;

use super::{Book, rp, unpack};

/// Rapier's last group stands for all of ours from that one up.
const EXACT: u32 = 31;

pub(super) fn groups(groups: Layers, mask: Layers) -> rp::InteractionGroups {
    let fold = |layers: Layers| {
        rp::Group::from_bits_retain(layers.bits() as u32 | u32::from(layers.bits() >> EXACT != 0) << EXACT)
    };
    rp::InteractionGroups::all().with_memberships(fold(groups)).with_filter(fold(mask))
}

pub(super) fn wanted(groups: Layers, is_carried: bool, chooses_restitution: bool) -> rp::ActiveHooks {
    let mut hooks = rp::ActiveHooks::empty();
    let filters = rp::ActiveHooks::FILTER_CONTACT_PAIRS | rp::ActiveHooks::FILTER_INTERSECTION_PAIR;
    hooks.set(filters, is_carried || groups.bits() >> EXACT != 0);
    hooks.set(rp::ActiveHooks::MODIFY_SOLVER_CONTACTS, chooses_restitution);
    hooks
}

impl Book {
    pub(super) fn may_touch(&self, a: &rp::Collider, b: &rp::Collider) -> bool {
        let groups = |collider: &rp::Collider| {
            let node = unpack(collider.user_data);
            let soft = || self.softs.get(&node).map(|entry| [entry.soft.groups, entry.soft.mask]);
            self.colliders.get(&node).map(|entry| entry.groups).or_else(soft)
        };
        let carries = |character: &rp::Collider, limb: &rp::Collider| {
            self.colliders
                .get(&unpack(limb.user_data))
                .is_some_and(|entry| entry.character == Some(unpack(character.user_data)))
        };
        !carries(a, b)
            && !carries(b, a)
            && groups(a).zip(groups(b)).is_some_and(|(a, b)| a[0].intersects(b[1]) && b[0].intersects(a[1]))
    }
}

impl rp::PhysicsHooks for Book {
    fn filter_contact_pair(&self, pair: &rp::PairFilterContext<'_>) -> Option<rp::SolverFlags> {
        self.filter_intersection_pair(pair).then(rp::SolverFlags::default)
    }

    fn filter_intersection_pair(&self, pair: &rp::PairFilterContext<'_>) -> bool {
        self.may_touch(&pair.colliders[pair.collider1], &pair.colliders[pair.collider2])
    }

    fn modify_solver_contacts(&self, pair: &mut rp::ContactModificationContext<'_>) {
        let [a, b] = [pair.collider1, pair.collider2].map(|handle| {
            self.colliders
                .get(&unpack(pair.colliders[handle].user_data))
                .map(|entry| entry.material)
                .unwrap_or_default()
        });
        if let (rp::ModifiableContacts::Rigid(manifold), Some(rule)) =
            (&mut pair.contacts, a.restitution_combine.max(b.restitution_combine))
        {
            *manifold.restitution = rule.apply(a.restitution, b.restitution);
        }
    }
}
