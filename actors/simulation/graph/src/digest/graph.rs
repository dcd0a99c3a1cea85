//! The graph's share of a world's hash.

use std::num::NonZeroU32;

use bytemuck::{Pod, Zeroable};
use fourfold_core::NodeId;
use fourfold_core::poses::{LocalPose, Scaling};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Digest;
use crate::authority::Ownership;
use crate::graph::SceneGraph;
use crate::nodes::Nodes;

/// What every node has, packed so that it is hashed in one go.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PlainNode {
    arrival: u64,
    layers: u64,
    /// Its slot, its generation, its version, its count of physical parts and its parent.
    numbers: [u32; 5],
    opacity: f32,
    flags: [u8; 4],
    pose: LocalPose,
    scaling: Scaling,
}

impl Nodes {
    /// A slot's digest, and whether that expires with its trail. The order of a node's children follows from their arrivals.
    fn digest(&self, slot: u32) -> (u64, bool) {
        let Some(node) = self.slots.get(slot as usize) else { return (0, false) };
        if !node.alive {
            // Transient nodes make room for slots that have never been used, and those must not count.
            return (if node.generation == NonZeroU32::MIN { 0 } else { Digest::of(&self.id(slot)) }, false);
        }
        let remainder = Some(self.remainder(slot)).filter(|remainder| *remainder != Default::default());
        let (cluster, place) = (slot as usize / 64, slot as usize % 64);
        let plain = PlainNode {
            arrival: node.arrival,
            layers: node.layers.bits(),
            numbers: [
                slot,
                node.generation.get(),
                self.version(slot),
                node.physical,
                self.hierarchy.parent(slot).unwrap_or(u32::MAX),
            ],
            opacity: node.opacity,
            flags: [node.alive, node.visible, node.enabled, node.active].map(u8::from),
            pose: self.poses[cluster][place],
            scaling: *self.scalings[cluster].get(place),
        };
        let rare = (node.owner, self.matrix(slot), self.trail(slot), remainder);
        let seed = if matches!(rare, (Ownership::Unnamed, None, None, None)) { 0 } else { Digest::of(&rare) };
        (xxh3_64_with_seed(bytemuck::bytes_of(&plain), seed), self.trail(slot).is_some())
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
