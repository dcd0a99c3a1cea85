//! Component storage: for each type, a dense array and an index by slot.

use std::any::{Any, TypeId};

use fourfold_messages::{ErrorCode, NodeId, Result, codec};
use fourfold_notation::{Flaw, Style};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::digest::Digest;
use crate::events::Events;
use crate::scene_file::written;
use crate::{AnyComponent, Detached, World};

const ABSENT: u32 = u32::MAX;

/// The order is that of insertion, but for a removal, which moves the last into the gap. It depends on nothing
/// but the calls that were made.
#[derive(Clone)]
pub(crate) struct Store<T> {
    values: Vec<T>,
    nodes: Vec<NodeId>,
    places: Vec<u32>,
}

impl<T> Store<T> {
    #[inline]
    fn place(&self, slot: u32) -> Option<usize> {
        self.places.get(slot as usize).filter(|&&place| place != ABSENT).map(|&place| place as usize)
    }

    #[inline]
    pub(crate) fn get(&self, slot: u32) -> Option<&T> {
        self.place(slot).map(|place| &self.values[place])
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, slot: u32) -> Option<&mut T> {
        self.place(slot).map(|place| &mut self.values[place])
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (NodeId, &T)> {
        self.nodes.iter().copied().zip(&self.values)
    }

    pub(crate) fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (NodeId, &mut T)> {
        self.nodes.iter().copied().zip(&mut self.values)
    }

    pub(super) fn insert(&mut self, node: NodeId, value: T) -> Option<T> {
        if let Some(old) = self.get_mut(node.slot()) {
            return Some(std::mem::replace(old, value));
        }
        let slot = node.slot() as usize;
        self.places.resize(self.places.len().max(slot + 1), ABSENT);
        self.places[slot] = self.values.len() as u32;
        self.values.push(value);
        self.nodes.push(node);
        None
    }

    pub(super) fn remove(&mut self, slot: u32) -> Option<T> {
        let place = self.place(slot)?;
        self.nodes.swap_remove(place);
        if let Some(moved) = self.nodes.get(place) {
            self.places[moved.slot() as usize] = place as u32;
        }
        self.places[slot as usize] = ABSENT;
        Some(self.values.swap_remove(place))
    }
}

/// A store of a type that the caller does not know.
pub(crate) trait AnyStore: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn nodes(&self) -> &[NodeId];
    fn contains(&self, slot: u32) -> bool;
    fn discard(&mut self, node: NodeId, events: &mut Events);
    fn digest(&self, slot: u32, digest: &mut Digest);
    fn duplicate(&self) -> Box<dyn AnyStore>;
    /// Refuses values that no world could have come to. How nodes stand to each other may have changed in any way.
    fn check(&self, world: &World) -> Result<()>;
    fn encode(&self) -> Result<Vec<u8>>;
    fn write(&self, slot: u32, style: Style) -> Option<Result<Value, Flaw>>;
}

impl<T: AnyComponent> AnyStore for Store<T> {
    fn name(&self) -> &'static str {
        T::TYPE_NAME
    }

    fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    fn contains(&self, slot: u32) -> bool {
        self.place(slot).is_some()
    }

    fn discard(&mut self, node: NodeId, events: &mut Events) {
        if let Some(component) = self.remove(node.slot()) {
            events.post(None, || Detached { node, component });
        }
    }

    fn digest(&self, slot: u32, digest: &mut Digest) {
        if let Some(place) = self.place(slot) {
            digest.add(&(T::TYPE_NAME, place as u32, &self.values[place]));
        }
    }

    fn duplicate(&self) -> Box<dyn AnyStore> {
        Box::new(self.clone())
    }

    fn check(&self, world: &World) -> Result<()> {
        self.iter().try_for_each(|(node, value)| {
            match value.check_stored().and_then(|()| value.validate(world, world.site(Some(node), None))) {
                Err(error) if error.code() == ErrorCode::InvalidValue => {
                    Err(error.context(format_args!("the {} of {node}", T::TYPE_NAME)))
                }
                _ => Ok(()),
            }
        })
    }

    fn encode(&self) -> Result<Vec<u8>> {
        codec::encode(&self.iter().collect::<Vec<_>>())
    }

    fn write(&self, slot: u32, style: Style) -> Option<Result<Value, Flaw>> {
        Some(written(self.get(slot)?, if T::IS_BUILT_IN { style } else { Style::Full }))
    }
}

