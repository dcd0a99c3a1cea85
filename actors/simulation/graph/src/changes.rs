//! Logs of what is written between two steps, and the patches that make those writes again.

mod footprint;
mod log;
mod table;

use crate::graph::SceneGraph;
pub use footprint::Footprint;
pub use log::{ChangeLog, mix};
pub use table::{HashTable, SortedTable};

type Write<T> = Box<dyn Fn(&mut T, Fit) + Send + Sync>;

/// How a world that is being patched compares with the one that the patch was taken from.
#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    /// It has the same nodes, components and bodies.
    Exact,
    /// It has others. Only values are written, and only where they already are.
    Loose,
}

/// Changes to a `T`, as the values that they left.
pub struct Patch<T> {
    writes: Vec<Write<T>>,
    pub footprint: Footprint,
}

impl<T> Default for Patch<T> {
    fn default() -> Self {
        Self { writes: Vec::new(), footprint: Footprint::default() }
    }
}

impl<T: 'static> Patch<T> {
    /// The caller adds to the footprint whatever `write` holds on the heap.
    pub fn add(&mut self, write: impl Fn(&mut T, Fit) + Send + Sync + 'static) {
        self.footprint.add_bytes(size_of_val(&write) + size_of::<Write<T>>());
        self.writes.push(Box::new(write));
    }

    /// Adds the changes that `fill` finds in one part of a `T`.
    pub fn add_part<P: 'static>(&mut self, part: fn(&mut T) -> &mut P, fill: impl FnOnce(&mut Patch<P>)) {
        let mut inner = Patch { writes: Vec::new(), footprint: std::mem::take(&mut self.footprint) };
        fill(&mut inner);
        self.footprint = inner.footprint;
        if !inner.writes.is_empty() {
            let writes = inner.writes.into_boxed_slice();
            self.add(move |whole, fit| writes.iter().for_each(|write| write(part(whole), fit)));
        }
    }

    /// Gives back spare room, once nothing more will be added.
    pub fn finish(&mut self) {
        self.writes.shrink_to_fit();
        self.footprint.finish();
    }

    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    pub fn apply(&self, target: &mut T, fit: Fit) {
        self.writes.iter().for_each(|write| write(target, fit));
    }
}

impl SceneGraph {
    /// Empties the logs, and opens or closes them.
    pub fn set_logging(&mut self, is_open: bool) {
        self.nodes.set_logging(is_open);
        self.stores.set_logging(is_open);
        self.labels.of_node.log.reset(is_open);
        self.events.listeners.set_logging(is_open);
    }

    /// A number that changes with each write while the logs are open.
    pub fn writes(&self) -> u64 {
        let (nodes, labels) = (self.nodes.slots.log.writes(), self.labels.of_node.log.writes());
        [nodes, self.stores.writes(), labels, self.events.listeners.writes()].into_iter().fold(0, mix)
    }

    /// The slots whose nodes, labels or components have been written since the logs were opened, in order.
    pub fn written_slots(&self) -> Vec<u32> {
        let mut slots = self.nodes.slots.log.sorted();
        slots.extend(self.labels.of_node.log.sorted().into_iter().map(|node| node.slot()));
        self.stores.all().for_each(|store| slots.extend(store.index().log.sorted()));
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    /// A digest of how nodes and components came and went.
    pub fn structure(&self) -> u64 {
        mix(self.nodes.structure, self.stores.structure())
    }

    /// Adds what the logs have found.
    pub fn add_changes(&self, patch: &mut Patch<Self>) {
        self.nodes.add_changes(patch);
        self.stores.add_changes(patch);
        self.labels.add_changes(patch);
        self.events.listeners.add_changes(patch);
    }

    pub fn add_footprint(&self, footprint: &mut Footprint) {
        footprint.add_bytes(self.nodes.bytes());
        self.stores.all().for_each(|store| store.add_footprint(footprint));
        self.labels.add_footprint(footprint);
        self.events.listeners.add_footprint(footprint);
    }
}
