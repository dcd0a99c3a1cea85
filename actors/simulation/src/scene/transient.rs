//! Transient nodes, which are drawn and picked and are no part of the state.
//!
//! They live in the same columns as the others, in slots of their own. Whatever copies or replaces the state first lifts
//! them out, and afterwards puts them back.

use std::sync::atomic::{AtomicBool, Ordering};

use fourfold_messages::measure::Measure;
use fourfold_messages::{NodeId, Result, require, slots};

use super::nodes::{Node, Nodes};
use super::slot_state::SlotState;
use super::store::AnyStore;
use super::{Label, Site};
use crate::animation::TransientClaims;
use crate::events::Listeners;
use crate::resources::Resources;
use crate::{AnyComponent, Input, World};

/// In the bundle of a new node, keeps it out of every save, hash, history and recording. That suits gizmos, selections and
/// live feeds. Whatever is spawned below it is transient too.
///
/// It is drawn, picked and found like any other node, and stays as it is through a restore or a seek. It changes no other
/// node's id. It has no `StableId`, takes no part in physics, and no built-in component of another kind of node may name it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Transient;

/// Transient nodes are drawn over their other siblings.
const FIRST_ARRIVAL: u64 = 1 << 62;

/// A transient node whose parent a restore or a seek took away. It is switched off until that is back.
#[derive(Clone, Copy)]
struct Orphan {
    node: NodeId,
    parent: NodeId,
    is_enabled: bool,
}

/// Who has the slots of transient nodes.
pub(crate) struct TransientSlots {
    pub(super) issued: u32,
    pub(super) free: Vec<u32>,
    pub(super) arrivals: u64,
    orphans: Vec<Orphan>,
    /// Whether anything transient has been looked up since this was last cleared.
    is_used: AtomicBool,
}

impl TransientSlots {
    #[inline]
    pub(crate) fn note_use(&self) {
        self.is_used.store(true, Ordering::Relaxed);
    }

    pub(crate) fn has_nodes(&self) -> bool {
        self.issued as usize > self.free.len()
    }

    /// Whether anything transient has been looked up since the last call.
    pub(crate) fn take_use(&mut self) -> bool {
        std::mem::take(self.is_used.get_mut())
    }
}

impl Default for TransientSlots {
    fn default() -> Self {
        Self { issued: 0, free: Vec::new(), arrivals: FIRST_ARRIVAL, orphans: Vec::new(), is_used: false.into() }
    }
}

impl Clone for TransientSlots {
    fn clone(&self) -> Self {
        Self { free: self.free.clone(), orphans: self.orphans.clone(), is_used: false.into(), ..*self }
    }
}

/// All that is transient in a world, apart from it.
struct Transients {
    resources: Resources,
    nodes: Option<TransientNodes>,
}

struct TransientNodes {
    slots: TransientSlots,
    states: Vec<SlotState>,
    stores: Vec<Box<dyn AnyStore>>,
    labels: Vec<(NodeId, Label)>,
    listeners: Listeners,
    claims: TransientClaims,
    input: Input,
}

impl Nodes {
    fn lift_transient(&mut self) -> (TransientSlots, Vec<SlotState>) {
        let all = (0..self.transient.issued).map(slots::transient);
        let mut states: Vec<_> = all.map(|slot| self.slot_state(slot)).collect();
        for Orphan { node, parent, is_enabled } in std::mem::take(&mut self.transient.orphans) {
            let state = &mut states[slots::number(node.slot()) as usize];
            if self.live(node).is_some() && state.parent.is_none() {
                (state.parent, state.node.enabled) = (Some(parent), is_enabled);
            }
        }
        for state in &mut states {
            state.has_snapped = true;
            self.hierarchy.set_parent(state.slot, None);
            self.matrices.remove(&state.slot);
            self.mark_vacant(state.slot);
            self.slots[state.slot as usize] = Node::unused();
            self.count -= usize::from(state.node.alive);
        }
        let count = self.issued.checked_sub(1).map_or(0, |last| slots::persistent(last) as usize + 1);
        self.slots.nodes.truncate(count);
        self.local.truncate(count);
        self.world.truncate(count);
        self.trails.truncate(count);
        self.remainders.truncate(count);
        self.hierarchy.truncate(count);
        self.index = Default::default();
        (std::mem::take(&mut self.transient), states)
    }

    fn shrink(&mut self) {
        self.slots.nodes.shrink_to_fit();
        self.local.shrink_to_fit();
        self.world.shrink_to_fit();
        self.trails.shrink_to_fit();
        self.remainders.shrink_to_fit();
        self.matrices.shrink_to_fit();
        self.hierarchy.shrink_to_fit();
        self.unpublished = Default::default();
    }

