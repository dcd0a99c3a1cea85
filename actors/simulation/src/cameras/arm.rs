//! The spring arm.

use fourfold_messages::{Layers, NodeId, Result, Transform, require};
use fourfold_solver::Shape;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{UNGUARDED, suits_arm};
use crate::scene::{Behaviour, Site};
use crate::{AnyComponent, QueryOptions, World};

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

impl AnyComponent for SpringArm {}

impl Behaviour for SpringArm {
    const TYPE_NAME: &'static str = "SpringArm";

    fn validate(&self, world: &World, site: Site) -> Result<()> {
        for size in [self.length, self.radius] {
            require!(size > 0.0 && size.is_finite(), "an arm's length and radius must be positive, not {size}");
        }
        require!(
            self.recovery >= 0.0 && self.recovery.is_finite(),
            "the arm's recovery {} is negative or not finite",
            self.recovery
        );
        let rig = site.node.filter(|&node| !world.has::<Self>(node)).and_then(|node| world.camera_rig(node.slot()));
        fourfold_messages::require_related!(rig.is_none_or(suits_arm), "{UNGUARDED}");
        Ok(())
    }

    fn changed(world: &mut World, node: NodeId, old: Option<&Self>) {
        if old.is_none() {
            world.warn_of_rigs(node);
        }
    }
}

impl World {
    /// Fits a node's arm, if it has one, `delta` seconds after the last time.
    pub(super) fn fit_arm(&mut self, node: NodeId, delta: f32) {
        let slot = node.slot();
        let Some(&arm) = self.stores.component::<SpringArm>(slot).filter(|_| self.nodes.is_active(slot)) else {
            return;
        };
        let own = self.nodes.local_matrix(slot);
        let own = self.camera_rig(slot).map_or(own, |rig| rig.transform(own.translation.into()).matrix());
        let placed = self.parent_in_space(slot) * own;
        let is_wall = |collider: NodeId| {
            let owner = self.physics.body_of(collider).map(NodeId::slot);
            self.nodes.hierarchy.lineage(slot).all(|above| Some(above) != owner)
        };
        let options = QueryOptions::new().within(self.space_of(slot)).reach(arm.length).mask(arm.mask).filter(&is_wall);
        let (from, back) = (Transform::from(Vec3::from(placed.translation)), placed.z_axis.into());
        let room = self
            .cast_shape(&Shape::sphere(arm.radius), from, back, options)
            .ok()
            .flatten()
            .map_or(arm.length, |hit| hit.distance);
        let kept = if delta > 0.0 { libm::expf(-delta / arm.recovery) } else { 1.0 };
        let lacking = arm.reach.map_or(0.0, |reach| (room - reach) * kept);
        let reach = if lacking > 1e-4 * arm.length { room - lacking } else { room };
        self.stores.edit(node, |arm: &mut SpringArm| arm.reach = Some(reach));
    }
}
