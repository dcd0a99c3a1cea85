//! The spring arm.

use fourfold_core::{Layers, NodeId, Result, Transform, require};
use fourfold_graph::SceneGraph;
use fourfold_solver::Shape;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{UNGUARDED, camera_rig, suits_arm, warn_of_rigs};
use crate::component::{Descriptor, Site, defaults};
use crate::physics::{Physics, QueryOptions};

/// A component that draws its node's camera back from the node, along the way that it looks, as far as no collider is
/// in the way. It shortens at once and lengthens gently. The colliders of the bodies above the node do not count.
///
/// The node is the point that the camera looks at, so put it under what is to be seen. Add a `FirstPerson` for the user
/// to swing it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct SpringArm {
    /// Its full length.
    pub length: f32,
    /// How far the camera keeps from colliders, a twentieth of the length by default.
    pub radius: f32,
    /// The seconds in which it makes up about two thirds of the length that it has lost, 0.3 by default.
    pub recovery: f32,
    /// The collision groups that it keeps out of. The default is all.
    pub mask: Layers,
    reach: Option<f32>,
}

impl SpringArm {
    /// An arm of this length.
    pub const fn new(length: f32) -> Self {
        Self { length, radius: length / 20.0, recovery: 0.3, mask: Layers::ALL, reach: None }
    }

    /// Sets how far the camera keeps from colliders.
    pub const fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Sets how slowly it lengthens.
    pub const fn recovery(self, seconds: f32) -> Self {
        Self { recovery: seconds, ..self }
    }

    /// Sets the collision groups that it keeps out of.
    pub const fn mask(self, mask: Layers) -> Self {
        Self { mask, ..self }
    }

    /// How long it is now.
    pub fn reach(&self) -> f32 {
        self.reach.unwrap_or(self.length)
    }
}

impl Descriptor for SpringArm {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "SpringArm";

    defaults! { SpringArm = SpringArm::new(1.0), needs length => runs reach; }

    fn validate(&self, graph: &SceneGraph, _: &(), site: Site) -> Result<()> {
        for size in [self.length, self.radius] {
            require!(size > 0.0 && size.is_finite(), "an arm's length and radius must be positive, not {size}");
        }
        require!(
            self.recovery >= 0.0 && self.recovery.is_finite(),
            "the arm's recovery {} is negative or not finite",
            self.recovery
        );
        let rig = site.node.filter(|&node| !graph.has::<Self>(node)).and_then(|node| camera_rig(graph, node.slot()));
        fourfold_core::require_related!(rig.is_none_or(suits_arm), "{UNGUARDED}");
        Ok(())
    }

    fn changed(graph: &mut SceneGraph, _: &mut (), node: NodeId, old: Option<&Self>) {
        if old.is_none() {
            warn_of_rigs(graph, node);
        }
    }
}

/// Fits a node's arm, if it has one, `delta` seconds after the last time.
pub(super) fn fit_arm(graph: &mut SceneGraph, physics: &Physics, node: NodeId, delta: f32) {
    let slot = node.slot();
    let Some(&arm) = graph.stores.component::<SpringArm>(slot).filter(|_| graph.nodes.is_active(slot)) else {
        return;
    };
    let own = graph.nodes.local_matrix(slot);
    let own = camera_rig(graph, slot).map_or(own, |rig| rig.transform(own.translation.into()).matrix());
    let placed = physics.parent_in_space(graph, slot) * own;
    let is_wall = |collider: NodeId| {
        let owner = physics.body_of(collider).map(NodeId::slot);
        graph.nodes.hierarchy.lineage(slot).all(|above| Some(above) != owner)
    };
    let options =
        QueryOptions::new().within(physics.space_of(graph, slot)).reach(arm.length).mask(arm.mask).filter(&is_wall);
    let (from, back) = (Transform::from(Vec3::from(placed.translation)), placed.z_axis.into());
    let room = physics
        .cast_shape(graph, &Shape::sphere(arm.radius), from, back, options)
        .ok()
        .flatten()
        .map_or(arm.length, |hit| hit.distance);
    let kept = if delta > 0.0 { libm::expf(-delta / arm.recovery) } else { 1.0 };
    let lacking = arm.reach.map_or(0.0, |reach| (room - reach) * kept);
    let reach = if lacking > 1e-4 * arm.length { room - lacking } else { room };
    graph.stores.edit(node, |arm: &mut SpringArm| arm.reach = Some(reach));
}
