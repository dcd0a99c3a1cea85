//! Keeps the solvers in line with the scene. Every edit ends here, so a query sees it at once.

use fourfold_core::measure::Measure;
use fourfold_core::{NodeId, Result};
use fourfold_graph::{Authority, Footprint, SceneGraph};
use fourfold_motion::ReferenceFrame;
use fourfold_solver::{Body, BodyKind, Collider, ColliderOwner, PhysicsMaterial, Pose, Push};
use glam::{Quat, Vec3};
use serde_json::json;

use super::character::Character;
use super::{BodyLink, ColliderLink, Physics, SpaceId, rigid};
use crate::component::{Descriptor, Site, defaults};
use crate::targets;

/// A scale or an offset that is worked out from matrices wanders by about this share without having changed.
pub(super) const ROUNDING: f32 = 1e-5;

impl Descriptor for Body {
    type Subsystem = Physics;

    const TYPE_NAME: &'static str = "Body";
    const PHYSICAL: bool = true;
    const RANK: i32 = -1;

    defaults! { Body = Body::dynamic(); }

    fn validate(&self, graph: &SceneGraph, physics: &Physics, site: Site) -> Result<()> {
        self.check(physics.settings_at(graph, site))
    }

    fn changed(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, old: Option<&Self>) {
        let new = graph.stores.component::<Self>(node.slot()).copied();
        graph.nodes.unsynced.insert(node.slot());
        if new.is_some_and(|body| body.kind.moves_its_node()) {
            graph.nodes.claim(node.slot(), Authority::Physics);
        } else {
            graph.nodes.release(node.slot(), Authority::Physics);
            graph.nodes.take_back(node.slot(), Authority::Physics);
            targets::end_blend(graph, node);
        }
        let Some(new) = new else { return physics.forget_body(node) };
        let velocities = |body: &Self| (body.initial_velocity, body.initial_angular_velocity);
        if old.is_some_and(|old| velocities(old) != velocities(&new)) {
            // Its kind must change first, or a body that was static would ignore them.
            let space = physics.space_of(graph, node.slot());
            physics.sync_body(graph, node, space, false);
            physics.set_velocities(node, space, velocities(&new));
        }
    }
}

impl Descriptor for Collider {
    type Subsystem = Physics;

    const TYPE_NAME: &'static str = "Collider";
    const PHYSICAL: bool = true;

    defaults! {
        PhysicsMaterial = PhysicsMaterial::default();
        ShapePart = json!({"shape": null, "offset": Vec3::ZERO, "rotation": Quat::IDENTITY}), needs shape;
        Collider = Collider::sphere(1.0), needs shape;
    }

    /// A solver's form of a mesh, with its tree, is about four times as large.
    fn add_derived(&self, footprint: &mut Footprint) {
        let meshes = Measure::of(&self.shape).assets.into_iter();
        footprint.add_assets(meshes.map(|(id, bytes)| (!id, bytes * 4)).collect());
    }

    fn validate(&self, graph: &SceneGraph, physics: &Physics, site: Site) -> Result<()> {
        self.check(physics.settings_at(graph, site))
    }

    fn changed(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, _: Option<&Self>) {
        graph.nodes.unsynced.insert(node.slot());
        if !graph.has::<Self>(node) {
            physics.forget_collider(node);
        }
    }
}

impl super::Physics {
    pub(super) fn set_velocities(&mut self, node: NodeId, space: SpaceId, (linear, angular): (Vec3, Vec3)) {
        self.tell(space, move |solver| solver.push_body(node, Push::Velocity(linear)));
        self.tell(space, move |solver| solver.push_body(node, Push::AngularVelocity(angular)));
    }
}

impl Physics {
    #[inline]
    pub(crate) fn sync(&mut self, graph: &mut SceneGraph) {
        while let Some(root) = graph.nodes.unsynced.pop() {
            self.sync_subtree(graph, root);
        }
    }

    /// Tells the solvers of whatever they have no link to.
    pub(super) fn resync(&mut self, graph: &mut SceneGraph) {
        let roots: Vec<_> =
            graph.nodes().map(NodeId::slot).filter(|&slot| graph.nodes.hierarchy.parent(slot).is_none()).collect();
        roots.into_iter().for_each(|root| self.sync_subtree(graph, root));
    }

    fn sync_subtree(&mut self, graph: &mut SceneGraph, root: u32) {
        let jumped = graph.nodes.jumped.remove(root);
        let (mut walk, mut blends) = (Some(root), smallvec::SmallVec::<[u32; 4]>::new());
        while let Some(slot) = walk {
            let (node, mut descend) = (graph.nodes.id(slot), graph.nodes.slots[slot as usize].physical > 0);
            if descend {
                let space = self.space_of(graph, slot);
                if self.sync_body(graph, node, space, jumped)
                    && !graph.nodes.hierarchy.lineage(slot).any(|above| blends.last() == Some(&above))
                {
                    blends.push(slot);
                }
                self.sync_collider(graph, node, space);
                self.sync_soft(graph, node, space, jumped);
                self.sync_field(graph, node, space);
            }
            // What is in a physics world does not notice its node move.
            if self.spaces.contains_key(&Some(node)) {
                let active = graph.nodes.is_active(slot);
                descend &= self.change_space(Some(node), move |inner| inner.synced.replace(active)) != Some(active);
            }
            walk = graph.nodes.hierarchy.next_in(root, slot, descend);
        }
        blends.into_iter().for_each(|slot| self.show_bodies(graph, slot));
    }

