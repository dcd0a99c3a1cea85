//! The events of a solve: collisions, sensors and sleep.

use std::any::TypeId;

use fourfold_core::NodeId;
use fourfold_graph::{Event, Events, Nodes, SceneGraph};
use fourfold_solver::{BodyKind, ContactChange, ContactPoint, ContactReporting, Detail, Phase};
use glam::Vec3;

use super::joints::JointBroken;
use super::{Physics, SpaceId};

macro_rules! event {
    ($(#[$doc:meta])* $name:ident $(, $copy:ident)? { $($fields:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, $($copy,)? Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            /// The node that hears it.
            pub node: NodeId,
            /// The node that hears it on the other side. It may have been despawned.
            pub other: NodeId,
            /// The node with this side's collider.
            pub collider: NodeId,
            /// The node with the other side's collider, which may have been despawned.
            pub other_collider: NodeId,
            $($fields)*
        }

        impl Event for $name {}
    };
    ($(#[$doc:meta])* $name:ident with contact) => {
        event! {
            $(#[$doc])*
            $name {
                /// The middle of the contact, in the space of the physics world.
                pub point: Vec3,
                /// The direction in which this side is pushed.
                pub normal: Vec3,
                /// The impulse that pushed this side away over the step, without that of friction. It is zero if they
                /// only lie together.
                pub impulse: Vec3,
                /// This side's velocity at the contact, less the other's. At the start it is that before the blow.
                pub relative_velocity: Vec3,
                /// Each place where they touch. A soft body has none.
                pub contacts: Vec<ContactPoint>,
            }
        }
    };
}

event! {
    /// Two colliders began to touch, and at least one belongs to a dynamic body.
    ///
    /// Each side hears of it once, on its body's node or, if it has no body, on its collider's. A listener on the whole
    /// world therefore hears twice. Events come after the solve: those of each physics world in the order of the
    /// colliders' ids, sensors among them, and then its broken joints.
    CollisionStarted with contact
}

event! {
    /// Two colliders that touched have yet to part, and are not asleep. It is delivered in each step as [`CollisionStarted`](crate::CollisionStarted) is.
    CollisionStayed with contact
}

event! {
    /// Two colliders that touched are now 2 cm apart, or one was removed. It is delivered as [`CollisionStarted`](crate::CollisionStarted) is.
    CollisionEnded, Copy {}
}

event! {
    /// A collider began to overlap a sensor, and at least one of the two is on a body that is not static.
    ///
    /// It is emitted on the sensor's own node, so `node` and `collider` are the same. `other` is the body's node, or
    /// the collider's if it has none.
    SensorEntered, Copy {}
}

event! {
    /// A collider ceased to overlap a sensor, or was removed. It is delivered as [`SensorEntered`](crate::SensorEntered) is.
    SensorExited, Copy {}
}

/// A dynamic body fell asleep. It is emitted on the body's node after the solve, following the collisions and broken joints of
/// its physics world, in the order of the bodies' ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BodySlept {
    /// The node with the body.
    pub node: NodeId,
}

impl Event for BodySlept {}

/// A dynamic body that was asleep has taken part in a step. It is delivered as [`BodySlept`](crate::BodySlept) is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BodyWoke {
    /// The node with the body.
    pub node: NodeId,
}

impl Event for BodyWoke {}

/// What a collider was when it was removed.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) struct Removed {
    pub(super) body: Option<NodeId>,
    pub(super) sensor: bool,
}

impl Physics {
    fn as_removed(&self, collider: NodeId, phase: Phase) -> Option<&Removed> {
        let earlier = self.links.removed_earlier.get(&collider).filter(|_| phase == Phase::Ended);
        earlier.or(self.links.removed.get(&collider))
    }

    fn was_sensor(&self, collider: NodeId, phase: Phase) -> bool {
        let is_sensor = || self.links.colliders.get(&collider).is_some_and(|link| link.collider.sensor);
        self.as_removed(collider, phase).map_or_else(is_sensor, |was| was.sensor)
    }

