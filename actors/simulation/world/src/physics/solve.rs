//! The solve, and what it does to the scene.

use fourfold_core::{NodeId, WarningCode};
use fourfold_graph::{Authority, SceneGraph};
use fourfold_solver::{Body, Collider, Dimension, Joint, Moved, SoftBody};
use glam::Vec3;
use rustc_hash::FxHashSet;

use super::collisions::contact_reporting;
use super::stability_warnings::is_too_far;
use super::{Physics, SpaceId, rigid};
use crate::component::Components;
use crate::targets;

impl Physics {
    pub(crate) fn solve(&mut self, graph: &mut SceneGraph, pool: Option<&rayon::ThreadPool>) {
        let links = &mut self.links;
        std::mem::swap(&mut links.removed, &mut links.removed_earlier);
        links.removed.clear();
        self.reconcile_joints(graph);
        self.apply_forces(graph);
        let (delta, contact_reporting) = (graph.time.delta(), contact_reporting(graph));
        self.spaces.values_mut().for_each(|space| space.step(delta, contact_reporting, pool));

        let mut next = Some(None);
        while let Some(id) = next {
            self.take_outcome(graph, id);
            next = self.spaces.range(id..).nth(1).map(|(&id, _)| id);
        }
    }

    fn take_outcome(&mut self, graph: &mut SceneGraph, id: SpaceId) {
        let Some(space) = self.spaces.get_mut(&id) else { return };
        let (outcome, world) = (std::mem::take(&mut space.outcome), (id, space.settings.dimension));
        let (mut carriers, mut stray) = (Vec::new(), None);
        let colliders = graph.stores.get::<Collider>();
        if let Some(bodies) = graph.stores.get::<Body>() {
            for &Moved { node, pose, angular_velocity } in &outcome.moved {
                let slot = node.slot();
                let solved = bodies.get(slot).is_some_and(|body| body.kind.moves_its_node());
                if solved && graph.nodes.owner(slot) == Some(Authority::Physics) {
                    rigid::write_pose(&mut graph.nodes, slot, world, pose, angular_velocity * graph.time.delta());
                    let own_parts = 1 + u32::from(colliders.is_some_and(|colliders| colliders.get(slot).is_some()));
                    if graph.nodes.slots[slot as usize].physical > own_parts {
                        carriers.push(node);
                    }
                    if is_too_far(pose.position) {
                        stray = Some((node, pose.position));
                    }
                }
            }
        }
        // The walk from the highest carrier reaches those below it.
        let slots = FxHashSet::from_iter(carriers.iter().map(|carrier| carrier.slot()));
        carriers.retain(|it| !graph.nodes.hierarchy.lineage(it.slot()).skip(1).any(|above| slots.contains(&above)));
        carriers.into_iter().for_each(|carrier| self.follow_carrier(graph, carrier, world));
        outcome.deformed.iter().for_each(|node| graph.stores.mark_unpublished::<SoftBody>(node.slot()));
        for &(node, _) in &outcome.broken {
            if graph.has::<Joint>(node) {
                graph.take_with::<Joint>(self, node);
                self.sync(graph);
            }
        }

        stray.into_iter().for_each(|(node, position)| self.check_distance(graph, node, position));
        outcome.lopsided.into_iter().for_each(|(heavy, light, ratio)| self.check_masses(graph, heavy, light, ratio));
        for &node in &outcome.failed {
            self.links.bodies.get_mut(&node).into_iter().for_each(|link| link.enabled = false);
            let message = "its body left the range of finite numbers, or went 100,000 km from the origin, and is not \
                           simulated until it is teleported";
            graph.warn(WarningCode::NonFinite, Some(node), message);
        }
        self.spaces.entry(id).and_modify(|space| space.outcome = outcome);
    }

    /// Puts a node where the solver has its body.
    pub(crate) fn follow_body(&self, graph: &mut SceneGraph, slot: u32) {
        let (world, body) =
            ((self.space_of(graph, slot), self.settings_of(graph, slot).dimension), self.body(graph.nodes.id(slot)));
        body.into_iter().for_each(|body| rigid::write_pose(&mut graph.nodes, slot, world, body.pose, Vec3::ZERO));
    }

    pub(super) fn carry_riders(&mut self, graph: &mut SceneGraph, slot: u32) {
        self.follow_carrier(
            graph,
            graph.nodes.id(slot),
            (self.space_of(graph, slot), self.settings_of(graph, slot).dimension),
        );
    }

    /// Below a body that the solver moved, a body that it also moves stays where the solver has it, and anything else
    /// goes with its node.
    fn follow_carrier(&mut self, graph: &mut SceneGraph, carrier: NodeId, world: (SpaceId, Dimension)) {
        let mut walk = Some(carrier.slot());
        while let Some(slot) = walk {
            let node = graph.nodes.id(slot);
            match (self.links.bodies.get(&node), self.body(node)) {
                _ if node == carrier || targets::is_simulated_blend(graph, slot) => {}
                (Some(link), Some(state)) if link.body.kind.moves_its_node() => {
                    rigid::write_pose(&mut graph.nodes, slot, world, state.pose, Vec3::ZERO);
                }
                (Some(_), _) => _ = self.sync_body(graph, node, world.0, false),
                _ => {}
            }
            self.sync_soft(graph, node, world.0, false);
            self.sync_field(graph, node, world.0);
            let descend = graph.nodes.slots[slot as usize].physical > 0 && !self.spaces.contains_key(&Some(node));
            walk = graph.nodes.hierarchy.next_in(carrier.slot(), slot, descend);
        }
    }
}