    /// Puts a node's body where the node is, moving as `motion` says in the space of its physics world.
    pub(crate) fn launch(&mut self, graph: &mut SceneGraph, node: NodeId, motion: ReferenceFrame) {
        let space = self.space_of(graph, node.slot());
        self.sync_body(graph, node, space, true);
        self.sync_collider(graph, node, space);
        if let Some(body) = self.body(node).filter(|_| self.moves(node)) {
            let spin = motion.spin.as_vec3();
            let velocity = motion.velocity.as_vec3() + spin.cross(body.center_of_mass - body.pose.position);
            if velocity.is_finite() && spin.is_finite() {
                self.set_velocities(node, space, (velocity, spin));
            }
        }
    }

    /// Returns whether the body stayed where it was, because it is only part of a blend. Its node must then be posed
    /// again.
    pub(super) fn sync_body(&mut self, graph: &mut SceneGraph, node: NodeId, space: SpaceId, jumped: bool) -> bool {
        let slot = node.slot();
        let implied = || graph.stores.component::<Character>(slot).map(|_| Body::kinematic_position());
        let Some(mut body) = graph.stores.component::<Body>(slot).copied().or_else(implied) else { return false };
        let Some(pose) = rigid::pose(&graph.nodes, slot, space) else { return false };
        let blended = targets::blend_of(graph, slot).map(|blend| blend.is_simulated());
        if blended.is_some() && jumped {
            targets::reset_pull(graph, node);
        }
        if body.kind.moves_its_node() && !blended.unwrap_or_else(|| graph.may_write(slot, Authority::Physics)) {
            body.kind = BodyKind::KinematicPosition;
        }
        let enabled = graph.nodes.is_active(slot);
        let link = self.links.bodies.get(&node).copied().filter(|link| link.space == space).unwrap_or_else(|| {
            let before = self.body(node).or(self.unassigned.remove(&node));
            self.forget_body(node);
            self.tell(space, move |solver| solver.add_body(node, &body, pose));
            before.into_iter().for_each(|was| self.set_velocities(node, space, (was.velocity, was.angular_velocity)));
            self.links.next_serial += 1;
            let link = BodyLink { serial: self.links.next_serial, space, body, enabled: true };
            self.links.bodies.insert(node, link);
            link
        });
        if (link.body, link.enabled) != (body, enabled) {
            self.links.bodies.insert(node, BodyLink { body, enabled, ..link });
            self.tell(space, move |solver| solver.configure_body(node, &body, enabled));
        }
        if blended == Some(true) && body.kind.moves_its_node() && !jumped {
            return true;
        }
        self.tell(space, move |solver| solver.place_body(node, pose, jumped));
        self.check_distance(graph, node, pose.position);
        false
    }

    fn sync_collider(&mut self, graph: &mut SceneGraph, node: NodeId, space: SpaceId) {
        let (slot, nodes) = (node.slot(), &graph.nodes);
        let Some(collider) = graph.stores.component::<Collider>(slot) else { return };
        let settings = self.spaces[&space].settings;
        let within = nodes.hierarchy.lineage(slot).map(|slot| nodes.id(slot)).take_while(|&above| Some(above) != space);
        let body = within.filter_map(|above| Some((above, self.links.bodies.get(&above)?.serial))).next();
        let characters = graph.stores.get::<Character>().filter(|_| !collider.sensor).zip(body);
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
        let Some((own, pose)) = own.zip(pose) else { return self.forget_collider(node) };
        let (seat, scale) =
            collider.scaled_pose(rigid::scale(nodes, slot, space) * rigid::mirror(nodes, slot, space, own));
        let pose = if seat == Pose::IDENTITY { pose } else { pose * seat };

        let kept = |link: &&ColliderLink| {
            (link.space, link.body, link.character, link.collider.sensor) == (space, body, character, collider.sensor)
        };
        if let Some(link) = self.links.colliders.get(&node).filter(kept) {
            let rescaled = !(link.scale / scale).abs_diff_eq(Vec3::ONE, ROUNDING);
            let reshape = (rescaled || link.collider.shape != collider.shape).then_some(scale);
            let slack = if body.is_some() { ROUNDING } else { 0.0 };
            let is_in_place = link.pose.position.abs_diff_eq(pose.position, slack * settings.metre())
                && link.pose.rotation.abs_diff_eq(pose.rotation, slack);
            if rescaled || link.collider != *collider {
                let (collider, scale) = (collider.clone(), reshape.unwrap_or(link.scale));
                if let Some(link) = self.links.colliders.get_mut(&node) {
                    (link.collider, link.scale) = (collider.clone(), scale);
                }
                self.tell(space, move |solver| solver.update_collider(node, &collider, reshape));
            }
            if let Some(link) = (!is_in_place).then(|| self.links.colliders.get_mut(&node)).flatten() {
                link.pose = pose;
                self.tell(space, move |solver| solver.place_collider(node, pose));
            }
            if reshape.is_none() {
                return;
            }
        } else {
            self.forget_collider(node);
            let (added, kin) = (collider.clone(), ColliderOwner { body: body.map(|(body, _)| body), character });
            self.tell(space, move |solver| solver.add_collider(node, &added, scale, kin, pose));
            self.links
                .colliders
                .insert(node, ColliderLink { space, collider: collider.clone(), scale, body, character, pose });
        }
        match body {
            Some((body, _)) => self.check_size(graph, node, body),
            None => self.check_distance(graph, node, pose.position),
        }
    }
}
