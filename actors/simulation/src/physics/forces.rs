//! Applies each field to what is in it.

use fourfold_messages::{Error, ErrorCode, Layers, NodeId, Result};
use fourfold_solver::{BodyState, Dimension, Pose, Push};
use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use super::{DynamicBodies, Field, FieldKind, Probe, SpaceId, Volume, rigid};
use crate::scene::{Behaviour, Site};
use crate::{AnyComponent, World};

/// A body is looked for up to this many times a liquid's own size above it.
const HEADROOM: f32 = 1e3;
/// With more bounded fields than this, the bodies are put in a tree.
const FEW_FIELDS: usize = 4;

/// A field as it stands in its physics world.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Placed {
    pub(super) field: Field,
    pub(super) slot: u32,
    pub(super) space: SpaceId,
    pub(super) flat: bool,
    pub(super) pose: Pose,
    pub(super) scale: Vec3,
    /// Whether it has yet to act, and to wake what is in it.
    pub(super) is_new: bool,
}

impl Placed {
    fn local(&self, point: Vec3) -> Vec3 {
        self.pose.rotation.conjugate() * (point - self.pose.position)
    }

    /// A liquid holds what is above it too, since that may reach into it.
    pub(super) fn holds(&self, point: Vec3) -> bool {
        let mut at = self.local(point) / self.scale;
        if matches!(self.field.kind, FieldKind::Buoyancy { .. }) {
            at.y = at.y.min(0.0);
        }
        match self.field.volume {
            Volume::Everywhere => true,
            Volume::Sphere(radius) => at.length() <= radius,
            Volume::Cuboid(size) => (at.abs() * 2.0).cmple(size).bitmask() | u32::from(self.flat) << 2 == 7,
        }
    }

    /// The corners of a box round all that it holds, unless that has no end.
    fn bounds(&self) -> Option<[Vec3; 2]> {
        let mut half = match self.field.volume {
            Volume::Everywhere => return None,
            Volume::Sphere(radius) => self.scale * radius,
            Volume::Cuboid(size) => self.scale * size / 2.0,
        };
        if matches!(self.field.kind, FieldKind::Buoyancy { .. }) {
            half.y += HEADROOM * half.max_element();
        }
        let half = Mat3::from_quat(self.pose.rotation).abs() * half * 1.001 + self.pose.position.abs() * 1e-6;
        Some([self.pose.position - half, self.pose.position + half]).filter(|_| half.is_finite())
    }

    /// The force on something that is sampled a share `lead` of the way through the step.
    fn force(&self, world: &World, node: NodeId, (point, velocity): (Vec3, Vec3), mass: f32, lead: f32) -> Vec3 {
        let point = point + velocity * world.time.delta() * lead;
        let (position, velocity) = (self.local(point), self.pose.rotation.conjugate() * velocity);
        let probe = Probe { node, position, velocity, mass, time: world.time.elapsed() };
        let force = match &self.field.kind {
            FieldKind::Custom { name } => {
                world.registry.fields.get(&**name).map_or(Vec3::ZERO, |sample| sample(world, self.slot, &probe))
            }
            _ => self.field.force(&probe, world.time.delta()),
        };
        self.pose.rotation * force * self.field.strength_at(position.length())
    }

    fn push(&self, world: &World, node: NodeId, state: &BodyState) -> (Vec3, Vec3) {
        let FieldKind::Buoyancy { density, drag } = self.field.kind else {
            return (
                self.force(world, node, (state.center_of_mass, state.velocity), state.mass, state.force_lead),
                Vec3::ZERO,
            );
        };
        let (space, up) = (&world.physics.spaces[&self.space], self.pose.rotation * Vec3::Y);
        let level = match self.field.volume {
            Volume::Everywhere => 0.0,
            Volume::Sphere(radius) => radius,
            Volume::Cuboid(size) => size.y / 2.0,
        };
        let (wet, middle) = space.solver().displacement(node, self.pose.position + up * level * self.scale.y, up);
        let lift = -world.gravity_at(self.space, middle, 1.0) * density * wet;
        // It is damped by how much of its own weight of liquid it displaces, which is all of it when it floats.
        let rate = drag * (density * wet / state.mass).min(1.0);
        let rate = rate / (1.0 + rate * world.time.delta());
        let turning = state.pose.rotation.conjugate() * state.angular_velocity;
        let momentum = state.pose.rotation * (space.solver().inertia(node).unwrap_or_default() * turning);
        let strength = self.field.strength_at(self.local(state.center_of_mass).length());
        let torque = (middle - state.center_of_mass).cross(lift) - momentum * rate;
        ((lift - state.velocity * state.mass * rate) * strength, torque * strength)
    }
}

