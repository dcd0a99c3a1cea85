//! Component storage: a dense array of one type, and an index by slot.

mod index;

use std::any::{Any, TypeId};

use fourfold_core::content_store::Fidelity;
use fourfold_core::{NodeId, Result, Sharing, SlotSet, Values, codec};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::authority::Authority;
use crate::changes::{Fit, Footprint, Patch};
use crate::digest::Digest;
use crate::events::{Detached, Events};
use crate::graph::SceneGraph;
use crate::nodes::Nodes;
use crate::stores::Stores;
use index::IndexChanges;
pub use index::StoreIndex;

/// What any component must be, so that it can be copied, stored and hashed.
pub trait Data: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Data for T {}

type CheckStored<T> = fn(&str, &T, Fidelity) -> Result<()>;

/// What the graph knows of a type of component.
#[derive(Clone)]
pub struct ComponentInfo<T> {
    pub name: &'static str,
    /// Whether it is the runtime's own.
    pub is_built_in: bool,
    /// Adds it to a hash.
    pub digest: fn(&mut Digest, &T),
    /// Refuses one that would not be read back. It is given the name. The runtime's own types need no such check.
    pub check_stored: Option<CheckStored<T>>,
    /// Whether moving its node, or an ancestor, marks the subtree as unsynchronised.
    pub is_physical: bool,
    /// Whether it sets its node's `has_2d`.
    pub is_2d: bool,
    /// The type of the values that views get for it, if it is drawn.
    pub column: Option<TypeId>,
    /// The authority for which it claims its node's transform.
    pub claim: Option<Authority>,
    /// Adds the memory that a copy of it keeps alive, and that is not serialised.
    pub add_derived: fn(&T, &mut Footprint),
    /// How its equal values are found, if they are to be kept once.
    pub sharing: Option<Sharing<T>>,
    /// Marks a slot whose component a patch has written.
    pub patched: fn(&mut Nodes, u32),
}

impl<T> ComponentInfo<T> {
    /// Whether its coming and going are events. A listener that counts meshes must not hear of a gizmo's.
    pub fn is_announced(&self, node: NodeId) -> bool {
        !(self.is_built_in && node.is_transient())
    }
}

/// The components of one type.
#[derive(Clone)]
pub struct Store<T> {
    pub(crate) info: ComponentInfo<T>,
    pub(crate) values: Values<T>,
    pub(crate) index: StoreIndex,
}

impl<T> Store<T> {
    pub(crate) fn new(info: ComponentInfo<T>) -> Self {
        Self { index: StoreIndex::new(info.column.is_some()), values: Values::new(info.sharing), info }
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Option<&T> {
        self.index.place(slot).map(|place| &self.values[place])
    }

    /// Lending out one of the application's counts as changing it. A subsystem that changes a drawn one in place must call
    /// [`Stores::mark_unpublished`].
    #[inline]
    pub fn get_mut(&mut self, slot: u32) -> Option<&mut T> {
        let place = self.index.place(slot)?;
        self.index.log.note(slot);
        if !self.info.is_built_in {
            self.index.mark_unpublished(slot);
        }
        Some(&mut self.values[place])
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (NodeId, &T)> {
        self.index.nodes.iter().enumerate().map(|(place, &node)| (node, &self.values[place]))
    }

    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (NodeId, &mut T)> {
        let (nodes, values) = self.slices_mut();
        nodes.iter().copied().zip(values)
    }

    /// Its nodes, and their values to change.
    pub fn slices_mut(&mut self) -> (&[NodeId], &mut [T]) {
        self.index.lend_all(!self.info.is_built_in);
        (&self.index.nodes, self.values.unshared())
    }

    pub fn insert(&mut self, node: NodeId, value: T) -> Option<T> {
        self.index.mark_unpublished(node.slot());
        if let Some(place) = self.index.place(node.slot()) {
            self.index.log.note(node.slot());
            return Some(self.values.replace(place, value));
        }
        let last = self.values.len();
        self.values.push(value);
        self.values.swap(self.index.insert(node), last);
        None
    }

    pub fn remove(&mut self, slot: u32) -> Option<T> {
        let [place, gap] = self.index.remove(slot)?;
        self.values.swap(place, gap);
        Some(self.values.swap_remove(gap))
    }
}

/// What a store's log found, with the values that were written.
struct StoreChanges<T> {
    info: ComponentInfo<T>,
    index: IndexChanges,
    values: Vec<T>,
}

impl<T: Data> StoreChanges<T> {
    fn apply(&self, graph: &mut SceneGraph, fit: Fit) {
        let Store { values, index, .. } = graph.stores.get_or_add(&self.info);
        let is_restructured = self.index.restructure(index, fit);
        if is_restructured {
            values.split_off(self.index.count.min(values.len()));
        }
        for (&(place, node), value) in self.index.written.iter().zip(&self.values) {
            let Some(place) = (if is_restructured { Some(place as usize) } else { index.place_of(node) }) else {
                continue;
            };
            if place < values.len() {
                values.set(place, value.clone());
            } else {
                values.push(value.clone());
            }
        }
        self.index.mark(index, &mut graph.nodes, self.info.patched);
    }
}

/// A store of a type that the caller does not know.
pub trait AnyStore: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn claim(&self) -> Option<Authority>;
    fn column(&self) -> Option<TypeId>;
    fn index(&self) -> &StoreIndex;
    fn index_mut(&mut self) -> &mut StoreIndex;
    fn discard(&mut self, node: NodeId, events: &mut Events);
    /// It is zero for a slot that has no value here.
    fn digest(&self, slot: u32) -> u64;
    /// Where a slot's value is kept. Slots with one address have one value.
    fn address(&self, slot: u32) -> Option<usize>;
    fn duplicate(&self) -> Box<dyn AnyStore>;
    fn encode(&self) -> Result<Vec<u8>>;
    fn check_stored(&self, fidelity: Fidelity) -> Result<()>;
    fn add_changes(&self, patch: &mut Patch<SceneGraph>);
    fn add_footprint(&self, footprint: &mut Footprint);
    /// Takes out the components of transient nodes.
    fn take_transient(&mut self) -> Box<dyn AnyStore>;
    /// Gives back the room that it does not need for so many slots.
    fn shrink(&mut self, slots: usize);
    /// Puts back what `take_transient` took.
    fn restore(self: Box<Self>, stores: &mut Stores);
}

impl dyn AnyStore {
    pub fn nodes(&self) -> &[NodeId] {
        &self.index().nodes
    }

