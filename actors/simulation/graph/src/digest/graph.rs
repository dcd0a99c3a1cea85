//! The graph's share of a world's hash.

use std::num::NonZeroU32;

use fourfold_core::NodeId;

use super::Digest;
use crate::graph::SceneGraph;
use crate::nodes::Nodes;

impl Nodes {
    /// A slot's digest, and whether that expires with its trail. The order of a node's children follows from their arrivals.
    fn digest(&self, slot: u32) -> (u64, bool) {
        let Some(node) = self.slots.get(slot as usize) else { return (0, false) };
        if !node.alive {
            // Transient nodes make room for slots that have never been used, and those must not count.
            return (if node.generation == NonZeroU32::MIN { 0 } else { Digest::of(&self.id(slot)) }, false);
        }
        let remainder = Some(self.remainder(slot)).filter(|remainder| *remainder != Default::default());
        let place = (self.local(slot), self.matrix(slot), self.hierarchy.parent(slot), self.version(slot));
        (Digest::of(&(slot, node, place, self.trail(slot), remainder)), self.trail(slot).is_some())
    }
}

impl SceneGraph {
    fn digest_label(&self, slot: u32) -> u64 {
        let label = self.nodes.occupant(slot).and_then(|node| self.labels.of_node.get(&node));
        label.map_or(0, |label| Digest::of(&(slot, label)))
    }

    /// Adds the persistent nodes, with their labels and components and the ids that spawns will get. From the third call on, it
    /// reads only what has been written or lent out since the call before.
    pub fn digest(&self, digest: &mut Digest) {
        let (nodes, labels) = (&self.nodes, &self.labels.of_node);
        let sums = [
            nodes.slots.log.digests.sum(&mut (0..nodes.slots.len() as u32), &|slot| nodes.digest(slot)),
            labels
                .log
                .digests
                .sum(&mut labels.keys().map(|node| node.slot()), &|slot| (self.digest_label(slot), false)),
            self.stores.all().fold(0, |sum, store| {
                let mut all = store.nodes().iter().map(|node| node.slot());
                store.index().log.digests.sum(&mut all, &|slot| (store.digest(slot), false)).wrapping_add(sum)
            }),
        ];
        digest.add(&(sums, nodes.arrivals, nodes.free.len()));
        digest.add_bytes(bytemuck::cast_slice(&nodes.free));
    }

    /// One node's share of that.
    pub fn digest_node(&self, node: NodeId) -> u64 {
        let slot = node.slot();
        let own = self.nodes.digest(slot).0.wrapping_add(self.digest_label(slot));
        self.stores.all().fold(own, |sum, store| store.digest(slot).wrapping_add(sum))
    }
}
