//! Component storage: for each type, a dense array and an index by slot.

use std::any::{Any, TypeId};

use fourfold_core::content_store::Fidelity;
use fourfold_core::{NodeId, Result, SlotSet, codec, content_store};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::authority::Authority;
use crate::changes::{ChangeLog, Fit, Footprint, Patch, mix};
use crate::digest::Digest;
use crate::events::{Detached, Events};
use crate::graph::SceneGraph;
use crate::nodes::Nodes;

const ABSENT: u32 = u32::MAX;

/// What any component must be, so that it can be copied, stored and hashed.
pub trait Data: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Data for T {}

/// What the graph knows of a type of component.
#[derive(Clone)]
pub struct ComponentInfo<T> {
    pub name: &'static str,
    /// Whether it is the runtime's own. The application's values may hold hash maps, and are read back when they are saved.
    pub is_built_in: bool,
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
    /// Marks a slot whose component a patch has written.
    pub patched: fn(&mut Nodes, u32),
}

impl<T> ComponentInfo<T> {
    /// Whether its coming and going are events. A listener that counts meshes must not hear of a gizmo's.
    pub fn is_announced(&self, node: NodeId) -> bool {
        !(self.is_built_in && node.is_transient())
    }
}

/// The order is that of insertion, but for a removal, which moves the last into the gap. It depends on nothing
/// but the calls that were made. Those of transient nodes come last, and never change the order of the others.
#[derive(Clone)]
pub struct Store<T> {
    info: ComponentInfo<T>,
    values: Vec<T>,
    nodes: Vec<NodeId>,
    places: Vec<u32>,
    /// How many belong to persistent nodes.
    persistent: usize,
    /// The slots whose values or places have been written.
    log: ChangeLog<u32>,
    /// For a drawn type, the slots whose changes have not been passed on to the views.
    unpublished: SlotSet,
    /// A digest of the order in which those of persistent nodes have come and gone.
    structure: u64,
}

impl<T> Store<T> {
    fn new(info: ComponentInfo<T>) -> Self {
        let (values, nodes, places, log, unpublished) = Default::default();
        Self { info, values, nodes, places, persistent: 0, log, unpublished, structure: 0 }
    }

    #[inline]
    fn mark_unpublished(&mut self, slot: u32) {
        if self.info.column.is_some() {
            self.unpublished.insert(slot);
        }
    }

