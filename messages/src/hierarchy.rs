//! Parent and child links between slots. The scene and its mirror each hold one. Nothing here recurses, so depth
//! is not limited by the stack.

use std::iter::successors;

use crate::SlotSet;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Links {
    parent: u32,
    first_child: u32,
    last_child: u32,
    previous: u32,
    next: u32,
}

const UNLINKED: Links = Links { parent: NONE, first_child: NONE, last_child: NONE, previous: NONE, next: NONE };

#[inline]
fn link(slot: u32) -> Option<u32> {
    (slot != NONE).then_some(slot)
}

/// A forest over slots. Children keep the order in which they were attached.
#[derive(Clone, Debug, Default)]
pub struct Hierarchy {
    links: Vec<Links>,
}

impl Hierarchy {
    /// Makes room for `count` slots. New ones are roots.
    pub fn grow(&mut self, count: usize) {
        self.links.resize(count.max(self.links.len()), UNLINKED);
    }

    #[inline]
    pub fn parent(&self, slot: u32) -> Option<u32> {
        link(self.links[slot as usize].parent)
    }

    /// The slot, its parent, and so on up to a root.
    #[inline]
    pub fn lineage(&self, slot: u32) -> impl Iterator<Item = u32> {
        successors(Some(slot), |&slot| self.parent(slot))
    }

    pub fn children(&self, slot: u32) -> impl Iterator<Item = u32> {
        successors(link(self.links[slot as usize].first_child), |&child| link(self.links[child as usize].next))
    }

    pub fn last_child(&self, slot: u32) -> Option<u32> {
        link(self.links[slot as usize].last_child)
    }

    /// The slot and all below it, parents first.
    pub fn subtree(&self, root: u32) -> impl Iterator<Item = u32> {
        successors(Some(root), move |&slot| self.next_in(root, slot, true))
    }

    /// The slot after `slot` in a parents-first walk of `root`'s subtree. Unless `descend`, its children are skipped.
    #[inline]
    pub fn next_in(&self, root: u32, mut slot: u32, descend: bool) -> Option<u32> {
        if descend && let Some(child) = link(self.links[slot as usize].first_child) {
            return Some(child);
        }
        while slot != root {
            let links = &self.links[slot as usize];
            if links.next != NONE {
                return Some(links.next);
            }
            slot = links.parent;
        }
        None
    }

    /// Makes `slot` the last child of `parent`, or a root. The caller rules out cycles.
    pub fn set_parent(&mut self, slot: u32, parent: Option<u32>) {
        let Links { parent: old, previous, next, .. } = self.links[slot as usize];
        if old != NONE {
            match link(previous) {
                Some(previous) => self.links[previous as usize].next = next,
                None => self.links[old as usize].first_child = next,
            }
            match link(next) {
                Some(next) => self.links[next as usize].previous = previous,
                None => self.links[old as usize].last_child = previous,
            }
        }
        let mut previous = NONE;
        if let Some(parent) = parent {
            previous = std::mem::replace(&mut self.links[parent as usize].last_child, slot);
            match link(previous) {
                Some(previous) => self.links[previous as usize].next = slot,
                None => self.links[parent as usize].first_child = slot,
            }
        }
        let links = &mut self.links[slot as usize];
        (links.parent, links.previous, links.next) = (parent.unwrap_or(NONE), previous, NONE);
    }

    /// Empties `dirty`, and calls `visit(slot, parent)` once for each of its members and their descendants,
    /// parents first.
    #[inline]
    pub fn propagate(&self, dirty: &mut SlotSet, mut visit: impl FnMut(u32, Option<u32>)) {
        while let Some(lowest) = dirty.pop() {
            let root = self.lineage(lowest).skip(1).filter(|&above| dirty.contains(above)).last().unwrap_or(lowest);
            let mut walk = Some(root);
            while let Some(slot) = walk {
                dirty.remove(slot);
                visit(slot, self.parent(slot));
                walk = self.next_in(root, slot, true);
            }
        }
    }
}