impl Clone for Box<dyn AnyStore> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}

/// Puts back what [`AnyStore::encode`] wrote. What follows from a component is stored too, so nothing is told of it.
pub(crate) fn load_store<T: AnyComponent>(world: &mut World, bytes: &[u8]) -> Result<()> {
    for (node, component) in codec::decode::<Vec<(NodeId, T)>>(bytes)? {
        let slot = world.nodes.slot(node).map_err(crate::archive::damaged)?;
        let is_new = world.stores.insert(node, component).is_none();
        world.nodes.slots[slot as usize].dressed |= T::DRESSES;
        world.nodes.count_physical(Some(slot), i32::from(T::PHYSICAL && is_new));
    }
    Ok(())
}

#[derive(Clone, Default)]
pub(crate) struct Stores {
    /// In order of name, so that digests do not depend on which type was used first.
    stores: Vec<Box<dyn AnyStore>>,
    by_type: FxHashMap<TypeId, usize>,
}

impl Stores {
    #[inline]
    pub(crate) fn get<T: 'static>(&self) -> Option<&Store<T>> {
        (&*self.stores[*self.by_type.get(&TypeId::of::<T>())?] as &dyn Any).downcast_ref()
    }

    #[inline]
    pub(crate) fn get_mut<T: 'static>(&mut self) -> Option<&mut Store<T>> {
        (&mut *self.stores[*self.by_type.get(&TypeId::of::<T>())?] as &mut dyn Any).downcast_mut()
    }

    pub(crate) fn component<T: 'static>(&self, slot: u32) -> Option<&T> {
        self.get()?.get(slot)
    }

    #[inline]
    pub(crate) fn component_mut<T: 'static>(&mut self, slot: u32) -> Option<&mut T> {
        self.get_mut()?.get_mut(slot)
    }

    /// Changes the component of a node that exists, if it has one, with no check and no word to anything.
    #[inline]
    pub(crate) fn edit<T: 'static>(&mut self, node: NodeId, change: impl FnOnce(&mut T)) {
        if let Some(component) = self.component_mut(node.slot()) {
            change(component);
        }
    }

    /// Removes a component of the runtime's own, which nothing else knows of.
    pub(crate) fn take<T: 'static>(&mut self, node: NodeId) -> Option<T> {
        self.get_mut()?.remove(node.slot())
    }

    /// By its place in the order, for a walk that needs the whole world between one and the next.
    #[inline]
    pub(crate) fn nth_mut<T: 'static>(&mut self, index: usize) -> Option<(NodeId, &mut T)> {
        let store = self.get_mut::<T>()?;
        Some((*store.nodes.get(index)?, &mut store.values[index]))
    }

    /// Every `T`, on an enabled node or not.
    pub(crate) fn each<T: 'static>(&self) -> impl DoubleEndedIterator<Item = (NodeId, &T)> {
        self.get().into_iter().flat_map(Store::iter)
    }

    pub(super) fn insert<T: AnyComponent>(&mut self, node: NodeId, value: T) -> Option<T> {
        if let Some(store) = self.get_mut() {
            return store.insert(node, value);
        }
        let mut store = Store { values: Vec::new(), nodes: Vec::new(), places: Vec::new() };
        store.insert(node, value);
        let place = self.stores.partition_point(|store| store.name() < T::TYPE_NAME);
        self.stores.insert(place, Box::new(store));
        self.by_type.values_mut().filter(|later| **later >= place).for_each(|later| *later += 1);
        self.by_type.insert(TypeId::of::<T>(), place);
        None
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &dyn AnyStore> {
        self.stores.iter().map(|store| &**store)
    }

    pub(super) fn named(&self, name: &str) -> Option<&dyn AnyStore> {
        self.all().find(|store| store.name() == name)
    }

    pub(crate) fn discard(&mut self, node: NodeId, events: &mut Events) {
        self.stores.iter_mut().for_each(|store| store.discard(node, events));
    }
}