    #[inline]
    fn place(&self, slot: u32) -> Option<usize> {
        self.places.get(slot as usize).filter(|&&place| place != ABSENT).map(|&place| place as usize)
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Option<&T> {
        self.place(slot).map(|place| &self.values[place])
    }

    /// Lending out one of the application's counts as changing it. A subsystem that changes a drawn one in place must call
    /// [`Stores::mark_unpublished`].
    #[inline]
    pub fn get_mut(&mut self, slot: u32) -> Option<&mut T> {
        let place = self.place(slot)?;
        self.log.note(slot);
        if !self.info.is_built_in {
            self.mark_unpublished(slot);
        }
        Some(&mut self.values[place])
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (NodeId, &T)> {
        self.nodes.iter().copied().zip(&self.values)
    }

    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (NodeId, &mut T)> {
        if self.log.is_open() {
            self.nodes.iter().for_each(|node| self.log.note(node.slot()));
        }
        if !self.info.is_built_in && self.info.column.is_some() {
            self.nodes.iter().for_each(|node| self.unpublished.insert(node.slot()));
        }
        self.nodes.iter().copied().zip(&mut self.values)
    }

    fn push(&mut self, node: NodeId, value: T) {
        let slot = node.slot() as usize;
        self.places.resize(self.places.len().max(slot + 1), ABSENT);
        self.places[slot] = self.values.len() as u32;
        self.values.push(value);
        self.nodes.push(node);
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.values.swap(a, b);
        self.nodes.swap(a, b);
        for place in [a, b] {
            self.places[self.nodes[place].slot() as usize] = place as u32;
            self.log.note(self.nodes[place].slot());
        }
    }

    pub fn insert(&mut self, node: NodeId, value: T) -> Option<T> {
        self.mark_unpublished(node.slot());
        if let Some(old) = self.get_mut(node.slot()) {
            return Some(std::mem::replace(old, value));
        }
        self.push(node, value);
        if !node.is_transient() {
            self.swap(self.persistent, self.values.len() - 1);
            (self.persistent, self.structure) = (self.persistent + 1, mix(self.structure, node.slot().into()));
        }
        None
    }

    pub fn remove(&mut self, slot: u32) -> Option<T> {
        let mut place = self.place(slot)?;
        self.mark_unpublished(slot);
        if place < self.persistent {
            (self.persistent, self.structure) = (self.persistent - 1, mix(self.structure, slot.into()));
            self.swap(place, self.persistent);
            place = self.persistent;
        }
        self.swap(place, self.values.len() - 1);
        self.places[slot as usize] = ABSENT;
        self.nodes.pop();
        self.values.pop()
    }
}

/// What a store's log found: the values that were written, with their places, and the slots that lost theirs.
struct StoreChanges<T> {
    info: ComponentInfo<T>,
    /// In the order of their places.
    written: Vec<(u32, NodeId)>,
    values: Vec<T>,
    removed: Vec<u32>,
    count: usize,
    structure: u64,
}

impl<T: Data> StoreChanges<T> {
    fn apply(&self, graph: &mut SceneGraph, fit: Fit) {
        let (store, values) = (graph.stores.get_or_add(&self.info), self.written.iter().zip(&self.values));
        if fit == Fit::Exact && store.structure != self.structure {
            // Transient nodes have been lifted out.
            self.removed.iter().for_each(|&slot| _ = store.places.get_mut(slot as usize).map(|place| *place = ABSENT));
            store.values.truncate(self.count);
            store.nodes.truncate(self.count);
            for (&(place, node), value) in values {
                store.push(node, value.clone());
                store.places[node.slot() as usize] = place;
                if (place as usize) < store.values.len() - 1 {
                    store.values.swap_remove(place as usize);
                    store.nodes.swap_remove(place as usize);
                }
            }
            (store.persistent, store.structure) = (self.count, self.structure);
        } else {
            for (&(_, node), value) in values {
                if let Some(place) = store.place(node.slot()).filter(|&place| store.nodes[place] == node) {
                    store.values[place].clone_from(value);
                }
            }
        }
        for slot in self.written.iter().map(|(_, node)| node.slot()).chain(self.removed.iter().copied()) {
            store.mark_unpublished(slot);
            if graph.nodes.occupant(slot).is_some() {
                (self.info.patched)(&mut graph.nodes, slot);
            }
        }
    }
}

/// A store of a type that the caller does not know.
pub trait AnyStore: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn claim(&self) -> Option<Authority>;
    fn column(&self) -> Option<TypeId>;
    fn unpublished(&self) -> &SlotSet;
    fn clear_unpublished(&mut self);
    fn nodes(&self) -> &[NodeId];
    fn has_persistent(&self) -> bool;
    fn contains(&self, slot: u32) -> bool;
    fn discard(&mut self, node: NodeId, events: &mut Events);
    fn digest(&self, slot: u32, digest: &mut Digest);
    fn duplicate(&self) -> Box<dyn AnyStore>;
    fn encode(&self) -> Result<Vec<u8>>;
    fn check_stored(&self, fidelity: Fidelity) -> Result<()>;
    fn log(&mut self) -> &mut ChangeLog<u32>;
    /// The count of writes in its log, and its structure.
    fn revision(&self) -> (u64, u64);
    fn add_changes(&self, patch: &mut Patch<SceneGraph>);
    fn add_footprint(&self, footprint: &mut Footprint);
    /// Takes out the components of transient nodes, if it has any.
    fn take_transient(&mut self) -> Option<Box<dyn AnyStore>>;
    /// Gives back the room that it does not need for so many slots.
    fn shrink(&mut self, slots: usize);
    /// Puts back what `take_transient` took.
    fn restore(self: Box<Self>, stores: &mut Stores);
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

    fn unpublished(&self) -> &SlotSet {
        &self.unpublished
    }

    fn clear_unpublished(&mut self) {
        self.unpublished.clear();
    }

    fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    fn has_persistent(&self) -> bool {
        self.persistent > 0
    }

    fn contains(&self, slot: u32) -> bool {
        self.place(slot).is_some()
    }

    fn discard(&mut self, node: NodeId, events: &mut Events) {
        if let Some(component) = self.remove(node.slot()).filter(|_| self.info.is_announced(node)) {
            events.post(None, || Detached { node, component });
        }
    }

    fn digest(&self, slot: u32, digest: &mut Digest) {
        if let Some(place) = self.place(slot) {
            digest.add(&(self.info.name, place as u32));
            if self.info.is_built_in { digest.add(&self.values[place]) } else { digest.add_own(&self.values[place]) }
        }
    }

    fn duplicate(&self) -> Box<dyn AnyStore> {
        Box::new(self.clone())
    }

    fn encode(&self) -> Result<Vec<u8>> {
        codec::encode(&self.iter().take(self.persistent).collect::<Vec<_>>())
    }

    fn check_stored(&self, fidelity: Fidelity) -> Result<()> {
        let own = &self.values[..if self.info.is_built_in { 0 } else { self.persistent }];
        own.iter().try_for_each(|value| content_store::check_stored(self.info.name, value, fidelity))
    }

    fn log(&mut self) -> &mut ChangeLog<u32> {
        &mut self.log
    }

    fn revision(&self) -> (u64, u64) {
        (self.log.writes(), self.structure)
    }

    fn add_changes(&self, patch: &mut Patch<SceneGraph>) {
        if self.log.writes() == 0 {
            return;
        }
        let (present, removed): (Vec<_>, _) = self.log.sorted().into_iter().partition(|&slot| self.contains(slot));
        let mut places: Vec<_> = present.into_iter().filter_map(|slot| self.place(slot)).collect();
        places.sort_unstable();
        let changes = StoreChanges {
            info: self.info.clone(),
            written: places.iter().map(|&place| (place as u32, self.nodes[place])).collect(),
            values: places.iter().map(|&place| self.values[place].clone()).collect(),
            removed,
            count: self.persistent,
            structure: self.structure,
        };
        patch.footprint.add(&changes.values);
        changes.values.iter().for_each(|value| (self.info.add_derived)(value, &mut patch.footprint));
        patch.footprint.add_bytes(size_of_val(&*changes.written) + size_of_val(&*changes.removed));
        patch.add(move |graph, fit| changes.apply(graph, fit));
    }

    fn add_footprint(&self, footprint: &mut Footprint) {
        footprint.add(&self.values);
        self.values.iter().for_each(|value| (self.info.add_derived)(value, footprint));
        footprint.add_bytes(size_of::<Self>() + size_of_val(&*self.nodes) + size_of_val(&*self.places));
    }

    fn take_transient(&mut self) -> Option<Box<dyn AnyStore>> {
        (self.persistent < self.nodes.len()).then(|| {
            let (values, nodes) = (self.values.split_off(self.persistent), self.nodes.split_off(self.persistent));
            nodes.iter().for_each(|node| self.places[node.slot() as usize] = ABSENT);
            Box::new(Self { values, nodes, ..Self::new(self.info.clone()) }) as _
        })
    }

    fn shrink(&mut self, slots: usize) {
        self.places.truncate(slots);
        self.places.shrink_to_fit();
        self.values.shrink_to_fit();
        self.nodes.shrink_to_fit();
        self.unpublished = SlotSet::default();
    }

    fn restore(self: Box<Self>, stores: &mut Stores) {
        let store = stores.get_or_add(&self.info);
        self.nodes.into_iter().zip(self.values).for_each(|(node, value)| store.push(node, value));
    }
}

impl Clone for Box<dyn AnyStore> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}