    pub fn has_persistent(&self) -> bool {
        self.index().persistent > 0
    }

    pub fn contains(&self, slot: u32) -> bool {
        self.index().place(slot).is_some()
    }

    /// For a drawn type, the slots whose changes have not been passed on to the views.
    pub fn unpublished(&self) -> &SlotSet {
        &self.index().unpublished
    }
}

impl<T: Data> AnyStore for Store<T> {
    fn name(&self) -> &'static str {
        self.info.name
    }

    fn claim(&self) -> Option<Authority> {
        self.info.claim
    }

    fn column(&self) -> Option<TypeId> {
        self.info.column
    }

    fn index(&self) -> &StoreIndex {
        &self.index
    }

    fn index_mut(&mut self) -> &mut StoreIndex {
        &mut self.index
    }

    fn discard(&mut self, node: NodeId, events: &mut Events) {
        let Some([place, gap]) = self.index.remove(node.slot()) else { return };
        self.values.swap(place, gap);
        if self.info.is_announced(node) && events.is_heard::<Detached<T>>() {
            let component = self.values.swap_remove(gap);
            events.post(None, || Detached { node, component });
        } else {
            self.values.swap_discard(gap);
        }
    }

    fn digest(&self, slot: u32) -> u64 {
        let Some(place) = self.index.place(slot) else { return 0 };
        let mut digest = Digest::default();
        digest.add(&(self.info.name, slot, place as u32));
        (self.info.digest)(&mut digest, &self.values[place]);
        digest.finish()
    }

    fn address(&self, slot: u32) -> Option<usize> {
        self.get(slot).map(|value| std::ptr::from_ref(value).addr())
    }

    fn duplicate(&self) -> Box<dyn AnyStore> {
        Box::new(self.clone())
    }

    fn encode(&self) -> Result<Vec<u8>> {
        codec::encode(&self.iter().take(self.index.persistent).collect::<Vec<_>>())
    }

    fn check_stored(&self, fidelity: Fidelity) -> Result<()> {
        let Some(check) = self.info.check_stored else { return Ok(()) };
        self.iter().take(self.index.persistent).try_for_each(|(_, value)| check(self.info.name, value, fidelity))
    }

    fn add_changes(&self, patch: &mut Patch<SceneGraph>) {
        let index = self.index.changes();
        let values: Vec<T> = index.written.iter().map(|&(place, _)| self.values[place as usize].clone()).collect();
        patch.footprint.add(&values);
        values.iter().for_each(|value| (self.info.add_derived)(value, &mut patch.footprint));
        patch.footprint.add_bytes(index.bytes());
        let changes = StoreChanges { info: self.info.clone(), index, values };
        patch.add(move |graph, fit| changes.apply(graph, fit));
    }

    fn add_footprint(&self, footprint: &mut Footprint) {
        for value in self.values.distinct() {
            footprint.add(std::slice::from_ref(value));
            (self.info.add_derived)(value, footprint);
        }
        footprint.add_bytes(size_of::<Self>() + self.index.bytes() + self.values.pool_bytes());
    }

    fn take_transient(&mut self) -> Box<dyn AnyStore> {
        let values = self.values.split_off(self.index.persistent);
        Box::new(Self { info: self.info.clone(), values, index: self.index.take_transient() })
    }

    fn shrink(&mut self, slots: usize) {
        self.index.shrink(slots);
        self.values.shrink_to_fit();
    }

    fn restore(mut self: Box<Self>, stores: &mut Stores) {
        let store = stores.get_or_add(&self.info);
        self.index.nodes.iter().for_each(|&node| store.index.push(node));
        self.values.unshared().drain(..).for_each(|value| store.values.push(value));
    }
}

impl Clone for Box<dyn AnyStore> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}
