//! The columns that every node has, by slot, and the dirty flags that say who has yet to hear of a change.

use std::num::NonZeroU32;
use std::ops::{Deref, Index, IndexMut};

use fourfold_core::{Cluster, Error, ErrorCode, Hierarchy, Layers, NodeId, Result, SlotSet, Transform, slots};
use fourfold_protocol::Spin;
use glam::{Affine3A, Quat, Vec3};
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;
use serde::Serialize;
use smallvec::SmallVec;

use crate::authority::Ownership;
use crate::changes::{ChangeLog, mix};
use crate::remainder::Remainder;
use crate::trail::Trail;
use crate::transient::TransientSlots;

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
    has_matrix: bool,
    /// Whether it has ever had a component of its dressing. The rest are spared looking for each.
    #[serde(skip)]
    pub dressed: bool,
    /// When it was spawned or last given a parent, which orders roots as well as siblings.
    pub arrival: u64,
    pub opacity: f32,
    pub layers: Layers,
    /// How many bodies, colliders and other physical parts are on it or below it.
    pub physical: u32,
    pub version: u32,
}

impl Node {
    fn new(generation: NonZeroU32) -> Self {
        Self {
            generation,
            alive: true,
            visible: true,
            enabled: true,
            active: true,
            owner: Ownership::Unnamed,
            warned: 0,
            has_matrix: false,
            dressed: false,
            arrival: 0,
            opacity: 1.0,
            layers: Layers::DEFAULT,
            physical: 0,
            version: 0,
        }
    }

    /// What a slot has before its first node.
    pub fn unused() -> Self {
        Self { alive: false, ..Self::new(NonZeroU32::MIN) }
    }

    #[inline]
    fn revise(&mut self) {
        self.version = self.version.wrapping_add(1);
    }
}

/// The column of [`Node`]s. Its log stands for every column, so a write to another must be noted in it too.
#[derive(Clone, Default)]
pub struct Slots {
    pub nodes: Vec<Node>,
    pub log: ChangeLog<u32>,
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
        &mut self.nodes[slot]
    }
}

/// What a view has yet to be told. Flags are by slot, so no amount of churn outgrows the scene.
#[derive(Clone, Default)]
pub struct DirtyFlags {
    pub records: SlotSet,
    pub poses: SlotSet,
    pub snaps: SlotSet,
}

impl DirtyFlags {
    pub fn clear(&mut self) {
        [&mut self.records, &mut self.poses, &mut self.snaps].into_iter().for_each(SlotSet::clear);
    }
}

#[derive(Clone, Default)]
pub struct Unpublished {
    /// Those that have not been passed on to the views.
    pub dirty: DirtyFlags,
    /// Whether a snapshot has been restored, so that steps which have not been published never happened.
    pub rewound: bool,
    /// The latest step's.
    pub spins: Vec<Spin>,
}

/// The roots of the subtrees whose bounds have changed. Nothing is noted until a spatial index first asks.
#[derive(Default)]
pub struct StaleBounds(Mutex<Option<SlotSet>>);

impl StaleBounds {
    #[inline]
    fn insert(&mut self, slot: u32) {
        if let Some(stale) = self.0.get_mut() {
            stale.insert(slot);
        }
    }

    fn insert_cluster(&mut self, cluster: Cluster) {
        self.0.get_mut().iter_mut().for_each(|stale| stale.insert_cluster(cluster));
    }

    /// The set is `None` if an index must start afresh. Putting a set there starts the noting.
    pub fn lock(&self) -> MutexGuard<'_, Option<SlotSet>> {
        self.0.lock()
    }
}

impl Clone for StaleBounds {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The hierarchy and the transforms of a scene, in columns by slot, with the dirty flags that subsystems and views read.
#[derive(Clone, Default)]
pub struct Nodes {
    pub slots: Slots,
    pub hierarchy: Hierarchy,
    pub local: Vec<Transform>,
    /// These two reach only as far as the last slot that has had one.
    pub trails: Vec<Trail>,
    pub remainders: Vec<Remainder>,
    /// How many steps have finished.
    pub step: u64,
    pub(crate) matrices: FxHashMap<u32, Affine3A>,
    /// Right for a slot unless it or an ancestor is in `unresolved`. It grows only when it is resolved.
    pub world: Vec<Affine3A>,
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
        let sparse = size_of_val(&*self.trails) + size_of_val(&*self.remainders) + size_of_val(&*self.world);
        self.slots.len() * (size_of::<(Node, Transform)>() + Hierarchy::BYTES_FOR_EACH)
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

    /// For a change that the renderer must hear of.
    pub fn restyle(&mut self, node: NodeId) -> Result<&mut Node> {
        let slot = self.slot(node)?;
        self.unpublished.dirty.records.insert(slot);
        Ok(&mut self.slots[slot as usize])
    }

