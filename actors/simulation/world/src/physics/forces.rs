//! Applies each field to what is in it.

use fourfold_core::{Error, ErrorCode, Layers, NodeId, Result};
use fourfold_graph::SceneGraph;
use fourfold_solver::{BodyState, Dimension, Pose, Push};
use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use super::air::Air;
use super::dynamic_bodies::DynamicBodies;
use super::field::{Field, FieldKind, FieldSample, Volume};
use super::inertia::Inertia;
use super::liquid::Liquid;
use super::{Physics, SpaceId, rigid};
use crate::component::{Descriptor, Site, defaults};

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
    pub(super) fn local(&self, point: Vec3) -> Vec3 {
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

    /// How far above its node a liquid's surface is.
    pub(super) fn level(&self) -> f32 {
        match self.field.volume {
            Volume::Everywhere => 0.0,
            Volume::Sphere(radius) => radius * self.scale.y,
            Volume::Cuboid(size) => size.y / 2.0 * self.scale.y,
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
    fn force(
        &self,
        graph: &SceneGraph,
        physics: &Physics,
        node: NodeId,
        (point, velocity): (Vec3, Vec3),
        mass: f32,
        lead: f32,
    ) -> Vec3 {
        let point = point + velocity * graph.time.delta() * lead;
        let (position, velocity) = (self.local(point), self.pose.rotation.conjugate() * velocity);
        let probe = FieldSample { node, position, velocity, mass, time: graph.time.elapsed() };
        let force = match &self.field.kind {
            FieldKind::Custom { name } => {
                physics.samplers.get(&**name).map_or(Vec3::ZERO, |sampler| (sampler.force)(graph, self.slot, &probe))
            }
            _ => self.field.force(&probe, graph.time.delta()),
        };
        self.pose.rotation * force * self.field.strength_at(position.length())
    }

    fn push(&self, graph: &SceneGraph, physics: &Physics, node: NodeId, state: &BodyState) -> (Vec3, Vec3) {
        let FieldKind::Buoyancy { density, drag } = self.field.kind else {
            return (
                self.force(graph, physics, node, (state.center_of_mass, state.velocity), state.mass, state.force_lead),
                Vec3::ZERO,
            );
        };
        let normal = self.pose.rotation * Vec3::Y;
        let liquid = Liquid { density, drag, ..Liquid::water(self.pose.position + normal * self.level(), normal) };
        let (force, torque) = liquid.push(graph, physics, (node, self.space), state);
        let strength = self.field.strength_at(self.local(state.center_of_mass).length());
        (force * strength, torque * strength)
    }
}

impl Descriptor for Field {
    type Subsystem = Physics;

    const TYPE_NAME: &'static str = "Field";
    const PHYSICAL: bool = true;

    defaults! { Field = Field::gravity(Vec3::ZERO), needs kind; }

    fn validate(&self, _: &SceneGraph, physics: &Physics, _: Site) -> Result<()> {
        if let FieldKind::Custom { name } = &self.kind {
            let known = self.sampler.is_some() || physics.samplers.contains_key(&**name);
            if !known {
                let message = format!("there is no custom field named {name}. Make it with `Field::custom`");
                return Err(Error::new(ErrorCode::InvalidData, message));
            }
        }
        self.check()
    }

    fn changed(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, _: Option<&Self>) {
        if let Some(Self { kind: FieldKind::Custom { name }, sampler: Some(sampler), .. }) =
            graph.stores.component(node.slot())
        {
            physics.samplers.insert(name.to_string(), *sampler);
        }
        physics.retire_field(node);
        graph.nodes.unsynced.insert(node.slot());
    }
}

impl Physics {
    fn place_field(&self, graph: &SceneGraph, node: NodeId, field: Field, space: SpaceId) -> Option<Placed> {
        let (slot, dimension) = (node.slot(), self.spaces[&space].settings.dimension);
        let (pose, scale) = (
            rigid::seen_in(dimension, rigid::pose(&graph.nodes, slot, space)?),
            rigid::scale(&graph.nodes, slot, space),
        );
        Some(Placed { field, slot, space, flat: dimension == Dimension::Two, pose, scale, is_new: true })
    }

    /// Calls `visit` with each dynamic body in a field, but for one that carries it.
    fn visit_bodies_in(
        &self,
        graph: &SceneGraph,
        placed: &Placed,
        bodies: &DynamicBodies,
        mut visit: impl FnMut(NodeId, BodyState),
    ) {
        let lineage =
            graph.nodes.occupant(placed.slot).into_iter().flat_map(|_| graph.nodes.hierarchy.lineage(placed.slot));
        let carrier = lineage.map(|slot| graph.nodes.id(slot)).find(|node| self.links.bodies.contains_key(node));
        bodies.visit(placed.space, placed.bounds(), &mut |node| {
            let state = (Some(node) != carrier && is_subject(graph, node, placed)).then(|| self.body(node)).flatten();
            state.filter(|state| placed.holds(state.center_of_mass)).into_iter().for_each(|state| visit(node, state));
        });
    }

    fn softs_in(&self, graph: &SceneGraph, placed: &Placed) -> Vec<NodeId> {
        let softs = self.links.softs.iter();
        softs
            .filter(|&(&node, link)| link.space == placed.space && is_subject(graph, node, placed))
            .map(|(&node, _)| node)
            .collect()
    }

    pub(super) fn sync_field(&mut self, graph: &mut SceneGraph, node: NodeId, space: SpaceId) {
        let Some(field) = graph.stores.component::<Field>(node.slot()).cloned() else { return };
        self.retire_field(node);
        if let Some(placed) = self.place_field(graph, node, field, space) {
            self.links.fields.insert(node, placed);
        }
    }

    pub(crate) fn retire_field(&mut self, node: NodeId) {
        let links = &mut self.links;
        links.retired_fields.extend(links.fields.remove(&node).filter(|was| !was.is_new));
    }

    fn wake_bodies_in(&mut self, graph: &SceneGraph, placed: &Placed, bodies: &DynamicBodies) {
        // A wind gusts, and wakes by its force.
        if Air::of(placed).is_some() {
            return;
        }
        let (space, mut sleepers) = (placed.space, Vec::new());
        self.visit_bodies_in(graph, placed, bodies, |node, state| sleepers.extend(state.sleeping.then_some(node)));
        sleepers.into_iter().for_each(|node| self.tell(space, move |solver| solver.push_body(node, Push::Wake)));
        self.softs_in(graph, placed)
            .into_iter()
            .for_each(|node| self.tell(space, move |solver| solver.kick_soft(node, &[], true)));
    }

    /// Applies the fields, and the forces of moving frames.
    pub(super) fn apply_forces(&mut self, graph: &mut SceneGraph) {
        let links = &self.links;
        let has_frames = self.spaces.len() > 1 && graph.stores.each::<Inertia>().next().is_some();
        if links.fields.is_empty() && links.retired_fields.is_empty() && !has_frames {
            return;
        }
        let bounded = links.fields.values().chain(&links.retired_fields).filter_map(Placed::bounds);
        let mut bodies = std::mem::take(&mut self.scratch.dynamic_bodies);
        bodies.gather(graph, self, bounded.take(FEW_FIELDS + 1).count() > FEW_FIELDS);
        while let Some(was) = self.links.retired_fields.pop() {
            self.wake_bodies_in(graph, &was, &bodies);
        }
        self.apply_fields(graph, &bodies);
        self.apply_inertia(graph, &bodies);
        self.scratch.dynamic_bodies = bodies;
    }

    fn apply_fields(&mut self, graph: &mut SceneGraph, bodies: &DynamicBodies) {
        let mut pushes = std::mem::take(&mut self.scratch.pushes);
        // All wake first, so that a body feels each field that it is in.
        for index in 0.. {
            let Some((node, _)) = graph.stores.nth_mut::<Field>(index) else { break };
            if let Some(placed) = self.links.fields.get_mut(&node).filter(|placed| placed.is_new) {
                placed.is_new = false;
                let placed = placed.clone();
                self.wake_bodies_in(graph, &placed, bodies);
            }
        }
        for index in 0.. {
            let Some((node, _)) = graph.stores.nth_mut::<Field>(index) else { break };
            let placed = self.links.fields.get(&node).filter(|_| graph.nodes.is_active(node.slot()));
            let Some(placed) = placed.cloned() else { continue };
            let (air, space, mut blown) = (Air::of(&placed), placed.space, Vec::new());
            let restless = placed.field.varies_with_time() || air.as_ref().is_some_and(Air::is_moving);
            self.visit_bodies_in(graph, &placed, bodies, |node, state| match air {
                _ if state.sleeping && !restless => {}
                Some(_) => blown.push((node, state)),
                None => pushes.push((node, state.sleeping, placed.push(graph, self, node, &state))),
            });
            if let Some(air) = air.as_ref().filter(|_| !blown.is_empty()) {
                air.push_bodies(graph, self, &blown, |node, sleeping, force| {
                    pushes.push((node, sleeping, (force, Vec3::ZERO)))
                });
            }
            for (node, sleeping, (force, torque)) in pushes.drain(..) {
                if (force, torque) != Default::default() {
                    let push = if sleeping { Push::Force(force) } else { Push::Nudge { force, torque } };
                    self.tell(space, move |solver| solver.push_body(node, push));
                }
            }
            for node in self.softs_in(graph, &placed) {
                let held = &self.spaces[&space];
                if !restless && held.solver().is_soft_asleep(node) {
                    continue;
                }
                let mass = self.links.softs[&node].soft.mass.unwrap_or(held.settings.kilogram());
                let (blow, lead) =
                    (air.as_ref().map(|air| air.on_soft(graph, self, node, mass)), held.settings.force_lead());
                let kick = |particle: fourfold_solver::Particle| {
                    let force = placed.holds(particle.position).then(|| match &blow {
                        Some(blow) => blow(particle),
                        None => placed.force(graph, self, node, (particle.position, particle.velocity), mass, lead),
                    });
                    force.unwrap_or_default() * graph.time.delta() / mass
                };
                let kicks: Vec<_> = held.solver().particles(node).into_iter().map(kick).collect();
                drop(blow);
                if kicks.iter().any(|&kick| kick != Vec3::ZERO) {
                    self.tell(space, move |solver| solver.kick_soft(node, &kicks, restless));
                }
            }
        }
        self.scratch.pushes = pushes;
    }
}

pub(super) fn is_subject(graph: &SceneGraph, node: NodeId, placed: &Placed) -> bool {
    let layers = placed.field.layers;
    graph
        .nodes
        .live(node)
        .is_some_and(|found| found.active && (layers == Layers::ALL || found.layers.intersects(layers)))
}
