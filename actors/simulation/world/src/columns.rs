//! What components send to a view: the source of each column of its snapshots, and what the view has of each.

mod materials;

use std::any::TypeId;

use fourfold_core::{NodeId, SlotSet};
use fourfold_graph::{Nodes, SceneGraph};
use fourfold_protocol::{ColumnChanges, ColumnInfo, PoseSnapshot};
use fourfold_scene3d::Material;

use materials::MaterialTable;
pub(crate) use materials::{MATERIALS, reads_time};

/// Works out the values of one column, from the graph and a subsystem. Several types of component may have the same source.
pub struct ColumnSource<S> {
    /// The type of the values.
    pub(crate) id: TypeId,
    pub(crate) fill: fn(&SceneGraph, &S, ColumnWriter<'_>),
}

impl<S> ColumnSource<S> {
    /// `fill` must write values of the type `V`.
    pub(crate) const fn new<V: 'static>(fill: fn(&SceneGraph, &S, ColumnWriter<'_>)) -> Option<Self> {
        Some(Self { id: TypeId::of::<V>(), fill })
    }
}

/// What the renderer has of one column.
#[derive(Default)]
struct ColumnState {
    dirty: SlotSet,
    /// The slots for which the view has a value, and those whose values are animated.
    present: SlotSet,
    animated: SlotSet,
}

impl ColumnState {
    fn write<V: Send + Sync + 'static>(
        &mut self,
        changes: &mut ColumnChanges,
        info: ColumnInfo<V>,
        mut value_of: impl FnMut(u32) -> Option<V>,
    ) {
        let (is_animated, changes) = (info.is_animated, changes.list(info));
        changes.reserve(self.dirty.len());
        self.dirty.for_each(|slot| {
            let value = value_of(slot);
            if value.is_some() || self.present.contains(slot) {
                self.present.set(slot, value.is_some());
                self.animated.set(slot, value.as_ref().is_some_and(is_animated));
                changes.push((slot, value));
            }
        });
    }
}

/// Adds one column's changes to a snapshot.
pub(crate) struct ColumnWriter<'a> {
    nodes: &'a Nodes,
    state: &'a mut ColumnState,
    changes: &'a mut ColumnChanges,
    /// The view's table, and the snapshot's changes to it.
    materials: (&'a mut MaterialTable, &'a mut Vec<(u32, Option<Material>)>),
}

impl ColumnWriter<'_> {
    /// Asks for the value of each dirty slot that has a node.
    pub(crate) fn write<V: Send + Sync + 'static>(
        self,
        info: ColumnInfo<V>,
        mut value_of: impl FnMut(u32) -> Option<V>,
    ) {
        self.state.write(self.changes, info, |slot| self.nodes.occupant(slot).and_then(|_| value_of(slot)));
    }
}

/// What the renderer has of every column.
#[derive(Default)]
pub(crate) struct ViewColumns {
    states: Vec<(TypeId, ColumnState)>,
    materials: MaterialTable,
}

impl ViewColumns {
    fn dirty(&mut self, id: TypeId) -> &mut SlotSet {
        let place = self.states.iter().position(|(known, _)| *known == id).unwrap_or_else(|| {
            self.states.push((id, ColumnState::default()));
            self.states.len() - 1
        });
        &mut self.states[place].1.dirty
    }

    /// Takes in the flags of the stores.
    pub(crate) fn mark_changed(&mut self, graph: &SceneGraph) {
        for store in graph.stores.all().filter(|store| !store.unpublished().is_empty()) {
            store.column().into_iter().for_each(|id| self.dirty(id).union(store.unpublished()));
        }
    }

    /// Has the values of some nodes sent in one column.
    pub(crate) fn mark<V: 'static>(&mut self, nodes: &[NodeId]) {
        let dirty = self.dirty(TypeId::of::<V>());
        nodes.iter().for_each(|node| dirty.insert(node.slot()));
    }

    /// Has every value sent, for a new view or a world that has been restored.
    pub(crate) fn mark_all(&mut self, graph: &SceneGraph) {
        self.states.iter_mut().for_each(|(_, state)| state.dirty.union(&state.present));
        for (id, nodes) in graph.stores.all().filter_map(|store| Some((store.column()?, store.nodes()))) {
            let dirty = self.dirty(id);
            nodes.iter().for_each(|node| dirty.insert(node.slot()));
        }
    }

    pub(crate) fn is_dirty(&self) -> bool {
        self.states.iter().any(|(_, state)| !state.dirty.is_empty())
    }

    /// Whether a node that is switched on has a value whose picture changes with time alone.
    pub(crate) fn is_animated(&self, nodes: &Nodes) -> bool {
        let mut animated = self.states.iter().flat_map(|(_, state)| state.animated.clusters().flatten());
        animated.any(|slot| nodes.slots[slot as usize].visible && nodes.slots[slot as usize].enabled)
    }

    /// Calls `fill` for each column that has changed.
    pub(crate) fn fill(&mut self, nodes: &Nodes, snapshot: &mut PoseSnapshot, fill: impl Fn(TypeId, ColumnWriter<'_>)) {
        for (id, state) in self.states.iter_mut().filter(|(_, state)| !state.dirty.is_empty()) {
            let materials = (&mut self.materials, &mut snapshot.materials);
            fill(*id, ColumnWriter { nodes, state, changes: &mut snapshot.columns, materials });
            state.dirty.clear();
        }
    }
}