/// The stores to read, but for one that may be lent out to be changed.
#[derive(Clone, Copy)]
pub struct OtherStores<'a> {
    before: &'a [Box<dyn AnyStore>],
    after: &'a [Box<dyn AnyStore>],
    by_type: &'a FxHashMap<TypeId, usize>,
}

impl<'a> OtherStores<'a> {
    pub fn get<T: 'static>(self) -> Option<&'a Store<T>> {
        let place = *self.by_type.get(&TypeId::of::<T>())?;
        let store = self.before.get(place).or_else(|| self.after.get(place.checked_sub(self.before.len() + 1)?))?;
        (&**store as &dyn Any).downcast_ref()
    }
}

/// A store for each type of component that has been used.
#[derive(Default)]
pub struct Stores {
    /// In order of name, so that digests do not depend on which type was used first.
    stores: Vec<Box<dyn AnyStore>>,
    by_type: FxHashMap<TypeId, usize>,
    is_logging: bool,
}

impl Clone for Stores {
    fn clone(&self) -> Self {
        Self { stores: self.stores.clone(), by_type: self.by_type.clone(), is_logging: false }
    }
}

impl Stores {
    #[inline]
    pub fn get<T: 'static>(&self) -> Option<&Store<T>> {
        (&*self.stores[*self.by_type.get(&TypeId::of::<T>())?] as &dyn Any).downcast_ref()
    }

    #[inline]
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut Store<T>> {
        (&mut *self.stores[*self.by_type.get(&TypeId::of::<T>())?] as &mut dyn Any).downcast_mut()
    }

    pub fn others(&self) -> OtherStores<'_> {
        OtherStores { before: &self.stores, after: &[], by_type: &self.by_type }
    }

    /// One store to change, and the others to read.
    pub fn split<T: 'static>(&mut self) -> (Option<&mut Store<T>>, OtherStores<'_>) {
        let Some(&place) = self.by_type.get(&TypeId::of::<T>()) else { return (None, self.others()) };
        let (before, rest) = self.stores.split_at_mut(place);
        let (own, after) = rest.split_at_mut(1);
        ((&mut *own[0] as &mut dyn Any).downcast_mut(), OtherStores { before, after, by_type: &self.by_type })
    }

    pub fn component<T: 'static>(&self, slot: u32) -> Option<&T> {
        self.get()?.get(slot)
    }

    #[inline]
    pub fn component_mut<T: 'static>(&mut self, slot: u32) -> Option<&mut T> {
        self.get_mut()?.get_mut(slot)
    }

    /// Changes the component of a node that exists, if it has one, with no check and no word to anything.
    #[inline]
    pub fn edit<T: 'static>(&mut self, node: NodeId, change: impl FnOnce(&mut T)) {
        if let Some(component) = self.component_mut(node.slot()) {
            change(component);
        }
    }

    /// Has the views told of a slot's component, after it or what it shows was changed in place.
    #[inline]
    pub fn mark_unpublished<T: 'static>(&mut self, slot: u32) {
        self.get_mut::<T>().into_iter().for_each(|store| store.mark_unpublished(slot));
    }

    pub fn clear_unpublished(&mut self) {
        self.stores.iter_mut().for_each(|store| store.clear_unpublished());
    }

    /// Removes a component, with no event and no change to its node's flags.
    pub fn take<T: 'static>(&mut self, node: NodeId) -> Option<T> {
        self.get_mut()?.remove(node.slot())
    }

    /// By its place in the order, for a walk that needs the whole world between one and the next.
    #[inline]
    pub fn nth_mut<T: 'static>(&mut self, index: usize) -> Option<(NodeId, &mut T)> {
        let store = self.get_mut::<T>()?;
        let node = *store.nodes.get(index)?;
        store.log.note(node.slot());
        Some((node, &mut store.values[index]))
    }

    /// Every `T`, on an enabled node or not.
    pub fn each<T: 'static>(&self) -> impl DoubleEndedIterator<Item = (NodeId, &T)> {
        self.get().into_iter().flat_map(Store::iter)
    }

    pub(crate) fn get_or_add<T: Data>(&mut self, info: &ComponentInfo<T>) -> &mut Store<T> {
        if !self.by_type.contains_key(&TypeId::of::<T>()) {
            let (mut store, place) =
                (Store::new(info.clone()), self.stores.partition_point(|it| it.name() < info.name));
            store.log.reset(self.is_logging);
            self.stores.insert(place, Box::new(store));
            self.by_type.values_mut().filter(|later| **later >= place).for_each(|later| *later += 1);
            self.by_type.insert(TypeId::of::<T>(), place);
        }
        self.get_mut().expect("it has just been added")
    }

    /// Takes a copy of the other's components of one type.
    pub fn copy_one<T: Data>(&mut self, other: &Self) {
        other.get::<T>().into_iter().for_each(|store| self.get_or_add(&store.info).clone_from(store));
    }

    pub fn set_logging(&mut self, is_open: bool) {
        self.is_logging = is_open;
        self.stores.iter_mut().for_each(|store| store.log().reset(is_open));
    }

    pub fn writes(&self) -> u64 {
        self.all().map(|store| store.revision().0).sum()
    }

    pub fn structure(&self) -> u64 {
        self.all().map(|store| store.revision().1).fold(0, u64::wrapping_add)
    }

    pub fn add_changes(&self, patch: &mut Patch<SceneGraph>) {
        self.all().for_each(|store| store.add_changes(patch));
    }

    pub fn shrink(&mut self, slots: usize) {
        self.stores.iter_mut().for_each(|store| store.shrink(slots));
    }

    pub(crate) fn has_transient<T: 'static>(&self) -> bool {
        self.get::<T>().is_some_and(|store| store.persistent < store.nodes.len())
    }

    pub fn take_transient(&mut self) -> Vec<Box<dyn AnyStore>> {
        self.stores.iter_mut().filter_map(|store| store.take_transient()).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = &dyn AnyStore> {
        self.stores.iter().map(|store| &**store)
    }

    pub fn named(&self, name: &str) -> Option<&dyn AnyStore> {
        self.all().find(|store| store.name() == name)
    }

    pub fn discard(&mut self, node: NodeId, events: &mut Events) {
        self.stores.iter_mut().for_each(|store| store.discard(node, events));
    }
}
