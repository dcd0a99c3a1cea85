//! The tree's order in the mirror: parents first, and siblings and roots as they were added.

use fourfold_protocol::NodeRecord;

use super::Mirror;

/// The room for changes beyond this many, which a whole scene brings, is given back.
const KEPT_ROOM: usize = 1 << 15;

#[derive(Default)]
pub(super) struct Order {
    /// The arrival, slot and parent of each node whose place in the tree has changed.
    moved: Vec<(u64, u32, Option<u32>)>,
    /// Counts those changes and changes of space, and the one that `walk` and `ranks` were made for.
    pub(super) version: u64,
    ranked: u64,
    walk: Vec<u32>,
    ranks: Vec<u32>,
}

impl Order {
    pub(super) fn note(&mut self, slot: u32, old: Option<&NodeRecord>, new: Option<&NodeRecord>) {
        let [old, new] = [old, new].map(|record| record.map(|record| (record.arrival, record.parent)));
        if old != new {
            let (arrival, parent) = new.unwrap_or_default();
            self.moved.push((arrival, slot, parent));
        }
    }
}

impl Mirror {
    fn arrival(&self, slot: u32) -> u64 {
        self.records.arrivals[slot as usize]
    }

    /// Links may make a cycle until all have been changed, and nothing walks them meanwhile.
    pub(super) fn relink(&mut self) {
        let (mut moved, mut shuffled) = (std::mem::take(&mut self.order.moved), Vec::new());
        self.order.version += u64::from(!moved.is_empty());
        moved.sort_unstable();
        moved.iter().for_each(|&(_, slot, _)| self.hierarchy.set_parent(slot, None));
        for (arrival, slot, parent) in moved.drain(..) {
            // Only a restored snapshot brings back a child that is older than its siblings.
            let is_late =
                |parent: &u32| self.hierarchy.last_child(*parent).is_some_and(|last| self.arrival(last) > arrival);
            shuffled.extend(parent.filter(is_late));
            self.hierarchy.set_parent(slot, parent);
        }
        shuffled.sort_unstable();
        shuffled.dedup();
        for parent in shuffled {
            let mut children: Vec<u32> = self.hierarchy.children(parent).collect();
            children.sort_unstable_by_key(|&child| self.arrival(child));
            children.into_iter().for_each(|child| self.hierarchy.set_parent(child, Some(parent)));
        }
        moved.shrink_to(KEPT_ROOM);
        self.order.moved = moved;
    }

    /// Brings [`Self::walk`] and [`Self::rank`] up to date, and returns a number that changes whenever they do.
    pub(crate) fn rank_nodes(&mut self) -> u64 {
        let Order { version, ranked, walk, ranks, .. } = &mut self.order;
        if std::mem::replace(ranked, *version) != *version {
            // The roots are sorted in the room that the ranks then take.
            ranks.clear();
            ranks.extend(
                self.records.live.clusters().flat_map(|nodes| nodes.without(self.hierarchy.with_parents(nodes))),
            );
            ranks.sort_unstable_by_key(|&root| (self.records.arrivals[root as usize], root));
            walk.clear();
            walk.extend(ranks.iter().flat_map(|&root| self.hierarchy.subtree(root)));
            ranks.resize(self.records.slot_count(), 0);
            (0..).zip(&*walk).for_each(|(rank, &slot)| ranks[slot as usize] = rank);
        }
        *version
    }

    pub(crate) fn walk(&self) -> &[u32] {
        &self.order.walk
    }

    #[inline]
    pub(crate) fn rank(&self, slot: u32) -> u32 {
        self.order.ranks[slot as usize]
    }

    pub(crate) fn lineage(&self, slot: u32) -> impl Iterator<Item = u32> {
        self.hierarchy.lineage(slot)
    }
}
