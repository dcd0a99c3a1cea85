//! The stores of a graph, by type.

use std::any::{Any, TypeId};

use fourfold_core::NodeId;
use rustc_hash::FxHashMap;

use crate::changes::Patch;
use crate::events::Events;
use crate::graph::SceneGraph;
use crate::store::{AnyStore, ComponentInfo, Data, Store};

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
        self.get_mut::<T>().into_iter().for_each(|store| store.index.mark_unpublished(slot));
    }

    pub fn clear_unpublished(&mut self) {
        self.stores.iter_mut().for_each(|store| store.index_mut().unpublished.clear());
    }

    /// Removes a component, with no event and no change to its node's flags.
    pub fn take<T: 'static>(&mut self, node: NodeId) -> Option<T> {
        self.get_mut()?.remove(node.slot())
    }

    /// By its place in the order, for a walk that needs the whole world between one and the next.
    #[inline]
    pub fn nth_mut<T: 'static>(&mut self, index: usize) -> Option<(NodeId, &mut T)> {
        let store = self.get_mut::<T>()?;
        let node = *store.index.nodes.get(index)?;
        store.index.log.note(node.slot());
        Some((node, &mut store.values[index]))
    }

    /// Every `T`, on an enabled node or not.
    pub fn each<T: 'static>(&self) -> impl DoubleEndedIterator<Item = (NodeId, &T)> {
        self.get().into_iter().flat_map(Store::iter)
    }

    fn add(&mut self, kind: TypeId, mut store: Box<dyn AnyStore>) {
        let place = self.stores.partition_point(|it| it.name() < store.name());
        store.index_mut().log.reset(self.is_logging);
        self.stores.insert(place, store);
        self.by_type.values_mut().filter(|later| **later >= place).for_each(|later| *later += 1);
        self.by_type.insert(kind, place);
    }

    #[inline(never)]
    pub(crate) fn get_or_add<T: Data>(&mut self, info: &ComponentInfo<T>) -> &mut Store<T> {
        if !self.by_type.contains_key(&TypeId::of::<T>()) {
            self.add(TypeId::of::<T>(), Box::new(Store::new(info.clone())));
        }
        self.get_mut().expect("it has just been added")
    }

    /// Takes a copy of the other's components of one type.
    pub fn copy_one<T: Data>(&mut self, other: &Self) {
        other.get::<T>().into_iter().for_each(|store| self.get_or_add(&store.info).clone_from(store));
    }

    pub fn set_logging(&mut self, is_open: bool) {
        self.is_logging = is_open;
        self.stores.iter_mut().for_each(|store| store.index_mut().log.reset(is_open));
    }

    pub fn writes(&self) -> u64 {
        self.all().map(|store| store.index().log.writes()).sum()
    }

    pub fn structure(&self) -> u64 {
        self.all().map(|store| store.index().structure).fold(0, u64::wrapping_add)
    }

    pub fn add_changes(&self, patch: &mut Patch<SceneGraph>) {
        self.all().filter(|store| store.index().log.writes() > 0).for_each(|store| store.add_changes(patch));
    }

    pub fn shrink(&mut self, slots: usize) {
        self.stores.iter_mut().for_each(|store| store.shrink(slots));
    }

    pub(crate) fn has_transient<T: 'static>(&self) -> bool {
        self.get::<T>().is_some_and(|store| store.index.has_transient())
    }

    pub fn take_transient(&mut self) -> Vec<Box<dyn AnyStore>> {
        self.stores
            .iter_mut()
            .filter(|store| store.index().has_transient())
            .map(|store| store.take_transient())
            .collect()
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
