//! Collects Rapier's collision events, which come from any of its threads in any order, and reports them sorted.

use fourfold_messages::NodeId;
use parking_lot::Mutex;
use rapier3d::prelude as rp;
use rustc_hash::FxHashMap;

use super::unpack;
use crate::{ContactChange, Outcome, Touch};

#[derive(Default)]
pub(super) struct Contacts {
    events: Mutex<Vec<(rp::CollisionEvent, Touch)>>,
    /// The nodes of colliders removed since the last step, whose contacts end in the next.
    removed: FxHashMap<rp::ColliderHandle, NodeId>,
    touching: usize,
}

impl Contacts {
    pub(super) fn remember(&mut self, collider: rp::ColliderHandle, node: NodeId) {
        self.removed.insert(collider, node);
    }

    pub(super) fn report(&mut self, world: &rp::PhysicsWorld, outcome: &mut Outcome) {
        let node = |handle| match world.colliders.get(handle) {
            Some(collider) => Some(unpack(collider.user_data)),
            None => self.removed.get(&handle).copied(),
        };
        outcome.contacts.clear();
        for (event, mut touch) in self.events.get_mut().drain(..) {
            self.touching = self.touching.saturating_add_signed(if event.started() { 1 } else { -1 });
            let (Some(mut a), Some(mut b)) = (node(event.collider1()), node(event.collider2())) else { continue };
            // The event came before the solve, and the impulse is known only now.
            let pair = world.contact_pair(event.collider1(), event.collider2());
            touch.impulse = pair.map_or(0.0, rp::ContactPair::total_impulse_magnitude);
            if b < a {
                (a, b, touch.normal) = (b, a, -touch.normal);
            }
            outcome.contacts.push(ContactChange { a, b, touch: event.started().then_some(touch) });
        }
        // A pair has two changes only when a collider was replaced, and then the end came first.
        outcome.contacts.sort_unstable_by_key(|change| (change.a, change.b, change.touch.is_some()));
        outcome.touching_pairs = self.touching;
        self.removed.clear();
    }
}

impl rp::EventHandler for Contacts {
    fn handle_collision_event(
        &self,
        bodies: &rp::RigidBodySet,
        _: &rp::ColliderSet,
        event: rp::CollisionEvent,
        pair: Option<&rp::ContactPair>,
    ) {
        let mut manifolds = pair.into_iter().flat_map(rp::ContactPair::solver_manifolds).map(|manifold| &manifold.data);
        let touch = manifolds.find(|data| !data.solver_contacts.is_empty()).map(|data| {
            let points = data.solver_contacts.iter().map(|contact| data.solver_contact_world_points(contact, bodies));
            let sum: rp::Vector = points.map(|(on_a, on_b)| on_a.midpoint(on_b)).sum();
            Touch { point: sum / data.solver_contacts.len() as f32, normal: data.normal, impulse: 0.0 }
        });
        self.events.lock().push((event, touch.unwrap_or_default()));
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &rp::RigidBodySet,
        _: &rp::ColliderSet,
        _: &rp::ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &rp::SoftBodySet, _: &rp::SoftBodyTearEvent) {}
}
