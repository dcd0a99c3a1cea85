//! The columns that every node has, by slot, and the calls that spawn nodes and link them.

mod dirty;
mod flags;
mod moves;
mod reserving;
mod transforms;

use std::num::NonZeroU32;

use fourfold_core::poses::{Block, LocalPose, Scaling, ScalingPage};
use fourfold_core::{Error, ErrorCode, Hierarchy, NodeId, Result, SlotSet, Transform, WorldMatrices, slots};
use glam::Affine3A;
use rustc_hash::FxHashMap;

use crate::changes::{ChangeLog, mix};
use crate::remainder::Remainder;
use crate::trail::Trail;
use crate::transient::TransientSlots;
pub use dirty::{DirtyFlags, StaleBounds, Unpublished};
pub use flags::{Node, Slots};
pub use moves::MoveScratch;

/// The hierarchy and the transforms of a scene, in columns by slot, with the dirty flags that subsystems and views read.
#[derive(Clone, Default)]
pub struct Nodes {
    pub slots: Slots,
    pub hierarchy: Hierarchy,
    /// By cluster, as the scalings and the versions are.
    pub(crate) poses: Vec<Block<LocalPose>>,
    pub(crate) scalings: Vec<ScalingPage>,
    /// Each counts the changes to its slot's transform and parent.
    pub(crate) versions: Vec<Block<u32>>,
    /// These two reach only as far as the last slot that has had one.
    pub trails: Vec<Trail>,
    pub remainders: Vec<Remainder>,
    /// How many steps have finished.
    pub step: u64,
    pub(crate) matrices: FxHashMap<u32, Affine3A>,
    /// Right for a slot unless it or an ancestor is in `unresolved`. It grows only when it is resolved.
    pub(crate) world: WorldMatrices,
    pub(crate) unresolved: SlotSet,
    pub count: usize,
    /// How many slots have been given to persistent nodes, those of them that are free, and the fewest that have been free
    /// since the log was opened.
    pub issued: u32,
    pub free: Vec<u32>,
    pub(crate) fewest_free: usize,
    pub arrivals: u64,
    /// A digest of the order in which persistent nodes have come, gone and changed their parents.
    pub structure: u64,
    /// The slots that have jumped.
    pub(crate) snapped: ChangeLog<u32>,
    pub transient: TransientSlots,
    pub stale_bounds: StaleBounds,
    pub unpublished: Unpublished,
    /// Roots of subtrees that the solver has yet to hear of.
    pub unsynced: SlotSet,
    /// Those among them that jumped.
    pub jumped: SlotSet,
}

impl Nodes {
    /// Persistent slots of these generations, each with a plain node or none, unless one of `free` is in use or is there twice.
    pub(crate) fn vacant(persistent: impl Iterator<Item = (NonZeroU32, bool)>, free: Vec<u32>) -> Option<Self> {
        let mut nodes = Self::default();
        for (generation, alive) in persistent {
            let slot = nodes.fresh_slot(false);
            nodes.slots[slot as usize] = Node { alive, ..Node::new(generation) };
            nodes.count += usize::from(alive);
        }
        let mut seen = SlotSet::default();
        for &slot in &free {
            nodes.slots.get(slot as usize).filter(|node| !node.alive && !seen.contains(slot))?;
            seen.insert(slot);
        }
        Some(Self { free, ..nodes })
    }

    /// About how much a copy holds.
    pub fn bytes(&self) -> usize {
        let scalings = self.scalings.iter().filter(|page| page.is_used()).count() * size_of::<Block<Scaling>>();
        let sparse = size_of_val(&*self.trails) + size_of_val(&*self.remainders) + size_of_val(self.world.as_slice());
        size_of_val(&*self.slots)
            + self.hierarchy.bytes()
            + size_of_val(&*self.poses)
            + size_of_val(&*self.versions)
            + scalings
            + sparse
            + self.matrices.len() * 128
    }