impl AnyComponent for Field {}

impl Behaviour for Field {
    const TYPE_NAME: &'static str = "Field";
    const PHYSICAL: bool = true;

    fn validate(&self, world: &World, _: Site) -> Result<()> {
        if let FieldKind::Custom { name } = &self.kind {
            let known = self.sampler.is_some() || world.registry.fields.contains_key(&**name);
            if !known {
                let message = format!("there is no custom field named {name}. Make it with `Field::custom`");
                return Err(Error::new(ErrorCode::InvalidData, message));
            }
        }
        self.check()
    }

    fn changed(world: &mut World, node: NodeId, _: Option<&Self>) {
        if let Some(Self { kind: FieldKind::Custom { name }, sampler: Some(sampler), .. }) =
            world.stores.component(node.slot())
        {
            world.registry.fields.insert(name.to_string(), *sampler);
        }
        world.retire_field(node);
        world.nodes.unsynced.insert(node.slot());
    }
}

impl World {
    fn place_field(&self, node: NodeId, field: Field, space: SpaceId) -> Option<Placed> {
        let (slot, dimension) = (node.slot(), self.physics.spaces[&space].settings.dimension);
        let (pose, scale) =
            (rigid::seen_in(dimension, rigid::pose(&self.nodes, slot, space)?), rigid::scale(&self.nodes, slot, space));
        Some(Placed { field, slot, space, flat: dimension == Dimension::Two, pose, scale, is_new: true })
    }

    pub(super) fn is_subject(&self, node: NodeId, placed: &Placed) -> bool {
        let layers = placed.field.layers;
        self.nodes
            .live(node)
            .is_some_and(|found| found.active && (layers == Layers::ALL || found.layers.intersects(layers)))
    }

    /// Calls `visit` with each dynamic body in a field, but for one that carries it.
    fn visit_bodies_in(&self, placed: &Placed, bodies: &DynamicBodies, mut visit: impl FnMut(NodeId, BodyState)) {
        let lineage =
            self.nodes.occupant(placed.slot).into_iter().flat_map(|_| self.nodes.hierarchy.lineage(placed.slot));
        let carrier = lineage.map(|slot| self.nodes.id(slot)).find(|node| self.physics.links.bodies.contains_key(node));
        bodies.visit(placed.space, placed.bounds(), &mut |node| {
            let state =
                (Some(node) != carrier && self.is_subject(node, placed)).then(|| self.physics.body(node)).flatten();
            state.filter(|state| placed.holds(state.center_of_mass)).into_iter().for_each(|state| visit(node, state));
        });
    }

    fn softs_in(&self, placed: &Placed) -> Vec<NodeId> {
        let softs = self.physics.links.softs.iter();
        softs
            .filter(|&(&node, link)| link.space == placed.space && self.is_subject(node, placed))
            .map(|(&node, _)| node)
            .collect()
    }

    pub(super) fn sync_field(&mut self, node: NodeId, space: SpaceId) {
        let Some(field) = self.stores.component::<Field>(node.slot()).cloned() else { return };
        self.retire_field(node);
        if let Some(placed) = self.place_field(node, field, space) {
            self.physics.links.fields.insert(node, placed);
        }
    }

