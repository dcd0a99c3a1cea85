//! The nodes that a gizmo holds.

use fourfold_core::{NodeId, Transform};
use fourfold_graph::SceneGraph;
use glam::Vec3;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Input;
use super::dragging::Hold;
use crate::physics::Physics;
use crate::widgets::{GizmoMoved, GizmoReleased};
use crate::{frames, particles};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Carried {
    gizmo: Option<NodeId>,
    /// Each with its transform from before the drag.
    nodes: Vec<(NodeId, Hold, Transform)>,
}

impl Carried {
    pub(super) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub(super) fn persistent(&self) -> Self {
        let nodes: Vec<_> = self.nodes.iter().copied().filter(|(node, ..)| !node.is_transient()).collect();
        Self { gizmo: self.gizmo.filter(|gizmo| !gizmo.is_transient() && !nodes.is_empty()), nodes }
    }

    pub(super) fn restore_transient(&mut self, other: Self) {
        self.gizmo = other.gizmo.filter(|gizmo| gizmo.is_transient()).or(self.gizmo);
        self.nodes.extend(other.nodes.into_iter().filter(|(node, ..)| node.is_transient()));
    }
}

impl Input {
    pub(super) fn carry(
        &mut self,
        graph: &mut SceneGraph,
        physics: &mut Physics,
        gizmo: NodeId,
        moves: &[(NodeId, Transform)],
    ) {
        let held: FxHashSet<NodeId> = self.carried.nodes.iter().map(|&(node, ..)| node).collect();
        self.carried.gizmo = Some(gizmo);
        for &(node, transform) in moves {
            let slot = graph.nodes.slot(node).and_then(|slot| frames::check_not_frame(graph, slot).map(|()| slot));
            let (Ok(slot), Ok(transform)) = (slot, transform.checked()) else { continue };
            if crate::robots::check_scale_kept(graph, physics, slot, transform.scale).is_err() {
                continue;
            }
            if !held.contains(&node) {
                let before = graph.nodes.local(slot);
                self.carried.nodes.extend(Hold::take(graph, physics, node).map(|hold| (node, hold, before)));
            }
            graph.nodes.write(slot, transform);
            graph.nodes.snap(slot);
            particles::reset_emitter_motion(graph, slot);
        }
        physics.sync(graph);
        graph.events.post(Some(gizmo), || GizmoMoved { node: gizmo });
    }

    pub(super) fn end_carry(&mut self, graph: &mut SceneGraph, physics: &mut Physics) {
        let Carried { gizmo, mut nodes } = std::mem::take(&mut self.carried);
        nodes.retain(|&(node, ..)| graph.contains(node));
        nodes.iter().for_each(|&(node, hold, _)| hold.release(graph, physics, node, Vec3::ZERO));
        let moved = nodes.into_iter().filter(|&(node, _, before)| graph.nodes.local(node.slot()) != before);
        let before: Vec<_> = moved.map(|(node, _, before)| (node, before)).collect();
        if let Some(node) = gizmo.filter(|&gizmo| graph.contains(gizmo) && !before.is_empty()) {
            graph.events.post(Some(node), || GizmoReleased { node, before });
        }
    }
}
