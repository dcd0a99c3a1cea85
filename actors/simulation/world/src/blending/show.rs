//! Moving the blends on, and working out the poses that they show.

use fourfold_core::NodeId;
use fourfold_graph::{Authority, SceneGraph};

use super::pull::pull_bodies;
use crate::physics::Physics;
use crate::targets::Blend;
use crate::{frames, targets};

/// Moves each share on, once its movers have written their targets, and gets the bodies ready for the solve.
pub(crate) fn advance_blends(graph: &mut SceneGraph, physics: &mut Physics) {
    let (delta, mut ended) = (graph.time.delta(), Vec::new());
    for index in 0.. {
        let Some((node, blend)) = graph.stores.nth_mut::<Blend>(index) else { break };
        let is_owner = graph.nodes.owner(node.slot()) == Some(Authority::Blended);
        if !is_owner || (graph.nodes.is_active(node.slot()) && blend.advance(delta)) {
            ended.push(node);
        }
    }
    show_targets(graph);
    ended.into_iter().for_each(|node| end_fade(graph, physics, node));
    pull_bodies(graph, physics);
}

fn end_fade(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId) {
    let slot = node.slot();
    let Some(&blend) = targets::blend_of(graph, slot) else {
        graph.stores.take::<Blend>(node);
        return;
    };
    if blend.coast.is_none() && blend.share == 1.0 {
        physics.launch(graph, node, frames::seen_in_space(graph, physics, slot));
    }
    if let Some(heir) = blend.heir {
        if blend.is_simulated() {
            physics.show_bodies(graph, slot);
        }
        graph.stores.take::<Blend>(node);
        graph.nodes.hand_to(slot, heir);
        if heir == Authority::Physics {
            // The solver has its body where it should be already.
            graph.nodes.unsynced.remove(slot);
        }
    }
}

pub(crate) fn show_blends(graph: &mut SceneGraph, physics: &mut Physics) {
    physics.show_simulated(graph);
    show_targets(graph);
}

/// Poses the blended nodes whose bodies, if they have any, follow them.
pub(crate) fn show_targets(graph: &mut SceneGraph) {
    let Some(store) = graph.stores.get_mut::<Blend>() else { return };
    for (node, blend) in store.iter_mut().filter(|(_, blend)| !blend.is_simulated()) {
        let (slot, other) = (node.slot(), blend.coast.map_or(blend.target, |coast| coast.transform));
        if graph.nodes.is_active(slot)
            && graph.nodes.owner(slot) == Some(Authority::Blended)
            && let Ok(transform) = blend.mix(other).checked()
        {
            graph.nodes.travel(slot, transform);
        }
    }
}