    /// Marks every slot as having jumped, after a restore that replaced `before` slots.
    pub fn republish(&mut self, before: usize) {
        self.unpublished = Unpublished { rewound: true, ..Unpublished::default() };
        for slot in 0..before.max(self.slots.len()) as u32 {
            self.unpublished.dirty.records.insert(slot);
            if self.occupant(slot).is_some() {
                self.unpublished.dirty.poses.insert(slot);
            }
        }
        self.unpublished.dirty.snaps = self.unpublished.dirty.poses.clone();
    }

    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn live(&self, node: NodeId) -> Option<&Node> {
        if node.is_transient() {
            self.transient.note_use();
        }
        self.slots.get(node.slot() as usize).filter(|found| found.alive && found.generation == node.generation())
    }

    #[inline]
    pub fn slot(&self, node: NodeId) -> Result<u32> {
        match self.live(node) {
            Some(_) => Ok(node.slot()),
            None => Err(Error::new(ErrorCode::StaleHandle, format!("{node} was despawned, or never existed here"))),
        }
    }

    #[inline]
    pub fn get(&self, node: NodeId) -> Result<&Node> {
        Ok(&self.slots[self.slot(node)? as usize])
    }

    /// A node's flags, for a change that the views must hear of.
    pub fn edit_record(&mut self, node: NodeId) -> Result<&mut Node> {
        let slot = self.slot(node)?;
        self.mark_record(slot);
        Ok(&mut self.slots[slot as usize])
    }

    /// For a change to a node's flags or its place in the tree, which the views must hear of.
    #[inline]
    pub fn mark_record(&mut self, slot: u32) {
        self.unpublished.dirty.records.insert(slot);
    }

    /// For a change to the extent of what a node draws.
    #[inline]
    pub fn mark_bounds(&mut self, slot: u32) {
        self.stale_bounds.insert(slot);
    }

    fn arrive(&mut self, slot: u32) {
        let arrivals = if slots::is_transient(slot) { &mut self.transient.arrivals } else { &mut self.arrivals };
        *arrivals += 1;
        self.slots[slot as usize].arrival = *arrivals;
        self.note_structure(slot);
        self.unpublished.dirty.records.insert(slot);
    }

    fn note_structure(&mut self, slot: u32) {
        if !slots::is_transient(slot) {
            let parent = self.hierarchy.parent(slot).unwrap_or(u32::MAX);
            self.structure = mix(self.structure, u64::from(slot) << 32 | u64::from(parent));
        }
    }

    #[inline]
    pub fn id(&self, slot: u32) -> NodeId {
        NodeId::from_parts(slot, self.slots[slot as usize].generation)
    }

    #[inline]
    pub fn occupant(&self, slot: u32) -> Option<NodeId> {
        self.slots.get(slot as usize)?.alive.then(|| self.id(slot))
    }

    pub fn ids(&self) -> impl Iterator<Item = NodeId> {
        (0..self.slots.len() as u32).filter_map(|slot| self.occupant(slot))
    }

    pub fn persistent_ids(&self) -> impl Iterator<Item = NodeId> {
        self.ids().filter(|node| !node.is_transient())
    }

    pub fn persistent_children(&self, slot: u32) -> impl Iterator<Item = u32> {
        self.hierarchy.children(slot).filter(|&child| !slots::is_transient(child))
    }

    /// The ids that the next spawns of persistent nodes will get, last first.
    pub fn vacancies(&self) -> impl Iterator<Item = NodeId> {
        self.free.iter().map(|&slot| self.id(slot))
    }

    pub fn next_id(&self) -> NodeId {
        let fresh = NodeId::from_parts(slots::persistent(self.issued), NonZeroU32::MIN);
        self.free.last().map_or(fresh, |&slot| self.id(slot))
    }

    pub fn sort_vacancies(&mut self) {
        self.free.sort_unstable_by(|a, b| b.cmp(a));
    }

    #[inline]
    pub fn is_active(&self, slot: u32) -> bool {
        self.slots[slot as usize].active
    }

