//! Nodes that a component makes from its own fields, and that scene files therefore leave out.

use fourfold_core::{NodeId, SlotSet};
use serde::{Deserialize, Serialize};

use super::World;
use crate::component::{Descriptor, Exposure};

/// A component for a node that a hook has made from another component's fields, such as the colliders of a terrain.
///
/// Scene files and copies leave the node out, with all below it, so they hold only what it was made from. Make it again in that
/// component's [`ON_ATTACH`](crate::Component::ON_ATTACH) and [`ON_OPEN`](crate::Component::ON_OPEN). Snapshots hold it as any other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Generated;

impl Descriptor for Generated {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "fourfold.Generated";
    const EXPOSURE: Exposure = Exposure::Derived;
}

impl World {
    /// The slots of the generated nodes, and of all below them.
    pub(super) fn generated_slots(&self) -> SlotSet {
        let mut slots = SlotSet::default();
        self.graph.stores.each::<Generated>().for_each(|(node, _)| slots.insert(node.slot()));
        self.graph.nodes.hierarchy.spread(&mut slots);
        slots
    }

    /// The nodes that a scene of the world opens as, in the order of the tree.
    pub(super) fn authored_nodes(&self) -> Vec<NodeId> {
        let generated = self.generated_slots();
        self.graph.in_tree_order().filter(|node| !generated.contains(node.slot())).collect()
    }

    /// Has each component make its generated nodes again, once a scene has been opened.
    pub(super) fn regenerate(&mut self) {
        let mut kinds: Vec<_> = self.registry.components.each().collect();
        kinds.sort_by_key(|(name, kind)| (kind.rank, *name));
        kinds.into_iter().filter_map(|(_, kind)| kind.queue_open).for_each(|queue| queue(self));
        self.sync();
    }
}
