//! What the user has selected, and has asked the views to zoom to. None of it is state.

use std::sync::Arc;

use fourfold_core::{Color, NodeId, SlotSet};
use fourfold_graph::{Event, SceneGraph};
use fourfold_protocol::{ColumnInfo, Zoom};
use fourfold_scene3d::Highlight;

use crate::columns::ColumnSource;
use crate::component::{Descriptor, Site};

/// The world's selection has changed. It is emitted on no node, and not during a replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SelectionChanged;

impl Event for SelectionChanged {}

#[derive(Default)]
pub struct Selection {
    pub(crate) nodes: Arc<[NodeId]>,
    slots: SlotSet,
    pub(crate) zoom: Option<Zoom>,
}

impl Selection {
    /// A node that is given twice keeps its first place.
    pub(crate) fn set(&mut self, nodes: impl Iterator<Item = NodeId>) {
        let mut slots = SlotSet::default();
        let is_new = |node: &NodeId| (!slots.contains(node.slot()), slots.insert(node.slot())).0;
        self.nodes = nodes.filter(is_new).collect();
        self.slots = slots;
    }

    /// Forgets the nodes that have been despawned.
    pub(crate) fn prune(&mut self, graph: &SceneGraph) {
        let exists = |node: &NodeId| graph.nodes.occupant(node.slot()) == Some(*node);
        if !self.nodes.iter().all(exists) {
            self.set(self.nodes.clone().iter().copied().filter(exists));
        }
    }
}

impl Descriptor for Highlight {
    type Subsystem = Selection;

    const TYPE_NAME: &'static str = "Highlight";
    const COLUMN: Option<ColumnSource<Selection>> = ColumnSource::new::<Self>(|graph, selection, writer| {
        let selected = |slot| selection.slots.contains(slot).then(|| Highlight::new(Color::hex(0xff9f1c)));
        writer.write(ColumnInfo::PLAIN, |slot| selected(slot).or_else(|| graph.stores.component(slot).cloned()));
    });

    fn validate(&self, _: &SceneGraph, _: &Selection, _: Site) -> fourfold_core::Result<()> {
        self.check()
    }
}
