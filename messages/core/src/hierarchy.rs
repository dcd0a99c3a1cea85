//! Parent and child links between slots. The scene and its mirror each hold one. Nothing here recurses, so depth
//! is not limited by the stack.

use std::iter::successors;

use crate::{Cluster, PagedColumn, SlotSet};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Links {
    first_child: u32,
    last_child: u32,
    previous: u32,
    next: u32,
}

impl Default for Links {
    fn default() -> Self {
        Self { first_child: NONE, last_child: NONE, previous: NONE, next: NONE }
    }
}

#[inline]
fn link(slot: u32) -> Option<u32> {
    (slot != NONE).then_some(slot)
}

/// A forest over slots. Children keep the order in which they were attached.
#[derive(Clone, Debug, Default)]
pub struct Hierarchy {
    /// Apart from the other links, which a pass over what moved has no use for.
    parents: Vec<u32>,
    links: PagedColumn<Links>,
    /// The slots that have children.
    branches: SlotSet,
    /// The slots that have parents.
    children: SlotSet,
}

impl Hierarchy {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.parents) + self.links.bytes()
    }

    /// Makes room for `count` slots. New ones are roots.
    pub fn grow(&mut self, count: usize) {
        self.parents.resize(count.max(self.parents.len()), NONE);
    }

    /// Drops the slots from `count` on, to which nothing may be linked.
    pub fn truncate(&mut self, count: usize) {
        self.links.truncate(count);
        self.parents.truncate(count);
    }

    pub fn shrink_to_fit(&mut self) {
        self.parents.shrink_to_fit();
    }

    #[inline]
    pub fn parent(&self, slot: u32) -> Option<u32> {
        link(self.parents[slot as usize])
    }

    /// Those of a cluster that have a parent.
    #[inline]
    pub fn with_parents(&self, cluster: Cluster) -> Cluster {
        self.children.among(cluster)
    }

    /// Those of a cluster that have a child.
    #[inline]
    pub fn with_children(&self, cluster: Cluster) -> Cluster {
        self.branches.among(cluster)
    }

    /// The slot, its parent, and so on up to a root.
    #[inline]
    pub fn lineage(&self, slot: u32) -> impl Iterator<Item = u32> {
        successors(Some(slot), |&slot| self.parent(slot))
    }

    pub fn children(&self, slot: u32) -> impl Iterator<Item = u32> {
        successors(link(self.links.get(slot).first_child), |&child| link(self.links.get(child).next))
    }

    pub fn last_child(&self, slot: u32) -> Option<u32> {
        link(self.links.get(slot).last_child)
    }

    /// The slot and all below it, parents first.
    pub fn subtree(&self, root: u32) -> impl Iterator<Item = u32> {
        successors(Some(root), move |&slot| self.next_in(root, slot, true))
    }

    /// The slot after `slot` in a parents-first walk of `root`'s subtree. Unless `descend`, its children are skipped.
    #[inline]
    pub fn next_in(&self, root: u32, mut slot: u32, descend: bool) -> Option<u32> {
        if descend && let Some(child) = link(self.links.get(slot).first_child) {
            return Some(child);
        }
        while slot != root {
            let links = self.links.get(slot);
            if links.next != NONE {
                return Some(links.next);
            }
            slot = self.parents[slot as usize];
        }
        None
    }

    /// Makes `slot` the last child of `parent`, or a root. The caller rules out cycles.
    pub fn set_parent(&mut self, slot: u32, parent: Option<u32>) {
        let Links { previous, next, .. } = *self.links.get(slot);
        let old = std::mem::replace(&mut self.parents[slot as usize], parent.unwrap_or(NONE));
        if old != NONE {
            match link(previous) {
                Some(previous) => self.links.get_mut(previous).next = next,
                None => self.links.get_mut(old).first_child = next,
            }
            match link(next) {
                Some(next) => self.links.get_mut(next).previous = previous,
                None => self.links.get_mut(old).last_child = previous,
            }
            self.branches.set(old, previous != NONE || next != NONE);
        }
        let mut previous = NONE;
        if let Some(parent) = parent {
            previous = std::mem::replace(&mut self.links.get_mut(parent).last_child, slot);
            match link(previous) {
                Some(previous) => self.links.get_mut(previous).next = slot,
                None => self.links.get_mut(parent).first_child = slot,
            }
            self.branches.insert(parent);
        }
        self.children.set(slot, parent.is_some());
        self.links.set(slot, Links { previous, next: NONE, ..*self.links.get(slot) });
    }

    /// Empties `dirty`, and calls `visit(slot, parent)` once for each of its members and their descendants,
    /// parents first.
    #[inline]
    pub fn propagate(&self, dirty: &mut SlotSet, visit: impl FnMut(u32, Option<u32>)) {
        self.spread(dirty);
        self.drain(dirty, visit);
    }

    /// Adds to a set the descendants of its members.
    pub fn spread(&self, dirty: &mut SlotSet) {
        if self.children.len() <= 2 * dirty.len() {
            self.spread_from_others(dirty)
        } else {
            self.spread_from_members(dirty)
        }
    }

    /// It looks only at the children that are not members, which are few when most of a scene has moved.
    fn spread_from_others(&self, dirty: &mut SlotSet) {
        for children in self.children.clusters() {
            for root in children.without(dirty.among(children)) {
                let mut walk = Some(root).filter(|_| dirty.contains(self.parents[root as usize]));
                while let Some(slot) = walk {
                    let is_new = !dirty.contains(slot);
                    dirty.insert(slot);
                    walk = self.next_in(root, slot, is_new);
                }
            }
        }
    }

    fn spread_from_members(&self, dirty: &mut SlotSet) {
        let mut from = 0;
        while let Some(Cluster { index, .. }) = dirty.cluster_from(from).filter(|_| !self.branches.is_empty()) {
            for branch in self.branches.among(Cluster { index, bits: u64::MAX }) {
                let mut walk = self.next_in(branch, branch, dirty.contains(branch));
                while let Some(slot) = walk {
                    let is_new = !dirty.contains(slot);
                    if is_new {
                        dirty.insert(slot);
                    }
                    // A higher slot has yet to have its turn, and a lower one that was a member has had it.
                    walk = self.next_in(branch, slot, is_new && slot < branch);
                }
            }
            from = index + 1;
        }
    }

    /// As [`Self::propagate`], for a set that has been [spread](Self::spread). It goes in the order of slots, which is
    /// that of memory, and a slot whose parent is still to come waits for it.
    #[inline]
    pub fn drain(&self, dirty: &mut SlotSet, mut visit: impl FnMut(u32, Option<u32>)) {
        let (mut from, mut waiting) = (0, 0);
        while dirty.len() > waiting
            && let Some(mut cluster) = dirty.cluster_from(from)
        {
            dirty.remove_cluster(cluster);
            from = cluster.index + 1;
            while let Some(root) = cluster.next() {
                if let Some(parent) = self.parent(root).filter(|&parent| parent > root || waiting > 0)
                    && (cluster.contains(parent) || dirty.contains(parent))
                {
                    dirty.insert(root);
                    waiting += 1;
                    continue;
                }
                let mut walk = Some(root);
                while let Some(slot) = walk {
                    visit(slot, self.parent(slot));
                    walk = if waiting > 0 { self.take_waiting(root, slot, dirty) } else { None };
                    waiting -= usize::from(walk.is_some());
                }
            }
        }
    }

    /// The next after `slot` of those that have waited for `root`.
    fn take_waiting(&self, root: u32, slot: u32, dirty: &mut SlotSet) -> Option<u32> {
        let mut next = self.next_in(root, slot, true)?;
        while next > root {
            next = self.next_in(root, next, false)?;
        }
        dirty.remove(next);
        Some(next)
    }
}