    /// For a call that gives out nodes of either kind.
    #[inline]
    pub(crate) fn note_listed(&self, node: NodeId) -> NodeId {
        if node.is_transient() {
            self.transient.note_use();
        }
        node
    }

    fn graft_transient(&mut self, slots: TransientSlots, states: &[SlotState]) {
        self.transient = slots;
        self.put_slots(states);
        for &SlotState { slot, node, parent, .. } in states.iter().filter(|state| state.node.alive) {
            if let Some(parent) = parent.filter(|_| self.hierarchy.parent(slot).is_none()) {
                self.transient.orphans.push(Orphan { node: self.id(slot), parent, is_enabled: node.enabled });
                self.slots[slot as usize].enabled = false;
            }
            if !parent.is_some_and(NodeId::is_transient) {
                self.refresh_active(slot);
            }
        }
    }

    /// Gives each orphan back to its parent, if that has come back.
    pub(crate) fn reunite_orphans(&mut self) {
        for orphan in std::mem::take(&mut self.transient.orphans) {
            let Orphan { node, parent, is_enabled } = orphan;
            if self.live(node).is_none() || self.hierarchy.parent(node.slot()).is_some() {
                continue;
            }
            if self.live(parent).is_some() {
                self.slots[node.slot() as usize].enabled = is_enabled;
                self.set_parent(node.slot(), Some(parent.slot()));
            } else {
                self.transient.orphans.push(orphan);
            }
        }
    }
}

impl World {
    pub(crate) fn has_transients(&self) -> bool {
        self.nodes.transient.issued > 0 || self.resources.has_transients()
    }

    /// Takes out all that is transient, with no event.
    fn lift_transients(&mut self) -> Transients {
        let nodes = (self.nodes.transient.issued > 0).then(|| {
            let ((slots, states), persistent) = (self.nodes.lift_transient(), self.input.persistent());
            TransientNodes {
                slots,
                states,
                stores: self.stores.lift_transient(),
                labels: self.labels.lift_transient(),
                listeners: self.events.listeners.lift_transient(),
                claims: self.animation.lift_transient(),
                input: std::mem::replace(&mut self.input, persistent),
            }
        });
        Transients { resources: self.resources.lift_transient(), nodes }
    }

    /// For a copy, which gives back the room that they took.
    pub(crate) fn drop_transients(&mut self) {
        if self.lift_transients().nodes.is_some() {
            self.nodes.shrink();
            self.stores.shrink(self.nodes.slots.len());
        }
    }

    fn graft_transients(&mut self, Transients { resources, nodes }: Transients) {
        self.resources.fill_from(&resources);
        let Some(TransientNodes { slots, states, stores, labels, listeners, claims, input }) = nodes else { return };
        self.nodes.graft_transient(slots, &states);
        stores.into_iter().for_each(|store| store.graft(&mut self.stores));
        labels.into_iter().for_each(|(node, label)| self.labels.adopt(node, label));
        self.events.listeners.graft_transient(listeners);
        self.animation.graft_transient(claims);
        self.input.graft_transient(input);
    }

    /// Makes a change that knows nothing of what is transient.
    pub(crate) fn keeping_transients<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        let transients = self.lift_transients();
        let outcome = change(self);
        self.graft_transients(transients);
        outcome
    }

    /// Despawns the transient nodes whose parents will not come back.
    pub(crate) fn despawn_orphans(&mut self) {
        self.nodes.reunite_orphans();
        std::mem::take(&mut self.nodes.transient.orphans).into_iter().for_each(|orphan| _ = self.despawn(orphan.node));
    }

    /// The transient nodes that are directly below persistent ones.
    pub(crate) fn attached_transients(&self) -> Vec<NodeId> {
        let all = (0..self.nodes.transient.issued).filter_map(|number| self.nodes.occupant(slots::transient(number)));
        let is_attached =
            |node: &NodeId| self.nodes.hierarchy.parent(node.slot()).is_some_and(|it| !slots::is_transient(it));
        all.filter(is_attached).chain(self.nodes.transient.orphans.iter().map(|orphan| orphan.node)).collect()
    }

    /// Refuses a component that is not sound, or that would tie the state to something transient.
    pub(crate) fn check_component<T: AnyComponent>(&self, component: &T, site: Site) -> Result<()> {
        let name = T::TYPE_NAME;
        if site.is_transient {
            require!(
                !component.acts_on_state(),
                "its {name} would change what is saved, so the node cannot be transient"
            );
        } else {
            require!(!T::IS_LIVE, "a {name} goes on a transient node. Spawn a node with it");
            let is_tied =
                T::IS_BUILT_IN && self.nodes.transient.issued > 0 && Measure::of(component).names_transient_node;
            require!(!is_tied, "its {name} names a transient node, which only a transient node's may");
        }
        component.validate(self, site)
    }
}
