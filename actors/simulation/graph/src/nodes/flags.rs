//! The flags of each node, by slot.

use std::num::NonZeroU32;
use std::ops::{Deref, Index, IndexMut};

use fourfold_core::{Layers, SlotSet};
use serde::Serialize;

use crate::authority::Ownership;
use crate::changes::ChangeLog;

/// What a slot holds apart from its transform and its links.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Node {
    pub generation: NonZeroU32,
    pub alive: bool,
    pub visible: bool,
    pub enabled: bool,
    /// Whether it and all its ancestors are enabled.
    pub active: bool,
    pub owner: Ownership,
    /// The authorities that have been warned off it, as bits.
    #[serde(skip)]
    pub warned: u8,
    /// Whether a matrix takes the place of its transform.
    pub(super) has_matrix: bool,
    /// Whether it has ever had 2D content, a space or a widget. Picking need not look for those on other nodes.
    #[serde(skip)]
    pub has_2d: bool,
    /// When it was spawned or last given a parent, which orders roots as well as siblings.
    pub arrival: u64,
    pub opacity: f32,
    pub layers: Layers,
    /// How many bodies, colliders and other physical parts are on it or below it.
    pub physical: u32,
}

impl Node {
    pub(super) fn new(generation: NonZeroU32) -> Self {
        Self {
            generation,
            alive: true,
            visible: true,
            enabled: true,
            active: true,
            owner: Ownership::Unnamed,
            warned: 0,
            has_matrix: false,
            has_2d: false,
            arrival: 0,
            opacity: 1.0,
            layers: Layers::DEFAULT,
            physical: 0,
        }
    }

    /// What a slot has before its first node.
    pub fn unused() -> Self {
        Self { alive: false, ..Self::new(NonZeroU32::MIN) }
    }
}

/// The column of [`Node`]s. Its log stands for every column, so a write to another must be noted in it too.
#[derive(Clone, Default)]
pub struct Slots {
    pub nodes: Vec<Node>,
    pub log: ChangeLog<u32>,
    /// The active nodes with no owner and nothing physical, whose moves need only storing. It saves a pass over many nodes from
    /// reading their flags, and is right for every slot that is not in `unchecked`.
    pub(super) plain: SlotSet,
    unchecked: SlotSet,
}

impl Slots {
    pub(super) fn refresh_plain(&mut self) {
        let is_plain = |node: &Node| node.active && node.physical == 0 && node.owner == Ownership::Unnamed;
        self.unchecked.for_each(|slot| self.plain.set(slot, self.nodes.get(slot as usize).is_some_and(is_plain)));
        self.unchecked.clear();
    }
}

impl Deref for Slots {
    type Target = [Node];

    #[inline]
    fn deref(&self) -> &[Node] {
        &self.nodes
    }
}

impl Index<usize> for Slots {
    type Output = Node;

    #[inline]
    fn index(&self, slot: usize) -> &Node {
        &self.nodes[slot]
    }
}

impl IndexMut<usize> for Slots {
    #[inline]
    fn index_mut(&mut self, slot: usize) -> &mut Node {
        self.log.note(slot as u32);
        self.unchecked.insert(slot as u32);
        &mut self.nodes[slot]
    }
}
