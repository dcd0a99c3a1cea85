//! Component storage: for each type, a dense array and an index by slot.

use std::any::{Any, TypeId};

use fourfold_messages::shelf::Fidelity;
use fourfold_messages::{ErrorCode, NodeId, Result, codec, shelf};
use fourfold_notation::{Flaw, Style};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::changes::{ChangeLog, Fit, Footprint, Patch, mix};
use crate::digest::Digest;
use crate::events::Events;
use crate::scene_file::{written, written_exactly};
use crate::{AnyComponent, Detached, World};

const ABSENT: u32 = u32::MAX;

/// The order is that of insertion, but for a removal, which moves the last into the gap. It depends on nothing
/// but the calls that were made. Those of transient nodes come last, and never change the order of the others.
#[derive(Clone)]
pub(crate) struct Store<T> {
    values: Vec<T>,
    nodes: Vec<NodeId>,
    places: Vec<u32>,
    /// How many belong to persistent nodes.
    persistent: usize,
    /// The slots whose values or places have been written.
    log: ChangeLog<u32>,
    /// A digest of the order in which those of persistent nodes have come and gone.
    structure: u64,
}

impl<T> Store<T> {
    fn new() -> Self {
        let (values, nodes, places, log) = Default::default();
        Self { values, nodes, places, persistent: 0, log, structure: 0 }
    }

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
        let place = self.place(slot)?;
        self.log.note(slot);
        Some(&mut self.values[place])
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (NodeId, &T)> {
        self.nodes.iter().copied().zip(&self.values)
    }