    /// Whether it and all its ancestors are visible and enabled.
    pub fn is_shown(&self, slot: u32) -> bool {
        self.is_active(slot) && self.hierarchy.lineage(slot).all(|slot| self.slots[slot as usize].visible)
    }

    /// Makes room for so many slots.
    pub fn grow(&mut self, count: usize) {
        if count > self.slots.len() {
            self.slots.nodes.resize(count, Node::unused());
            self.resize_transforms(count);
            self.hierarchy.grow(count);
        }
    }

    pub(crate) fn resize_transforms(&mut self, count: usize) {
        let clusters = count.div_ceil(64);
        self.poses.resize_with(clusters, || [LocalPose::IDENTITY; _]);
        self.scalings.resize_with(clusters, ScalingPage::default);
        self.versions.resize_with(clusters, || [0; _]);
    }

    fn fresh_slot(&mut self, is_transient: bool) -> u32 {
        let issued = if is_transient { &mut self.transient.issued } else { &mut self.issued };
        let slot = if is_transient { slots::transient(*issued) } else { slots::persistent(*issued) };
        *issued += 1;
        self.grow(slot as usize + 1);
        slot
    }

    pub fn spawn(&mut self, is_transient: bool) -> NodeId {
        let free = if is_transient { &mut self.transient.free } else { &mut self.free };
        let slot = free.pop().unwrap_or_else(|| self.fresh_slot(is_transient));
        self.fewest_free = self.fewest_free.min(self.free.len());
        if is_transient {
            self.transient.note_use();
        }
        self.slots[slot as usize] = Node::new(self.slots[slot as usize].generation);
        self.put_transform(slot, &Transform::IDENTITY);
        self.set_version(slot, 0);
        self.count += 1;
        self.arrive(slot);
        self.snap(slot);
        self.id(slot)
    }

    /// Frees a slot whose children have gone.
    pub fn despawn(&mut self, slot: u32) {
        self.hierarchy.set_parent(slot, None);
        self.note_structure(slot);
        self.matrices.remove(&slot);
        self.count -= 1;
        self.mark_vacant(slot);
        let node = &mut self.slots[slot as usize];
        node.alive = false;
        // A slot that has run out of generations is retired, so that no id ever comes round again.
        if let Some(next) = node.generation.checked_add(1) {
            node.generation = next;
            if slots::is_transient(slot) { &mut self.transient.free } else { &mut self.free }.push(slot);
        }
    }

    pub(crate) fn mark_vacant(&mut self, slot: u32) {
        self.mark_record(slot);
        self.mark_bounds(slot);
        for dirty in [
            &mut self.unpublished.dirty.poses,
            &mut self.unpublished.dirty.snaps,
            &mut self.unresolved,
            &mut self.unsynced,
            &mut self.jumped,
        ] {
            dirty.remove(slot);
        }
    }

    /// The caller rules out cycles.
    pub fn set_parent(&mut self, slot: u32, parent: Option<u32>) {
        let physical = self.slots[slot as usize].physical as i32;
        self.count_physical(self.hierarchy.parent(slot), -physical);
        self.hierarchy.set_parent(slot, parent);
        self.count_physical(parent, physical);
        self.arrive(slot);
        self.refresh_active(slot);
        self.snap(slot);
    }

    /// Changes the count of bodies and colliders of a slot and its ancestors.
    pub(crate) fn count_physical(&mut self, from: Option<u32>, change: i32) {
        let Some(from) = from.filter(|_| change != 0) else { return };
        for slot in self.hierarchy.lineage(from) {
            let node = &mut self.slots[slot as usize];
            node.physical = node.physical.wrapping_add_signed(change);
        }
    }

    pub fn refresh_active(&mut self, root: u32) {
        let mut walk = Some(root);
        while let Some(slot) = walk {
            let above = self.hierarchy.parent(slot).is_none_or(|parent| self.is_active(parent));
            let node = &mut self.slots[slot as usize];
            let was = std::mem::replace(&mut node.active, above && node.enabled);
            walk = self.hierarchy.next_in(root, slot, was != node.active);
        }
    }
}
