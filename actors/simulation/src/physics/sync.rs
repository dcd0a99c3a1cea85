//! Keeps the solvers in line with the scene. Every edit ends here, so a query sees it at once.

use fourfold_messages::measure::Measure;
use fourfold_messages::{NodeId, Result};
use fourfold_motion::ReferenceFrame;
use fourfold_solver::{Body, BodyKind, Collider, Kin, Pose, Push};
use glam::Vec3;

use super::{BodyLink, Character, ColliderLink, SpaceId, rigid};
use crate::changes::Footprint;
use crate::scene::{Behaviour, Site};
use crate::{AnyComponent, Authority, World};

/// A scale or an offset that is worked out from matrices wanders by about this share without having changed.
pub(super) const ROUNDING: f32 = 1e-5;

impl AnyComponent for Body {}

impl Behaviour for Body {
    const TYPE_NAME: &'static str = "Body";
    const PHYSICAL: bool = true;

    fn validate(&self, world: &World, site: Site) -> Result<()> {
        self.check(world.settings_at(site))
    }

    fn changed(world: &mut World, node: NodeId, old: Option<&Self>) {
        let new = world.stores.component::<Self>(node.slot()).copied();
        world.nodes.unsynced.insert(node.slot());
        if new.is_some_and(|body| body.kind.moves_its_node()) {
            world.nodes.claim(node.slot(), Authority::Physics);
        } else {
            world.nodes.release(node.slot(), Authority::Physics);
            world.nodes.take_back(node.slot(), Authority::Physics);
            world.end_blend(node);
        }
        let Some(new) = new else { return world.physics.forget_body(node) };
        let velocities = |body: &Self| (body.initial_velocity, body.initial_angular_velocity);
        if old.is_some_and(|old| velocities(old) != velocities(&new)) {
            // Its kind must change first, or a body that was static would ignore them.
            let space = world.space_of(node.slot());
            world.sync_body(node, space, false);
            world.physics.set_velocities(node, space, velocities(&new));
        }
    }
}

impl AnyComponent for Collider {}

impl Behaviour for Collider {
    const TYPE_NAME: &'static str = "Collider";
    const PHYSICAL: bool = true;

    /// A solver's form of a mesh, with its tree, is about four times as large.
    fn add_derived(&self, footprint: &mut Footprint) {
        let meshes = Measure::of(&self.shape).assets.into_iter();
        footprint.add_assets(meshes.map(|(id, bytes)| (!id, bytes * 4)).collect());
    }

    fn validate(&self, world: &World, site: Site) -> Result<()> {
        self.check(world.settings_at(site))
    }

    fn changed(world: &mut World, node: NodeId, _: Option<&Self>) {
        world.nodes.unsynced.insert(node.slot());
        if !world.has::<Self>(node) {
            world.physics.forget_collider(node);
        }
    }
}

impl super::Physics {
    pub(super) fn set_velocities(&mut self, node: NodeId, space: SpaceId, (linear, angular): (Vec3, Vec3)) {
        self.tell(space, move |solver| solver.push_body(node, Push::Velocity(linear)));
        self.tell(space, move |solver| solver.push_body(node, Push::AngularVelocity(angular)));
    }
}

impl World {
    #[inline]
    pub(crate) fn sync_physics(&mut self) {
        while let Some(root) = self.nodes.unsynced.pop() {
            self.sync_subtree(root);
        }
    }

    /// Tells the solvers of whatever they have no link to.
    pub(super) fn resync_physics(&mut self) {
        let roots: Vec<_> =
            self.nodes().map(NodeId::slot).filter(|&slot| self.nodes.hierarchy.parent(slot).is_none()).collect();
        roots.into_iter().for_each(|root| self.sync_subtree(root));
    }

    fn sync_subtree(&mut self, root: u32) {
        let jumped = self.nodes.jumped.remove(root);
        let (mut walk, mut blends) = (Some(root), smallvec::SmallVec::<[u32; 4]>::new());
        while let Some(slot) = walk {
            let (node, mut descend) = (self.nodes.id(slot), self.nodes.slots[slot as usize].physical > 0);
            if descend {
                let space = self.space_of(slot);
                if self.sync_body(node, space, jumped)
                    && !self.nodes.hierarchy.lineage(slot).any(|above| blends.last() == Some(&above))
                {
                    blends.push(slot);
                }
                self.sync_collider(node, space);
                self.sync_soft(node, space, jumped);
                self.sync_field(node, space);
            }
            // What is in a physics world does not notice its node move.
            if self.physics.spaces.contains_key(&Some(node)) {
                let active = self.nodes.is_active(slot);
                descend &=
                    self.physics.change_space(Some(node), move |inner| inner.synced.replace(active)) != Some(active);
            }
            walk = self.nodes.hierarchy.next_in(root, slot, descend);
        }
        blends.into_iter().for_each(|slot| self.show_bodies(slot));
    }

    /// Puts a node's body where the node is, moving as `motion` says in the space of its physics world.
    pub(crate) fn launch(&mut self, node: NodeId, motion: ReferenceFrame) {
        let space = self.space_of(node.slot());
        self.sync_body(node, space, true);
        self.sync_collider(node, space);
        if let Some(body) = self.physics.body(node).filter(|_| self.physics.moves(node)) {
            let spin = motion.spin.as_vec3();
            let velocity = motion.velocity.as_vec3() + spin.cross(body.center_of_mass - body.pose.position);
            if velocity.is_finite() && spin.is_finite() {
                self.physics.set_velocities(node, space, (velocity, spin));
            }
        }
    }