    pub(crate) fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (NodeId, &mut T)> {
        if self.log.is_open() {
            self.nodes.iter().for_each(|node| self.log.note(node.slot()));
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

    pub(super) fn insert(&mut self, node: NodeId, value: T) -> Option<T> {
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

    pub(super) fn remove(&mut self, slot: u32) -> Option<T> {
        let mut place = self.place(slot)?;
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
    /// In the order of their places.
    written: Vec<(u32, NodeId)>,
    values: Vec<T>,
    removed: Vec<u32>,
    count: usize,
    structure: u64,
}

impl<T: AnyComponent> StoreChanges<T> {
    fn apply(&self, world: &mut World, fit: Fit) {
        let (store, values) = (world.stores.get_or_add::<T>(), self.written.iter().zip(&self.values));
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
            world.nodes.occupant(slot).into_iter().for_each(|node| T::patched(world, node));
        }
    }
}

/// Whether a component's coming and going are events. A listener that counts meshes must not hear of a gizmo's.
pub(super) fn is_announced<T: AnyComponent>(node: NodeId) -> bool {
    !(T::IS_BUILT_IN && node.is_transient())
}

/// A store of a type that the caller does not know.
pub(crate) trait AnyStore: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn nodes(&self) -> &[NodeId];
    fn has_persistent(&self) -> bool;
    fn contains(&self, slot: u32) -> bool;
    fn discard(&mut self, node: NodeId, events: &mut Events);
    fn digest(&self, slot: u32, digest: &mut Digest);
    fn duplicate(&self) -> Box<dyn AnyStore>;
    /// Refuses values that no world could have come to. How nodes stand to each other may have changed in any way.
    fn check(&self, world: &World) -> Result<()>;
    fn encode(&self) -> Result<Vec<u8>>;
    fn check_stored(&self, fidelity: Fidelity) -> Result<()>;
    fn write(&self, slot: u32, style: Style) -> Option<Result<Value, Flaw>>;
    fn log(&mut self) -> &mut ChangeLog<u32>;
    /// The count of writes in its log, and its structure.
    fn revision(&self) -> (u64, u64);
    fn add_changes(&self, patch: &mut Patch);
    fn add_footprint(&self, footprint: &mut Footprint);
    /// Takes out the components of transient nodes, if it has any.
    fn lift_transient(&mut self) -> Option<Box<dyn AnyStore>>;
    /// Gives back the room that it does not need for so many slots.
    fn shrink(&mut self, slots: usize);
    /// Puts back what `lift_transient` took.
    fn graft(self: Box<Self>, stores: &mut Stores);
}

impl<T: AnyComponent> AnyStore for Store<T> {
    fn name(&self) -> &'static str {
        T::TYPE_NAME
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
        if let Some(component) = self.remove(node.slot()).filter(|_| is_announced::<T>(node)) {
            events.post(None, || Detached { node, component });
        }
    }

    fn digest(&self, slot: u32, digest: &mut Digest) {
        if let Some(place) = self.place(slot) {
            digest.add(&(T::TYPE_NAME, place as u32));
            if T::IS_BUILT_IN { digest.add(&self.values[place]) } else { digest.add_own(&self.values[place]) }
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
        codec::encode(&self.iter().take(self.persistent).collect::<Vec<_>>())
    }

    fn check_stored(&self, fidelity: Fidelity) -> Result<()> {
        let own = &self.values[..if T::IS_BUILT_IN { 0 } else { self.persistent }];
        own.iter().try_for_each(|value| shelf::check_stored(T::TYPE_NAME, value, fidelity))
    }

    fn write(&self, slot: u32, style: Style) -> Option<Result<Value, Flaw>> {
        self.get(slot).map(|value| if T::IS_BUILT_IN { written(value, style) } else { written_exactly(value) })
    }

    fn log(&mut self) -> &mut ChangeLog<u32> {
        &mut self.log
    }

    fn revision(&self) -> (u64, u64) {
        (self.log.writes(), self.structure)
    }

    fn add_changes(&self, patch: &mut Patch) {
        if self.log.writes() == 0 {
            return;
        }
        let (present, removed): (Vec<_>, _) = self.log.sorted().into_iter().partition(|&slot| self.contains(slot));
        let mut places: Vec<_> = present.into_iter().filter_map(|slot| self.place(slot)).collect();
        places.sort_unstable();
        let changes = StoreChanges {
            written: places.iter().map(|&place| (place as u32, self.nodes[place])).collect(),
            values: places.iter().map(|&place| self.values[place].clone()).collect(),
            removed,
            count: self.persistent,
            structure: self.structure,
        };
        patch.footprint.add(&changes.values);
        changes.values.iter().for_each(|value| value.add_derived(&mut patch.footprint));
        patch.footprint.add_bytes(size_of_val(&*changes.written) + size_of_val(&*changes.removed));
        patch.add(move |world, fit| changes.apply(world, fit));
    }

    fn add_footprint(&self, footprint: &mut Footprint) {
        footprint.add(&self.values);
        self.values.iter().for_each(|value| value.add_derived(footprint));
        footprint.add_bytes(size_of::<Self>() + size_of_val(&*self.nodes) + size_of_val(&*self.places));
    }

    fn lift_transient(&mut self) -> Option<Box<dyn AnyStore>> {
        (self.persistent < self.nodes.len()).then(|| {
            let (values, nodes) = (self.values.split_off(self.persistent), self.nodes.split_off(self.persistent));
            nodes.iter().for_each(|node| self.places[node.slot() as usize] = ABSENT);
            Box::new(Self { values, nodes, ..Self::new() }) as _
        })
    }

    fn shrink(&mut self, slots: usize) {
        self.places.truncate(slots);
        self.places.shrink_to_fit();
        self.values.shrink_to_fit();
        self.nodes.shrink_to_fit();
    }

    fn graft(self: Box<Self>, stores: &mut Stores) {
        let store = stores.get_or_add();
        self.nodes.into_iter().zip(self.values).for_each(|(node, value)| store.push(node, value));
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

#[derive(Default)]
pub(crate) struct Stores {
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
        let node = *store.nodes.get(index)?;
        store.log.note(node.slot());
        Some((node, &mut store.values[index]))
    }

    /// Every `T`, on an enabled node or not.
    pub(crate) fn each<T: 'static>(&self) -> impl DoubleEndedIterator<Item = (NodeId, &T)> {
        self.get().into_iter().flat_map(Store::iter)
    }

    pub(super) fn insert<T: AnyComponent>(&mut self, node: NodeId, value: T) -> Option<T> {
        self.get_or_add().insert(node, value)
    }

    fn get_or_add<T: AnyComponent>(&mut self) -> &mut Store<T> {
        if !self.by_type.contains_key(&TypeId::of::<T>()) {
            let (mut store, place) = (Store::<T>::new(), self.stores.partition_point(|it| it.name() < T::TYPE_NAME));
            store.log.reset(self.is_logging);
            self.stores.insert(place, Box::new(store));
            self.by_type.values_mut().filter(|later| **later >= place).for_each(|later| *later += 1);
            self.by_type.insert(TypeId::of::<T>(), place);
        }
        self.get_mut().expect("it has just been added")
    }

    /// Takes a copy of the other's components of one type.
    pub(crate) fn copy_one<T: AnyComponent>(&mut self, other: &Self) {
        other.get::<T>().into_iter().for_each(|store| self.get_or_add().clone_from(store));
    }

    pub(crate) fn set_logging(&mut self, is_open: bool) {
        self.is_logging = is_open;
        self.stores.iter_mut().for_each(|store| store.log().reset(is_open));
    }

    pub(crate) fn writes(&self) -> u64 {
        self.all().map(|store| store.revision().0).sum()
    }

    pub(crate) fn structure(&self) -> u64 {
        self.all().map(|store| store.revision().1).fold(0, u64::wrapping_add)
    }

    pub(crate) fn add_changes(&self, patch: &mut Patch) {
        self.all().for_each(|store| store.add_changes(patch));
    }

    pub(super) fn shrink(&mut self, slots: usize) {
        self.stores.iter_mut().for_each(|store| store.shrink(slots));
    }

    pub(crate) fn has_transient<T: 'static>(&self) -> bool {
        self.get::<T>().is_some_and(|store| store.persistent < store.nodes.len())
    }

    pub(super) fn lift_transient(&mut self) -> Vec<Box<dyn AnyStore>> {
        self.stores.iter_mut().filter_map(|store| store.lift_transient()).collect()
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