    /// For a change to what a node draws.
    #[inline]
    pub fn reshape(&mut self, slot: u32) {
        self.unpublished.dirty.records.insert(slot);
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

    /// For a change that the renderer must hear of in a node's children too.
    pub fn restyle_family(&mut self, slot: u32) {
        self.hierarchy.children(slot).chain([slot]).for_each(|slot| self.unpublished.dirty.records.insert(slot));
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
            self.local.resize(count, Transform::IDENTITY);
            self.hierarchy.grow(count);
        }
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
        self.local[slot as usize] = Transform::IDENTITY;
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
        self.reshape(slot);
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

    #[inline]
    pub fn local(&self, slot: u32) -> &Transform {
        &self.local[slot as usize]
    }

    pub fn locals(&self) -> &[Transform] {
        &self.local
    }

    /// Stores a checked transform. Writing the value that is already there is not a change.
    #[inline]
    pub fn write(&mut self, slot: u32, transform: Transform) {
        if self.write_solved(slot, transform) && self.slots[slot as usize].physical > 0 {
            self.unsynced.insert(slot);
        }
    }

    /// Stores a transform that the solver already knows, and returns whether it changed.
    #[inline]
    pub fn write_solved(&mut self, slot: u32, transform: Transform) -> bool {
        let changed = self.store(slot, &transform);
        if changed {
            self.mark_moved(slot);
        }
        changed
    }

    /// As [`Self::write_solved`], for a finite position and a unit rotation alone.
    #[inline]
    pub fn pose_solved(&mut self, slot: u32, position: Vec3, rotation: Quat) {
        let local = &mut self.local[slot as usize];
        if local.rotation != rotation || local.position != position {
            (local.position, local.rotation) = (position, rotation);
            self.slots[slot as usize].revise();
            self.mark_moved(slot);
        }
    }

    /// Stores a checked transform and returns whether it changed. The caller must then mark the slot as moved.
    #[inline(always)]
    pub fn store(&mut self, slot: u32, transform: &Transform) -> bool {
        let local = &mut self.local[slot as usize];
        let changed = local.rotation != transform.rotation || local != transform;
        if changed {
            *local = *transform;
            self.slots[slot as usize].revise();
        }
        changed
    }

    #[inline]
    pub fn mark_moved(&mut self, slot: u32) {
        self.unresolved.insert(slot);
        self.stale_bounds.insert(slot);
        self.unpublished.dirty.poses.insert(slot);
    }

    #[inline]
    pub fn mark_cluster_moved(&mut self, cluster: Cluster) {
        self.unresolved.insert_cluster(cluster);
        self.stale_bounds.insert_cluster(cluster);
        self.unpublished.dirty.poses.insert_cluster(cluster);
    }

    /// Marks the slot as having jumped to where it is.
    pub fn snap(&mut self, slot: u32) {
        self.slots[slot as usize].revise();
        self.mark_moved(slot);
        self.trails.get_mut(slot as usize).into_iter().for_each(|trail| *trail = Trail::default());
        self.set_remainder(slot, Remainder::default());
        self.unpublished.dirty.snaps.insert(slot);
        self.snapped.note(slot);
        if self.slots[slot as usize].physical > 0 {
            self.unsynced.insert(slot);
            self.jumped.insert(slot);
        }
    }

    /// Notes a step's turn about an axis of the parent's, if it is large enough to be mistaken for its opposite.
    #[inline]
    pub fn note_turn(&mut self, slot: u32, turn: Vec3) {
        if turn.length_squared() > 4.0 {
            self.unpublished.spins.push(Spin { slot, turn });
        }
    }

    #[inline]
    pub fn matrix(&self, slot: u32) -> Option<&Affine3A> {
        (!self.matrices.is_empty() && self.slots[slot as usize].has_matrix).then(|| &self.matrices[&slot])
    }

    pub fn set_matrix(&mut self, slot: u32, matrix: Option<Affine3A>) {
        self.slots[slot as usize].has_matrix = matrix.is_some();
        match matrix {
            Some(matrix) => self.matrices.insert(slot, matrix),
            None => self.matrices.remove(&slot),
        };
        self.unpublished.dirty.records.insert(slot);
        self.snap(slot);
    }

    #[inline(always)]
    pub fn local_matrix(&self, slot: u32) -> Affine3A {
        self.matrix(slot).copied().unwrap_or_else(|| self.local(slot).matrix())
    }

    /// The same bits as [`Self::resolve`] gives, so that asking never changes a result.
    pub fn world_matrix(&self, slot: u32) -> Affine3A {
        if self.unresolved.is_empty() {
            return self.world[slot as usize];
        }
        let lineage: SmallVec<[u32; 16]> = self.hierarchy.lineage(slot).collect();
        let Some(top) = lineage.iter().rposition(|&slot| self.unresolved.contains(slot)) else {
            return self.world[slot as usize];
        };
        let local = self.local_matrix(lineage[top]);
        let start = lineage.get(top + 1).map_or(local, |&parent| self.world[parent as usize] * local);
        lineage[..top].iter().rev().fold(start, |above, &slot| above * self.local_matrix(slot))
    }

    pub fn resolve(&mut self) {
        let (mut world, mut unresolved) = (std::mem::take(&mut self.world), std::mem::take(&mut self.unresolved));
        world.resize(self.slots.len(), Affine3A::IDENTITY);
        self.hierarchy.propagate(&mut unresolved, |slot, parent| {
            let local = self.local_matrix(slot);
            world[slot as usize] = parent.map_or(local, |parent| world[parent as usize] * local);
        });
        (self.world, self.unresolved) = (world, unresolved);
    }
}
