//! The nodes in a stored snapshot. A slot is stored as its number among the persistent ones.

use std::num::NonZeroU32;

use fourfold_core::{Error, ErrorCode, Layers, Result, Transform, slots};
use glam::Affine3A;
use serde::{Deserialize, Serialize};

use crate::authority::Ownership;
use crate::nodes::Nodes;
use crate::remainder::Remainder;
use crate::trail::Trail;

#[derive(Serialize, Deserialize)]
struct StoredNode {
    transform: Transform,
    matrix: Option<Affine3A>,
    trail: Option<Trail>,
    #[serde(default)]
    remainder: Remainder,
    /// Whether the solver has yet to hear of a change to it, and of a jump.
    #[serde(default)]
    unsynced: [bool; 2],
    children: Vec<u32>,
    visible: bool,
    enabled: bool,
    opacity: f32,
    layers: Layers,
    owner: Ownership,
    version: u32,
    arrival: u64,
}

#[derive(Serialize, Deserialize)]
pub struct StoredNodes {
    /// Each with its generation.
    slots: Vec<(NonZeroU32, Option<StoredNode>)>,
    /// The slots that the next spawns will get, last first.
    free: Vec<u32>,
    arrivals: u64,
}

impl StoredNodes {
    pub fn of(nodes: &Nodes) -> Self {
        let slots = (0..nodes.issued).map(slots::persistent).map(|slot| {
            let node = &nodes.slots[slot as usize];
            let stored = nodes.occupant(slot).map(|_| StoredNode {
                transform: nodes.local(slot),
                matrix: nodes.matrix(slot).copied(),
                trail: nodes.trail(slot).copied(),
                remainder: nodes.remainder(slot),
                unsynced: [&nodes.unsynced, &nodes.jumped].map(|dirty| dirty.contains(slot)),
                children: nodes.persistent_children(slot).map(slots::number).collect(),
                visible: node.visible,
                enabled: node.enabled,
                opacity: node.opacity,
                layers: node.layers,
                owner: node.owner,
                version: nodes.version(slot),
                arrival: node.arrival,
            });
            (nodes.id(slot).generation(), stored)
        });
        Self {
            slots: slots.collect(),
            free: nodes.vacancies().map(|id| slots::number(id.slot())).collect(),
            arrivals: nodes.arrivals,
        }
    }

    pub fn build(self) -> Result<Nodes> {
        let free = self.free.into_iter().map(slots::persistent).collect();
        let mut nodes = Nodes::vacant(self.slots.iter().map(|(generation, node)| (*generation, node.is_some())), free)
            .ok_or_else(|| damaged("a slot is both free and in use"))?;
        nodes.arrivals = self.arrivals;
        let living = || {
            (0..).map(slots::persistent).zip(&self.slots).filter_map(|(slot, (_, node))| Some((slot, node.as_ref()?)))
        };
        for (slot, stored) in living() {
            nodes.write(slot, stored.transform.checked().map(|_| stored.transform).map_err(damaged)?);
            nodes.set_matrix(slot, stored.matrix);
            stored.trail.into_iter().for_each(|trail| nodes.set_trail(slot, trail));
            nodes.set_remainder(slot, stored.remainder);
            let dirty = [&mut nodes.unsynced, &mut nodes.jumped].into_iter().zip(stored.unsynced);
            dirty.filter(|&(_, is_marked)| is_marked).for_each(|(dirty, _)| dirty.insert(slot));
            let node = &mut nodes.slots[slot as usize];
            (node.visible, node.enabled, node.opacity) = (stored.visible, stored.enabled, stored.opacity);
            (node.layers, node.owner, node.arrival) = (stored.layers, stored.owner, stored.arrival);
            nodes.set_version(slot, stored.version);
            for child in stored.children.iter().copied().map(slots::persistent) {
                if nodes.occupant(child).is_none() || nodes.hierarchy.parent(child).is_some() {
                    return Err(damaged("a node has two parents, or is missing"));
                }
                nodes.hierarchy.set_parent(child, Some(slot));
            }
        }
        let roots = living().map(|(slot, _)| slot).filter(|&slot| nodes.hierarchy.parent(slot).is_none());
        let reached: Vec<u32> = roots.flat_map(|root| nodes.hierarchy.subtree(root)).collect();
        if reached.len() != nodes.count() {
            return Err(damaged("its nodes make a cycle"));
        }
        for slot in reached {
            let above = nodes.hierarchy.parent(slot).is_none_or(|parent| nodes.is_active(parent));
            nodes.slots[slot as usize].active = above && nodes.slots[slot as usize].enabled;
        }
        Ok(nodes)
    }
}

pub fn damaged(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::InvalidData, format!("it is damaged: {what}"))
}