    pub(crate) fn retire_field(&mut self, node: NodeId) {
        let links = &mut self.physics.links;
        links.retired_fields.extend(links.fields.remove(&node).filter(|was| !was.is_new));
    }

    fn rouse(&mut self, placed: &Placed, bodies: &DynamicBodies) {
        let (space, mut sleepers) = (placed.space, Vec::new());
        self.visit_bodies_in(placed, bodies, |node, state| sleepers.extend(state.sleeping.then_some(node)));
        sleepers
            .into_iter()
            .for_each(|node| self.physics.tell(space, move |solver| solver.push_body(node, Push::Wake)));
        self.softs_in(placed)
            .into_iter()
            .for_each(|node| self.physics.tell(space, move |solver| solver.kick_soft(node, &[], true)));
    }

    /// Applies the fields, and the forces of moving frames.
    pub(super) fn apply_forces(&mut self) {
        let links = &self.physics.links;
        let has_frames = self.physics.spaces.len() > 1 && self.stores.each::<crate::frames::Inertia>().next().is_some();
        if links.fields.is_empty() && links.retired_fields.is_empty() && !has_frames {
            return;
        }
        let bounded = links.fields.values().chain(&links.retired_fields).filter_map(Placed::bounds);
        let mut bodies = std::mem::take(&mut self.scratch.dynamic_bodies);
        bodies.gather(self, bounded.take(FEW_FIELDS + 1).count() > FEW_FIELDS);
        while let Some(was) = self.physics.links.retired_fields.pop() {
            self.rouse(&was, &bodies);
        }
        self.apply_fields(&bodies);
        self.apply_inertia(&bodies);
        self.scratch.dynamic_bodies = bodies;
    }

    fn apply_fields(&mut self, bodies: &DynamicBodies) {
        let mut pushes = std::mem::take(&mut self.scratch.pushes);
        // All wake first, so that a body feels each field that it is in.
        for index in 0.. {
            let Some((node, _)) = self.stores.nth_mut::<Field>(index) else { break };
            if let Some(placed) = self.physics.links.fields.get_mut(&node).filter(|placed| placed.is_new) {
                placed.is_new = false;
                let placed = placed.clone();
                self.rouse(&placed, bodies);
            }
        }
        for index in 0.. {
            let Some((node, _)) = self.stores.nth_mut::<Field>(index) else { break };
            let placed = self.physics.links.fields.get(&node).filter(|_| self.nodes.is_active(node.slot()));
            let Some(placed) = placed.cloned() else { continue };
            let (restless, space) = (placed.field.is_restless(), placed.space);
            self.visit_bodies_in(&placed, bodies, |node, state| {
                pushes.extend(
                    (restless || !state.sleeping).then(|| (node, state.sleeping, placed.push(self, node, &state))),
                );
            });
            for (node, sleeping, (force, torque)) in pushes.drain(..) {
                if (force, torque) != Default::default() {
                    let push = if sleeping { Push::Force(force) } else { Push::Nudge { force, torque } };
                    self.physics.tell(space, move |solver| solver.push_body(node, push));
                }
            }
            for node in self.softs_in(&placed) {
                let held = &self.physics.spaces[&space];
                if !restless && held.solver().is_soft_asleep(node) {
                    continue;
                }
                let mass = self.physics.links.softs[&node].soft.mass.unwrap_or(held.settings.kilogram());
                let kick = |particle: fourfold_solver::Particle| {
                    let force = placed.holds(particle.position).then(|| {
                        placed.force(
                            self,
                            node,
                            (particle.position, particle.velocity),
                            mass,
                            held.settings.force_lead(),
                        )
                    });
                    force.unwrap_or_default() * self.time.delta() / mass
                };
                let kicks: Vec<_> = held.solver().particles(node).into_iter().map(kick).collect();
                if kicks.iter().any(|&kick| kick != Vec3::ZERO) {
                    self.physics.tell(space, move |solver| solver.kick_soft(node, &kicks, restless));
                }
            }
        }
        self.scratch.pushes = pushes;
    }
}
