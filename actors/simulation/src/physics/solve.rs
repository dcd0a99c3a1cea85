//! The solve, and what it does to the scene.

use fourfold_messages::{NodeId, WarningCode};
use fourfold_solver::{Body, Collider, Dimension, Joint, Moved};
use glam::Vec3;

use super::{SpaceId, rigid};
use crate::{Authority, World};

impl World {
    pub(crate) fn solve(&mut self, pool: Option<&rayon::ThreadPool>) {
        let links = &mut self.physics.links;
        std::mem::swap(&mut links.removed, &mut links.removed_earlier);
        links.removed.clear();
        self.reconcile_joints();
        self.apply_forces();
        let (delta, hearing) = (self.time.delta(), self.hearing());
        self.physics.spaces.values_mut().for_each(|space| space.step(delta, hearing, pool));

        let mut next = Some(None);
        while let Some(id) = next {
            self.take_outcome(id);
            next = self.physics.spaces.range(id..).nth(1).map(|(&id, _)| id);
        }
    }

    fn take_outcome(&mut self, id: SpaceId) {
        let Some(space) = self.physics.spaces.get_mut(&id) else { return };
        let (outcome, world) = (std::mem::take(&mut space.outcome), (id, space.settings.dimension));
        let (mut carriers, mut stray) = (Vec::new(), None);
        let colliders = self.stores.get::<Collider>();
        if let Some(bodies) = self.stores.get::<Body>() {
            for &Moved { node, pose, angular_velocity } in &outcome.moved {
                let slot = node.slot();
                let solved = bodies.get(slot).is_some_and(|body| body.kind.moves_its_node());
                if solved && self.nodes.owner(slot) == Some(Authority::Physics) {
                    rigid::write_pose(&mut self.nodes, slot, world, pose, angular_velocity * self.time.delta());
                    let own_parts = 1 + u32::from(colliders.is_some_and(|colliders| colliders.get(slot).is_some()));
                    if self.nodes.slots[slot as usize].physical > own_parts {
                        carriers.push(node);
                    }
                    if Self::is_too_far(pose.position) {
                        stray = Some((node, pose.position));
                    }
                }
            }
        }
        carriers.into_iter().for_each(|carrier| self.follow_carrier(carrier, world));
        outcome.deformed.iter().for_each(|node| self.nodes.unpublished.marks.records.insert(node.slot()));
        outcome.broken.iter().for_each(|&(node, _)| _ = self.remove::<Joint>(node));

        stray.into_iter().for_each(|(node, position)| self.check_distance(node, position));
        outcome.lopsided.into_iter().for_each(|(heavy, light, ratio)| self.check_masses(heavy, light, ratio));
        for &node in &outcome.failed {
            self.physics.links.bodies.get_mut(&node).into_iter().for_each(|link| link.enabled = false);
            let message = "its body left the range of finite numbers, or went 100,000 km from the origin, and is not \
                           simulated until it is teleported";
            self.warn(WarningCode::NonFinite, Some(node), message);
        }
        self.physics.spaces.entry(id).and_modify(|space| space.outcome = outcome);
    }

    /// Puts a node where the solver has its body.
    pub(crate) fn follow_body(&mut self, slot: u32) {
        let (world, body) =
            ((self.space_of(slot), self.physics_settings(slot).dimension), self.physics.body(self.nodes.id(slot)));
        body.into_iter().for_each(|body| rigid::write_pose(&mut self.nodes, slot, world, body.pose, Vec3::ZERO));
    }

    pub(crate) fn carry_riders(&mut self, slot: u32) {
        self.follow_carrier(self.nodes.id(slot), (self.space_of(slot), self.physics_settings(slot).dimension));
    }

    /// Below a body that the solver moved, a body that it also moves stays where the solver has it, and anything else
    /// goes with its node.
    fn follow_carrier(&mut self, carrier: NodeId, world: (SpaceId, Dimension)) {
        let mut walk = Some(carrier.slot());
        while let Some(slot) = walk {
            let node = self.nodes.id(slot);
            match (self.physics.links.bodies.get(&node), self.physics.body(node)) {
                _ if node == carrier || self.is_simulated_blend(slot) => {}
                (Some(link), Some(state)) if link.body.kind.moves_its_node() => {
                    rigid::write_pose(&mut self.nodes, slot, world, state.pose, Vec3::ZERO);
                }
                (Some(_), _) => _ = self.sync_body(node, world.0, false),
                _ => {}
            }
            self.sync_soft(node, world.0, false);
            self.sync_field(node, world.0);
            let descend =
                self.nodes.slots[slot as usize].physical > 0 && !self.physics.spaces.contains_key(&Some(node));
            walk = self.nodes.hierarchy.next_in(carrier.slot(), slot, descend);
        }
    }
}
