//! Keeps the solver in line with the scene. Every edit ends here, so a query sees it at once.

use fourfold_messages::{NodeId, Result};
use fourfold_solver::{Body, BodyKind, Collider, Pose, Push};
use glam::{Quat, Vec3};

use super::{BodyLink, ColliderLink, rigid};
use crate::scene::Behaviour;
use crate::{AnyComponent, Authority, World};

/// A scale or an offset that is worked out from matrices wanders by about this much without having changed.
const ROUNDING: f32 = 1e-5;

impl AnyComponent for Body {}

impl Behaviour for Body {
    const TYPE_NAME: &'static str = "Body";

    fn validate(&self, _: &World) -> Result<()> {
        self.check()
    }

    fn changed(world: &mut World, node: NodeId, old: Option<&Self>) {
        let new = world.stores.component::<Self>(node.slot()).copied();
        world.count_part(node, old.is_some(), new.is_some());
        if new.is_some_and(|body| body.kind.moves_its_node()) {
            world.nodes.claim(node.slot(), Authority::Physics);
        } else {
            world.nodes.release(node.slot(), Authority::Physics);
        }
        let Some(new) = new else { return world.physics.forget_body(node) };
        let velocities = |body: &Self| (body.initial_velocity, body.initial_angular_velocity);
        if old.is_some_and(|old| velocities(old) != velocities(&new)) {
            // Its kind must change first, or a body that was static would ignore them.
            world.sync_body(node, false);
            world.physics.solver.push_body(node, Push::Velocity(new.initial_velocity));
            world.physics.solver.push_body(node, Push::AngularVelocity(new.initial_angular_velocity));
        }
    }
}

impl AnyComponent for Collider {}

impl Behaviour for Collider {
    const TYPE_NAME: &'static str = "Collider";

    fn validate(&self, _: &World) -> Result<()> {
        self.check()
    }

    fn changed(world: &mut World, node: NodeId, old: Option<&Self>) {
        let present = world.has::<Self>(node);
        world.count_part(node, old.is_some(), present);
        if !present {
            world.physics.forget_collider(node);
        }
    }
}

impl World {
    fn count_part(&mut self, node: NodeId, had: bool, has: bool) {
        self.nodes.count_physical(Some(node.slot()), i32::from(has) - i32::from(had));
        self.nodes.unsynced.insert(node.slot());
    }

    #[inline]
    pub(crate) fn sync_physics(&mut self) {
        while let Some(root) = self.nodes.unsynced.pop() {
            self.sync_subtree(root);
        }
    }

    fn sync_subtree(&mut self, root: u32) {
        let jumped = self.nodes.jumped.remove(root);
        let mut walk = Some(root);
        while let Some(slot) = walk {
            let physical = self.nodes.slots[slot as usize].physical > 0;
            if physical {
                self.sync_body(self.nodes.id(slot), jumped);
                self.sync_collider(self.nodes.id(slot));
            }
            walk = self.nodes.hierarchy.next_in(root, slot, physical);
        }
    }

    pub(super) fn sync_body(&mut self, node: NodeId, jumped: bool) {
        let slot = node.slot();
        let Some(mut body) = self.stores.component::<Body>(slot).copied() else { return };
        let Some(pose) = rigid::pose(&self.nodes, slot) else { return };
        if body.kind.moves_its_node() && !self.may_write(slot, Authority::Physics) {
            body.kind = BodyKind::KinematicPosition;
        }
        let (physics, Body { kind, can_sleep, .. }) = (&mut self.physics, body);
        let link = physics.bodies.entry(node).or_insert_with(|| {
            physics.solver.add_body(node, &body, pose);
            physics.next_serial += 1;
            BodyLink { serial: physics.next_serial, kind, can_sleep, enabled: true }
        });
        let wanted = BodyLink { serial: link.serial, kind, can_sleep, enabled: self.nodes.is_active(slot) };
        if std::mem::replace(link, wanted) != wanted {
            physics.solver.configure_body(node, kind, can_sleep, wanted.enabled);
        }
        physics.solver.place_body(node, pose, jumped);
    }

    fn sync_collider(&mut self, node: NodeId) {
        let (slot, nodes, physics) = (node.slot(), &self.nodes, &mut self.physics);
        let Some(&collider) = self.stores.component::<Collider>(slot) else { return };
        let body =
            nodes.hierarchy.lineage(slot).map(|slot| nodes.id(slot)).find(|above| physics.bodies.contains_key(above));
        let pose = match body {
            Some(body) if body == node => Some(Pose { position: Vec3::ZERO, rotation: Quat::IDENTITY }),
            Some(body) => {
                rigid::pose(nodes, slot).zip(rigid::pose(nodes, body.slot())).map(|(own, body)| own.relative_to(body))
            }
            None => rigid::pose(nodes, slot),
        };
        let Some(pose) = pose.filter(|_| nodes.is_active(slot)) else { return physics.forget_collider(node) };
        let scale = rigid::scale(nodes, slot);
        if let Some(link) = physics.colliders.get_mut(&node).filter(|link| link.body == body) {
            if link.collider != collider || !(link.scale / scale).abs_diff_eq(Vec3::ONE, ROUNDING) {
                (link.collider, link.scale) = (collider, scale);
                physics.solver.update_collider(node, &collider.scaled(scale));
            }
            let slack = if body.is_some() { ROUNDING } else { 0.0 };
            if !(link.pose.position.abs_diff_eq(pose.position, slack)
                && link.pose.rotation.abs_diff_eq(pose.rotation, slack))
            {
                link.pose = pose;
                physics.solver.place_collider(node, pose);
            }
        } else {
            physics.forget_collider(node);
            physics.solver.add_collider(node, &collider.scaled(scale), body, pose);
            physics.colliders.insert(node, ColliderLink { collider, scale, body, pose });
        }
    }
}
