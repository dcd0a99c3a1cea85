//! Keeping what is transient out of copies, and through restores.

use fourfold_core::NodeId;
use fourfold_graph::{AnyStore, Label, Listeners, SlotState, TransientSlots};

use super::World;
use super::resources::Resources;
use crate::input::Input;
use crate::playback::TransientClaims;

/// In the bundle of a new node, keeps it out of every save, hash, history and recording. That suits gizmos, selections and
/// live feeds. Whatever is spawned below it is transient too.
///
/// It is drawn, picked and found like any other node, and stays as it is through a restore or a seek. It changes no other
/// node's id. It has no `StableId`, takes no part in physics, and no built-in component of another kind of node may name it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Transient;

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

impl World {
    pub(crate) fn has_transients(&self) -> bool {
        self.graph.nodes.transient.issued > 0 || self.resources.has_transients()
    }

    /// Takes out all that is transient, with no event.
    fn take_transients(&mut self) -> Transients {
        let nodes = (self.graph.nodes.transient.issued > 0).then(|| {
            let ((slots, states), persistent) = (self.graph.nodes.take_transient(), self.input.persistent());
            TransientNodes {
                slots,
                states,
                stores: self.graph.stores.take_transient(),
                labels: self.graph.labels.take_transient(),
                listeners: self.graph.events.listeners.take_transient(),
                claims: self.animation.take_transient(),
                input: std::mem::replace(&mut self.input, persistent),
            }
        });
        Transients { resources: self.resources.take_transient(), nodes }
    }

    /// For a copy, which gives back the room that they took.
    pub(crate) fn drop_transients(&mut self) {
        if self.take_transients().nodes.is_some() {
            self.graph.nodes.shrink();
            self.graph.stores.shrink(self.graph.nodes.slots.len());
        }
    }

    fn restore_transients(&mut self, Transients { resources, nodes }: Transients) {
        self.resources.fill_from(&resources);
        let Some(TransientNodes { slots, states, stores, labels, listeners, claims, input }) = nodes else { return };
        self.graph.nodes.restore_transient(slots, &states);
        stores.into_iter().for_each(|store| store.restore(&mut self.graph.stores));
        labels.into_iter().for_each(|(node, label)| self.graph.labels.adopt(node, label));
        self.graph.events.listeners.restore_transient(listeners);
        self.animation.restore_transient(claims);
        self.input.restore_transient(input);
    }

    /// Makes a change that knows nothing of what is transient.
    pub(crate) fn keeping_transients<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        let transients = self.take_transients();
        let outcome = change(self);
        self.restore_transients(transients);
        outcome
    }

    /// Despawns the transient nodes whose parents will not come back.
    pub(crate) fn despawn_orphans(&mut self) {
        let orphans = self.graph.nodes.abandon_orphans();
        self.without_hooks(|world| orphans.into_iter().for_each(|orphan| _ = world.despawn(orphan)));
    }
}
