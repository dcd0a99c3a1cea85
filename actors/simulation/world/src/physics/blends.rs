//! Posing the blended nodes whose bodies the solver moves.

use fourfold_core::{NodeId, Result};
use fourfold_graph::{Authority, SceneGraph};

use super::Physics;
use crate::targets;
use crate::targets::Blend;

impl Physics {
    /// Whether a node is just where the solver has its body, so that the solver knows its velocity.
    pub(crate) fn is_solved(&self, graph: &SceneGraph, slot: u32) -> bool {
        let is_all_physics =
            targets::blend_of(graph, slot).is_some_and(|blend| blend.is_simulated() && blend.share == 0.0);
        (is_all_physics || graph.nodes.owner(slot) == Some(Authority::Physics)) && self.moves(graph.nodes.id(slot))
    }

    pub(crate) fn blend_share(&self, graph: &SceneGraph, node: NodeId) -> Result<f32> {
        let slot = graph.nodes.slot(node)?;
        Ok(targets::blend_of(graph, slot)
            .map_or(f32::from(u8::from(!self.is_solved(graph, slot))), |blend| blend.share))
    }

    /// Poses the blended nodes whose bodies the solver moves.
    pub(crate) fn show_simulated(&mut self, graph: &mut SceneGraph) {
        for index in 0.. {
            let Some((node, _)) = graph.stores.nth_mut::<Blend>(index) else { break };
            if targets::is_simulated_blend(graph, node.slot()) && top_of_blend(graph, node.slot()) == node.slot() {
                self.show_bodies(graph, node.slot());
            }
        }
    }

    /// Poses a simulated blend, with all that are above and below it. Each is first put where its body is, which gives
    /// the bodies' poses relative to each other. Mixing those keeps a limb's length, where mixing world poses would
    /// not.
    pub(crate) fn show_bodies(&mut self, graph: &mut SceneGraph, slot: u32) {
        let (top, mut members) = (top_of_blend(graph, slot), std::mem::take(&mut self.scratch.slots));
        members.clear();
        members.extend(
            graph
                .nodes
                .hierarchy
                .subtree(top)
                .filter(|&slot| graph.nodes.is_active(slot) && targets::is_simulated_blend(graph, slot)),
        );
        for &slot in &members {
            graph.nodes.leave_trail(slot);
            self.follow_body(graph, slot);
        }
        for &slot in &members {
            let Some(blend) = graph.stores.component_mut::<Blend>(slot) else { continue };
            let physical = graph.nodes.local(slot).scale(blend.target.scale);
            blend
                .mix(physical)
                .checked()
                .into_iter()
                .for_each(|transform| _ = graph.nodes.write_solved(slot, transform));
        }
        self.scratch.slots = members;
        self.carry_riders(graph, top);
    }
}

/// Puts each blended node where its body was, so that a solver which is built from the nodes starts right. A node that
/// is nearly all its target's tells too little of that, and stays.
pub(super) fn unmix_blends(graph: &mut SceneGraph) {
    for index in 0.. {
        let Some((node, &mut blend)) = graph.stores.nth_mut::<Blend>(index) else { break };
        if targets::is_simulated_blend(graph, node.slot()) && graph.nodes.is_active(node.slot()) && blend.share < 0.999
        {
            let mut body = graph.nodes.local(node.slot());
            body.position = (body.position - blend.target.position * blend.share) / (1.0 - blend.share);
            body.rotation = blend.shared_turn().conjugate() * body.rotation;
            body.checked().into_iter().for_each(|body| _ = graph.nodes.write_solved(node.slot(), body));
        }
    }
}

fn top_of_blend(graph: &SceneGraph, slot: u32) -> u32 {
    graph
        .nodes
        .hierarchy
        .lineage(slot)
        .filter(|&above| targets::is_simulated_blend(graph, above))
        .last()
        .unwrap_or(slot)
}