    /// Returns whether the body stayed where it was, because it is only part of a blend. Its node must then be posed
    /// again.
    pub(super) fn sync_body(&mut self, node: NodeId, space: SpaceId, jumped: bool) -> bool {
        let slot = node.slot();
        let implied = || self.stores.component::<Character>(slot).map(|_| Body::kinematic_position());
        let Some(mut body) = self.stores.component::<Body>(slot).copied().or_else(implied) else { return false };
        let Some(pose) = rigid::pose(&self.nodes, slot, space) else { return false };
        let blended = self.blend_of(slot).map(|blend| blend.is_simulated());
        if blended.is_some() && jumped {
            self.slacken_pull(node);
        }
        if body.kind.moves_its_node() && !blended.unwrap_or_else(|| self.may_write(slot, Authority::Physics)) {
            body.kind = BodyKind::KinematicPosition;
        }
        let (physics, enabled) = (&mut self.physics, self.nodes.is_active(slot));
        let link = physics.links.bodies.get(&node).copied().filter(|link| link.space == space).unwrap_or_else(|| {
            let before = physics.body(node).or(physics.homeless.remove(&node));
            physics.forget_body(node);
            physics.tell(space, move |solver| solver.add_body(node, &body, pose));
            before
                .into_iter()
                .for_each(|was| physics.set_velocities(node, space, (was.velocity, was.angular_velocity)));
            physics.links.next_serial += 1;
            let link = BodyLink { serial: physics.links.next_serial, space, body, enabled: true };
            physics.links.bodies.insert(node, link);
            link
        });
        if (link.body, link.enabled) != (body, enabled) {
            physics.links.bodies.insert(node, BodyLink { body, enabled, ..link });
            physics.tell(space, move |solver| solver.configure_body(node, &body, enabled));
        }
        if blended == Some(true) && body.kind.moves_its_node() && !jumped {
            return true;
        }
        physics.tell(space, move |solver| solver.place_body(node, pose, jumped));
        self.check_distance(node, pose.position);
        false
    }

    fn sync_collider(&mut self, node: NodeId, space: SpaceId) {
        let (slot, nodes, physics) = (node.slot(), &self.nodes, &mut self.physics);
        let Some(collider) = self.stores.component::<Collider>(slot) else { return };
        let settings = physics.spaces[&space].settings;
        let within = nodes.hierarchy.lineage(slot).map(|slot| nodes.id(slot)).take_while(|&above| Some(above) != space);
        let body = within.filter_map(|above| Some((above, physics.links.bodies.get(&above)?.serial))).next();
        let characters = self.stores.get::<Character>().filter(|_| !collider.sensor).zip(body);
        let character = characters.and_then(|(all, (body, _))| {
            nodes.hierarchy.lineage(body.slot()).skip(1).find(|&above| all.get(above).is_some())
        });
        let character = character.map(|slot| nodes.id(slot));
        let placed = |slot| rigid::pose(nodes, slot, space).map(|pose| rigid::seen_in(settings.dimension, pose));
        let own = placed(slot).filter(|_| nodes.is_active(slot));
        let pose = match body {
            Some((body, _)) if body == node => Some(Pose::IDENTITY),
            Some((body, _)) => own.zip(placed(body.slot())).map(|(own, body)| own.relative_to(body)),
            None => own,
        };
        let Some((own, pose)) = own.zip(pose) else { return physics.forget_collider(node) };
        let (seat, scale) = collider.seat(rigid::scale(nodes, slot, space) * rigid::mirror(nodes, slot, space, own));
        let pose = if seat == Pose::IDENTITY { pose } else { pose * seat };

        let kept = |link: &&ColliderLink| {
            (link.space, link.body, link.character, link.collider.sensor) == (space, body, character, collider.sensor)
        };
        if let Some(link) = physics.links.colliders.get(&node).filter(kept) {
            let rescaled = !(link.scale / scale).abs_diff_eq(Vec3::ONE, ROUNDING);
            let reshape = (rescaled || link.collider.shape != collider.shape).then_some(scale);
            let slack = if body.is_some() { ROUNDING } else { 0.0 };
            let is_in_place = link.pose.position.abs_diff_eq(pose.position, slack * settings.metre())
                && link.pose.rotation.abs_diff_eq(pose.rotation, slack);
            if rescaled || link.collider != *collider {
                let (collider, scale) = (collider.clone(), reshape.unwrap_or(link.scale));
                if let Some(link) = physics.links.colliders.get_mut(&node) {
                    (link.collider, link.scale) = (collider.clone(), scale);
                }
                physics.tell(space, move |solver| solver.update_collider(node, &collider, reshape));
            }
            if let Some(link) = (!is_in_place).then(|| physics.links.colliders.get_mut(&node)).flatten() {
                link.pose = pose;
                physics.tell(space, move |solver| solver.place_collider(node, pose));
            }
            if reshape.is_none() {
                return;
            }
        } else {
            physics.forget_collider(node);
            let (added, kin) = (collider.clone(), Kin { body: body.map(|(body, _)| body), character });
            physics.tell(space, move |solver| solver.add_collider(node, &added, scale, kin, pose));
            physics
                .links
                .colliders
                .insert(node, ColliderLink { space, collider: collider.clone(), scale, body, character, pose });
        }
        match body {
            Some((body, _)) => self.check_size(node, body),
            None => self.check_distance(node, pose.position),
        }
    }
}