    /// The node that stands for a collider in one of the latest solve's contacts: its body's, as it was then.
    fn event_node(&self, collider: NodeId, phase: Phase) -> NodeId {
        self.as_removed(collider, phase).map_or_else(|| self.body_of(collider), |was| was.body).unwrap_or(collider)
    }

    pub(crate) fn post_events(&self, graph: &mut SceneGraph) {
        for outcome in self.spaces.values().map(|space| &space.outcome) {
            post_contacts(&outcome.contacts, self, &graph.nodes, &mut graph.events);
            for &(node, status) in &outcome.broken {
                graph.events.post(Some(node), || JointBroken { node, force: status.force, torque: status.torque });
            }
            let is_dynamic =
                |node| self.links.bodies.get(&node).is_some_and(|link| link.body.kind == BodyKind::Dynamic);
            for &(node, is_asleep) in outcome.sleep_changes.iter().filter(|(node, _)| is_dynamic(*node)) {
                if is_asleep {
                    graph.events.post(Some(node), || BodySlept { node })
                } else {
                    graph.events.post(Some(node), || BodyWoke { node })
                }
            }
        }
    }

    /// Ends the contacts of a physics world whose solver is about to be dropped.
    pub(super) fn end_contacts(&self, graph: &mut SceneGraph, space: SpaceId) {
        if let Some(space) = self.spaces.get(&space).filter(|_| contact_reporting(graph).detail != Detail::None) {
            post_contacts(&space.solver().open_contacts(), self, &graph.nodes, &mut graph.events);
        }
    }
}

pub(super) fn contact_reporting(graph: &SceneGraph) -> ContactReporting {
    let stayed = TypeId::of::<CollisionStayed>();
    let kinds = [
        stayed,
        TypeId::of::<CollisionStarted>(),
        TypeId::of::<CollisionEnded>(),
        TypeId::of::<SensorEntered>(),
        TypeId::of::<SensorExited>(),
    ];
    let detail = match kinds.into_iter().find(|&kind| graph.events.is_kind_heard(kind)) {
        Some(kind) if kind == stayed => Detail::All,
        Some(_) => Detail::Changes,
        None => Detail::None,
    };
    ContactReporting { detail, is_binding: kinds.into_iter().any(|kind| graph.events.listeners.hear(kind)) }
}

fn post_contacts(contacts: &[ContactChange], physics: &Physics, nodes: &Nodes, events: &mut Events) {
    for &ContactChange { a, b, phase, sensed, ref touch } in contacts {
        for (collider, other_collider) in [(a, b), (b, a)] {
            let node = if sensed { collider } else { physics.event_node(collider, phase) };
            let other = physics.event_node(other_collider, phase);
            if nodes.live(node).is_none() || (sensed && !physics.was_sensor(node, phase)) {
                continue;
            }
            macro_rules! post {
                ($name:ident) => {
                    events.post(Some(node), || $name { node, other, collider, other_collider })
                };
                ($name:ident with contact) => {
                    events.post(Some(node), || {
                        let mut touch = touch.clone();
                        if collider == a {
                            touch.flip();
                        }
                        let fourfold_solver::Touch { point, normal, impulse, relative_velocity, points } = touch;
                        let contacts = points.into_vec();
                        $name {
                            node,
                            other,
                            collider,
                            other_collider,
                            point,
                            normal,
                            impulse,
                            relative_velocity,
                            contacts,
                        }
                    })
                };
            }
            match (sensed, phase) {
                (true, Phase::Ended) => post!(SensorExited),
                (true, _) => post!(SensorEntered),
                (false, Phase::Began) => post!(CollisionStarted with contact),
                (false, Phase::Stayed) => post!(CollisionStayed with contact),
                (false, Phase::Ended) => post!(CollisionEnded),
            }
        }
    }
}
