//! Collision events.

use fourfold_messages::NodeId;
use fourfold_solver::ContactChange;
use glam::Vec3;

use crate::{Event, World};

/// Two colliders began to touch, and at least one belongs to a dynamic body.
///
/// Each side hears of it once, on its body's node or, if it has no body, on its collider's. A listener on the whole
/// world therefore hears twice. Events come after the solve, in the order of the colliders' ids. A node may have
/// been despawned by an earlier system or handler.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CollisionStarted {
    /// The node that hears it.
    pub node: NodeId,
    /// The node that hears it on the other side.
    pub other: NodeId,
    /// The node with this side's collider.
    pub collider: NodeId,
    /// The node with the other side's collider.
    pub other_collider: NodeId,
    /// The middle of the contact, in world space.
    pub point: Vec3,
    /// The direction in which this side is pushed.
    pub normal: Vec3,
    /// The size of the impulse between them in this step. It is zero if they have only come within reach.
    pub impulse: f32,
}

impl Event for CollisionStarted {}

/// Two colliders ceased to touch, or one was removed. It is delivered as [`CollisionStarted`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CollisionEnded {
    /// The node that hears it.
    pub node: NodeId,
    /// The node that hears it on the other side. It may have been despawned.
    pub other: NodeId,
    /// The node with this side's collider.
    pub collider: NodeId,
    /// The node with the other side's collider, which may have been despawned.
    pub other_collider: NodeId,
}

impl Event for CollisionEnded {}

impl World {
    pub(crate) fn post_collision_events(&mut self) {
        if !self.events.is_heard::<CollisionStarted>() && !self.events.is_heard::<CollisionEnded>() {
            return;
        }
        for &ContactChange { a, b, touch } in &self.physics.outcome.contacts {
            for (collider, other_collider, sign) in [(a, b, -1.0), (b, a, 1.0)] {
                let [node, other] = [collider, other_collider]
                    .map(|side| self.physics.body_in_contact(side, touch.is_some()).unwrap_or(side));
                match touch {
                    _ if self.nodes.live(node).is_none() => {}
                    Some(touch) => self.events.post(Some(node), || {
                        let (point, normal, impulse) = (touch.point, touch.normal * sign, touch.impulse);
                        CollisionStarted { node, other, collider, other_collider, point, normal, impulse }
                    }),
                    None => self.events.post(Some(node), || CollisionEnded { node, other, collider, other_collider }),
                }
            }
        }
    }
}
